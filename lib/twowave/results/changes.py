"""What changed in meaning between two folders of results, as Markdown for a pull request."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from twowave.errors import Refusal
from twowave.results import audits
from twowave.results.result import read_json

MOST_ROWS = 40
MOST_CASES = 10
# Keys that name an entry of a list, so that entries pair up by meaning and not by position.
IDENTITY = ("first", "second", "score", "id", "name", "third")
ABSENT = object()


def describe(old: Path, new: Path) -> tuple[str, bool]:
    """The Markdown, and whether anything differs in meaning."""
    before, after = _folders(old), _folders(new)
    lines: list[str] = []
    remarks: list[str] = []
    for name in sorted(before.keys() | after.keys()):
        if name not in before or name not in after:
            lines += [f"### {_code(name)}", "", "Added." if name in after else "Removed.", ""]
            continue
        one, other = (read_json(folder / "result.json") for folder in (before[name], after[name]))
        title = _code(name if name != "." else other.get("plan"))
        upgraded = one.pop("packages", None) != other.pop("packages", None)
        if upgraded:
            remarks.append(f"{title} was made with other package versions.")
        found = [*_results(one, other), *_audits(before[name], after[name])]
        if found:
            lines += [f"### {title}", "", *found]
        elif not upgraded and len({_bytes(f[name] / "report.html") for f in (before, after)}) > 1:
            remarks.append(f"The page of {title} differs, but its result and audit do not.")
    heading = "## The results differ" if lines else "## No change in meaning"
    text = "\n".join([heading, "", *lines, *(f"- {remark}" for remark in remarks)])
    return text.rstrip() + "\n", bool(lines)


def _folders(root: Path) -> dict[str, Path]:
    if not root.is_dir():
        raise Refusal(f"{root}: no such folder.")
    found = [path.parent for path in root.glob("result.json")]
    found = found or [path.parent for path in root.glob("*/result.json")]
    if not found:
        raise Refusal(f"{root} holds no result.json, and neither does any folder in it.")
    return {folder.relative_to(root).as_posix(): folder for folder in found}


def _results(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    one, other = dict(_flat(old)), dict(_flat(new))
    groups: dict[str, list[Sequence[str]]] = {"Figure": [], "Hash": [], "Other": []}
    for path in one | other:
        values = one.get(path, ABSENT), other.get(path, ABSENT)
        # A check's hash repeats one under "hashes".
        if values[0] != values[1] and path != ("verdict",) and path[::2] != ("checks", "sha256"):
            numeric = any(type(value) in (int, float) for value in values)
            group = "Hash" if path[0] == "hashes" else "Figure" if numeric else "Other"
            name = " / ".join(path[1:] if group == "Hash" else path)
            groups[group].append([name, *values])
    verdicts = _code(old.get("verdict")), _code(new.get("verdict"))
    if verdicts[0] != verdicts[1]:
        yield from ("**The verdict changed** from {} to {}.".format(*verdicts), "")
    elif "verdict" in new and any(groups.values()):
        yield from (f"The verdict is still {verdicts[1]}.", "")
    for heading, rows in groups.items():
        yield from _table([heading, "Old", "New"], rows[:MOST_ROWS], len(rows))


def _flat(content: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(content, dict):
        for key, value in content.items():
            yield from _flat(value, (*path, key))
    elif isinstance(content, list):
        for place, entry in enumerate(content, 1):
            names = [
                str(entry[key]) for key in IDENTITY if isinstance(entry, dict) and key in entry
            ]
            yield from _flat(entry, (*path, ", ".join(names) or str(place)))
    else:
        yield path, content


def _audits(old: Path, new: Path) -> Iterator[str]:
    paths = old / "audit.csv", new / "audit.csv"
    if _bytes(paths[0]) == _bytes(paths[1]):
        return
    if not all(path.exists() for path in paths):
        yield from (f"The audit was {'added' if paths[1].exists() else 'removed'}.", "")
        return
    one, other = (audits.load(path).set_index("id") for path in paths)
    for path, audit in zip(paths, (one, other), strict=True):
        if audit.index.has_duplicates:
            raise Refusal(f"{path}: id {audit.index[audit.index.duplicated()][0]!r} is repeated.")
    for what, before, after in [
        ("Cases", one.index, other.index),
        ("Columns", one.columns, other.columns),
    ]:
        for how, names in [
            ("added", after.difference(before)),
            ("removed", before.difference(after)),
        ]:
            if len(names):
                shown = ", ".join(map(_code, names[:MOST_CASES])) + ", …" * (
                    len(names) > MOST_CASES
                )
                yield from (f"{what} {how} ({len(names):,}): {shown}", "")
    cases = one.index.intersection(other.index, sort=False)
    if not cases.equals(other.index.intersection(one.index, sort=False)):
        yield from ("The cases are in another order.", "")
    columns = one.columns.intersection(other.columns)
    yield from _moved(one.loc[cases, columns], other.loc[cases, columns])


def _moved(old: pd.DataFrame, new: pd.DataFrame) -> Iterator[str]:
    differs = (old != new).to_numpy()
    moved = np.flatnonzero(differs.any(axis=1))
    if not len(moved):
        return
    before, after = (t.apply(pd.to_numeric, errors="coerce").to_numpy(float) for t in (old, new))
    distance = np.where(differs, np.nan_to_num(np.abs(after - before), nan=np.inf), -1)
    largest = moved[np.argsort(-distance[moved].max(axis=1), kind="stable")[:MOST_CASES]]
    rows = [
        [old.index[case], old.columns[column], old.iat[case, column], new.iat[case, column]]
        for case, column in zip(largest, distance[largest].argmax(axis=1), strict=True)
    ]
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
