"""Folders that a release stored keep their verdict, scores and contrasts. Never regenerate them."""

import shutil

import pytest

from support import ROOT, Folder, opened, result, twowave

STORED = ROOT / "tests/releases/0.2.0"
PLAIN = [
    *["refitted", "groups", "spread", "logged", "clusters", "folds", "validation"],
    *["unstated", "two_values", "attached"],
]
EXACT = ("first", "second", "score", "interval", "wins", "ties", "losses")


def assert_kept(found, stored):
    assert (found["cases"], found["verdict"]) == (stored["cases"], stored["verdict"])
    assert list(found["methods"]) == list(stored["methods"])
    for name, means in stored["methods"].items():
        assert found["methods"][name] == pytest.approx(means, rel=1e-9)
    for now, then in zip(found["contrasts"], stored["contrasts"], strict=True):
        assert [now[key] for key in EXACT] == [then[key] for key in EXACT]
        for key in ("mean", "low", "high"):
            assert now[key] == pytest.approx(then[key], rel=1e-9)
    if "development" in stored:
        assert_kept(found["development"], stored["development"])
        for name, drift in stored["validation"]["drift"].items():
            assert found["validation"]["drift"][name] == pytest.approx(drift, rel=1e-6)


def stored_result(name):
    (folder,) = (STORED / name / "rendered").iterdir()
    return result(folder)


@pytest.mark.parametrize("name", PLAIN)
def test_a_locked_plan_keeps_its_figures(name):
    assert_kept(opened(STORED / name / "plan.yaml").finish().content, stored_result(name))


def test_a_plans_own_notebook_still_runs(tmp_path):
    folder = Folder(shutil.copytree(STORED / "notebook", tmp_path / "notebook"))
    folder.run("run", "plan.yaml", "--trust")
    assert_kept(result(folder / "rendered/notebook"), stored_result("notebook"))


def test_a_lock_that_awaits_outcomes_takes_them_with_no_amendment(tmp_path):
    plan = shutil.copytree(STORED / "waiting", tmp_path / "waiting") / "plan.yaml"
    shutil.copy(STORED / "attached/data.csv", plan.parent)
    assert twowave("lock", plan) == 0
    found = opened(plan).finish().content
    assert_kept(found, stored_result("attached"))
    assert found["amendments"] == []
    assert found["history"]["steps"] == stored_result("attached")["history"]["steps"]
