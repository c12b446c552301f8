"""Writing a set of files so that either all are replaced or none is."""

import os
import shutil
import signal
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from twowave.errors import Refusal

# Ctrl-C, `kill`, and a closed terminal on POSIX and on Windows.
STOPS = [
    getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, n)
]


def publish(files: Mapping[Path, bytes], private: Collection[Path] = ()) -> None:
    """Write every file beside its place first; only then rename them all, uninterrupted."""
    with ExitStack() as undo, ExitStack() as tidy:
        staged = {}
        for path in stale(files):
            with _naming(path):
                for folder in reversed([folder for folder in path.parents if not folder.exists()]):
                    folder.mkdir()
                    undo.callback(_remove_if_empty, folder)
                staged[path] = _spare(path, "new", tidy)
                staged[path].touch(0o600 if path in private else 0o666)
                if path.exists():
                    shutil.copymode(path, staged[path])
                    staged[path].chmod(staged[path].stat().st_mode | 0o200)
                staged[path].write_bytes(files[path])
        with uninterrupted():
            _swap(staged, tidy)
            undo.pop_all()


def stale(files: Mapping[Path, bytes]) -> list[Path]:
    """The files that are missing or hold something else."""
    return [
        path
        for path, new in files.items()
        if not path.is_file() or path.stat().st_size != len(new) or path.read_bytes() != new
    ]


@contextmanager
def uninterrupted() -> Iterator[None]:
    on_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in STOPS if on_main}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _swap(staged: Mapping[Path, Path], tidy: ExitStack) -> None:
    """A file that another program holds open may refuse, so each earlier one can be put back."""
    with ExitStack() as undo:
        for path, new in staged.items():
            with _naming(path):
                old = _spare(path, "old", tidy) if path.exists() else None
                if old:
                    try:
                        os.link(path, old)
                    except OSError:  # not every file system has links
                        shutil.copy2(path, old)
                new.replace(path)
            undo.callback(old.replace, path) if old else undo.callback(path.unlink)
        undo.pop_all()


def _spare(path: Path, role: str, tidy: ExitStack) -> Path:
    spare = path.with_name(f".{path.name}.{os.getpid()}.{role}")
    tidy.callback(_remove_if_there, spare)
    return spare


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    if path.is_dir():
        raise Refusal(f"{path} is a folder, so the file cannot be written.")
    try:
        yield
    except OSError as error:
        hint = " Is it open in another program?" * (
            isinstance(error, PermissionError) and path.exists()
        )
        raise Refusal(
            f"{path} cannot be written: {error.strerror or error}.{hint} No file was changed."
        ) from None


def _remove_if_there(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
