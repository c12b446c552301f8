"""Writing a set of files so that either all are replaced or none is."""

import os
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from twowave.errors import Refusal


def publish(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its place first; only then rename them all, uninterrupted."""
    staged: dict[Path, Path] = {}
    made: list[Path] = []
    try:
        for path in stale(files):
            if path.is_dir():
                raise Refusal(f"{path} is a folder, so the file cannot be written.")
            made += reversed([folder for folder in path.parents if not folder.exists()])
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{path.name}.{os.getpid()}.tmp")
            staged[path].write_bytes(files[path])
        with _uninterrupted():
            for path, temporary in staged.items():
                temporary.replace(path)
    except BaseException:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
        for folder in reversed(made):
            with suppress(OSError):
                folder.rmdir()
        raise


def stale(files: Mapping[Path, bytes]) -> list[Path]:
    """The files that are missing or hold something else."""
    return [path for path, new in files.items() if not path.is_file() or path.read_bytes() != new]


@contextmanager
def _uninterrupted() -> Iterator[None]:
    on_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if on_main else ()
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
