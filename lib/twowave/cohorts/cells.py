"""What a cell means: a label, a number, or nothing."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from twowave.core.arguments import Floats
from twowave.errors import Refusal
from twowave.limits import MAX_MAGNITUDE
from twowave.plans.data import Data

# How R, pandas, Stata, SQL, Excel and SPSS write an empty cell.
BLANKS = {"", "na", "n/a", "nan", "<na>", ".", "null", "#n/a", "#null!"}
_GROUPING = " '’\u00a0\u202f\u2009"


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


def numbers(cells: Sequence[Any], data: Data, where: Callable[[int], str]) -> tuple[Floats, str]:
    """The cells as numbers, NaN where missing, and the decimal mark that they use."""
    absent = BLANKS | {code.strip().casefold() for code in data.missing}
    written = {
        cell: None
        for cell in cells
        if isinstance(cell, str) and cell.strip().casefold() not in absent
    }
    read = {mark: _read(written, mark) for mark in data.decimal or ".,"}
    complete = [mark for mark in read if len(read[mark]) == len(written)]
    if not complete:
        mark = max(read, key=lambda mark: len(read[mark]))
        cell = list(written)[len(read[mark])]
        raise Refusal(f"{where(cells.index(cell))} holds {_not_a_number(cell, mark)}")
    if len(complete) == 2 and read["."] != read[","] and not _plainly_points(written, data):
        cell = next(cell for cell in written if read["."][cell] != read[","][cell])
        raise Refusal(
            f"{where(cells.index(cell))} holds {cell!r}, which may be {read['.'][cell]:.15g} or "
            f"{read[','][cell]:.15g}. Say which with --decimal . or --decimal ,"
        )

    known = read[complete[0]]
    values = np.empty(len(cells))
    for position, cell in enumerate(cells):
        if isinstance(cell, str) or cell is None:
            values[position] = known.get(cell, math.nan)
        elif isinstance(cell, int | float) and not isinstance(cell, bool):
            values[position] = cell
        else:
            raise Refusal(f"{where(position)} holds {cell}, a {type(cell).__name__}, not a number.")
    codes = [
        value for code in data.missing for value in _read([code.replace(",", ".")], ".").values()
    ]
    values[np.isin(values, codes)] = math.nan
    if (huge := np.abs(values) > MAX_MAGNITUDE).any():
        raise Refusal(f"{where(int(huge.argmax()))} is past the limit of ±{MAX_MAGNITUDE:g}.")
    return values, complete[0]


def _read(cells: Any, mark: str) -> dict[Any, float]:
    """The value of each cell under a decimal mark, as far as the first that is not a number."""
    point, groups = re.escape(mark), _GROUPING + ("," if mark == "." else ".")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+)"
    number = re.compile(
        rf"\s*[-+−–]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+)?\s*"
    )
    plain = str.maketrans({**dict.fromkeys(groups), mark: ".", "−": "-", "–": "-"})
    values = {}
    for cell in cells:
        if not number.fullmatch(cell):
            break
        values[cell] = float(cell.translate(plain))
    return values


def _plainly_points(cells: Any, data: Data) -> bool:
    """Whether 1.200 can only be a decimal: commas part the columns, or every value has a point."""
    if any("," in cell for cell in cells):
        return False
    return data.separator == "," or (data.separator != ";" and all("." in cell for cell in cells))


def _not_a_number(cell: str, mark: str) -> str:
    shown = cell if len(cell) <= 40 else cell[:40] + "…"
    if _read([cell], "," if mark == "." else "."):
        return f"{shown!r}, but the decimal mark elsewhere is {mark!r}. Use one throughout."
    return (
        f"{shown!r}, which is not a number. If it means missing, declare it with --missing; "
        "if the row is part of the header, pass over it with --skip-rows."
    )
