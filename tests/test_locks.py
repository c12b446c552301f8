import shutil

import msgspec
import nbformat
import pandas as pd
import pytest
import yaml

from support import RENDERED, ROOT, locked, page, people, result, twowave
from twowave import read_result
from twowave.errors import Refusal
from twowave.plans import locks
from twowave.plans import plan as plans

PLAN = "params/shrinkage/plan.yaml"
SCORES = "lib/twowave/core/scores.py"


def test_prose_outputs_metadata_and_line_ends_are_free_to_change(project):
    with project.notebook("3_shrinkage.ipynb") as notebook:
        notebook.metadata.kernelspec.name = "not-installed"
        notebook.cells[2].source += " One more sentence."
        notebook.cells[3].execution_count = 7
        notebook.cells[3].outputs = [nbformat.v4.new_output("display_data", {"text/plain": "old"})]
        notebook.cells.append(nbformat.v4.new_code_cell(""))
    for name in (PLAN, SCORES):
        (project / name).write_bytes((project / name).read_bytes().replace(b"\n", b"\r\n"))
    project.run("run", PLAN, "--out", "fresh")
    old, new = (page(out / "shrinkage").splitlines() for out in (RENDERED, project / "fresh"))
    changed = [line for line, before in zip(new, old, strict=True) if line != before]
    assert len(changed) == 1 and "One more sentence." in changed[0]


def test_changed_code_is_pinned_if_it_reproduces(project):
    project.edit(SCORES, "2 * loss", "2.0 * loss")
    project.run("lock", PLAN)
    assert "Already locked" in project.run("lock", PLAN)
    project.run("run", "params/persistence/plan.yaml")
    assert result(project / "rendered/persistence")["hashes"][SCORES] == locks.file_sha256(
        project / SCORES
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("lib/twowave/core/scores.py", "round(2 /", "round(3 /", "audit.csv does"),
        (
            "lib/twowave/core/intervals/resampling.py",
            "random.Random(seed).get",
            "random.Random(1).get",
            "figures",
        ),
    ],
)
def test_no_reason_pins_code_that_changes_a_result(project, file, old, new, cause):
    project.edit(file, old, new)
    project.edit(PLAN, "level: 0.8", "level: 0.80")
    message = project.refuses("lock", PLAN, "--reason", "please")
    assert cause in message and "not reproduce" in message


def test_an_amendment_needs_a_reason_and_shows_downstream(project):
    plan = "params/decomposition/plan.yaml"
    project.edit(plan, "seed: 20261002", "seed: 7")
    assert "--reason" in project.refuses("lock", plan, "--reason", " ")
    assert "name it" in project.refuses("lock", PLAN, "--reason", "the wrong plan")
    project.run("lock", plan, "--reason", "A <new> seed")
    project.run("run", PLAN)
    for name in ("decomposition", "shrinkage"):
        assert "A &lt;new&gt; seed" in page(project / "rendered" / name).split("</header>")[0]
    assert result(project / "rendered/decomposition")["locked_run"]


@pytest.mark.parametrize(("file", "old"), [("trial/plan.yaml", "seed: 1"), ("data.csv", "001,5")])
def test_a_users_plan_and_data_are_pinned(folder, file, old):
    plan = locked(folder.path, people())
    folder.edit(file, old, old[:-1] + "4")
    assert f"{file.split('/')[-1]} has changed" in folder.refuses("run", plan)
    assert "has changed" in folder.refuses("predict", plan, "data.csv")
    assert "--reason" in folder.refuses("lock", plan)
    assert twowave("lock", plan, "--reason", "first") == 0
    folder.edit("trial/plan.yaml", "level: 0.8", "level: 0.9")
    assert twowave("lock", plan, "--reason", "second") == 0
    assert [change.reason for change in locks.load(plan).amendments] == ["first", "second"]


def test_an_unlocked_plan_does_not_run(folder):
    plan = locked(folder.path, people())
    locks.beside(plan).unlink()
    assert "not locked yet" in folder.refuses("run", plan)


def test_a_plan_stored_in_format_1_still_runs_and_agrees(folder):
    """tests/format_1 is never regenerated: it stands for what users have stored.

    Its lock was edited to name another version, which must be recorded and not enforced.
    """
    shutil.copytree(ROOT / "tests/format_1", folder / "old")
    folder.run("run", "old/plan.yaml", "--out", "new")
    old, new = read_result(folder / "old/rendered/trial"), read_result(folder / "new/trial")
    assert new.verdict == old.verdict
    pd.testing.assert_frame_equal(new.contrasts, old.contrasts, rtol=1e-9)
    pd.testing.assert_frame_equal(new.audit, old.audit, rtol=1e-9)
    assert old.content["conclusion"] in old._repr_html_()
    assert "Locked with twowave 0.0.1" in page(folder / "new/trial")


def test_hashes_stay_text_for_papermill():
    lock = locks.load(ROOT / PLAN)
    lock = msgspec.structs.replace(lock, plan_sha256="123e456", input_sha256={"a": "0123456"})
    assert '"123e456"' in locks.dumps(lock)
    assert yaml.safe_load(locks.dumps(lock))["input_sha256"] == {"a": "0123456"}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("floor:", "flor:", "unknown key `flor`. Did you mean 'floor'"),
        ("seed: 1", "seed: 1\nseed: 2", "seed is set twice"),
        ("seed: 1", "seed: one", "`seed`"),
        ("seed: 1", "seed: [", "line"),
        ("format_version: 1", "format_version: 2", "upgrade"),
        ('name: "trial"', 'name: "../up"', "name becomes a folder"),
        ("role: secondary", "role: primary", "exactly one"),
        ("[raw, additive, linear]", "[raw, linear]", "additive, which is not under forecasts"),
        ("floor: null", "floor: nan", "must be finite"),
        ("level: 0.8", "level: 80", "`level`"),
    ],
)
def test_a_bad_plan(folder, old, new, cause):
    plan = locked(folder.path, people())
    folder.edit(plan, old, new)
    with pytest.raises(Refusal, match=cause):
        plans.load(plan)


def test_yaml_does_not_retype_what_people_write(folder):
    plan = locked(folder.path, people())
    folder.edit(plan, "floor: null", "floor: 1e-9")
    folder.edit(plan, "missing: []", "missing: [-99, 007, no]")
    assert (plans.load(plan).floor, plans.load(plan).data.missing) == (1e-9, ["-99", "007", "no"])
