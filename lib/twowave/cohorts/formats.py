"""The rows of a file: delimited text, a workbook, SPSS, Stata, SAS or Parquet."""

import csv
import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported
lazy import charset_normalizer
lazy import pyreadstat

from twowave.cohorts.frames import flat
from twowave.errors import Refusal, suggest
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
# calamine holds the whole rectangle around a sheet's cells, at 32 bytes for each empty one.
MAX_EMPTY_CELLS = 10_000_000
_CELL = rb'<(?:\w+:)?c\b[^>]*? r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?:\w+:)?'
_FILLED = re.compile(_CELL + rb"(?:v|is|f)\b")
_FORMULA = re.compile(_CELL + rb"f\b(?:[^>]*/>|[^<]*<[^>]*>)\s*(<(?:\w+:)?v\b[^>]*>([^<]*))?")


@dataclass(frozen=True)
class Source:
    """One way to read a file as a table, the settings that pick it, and what else the file says."""

    settings: dict[str, Any]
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


def sources(path: Path, data: Data, wanted: Callable[[str], bool]) -> list[Source]:
    """Each that `data` leaves open: one for each sheet, or for each separator."""
    suffix, start = path.suffix.lower(), _start(path)
    if suffix in STATISTICAL:
        return [_statistical(path, data, wanted)]
    if start.startswith((b"PAR1\x15", b"ARROW1\0")):
        return [_columnar(path, "Parquet" if start.startswith(b"P") else "Feather", wanted)]
    if suffix in UNREAD:
        raise Refusal(f"{path} is {UNREAD[suffix]}, which is not read. Save its table as CSV.")
    # Exports often give text a workbook's extension, so the first bytes decide.
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _sheets(path, data)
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
        fault = f"{path}, line {line + 1}: a quote is broken ({error})."
        raise BrokenQuoting(f"{fault} Remove the stray quote.") from None
    except (UnicodeError, LookupError) as error:
        raise _wrong_encoding(path, data, encoding, error) from None


def _wrong_encoding(path: Path, data: Data, tried: str, error: object) -> Refusal:
    example = data.advice("encoding", "utf-8" if tried == "cp1252" else "cp1252")
    return Refusal(f"{path} cannot be read as {tried}: {error}. Name its encoding, as {example}.")


def _statistical(path: Path, data: Data, wanted: Callable[[str], bool]) -> Source:
    """Numbers, with their labels beside them and the file's own missing values as blanks."""
    reader = getattr(pyreadstat, STATISTICAL[path.suffix.lower()])
    read = partial(reader, path, encoding=data.encoding, output_format="dict")
    try:
        about = read(metadataonly=True)[1]
        names = about.column_names
        columns = read(usecols=used)[0] if (used := list(filter(wanted, names))) else {}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character" in str(error):
            raise _wrong_encoding(path, data, data.encoding or "labelled", error) from None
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


def _sheets(path: Path, data: Data) -> list[Source]:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = book.sheet_names
            if data.sheet is not None and data.sheet not in names:
                raise Absent(f"{path} has no sheet {data.sheet!r}.{suggest(data.sheet, names)}")
            found = [_sheet(path, data, book, n) for n in ([data.sheet] if data.sheet else names)]
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise Refusal(f"{path} cannot be read as a workbook: {error}.") from None
    return [source for source in found if source]


def _sheet(path: Path, data: Data, book: CalamineWorkbook, name: str) -> Source | None:
    xml, about, styles = _xml(path, name)
    if stray := _stray(xml):
        fault = f"{path}, sheet {name!r}: cell {stray} lies far from the rest, too far to read."
        others = [other for other in book.sheet_names if other != name]
        ways_out = {"sheet": others[0]} if others else {}
        raise data.refusal(f"{fault} Delete it, or name the data's sheet.", **ways_out)
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, ranges = book.get_sheet_by_name(name, load_merged_cells=False), []
    if not sheet.height or not sheet.start:
        return None
    left = sheet.start[1]  # rows come without the empty columns on their left
    merged = [((a + 1, b - left), (c + 1, d - left)) for (a, b), (c, d) in ranges]
    unsaved = [(row, place - left) for row, place in _unsaved(xml, about)]
    percent = [(row, place - left) for row, place in _percent(xml, styles)]
    return Source({"sheet": name}, sheet.iter_rows, {}, merged, unsaved, percent)


def _xml(path: Path, name: str) -> tuple[bytes, bytes, bytes]:
    """The text of a sheet, of its workbook and of the styles, if the workbook is an .xlsx."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive, suppress(KeyError):
            book = archive.read("xl/workbook.xml")
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            targets = {link.get("Id"): link.get("Target", "") for link in links}
            listed = ElementTree.fromstring(book).iterfind(".//{*}sheet")
            sheet = {one.get("name"): one for one in listed}[name]
            target = targets[next(v for k, v in sheet.items() if k.endswith("}id"))]
            xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
            styled = "xl/styles.xml" in archive.namelist()
            return xml, book, archive.read("xl/styles.xml") if styled else b""
    return b"", b"", b""


def _stray(xml: bytes) -> str:
    """The cell that stretches a sheet over millions of empty ones, if there is one."""
    stated = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4096])
    if stated and (_place(stated[1]) + 1) * int(stated[2]) <= MAX_EMPTY_CELLS:
        return ""
    count, last, widest = 0, (b"A", b"1"), (b"A", b"1")
    for cell in _FILLED.finditer(xml):
        count, last = count + 1, (cell[1], cell[2])
        widest = last if (len(last[0]), last[0]) > (len(widest[0]), widest[0]) else widest
    if (_place(widest[0]) + 1) * int(last[1]) <= MAX_EMPTY_CELLS + 10 * count:
        return ""
    return b"".join(last if int(last[1]) > count else widest).decode()


def _unsaved(xml: bytes, book: bytes) -> list[Cell]:
    """Formulas that no spreadsheet has yet worked out. A saved empty text is a value."""
    if not re.search(rb"[<:]f[ >]", xml):
        return []
    formulas = list(_FORMULA.finditer(xml))
    empty = [f for f in formulas if not f[3] or not (f[4].strip() or b't="str"' in f[0])]
    # Some programs save 0 for every formula, and leave the work to whoever opens the file.
    if re.search(rb'fullCalcOnLoad="(1|true)"', book):
        worked = {formula[1] for formula in formulas if formula[4] not in (None, b"", b"0")}
        empty += [f for f in formulas if f[1] not in worked and f[4] == b"0"]
    return [(int(formula[2]), _place(formula[1])) for formula in empty]


def _percent(xml: bytes, styles: bytes) -> list[Cell]:
    """The cells whose format shows 0.4 as 40%."""
    root = ElementTree.fromstring(styles or b"<none/>")
    formats = {"9", "10"}  # built in
    for own in root.iterfind("{*}numFmts/{*}numFmt"):
        if "%" in re.sub(r'"[^"]*"|\\.', "", own.get("formatCode", "")):  # quoted, it is mere text
            formats.add(own.get("numFmtId", ""))
    listed = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    shown = b"|".join(b"%d" % number for number, xf in listed if xf.get("numFmtId") in formats)
    cell = rb'<(?:\w+:)?c\b(?=[^>]* s="(?:%b)")[^>]*? r="([A-Z]+)(\d+)"' % shown
    return [(int(row), _place(letters)) for letters, row in re.findall(cell, xml)] if shown else []


def _place(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
