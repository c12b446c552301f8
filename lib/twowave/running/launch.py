"""What a kernel's process runs: ipykernel, with no configuration and no unpinned code."""

import gc
import os
import sys
import warnings
from pathlib import Path
from typing import Any


def main() -> None:
    gc.set_threshold(100_000)  # much of a start is otherwise spent looking for cycles
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    warnings.filterwarnings("ignore", "To exit: use")  # IPython's advice, after sys.exit
    from ipykernel.kernelapp import IPKernelApp
    from IPython.core.application import ENV_CONFIG_DIRS, SYSTEM_CONFIG_DIRS

    class App(IPKernelApp):
        def load_config_file(self, *_: Any, **__: Any) -> None:
            """Colab's names another kernel class, and a plan's folder could hold one too."""
            del ENV_CONFIG_DIRS[:], SYSTEM_CONFIG_DIRS[:]  # which also hold start-up files

        def init_path(self) -> None:
            if name := os.environ.pop("TWOWAVE_PLAN"):
                _admit_modules(Path.cwd() / name)

    App.launch_instance()


def _admit_modules(plan_file: Path) -> None:
    """Let the folder's pinned modules be imported: after all others, and only from source."""
    from twowave.errors import Refusal
    from twowave.plans import locks

    folder, lock = plan_file.parent, locks.load(plan_file, locks.Lock)
    roots = [sys.prefix, sys.base_prefix, *sys.path, str(Path(__file__).parents[1])]
    installed = [root for root in roots if not folder.is_relative_to(root)]

    def watch(event: str, arguments: tuple) -> None:
        if event not in ("open", "os.mkdir") or not isinstance(arguments[0], str | Path):
            return
        path = Path(os.path.abspath(arguments[0]))
        if not path.is_relative_to(folder) or any(map(path.is_relative_to, installed)):
            return
        name = path.relative_to(folder).as_posix()
        if "__pycache__" in name:  # on this error, Python does without compiled files
            raise FileNotFoundError(name)
        is_code = path.suffix in (".py", ".pyc", ".ipynb") and path.is_file()
        if is_code and lock.pins_modules and name not in lock.input_sha256:
            raise Refusal(
                f"The notebook uses {name}, which the lock does not pin. Name it in plain code, "
                "as `import` does, and lock the plan again."
            )

    sys.path.append(str(folder))
    sys.addaudithook(watch)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # for a model's worker processes


if __name__ == "__main__":
    main()
