"""What changed in meaning between two folders of results, as Markdown for a pull request."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from twowave.errors import Refusal
from twowave.results import audits, boxes
from twowave.results.result import COLUMN, Result, read_any

MOST_ROWS = 40
MOST_CASES = 10
# Keys that name an entry of a list, so that entries pair up by meaning and not by position.
IDENTITY = ("first", "second", "score", "name", "third", "key")
# They restate the figures, the hashes or the plan, and another release may word them otherwise.
RESTATED = ("packages", "checks", "conclusion", "forecasts", "history")
ABSENT = object()

Flat = dict[tuple[str, ...], Any]


def describe(old: Path, new: Path) -> tuple[str, bool]:
    """The Markdown, and whether anything differs in meaning. It names no private id or cluster."""
    before, after = _folders(old), _folders(new)
    lines: list[str] = []
    remarks: list[str] = []
    for name in sorted(before.keys() | after.keys()):
        if name not in before or name not in after:
            lines += [f"### {_code(name)}", "", "Added." if name in after else "Removed.", ""]
            continue
        one, other = read_any(before[name]), read_any(after[name])
        title = _code(name if name != "." else other.plan)
        found = [*_results(one, other), *_pages(one, other), *_audits(one, other)]
        lines += [f"### {title}", "", *found] if found else []
        remarks += _remarks(title, one, other, quiet=bool(found))
    heading = "## The results differ" if lines else "## No change in meaning"
    text = "\n".join([heading, "", *lines, *(f"- {remark}" for remark in remarks)])
    return text.rstrip() + "\n", bool(lines)


def differences(old: Result, new: Result) -> dict[tuple[str, ...], tuple[Any, Any]]:
    """The old and new value at each path that differs in meaning."""
    one, other = (_meaning(result) for result in (old, new))
    paths = one | other
    if old.packages.get("twowave") != new.packages.get("twowave"):  # which may store more keys
        kinds = [{(path[0], path[-1]) for path in flat} for flat in (one, other)]
        paths = {path: None for path in paths if all((path[0], path[-1]) in k for k in kinds)}
    pairs = {path: (one.get(path, ABSENT), other.get(path, ABSENT)) for path in paths}
    return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}


def _folders(root: Path) -> dict[str, Path]:
    if not root.is_dir():
        raise Refusal(f"{root}: no such folder.")
    found = [path.parent for path in root.glob("result.json")]
    found = found or [path.parent for path in root.glob("*/result.json")]
    if not found:
        raise Refusal(f"{root} holds no result.json, and neither does any folder in it.")
    return {folder.relative_to(root).as_posix(): folder for folder in found}


def _remarks(title: str, old: Result, new: Result, *, quiet: bool) -> list[str]:
    code = [{k: v for k, v in r.hashes.items() if _is_code(k)} for r in (old, new)]
    remarks = [f"{title} was made with other package versions."] * (old.packages != new.packages)
    remarks += [f"{title} was made with other code."] * (code[0] != code[1])
    if not (remarks or quiet) and len({_bytes(r.folder / "report.html") for r in (old, new)}) > 1:
        remarks.append(f"The page of {title} differs, but not in its verdict, result or audit.")
    return remarks


def _is_code(name: str) -> bool:
    return name == "code" or name.startswith(("lib/", "notebooks/"))


def _meaning(result: Result) -> Flat:
    content = {key: value for key, value in result.content.items() if key not in RESTATED}
    hashes = {k: sha for k, sha in result.hashes.items() if not _is_code(k) and k != "figures"}
    flat = _flat(content | {"hashes": hashes})
    return {path: value for path, value in flat if path[-1] != "id" or result.public}


def _flat(content: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(content, dict):
        for key, value in content.items():
            yield from _flat(value, (*path, key))
    elif isinstance(content, list | tuple):
        for place, entry in enumerate(content, 1):
            names = [
                str(entry[key]) for key in IDENTITY if isinstance(entry, dict) and key in entry
            ]
            yield from _flat(entry, (*path, ", ".join(names) or str(place)))
    else:
        yield path, content


def _results(old: Result, new: Result) -> Iterator[str]:
    groups: dict[str, list[Sequence[str]]] = {"Figure": [], "Hash": [], "Other": []}
    for path, values in differences(old, new).items():
        if path != ("verdict",):
            numeric = any(type(value) in (int, float) for value in values)
            group = "Hash" if path[0] == "hashes" else "Figure" if numeric else "Other"
            groups[group].append([" / ".join(path[group == "Hash" :]), *values])
    if old.verdict != new.verdict:
        yield from (
            f"**The verdict changed** from {_code(old.verdict)} to {_code(new.verdict)}.",
            "",
        )
    elif new.verdict and any(groups.values()):
        yield from (f"The verdict is still {_code(new.verdict)}.", "")
    for heading, rows in groups.items():
        yield from _table([heading, "Old", "New"], rows[:MOST_ROWS], len(rows))


def _pages(old: Result, new: Result) -> Iterator[str]:
    for age, result in [("old", old), ("new", new)]:
        if fault := boxes.disagreement(result):
            yield from (f"**The {age} page disagrees with its own result**: {_code(fault)}", "")


def _audits(old: Result, new: Result) -> Iterator[str]:
    paths = old.folder / "audit.csv", new.folder / "audit.csv"
    if _bytes(paths[0]) == _bytes(paths[1]):
        return
    if not all(path.exists() for path in paths):
        yield from (f"The audit was {'added' if paths[1].exists() else 'removed'}.", "")
        return
    one, other = (audits.load(path).set_index("id") for path in paths)
    for path, audit in zip(paths, (one, other), strict=True):
        if audit.index.has_duplicates:
            raise Refusal(f"{path}: row {audit.index.duplicated().argmax() + 1} repeats an id.")
    public = all(result.public for result in (old, new))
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
            shown = ", ".join(map(_code, names[:MOST_CASES])) + ", …" * (len(names) > MOST_CASES)
            yield from (f"{what} ({len(names):,}): {shown}", "")
    cases = one.index.intersection(other.index, sort=False)
    if not cases.equals(other.index.intersection(one.index, sort=False)):
        yield from ("The cases are in another order.", "")
    columns = one.columns.intersection(other.columns)
    yield from _moved(one.loc[cases, columns], other.loc[cases, columns], now)


def _moved(old: pd.DataFrame, new: pd.DataFrame, names: Mapping[str, str]) -> Iterator[str]:
    differs = (old != new).to_numpy()
    moved = np.flatnonzero(differs.any(axis=1))
    if not len(moved):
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
    yield from (f"{len(moved):,} of {len(old):,} cases moved. The largest change in each:", "")
    yield from _table(["Case", "Column", "Old", "New"], rows, len(moved))


def _table(head: Sequence[str], rows: Sequence[Sequence[Any]], total: int) -> Iterator[str]:
    if rows:
        yield from (f"| {' | '.join(head)} |", "|---" * len(head) + "|")
        for row in rows:
            yield "| " + " | ".join(_code(cell).replace("|", r"\|") for cell in row) + " |"
        yield ""
    if total > len(rows):
        yield from (f"… and {total - len(rows):,} more.", "")


def _code(value: Any) -> str:
    """A value as a code span, inside which nothing is a link, a mention or markup."""
    if value is ABSENT or value == "":
        return "–"
    text = " ".join((json.dumps(value) if value is None else str(value)).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _bytes(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
