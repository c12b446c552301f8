"""The sheets of a workbook, and what calamine does not tell about them."""

import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from twowave.cohorts.formats import Absent, Cell, Source
from twowave.errors import Refusal, suggest
from twowave.plans.data import Data

# calamine holds the whole rectangle around a sheet's cells, at 32 bytes for each empty one.
MAX_EMPTY_CELLS = 10_000_000
_CELL = rb'<(?:\w+:)?c\b[^>]*? r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?:\w+:)?'
_FILLED = re.compile(_CELL + rb"(?:v|is|f)\b")
_FORMULA = re.compile(_CELL + rb"f\b(?:[^>]*/>|[^<]*<[^>]*>)\s*(<(?:\w+:)?v\b[^>]*>([^<]*))?")


def sheets(path: Path, data: Data) -> list[Source]:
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
        others = [other for other in book.sheet_names if other != name]
        instead = (
            f", or name the data's sheet, as in {data.advice('sheet', others[0])}" if others else ""
        )
        raise Refusal(
            f"{path}, sheet {name!r}: cell {stray} lies far from the rest, which makes the sheet "
            f"too large to read. Delete that cell{instead}."
        )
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
