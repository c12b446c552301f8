"""Hashes of what code does, leaving out what it says about itself.

The hash is of the source text with comments, docstrings, trailing space and blank lines cut out.
Text is the same in every version of Python, which tokens and syntax trees are not.
"""

import ast
import io
import json
import tokenize
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from twowave.errors import Refusal
from twowave.plans import locks

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def module_sha256(path: Path) -> str:
    return locks.sha256(bare(path.read_text("utf-8")))


def notebook_sha256(path: Path) -> str:
    """Of the code cells in order, so that prose, outputs and metadata can change freely."""
    return locks.sha256(json.dumps([source for source in map(bare, cells(path)) if source]))


def cells(path: Path) -> list[str]:
    """A notebook's code, exactly as it would run."""
    locks.require_file(path)
    try:
        found = json.loads(path.read_bytes())["cells"]
        code = ["".join(cell["source"]).strip() for cell in found if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{path} is not a notebook that can be read.") from None
    return [source for source in code if source]


@cache
def bare(source: str) -> str:
    lines = io.StringIO(source, newline=None).read().split("\n")
    try:
        cuts = sorted(_remarks(lines), reverse=True)
    except (SyntaxError, ValueError, tokenize.TokenError):  # a cell with magics counts whole
        cuts = []
    for first, start, last, end in cuts:
        lines[first - 1 : last] = [lines[first - 1][:start] + lines[last - 1][end:]]
    return "\n".join(line.rstrip() for line in lines if line.strip())


def _remarks(lines: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The line and column at which each docstring or comment starts and ends."""
    text = "\n".join(lines)
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            doc = node.body[0]
            ends = [(doc.lineno, doc.col_offset), (doc.end_lineno or 0, doc.end_col_offset)]
            (first, start), (last, end) = (  # ast counts columns in bytes
                (line, len(lines[line - 1].encode()[:column].decode())) for line, column in ends
            )
            yield first, start, last, end
    if "#" in text:
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.COMMENT:
                yield *token.start, *token.end
