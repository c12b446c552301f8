"""Whether two results mean the same, and whether stored files agree with a fresh run's."""

import io
import json
import math
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from bs4 import BeautifulSoup

from twowave.plans import locks
from twowave.results.ownership import AUDITS, EXPLORE
from twowave.results.result import FIGURES, Result, figures_sha256, read_if_there

AGREES, PARTLY, DIFFERS, UNCHECKED = "agrees", "agrees in part", "DIFFERS", "NOT CHECKED"
ABSENT = "–"
# Keys that name an entry of a list, so that entries pair up by meaning and not by position.
IDENTITY = ("first", "second", "score", "name", "third", "key")
# They restate the figures, the hashes or the plan.
RESTATED = ("conclusion", "checks", "forecasts", "history")
# What every release gives for a locked plan. A later one may mend any other figure.
KEPT = (*FIGURES, "plan", "locked_run", "settings", "limits", "amendments", "hashes")
MENDED = ("gain_low", "gain_high", *AUDITS)
_NUMBER = re.compile(r"−?\d[\d,]*(?:\.(\d+))?(?:e([−+]\d+))?")
Key = tuple[str, ...]


class Finding(NamedTuple):
    path: Path
    status: str
    note: str
    current: bool = False  # whether a run would leave it as it is, line ends aside


def differences(old: Result, new: Result) -> dict[Key, tuple[Any, Any]]:
    """Each old and new value that differs by more than another processor's rounding."""
    one, other = _meaning(old), _meaning(new)
    keys = list(one | other)
    if old.release != new.release:
        stored = [{(key[0], key[-1]) for key in flat} for flat in (one, other)]
        shared = stored[0] & stored[1] | {("verdict", "verdict"), ("amendments", "reason")}
        keys = [key for key in keys if (key[0], key[-1]) in shared]
        keys = [key for key in keys if key[0] in KEPT and key[-1] not in MENDED]
    pairs = {key: (one.get(key, ABSENT), other.get(key, ABSENT)) for key in keys}
    return {key: pair for key, pair in pairs.items() if not _same(*pair)}


def _same(old: Any, new: Any) -> bool:
    both_real = isinstance(old, float) and isinstance(new, float)
    return math.isclose(old, new, rel_tol=1e-9) if both_real else old == new


def _meaning(result: Result) -> dict[Key, Any]:
    content = {k: v for k, v in result.content.items() if k not in (*RESTATED, "packages")}
    code = ("code", "lib/", "notebooks/") if result.public else ()
    hashes = {k: v for k, v in result.hashes.items() if k != "figures" and not k.startswith(code)}
    flat = _flat(content | {"hashes": hashes})
    return {key: value for key, value in flat if key[-1] != "id" or result.public}


def _flat(content: Any, key: Key = ()) -> Iterator[tuple[Key, Any]]:
    if isinstance(content, dict):
        for name, value in content.items():
            yield from _flat(value, (*key, name))
    elif isinstance(content, list | tuple):
        seen = set()
        for place, entry in enumerate(content, 1):
            naming = [k for k in IDENTITY if isinstance(entry, dict) and k in entry]
            name = ", ".join(str(entry[k]) for k in naming)
            yield from _flat(entry, (*key, name if name and name not in seen else str(place)))
            seen.add(name)
    else:
        yield key, content


def files(made: Mapping[Path, bytes]) -> Iterator[Finding]:
    """Each stored file, against the one that a fresh run `made`."""
    results = {
        path.parent: (read_if_there(path.parent), Result.of(json.loads(content), path))
        for path, content in made.items()
        if path.name == "result.json"
    }
    for path, content in made.items():
        folder = next((each for each in path.parents if each in results), min(results))
        stored, fresh = results[folder]
        if path.is_file() and locks.matches(path, locks.sha256(content)):
            yield Finding(path, AGREES, "with a fresh run", current=True)
        elif stored and path.name in AUDITS and not (path.exists() or stored.public):
            same = stored.hashes.get(path.name) == locks.sha256(content)
            whose = "has" if same else "has not"
            yield Finding(path, PARTLY, f"it is absent; a fresh one {whose} the stored hash", same)
        elif stored:
            yield Finding(path, *_compared(path, content, stored, fresh))
        else:
            yield Finding(path, DIFFERS, "from a fresh run" if path.exists() else "it is missing")


def extras(folders: Iterable[Path], made: Container[Path]) -> Iterator[Finding]:
    for folder in dict.fromkeys(folders):
        for path in sorted(folder.rglob("*")):
            hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
            if path.is_file() and not (hidden or path in made or path.name == EXPLORE):
                yield Finding(path, PARTLY, "it is not an output, so nothing was compared with it")


def _compared(path: Path, content: bytes, stored: Result, fresh: Result) -> tuple[str, str]:
    """For a file whose bytes are not those of a fresh run."""
    older = stored.release != fresh.release
    if older and path.parent.name == "figures" and path.parent != stored.folder:
        return PARTLY, f"twowave {stored.release} drew other figures"
    if not path.is_file():
        return DIFFERS, "it is missing"
    if path.name == "result.json":
        return _result(stored, fresh)
    if path.name in AUDITS:
        if stored.vouches_for(path) and same_audit(path, content, older=older):
            return AGREES, "in every value, with a fresh run"
        return DIFFERS, "from a fresh run"
    if path.name == "report.html" and (fault := misstatement(stored)):
        return DIFFERS, fault
    if older:
        return PARTLY, f"twowave {stored.release} made it, so only any verdict box was read"
    if stored.packages == fresh.packages:
        return DIFFERS, _first(path.read_bytes().splitlines(), content.splitlines())
    if path.suffix != ".html":
        return PARTLY, "it is there, but was drawn with other package versions"
    return _page(path, content, stored, fresh)


def _result(stored: Result, fresh: Result) -> tuple[str, str]:
    for key, (old, new) in differences(stored, fresh).items():
        if key[-1] not in AUDITS:
            return DIFFERS, f"{' / '.join(key)} is {old!r}, but a fresh run gives {new!r}"
    older = stored.release != fresh.release
    extended = older and fresh.history and fresh.history.unpinned  # since the older run
    for name in [] if extended else ["history"] if older else RESTATED:
        if (stored.content.get(name) or None) != (fresh.content.get(name) or None):
            return DIFFERS, f"`{name}` is not that of a fresh run"
    if older:
        return PARTLY, f"twowave {stored.release} made it, so only what is locked was compared"
    if fresh.verdict and stored.hashes.get("figures") != figures_sha256(stored.content):
        return DIFFERS, "its figures do not have the hash that it gives"
    return AGREES, "in every figure, with a fresh run"


def same_audit(path: Path, content: bytes, *, older: bool) -> bool:
    """Another processor may give other last digits, and a later release more columns."""
    try:
        old, new = (pd.read_csv(file, dtype={"id": str}) for file in (path, io.BytesIO(content)))
        new = new[old.columns] if older else new
        size = new.select_dtypes("number").abs().max().max()
        pd.testing.assert_frame_equal(old, new, check_exact=False, rtol=1e-9, atol=1e-12 * size)
    except AssertionError, KeyError, ValueError:
        return False
    return True


def _page(path: Path, content: bytes, stored: Result, fresh: Result) -> tuple[str, str]:
    """Of the same release, under other versions of the packages that it names."""
    old, new = path.read_text("utf-8", "replace"), content.decode()
    for name, version in fresh.packages.items():
        new = new.replace(f"{name} {version}", f"{name} {stored.packages.get(name)}")
    if old == new:
        return AGREES, "with a fresh run, but for the package versions"
    if (one := _lines(old)) != (other := _lines(new)):
        return DIFFERS, f"{_first(one, other)} of its text"
    return PARTLY, "its text and styles agree; other package versions made its drawings and tags"


def _lines(html: str) -> list[str]:
    page = BeautifulSoup(html, "html.parser")
    for drawing in page(["svg", "math"]):
        drawing.clear()
    return [line for line in map(str.strip, "".join(page(string=True)).splitlines()) if line]


def _first(old: list, new: list) -> str:
    pairs = enumerate(zip_longest(old, new), 1)
    line = next((number for number, (one, other) in pairs if one != other), len(old))
    return f"from a fresh run, first at line {line}"


def misstatement(result: Result) -> str | None:
    """What the verdict box beside a result gets wrong, if there is a page and it gets any."""
    path = result.folder / "report.html"
    if result.verdict is None or not path.is_file():
        return None
    page = BeautifulSoup(path.read_text("utf-8", "replace"), "html.parser")
    moving = sum(amendment.get("can_move_verdict", 0) for amendment in result.amendments)
    if sum(strong.text == "Amended." for strong in page("strong")) < moving:
        return "it leaves out an amendment that can move the verdict"
    opening, figures = (page.select_one(f"div.verdict p.{k}") for k in ("headline", "estimate"))
    if not (opening and figures and figures.strong):
        return "it has no verdict box"
    parts = opening, figures.find_previous_sibling("p") or figures, figures
    headline, conclusion, estimate = (" ".join(part.text.split()) for part in parts)
    if not headline.startswith(" ".join(result.answer.split())):
        return f"it says {headline.removesuffix(' primary')!r}, not {result.answer!r}"
    if conclusion != " ".join(result.conclusion.split()):
        return f"it concludes {conclusion!r}"
    ends = _NUMBER.finditer(estimate.rpartition("interval")[2])
    shown = [_NUMBER.match(figures.strong.text), *ends]
    stored = result.primary.mean, result.primary.low, result.primary.high
    if len(shown) != len(stored) or not all(map(_rounds, shown, stored, strict=True)):
        return f"it gives {estimate!r}"
    return None


def _rounds(shown: re.Match[str] | None, value: float) -> bool:
    """Whether `value` would be written so, to as many digits."""
    if shown is None:
        return False
    written, power = (text.replace("−", "-") for text in (shown[0], shown[2] or "0"))
    last_digit = 10.0 ** (int(power) - len(shown[1] or ""))
    return abs(float(written.replace(",", "")) - value) <= 0.51 * last_digit + 1e-14 * abs(value)
