"""A Jupyter kernel on this very Python, untouched by the user's set-up."""

import asyncio
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import zmq
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop

LONGEST_SOCKET_PATH = 95  # the system's limit, less a suffix
SHORT_FOLDERS = ("/tmp", "/var/tmp")
# Loaded while the command is still getting ready.
WARM_UP = "import twowave.display.figures, twowave.display.panels, matplotlib.backends.backend_svg"
NOT_INHERITED = ("PYTHONSTARTUP", "PYTHONWARNINGS", "MPLBACKEND")


class Kernel(AsyncKernelManager):
    """Keeps to a private folder, and is killed rather than asked to stop."""

    last_client: Any = None

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700)
        super().__init__(connection_file=str(folder / "connection.json"))
        self.log_file, self.sockets = folder / "log", _socket_folder(folder)
        if self.sockets:
            self.transport, self.ip = "ipc", str(self.sockets / "s")
        elif zmq.has("curve"):
            self.transport_encryption = "auto"

    def begin(self, plan_file: Path | None = None, *, quiet: bool = False) -> None:
        """For a plan's own notebook, it works in the folder of that `plan_file`."""
        folder = self.log_file.parent
        environment = _environment(folder) | {"TWOWAVE_PLAN": plan_file.name if plan_file else ""}
        if quiet:
            environment["TQDM_DISABLE"] = "1"
        with self.log_file.open("wb") as log:
            home = plan_file.parent if plan_file else folder
            _apart(self.start_kernel(cwd=home, env=environment, stdout=log, stderr=log))

    @property
    def kernel_spec(self) -> KernelSpec:
        options = ["--HistoryManager.enabled=False", f"--IPKernelApp.code_to_run={WARM_UP}"]
        options += ["--InteractiveShell.xmode=Minimal"]  # only an error's last line is shown
        launcher = [sys.executable, "-P", "-m", "twowave.running.launch", "-f", "{connection_file}"]
        metadata = {"supported_encryption": ["curve"]}
        return KernelSpec(argv=[*launcher, *options], language="python", metadata=metadata)

    def kill(self) -> None:
        if process := getattr(self.provisioner, "process", None):
            process.kill()
            process.wait()

    def client(self, **options: Any) -> Any:
        self.last_client = super().client(**options)
        return self.last_client

    def hang_up(self) -> None:
        """Close what nbclient leaves open in this thread. A Jupyter session outlives many runs."""
        if self.last_client:
            self.last_client.stop_channels()
        ensure_event_loop().close()

    def release(self) -> None:
        _apart(self.cleanup_resources())
        if self.sockets:
            shutil.rmtree(self.sockets, ignore_errors=True)


def _apart(step: Any) -> None:
    """Run a coroutine on a loop of its own, since the caller's thread may be running one."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, step).result()


def _socket_folder(own: Path) -> Path | None:
    """A private folder whose path is short enough for a socket. Windows has no such sockets."""
    if os.name != "posix":
        return None
    if len(os.fsencode(own / "s")) <= LONGEST_SOCKET_PATH:
        return own
    for parent in SHORT_FOLDERS:
        with suppress(OSError):
            return Path(tempfile.mkdtemp(prefix="twowave-", dir=parent))
    return None


def _environment(folder: Path) -> dict[str, str]:
    environment = {key: value for key, value in os.environ.items() if key not in NOT_INHERITED}
    if paths := environment.get("PYTHONPATH"):  # the kernel has another working directory
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    (style := folder / "matplotlibrc").write_text("svg.hashsalt: twowave\n")
    own = {"IPYTHONDIR": str(folder), "MATPLOTLIBRC": str(style), "PYTHONHASHSEED": "0"}
    return environment | own
