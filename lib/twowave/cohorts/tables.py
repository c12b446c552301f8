"""The declared columns of one file. Every row under the header is taken or counted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from twowave.cohorts import formats, workbooks
from twowave.cohorts.cells import NO_VALUE, UNSAVED, is_number, key, some, text, words
from twowave.cohorts.formats import Absent, BrokenQuoting, Row, Source
from twowave.core.arguments import Indices
from twowave.errors import Refusal, suggest
from twowave.limits import MAX_ROWS
from twowave.plans.data import Data

FIRST = "\0first"  # the first column, where a summary row has its caption
HEADER_WITHIN = 100
QUALTRICS_LABELS = {"startdate": "start date", "responseid": "response id"}
_ID = re.compile(r"id$|\b(id|no|nr|num|number|subject|participant|person|patient|case|record)\b")


@dataclass
class Table:
    """The cells of the declared columns, under the plan's names, with the row of each."""

    path: Path
    data: Data  # with every setting that was used
    header: Row
    places: dict[str, int]
    labels: dict[str, Mapping[Any, str]]
    cells: dict[str, list[Any]] = field(default_factory=dict)
    rows: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    notes: int = 0
    left_out: int = 0

    def name(self, column: str) -> str:
        """As the file spells it."""
        return text(self.header[self.places[column]])

    def where(self, column: str, position: int) -> str:
        return f"{self.path}, row {self.rows[position]}: {self.name(column)!r}"

    def lacks(self, column: str) -> str:
        known = self.name(next(iter(self.places)))  # which shows that the header is safe to quote
        return _no_such_column(self.path, self.data, [known, column], [self.header])

    def take(self, column: str, positions: Indices) -> list[Any]:
        if np.array_equal(positions, np.arange(len(self.rows))):
            return self.cells[column]
        return list(map(self.cells[column].__getitem__, positions.tolist()))

    def or_leave_out(self, position: int) -> str:
        """The end of a refusal, for a row that may be no case at all."""
        if position == 0 and not self.left_out:
            skip = int(self.rows[0]) - (self.data.header_row or 0)
            return f"; if the row is part of the header, pass {self.data.advice('skip_rows', skip)}"
        leave = self.data.advice("leave_out", [int(self.rows[position])])
        return f"; if the row is no case, pass {leave}"


def read(
    path: Path,
    data: Data,
    names: Sequence[str],
    optional: Sequence[str],
    measures: Sequence[str],
    taken_sheet: str | None = None,
) -> Table:
    """The columns in `names`, and those in `optional` that the file has."""
    keys = set(map(words, [*names, *optional]))
    with formats.long_cells():
        if formats.is_workbook(path):
            sheets = workbooks.sheets(path, data)
            sources = [sheet for sheet in sheets if sheet.settings["sheet"] != taken_sheet]
        else:
            sources = formats.sources(path, data, lambda name: words(name) in keys)
        source, header_row, header = _find_header(path, sources, data, names, optional)
        found = {name: _place(path, header, name) for name in [*names, *optional]}
        places = {name: place for name, place in found.items() if place is not None} | {FIRST: 0}
        labels = {name: source.labels.get(header[place], {}) for name, place in places.items()}

        rows = islice(source.rows(), header_row, None)
        opening = list(islice(rows, 2))
        skip = _qualtrics_rows(header, opening) if data.skip_rows is None else data.skip_rows
        used = replace(data, **source.settings, header_row=header_row, skip_rows=skip)
        table = Table(path, used, header, places, labels)
        body = islice(enumerate(chain(opening, rows), header_row + 1), skip, None)
        measured = [places[name] for name in measures if name in places]
        _fill(table, body, measured)
    _complete_sheet(table, source, measured)
    return table


def _find_header(
    path: Path, sources: list[Source], data: Data, names: Sequence[str], optional: Sequence[str]
) -> tuple[Source, int, Row]:
    """The first row that has all of `names`, and as many of `optional` as any row has."""
    wanted, welcome = set(map(words, names)), set(map(words, [*names, *optional]))
    found: list[tuple[Source, int, Row]] = []
    seen: list[Row] = []
    most = 1
    for source in sources:
        # A title is parted by spaces too, so they are never taken for the separator unasked.
        if source.settings.get("separator") == " " and not data.separator:
            if not found and any(wanted <= hits for *_, hits in _candidates(source, data, welcome)):
                advice = data.advice("separator", " ")
                raise Absent(f"{path}: spaces seem to part its columns. If so, pass {advice}.")
            continue
        candidates = list(_candidates(source, data, welcome))
        seen += [row for _, row, _ in candidates]
        if fitting := [candidate for candidate in candidates if wanted <= candidate[2]]:
            number, row, hits = max(fitting, key=lambda candidate: len(candidate[2]))
            if len(hits) > most:
                found, most = [], len(hits)
            if len(hits) == most:
                found.append((source, number, row))
    if not found:
        raise Absent(_no_such_column(path, data, names, seen))
    sheets = [source.settings["sheet"] for source, _, _ in found if "sheet" in source.settings]
    if len(sheets) > 1:
        advice = data.advice("sheet", sheets[0])
        raise Refusal(f"{path}: the sheets {sheets} all have these columns. Choose: {advice}.")
    return max(found, key=lambda candidate: len(candidate[2]))


def _candidates(source: Source, data: Data, welcome: set[str]) -> Iterator[tuple[int, Row, set]]:
    """Each row that may be the header, with its number and the welcome names that it has."""
    first, last = data.header_row or 1, data.header_row or HEADER_WITHIN
    stop = last if source.settings else 1  # other formats name their columns themselves
    fullest = 0
    with suppress(BrokenQuoting):
        for number, row in islice(enumerate(source.rows(), 1), first - 1, stop):
            filled = [cell for cell in row if text(cell)]
            hits = welcome & set(map(words, filled))
            # Under a row as full as itself, one name among numbers is data: a wave's label.
            weak = len(hits) == 1 or all(map(is_number, hits))
            named = len(filled) - all(map(is_number, filled))  # row numbers may have no name
            if weak and fullest >= max(named, 2) and any(map(is_number, filled)):
                continue
            yield number, row, hits
            if hits == welcome:
                return
            fullest = max(fullest, len(filled))


def _no_such_column(path: Path, data: Data, names: Sequence[str], seen: Sequence[Row]) -> str:
    if not any(text(cell) for row in seen for cell in row):
        return f"{path} is empty."
    wanted = set(map(words, names))
    header = max(seen, key=lambda row: (len(wanted & set(map(words, row))), sum(map(bool, row))))
    present = [" ".join(text(cell).split()) for cell in header if text(cell)]
    name = next(name for name in names if words(name) not in map(words, present))
    hint = suggest(name, (cell for cell in present if words(cell) not in wanted))
    is_header = bool(wanted & set(map(words, present)))  # and so is safe to quote
    if not hint and is_header:
        hint = f" Its columns are {some(present, 30)}."
    hint = hint or " Columns are parted by commas, semicolons, tabs or bars, under a row of names."
    if name == data.followup and any(words(name) in map(words, row) for row in seen):
        return (
            f"{path} has no column {name!r} beside {data.baseline!r}. If it is on another sheet, "
            "name the workbook again with --followup-data (in a plan, `followup_file` under data)."
        )
    if name == data.id and data.prefix:
        hint += f" Name this file's id with {data.advice('followup_id', 'COL')}."
    if name in (data.baseline, data.followup) and not data.wave:
        hint += " If each row is one wave, pass --wave and --value."
    if name == data.followup:
        hint += f" If it is yet to be measured, pass {data.advice('later', True)}."
    return f"{path} has no column {name!r}.{hint}"


def _place(path: Path, header: Row, name: str) -> int | None:
    alike = [
        place for place, cell in enumerate(header) if words(cell) == words(name) and text(cell)
    ]
    matches = [place for place in alike if text(header[place]) == name] or alike
    if len(matches) > 1:
        raise Refusal(f"{path} has {len(matches)} columns named {name!r}. Rename all but one.")
    return matches[0] if matches else None


def _qualtrics_rows(header: Row, opening: list[Row]) -> int:
    """Qualtrics puts the question texts under the header and, in CSV, a row of import ids."""
    for count, row in enumerate(opening, 1):
        if any(text(cell).startswith('{"ImportId"') for cell in row):
            return count
    pairs = zip(header, opening[0] if opening else [], strict=False)
    return int(any(QUALTRICS_LABELS.get(key(name)) == key(label) for name, label in pairs))


def _fill(table: Table, body: Iterator[tuple[int, Row]], measured: list[int]) -> None:
    path, data, size = table.path, table.data, len(table.header)
    width = 1 + max(place for place, cell in enumerate(table.header) if text(cell))
    taken = sorted(set(table.places.values()))
    take = itemgetter(*taken) if len(taken) > 1 else itemgetter(slice(1))
    leave_out, row_names = set(data.leave_out), data.row_names
    numbers: list[int] = []
    flat: list[Any] = []
    longer: list[Row] = []
    for number, row in body:
        if type(row) is formats.Spanning and number not in data.keep_rows:
            _require_one_row(table, number, row, measured)
        if row_names:
            row = row[1:]
        if len(row) != size or size < 2 or not text(row[1]) or number in leave_out:
            if not any(map(text, row)):
                continue
            if number in leave_out:
                table.left_out += 1
                leave_out.remove(number)
                continue
            if width > 1 and _is_note(row, apart=bool(numbers) and number > numbers[-1] + 1):
                table.notes += 1
                continue
            _require_no_shift(table, number, row, width, all_longer=len(longer) == len(numbers))
            if len(row) > size:
                longer.append(row[:2])
            row = [*row, *[""] * (size - len(row))]
        flat += take(row)
        numbers.append(number)
        if len(numbers) > MAX_ROWS:
            raise Refusal(f"{path} is past the limit of {MAX_ROWS:,} rows.")
    if leave_out:
        raise Refusal(f"{path} has no data in row {min(leave_out)}. Take it off the rows left out.")
    if not numbers:
        raise Absent(f"{path} has column names but no cases.")
    if len(longer) == len(numbers) and row_names is None and _has_row_names(table, longer):
        raise Refusal(
            f"{path}, row {numbers[0]}: every row has one cell more than the header, so the "
            "columns may be shifted. If each starts with a row name, as from R, pass "
            f"{data.advice('row_names', True)}; if each only ends in a separator, "
            f"{data.advice('row_names', False)}."
        )
    table.rows = np.array(numbers, np.intp)
    by_place = {place: flat[k :: len(taken)] for k, place in enumerate(taken)}
    table.cells = {name: by_place[place] for name, place in table.places.items()}


def _require_no_shift(table: Table, number: int, row: Row, width: int, *, all_longer: bool) -> None:
    data, size = table.data, len(table.header)
    if len(row) > size and any(map(text, row[size:])):
        remedy = "Quote any value that holds a separator"
        if all_longer:
            remedy += f"; if each row starts with its name, pass {data.advice('row_names', True)}"
    elif data.separator == " " and data.as_shown and len(row) - (not row[-1]) < width:
        remedy = "Spaces do not show which is blank, so write NA for it"
    else:
        return
    raise Refusal(
        f"{table.path}, row {number}: {len(row)} cells under {size} column names. {remedy}."
    )


def _is_note(row: Row, *, apart: bool) -> bool:
    """Whether a row's only cell is a comment, a rule or a footnote, and not a case's id."""
    cell = text(row[0])
    if any(map(text, row[1:])):
        return False
    if cell.startswith("#") or not any(character.isalnum() for character in cell):
        return True
    return " " in cell and (apart or len(row) == 1)


def _require_one_row(table: Table, number: int, row: Row, measured: list[int]) -> None:
    """A note may run over several lines, but those lines do not look like rows of the table."""
    separator, shift = table.data.separator or ",", bool(table.data.row_names)
    lines = [line.split(separator)[shift:] for line in separator.join(row).splitlines()]
    full = [line for line in lines if len(line) >= len(table.header)]
    exact = len(lines) > 2 and all(len(line) == len(table.header) for line in lines)
    numeric = sum(any(is_number(line[place]) for place in measured) for line in full)
    if numeric > 1 or (exact and separator != ","):
        raise Refusal(
            f"{table.path}, row {number}: a stray quote swallows the next {len(lines) - 1} "
            "line(s), which look like rows. Remove the quote; if it is all one row, pass "
            f"{table.data.advice('keep_rows', [number])}."
        )


def _has_row_names(table: Table, rows: list[Row]) -> bool:
    """Whether the ids seem to stand one column too far right, or a count stands under no id."""
    first, second = ([text(row[place]) for row in rows] for place in (0, 1))

    def counts(cells: list[str]) -> bool:
        whole = all(map(str.isdecimal, cells))
        return whole and all(float(a) < float(b) for a, b in pairwise(cells))

    if len(rows) < 2 or len(set(first)) < len(first):
        return False
    is_id = table.places.get(table.data.id or "") == 0 or _ID.search(words(table.header[0]))
    names = len(set(second)) == len(second) and not any(map(is_number, second))
    return counts(second) or (counts(first) and not is_id) or (names and all(map(is_number, first)))


def _complete_sheet(table: Table, source: Source, measured: list[int]) -> None:
    """Repeat merged labels, show percent cells as such, and mark formulas that have no value."""
    if not (source.merged or source.unsaved or source.percent):
        return
    position = {row: at for at, row in enumerate(table.rows.tolist())}
    names = {place: name for name, place in table.places.items() if name != FIRST}
    for (top, place), (bottom, _) in source.merged:
        if place in names and place not in measured and top in position:
            cells = table.cells[names[place]]
            for row in filter(position.__contains__, range(top, bottom + 1)):
                cells[position[row]] = cells[position[top]]
    for row, place in source.percent if table.data.as_shown else []:
        if place in names and row in position:
            cells, at = table.cells[names[place]], position[row]
            if type(cells[at]) is float:
                cells[at] = f"{100 * cells[at]:.15g}%"
    for row, place in source.unsaved:
        if place in names and row in position:
            if place not in measured:
                raise Refusal(f"{table.where(names[place], position[row])} holds {NO_VALUE}")
            table.cells[names[place]][position[row]] = UNSAVED  # harmless in a row that is not used
