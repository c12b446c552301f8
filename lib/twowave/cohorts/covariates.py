"""The other columns that a plan declares: one number or category for each person."""

import re
import unicodedata
from contextlib import suppress
from copy import replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twowave.cohorts import cells, numbers, screen
from twowave.cohorts.cells import Column, Mask
from twowave.cohorts.cohort import known
from twowave.cohorts.people import People
from twowave.cohorts.visits import Visits, no_such
from twowave.core.arguments import Indices
from twowave.errors import Refusal
from twowave.plans.data import Data

FEW = 12  # distinct values; a column with more, and labels on few of them, holds numbers
# "52 kg" and "52%" are amounts, whereas "2a" and "1st" are names.
_AMOUNT = re.compile(r"[-+−–$€£¥₹<>\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+|[%€]|\s[^\W\d]\S*)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T].+)?")


def spellings(name: str) -> list[str]:
    """The columns that a declared name may refer to."""
    return list(filter(None, dict.fromkeys([name, name.rpartition("@")[0]])))


def read(people: People, name: str, *, prediction: bool) -> tuple[NDArray, list[str]]:
    """A declared column's values, and the order of its categories if that is stated."""
    file = people.files[0]
    here = file.data.columns.get(name, name)
    if prediction:
        holders = [f for f in people.files if set(spellings(here)) & set(f.columns)]
        if not holders and file.data.later:
            return np.full(len(people.ids), np.nan), []
        file = [*holders, file][0]
    if _is_followup(file, here):
        fault = f"{file.table.path}: {here!r} is the follow-up itself, so no forecast may use it."
        raise Refusal(f"{fault} Declare a column that is known at the baseline.")
    source, wave = _resolve(file, here)
    rows = _rows(people, file, source, wave, prediction=prediction)
    origin = people.origin(file, source, rows)
    people.origins.setdefault(name, origin)
    column = replace(origin, cells=source.cells[rows])
    column.cells[rows < 0] = None
    values = _values(file, name, column, prediction=prediction)
    waits = file.data.later and (prediction or (wave is not None and not wave.any()))
    if not waits and not known(values).any():
        advice = f"name it, as in '{column.name}@WAVE'" if file.wave else "put it on those rows"
        fault = f"{here!r} is blank on every {'baseline row' if wave is None else 'row'}"
        raise Refusal(f"{column.path}: {fault}. If it is recorded at another wave, {advice}.")
    stated = file.data.levels.get(name) or list(column.labels.values())
    present = dict.fromkeys(filter(None, values)) if stated and values.dtype == object else {}
    order = dict.fromkeys([*map(_level, stated), *present])
    return values, [level for level in order if level in present]


def clusters(people: People) -> list[str] | None:
    file = people.files[0]
    if not file.data.cluster:
        return None
    column, data, whose = file.columns[file.data.cluster], file.data, people.whose[file]
    used = set(map(cells.meaning, set(column.cells)))
    # Between schools 98 and 100, 99 is a school even where the value 99 is missing.
    numbered = {code for code in cells.codes(data.missing) if {code - 1, code + 1} <= used}
    real = numbered | set(map(cells.meaning, data.keep))
    absent = (cells.BLANKS | set(map(cells.meaning, data.missing))) - real
    nowhere = {cell for cell in set(column.cells) if cells.meaning(cell) in absent}
    nowhere |= {code for code, label in column.labels.items() if cells.key(label) in absent}
    labels = column.each(lambda cell: "" if cell in nowhere else cells.text(cell), object)
    stated = known(labels) & file.named & (whose >= 0)
    rows = people.first(file, stated, known(labels))
    found = np.where(rows < 0, "", labels[rows])
    if (moved := stated & (labels != found[whose])).any():
        row = int(moved.argmax())
        both = f"{found[whose[row]]!r} and {labels[row]!r}. Give each person one."
        raise Refusal(f"{column.where(row)}: id {file.ids[row]!r} is in two clusters, {both}")
    people.origins["cluster"] = people.origin(file, column, rows)
    return found.tolist()


def _is_followup(file: Visits, name: str) -> bool:
    data, (column, _, label) = file.data, name.rpartition("@")
    if data.label("baseline") == data.label("followup") and "baseline" in file.measures:
        return False  # two files that name their waves alike
    if not data.wave:
        return cells.words(name) == cells.words(data.followup)
    if name in file.columns or cells.words(column or data.value) != cells.words(data.value):
        return False
    same = file.wave and (file.wave.holding([label]) & file.at.get("followup", False)).any()
    return bool(same) or cells.meaning(label) in map(cells.meaning, data.labels("followup"))


def _resolve(file: Visits, name: str) -> tuple[Column, Mask | None]:
    """The column that a name means and, if it names a wave, the rows of that wave."""
    data, (column, _, label) = file.data, name.rpartition("@")
    if name in file.columns:
        return file.columns[name], None
    if column in file.columns and not file.wave and data.wave:
        return file.columns[column], None  # new cases, one to a row
    if file.wave and (source := file.columns.get(column or data.value or "")):
        rows = file.wave.holding([label])
        if rows.any() or (data.later and label in data.labels("followup")):
            return source, rows
        if column:
            raise Refusal(no_such(file.wave, "wave", label))
    raise Refusal(file.table.lacks(column if column and file.wave else name))


def _rows(
    people: People, file: Visits, column: Column, wave: Mask | None, *, prediction: bool
) -> Indices:
    """The row that gives each person's value."""
    whose, nowhere, blanks = people.whose[file], np.zeros_like(file.named), _blanks(file.data)
    if not file.wave and np.bincount(whose[whose >= 0], minlength=1).max() <= 1:
        return people.first(file, ~nowhere)
    filled = column.each(lambda cell: cells.text(cell).casefold() not in blanks, bool)
    if wave is not None:
        return people.only(file, wave & filled, column)
    measured = {role: known(values) for role, values in file.values.items()}
    # A row that holds the follow-up was written too late to forecast it.
    early = file.at.get("baseline", nowhere) & ~measured.get("followup", nowhere)
    choices = [measured.get("baseline", nowhere), early]
    if prediction:
        choices.append(file.wave.holding(file.data.labels("followup")) if file.wave else ~nowhere)
    return people.first(file, *(choice & filled for choice in choices))


def _values(file: Visits, name: str, column: Column, *, prediction: bool) -> NDArray:
    data, held, blanks = file.data, column.cells.tolist(), _blanks(file.data)
    number = cells.words(name) in map(cells.words, data.numbers)
    if not number and not prediction:
        texts = (text for text in map(cells.text, held) if text.casefold() not in blanks)
        sample = list(islice(texts, 2000))
        stated = cells.words(name) in map(cells.words, data.categories)
        if data.as_shown and not stated and sample and all(map(numbers.DATE.fullmatch, sample)):
            fault = f"{column} holds dates, which can count as days if written as 2024-03-08."
            raise data.refusal(fault, numbers=[name], categories=[name])
        # A few new cases may all be at labelled values, so the cohort says what their column is.
        labelled = column.labels and not file.new and str not in map(type, held)
        if stated or (_names_its_values(column, data) if labelled else _is_text(sample)):
            return _categories(column, data)
    own = replace(data, value_unit=None, answers=data.answers if number else {})
    held = list(map(_elapsed_days, held)) if number else held
    ways_out = {} if prediction or number else {"categories": [name]}
    values, _ = numbers.read(held, own, column.where, lambda _: ways_out)
    return file.without_codes(values, column)


def _blanks(data: Data) -> set[str]:
    real = set(map(cells.key, data.keep))
    return (cells.BLANKS - real) | {""} | {code.strip().casefold() for code in data.missing}


def _categories(column: Column, data: Data) -> NDArray:
    blanks, missing = _blanks(data), set(map(cells.meaning, data.missing))

    def category(cell: Any) -> str:
        level = _level(column.labels.get(cell, cell))
        return "" if level.casefold() in blanks or column.means(cell) & missing else level

    found = column.each(category, object)
    cells.require_one_spelling(found.tolist(), "category", column.where)
    return found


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


def _names_its_values(column: Column, data: Data) -> bool:
    """Whether labels make categories of these numbers, and do not just anchor a scale."""
    values, labels = np.unique(column.cells.astype(float)), column.labels
    values = values[~np.isnan(values) & ~np.isin(values, cells.codes(data.missing))]
    named = len(set(values) & set(labels) - set(screen.labelled(values, labels)))
    if not data.as_shown:
        return named > (0 if len(values) <= FEW else len(values) / 2)
    steps = np.diff(list(screen.scale_labels(values, labels, data)))
    anchored = named < len(values) and all(steps > 1)  # as with labels on 1, 3 and 5
    return named > len(values) / 2 and not anchored


def _is_text(sample: list[str]) -> bool:
    """One stray word among numbers makes no categories."""
    amounts = [cell for cell in sample if _AMOUNT.fullmatch(cell)]
    if len(set(map(numbers.unit_of, amounts)) - {""}) > 1:  # "1 year" and "6 months" are levels
        amounts = [cell for cell in amounts if not numbers.unit_of(cell)]
    return 0 < len(sample) >= 2 * len(amounts)
