"""A column of cells, and a cell as a label: which are the same, and which are blank."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twowave.core.arguments import Indices
from twowave.errors import Refusal

# How R, pandas, Stata, SQL, Excel and SPSS write an empty cell.
BLANKS = {"", "na", "n/a", "nan", "<na>", ".", "null", "#n/a", "#null!"}
UNSAVED = "\0formula"  # stands for a formula with no saved value
NO_VALUE = "a formula with no saved value. Open the workbook, recalculate it and save it."

Mask = NDArray[np.bool_]
Position = int | np.intp
Where = Callable[[Position], str]


@dataclass(frozen=True, eq=False)
class Column:
    """Cells, with all that a message needs to point at one."""

    path: Path
    name: str  # as the file spells it
    rows: Indices  # each cell's number, or 0 for a person who has no row
    labels: Mapping[Any, str]  # the file's own words for its values
    cells: NDArray[np.object_]  # empty where only the place is kept, to spare memory

    def __str__(self) -> str:
        return f"{self.path}: {self.name!r}"

    def where(self, at: Position) -> str:
        return f"{self.path}, row {self.rows[at]}: {self.name!r}" if self.rows[at] else str(self)

    def each(self, function: Callable[[Any], object], kind: type) -> NDArray:
        """A function of every cell, worked out once for each that is distinct."""
        found = {cell: function(cell) for cell in set(self.cells)}
        return np.fromiter(map(found.__getitem__, self.cells), kind, len(self.cells))

    def means(self, cell: Any) -> set[str | float]:
        """A cell goes by its value, and by its label."""
        return {meaning(cell), meaning(self.labels.get(cell, cell))}

    def holding(self, labels: Iterable[str]) -> Mask:
        wanted = set(map(meaning, labels))
        return self.each(lambda cell: bool(self.means(cell) & wanted), bool)


def text(cell: Any) -> str:
    """A cell as a label. Workbooks hold the id 7 as 7.0."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def key(cell: Any) -> str:
    """A label without what people do not see as a difference: letter case and spacing."""
    plain = unicodedata.normalize("NFKC", text(cell)).replace("\ufeff", "")
    return " ".join(plain.casefold().split())


def words(cell: Any) -> str:
    """A name without regard to what parts its words: `Score_1.` is `score 1`, but -1 is not 1."""
    return re.sub(r"(?!^-\d)[\s_.\-]+", " ", key(cell)).strip()


def meaning(cell: Any) -> str | float:
    """A label as it is compared, so that the wave 2024 is also 2024.0."""
    plain = key(cell)
    with suppress(ValueError):
        if math.isfinite(number := float(plain.replace(",", ".").replace("−", "-"))):
            return number
    return plain


def is_number(cell: Any) -> bool:
    return isinstance(meaning(cell), float)


def codes(written: Sequence[str]) -> list[float]:
    return [code for code in map(meaning, written) if isinstance(code, float)]


def some(labels: Sequence[str], most: int) -> str:
    return ", ".join([*labels[:most], "…"] if labels[most:] else labels)


def require_one_spelling(labels: list[str], what: str, where: Where) -> None:
    """Stop at two labels that differ only in case, spacing, idle zeros or a final full stop."""
    first: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        plain = re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", key(label).removesuffix("."))
        if first.setdefault(plain, label) != label:
            question = f"are {first[plain]!r} and {label!r} the same {what}?"
            place = where(labels.index(label))
            raise Refusal(f"{place}: {question} Spell them alike, or plainly apart.")
