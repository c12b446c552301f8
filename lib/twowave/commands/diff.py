"""twowave diff: what changed in meaning between two folders, as Markdown for a pull request."""

import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from twowave.errors import Refusal
from twowave.plans import locks
from twowave.results import audits, comparing
from twowave.results.result import COLUMN, Result, read_any
from twowave.running.forms import code, fill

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
            changed += [f"### {code(name)}", "Added." if name in after else "Removed."]
            continue
        one, other = read_any(before[name]), read_any(after[name])
        title = code(name if name != "." else other.plan)
        if changes := _changes(one, other):
            changed += [f"### {title}", changes]
        if remark := _remark(one, other, changed=bool(changes)):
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
    if old.release != new.release:
        return "{} was made by another release, so only what is locked was compared."
    if old.packages != new.packages or old.hashes.get("code") != new.hashes.get("code"):
        return "{} was made with other code or package versions."
    both = one.exists() and other.exists()
    if changed or not both or locks.matches(one, locks.file_sha256(other)):
        return ""
    return "The page of {} differs, but not in its verdict, result or audit."


def _changes(old: Result, new: Result) -> str:
    groups: dict[str, list[Sequence[str]]] = {"Figure": [], "Hash": [], "Other": []}
    for key, values in comparing.differences(old, new).items():
        if key[0] == "hashes":
            groups["Hash"].append([key[-1], *values])
        elif key != ("verdict",):
            numeric = any(type(value) in (int, float) for value in values)
            groups["Figure" if numeric else "Other"].append([" / ".join(key), *values])
    found = {"groups": groups, "audits": _audits(old, new), "most_cases": MOST_CASES}
    return fill("commands/diff.md.j2", found, old=old, new=new, comparing=comparing).strip()


def _audits(old: Result, new: Result) -> dict[str, Any] | None:
    """Git holds no private audit. Where one is absent, its hash in the result stands for it."""
    paths = old.folder / "audit.csv", new.folder / "audit.csv"
    if not all(map(Path.exists, paths)):
        return None
    if comparing.same_audit(paths[0], paths[1].read_bytes(), older=old.release != new.release):
        return None
    one, other = (audits.load(path).set_index("id") for path in paths)
    for path, audit in zip(paths, (one, other), strict=True):
        if audit.index.has_duplicates:
            raise Refusal(f"{path}: row {audit.index.duplicated().argmax() + 1} repeats an id.")
    public = old.public and new.public
    was, now = (
        {id_: id_ if public else f"{age} row {row}" for row, id_ in enumerate(audit.index, 1)}
        for age, audit in [("old", one), ("new", other)]
    )
    cases = one.index.intersection(other.index, sort=False)
    columns = one.columns.intersection(other.columns)
    return {
        "lists": {
            "Cases added": [name for id_, name in now.items() if id_ not in was],
            "Cases removed": [name for id_, name in was.items() if id_ not in now],
            "Columns added": list(other.columns.difference(one.columns)),
            "Columns removed": list(one.columns.difference(other.columns)),
        },
        "reordered": not cases.equals(other.index.intersection(one.index, sort=False)),
        **_moved(one.loc[cases, columns], other.loc[cases, columns], now),
    }


def _moved(old: pd.DataFrame, new: pd.DataFrame, names: Mapping[str, str]) -> dict[str, Any]:
    """How many cases moved, and the largest change in each of those that moved most."""
    differs = (old != new).to_numpy(bool)
    moved = np.flatnonzero(differs.any(axis=1))
    before, after = (t.apply(pd.to_numeric, errors="coerce").to_numpy(float) for t in (old, new))
    distance = np.where(differs, np.nan_to_num(np.abs(after - before), nan=np.inf), -1)
    order = np.argsort(-distance[moved].max(axis=1, initial=-1), kind="stable")
    rows = []
    for case in moved[order[:MOST_CASES]]:
        column = old.columns[distance[case].argmax()]
        private = column == "cluster" or column.startswith(COLUMN)
        values = ["(not shown)" if private else table[column].iat[case] for table in (old, new)]
        rows.append([names[old.index[case]], column, *values])
    return {"cases": len(old), "moved": len(moved), "rows": rows}
