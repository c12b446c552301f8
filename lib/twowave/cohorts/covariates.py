"""The other columns that a plan declares: one number or category for each person."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from twowave.cohorts import cells, codes, numbers
from twowave.cohorts.people import People
from twowave.cohorts.visits import Mask, Visits
from twowave.core.arguments import Indices
from twowave.errors import Refusal
from twowave.plans.data import Data

Origin = tuple[Visits, str, Indices]  # the file, the column and each person's row

FEW = 12  # distinct values; a column with more, and labels on few of them, holds numbers
# "52 kg" and "52%" are amounts, whereas "2a" and "1st" are names.
_AMOUNT = re.compile(r"[-+−–$€£¥₹<>\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+|[%€]|\s[^\W\d]\S*)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T].+)?")


def known(values: NDArray) -> Mask:
    return values != "" if values.dtype == object else ~np.isnan(values)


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

    rows = _rows(people, file, column, wave, prediction=prediction)
    positions = rows[rows >= 0]
    found = _values(file, name, column, positions, prediction=prediction)
    values = np.full(len(rows), "" if found.dtype == object else np.nan, found.dtype)
    values[rows >= 0] = found
    waits = data.later and (prediction or (wave is not None and not wave.any()))
    if not waits and not known(values).any():
        advice = f"name that wave, as in '{column}@WAVE'" if file.wave else "put it on those rows"
        row = "baseline row" if wave is None else "row"
        raise Refusal(
            f"{table.path}: {here!r} is blank on every {row}. "
            f"If it is recorded at another wave, {advice}."
        )
    return values, (file, column, rows)


def order(name: str, values: NDArray, origin: Origin) -> list[str]:
    """A column's categories in the order that the plan or the file states, if either does."""
    table, column = origin[0].table, origin[1]
    labels = table.labels[column]
    stated = table.data.levels.get(name) or list(labels.values())
    if values.dtype != object or not stated:
        return []
    present = dict.fromkeys(filter(None, values))
    return [level for level in dict.fromkeys([*map(_level, stated), *present]) if level in present]


def clusters(people: People, column: str) -> tuple[list[str], Indices]:
    """Each person's cluster, and the row that gives it."""
    file = people.files[0]
    held, data, named = file.table.cells[column], file.table.data, file.table.labels[column]
    meant = {cell: cells.meaning(cell) for cell in set(held)}
    used = set(meant.values())
    # Between schools 98 and 100, 99 is a school even where the value 99 is missing.
    numbered = {code for code in cells.codes(data.missing) if {code - 1, code + 1} <= used}
    real = numbered | set(map(cells.meaning, data.keep))
    absent = (cells.BLANKS | set(map(cells.meaning, data.missing))) - real
    nowhere = {cell for cell in meant if meant[cell] in absent}
    nowhere |= {code for code, label in named.items() if cells.key(label) in absent}
    names = {cell: "" if cell in nowhere else cells.text(cell) for cell in meant}
    labels, whose = np.array([names[cell] for cell in held], object), people.whose[file]
    stated = (labels != "") & file.named & (whose >= 0)
    rows = people.first(file, [stated, labels != ""])
    found = np.where(rows < 0, "", labels[rows])
    if (moved := stated & (labels != found[whose])).any():
        row = int(moved.argmax())
        raise Refusal(
            f"{file.table.where(column, row)}: id {file.ids[row]!r} is in two clusters, "
            f"{found[whose[row]]!r} and {labels[row]!r}. Give each person one."
        )
    return found.tolist(), rows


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


def _blanks(data: Data) -> set[str]:
    real = set(map(cells.key, data.keep))
    return (cells.BLANKS - real) | {""} | {code.strip().casefold() for code in data.missing}


def _rows(
    people: People, file: Visits, column: str, wave: Mask | None, *, prediction: bool
) -> Indices:
    """The row that gives each person's value."""
    data, whose, nowhere = file.table.data, people.whose[file], np.zeros(file.size, bool)
    if wave is None and not file.wave and np.bincount(whose[whose >= 0], minlength=1).max() <= 1:
        return people.first(file, [~nowhere])
    blanks = _blanks(data)
    filled = np.array([cells.text(c).casefold() not in blanks for c in file.table.cells[column]])
    if wave is not None:
        return people.only(file, wave & filled, column)
    measured = {role: ~np.isnan(values) for role, values in file.values.items()}
    # A row that holds the follow-up was written too late to forecast it.
    early = file.at.get("baseline", nowhere) & ~measured.get("followup", nowhere)
    choices = [measured.get("baseline", nowhere), early]
    if prediction:
        choices.append(file.holding(file.wave, data.labels("followup")) if file.wave else ~nowhere)
    return people.first(file, [choice & filled for choice in choices])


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
    file: Visits, name: str, column: str, positions: Indices, *, prediction: bool
) -> NDArray:
    table, held = file.table, file.table.take(column, positions)
    data, labels, blanks = table.data, table.labels[column], _blanks(table.data)

    def where(at: int) -> str:
        return table.where(column, positions[at])

    number = cells.words(name) in map(cells.words, data.numbers)
    if not number and not prediction:
        texts = (text for text in map(cells.text, held) if text.casefold() not in blanks)
        sample = list(islice(texts, 2000))
        stated = cells.words(name) in map(cells.words, data.categories)
        if data.as_shown and not stated and sample and all(map(numbers.DATE.fullmatch, sample)):
            raise Refusal(
                f"{table.path}: {table.name(column)!r} holds dates. To use them as elapsed days, "
                f"write them as 2024-03-08 and pass {data.advice('numbers', [name])}; if each date "
                f"is a category, pass {data.advice('categories', [name])}."
            )
        # A few new cases may all be at labelled values, so the cohort says what their column is.
        labelled = labels and not file.new and not any(isinstance(cell, str) for cell in held)
        if stated or (_names_its_values(held, labels, data) if labelled else _is_text(sample)):
            found = _categories(held, labels, data)
            cells.require_one_spelling(found, "category", where)
            return np.array(found, object)

    category = f"; if the column holds categories, {data.advice('categories', [name])}"
    own = replace(data, value_unit=None, answers=data.answers if number else {})
    held = list(map(_elapsed_days, held)) if number else held
    read = numbers.read(held, own, where, lambda _: "" if prediction or number else category)
    return file.without_codes(column, read.values, positions)


def _categories(held: list[Any], labels: Mapping[Any, str], data: Data) -> list[str]:
    blanks, missing, levels = _blanks(data), set(map(cells.meaning, data.missing)), {}
    for cell in set(held):
        level = _level(labels.get(cell, cell))
        absent = level.casefold() in blanks or {cells.meaning(cell), cells.meaning(level)} & missing
        levels[cell] = "" if absent else level
    return [levels[cell] for cell in held]


def _level(cell: Any) -> str:
    """One export writes 2 where another writes 2.0."""
    shown = unicodedata.normalize("NFC", cells.text(cell))
    return shown.removesuffix(".0") if cells.is_number(shown) else shown


def _elapsed_days(cell: Any) -> Any:
    """A date as the day that a spreadsheet would number it, and anything else as it is."""
    with suppress(ValueError):
        if _ISO_DATE.fullmatch(written := cells.text(cell)):
            date = datetime.fromisoformat(written).replace(tzinfo=None)
            return (date - datetime(1899, 12, 30)) / timedelta(days=1)
    return cell


def _names_its_values(held: list[Any], labels: Mapping[Any, str], data: Data) -> bool:
    """Whether labels make categories of these numbers, and do not just anchor a scale."""
    values = np.unique(np.array(held, float))
    values = values[~np.isnan(values) & ~np.isin(values, cells.codes(data.missing))]
    named = len(set(values) & set(labels) - set(codes.labelled(values, labels)))
    if not data.as_shown:
        return named > (0 if len(values) <= FEW else len(values) / 2)
    steps = np.diff(list(codes.of_answers(labels, values, data)))
    anchored = named < len(values) and all(steps > 1)  # as with labels on 1, 3 and 5
    return named > len(values) / 2 and not anchored


def _is_text(sample: list[str]) -> bool:
    """One stray word among numbers makes no categories."""
    amounts = [cell for cell in sample if _AMOUNT.fullmatch(cell)]
    if len(set(map(numbers.unit_of, amounts)) - {""}) > 1:  # "1 year" and "6 months" are levels
        amounts = [cell for cell in amounts if not numbers.unit_of(cell)]
    return 0 < len(sample) >= 2 * len(amounts)
