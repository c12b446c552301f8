"""What a cell means: a label, a number, or nothing."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, repeat, takewhile
from typing import Any

import numpy as np

from twowave.core.arguments import Floats
from twowave.errors import Refusal
from twowave.limits import MAX_MAGNITUDE
from twowave.plans.data import Data

# How R, pandas, Stata, SQL, Excel and SPSS write an empty cell.
BLANKS = {"", "na", "n/a", "nan", "<na>", ".", "null", "#n/a", "#null!"}
UNSAVED = "\0formula"  # stands for a formula with no saved value
NO_VALUE = "a formula with no saved value. Open the workbook in Excel or LibreOffice and save it."
_GROUPING = " '’\u00a0\u202f\u2009"
_WITH_UNIT = re.compile(
    r"\s*(?P<before>[$€£¥₹])?\s*(?P<number>[-+−–]?[.,]?\d(?:[\d.,'’\s]*\d)?)\s*"
    r"(?P<after>(?![eE][-+]?\d)(?:[^\W\d_]|[%‰°$€£¥₹]).{0,15}?)?\s*"
)

Where = Callable[[int], str]


def text(cell: Any) -> str:
    """A cell as a label. Workbooks hold the id 7 as 7.0."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell != cell:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def key(cell: Any) -> str:
    """A label without what people do not see as a difference: letter case and spacing."""
    plain = unicodedata.normalize("NFKC", text(cell)).replace("\ufeff", "")
    return " ".join(plain.casefold().split())


def words(cell: Any) -> str:
    """A name without regard to what parts its words: `Score_1.` is `score 1`."""
    return re.sub(r"[\s_.\-]+", " ", key(cell)).strip()


def meaning(cell: Any) -> str | float:
    """A label as it is compared, so that the wave 2024 is also 2024.0."""
    plain = key(cell)
    with suppress(ValueError):
        if np.isfinite(number := float(plain.replace(",", ".").replace("−", "-"))):
            return number
    return plain


def is_number(cell: Any) -> bool:
    return isinstance(meaning(cell), float)


def codes(written: Sequence[str]) -> list[float]:
    return [code for code in map(meaning, written) if isinstance(code, float)]


def unit_of(cell: Any) -> str:
    parts = isinstance(cell, str) and _WITH_UNIT.fullmatch(cell)
    return (parts["before"] or "") + (parts["after"] or "") if parts else ""


def respelt(labels: Sequence[str]) -> tuple[str, str] | None:
    """Two labels that differ only in letter case or spacing, if there are any."""
    first: dict[str, str] = {}
    pairs = ((first.setdefault(key(label), label), label) for label in dict.fromkeys(labels))
    return next((pair for pair in pairs if pair[0] != pair[1]), None)


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN where missing
    decimal: str | None  # None if no cell shows it
    unit: str


def numbers(cells: Sequence[Any], data: Data, where: Where, advise: Where) -> Numbers:
    """The cells as numbers. `advise` gives the other ways out for a cell that is not one."""
    absent = BLANKS | {code.strip().casefold() for code in data.missing}
    values, texts = np.full(len(cells), np.nan), cells
    if set(map(type, cells)) - {str}:
        texts = [cell if isinstance(cell, str) else "" for cell in cells]
        for place, cell in enumerate(cells):
            if isinstance(cell, int | float) and not isinstance(cell, bool):
                values[place] = cell
            elif not isinstance(cell, str | None):
                raise Refusal(
                    f"{where(place)} holds {cell}, a {type(cell).__name__}, not a number. "
                    f"Correct the cell{advise(place)}."
                )

    folded = map(str.casefold, map(str.strip, texts))
    filled = ~np.fromiter(map(absent.__contains__, folded), bool, len(cells))
    places, written = np.flatnonzero(filled), list(compress(texts, filled.tolist()))

    unit = data.value_unit or (unit_of(written[0]) if written and np.isnan(values).all() else "")
    if not data.value_unit and unit and any(unit_of(cell) != unit for cell in written):
        unit = ""
    if unit:
        written = [_bare(cell, unit) for cell in written]
    joined = "\n".join(written)
    marked = "." in joined or "," in joined
    marks = data.decimal or (".," if marked else ".")
    read = {mark: _read(written, joined, mark) for mark in marks}
    mark = max(read, key=lambda mark: len(read[mark]))
    if (good := len(read[mark])) < len(written):
        cause = _not_a_number(written, good, mark, data, advise(places[good]))
        raise Refusal(f"{where(places[good])} holds {cause}")
    if len(read) == 2 and len(read[","]) == len(read["."]) and not _plainly_points(written, data):
        for at in np.flatnonzero(read["."] != read[","])[:1]:
            raise Refusal(
                f"{where(places[at])} holds {written[at]!r}, which may be {read['.'][at]:.15g} or "
                f"{read[','][at]:.15g}. Say which with {data.advice('decimal', '.')}, or a comma."
            )
    values[places] = read[mark]
    if mark == "," and (ticked := _ticked(written, values, data)):
        raise Refusal(
            f"{where(places[written.index(ticked[0])])} holds {ticked[0]!r}, which looks like two "
            f"ticked answers. If so, pass {data.advice('missing', ticked)}; if the comma is a "
            f"decimal mark, {data.advice('keep', ticked[:1])}."
        )
    if (huge := np.abs(values) > MAX_MAGNITUDE).any():
        raise Refusal(f"{where(int(huge.argmax()))} is past the limit of ±{MAX_MAGNITUDE:g}.")
    return Numbers(values, mark if marked else data.decimal, unit)


def _bare(cell: str, unit: str) -> str:
    return cell.strip().removeprefix(unit).removesuffix(unit)


def _read(cells: list[str], joined: str, mark: str) -> Floats:
    """The value of each cell under a decimal mark, as far as the first that is not a number."""
    if not joined.encode(errors="replace").translate(None, b"0123456789eE+-\n" + mark.encode()):
        with suppress(
            ValueError
        ):  # with these characters, float() takes just what the pattern does
            pointed = cells if mark == "." else map(str.replace, cells, repeat(","), repeat("."))
            return np.fromiter(map(float, pointed), float, len(cells))
    point, groups = re.escape(mark), _GROUPING + ("," if mark == "." else ".")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+)"
    number = re.compile(
        rf"\s*[-+−–]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+)?\s*"
    )
    plain = str.maketrans({**dict.fromkeys(groups), mark: ".", "−": "-", "–": "-"})
    return np.array([float(cell.translate(plain)) for cell in takewhile(number.fullmatch, cells)])


def _plainly_points(cells: list[str], data: Data) -> bool:
    """Whether 1.200 can only be a decimal: commas part the columns, or every value has a point."""
    if any("," in cell for cell in cells):
        return False
    return data.separator == "," or (data.separator != ";" and all("." in cell for cell in cells))


def _ticked(written: list[str], values: Floats, data: Data) -> list[str]:
    """The few cells such as 1,3 among whole numbers, if each lists rising answers of that scale."""
    listed, whole = [cell for cell in written if "," in cell], values[values % 1 == 0]
    if not 0 < len(listed) < len(whole) or set(map(text, listed)) & set(data.keep):
        return []
    listed, low, high = list(dict.fromkeys(listed)), whole.min(), whole.max()
    for cell in listed:
        pair = re.fullmatch(r"\s*(\d),([1-9]\d?)\s*", cell)
        if not pair or not low <= int(pair[1]) < int(pair[2]) <= high <= 12:
            return []
    # Decimal commas are at home between semicolons, and so are half points anywhere.
    usual = [data.separator == ";", all(cell.strip().endswith(",5") for cell in listed)]
    return [] if sum([*usual, bool(data.decimal)]) > 1 else listed


def _not_a_number(written: list[str], at: int, mark: str, data: Data, otherwise: str) -> str:
    cell, other = written[at].strip(), "," if mark == "." else "."
    shown = repr(cell if len(cell) <= 40 else cell[:40] + "…")
    if cell == UNSAVED:
        return NO_VALUE
    if len(_read([cell], cell, other)):
        if len(_read(written, "\n".join(written), other)) == len(written):
            return f"{shown}, but the decimal mark is set to {mark!r}. Pass " + (
                f"{data.advice('decimal', other)}."
            )
        return f"{shown}, but the decimal mark elsewhere is {mark!r}. Use one throughout."
    if re.match(r"(?i)[<>≤≥]=?\s*(-?[\d.,]|l?lo[dq])|(b?l?lo[dq]|bql|blq|bdl)$", cell):
        return (
            f"{shown}, a value beyond a detection limit. Dropping such cases would bias the "
            "result: write a number in their place, such as the limit, and declare the floor or "
            "ceiling."
        )
    if unit := unit_of(cell):
        units = {unit, data.value_unit, *map(unit_of, written)} - {"", None}
        if len(units) > 1:
            return f"{shown}, but not every value is in {unit!r}. Convert them to one unit."
        return (
            f"{shown}, but not every value has that unit. If all are in it, pass "
            f"{data.advice('value_unit', unit)}; if not, correct the cell{otherwise}."
        )
    short = len(cell) <= 40 and cell.isprintable()
    missing = data.advice("missing", [cell]) if short else "--missing with its text"
    return f"{shown}, which is not a number. If it means missing, pass {missing}{otherwise}."
