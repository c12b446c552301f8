"""The program's entry, and the one place where a failure becomes a message."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from twowave.commands import arguments
from twowave.errors import Refusal, refusing_os_errors
from twowave.plans import code, locks
from twowave.results.publishing import STOPS

REFUSED, INTERRUPTED = 2, 130


def console() -> int:
    """`main` as a program, whose process is its own to set up."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not fail in a narrow locale
    for number in STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, signal.default_int_handler)
    # Where JupyterLab is installed, nbformat would spend 0.7 s on this optional parser.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(100_000)  # a fifth of a start is otherwise spent looking for cycles
    return main()


def main(typed: Sequence[str] | None = None) -> int:
    options = arguments.parser().parse_args(typed)
    try:
        with refusing_os_errors():
            if options.command == "hash":
                return _hash(options.files)
            return import_module(f"twowave.commands.{options.command}").main(options)
    except Refusal as refusal:
        return _stop(str(refusal), REFUSED)
    except BrokenPipeError:  # as in `twowave predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _stop("interrupted. No file was left half written.", INTERRUPTED)


def _hash(files: Sequence[Path]) -> int:
    by_suffix = {".py": code.sha256, ".ipynb": code.sha256, ".yaml": locks.plan_sha256}
    for path in files:
        print(f"{by_suffix.get(path.suffix, locks.file_sha256)(path)}  {path.as_posix()}")
    return 0


def _stop(message: str, status: int) -> int:
    with suppress(OSError):  # the terminal may be gone
        print(f"twowave: {message}", file=sys.stderr)
    return status
