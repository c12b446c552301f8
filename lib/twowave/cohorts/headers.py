"""Finding the row that names the declared columns, and with it the separator or the sheet."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from twowave.cohorts.cells import is_number, key, some, text, words
from twowave.cohorts.formats import Absent, BrokenQuoting, Row, Source
from twowave.errors import Refusal, suggest
from twowave.plans.data import Data

HEADER_WITHIN = 100
QUALTRICS_LABELS = {"startdate": "start date", "responseid": "response id"}


def find(
    path: Path, sources: list[Source], data: Data, names: Sequence[str], optional: Sequence[str]
) -> tuple[Source, int, Row]:
    """The first row that has all of `names`, and as many of `optional` as any row has."""
    wanted, welcome = set(map(words, names)), set(map(words, [*names, *optional]))
    found: list[tuple[int, Source, int, Row]] = []
    seen: list[Row] = []
    for source in sources:
        # A title is parted by spaces too, so they are never taken for the separator unasked.
        spaced = source.settings.get("separator") == " " != data.separator
        for number, row, hits in [] if spaced and found else _candidates(source, data, welcome):
            if wanted <= hits and spaced:
                advice = data.advice("separator", " ")
                raise Absent(f"{path}: spaces seem to part its columns. If so, pass {advice}.")
            if wanted <= hits and not spaced:
                found.append((len(hits), source, number, row))
            if not spaced:
                seen.append(row)
    if not found:
        raise Absent(no_such_column(path, data, names, seen))
    most = max(hits for hits, *_ in found)
    firsts = {id(one[1]): one[1:] for one in reversed(found) if one[0] == most}
    fits = list(firsts.values())[::-1]
    sheets = [source.settings["sheet"] for source, _, _ in fits if "sheet" in source.settings]
    if len(sheets) > 1:
        choice = data.advice("sheet", sheets[0])
        raise Refusal(
            f"{path}: the sheets {sheets} all have these columns. Choose, as in {choice}."
        )
    return max(fits, key=lambda candidate: len(candidate[2]))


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


def no_such_column(path: Path, data: Data, names: Sequence[str], seen: Sequence[Row]) -> str:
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


def place(path: Path, header: Row, name: str) -> int | None:
    alike = [
        place for place, cell in enumerate(header) if words(cell) == words(name) and text(cell)
    ]
    matches = [place for place in alike if text(header[place]) == name] or alike
    if len(matches) > 1:
        raise Refusal(f"{path} has {len(matches)} columns named {name!r}. Rename all but one.")
    return matches[0] if matches else None


def qualtrics_rows(header: Row, opening: list[Row]) -> int:
    """Qualtrics puts the question texts under the header and, in CSV, a row of import ids."""
    for count, row in enumerate(opening, 1):
        if any(text(cell).startswith('{"ImportId"') for cell in row):
            return count
    pairs = zip(header, opening[0] if opening else [], strict=False)
    return int(any(QUALTRICS_LABELS.get(key(name)) == key(label) for name, label in pairs))
