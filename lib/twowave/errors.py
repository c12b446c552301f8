"""The one error that twowave shows to people without a traceback."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class Refusal(ValueError):  # noqa: N818
    """A guard or an input check said no. The message names the cause."""


@contextmanager
def refusing_os_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # no fault: whoever reads the output has had enough
        raise
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        raise Refusal(cause) from None


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing if none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    near = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.6)
    return f" Did you mean {by_folded[near[0]]!r}?" if near else ""


def listing(items: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def quoted(word: object) -> str:
    """A word of a command, as this platform's shell needs it typed."""
    typed = str(word)
    if sys.platform != "win32":
        return shlex.quote(typed)
    if re.fullmatch(r"[\w+=:./\\-]+", typed):
        return typed
    # cmd knows only double quotes. Before the closing one, a backslash would escape it.
    return '"' + re.sub(r'(\\+)("|$)', r"\1\1\2", typed).replace('"', '""') + '"'
