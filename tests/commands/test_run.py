"""From a user's file to a report."""

import shutil

import pandas as pd
import pytest

import twowave
from support import Folder, locked, new, opened, page, people, result, scored, snapshot
from support import twowave as command

AUDIT = "rendered/shrinkage/audit.csv"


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


def test_the_report_agrees_with_the_library(hostile):
    found = twowave.read_result(hostile / "trial/rendered/trial")
    cases, bounds = found.cases, {"floor": 0, "ceiling": 100, "scale": "log"}
    options = {"columns": cases, "clusters": cases.cluster, **bounds}
    first, second = twowave.Linear(0, by="arm"), twowave.Linear(by="arm")
    expected = twowave.contrast(cases.baseline, cases.followup, first, second, seed=1, **options)
    assert found.contrasts.iloc[0][list(expected.figures())].to_dict() == expected.figures()
    raw = twowave.evaluate(cases.baseline, cases.followup, "raw", **options)
    assert found.audit["raw_crps"].tolist() == raw.crps.tolist()
    missing, everyone = found.content["missing"], people(60)
    assert (len(cases), missing["dropped"]) == (55, 5)
    assert missing["left"]["mean"] == pytest.approx(everyone["pre"][55:].mean())
    lowest = cases.baseline <= found.content["coverage_by_third"][0]["to"]
    assert found.content["coverage_by_third"][0]["coverage"]["raw"] == raw.covered[lowest].mean()
    assert "from the cases of all the other clusters" in page(found.folder)


def test_no_other_column_and_no_path_reaches_an_output(hostile):
    for name, content in snapshot(hostile / "trial").items():
        for private in ("example.org", "192.0.2.7", "email", str(hostile)):
            assert private.encode() not in content, name
        for label in ("=1+1", "quoted", "@school"):
            assert (label.encode() in content) == name.endswith("/audit.csv"), name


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
        scored(plan)
        contrasts = twowave.read_result(path / "trial/rendered/trial").contrasts
        found[unit] = contrasts.assign(**contrasts[["mean", "low", "high"]] / unit)
    for unit in (1e-9, 1e9):
        pd.testing.assert_frame_equal(found[unit], found[1], rtol=1e-9)


def test_two_plans_cannot_share_a_folder(folder):
    plan = locked(folder.path, people())
    shutil.copytree(plan.parent, folder / "copy")
    assert "would both write" in folder.refuses("run", plan, "copy/plan.yaml", "--out", "out")


@pytest.mark.parametrize("name", ["report.html", "result.json", "audit.csv"])
def test_someones_own_file_is_not_replaced(folder, name):
    plan = locked(folder.path, people())
    (folder / "out/trial").mkdir(parents=True)
    (folder / "out/trial" / name).write_text("mine")
    assert f"{name} was not written by this plan" in folder.refuses("run", plan, "--out", "out")


def test_only_a_plans_own_locked_result_is_replaced(folder):
    plan, out = locked(folder.path, people()), folder / "trial/rendered"
    scored(plan)
    assert "holds the locked result" in folder.refuses("run", plan, "--seed", 5, "--out", out)
    (folder / "b").mkdir()
    for options in ([], ["--title", "Another"]):  # the same plan on other data; another plan
        shutil.rmtree(folder / "b/trial", ignore_errors=True)
        other = locked(folder / "b", people(seed=1), *options)
        assert "choose another --out" in folder.refuses("run", other, "--out", out)
    folder.edit(plan, "seed: 1", "seed: 2")
    assert command("lock", plan, "--reason", "another seed") == 0
    assert scored(plan).seed == result(out / "trial")["settings"]["seed"] == 2


def test_the_study_is_not_run_over_a_users_folder(folder):
    plan = locked(folder.path, people())
    assert "twowave run plan.yaml" in Folder(plan.parent).refuses("run")
    (folder / "rendered").mkdir()
    (folder / "rendered/index.html").write_text("mine")
    assert "index.html exists" in folder.refuses("run")


def test_the_earlier_verdict_is_kept_wherever_the_result_was(folder):
    plan = locked(folder.path, people(slope=1))
    opened(plan, out=folder / "elsewhere").finish()
    folder.edit(plan, "seed: 1", "seed: 2")
    assert command("lock", plan, "--reason", "another seed") == 0
    folder.run("run", plan, "--out", "elsewhere")
    assert result(folder / "elsewhere/trial")["amendments"][0]["earlier_verdict"] == "second_better"
    folder.run("run", plan, "--out", "elsewhere", "--check")


def test_check_names_what_is_stale_and_writes_nothing(project):
    project.edit("rendered/index.html", "1.01", "2.01")
    (project / AUDIT).unlink()
    (project / "rendered/left-over.html").touch()
    before = snapshot(project.path)
    lines = project.run("run", "--check", status=1).splitlines()
    assert [line.split("rendered/")[1] for line in lines if line.startswith("  ")] == [
        "shrinkage/audit.csv is missing",
        "index.html differs",
        "left-over.html is not an output",
    ]
    assert snapshot(project.path) == before


def test_a_plans_result_does_not_make_a_page_beside_it_the_plans(folder):
    scored(plan := locked(folder.path, people()))
    (plan.parent / "rendered/trial/report.html").write_text("mine")
    assert "report.html was not written by this plan" in folder.refuses("run", plan)


def test_each_caveat_is_printed_after_the_verdict(folder):
    people().to_csv(folder / "data.csv", index=False)
    assert new(folder / "trial", folder / "data.csv") == 0
    folder.edit("trial/plan.yaml", "seed: 1", "seed: 1\ntie: 0.5")
    assert command("lock", folder / "trial/plan.yaml") == 0
    _, verdict, *after = folder.run("run", "trial/plan.yaml").splitlines()
    caveats = result(folder / "trial/rendered/trial")["caveats"]
    assert caveats and "->" in verdict and [line.strip() for line in after] == caveats


@pytest.mark.parametrize("step", [twowave.lock, twowave.run])
def test_a_file_that_cannot_be_read_is_a_value_error(tmp_path, monkeypatch, step):
    def denied(path, *_, **__):
        raise PermissionError(13, "Permission denied", str(path))

    plan = locked(tmp_path, people())
    monkeypatch.setattr(type(plan), "read_text", denied)
    with pytest.raises(ValueError, match=r"plan\.yaml: Permission denied"):
        step(plan)
