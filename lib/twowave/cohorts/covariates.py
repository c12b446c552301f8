"""The other columns that a plan declares: one number or category for each person."""

import re
import unicodedata
from itertools import islice
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from twowave.cohorts import cells, codes
from twowave.cohorts.people import People
from twowave.cohorts.visits import Mask, Visits
from twowave.core.arguments import Indices
from twowave.errors import Refusal

Origin = tuple[Visits, str, Indices]  # the file, the column and each person's row

FEW = 12  # distinct values; a column with more, and labels on few of them, holds numbers
# "52 kg" and "52%" are amounts, whereas "2a" and "1st" are names.
_AMOUNT = re.compile(r"[-+−–$€£¥₹<>\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+|[%€]|\s[^\W\d]\S*)?")


def spellings(name: str) -> list[str]:
    """The columns that a declared name may refer to."""
    return list(filter(None, dict.fromkeys([name, name.rpartition("@")[0]])))


def read(people: People, name: str, *, prediction: bool) -> tuple[NDArray, Origin | None]:
    """A declared column's values, and where they come from."""
    file = people.files[0]
    here = file.table.data.columns.get(name, name)
    if prediction:
        holders = [f for f in people.files if set(spellings(here)) & set(f.table.cells)]
        if not holders and file.table.data.later:
            return np.full(len(people.ids), np.nan), None
        file = [*holders, file][0]
    table, data = file.table, file.table.data
    if _is_followup(file, here):
        raise Refusal(
            f"{table.path}: {here!r} is the follow-up itself, so no forecast may use it. "
            "Declare a column that is known at the baseline."
        )
    column, wave = _resolve(file, here)

    real = set(map(cells.key, data.keep))
    blanks = (cells.BLANKS - real) | {""} | {code.strip().casefold() for code in data.missing}
    held, whose = table.cells[column], people.whose[file]
    nowhere = np.zeros(file.size, bool)
    if wave is not None:
        rows = people.only(file, wave & _filled(held, blanks), column)
    elif not file.wave and np.bincount(whose[whose >= 0], minlength=1).max() <= 1:
        rows = people.first(file, [~nowhere])
    else:
        measured = {role: values == values for role, values in file.values.items()}
        # A row that holds the follow-up was written too late to forecast it.
        early = file.at.get("baseline", nowhere) & ~measured.get("followup", nowhere)
        choices = [measured.get("baseline", nowhere), early]
        if prediction:
            late = file.holding(file.wave, data.labels("followup")) if file.wave else ~nowhere
            choices.append(late)
        filled = _filled(held, blanks)
        rows = people.first(file, [choice & filled for choice in choices])

    positions = rows[rows >= 0]
    found = _values(file, name, column, positions, blanks, prediction=prediction)
    blank = "" if found.dtype == object else np.nan
    values = np.full(len(rows), blank, found.dtype)
    values[rows >= 0] = found
    waits = data.later and (prediction or (wave is not None and not wave.any()))
    if not waits and ((values == "") if blank == "" else np.isnan(values)).all():
        advice = f"name that wave, as in '{column}@WAVE'" if file.wave else "put it on those rows"
        raise Refusal(
            f"{table.path}: {here!r} is blank on every {'baseline ' * (wave is None)}row. "
            f"If it is recorded at another wave, {advice}."
        )
    return values, (file, column, rows)


def _is_followup(file: Visits, name: str) -> bool:
    data, (column, _, label) = file.table.data, name.rpartition("@")
    if data.label("baseline") == data.label("followup") and "baseline" in file.measures:
        return False  # two files that name their waves alike
    if not data.wave:
        return cells.words(name) == cells.words(data.followup)
    if name in file.table.cells or cells.words(column or data.value) != cells.words(data.value):
        return False
    same = file.wave and (file.holding(file.wave, [label]) & file.at.get("followup", False)).any()
    return bool(same) or cells.meaning(label) in map(cells.meaning, data.labels("followup"))


def _filled(held: list[Any], blanks: set[str]) -> Mask:
    return np.array([cells.text(cell).casefold() not in blanks for cell in held])


def _resolve(file: Visits, name: str) -> tuple[str, Mask | None]:
    """The column that a name means and, if it names a wave, the rows of that wave."""
    table, (column, _, label) = file.table, name.rpartition("@")
    if name in table.cells:
        return name, None
    if column in table.cells and not file.wave and table.data.wave:
        return column, None  # new cases, one to a row
    source = column or table.data.value or ""
    if file.wave and source in table.cells:
        if (rows := file.holding(file.wave, [label])).any():
            return source, rows
        if table.data.later and label in table.data.labels("followup"):
            return source, rows  # a wave yet to be measured
        if column:
            raise Refusal(file.no_such(file.wave, "wave", label))
    raise Refusal(table.lacks(column if column and file.wave else name))


def _values(
    file: Visits, name: str, column: str, positions: Indices, blanks: set[str], *, prediction: bool
) -> NDArray:
    table, held = file.table, file.table.take(column, positions)
    data, labels = replace(table.data, value_unit=None), table.labels[column]
    stated = cells.words(name) in map(cells.words, data.categories)
    if not prediction and (stated or _is_category(held, labels, blanks, file)):
        missing = set(map(cells.meaning, data.missing))

        def level(cell: Any) -> str:
            shown = unicodedata.normalize("NFC", cells.text(labels.get(cell, cell)))
            if shown.casefold() in blanks or {cells.meaning(cell), cells.meaning(shown)} & missing:
                return ""
            # One export writes 2 where another writes 2.0.
            return shown.removesuffix(".0") if cells.is_number(shown) else shown

        levels = {cell: level(cell) for cell in dict.fromkeys(held)}
        found = [levels[cell] for cell in held]
        if pair := cells.respelt(list(levels.values())):
            raise Refusal(
                f"{table.where(column, positions[found.index(pair[1])])}: are {pair[0]!r} and "
                f"{pair[1]!r} the same category? They differ only in letter case or spacing. "
                "Spell them alike, or plainly apart."
            )
        return np.array(found, object)

    category = f"; if the column holds categories, {data.advice('categories', [name])}"
    read = cells.numbers(
        held,
        data,
        lambda at: table.where(column, positions[at]),
        lambda _: category * (not prediction),
    )
    return file.without_codes(column, read.values, positions)


def _is_category(held: list[Any], labels: Any, blanks: set[str], file: Visits) -> bool:
    """Text and labelled values are categories, but one stray word among numbers makes none."""
    if labels and not any(isinstance(cell, str) for cell in held):
        values = np.unique(np.array(held, float))
        values = values[(values == values) & ~np.isin(values, cells.codes(file.table.data.missing))]
        named = len(set(values) & set(labels) - set(codes.labelled(values, labels)))
        return named > (0 if len(values) <= FEW else len(values) / 2)
    filled = (cell for cell in held if cells.text(cell).casefold() not in blanks)
    sample = [cells.text(cell) for cell in islice(filled, 2000)]
    amounts = [cell for cell in sample if _AMOUNT.fullmatch(cell)]
    if len(set(map(cells.unit_of, amounts)) - {""}) > 1:  # "1 year" and "6 months" are levels
        amounts = [cell for cell in amounts if not cells.unit_of(cell)]
    return 0 < len(sample) >= 2 * len(amounts)
