"""The declared columns of one file. Every row under the header is taken or counted."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import replace
from itertools import islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from twowave.cohorts import formats
from twowave.cohorts.cells import NO_VALUE, UNSAVED, Column, is_number, key, some, text, words
from twowave.cohorts.formats import Absent, BrokenQuoting, Row, Source
from twowave.errors import Refusal, suggest
from twowave.limits import MAX_ROWS
from twowave.plans.data import Data

Names = Sequence[str]

HEADER_WITHIN = 100
QUALTRICS_LABELS = {"startdate": "start date", "responseid": "response id"}
_ID = re.compile(r"id$|\b(id|no|nr|num|number|subject|participant|person|patient|case|record)\b")


class Table:
    """The columns in `names`, and those in `optional` that the file has."""

    def __init__(
        self,
        path: Path,
        data: Data,
        names: Names,
        optional: Names,
        measures: Names,
        taken_sheet: str | None = None,
    ) -> None:
        self.path, self.notes, self.left_out = path, 0, 0
        welcome = set(map(words, [*names, *optional]))
        with formats.long_cells():
            sources = formats.sources(path, data, lambda name: words(name) in welcome)
            sources = [one for one in sources if one.settings.get("sheet", "") != taken_sheet]
            source, header_row, header = _find_header(path, sources, data, names, welcome)
            found = {name: _place(path, header, name) for name in [*names, *optional]}
            self._places = {name: place for name, place in found.items() if place is not None}
            self._measured = [self._places[name] for name in measures if name in self._places]
            opening = list(islice(source.rows(), header_row, header_row + 2))
            skip = _qualtrics_rows(header, opening) if data.skip_rows is None else data.skip_rows
            self.header = header
            self.data = replace(data, **source.settings, header_row=header_row, skip_rows=skip)
            columns = self._read(source, header_row + skip)
        self.first = columns[0]  # where a summary row has its caption
        self.columns = {name: columns[place] for name, place in self._places.items()}
        for place in set(self._places.values()):
            self._complete(columns[place], place, source)

    def lacks(self, name: str) -> str:
        known = next(iter(self.columns.values())).name  # it shows that the header is safe to quote
        return _no_such_column(self.path, self.data, [known, name], [self.header])

    def _read(self, source: Source, above: int) -> dict[int, Column]:
        """The first column and each that is declared, by its place."""
        path, header, size = self.path, self.header, len(self.header)
        width = 1 + max(place for place, cell in enumerate(header) if text(cell))
        taken = sorted({0, *self._places.values()})
        take = itemgetter(*taken) if len(taken) > 1 else itemgetter(slice(1))
        leave_out, row_names = set(self.data.leave_out), self.data.row_names
        numbers: list[int] = []
        flat: list[Any] = []
        longer: list[Row] = []
        for number, row in islice(enumerate(source.rows(), 1), above, None):
            if type(row) is formats.Spanning and number not in self.data.keep_rows:
                self._require_one_row(number, row)
            if row_names:
                row = row[1:]
            if len(row) != size or size < 2 or not text(row[1]) or number in leave_out:
                if not any(map(text, row)):
                    continue
                if number in leave_out:
                    self.left_out += 1
                    leave_out.remove(number)
                    continue
                if width > 1 and _is_note(row, apart=bool(numbers) and number > numbers[-1] + 1):
                    self.notes += 1
                    continue
                self._require_no_shift(number, row, width, all_longer=len(longer) == len(numbers))
                if len(row) > size:
                    longer.append(row[:2])
                row = [*row, *[""] * (size - len(row))]
            flat += take(row)
            numbers.append(number)
            if len(numbers) > MAX_ROWS:
                raise Refusal(f"{path} is past the limit of {MAX_ROWS:,} rows.")
        if leave_out:
            raise Refusal(f"{path} has no data in row {min(leave_out)}. Do not leave it out.")
        if not numbers:
            raise Absent(f"{path} has column names but no cases.")
        if len(longer) == len(numbers) > 1 and row_names is None:
            self._require_no_row_names(numbers[0], longer)
        rows, grid = np.array(numbers), np.fromiter(flat, object, len(flat))
        return {
            at: Column(path, text(header[at]), rows, source.labels.get(header[at], {}), cells)
            for at, cells in zip(taken, grid.reshape(-1, len(taken)).T, strict=True)
        }

    def _require_no_shift(self, number: int, row: Row, width: int, *, all_longer: bool) -> None:
        data, size = self.data, len(self.header)
        fault = f"{self.path}, row {number}: {len(row)} cells under {size} column names."
        if any(map(text, row[size:])):
            ways_out = {"row_names": True} if all_longer else {}
            raise data.refusal(f"{fault} Quote any value that holds a separator.", **ways_out)
        if data.separator == " " and data.as_shown and len(row) - (not row[-1]) < width:
            raise Refusal(f"{fault} Spaces do not show which is blank, so write NA for it.")

    def _require_one_row(self, number: int, row: Row) -> None:
        """A note may run over several lines, but those lines do not look like rows of the table."""
        separator, shift = self.data.separator or ",", bool(self.data.row_names)
        lines = [line.split(separator)[shift:] for line in separator.join(row).splitlines()]
        full = [line for line in lines if len(line) >= len(self.header)]
        exact = len(lines) > 2 and all(len(line) == len(self.header) for line in lines)
        numeric = sum(any(is_number(line[place]) for place in self._measured) for line in full)
        if numeric > 1 or (exact and separator != ","):
            fault = f"row {number}: a stray quote swallows the next {len(lines) - 1} line(s)"
            raise self.data.refusal(f"{self.path}, {fault}. Remove it.", keep_rows=[number])

    def _require_no_row_names(self, number: int, rows: list[Row]) -> None:
        """Stop if the ids seem to stand one column too far right, or a count stands under no id."""
        first, second = [text(row[0]) for row in rows], [text(row[1]) for row in rows]
        is_id = self._places.get(self.data.id or "") == 0 or _ID.search(words(self.header[0]))
        counted = _counts_up(second) or (_counts_up(first) and not is_id)
        names = len(set(second)) == len(second) and not any(map(is_number, second))
        if len(set(first)) == len(first) and (counted or (names and all(map(is_number, first)))):
            fault = f"{self.path}, row {number}: every row has one cell more than the header."
            either = self.data.refusal(fault, row_names=True)
            other = self.data.advice("row_names", False)
            raise Refusal(f"{either} If each only ends in a separator, pass {other}.")

    def _complete(self, column: Column, place: int, source: Source) -> None:
        """Repeat merged labels, show percent cells as such, and mark formulas with no value."""
        rows, cells, measured = column.rows, column.cells, place in self._measured
        for (top, left), (bottom, _) in source.merged:
            start, stop = np.searchsorted(rows, [top, bottom + 1])
            if left == place and not measured and start < stop and rows[start] == top:
                cells[start:stop] = cells[start]
        for at in np.flatnonzero(np.isin(rows, [row for row, p in source.percent if p == place])):
            if self.data.as_shown and type(cells[at]) is float:
                cells[at] = f"{100 * cells[at]:.15g}%"
        unsaved = np.isin(rows, [row for row, p in source.unsaved if p == place])
        if unsaved.any() and not measured:
            raise Refusal(f"{column.where(int(unsaved.argmax()))} holds {NO_VALUE}")
        cells[unsaved] = UNSAVED  # harmless in a row that is not used


def _find_header(
    path: Path, sources: list[Source], data: Data, names: Names, welcome: set[str]
) -> tuple[Source, int, Row]:
    """The first row that has all of `names`, and as many of `welcome` as any row has."""
    wanted, most = set(map(words, names)), 1
    found: list[tuple[Source, int, Row]] = []
    seen: list[Row] = []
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
        raise data.refusal(f"{path}: the sheets {sheets} all have these columns.", sheet=sheets[0])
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


def _no_such_column(path: Path, data: Data, names: Names, seen: Sequence[Row]) -> str:
    if not any(text(cell) for row in seen for cell in row):
        return f"{path} is empty."
    wanted = set(map(words, names))
    header = max(seen, key=lambda row: (len(wanted & set(map(words, row))), sum(map(bool, row))))
    present = [" ".join(text(cell).split()) for cell in header if text(cell)]
    name = next(name for name in names if words(name) not in map(words, present))
    if name == data.followup and any(words(name) in map(words, row) for row in seen):
        remedy = "name the workbook again with --followup-data (in a plan, `followup_file`)"
        return f"{path} has {name!r}, but not beside {data.baseline!r}. For two sheets, {remedy}."
    hint = suggest(name, (cell for cell in present if words(cell) not in wanted))
    if not hint and wanted & set(map(words, present)):  # it is the header, and so safe to quote
        hint = f" Its columns are {some(present, 30)}."
    hint = hint or " Columns are parted by commas, semicolons, tabs or bars, under a row of names."
    if name == data.id and data.prefix:
        hint += f" Name this file's id with {data.advice('followup_id', 'COL')}."
    if name in (data.baseline, data.followup) and not data.wave:
        hint += " If each row is one wave, pass --wave and --value."
    if name == data.followup:
        hint += f" If it is yet to be measured, pass {data.advice('later', True)}."
    return f"{path} has no column {name!r}.{hint}"


def _place(path: Path, header: Row, name: str) -> int | None:
    alike = [at for at, cell in enumerate(header) if text(cell) and words(cell) == words(name)]
    matches = [at for at in alike if text(header[at]) == name] or alike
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


def _is_note(row: Row, *, apart: bool) -> bool:
    """Whether a row's only cell is a comment, a rule or a footnote, and not a case's id."""
    cell = text(row[0])
    comment_or_rule = cell.startswith("#") or not any(map(str.isalnum, cell))
    footnote = " " in cell and (apart or len(row) == 1)
    return (comment_or_rule or footnote) and not any(map(text, row[1:]))


def _counts_up(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and all(float(a) < float(b) for a, b in pairwise(cells))
