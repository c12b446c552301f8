import numpy as np
import pandas as pd
import pyreadstat
import pytest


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


def test_respelt_categories(files):
    table = files.wide.assign(arm=["Drug", *["drug"] * 13])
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
