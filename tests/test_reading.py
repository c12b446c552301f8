"""Files as people save them give the clean file's cohort, or a message that names the cause."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from support import new, people
from twowave.cohorts import waves
from twowave.plans import locks
from twowave.plans import plan as plans

TABLE = people(12).assign(note="Zoë, said “hi”\non two lines")
TABLE.loc[0, ["id", "pre"]] = ["José", 1234.5]
CSV = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)
GERMAN = TABLE.to_csv(index=False, sep=";", decimal=",")
LONG = TABLE.melt("id", ["pre", "post"], "time", "score")
AS_LONG = ["--wave", "time", "--value", "score"]

SAVED = {
    "plain": CSV.encode(),
    "BOM and CRLF": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "cp1252": CSV.encode("cp1252"),
    "UTF-16 with tabs": TABLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "decimal commas": GERMAN.encode(),
    "grouped thousands": GERMAN.replace("1234,5", "1.234,5").encode(),
    "padded title": f"Results of 2026,,,\n,,,\n{CSV}".encode(),
    "empty rows": f"{HEADER}\n\n{BODY},,,\n\n".encode(),
    "footnote": f"{CSV}\nSource: our own survey\n".encode(),
    "header in another case": f" ID ,Pre,POST,Note\n{BODY}".encode(),
    "Qualtrics": f'{HEADER}\nId,"How, then?",Now?,\n"{{""ImportId"":""a""}}",,,\n{BODY}'.encode(),
}


def cohort_of(tmp_path, file, *options, **columns):
    """What a run would read, by the settings that `new` recorded."""
    assert new(tmp_path / "trial", file, "--id", "id", *options, **columns) == 0
    plan = plans.load(plan_file := tmp_path / "trial/plan.yaml")
    return waves.cohort(waves.read(locks.data_file(plan_file, plan.data), plan.data), plan)


def assert_clean(cohort):
    assert cohort.ids == TABLE["id"].tolist()
    assert np.array_equal([cohort.baseline, cohort.followup], [TABLE["pre"], TABLE["post"]])
    assert len(cohort.dropped) == 0


def saved(tmp_path, content):
    text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    (tmp_path / "data.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return tmp_path / "data.csv"


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_text_files(tmp_path, content):
    assert_clean(cohort_of(tmp_path, saved(tmp_path, content)))


def test_the_plan_records_how_the_file_is_read(tmp_path):
    cohort_of(tmp_path, saved(tmp_path, f"A title\n{GERMAN}".encode("cp1252")))
    data = plans.load(tmp_path / "trial/plan.yaml").data
    assert (data.encoding, data.separator, data.decimal, data.header_row) == ("cp1252", ";", ",", 2)


def test_a_workbook_whose_first_sheet_is_a_readme(tmp_path, capsys):
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as book:
        pd.DataFrame({"About": ["our study"]}).to_excel(book, sheet_name="README")
        TABLE.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    assert_clean(cohort_of(tmp_path, path))
    assert plans.load(tmp_path / "trial/plan.yaml").data.header_row == 3
    with pd.ExcelWriter(path, mode="a") as book:
        TABLE.to_excel(book, sheet_name="Copy")
    assert new(tmp_path / "other", path) == 2
    assert "--sheet" in capsys.readouterr().err
    assert new(tmp_path / "other", path, "--sheet", "Copy") == 0


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_spss_and_stata_give_numbers_not_labels(tmp_path, suffix):
    table = TABLE.assign(post=TABLE["post"].round().astype(int))
    labels = {"post": {int(table["post"][0]): "a label"}}
    write = getattr(pyreadstat, f"write_{suffix}")
    write(table, path := tmp_path / f"data.{suffix}", variable_value_labels=labels)
    cohort = cohort_of(tmp_path, path)
    assert (cohort.ids, cohort.followup.tolist()) == (table["id"].tolist(), table["post"].tolist())


def test_spss_files_declare_their_own_missing_values(tmp_path):
    table = TABLE.assign(post=[-99.0, *TABLE["post"][1:]])
    pyreadstat.write_sav(table, path := tmp_path / "data.sav", missing_ranges={"post": [-99]})
    assert cohort_of(tmp_path, path).dropped.baselines.tolist() == [1234.5]


def test_the_long_layout_ignores_other_waves(tmp_path):
    table = pd.concat([LONG.replace({"post": "Post"}), LONG[:12].assign(time="mid", score="?")])
    assert_clean(cohort_of(tmp_path, saved(tmp_path, table), *AS_LONG))


def test_waves_may_be_numbers(tmp_path):
    file = saved(tmp_path, LONG.replace({"pre": "2024.0", "post": "2025.0"}))
    assert_clean(cohort_of(tmp_path, file, *AS_LONG, baseline="2024", followup="2025"))


def test_missing_waves_are_dropped_and_counted(tmp_path):
    file = saved(tmp_path, CSV + "a,41,\nb,42,-99.0\nc,NA,50\nd,refused,\ne,43\n")
    cohort = cohort_of(tmp_path, file, "--missing", "-99", "--missing", "Refused")
    assert (len(cohort), cohort.dropped.baselines.tolist()) == (12, [41, 42, 43])
    assert (cohort.dropped.no_baseline, cohort.dropped.neither) == (1, 1)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ([-3, -2, -1, 0, 1, 2, 3] * 2, []),
        (range(87, 101), []),
        ([*range(13), 999], ["--keep", 999]),
    ],
)
def test_real_values_that_look_like_codes(tmp_path, values, options):
    assert len(cohort_of(tmp_path, saved(tmp_path, people(14).assign(post=values)), *options)) == 14


THOUSANDS = "id;pre;post\n" + "".join(f"{k};1.{200 + k};{900 + k}\n" for k in range(12))
SCHOOLS = ["--cluster", "school"]
REFUSED = {
    "undeclared -99": (CSV + "x,50,-99,\n", [], "pass --missing -99"),
    "undeclared 999": (CSV + "x,50,999,\n", [], "pass --missing 999"),
    "-99 among wide counts": (
        people(13).assign(post=[-99, *range(0, 1200, 100)]),
        [],
        "--missing -99",
    ),
    "ambiguous mark": (THOUSANDS, [], "'1.200', which may be 1.2 or 1200"),
    "mixed marks": (GERMAN + "x;1.5;2;\n", [], "row 14: 'pre' holds '1.5', but the decimal"),
    "text": (CSV + "x,about 5,3,\n", [], "row 14: 'pre' holds 'about 5', which is not a number"),
    "infinity": (CSV + "x,1e999,3,\n", [], "row 14: 'pre' is past the limit"),
    "repeated id": (CSV + "002,5,6,\n", [], "id '002' is repeated, in rows 3 and 14"),
    "repeated wave": (pd.concat([LONG, LONG[1:2]]), AS_LONG, "'002' at wave 'pre' is repeated"),
    "misspelt wave": (LONG.assign(time=["pre.", *LONG["time"][1:]]), AS_LONG, "is 'pre.'"),
    "respelt id": (LONG.assign(id=["josé", *LONG["id"][1:]]), AS_LONG, "the same id?"),
    "absent wave": (LONG.replace({"post": "posttest"}), AS_LONG, "Did you mean 'posttest'?"),
    "half a long layout": (LONG, AS_LONG[:2], "all three of id, wave and value"),
    "blank id": (CSV + ",5,6,\n", [], "row 14: 'id' is blank"),
    "wrong column": (CSV.replace("post", "postt"), [], "no column 'post'. Did you mean 'postt'?"),
    "column twice": (CSV.replace("note", "post"), [], "2 columns named 'post'"),
    "shifted cells": (CSV + "x,5,5,6,note\n", [], "5 cells under 4 column names"),
    "open quote": (CSV + 'x,5,6,"oh\ny,5,6,\n', [], "a quote is broken"),
    "total": (CSV + "Total,500,600,\n", [], "looks like a summary"),
    "too few": (TABLE[:9], [], "too few cases. 9 of 9"),
    "constant": (TABLE.assign(post=3), [], "'post' is constant"),
    "empty": ("", [], "is empty"),
    "header alone": (HEADER, [], "no cases"),
    "below the floor": (CSV + "x,-2.5,,\n", ["--floor", 0], "'pre' of case 'x' is -2.5, below"),
    "above the ceiling": (CSV, ["--ceiling", 100], "'José' is 1234.5, above the ceiling"),
    "log of zero": (CSV + "x,0,6,\n", ["--scale", "log"], "offset"),
    "few clusters": (TABLE.assign(school=[1, 2] * 6), SCHOOLS, "has 2 clusters"),
    "blank cluster": (TABLE.assign(school=["", *"abcdefghijk"]), SCHOOLS, "blank for case 'José'"),
    "respelt cluster": (TABLE.assign(school=list("Aabcdefghijk")), SCHOOLS, "the same cluster?"),
    "two clusters": (LONG.assign(school=range(24)), [*AS_LONG, *SCHOOLS], "in two clusters"),
    "wrong encoding": (CSV.encode("cp1252"), ["--encoding", "utf-8"], "cannot be read as utf-8"),
}


@pytest.mark.parametrize(("content", "options", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals(tmp_path, capsys, content, options, cause):
    assert new(tmp_path / "trial", saved(tmp_path, content), "--id", "id", *options) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "trial").exists()


def test_the_decimal_mark_can_be_stated(tmp_path):
    assert cohort_of(tmp_path, saved(tmp_path, THOUSANDS), "--decimal", ",").baseline[0] == 1200


@pytest.mark.parametrize("suffix", ["xlsx", "sav", "dta"])
def test_a_damaged_file(tmp_path, capsys, suffix):
    (path := tmp_path / f"data.{suffix}").write_text(CSV, "utf-8")
    assert new(tmp_path / "trial", path) == 2
    assert "cannot be read as" in capsys.readouterr().err


def test_a_file_past_the_limit(tmp_path, capsys):
    with (path := tmp_path / "data.csv").open("wb") as file:
        file.truncate(600_000_000)
    assert new(tmp_path / "trial", path) == 2
    assert "600 MB is past the limit of 500 MB" in capsys.readouterr().err
