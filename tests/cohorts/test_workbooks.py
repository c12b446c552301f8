import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from msgspec.structs import replace

from twowave.cohorts import reader
from twowave.errors import Refusal


def workbook(files, table, edit, **place):
    with pd.ExcelWriter(path := files.folder / "data.xlsx", engine="openpyxl") as book:
        table.to_excel(book, sheet_name="Data", index=False, **place)
        edit(book.book["Data"])
    return path


def test_a_first_sheet_that_is_a_readme(files):
    def readme(sheet):
        sheet.parent.create_sheet("README", 0).append(["About our study"])

    path = workbook(files, files.wide, readme, startrow=2, startcol=1)
    assert files.is_clean(waves := files.read(path)) and waves.data.header_row == 3
    with pd.ExcelWriter(path, mode="a") as book:
        files.wide.to_excel(book, sheet_name="Copy")
    assert files.follow(path, cause="all have these columns").data.sheet == "Data"
    assert files.read(path, "--sheet Copy").data.sheet == "Copy"
    assert "Did you mean 'Copy'" in files.refusal(path, "--sheet Copi")


def test_merged_ids_hold_for_each_of_their_rows(files):
    def merge(sheet):
        for row in range(3, 31, 2):
            sheet.merge_cells(f"B{row}:B{row + 1}")

    table = files.long.sort_values("id", kind="stable")
    path = workbook(files, table, merge, startrow=1, startcol=1)
    assert files.is_clean(files.read(path, files.as_long))


def test_a_formula_with_no_saved_value(files):
    path = workbook(files, files.wide, lambda sheet: sheet.cell(5, 4, "=C5+1"), startcol=1)
    assert "row 5: 'post' holds a formula with no saved value" in files.refusal(path)
    assert files.read(path, "--leave-out 5").flow.left_out == 1


@pytest.mark.parametrize(("kind", "saved", "value"), [("n", "76", 76), ("str", "", np.nan)])
def test_a_formula_with_a_saved_value(files, kind, saved, value):
    path = workbook(files, files.wide, lambda sheet: sheet.cell(5, 3, 12345))
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    cell = f't="{kind}"><f>B5+6</f><v>{saved}</v>'.encode()
    with zipfile.ZipFile(path, "w") as book:
        for name, part in parts.items():
            book.writestr(name, part.replace(b't="n"><v>12345</v>', cell))
    np.testing.assert_equal(files.read(path).followup[3], value)


def test_a_stray_cell_is_named_before_the_sheet_is_loaded(files):
    path = workbook(files, files.wide, lambda sheet: sheet.cell(1_048_576, 78, "x"))
    assert "sheet 'Data': cell BZ1048576 lies far" in files.refusal(path)


def test_a_stray_cell_on_another_sheet(files):
    path = workbook(files, files.wide, lambda s: s.parent.create_sheet("x").cell(10**6, 900, "x"))
    assert files.is_clean(files.follow(path, cause="sheet 'x'"))


def test_a_far_cell_that_is_only_formatted(files):
    def bold(sheet):
        sheet.cell(1_048_576, 78).font = openpyxl.styles.Font(bold=True)

    assert files.is_clean(files.read(workbook(files, files.wide, bold)))


@pytest.mark.parametrize(
    ("saved", "on_load", "stops"), [("00", True, True), ("00", False, False), ("07", True, False)]
)
def test_formulas_that_were_saved_as_zero(files, saved, on_load, stops):
    def edit(sheet):
        sheet.parent.calculation.fullCalcOnLoad = on_load
        sheet["C5"], sheet["C6"] = 1000, 1001

    with zipfile.ZipFile(path := workbook(files, files.wide, edit)) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile(path, "w") as book:
        for name, part in parts.items():
            for old, new in enumerate(saved, 1000):
                part = part.replace(f"<v>{old}</v>".encode(), f"<f>B5</f><v>{new}</v>".encode())
            book.writestr(name, part)
    if stops:
        assert "row 5: 'post' holds a formula" in files.refusal(path)
    else:
        assert files.read(path).followup[3:5].tolist() == list(map(int, saved))


def in_percent(files, table, form, cells="B2:C15"):
    def edit(sheet):
        for cell in (cell for row in sheet[cells] for cell in row):
            cell.number_format = form

    return workbook(files, table, edit)


@pytest.mark.parametrize("form", ["0%", "0.00%", "#,##0.0 %"])
def test_percent_cells_are_read_as_shown(files, form):
    table = files.wide.assign(pre=files.wide["pre"] / 100, post=files.wide["post"] / 100)
    waves = files.read(in_percent(files, table, form))
    assert files.is_clean(waves) and waves.data.value_unit == "%"
    old = replace(waves.data, as_shown=False, value_unit=None)
    assert reader.read(files.folder, old).baseline[0] == 0.52
    with pytest.raises(Refusal, match="holds a fraction"):
        reader.read(files.folder, replace(old, value_unit="%"))
    assert "not every value" in files.refusal(in_percent(files, table, form, "B2:B15"))


def test_a_missing_code_among_percent_cells(files):
    table = files.wide.assign(x=[*np.arange(13) / 100, -99])
    waves = files.read(in_percent(files, table, "0%", "D2:D14"), "--missing -99", columns=["x"])
    np.testing.assert_equal(waves.columns["x"], [*range(13), np.nan])


def test_a_percent_sign_that_is_mere_text(files):
    assert files.is_clean(files.read(in_percent(files, files.wide, '0"%"')))
