"""Counting the words and lines of a self-description."""

import re
from collections.abc import Callable

_WORD = re.compile(r"\w+(?:['\u2019]\w+)*")

Tokenize = Callable[[str], list[str]]
LineCount = Callable[[str], int]


def tokenize(text: str) -> list[str]:
    """Case-folded runs of word characters; an apostrophe between two runs joins them."""
    return _WORD.findall(text.casefold())


def line_count(text: str) -> int:
    return sum(1 for line in text.splitlines() if line.strip())
