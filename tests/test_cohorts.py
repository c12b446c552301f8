"""From a user's file to a report, and on to predictions."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest

import definitions
import twowave
from support import Folder, locked, new, page, people, result, snapshot
from support import twowave as command


@pytest.mark.parametrize(
    ("slope", "primary", "verdict", "words"),
    [
        (1, "linear", "second_better", "Linear is better"),
        (0, "linear", "not_separated", "Not separated"),
        (-0.5, "additive", "first_better", "Raw is better"),
    ],
)
def test_each_verdict_reaches_the_page(folder, slope, primary, verdict, words):
    people(80, slope).to_csv(folder / "data.csv", index=False)
    assert new(folder / "trial", folder / "data.csv") == 0
    folder.edit("trial/plan.yaml", "role: primary", "role: secondary")
    contrast = f"first: raw, second: {primary}, score: crps, role: "
    folder.edit("trial/plan.yaml", contrast + "secondary", contrast + "primary")
    assert command("lock", folder / "trial/plan.yaml") == 0
    assert words.lower() in folder.run("run", "trial/plan.yaml")
    assert result(folder / "trial/rendered/trial")["verdict"] == verdict
    assert words in page(folder / "trial/rendered/trial").split("</header>")[0]


def test_new_shows_no_outcome_and_overwrites_nothing(tmp_path, capsys):
    seen = []
    for slope in (0, 1):
        shutil.rmtree(tmp_path / "trial", ignore_errors=True)
        seen.append((locked(tmp_path, people(slope=slope)).read_text(), capsys.readouterr().out))
    assert seen[0] == seen[1]
    assert new(tmp_path / "trial", tmp_path / "data.csv") == 2
    assert "already exists" in capsys.readouterr().err


def test_the_report_agrees_with_the_library(hostile):
    found = twowave.read_result(hostile / "trial/rendered/trial")
    cases, bounds = found.cases, {"floor": 0, "ceiling": 100, "scale": "log"}
    raw, linear = (
        twowave.evaluate(cases.baseline, cases.followup, name, **bounds)
        for name in ("raw", "linear")
    )
    expected = twowave.compare(raw.crps, linear.crps, seed=1, clusters=cases.cluster).figures()
    assert found.contrasts.iloc[0][list(expected)].to_dict() == expected
    assert found.audit["linear_crps"].tolist() == linear.crps.tolist()
    missing, everyone = found.content["missing"], people(60)
    assert (len(cases), missing["dropped"]) == (55, 5)
    assert missing["left"]["mean"] == pytest.approx(everyone["pre"][55:].mean())
    lowest = cases.baseline <= found.content["coverage_by_third"][0]["to"]
    assert found.content["coverage_by_third"][0]["coverage"]["raw"] == raw.covered[lowest].mean()
    assert "The fold is still every other case" in page(found.folder)


def test_no_other_column_and_no_path_reaches_an_output(hostile):
    for name, content in snapshot(hostile / "trial").items():
        for private in ("example.org", "192.0.2.7", "email", str(hostile)):
            assert private.encode() not in content, name


def test_labels_stay_text_in_a_spreadsheet_and_come_back_whole(hostile):
    folder = hostile / "trial/rendered/trial"
    written = pd.read_csv(folder / "audit.csv", dtype=str, na_filter=False)
    assert not written[["id", "cluster"]].stack().str.match("[=+@-]").any()
    given = pd.read_csv(hostile / "data.csv", dtype=str, na_filter=False)["id"]
    assert twowave.read_result(folder).audit["id"].tolist() == given[:55].tolist()


def test_a_moved_project_is_up_to_date_and_its_notebook_is_left_alone(hostile, tmp_path):
    moved = Folder(shutil.copytree(hostile, tmp_path / "elsewhere"))
    (moved / "data.csv").rename(moved / "trial/data.csv")
    notebook = "trial/rendered/trial/explore.ipynb"
    moved.run("--to", "notebook", "--execute", "--inplace", notebook, module="nbconvert")
    assert "<table" in (moved / notebook).read_text("utf-8")
    before = snapshot(moved.path)
    (moved / "trial/rendered/trial-sensitivity/result.json").unlink()
    moved.run("run", "trial/plan.yaml")
    assert snapshot(moved.path) == before


def test_the_unit_changes_no_count_or_verdict(tmp_path):
    whole, found = people().round(), {}
    for unit in (1e-9, 1, 1e9):
        (path := tmp_path / str(unit)).mkdir()
        plan = locked(path, whole.assign(pre=whole.pre * unit, post=whole.post * unit))
        Folder(path).run("run", plan)
        contrasts = twowave.read_result(path / "trial/rendered/trial").contrasts
        found[unit] = contrasts.assign(**contrasts[["mean", "low", "high"]] / unit)
    for unit in (1e-9, 1e9):
        pd.testing.assert_frame_equal(found[unit], found[1], rtol=1e-9)


def test_predict(tmp_path, capsys):
    table = people()
    plan = locked(tmp_path, table, "--ceiling", 80, "--missing", -99)
    (file := tmp_path / "new.csv").write_text("ID;Pre;email\n007;79,5;a@example.org\n=2;-99;\n")
    capsys.readouterr()
    assert command("predict", plan, file) == 0
    found = pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"id": str})
    values = definitions.forecast(table.pre, table.post, "linear", 79.5, ceiling=80)
    expected = [[definitions.quantile(values, p) for p in (0.5, 0.1, 0.9)], [np.nan] * 3]
    np.testing.assert_allclose(found[["median", "lower", "upper"]], expected)
    assert found["id"].tolist() == ["007", "'=2"] and "email" not in found


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("pre\n81\n", [], "above the ceiling"),
        ("pre\n-99\n", [], "--missing -99"),
        ("before\n50\n", [], "no column 'pre'"),
        ("pre\n50\n", ["--forecast", "best"], "can predict with"),
        ("pre\n50\n", ["--out", "data.csv"], "which is an input"),
    ],
)
def test_predict_refusals(folder, content, options, cause):
    plan = locked(folder.path, people(), "--ceiling", 80)
    (folder / "new.csv").write_text(content)
    assert cause in folder.refuses("predict", plan, "new.csv", *options)


def test_predict_under_a_study_plan(project):
    (project / "new.csv").write_text("words\n100\n")
    arguments = [
        "params/shrinkage/plan.yaml",
        "new.csv",
        "--baseline",
        "words",
        "--forecast",
        "raw",
    ]
    assert "1,100.0,raw,86.0,21.0," in project.run("predict", *arguments)


def test_two_plans_cannot_share_a_folder(folder):
    plan = locked(folder.path, people())
    shutil.copytree(plan.parent, folder / "copy")
    assert "would both write" in folder.refuses("run", plan, "copy/plan.yaml", "--out", "out")
