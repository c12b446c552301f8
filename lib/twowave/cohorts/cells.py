"""A cell as a label: which cells are the same, and which are blank."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from twowave.errors import Refusal

# How R, pandas, Stata, SQL, Excel and SPSS write an empty cell.
BLANKS = {"", "na", "n/a", "nan", "<na>", ".", "null", "#n/a", "#null!"}
UNSAVED = "\0formula"  # stands for a formula with no saved value
NO_VALUE = "a formula with no saved value. Open the workbook, recalculate it and save it."

Where = Callable[[int], str]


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
    """A name without regard to what parts its words: `Score_1.` is `score 1`."""
    return re.sub(r"[\s_.\-]+", " ", key(cell)).strip()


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
    """Stop at two labels that differ only in letter case, spacing or idle zeros."""
    first: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        plain = re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", key(label))
        if first.setdefault(plain, label) != label:
            raise Refusal(
                f"{where(labels.index(label))}: are {first[plain]!r} and {label!r} the same "
                f"{what}? They differ only in letter case, spacing or zeros. Spell them alike, or "
                "plainly apart."
            )
