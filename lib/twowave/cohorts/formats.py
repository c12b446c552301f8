"""The rows of a file, whatever its format."""

import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from twowave.errors import Refusal
from twowave.limits import MAX_FILE_BYTES
from twowave.plans.data import Data
from twowave.plans.locks import require_file

Row = Sequence[Any]
Cell = tuple[int, int]  # the row's number, and the place in that row

SEPARATORS = ("\t", ";", "|", ",")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
STATISTICAL = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
    ".xpt": "read_xport",
    ".sas7bdat": "read_sas7bdat",
}


@dataclass(frozen=True)
class Reading:
    """One way to read a file as a table, the settings that pick it, and what else the file says."""

    settings: dict[str, str]
    rows: Callable[[], Iterator[Row]]
    labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    merged: Sequence[tuple[Cell, Cell]] = ()
    unsaved: Sequence[Cell] = ()


class Absent(Refusal):
    """A sheet or column is not there, which some callers allow."""


class BrokenQuoting(Refusal):
    """Which is also what a sound file looks like under the wrong separator."""


class Spanning(list[str]):
    """A row that quotes hold together over several lines."""


def readings(path: Path, data: Data, wanted: Callable[[str], bool]) -> list[Reading]:
    """Each reading that `data` leaves open: one for each separator, or for each sheet."""
    require_file(path)
    if path.suffix.lower() in STATISTICAL:
        return [_statistical(path, data, wanted)]
    with path.open("rb") as file:
        start = file.read(64)
    # Exports often give text a workbook's extension, so the first bytes decide.
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from twowave.cohorts import workbooks

        return workbooks.sheets(path, data)
    if start.lstrip(b"\xef\xbb\xbf \r\n").lower().startswith((b"<!d", b"<?x", b"<ht", b"<table")):
        raise Refusal(f"{path} is HTML or XML. Open it in a spreadsheet, and save it as .xlsx.")
    encoding = data.encoding or _encoding(path, data)
    rows = partial(_text_rows, path, data, encoding)
    return [
        Reading({"encoding": encoding, "separator": separator}, partial(rows, separator))
        for separator in ([data.separator] if data.separator else SEPARATORS)
    ]


@contextmanager
def long_cells() -> Iterator[None]:
    """Exports hold essays. The limit belongs to the whole process, so it is put back."""
    before = csv.field_size_limit(MAX_FILE_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _encoding(path: Path, data: Data) -> str:
    import charset_normalizer

    fits = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1)
    # Nearly any bytes are valid cp1252, but hardly any are valid UTF-8 by chance.
    names = [name for name in ENCODINGS if any(name in fit.could_be_from_charset for fit in fits)]
    if not names:
        raise Refusal(
            f"{path} is not text in UTF-8, UTF-16 or cp1252. Name its encoding, as in "
            f"{data.advice('encoding', 'cp1250')}, or give an SPSS, Stata or SAS file its usual "
            "extension."
        )
    return "utf-8-sig" if names[0] == "utf_8" else names[0].replace("_", "-")


def _text_rows(path: Path, data: Data, encoding: str, separator: str) -> Iterator[Row]:
    line = 0
    try:
        with path.open(encoding=encoding, newline="") as file:
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            for row in reader:
                before, line = line, reader.line_num
                yield row if line == before + 1 else Spanning(row)
    except csv.Error as error:
        raise BrokenQuoting(
            f"{path}, line {line + 1}: a quote is broken ({error}). Remove the stray quote."
        ) from None
    except (UnicodeError, LookupError) as error:
        raise Refusal(_wrong_encoding(path, data, encoding, error)) from None


def _wrong_encoding(path: Path, data: Data, tried: str, error: Exception) -> str:
    example = data.advice("encoding", "utf-8" if tried == "cp1252" else "cp1252")
    return f"{path} cannot be read as {tried}: {error}. Name its encoding, as in {example}."


def _statistical(path: Path, data: Data, wanted: Callable[[str], bool]) -> Reading:
    """Numbers, with their labels beside them and the file's own missing values as blanks."""
    import pyreadstat

    reader = getattr(pyreadstat, STATISTICAL[path.suffix.lower()])
    read = partial(reader, path, encoding=data.encoding, output_format="dict")
    try:
        about = read(metadataonly=True)[1]
        names = about.column_names
        columns = read(usecols=used)[0] if (used := list(filter(wanted, names))) else {}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character" in str(error):
            raise Refusal(_wrong_encoding(path, data, data.encoding or "labelled", error)) from None
        raise Refusal(f"{path} cannot be read as an SPSS, Stata or SAS file: {error}.") from None

    def rows() -> Iterator[Row]:
        yield names
        if columns:
            yield from zip(*(columns.get(name, repeat(None)) for name in names), strict=False)

    return Reading({}, rows, about.variable_value_labels)
