"""The rows of delimited text, of SPSS, Stata and SAS files, and of Parquet."""

import csv
import gzip
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

import pandas as pd

from twowave.cohorts.frames import flat
from twowave.errors import Refusal
from twowave.limits import MAX_FILE_BYTES
from twowave.plans.data import Data
from twowave.plans.locks import require_file

Row = Sequence[Any]
Cell = tuple[int, int]  # the row's number, and the place in that row

SEPARATORS = ("\t", ";", "|", ",", " ")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
STATISTICAL = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
    ".xpt": "read_xport",
    ".sas7bdat": "read_sas7bdat",
}
UNREAD = {
    **dict.fromkeys([".rds", ".rda", ".rdata"], "an R data file"),
    **dict.fromkeys([".zip", ".7z", ".bz2", ".xz", ".zst"], "an archive"),
    **dict.fromkeys([".pkl", ".pickle"], "a Python pickle"),
    **{".json": "JSON", ".mat": "a MATLAB file", ".sqlite": "a database", ".pdf": "a PDF"},
}


@dataclass(frozen=True)
class Source:
    """One way to read a file as a table, the settings that pick it, and what else the file says."""

    settings: dict[str, str]
    rows: Callable[[], Iterator[Row]]
    labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    merged: Sequence[tuple[Cell, Cell]] = ()
    unsaved: Sequence[Cell] = ()
    percent: Sequence[Cell] = ()


class Absent(Refusal):
    """A sheet or column is not there, which some callers allow."""


class BrokenQuoting(Refusal):
    """Which is also what a sound file looks like under the wrong separator."""


class Spanning(list[str]):
    """A row that quotes hold together over several lines."""


def is_workbook(path: Path) -> bool:
    """Exports often give text a workbook's extension, so the first bytes decide."""
    zipped = _start(path).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    return zipped and path.suffix.lower() not in STATISTICAL | UNREAD


def sources(path: Path, data: Data, wanted: Callable[[str], bool]) -> list[Source]:
    """Each that `data` leaves open: for text, one for each separator."""
    suffix, start = path.suffix.lower(), _start(path)
    if suffix in STATISTICAL:
        return [_statistical(path, data, wanted)]
    if start.startswith((b"PAR1\x15", b"ARROW1\0")):
        return [_columnar(path, "Parquet" if start.startswith(b"P") else "Feather", wanted)]
    if suffix in UNREAD:
        raise Refusal(f"{path} is {UNREAD[suffix]}, which is not read. Save its table as CSV.")
    if start.lstrip(b"\xef\xbb\xbf \r\n").lower().startswith((b"<!d", b"<?x", b"<ht", b"<table")):
        raise Refusal(f"{path} is HTML or XML. Open it in a spreadsheet, and save it as .xlsx.")
    encoding = data.encoding or _encoding(path, data)
    rows = partial(_text_rows, path, data, encoding)
    return [
        Source({"encoding": encoding, "separator": separator}, partial(rows, separator))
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


def _start(path: Path) -> bytes:
    require_file(path)
    with path.open("rb") as file:
        return file.read(64)


@contextmanager
def _opened(path: Path, mode: str, **how: Any) -> Iterator[Any]:
    opener: Any = gzip.open if _start(path).startswith(b"\x1f\x8b") else open
    try:
        with opener(path, mode, **how) as file:
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise Refusal(f"{path} cannot be read as gzip: {error}.") from None


def _encoding(path: Path, data: Data) -> str:
    import charset_normalizer

    with _opened(path, "rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise Refusal(f"{path} unpacks to more than the limit of {MAX_FILE_BYTES / 1e6:.0f} MB.")
    fits = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=1)
    # Nearly any bytes are valid cp1252, but hardly any are valid UTF-8 by chance.
    names = [name for name in ENCODINGS if any(name in fit.could_be_from_charset for fit in fits)]
    if not names:
        raise Refusal(
            f"{path} is not text in UTF-8, UTF-16 or cp1252. Name its encoding, as in "
            f"{data.advice('encoding', 'cp1250')}, give an SPSS, Stata or SAS file its usual "
            "extension, or save any other format as CSV."
        )
    return "utf-8-sig" if names[0] == "utf_8" else names[0].replace("_", "-")


def _text_rows(path: Path, data: Data, encoding: str, separator: str) -> Iterator[Row]:
    line = 0
    try:
        with _opened(path, "rt", encoding=encoding, newline="") as file:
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


def _statistical(path: Path, data: Data, wanted: Callable[[str], bool]) -> Source:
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

    if path.suffix.lower() == ".xpt":
        _require_one_whole_table(path, sum(about.variable_storage_width.values()))
    return Source({}, partial(_named_rows, names, columns), about.variable_value_labels)


def _require_one_whole_table(path: Path, row_bytes: int) -> None:
    """A transport file states no number of rows. It pads them with spaces to lines of 80 bytes."""
    content = path.read_bytes()
    if (count := content.count(b"HEADER RECORD*******MEMB")) > 1:
        tables = "two tables" if count == 2 else f"{count} tables"
        raise Refusal(f"{path} holds {tables}. Export the one that you need to a file of its own.")
    body = len(content) - content.find(b"HEADER RECORD*******OBS") - 80
    if len(content) % 80 or content[len(content) - body % row_bytes :].strip(b" \0"):
        raise Refusal(f"{path} is cut short, so rows are missing. Copy or export it again.")


def _columnar(path: Path, kind: str, wanted: Callable[[str], bool]) -> Source:
    try:
        frame = pd.read_parquet(path) if kind == "Parquet" else pd.read_feather(path)
    except ImportError:
        raise Refusal(f"{path} is {kind}. Install pyarrow to read it, or save it as CSV.") from None
    except (ValueError, OSError) as error:
        raise Refusal(f"{path} cannot be read as {kind}: {str(error).splitlines()[0]}") from None
    frame = flat(frame)
    columns = {
        name: values.astype("string").fillna("").tolist()
        for name, values in frame.items()
        if wanted(str(name))
    }
    return Source({}, partial(_named_rows, list(frame.columns), columns))


def _named_rows(names: list[str], columns: Mapping[Any, Any]) -> Iterator[Row]:
    yield names
    if columns:
        yield from zip(*(columns.get(name, repeat(None)) for name in names), strict=False)
