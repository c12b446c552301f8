"""Which files a notebook uses, and hashes of what code does.

The hash is of the source text with comments, docstrings, trailing space and blank lines cut out.
Text is the same in every version of Python, which tokens and syntax trees are not.
"""

import ast
import io
import json
import os
import re
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

from twowave.errors import Refusal
from twowave.plans import locks

SUFFIXES = (".py", ".ipynb")
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
# The functions that are given the name of a module, or of a file to read.
_LOADING = re.compile(r"sys\.path\.\w+|(.*\.)?(_*import|run_(module|path)|read|load|open)\w*")


def sha256(path: Path) -> str:
    """Of a module, or of a notebook's code cells, so that its prose and outputs can change."""
    sources = [bare(source) for source in cells(path)]
    if path.suffix == ".py":
        return locks.sha256(sources[0])
    return locks.sha256(json.dumps([source for source in sources if source]))


def cells(path: Path) -> list[str]:
    """A notebook's code, exactly as it would run. A module is one cell."""
    locks.require_file(path)
    if path.suffix == ".py":
        return [path.read_text("utf-8-sig", "backslashreplace")]
    try:
        notebook = json.loads(path.read_bytes())
        if notebook["nbformat"] != 4 or "worksheets" in notebook:  # which would run, unhashed
            raise KeyError
        code = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
        return [source for lines in code if (source := "".join(lines).strip())]
    except ValueError, KeyError, TypeError:
        raise Refusal(f"{path} is not a notebook in format 4. Save it again in Jupyter.") from None


def used_by(notebook: Path) -> list[Path]:
    """The modules, whole packages and other files that it names, or that they name in turn."""
    folder, found = notebook.parent, [notebook]
    for path in found:
        sources = cells(path) if path.suffix in SUFFIXES else []
        for name in set(_names(sources)):
            files = [] if os.path.isabs(name) else [folder / name]
            if (top := name.partition(".")[0]).isidentifier() and top != "twowave":
                files += [folder / f"{top}.py", *folder.glob(f"{top}/**/*.py")]
            found += [file for file in files if os.path.isfile(file) and file not in found]
    return sorted({path for path in found[1:] if ".ipynb_checkpoints" not in path.parts})


def _names(sources: list[str]) -> Iterator[str]:
    """What they import, and the text that they give to a magic or to a function that loads."""
    nodes = [node for source in sources for node in ast.walk(_parsed(source))]
    assigned = {ast.unparse(n.targets[0]): n.value for n in nodes if isinstance(n, ast.Assign)}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
        elif isinstance(node, ast.Constant) and str(node.value).endswith(SUFFIXES):
            yield str(node.value)
        elif isinstance(node, ast.Call) and _LOADING.fullmatch(ast.unparse(node.func)):
            parts = list(ast.walk(node))
            values = [assigned.get(part.id) for part in parts if isinstance(part, ast.Name)]
            parts += [part for value in values if value for part in ast.walk(value)]
            texts = [str(part.value) for part in parts if isinstance(part, ast.Constant)]
            if not any(re.fullmatch("[wax][bt+]*", text) for text in texts):  # a mode that writes
                yield from [*texts, *map("/".join, pairwise(texts))]
                yield from re.findall(r"[\w./-]+", " ".join(texts))


def _parsed(source: str) -> ast.AST:
    """With each magic as a call that loads its words. What still does not parse is one call."""
    plain = re.sub(r"(?m)^(\s*)[%!](.*)", lambda line: f"{line[1]}load({line[2]!r})", source)
    for attempt in (source, plain):
        with suppress(SyntaxError, ValueError):
            return _tree(attempt)
    return ast.parse(f"load({source!r})")


def _tree(source: str) -> ast.AST:
    """Python warns of a doubtful escape when the code runs, and need not each time it is read."""
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        return ast.parse(source)


@cache
def bare(source: str) -> str:
    lines = io.StringIO(source, newline=None).read().split("\n")
    try:
        cuts = sorted(_remarks(lines), reverse=True)
    except SyntaxError, ValueError, tokenize.TokenError:  # a cell with magics counts whole
        cuts = []
    for first, start, last, end in cuts:
        lines[first - 1 : last] = [lines[first - 1][:start] + lines[last - 1][end:]]
    return "\n".join(line.rstrip() for line in lines if line.strip())


def _remarks(lines: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The line and column at which each docstring or comment starts and ends."""
    text = "\n".join(lines)
    for node in ast.walk(_tree(text)):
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
