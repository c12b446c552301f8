"""A Jupyter kernel on this very Python, untouched by the user's set-up."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import zmq
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

LONGEST_SOCKET_PATH = 95  # the system's limit, less a suffix
SHORT_FOLDERS = ("/tmp", "/var/tmp")
# As `-m ipykernel_launcher`, but with fewer searches for cycles and no debugger to load.
LAUNCH = (
    "import gc, sys; gc.set_threshold(100_000); sys.modules['debugpy'] = None;"
    "from ipykernel.kernelapp import launch_new_instance; launch_new_instance()"
)
# Loaded while the command is still getting ready.
WARM_UP = "import twowave.display.figures, twowave.display.panels, matplotlib.backends.backend_svg"


class Kernel(AsyncKernelManager):
    """Starts at once, keeps to a private folder, and is killed rather than asked to stop."""

    def __init__(self, folder: Path, home: Path | None = None) -> None:
        folder.mkdir(mode=0o700)
        super().__init__(connection_file=str(folder / "connection.json"))
        self.log_file, self.sockets = folder / "log", _socket_folder(folder)
        if self.sockets:
            self.transport, self.ip = "ipc", str(self.sockets / "s")
        elif self.has_trait("transport_encryption") and zmq.has("curve") and _kernel_encrypts():
            self.transport_encryption = "auto"
        (folder / "matplotlibrc").write_text("svg.hashsalt: twowave\n")
        with self.log_file.open("wb") as log:
            run_sync(self.start_kernel)(
                cwd=home or folder, env=_environment(folder), stdout=log, stderr=log
            )

    @property
    def kernel_spec(self) -> KernelSpec:
        options = ["--HistoryManager.enabled=False", f"--IPKernelApp.code_to_run={WARM_UP}"]
        launcher = [sys.executable, "-P", "-c", LAUNCH, "-f", "{connection_file}"]
        metadata = {"supported_encryption": ["curve"]}
        return KernelSpec(argv=[*launcher, *options], language="python", metadata=metadata)

    def kill(self) -> None:
        if process := getattr(self.provisioner, "process", None):
            process.kill()
            process.wait()

    def release(self) -> None:
        run_sync(self.cleanup_resources)()
        if self.sockets:
            shutil.rmtree(self.sockets, ignore_errors=True)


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


def _kernel_encrypts() -> bool:
    from ipykernel.kernelspec import get_kernel_dict

    return "supported_encryption" in get_kernel_dict()["metadata"]


def _environment(folder: Path) -> dict[str, str]:
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONSTARTUP", "MPLBACKEND")}
    if paths := environment.get("PYTHONPATH"):  # the kernel has another working directory
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    own = {
        "IPYTHONDIR": folder,
        "MATPLOTLIBRC": folder / "matplotlibrc",
        "PYTHONWARNINGS": "ignore",
    }
    return environment | {"PYTHONHASHSEED": "0"} | {key: str(value) for key, value in own.items()}
