"""Finding the declared columns in a file. The header is the first row that names them all."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from twowave.cohorts import formats
from twowave.cohorts.cells import key, text, words
from twowave.cohorts.formats import Reading, Row
from twowave.errors import Refusal, suggest
from twowave.limits import MAX_ROWS
from twowave.plans.data import Data

HEADER_WITHIN = 100
SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average", "median", "sd"}
QUALTRICS_LABELS = {"startdate": "start date", "responseid": "response id"}


@dataclass(frozen=True)
class Columns:
    """The cells of the declared columns, by their role, with the row that each came from."""

    path: Path
    data: Data  # with every setting that was used
    names: dict[str, str]
    cells: dict[str, list[Any]]
    rows: list[int]

    def where(self, role: str, position: int) -> str:
        return f"{self.path}, row {self.rows[position]}: {self.names[role]!r}"


def read(
    path: Path, data: Data, names: Mapping[str, str], optional: Mapping[str, str] | None = None
) -> Columns:
    """The columns in `names`, by role, and those in `optional` that the file has."""
    declared = {**names, **(optional or {})}
    keys = set(map(words, declared.values()))
    readings = formats.readings(path, data, lambda name: words(name) in keys)
    reading, header_row, header = _find_header(path, readings, data, names)
    places = _places(path, header, declared)

    rows = islice(reading.rows(), header_row, None)
    opening = list(islice(rows, 2))
    skip = _qualtrics_rows(header, opening) if data.skip_rows is None else data.skip_rows
    body = islice(enumerate(chain(opening, rows), header_row + 1), skip, None)
    numbers, cells = _body(path, body, header, places)
    used = replace(data, **reading.settings, header_row=header_row, skip_rows=skip)
    found = {role: text(header[place]) for role, place in places.items()}
    return Columns(path, used, found, cells, numbers)


def _find_header(
    path: Path, readings: list[Reading], data: Data, names: Mapping[str, str]
) -> tuple[Reading, int, Row]:
    wanted = set(map(words, names.values()))
    first, last = data.header_row or 1, data.header_row or HEADER_WITHIN
    found: list[tuple[Reading, int, Row]] = []
    seen: list[Row] = []
    for reading in readings:
        with suppress(formats.BrokenQuoting):
            for number, row in islice(enumerate(reading.rows(), 1), first - 1, last):
                if wanted <= set(map(words, row)):
                    found.append((reading, number, row))
                    break
                seen.append(row)
                if not reading.settings:  # SPSS and Stata name their columns themselves
                    break
    if not found:
        raise Refusal(_no_such_column(path, names, seen))
    sheets = [reading.settings["sheet"] for reading, _, _ in found if "sheet" in reading.settings]
    if len(sheets) > 1:
        raise Refusal(f"{path}: the sheets {sheets} all have these columns. Choose with --sheet.")
    return max(found, key=lambda candidate: len(candidate[2]))


def _no_such_column(path: Path, names: Mapping[str, str], seen: list[Row]) -> str:
    if not any(text(cell) for row in seen for cell in row):
        return f"{path} is empty."
    wanted = set(map(words, names.values()))
    header = max(seen, key=lambda row: (len(wanted & set(map(words, row))), sum(map(bool, row))))
    present = [text(cell) for cell in header if text(cell)]
    name = next(name for name in names.values() if words(name) not in map(words, present))
    hint = suggest(name, (cell for cell in present if words(cell) not in wanted))
    is_header = bool(wanted & set(map(words, present)))  # and so is safe to quote
    if not hint and is_header:
        hint = f" Its columns are {', '.join(present[:30])}{', …' if present[30:] else ''}."
    hint = hint or " Columns are parted by commas, semicolons, tabs or bars, under a row of names."
    return f"{path} has no column {name!r}.{hint}"


def _places(path: Path, header: Row, names: Mapping[str, str]) -> dict[str, int]:
    places = {}
    for role, name in names.items():
        alike = [place for place, cell in enumerate(header) if words(cell) == words(name)]
        matches = [place for place in alike if text(header[place]) == name] or alike
        if len(matches) > 1:
            raise Refusal(f"{path} has {len(matches)} columns named {name!r}. Rename all but one.")
        if matches:
            places[role] = matches[0]
    if "followup" in places and places["followup"] == places["baseline"]:
        raise Refusal(f"{path}: the baseline and the follow-up name the same column.")
    return places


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
    if cell.startswith("#") or not any(character.isalnum() for character in cell):
        return True
    return " " in cell and (apart or len(row) == 1)


def _body(
    path: Path, body: Iterator[tuple[int, Row]], header: Row, places: Mapping[str, int]
) -> tuple[list[int], dict[str, list[Any]]]:
    width = 1 + max(place for place, cell in enumerate(header) if text(cell))
    numbers: list[int] = []
    cells: dict[str, list[Any]] = {role: [] for role in places}
    takers = [(cells[role].append, place) for role, place in places.items()]
    last: Row = []
    for number, row in body:
        if not any(map(text, row)):
            continue
        alone = width > 1 and not any(map(text, row[1:]))
        if alone and _is_note(row, apart=bool(numbers) and number > numbers[-1] + 1):
            continue
        if len(row) > len(header) and any(map(text, row[len(header) :])):
            raise Refusal(
                f"{path}, row {number}: {len(row)} cells under {len(header)} column names. "
                "Is a separator inside a value not quoted?"
            )
        if len(row) < width:
            row = [*row, *[""] * (width - len(row))]
        for take, place in takers:
            take(row[place])
        numbers.append(number)
        last = row
        if len(numbers) > MAX_ROWS:
            raise Refusal(f"{path} is past the limit of {MAX_ROWS:,} rows.")
    if not numbers:
        raise Refusal(f"{path} has column names but no cases.")
    for cell in (last[0], last[places.get("id", 0)]):
        if key(cell).rstrip(":") in SUMMARIES:
            raise Refusal(f"{path}, row {numbers[-1]}: {cell!r} looks like a summary. Remove it.")
    return numbers, cells
