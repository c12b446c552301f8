import numpy as np
import pandas as pd
import pyreadstat
import pytest
from msgspec.structs import replace

from twowave.cohorts import cohort, reader


def test_numbers_and_categories(files):
    table = files.wide.assign(age=["NA", 999, *range(30, 42)], arm=["", "a"] * 7, site=[1, 2.0] * 7)
    options = "--missing 999 --category site"
    found = files.read(table.assign(email="x"), options, columns=["age", "arm", "site"]).columns
    np.testing.assert_equal(found["age"][:3], [np.nan, np.nan, 30])
    assert (found["arm"][:2].tolist(), found["site"][:2].tolist()) == (["", "a"], ["1", "2"])
    assert list(found) == ["age", "arm", "site"]


def test_a_stray_word_makes_no_category(files):
    table = files.wide.assign(age=["old", *range(30, 43)])
    assert np.isnan(files.follow(table, cause="row 2: 'age'", columns=["age"]).columns["age"][0])
    assert files.follow(table, which=1, columns=["age"]).columns["age"][1] == "30"


@pytest.mark.parametrize("respelt", ["Drug", "drug."])
def test_respelt_categories(files, respelt):
    table = files.wide.assign(arm=[respelt, *["drug"] * 13])
    assert "the same category?" in files.refusal(table, columns=["arm"])
    accents = files.read(files.wide.assign(arm=["\u00e9", "e\u0301"] * 7), columns=["arm"])
    assert len(set(accents.columns["arm"])) == 1


def test_labelled_columns(files):
    table = files.wide.assign(arm=[1, 2] * 7, age=[999, *range(30, 43)])
    labels = {"arm": {1: "Drug", 2: "Placebo"}, "age": {999: "Refused"}}
    pyreadstat.write_sav(table, path := files.folder / "data.sav", variable_value_labels=labels)
    found = files.follow(path, cause="'Refused'", columns=["arm", "age"]).columns
    assert found["arm"][1] == "Placebo" and found["age"][1] == 30


def test_a_column_under_another_name(files):
    waves = files.read(files.wide.assign(Alter=range(14)), "--column age=Alter", columns=["age"])
    assert waves.where("age", 2).endswith("row 4: 'Alter'")
    assert "no column 'age'" in files.refusal(files.wide, columns=["age"])


@pytest.fixture
def three(files):
    table = files.long.assign(age=range(28), sex="", mine=[None] * 14 + list(range(14)))
    return pd.concat([table, table[:14].assign(time="entry", score=range(40, 54), sex="f")])


def test_the_long_layout(files, three):
    names = ["age", "entry", "sex@entry", "age@post"]
    found = files.read(three, files.as_long, columns=names, predictions=["mine"]).columns
    assert [values[1] for values in found.values()] == [1, 41, "f", 15, 1]
    assert "'sex@WAVE'" in files.refusal(three, files.as_long, columns=["sex"])
    assert "no wave 'entri'" in files.refusal(three, files.as_long, columns=["sex@entri"])


def test_the_follow_up_is_no_covariate(files, three):
    for name in ["post", "score@post"]:
        assert "follow-up itself" in files.refusal(three, files.as_long, columns=[name])
    assert "follow-up itself" in files.refusal(files.wide, columns=["Post"])
    assert "follow-up itself" in files.refusal(files.wide, predictions=["post"])


def test_with_two_files_only_a_prediction_comes_from_the_second(files):
    second = files.save(files.wide.assign(mine=range(14))[::-1], "second.csv")
    first, options = files.wide[["id", "pre"]], f"--followup-data '{second}'"
    assert files.read(first, options, predictions=["mine"]).columns["mine"].tolist() == [*range(14)]
    assert "no column 'mine'" in files.refusal(first, options, columns=["mine"])


@pytest.mark.parametrize(
    ("values", "labels", "number"),
    [
        (range(11), {0: "No pain", 10: "Worst"}, True),
        (range(1, 6), {1: "Low", 3: "Middling", 5: "High"}, True),
        (range(1, 8), {1: "Low", 7: "High", 99: "Refused"}, True),
        (range(1, 5), {1: "North", 2: "South", 4: "West"}, False),
        ([10, 20, 30], {10: "North", 20: "South", 30: "West"}, False),
    ],
)
def test_an_anchored_scale_is_a_number_in_a_new_plan(files, values, labels, number):
    table, path = files.wide.assign(x=np.resize(values, 14)), files.folder / "data.sav"
    pyreadstat.write_sav(table, path, variable_value_labels={"x": labels})
    waves = files.read(path, columns=["x"])
    assert (waves.columns["x"].dtype == float) == number
    old = replace(waves.data, as_shown=False)
    assert reader.read(files.folder, old, ["x"]).columns["x"].dtype == object
    stated = files.read(path, "--number x", columns=["x"])
    assert stated.columns["x"].tolist() == table["x"].tolist()


def test_new_cases_at_the_ends_of_an_anchored_scale(files):
    table, path = files.wide.assign(x=[0, 10] * 7), files.folder / "new.sav"
    pyreadstat.write_sav(table, path, variable_value_labels={"x": {0: "No pain", 10: "Worst"}})
    assert reader.read_new(path, files.data(path), ["x"]).columns["x"][:2].tolist() == [0, 10]


def test_labels_give_the_answers_and_the_order_of_levels(files):
    table = files.wide.assign(pre=[1, 2] * 7, post=[3, 1, 2, 9, 2, 3, 1] * 2, arm=[3, 1] * 7)
    scale = {1: "Never", 2: "Often", 3: "Always"}
    labels = {"pre": scale, "post": scale | {9: "Refused"}, "arm": {1: "z", 2: "y", 3: "x"}}
    pyreadstat.write_sav(table, path := files.folder / "data.sav", variable_value_labels=labels)
    found = cohort.complete(files.read(path, "--missing 9", columns=["arm"]))
    assert (found.answers, found.levels) == (scale, {"arm": ["z", "x"]})


def test_answers_are_numbers_only_in_a_column_that_is_said_to_hold_them(files):
    table, options = files.wide.assign(x=["low", "high"] * 7), "--answer low=1 --answer high=2"
    assert files.read(table, options, columns=["x"]).columns["x"][1] == "high"
    waves = files.read(table, f"{options} --number x", columns=["x"])
    assert waves.columns["x"][1] == 2 and waves.answers == {}


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%d/%m/%Y", "%d%b%Y", "%B %d, %Y"])
def test_dates(files, form):
    table = files.wide.assign(day=pd.date_range("2024-02-20", periods=14, freq="2D").strftime(form))
    assert files.follow(table, cause="holds dates", which=1, columns=["day"]).columns["day"][0]
    if form.startswith("%Y"):
        days = files.follow(table, columns=["day"]).columns["day"]
        assert (days - 45342).tolist() == list(range(0, 28, 2))
    else:
        assert "a date" in files.refusal(table, "--number day", columns=["day"])
