"""A Jupyter kernel on this very Python, untouched by the user's set-up."""

import os
import sys
from pathlib import Path

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

LONGEST_SOCKET_PATH = 95  # the system's limit, less a suffix
# Loaded while the kernel waits for its turn.
WARM_UP = "import twowave.display.figures, twowave.display.panels, matplotlib.backends.backend_svg"


class Kernel(AsyncKernelManager):
    """Starts at once, in a private folder, and is killed rather than asked to stop."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700)
        super().__init__(connection_file=str(folder / "connection.json"))
        self.log_file = folder / "log"
        socket = str(folder / "s")
        if os.name == "posix" and len(os.fsencode(socket)) <= LONGEST_SOCKET_PATH:
            self.transport, self.ip = "ipc", socket
        with self.log_file.open("wb") as log:
            run_sync(self.start_kernel)(
                cwd=folder, env=_environment(folder), stdout=log, stderr=log
            )

    @property
    def kernel_spec(self) -> KernelSpec:
        options = ["--HistoryManager.enabled=False", f"--IPKernelApp.code_to_run={WARM_UP}"]
        launcher = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(argv=[*launcher, *options], language="python")

    def kill(self) -> None:
        if process := getattr(self.provisioner, "process", None):
            process.kill()
            process.wait()

    def release(self) -> None:
        run_sync(self.cleanup_resources)()


def _environment(folder: Path) -> dict[str, str]:
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONSTARTUP", "MPLBACKEND")}
    if paths := environment.get("PYTHONPATH"):  # the kernel has another working directory
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    own = {"IPYTHONDIR": str(folder), "MATPLOTLIBRC": os.devnull, "PYTHONWARNINGS": "ignore"}
    return environment | own
