"""Writing a set of files so that either all are replaced or none is, and Git leaks none."""

import os
import re
import shutil
import signal
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from twowave.errors import Refusal

# Ctrl-C, `kill`, and a closed terminal on POSIX and on Windows.
STOPS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]

Paths = Collection[Path]


def publish(files: Mapping[Path, bytes], private: Paths = (), pinned: Paths = ()) -> None:
    """Write every file beside its place first; only then rename them all, uninterrupted.

    Git is told to ignore the `private` files. Where there are any, it is also told to keep the
    line ends of all the files, and of the `pinned` ones in the same folder.
    """
    if private:
        files = {**files, **_git_rules([*files, *private], private, pinned)}
    with ExitStack() as undo, ExitStack() as tidy:
        staged = {}
        for path, content in files.items():
            if path.is_file() and path.read_bytes() == content:
                continue
            with _naming(path):
                for folder in reversed([folder for folder in path.parents if not folder.exists()]):
                    folder.mkdir()
                    undo.callback(_remove, folder)
                staged[path] = _spare(path, "new", tidy)
                staged[path].touch(0o600 if path in private else 0o666)
                if path.exists():
                    staged[path].chmod(path.stat().st_mode | 0o200)
                staged[path].write_bytes(content)
        with uninterrupted():
            _swap(staged, tidy)
            undo.pop_all()


@contextmanager
def uninterrupted() -> Iterator[None]:
    with ExitStack() as restore:
        for number in STOPS:
            if threading.current_thread() is threading.main_thread():
                restore.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield


def _git_rules(written: Paths, private: Paths, pinned: Paths) -> dict[Path, bytes]:
    """Each rule names one file and follows any that are there, so a user's own all still hold."""
    folders = {path.parent for path in written}
    tops = [folder for folder in folders if folders.isdisjoint(folder.parents)]
    rules = [(path.with_name(".gitignore"), path, b"") for path in private]
    rules += [
        (top / ".gitattributes", path, b" -text")
        for top in tops
        for path in [*written, *pinned]
        if path.is_relative_to(top) and ".." not in path.relative_to(top).parts
    ]
    made = {file: file.read_bytes() if file.is_file() else b"" for file, _, _ in rules}
    for file, path, attribute in rules:
        name = os.fsencode(path.relative_to(file.parent).as_posix())
        line = b"/" + re.sub(rb"[\s*\[\\]", b"?", name) + attribute
        # A later rule that starts with ! may take ours back.
        if line not in made[file].rpartition(b"\n!")[2].splitlines():
            ended = made[file][-1:] in (b"", b"\n")
            made[file] += line + b"\n" if ended else b"\n" + line + b"\n"
    return made


def _swap(staged: Mapping[Path, Path], tidy: ExitStack) -> None:
    """A file that another program holds open may refuse, so each earlier one can be put back."""
    with ExitStack() as undo:
        for path, new in staged.items():
            with _naming(path):
                old = _spare(path, "old", tidy) if path.exists() else None
                if old:
                    try:
                        os.link(path, old)  # unlike a copy, it is as private as `path` throughout
                    except OSError:  # not every file system has links
                        shutil.copy2(path, old)
                new.replace(path)
            undo.callback(old.replace, path) if old else undo.callback(path.unlink)
        undo.pop_all()


def _spare(path: Path, role: str, tidy: ExitStack) -> Path:
    spare = path.with_name(f".{path.name}.{os.getpid()}.{role}")
    tidy.callback(_remove, spare)
    return spare


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    if path.is_dir():
        raise Refusal(f"{path} is a folder, so the file cannot be written.")
    try:
        yield
    except OSError as error:
        held = isinstance(error, PermissionError) and path.exists()
        hint = " Is it open in another program?" if held else ""
        fault = f"{path} cannot be written: {error.strerror or error}."
        raise Refusal(f"{fault}{hint} No file was changed.") from None


def _remove(path: Path) -> None:
    """A file, or a folder if it is empty."""
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
