import shutil

import msgspec
import pandas as pd
import pytest
import yaml

from support import ROOT, edit, locked, opened, page, people, twowave
from twowave import read_result
from twowave.plans import guards, locks
from twowave.plans.locks import Lock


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
    assert [change.reason for change in locks.load(plan, Lock).amendments] == ["first", "second"]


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
    pd.testing.assert_frame_equal(new.contrasts[old.contrasts.columns], old.contrasts, rtol=1e-9)
    pd.testing.assert_frame_equal(new.audit, old.audit, rtol=1e-9)
    assert "No change in meaning" in folder.run("diff", "old/rendered", "new")
    assert old.content["conclusion"] in old._repr_html_()
    assert "Locked with twowave 0.0.1" in page(folder / "new/trial")


def test_hashes_stay_text_for_papermill():
    lock = locks.load(ROOT / "tests/format_1/plan.yaml", Lock)
    lock = msgspec.structs.replace(lock, plan_sha256="123e456", input_sha256={"a": "0123456"})
    assert '"123e456"' in locks.dumps(lock)
    assert yaml.safe_load(locks.dumps(lock))["input_sha256"] == {"a": "0123456"}


@pytest.mark.parametrize(
    ("entries", "cause"),
    [({"other.csv": "0"}, "other.csv is in the lock but is not part"), (None, "has no hash")],
)
def test_a_lock_must_pin_exactly_the_inputs(tmp_path, entries, cause):
    plan = locked(tmp_path, people())
    lock = locks.load(plan, Lock)
    inputs = lock.input_sha256 | entries if entries else {}
    with pytest.raises(ValueError, match=cause):
        guards.locked_plan(plan, msgspec.structs.replace(lock, input_sha256=inputs))


def test_data_may_change_its_line_ends_or_move_beside_the_plan(tmp_path, capsys):
    plan, data = locked(tmp_path, people()), tmp_path / "data.csv"
    content = data.read_bytes()
    data.write_bytes(content.replace(b"\n", b"\r\n"))
    assert len(opened(plan).cohort) == 40
    assert twowave("lock", plan) == 0 and "Already locked" in capsys.readouterr().out
    data.unlink()
    with pytest.raises(ValueError, match="may also be put beside the plan"):
        opened(plan)
    plan.with_name("data.csv").write_bytes(content)
    assert len(opened(plan).cohort) == 40


def test_a_parameter_cannot_stand_in_for_the_lock(tmp_path):
    plan = locked(tmp_path, people())
    edit(plan, "confidence: 0.95", "confidence: 0.5")
    with pytest.raises(ValueError, match="has changed"):
        opened(plan, plan_sha256=locks.plan_sha256(plan))
    assert twowave("lock", plan, "--reason", "looser") == 0
    with pytest.raises(ValueError, match="not those in"):
        opened(plan, amendments=[])
    assert opened(plan).provenance.locked and not opened(plan, seed=2).provenance.locked
