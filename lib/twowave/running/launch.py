"""What a kernel's process runs: ipykernel, with no configuration and no unpinned code."""

import gc
import os
import re
import sys
import time
import warnings
from pathlib import Path
from typing import Any

lazy from ipykernel.kernelapp import IPKernelApp
lazy from IPython.core.application import ENV_CONFIG_DIRS, SYSTEM_CONFIG_DIRS

lazy from twowave.errors import Refusal
lazy from twowave.plans import guards, locks, plan

NEW_CASES = "TWOWAVE_NEW_CASES"  # the variable in which `predict` names the file that it reads
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
# What is hidden or outside the folder, and outputs.
UNWATCHED = re.compile(r"^(\.|rendered/|matplotlibrc$)")


def main() -> None:
    gc.set_threshold(100_000)  # much of a start is otherwise spent looking for cycles
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    warnings.filterwarnings("ignore", "To exit: use")  # IPython's advice, after sys.exit

    class App(IPKernelApp):
        def load_config_file(self, *_: Any, **__: Any) -> None:
            """A host's may name another kernel class, and a plan's folder could hold one too."""
            del ENV_CONFIG_DIRS[:], SYSTEM_CONFIG_DIRS[:]  # which also hold start-up files

        def init_path(self) -> None:
            if name := os.environ.pop("TWOWAVE_PLAN"):
                _admit_pinned(Path.cwd() / name)

    App.launch_instance()


def _admit_pinned(plan_file: Path) -> None:
    """Of the folder, let only what is pinned be read. Its modules come last, and from source."""
    folder, lock, began = plan_file.parent, locks.load(plan_file, locks.Lock), time.time() - 0.02
    roots = [sys.prefix, sys.base_prefix, *sys.path, str(Path(__file__).parents[1])]
    installed = [root for root in roots if not folder.is_relative_to(root)]
    inputs = guards.inputs(plan_file, plan.load(plan_file))
    pinned = [plan_file, locks.beside(plan_file), *inputs.values()]
    admitted, searched = set(map(os.path.abspath, pinned)), set(sys.path)

    def watch(event: str, arguments: tuple) -> None:
        if event not in ("open", "os.mkdir") or not isinstance(arguments[0], str | Path):
            return
        path = Path(os.path.abspath(arguments[0]))
        added = [os.path.abspath(entry) for entry in sys.path if entry not in searched]
        watched = [str(folder), *added]
        if any(map(path.is_relative_to, installed)) or not any(map(path.is_relative_to, watched)):
            return
        if "__pycache__" in path.parts:  # on this error, Python does without compiled files
            raise FileNotFoundError(path.name)
        name = os.path.relpath(path, folder).replace(os.sep, "/")
        is_known = str(path) in admitted or str(path) == os.environ.get(NEW_CASES)
        if is_known or not (lock.pins_modules and path.is_file()):
            return
        if path.suffix in (".py", ".pyc", ".ipynb"):
            raise Refusal(
                f"The notebook uses {name}, which the lock does not pin. Keep it in the plan's "
                "folder, name it in plain code, as `import` does, and lock the plan again."
            )
        is_read = not arguments[2] & (os.O_WRONLY | os.O_TRUNC) and path.stat().st_mtime < began
        if is_read and path.suffix.lower() not in PICTURES and not UNWATCHED.search(name):
            raise Refusal(
                f"The notebook reads {name}, which the lock does not pin. Write that path out "
                f'where it is read, as in open("{name}"), and lock the plan again.'
            )

    sys.path.append(str(folder))
    sys.addaudithook(watch)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # for a model's worker processes


if __name__ == "__main__":
    main()
