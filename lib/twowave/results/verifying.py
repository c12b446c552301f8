"""Whether a stored file agrees with the same one made afresh, allowing for another machine."""

import io
import json
import re
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
from markupsafe import Markup

from twowave import __version__
from twowave.plans import locks
from twowave.results import boxes, changes
from twowave.results.result import Result, read_if_there

AGREES, PARTLY, DIFFERS, UNCHECKED = "agrees", "agrees in part", "DIFFERS", "NOT CHECKED"
Finding = tuple[str, str]  # one of those, and why


def compared(path: Path, made: Mapping[Path, bytes]) -> Finding | None:
    """None for a figure that the release which made the folder did not write."""
    if path.is_file() and path.read_bytes() == made[path]:
        return AGREES, "byte for byte, with a fresh run"
    folder = path.parents[path.suffix in (".svg", ".png", ".jpg", ".gif")]
    stored, fresh = read_if_there(folder), made.get(folder / "result.json")
    now = Result.of(json.loads(fresh), path) if fresh else None
    older = stored and now and _release(stored) != _release(now)
    if not path.is_file():
        return None if older and folder != path.parent else (DIFFERS, "it is missing")
    if not (stored and now):
        return DIFFERS, "from a fresh run"
    if path.name == "result.json":
        if older and now.verdict is None and stored.hashes["plan"] == now.hashes["plan"]:
            return PARTLY, f"it is of this plan, but explores by the methods of {_release(stored)}"
        return _result(stored, now)
    if path.suffix == ".csv":
        same = _close(path, made[path]) and locks.file_sha256(path) == stored.hashes.get(path.name)
        return (
            (AGREES, "with a fresh run, but for rounding")
            if same
            else (DIFFERS, "from a fresh run")
        )
    if path.suffix == ".html" and (_release(stored) != _release(now) or boxes.disagreement(stored)):
        return box(
            stored, f"only its verdict box was read, since twowave {_release(stored)} made it"
        )
    if stored.packages == now.packages:
        return _same_lines(path.read_bytes().splitlines(), made[path].splitlines(), "")
    if path.suffix == ".html":
        return _same_lines(_words(path.read_bytes()), _words(made[path]), " of text")
    return PARTLY, "it is there, but was drawn with other package versions"


def box(stored: Result, note: str) -> Finding:
    there = (stored.folder / "report.html").is_file()
    fault = boxes.disagreement(stored) if there else "it is missing"
    return (DIFFERS, fault) if fault else (PARTLY, note)


def origin(stored: Result, locked_with: str) -> Finding | None:
    """Another release's page is read only in part, so its claim to be one must be possible."""
    release = _release(stored) or ""
    made, locked, here = (
        [int(part) for part in re.findall(r"\d+", version)[:3]]
        for version in (release, locked_with, __version__)
    )
    if made < locked:
        return DIFFERS, f"it names twowave {release}, but its lock was made by {locked_with}"
    return (UNCHECKED, f"install twowave {release}, which made it") if made > here else None


def _release(result: Result) -> str | None:
    return result.packages.get("twowave")


def _result(stored: Result, now: Result) -> Finding:
    for path, (old, new) in changes.differences(stored, now).items():
        rounded = (
            isinstance(old, float) and isinstance(new, float) and np.isclose(old, new, 1e-9, 0)
        )
        if not rounded and path not in [("hashes", "audit.csv"), ("hashes", "development.csv")]:
            return DIFFERS, f"{' / '.join(path)} is {old!r}, but a fresh run gives {new!r}"
    restated = ("conclusion", "forecasts", "checks") * (_release(stored) == _release(now))
    for key in ("history", *restated):
        if getattr(stored, key) != getattr(now, key):
            return DIFFERS, f"`{key}` is not that of a fresh run"
    return AGREES, "in every figure, with a fresh run"


def _same_lines(old: list, new: list, of: str) -> Finding:
    for number, (one, other) in enumerate(zip_longest(old, new), 1):
        if one != other:
            return DIFFERS, f"from a fresh run, first at line {number}{of}"
    return AGREES, f"in every line{of}, with a fresh run"


def _words(page: bytes) -> list[str]:
    """What a reader sees, short of the drawings, the code and the package versions."""
    text = re.sub(r"(?s)<(svg|style|details|math)\b.*?</\1>", "", page.decode("utf-8", "replace"))
    lines = (Markup(line).striptags() for line in text.splitlines() if "Made with" not in line)
    return [line for line in lines if line]


def _close(path: Path, fresh: bytes) -> bool:
    """Another processor may give other last digits."""
    try:
        old, new = (pd.read_csv(file, dtype={"id": str}) for file in (path, io.BytesIO(fresh)))
        size = new.select_dtypes("number").abs().to_numpy().max()
        pd.testing.assert_frame_equal(old, new, check_exact=False, rtol=1e-9, atol=1e-12 * size)
    except (AssertionError, ValueError):
        return False
    return True
