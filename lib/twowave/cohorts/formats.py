"""The rows of a file, whatever its format."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from twowave.errors import Refusal, suggest
from twowave.limits import MAX_FILE_BYTES
from twowave.plans import locks
from twowave.plans.data import Data

Row = Sequence[Any]

SEPARATORS = ("\t", ";", "|", ",")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
STATISTICAL = {".sav": "read_sav", ".zsav": "read_sav", ".dta": "read_dta"}


@dataclass(frozen=True)
class Reading:
    """One way to read a file as a table, and the plan settings that pick it."""

    settings: dict[str, str]
    rows: Callable[[], Iterator[Row]]


def readings(path: Path, data: Data, wanted: Callable[[str], bool]) -> list[Reading]:
    """Each reading that `data` leaves open: one for each separator, or for each sheet."""
    locks.require_file(path)
    suffix = path.suffix.lower()
    if suffix in STATISTICAL:
        return [Reading({}, partial(_statistical_rows, path, wanted))]
    if suffix in WORKBOOKS:
        return _sheets(path, data.sheet)
    encoding = data.encoding or _encoding(path)
    return [
        Reading({"encoding": encoding, "separator": sep}, partial(_text_rows, path, encoding, sep))
        for sep in ([data.separator] if data.separator else SEPARATORS)
    ]


class BrokenQuoting(Refusal):
    """Which is also what a sound file looks like under the wrong separator."""


def _encoding(path: Path) -> str:
    import charset_normalizer

    best = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1).best()
    if best is None:
        raise Refusal(
            f"{path} is not text in UTF-8, UTF-16 or cp1252. Name its encoding with --encoding, "
            "or give a workbook, SPSS or Stata file its usual extension."
        )
    return "utf-8-sig" if best.encoding == "utf_8" else best.encoding.replace("_", "-")


def _text_rows(path: Path, encoding: str, separator: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_FILE_BYTES)  # exports hold essays
    try:
        with path.open(encoding=encoding, newline="") as file:
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            line = 0
            for row in reader:
                line = reader.line_num
                yield row
    except csv.Error as error:
        raise BrokenQuoting(f"{path}, line {line + 1}: a quote is broken ({error}).") from None
    except (UnicodeError, LookupError) as error:
        raise Refusal(f"{path} cannot be read as {encoding}: {error}.") from None


def _sheets(path: Path, chosen: str | None) -> list[Reading]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            if chosen is not None and chosen not in names:
                raise Refusal(f"{path} has no sheet {chosen!r}.{suggest(chosen, names)}")
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in ([chosen] if chosen else names)
            }
    except CalamineError as error:
        raise Refusal(f"{path} cannot be read as a workbook: {error}.") from None
    return [
        Reading({"sheet": name}, sheet.iter_rows) for name, sheet in sheets.items() if sheet.height
    ]


def _statistical_rows(path: Path, wanted: Callable[[str], bool]) -> Iterator[Row]:
    """Numbers rather than their labels, with the file's own missing values as blanks."""
    import pyreadstat

    read = getattr(pyreadstat, STATISTICAL[path.suffix.lower()])
    try:
        names = read(path, metadataonly=True, output_format="dict")[1].column_names
        yield names
        columns, _ = read(path, usecols=list(filter(wanted, names)), output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise Refusal(f"{path} cannot be read as an SPSS or Stata file: {error}.") from None
    yield from zip(*(columns.get(name, repeat(None)) for name in names), strict=False)
