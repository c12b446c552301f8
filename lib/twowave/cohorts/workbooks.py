"""The sheets of a workbook, and the two things about them that calamine does not tell."""

import re
import zipfile
import zlib
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from twowave.cohorts.formats import Absent, Cell, Reading
from twowave.errors import Refusal, suggest
from twowave.plans.data import Data

# calamine holds the whole rectangle around a sheet's cells, at 32 bytes for each empty one.
MAX_EMPTY_CELLS = 10_000_000
_CELL = rb'<(?:\w+:)?c\b[^>]*? r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?:\w+:)?'
_FILLED = re.compile(_CELL + rb"(?:v|is|f)\b")
_FORMULA = re.compile(_CELL + rb"f\b(?:[^>]*/>|[^<]*<[^>]*>)\s*(<(?:\w+:)?v\b[^>]*>[^<]?)?")


def sheets(path: Path, data: Data) -> list[Reading]:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = book.sheet_names
            if data.sheet is not None and data.sheet not in names:
                raise Absent(f"{path} has no sheet {data.sheet!r}.{suggest(data.sheet, names)}")
            found = [_sheet(path, data, book, n) for n in ([data.sheet] if data.sheet else names)]
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise Refusal(f"{path} cannot be read as a workbook: {error}.") from None
    return [reading for reading in found if reading]


def _sheet(path: Path, data: Data, book: CalamineWorkbook, name: str) -> Reading | None:
    xml = _xml(path, name)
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
    unsaved = [(row, place - left) for row, place in _unsaved(xml)]
    return Reading({"sheet": name}, sheet.iter_rows, merged=merged, unsaved=unsaved)


def _xml(path: Path, name: str) -> bytes:
    """A sheet's source, if the workbook is an .xlsx."""
    if not zipfile.is_zipfile(path):
        return b""
    with zipfile.ZipFile(path) as archive:
        try:
            book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            targets = {link.get("Id"): link.get("Target", "") for link in links}
            sheet = {one.get("name"): one for one in book.iterfind(".//{*}sheet")}[name]
            target = targets[next(v for k, v in sheet.items() if k.endswith("}id"))]
            return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        except KeyError:
            return b""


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


def _unsaved(xml: bytes) -> list[Cell]:
    """Formulas that no spreadsheet has yet worked out. A saved empty text is a value."""
    if not re.search(rb"[<:]f[ >]", xml):
        return []
    return [
        (int(cell[2]), _place(cell[1]))
        for cell in _FORMULA.finditer(xml)
        if not cell[3] or (cell[3].rstrip(b" \n").endswith(b">") and b't="str"' not in cell[0])
    ]


def _place(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
