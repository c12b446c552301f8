import numpy as np
import pytest

THOUSANDS = "id;pre;post\n" + "".join(f"{k};1.{200 + k};{900 + k}\n" for k in range(12))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("x,about 5,3", "row 16: 'pre' holds 'about 5', which is not a number"),
        ("x,1e999,3", "row 16: 'pre' is past the limit"),
        ("x,50,inf", "row 16: 'post' holds 'inf'"),
        ("x,1_0,3", "'1_0', which is not a number"),
        ('x,"50,5",3.25', "the decimal mark elsewhere"),
    ],
)
def test_cells_that_are_no_number(files, row, cause):
    assert cause in files.refusal(files.csv + row)


def test_text_is_declared_missing_or_its_row_left_out(files):
    assert np.isnan(files.follow(files.csv + "x,50,won't say").followup[-1])
    assert files.is_clean(files.follow(files.csv + "x,50,won't say", which=1))


@pytest.mark.parametrize("cell", ["<5", "> 200", "≤0.1", "<LOD", "BLQ"])
def test_a_detection_limit_is_never_advised_away(files, cell):
    message = files.refusal(files.csv + f"x,{cell},50")
    assert "detection limit" in message and "--missing" not in message


def test_an_ambiguous_mark(files):
    assert files.follow(THOUSANDS, cause="'1.200', which may be 1.2 or 1200").baseline[0] == 1.2
    assert files.read(THOUSANDS, "--decimal ,").baseline[0] == 1200


def test_no_mark_is_recorded_until_a_cell_shows_one(files):
    assert files.read(files.csv).data.decimal is None
    halves = (files.csv + "x,50,").replace(",", ";") + "60,25"
    assert files.follow(halves, "--decimal .", cause="is set to '.'").followup[-1] == 60.25


@pytest.mark.parametrize(("form", "unit"), [("{} kg", "kg"), ("{}%", "%"), ("${}", "$")])
def test_a_unit_on_every_value(files, form, unit):
    table = files.wide.assign(**{c: files.wide[c].map(form.format) for c in ["pre", "post"]})
    waves = files.read(table)
    assert files.is_clean(waves) and waves.unit == waves.data.value_unit == unit


def test_a_unit_on_some_values(files):
    assert files.is_clean(files.follow(files.csv.replace(",52,", ",52 kg,"), cause="not every"))
    table = files.wide.assign(pre=files.wide["pre"].map("{} kg".format), post="120 lb")
    assert "one unit" in files.refusal(table)


@pytest.mark.parametrize("options", ["", "--decimal ,"])
def test_two_ticked_answers(files, options):
    table = files.wide.assign(pre=["1,3", *[1, 2, 3, 4] * 3, "2,4"], post=[1, 2, 3, 4, 5, 3, 2] * 2)
    assert np.isnan(files.follow(table, options, cause="two ticked").baseline).sum() == 2
    assert files.follow(table, options, which=1).baseline[0] == 1.3


def test_half_points_between_semicolons(files):
    table = files.wide.assign(pre=["1,5", *[1, 2, 3, 4] * 3, "2,5"], post=[1, 2, 3, 4, 5, 3, 2] * 2)
    assert files.read(table.to_csv(index=False, sep=";")).baseline[0] == 1.5
