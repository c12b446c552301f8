"""twowave diff: what changed in meaning between two folders, as Markdown for a pull request."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from twowave.errors import Refusal
from twowave.plans import locks
from twowave.results import audits, comparing
from twowave.results.result import COLUMN, Result, read_any

MOST_ROWS = 40
MOST_CASES = 10


def main(options: Namespace) -> int:
    markdown, different = describe(options.old, options.new)
    sys.stdout.buffer.write(markdown.encode())
    return int(different)


def describe(old: Path, new: Path) -> tuple[str, bool]:
    """The Markdown, and whether anything differs in meaning. It names no private id or cluster."""
    before, after = _folders(old), _folders(new)
    changed: list[str] = []  # blocks of Markdown
    remarks: list[str] = []
    for name in sorted(before.keys() | after.keys()):
        if name not in before or name not in after:
            changed += [f"### {_code(name)}", "Added." if name in after else "Removed."]
            continue
        one, other = read_any(before[name]), read_any(after[name])
        title = _code(name if name != "." else other.plan)
        blocks = [*_results(one, other), *_own_files(one, other), *_audits(one, other)]
        changed += [f"### {title}", *blocks] if blocks else []
        if remark := _remark(one, other, changed=bool(blocks)):
            remarks.append(f"- {remark.format(title)}")
    heading = "## The results differ" if changed else "## No change in meaning"
    return "\n\n".join([heading, *changed, "\n".join(remarks)]).rstrip() + "\n", bool(changed)


def _folders(root: Path) -> dict[str, Path]:
    if not root.is_dir():
        raise Refusal(f"{root}: no such folder.")
    found = list(root.glob("result.json")) or list(root.glob("*/result.json"))
    if not found:
        raise Refusal(f"{root} holds no result.json, and neither does any folder in it.")
    return {path.parent.relative_to(root).as_posix(): path.parent for path in found}


def _remark(old: Result, new: Result, *, changed: bool) -> str:
    one, other = (result.folder / "report.html" for result in (old, new))
    if comparing.release(old) != comparing.release(new):
        return "{} was made by another release, so only what is locked was compared."
    if old.packages != new.packages or old.hashes.get("code") != new.hashes.get("code"):
        return "{} was made with other code or package versions."
    if (
        changed
        or not (one.exists() and other.exists())
        or locks.matches(one, locks.file_sha256(other))
    ):
        return ""
    return "The page of {} differs, but not in its verdict, result or audit."


def _results(old: Result, new: Result) -> Iterator[str]:
    groups: dict[str, list[Sequence[str]]] = {"Figure": [], "Hash": [], "Other": []}
    for key, values in comparing.differences(old, new).items():
        if key[0] == "hashes":
            groups["Hash"].append([key[-1], *values])
        elif key != ("verdict",):
            numeric = any(type(value) in (int, float) for value in values)
            groups["Figure" if numeric else "Other"].append([" / ".join(key), *values])
    if old.verdict != new.verdict:
        yield f"**The verdict changed** from {_code(old.verdict)} to {_code(new.verdict)}."
    elif new.verdict and any(groups.values()):
        yield f"The verdict is still {_code(new.verdict)}."
    for heading, rows in groups.items():
        yield from _table([heading, "Old", "New"], rows[:MOST_ROWS], len(rows))


def _own_files(old: Result, new: Result) -> Iterator[str]:
    for age, result in [("old", old), ("new", new)]:
        if fault := comparing.misstatement(result):
            yield f"**The {age} page disagrees with its own result**: {_code(fault)}"
        audit = result.folder / "audit.csv"
        if audit.exists() and not locks.matches(audit, result.hashes.get(audit.name)):
            yield f"**The {age} audit does not have the hash in its own result.**"


def _audits(old: Result, new: Result) -> Iterator[str]:
    """Git holds no private audit. Where one is absent, its hash in the result stands for it."""
    paths = old.folder / "audit.csv", new.folder / "audit.csv"
    older = comparing.release(old) != comparing.release(new)
    if not all(map(Path.exists, paths)):
        return
    if comparing.same_audit(paths[0], paths[1].read_bytes(), older=older):
        return
    one, other = (audits.load(path).set_index("id") for path in paths)
    for path, audit in zip(paths, (one, other), strict=True):
        if audit.index.has_duplicates:
            raise Refusal(f"{path}: row {audit.index.duplicated().argmax() + 1} repeats an id.")
    public = old.public and new.public
    was, now = (
        {id_: id_ if public else f"{age} row {row}" for row, id_ in enumerate(audit.index, 1)}
        for age, audit in [("old", one), ("new", other)]
    )
    for what, names in [
        ("Cases added", [name for id_, name in now.items() if id_ not in was]),
        ("Cases removed", [name for id_, name in was.items() if id_ not in now]),
        ("Columns added", list(other.columns.difference(one.columns))),
        ("Columns removed", list(one.columns.difference(other.columns))),
    ]:
        if names:
            more = ", …" if len(names) > MOST_CASES else ""
            yield f"{what} ({len(names):,}): {', '.join(map(_code, names[:MOST_CASES]))}{more}"
    cases = one.index.intersection(other.index, sort=False)
    if not cases.equals(other.index.intersection(one.index, sort=False)):
        yield "The cases are in another order."
    columns = one.columns.intersection(other.columns)
    yield from _moved(one.loc[cases, columns], other.loc[cases, columns], now)


def _moved(old: pd.DataFrame, new: pd.DataFrame, names: Mapping[str, str]) -> Iterator[str]:
    differs = (old != new).to_numpy()
    if not len(moved := np.flatnonzero(differs.any(axis=1))):
        return
    before, after = (t.apply(pd.to_numeric, errors="coerce").to_numpy(float) for t in (old, new))
    distance = np.where(differs, np.nan_to_num(np.abs(after - before), nan=np.inf), -1)
    largest = moved[np.argsort(-distance[moved].max(axis=1), kind="stable")[:MOST_CASES]]
    rows = []
    for case, place in zip(largest, distance[largest].argmax(axis=1), strict=True):
        column = old.columns[place]
        private = column == "cluster" or column.startswith(COLUMN)
        values = ["(not shown)" if private else table.iat[case, place] for table in (old, new)]
        rows.append([names[old.index[case]], column, *values])
    yield f"{len(moved):,} of {len(old):,} cases moved. The largest change in each:"
    yield from _table(["Case", "Column", "Old", "New"], rows, len(moved))


def _table(head: Sequence[str], rows: Sequence[Sequence[Any]], total: int) -> Iterator[str]:
    body = [[_code(cell).replace("|", r"\|") for cell in row] for row in rows]
    if rows:
        yield "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *body])
    if total > len(rows):
        yield f"… and {total - len(rows):,} more."


def _code(value: Any) -> str:
    """A value as a code span, inside which nothing is a link, a mention or markup."""
    text = " ".join((json.dumps(value) if value is None else str(value)).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text or comparing.ABSENT}`"
