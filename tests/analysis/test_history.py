"""Locking before the outcomes, amending after them, and losing the lock."""

import shutil

import numpy as np
import pandas as pd
import pytest

from support import ROOT, edit, locked, new, opened, people, scored, twowave, words
from twowave.display import panels, paper, provenance
from twowave.plans import locks
from twowave.results import ownership

TABLE = people(50).assign(age=range(20, 70))
PRIMARY = "first: raw, second: linear, score: crps, role: "
OTHER = "first: raw, second: additive, score: crps, role: "


def waiting(tmp_path):
    return locked(tmp_path, TABLE[:40].assign(post=None), "--covariate", "age")


def test_outcomes_attach_without_a_reason_however_the_file_was_saved(tmp_path, capsys):
    plan = waiting(tmp_path)
    statement = plan.with_name("statement.html").read_text("utf-8")
    assert locks.plan_sha256(plan) in statement and "40 baselines and no outcomes" in statement
    assert twowave("run", plan) == 2 and "is waiting for the outcomes" in capsys.readouterr().err

    resaved = TABLE[::-1].assign(id=TABLE["id"].astype(int), note="new")
    resaved.to_csv(tmp_path / "data.csv", index=False, sep=";", decimal=",")
    assert twowave("lock", plan) == 0
    run = opened(plan)
    assert (len(run.cohort), run.result.amendments) == (50, [])
    assert "rows in another order" in words(panels.summary(run))
    order = words(provenance.order(run))
    assert order.index("no outcomes") < order.index("enrolled since the step before: 10")
    assert "Only a deposit" in order
    assert plan.with_name("statement.html").read_text("utf-8") == statement


def test_the_file_may_come_under_another_name_and_format(tmp_path):
    plan = waiting(tmp_path)
    TABLE.to_excel(tmp_path / "final.xlsx", index=False)
    deposited = locks.plan_sha256(plan)
    edit(plan, "data.csv", "final.xlsx")
    assert twowave("lock", plan) == 0 and opened(plan).result.amendments == []
    assert f"data.file changed. Until then the plan's SHA-256 was {deposited}" in words(
        provenance.order(opened(plan))
    )


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE.assign(pre=TABLE.pre.mask(TABLE.index == 3, 50)), "1 changed in value and 0 went"),
        (TABLE.assign(age=TABLE.age.mask(TABLE.index < 2, 44)), "2 changed in value and 0 went"),
        (TABLE[3:], "0 changed in value and 3 went"),
    ],
)
def test_a_change_to_what_was_pinned_needs_a_reason(tmp_path, capsys, table, cause):
    plan = waiting(tmp_path)
    table.to_csv(tmp_path / "data.csv", index=False)
    assert twowave("lock", plan) == 2 and cause in capsys.readouterr().err
    assert twowave("lock", plan, "--reason", "corrected") == 0
    assert "Amended. The author's reason: “corrected.”" in words(panels.summary(opened(plan)))


def test_no_edit_to_the_plan_slips_in_with_the_outcomes(tmp_path):
    plan = waiting(tmp_path)
    TABLE.to_csv(tmp_path / "data.csv", index=False)
    edit(plan, "confidence: 0.95", "confidence: 0.8")
    assert twowave("lock", plan) == 2


def test_without_the_private_file_nothing_is_taken_on_trust(tmp_path, capsys):
    plan = waiting(tmp_path)
    TABLE.to_csv(tmp_path / "data.csv", index=False)
    plan.with_name("lock.private.npz").unlink()
    assert twowave("lock", plan) == 2 and "is not there to show how" in capsys.readouterr().err


def test_a_plan_can_be_locked_with_no_data_at_all(tmp_path):
    data, plan = tmp_path / "data.csv", tmp_path / "trial/plan.yaml"
    assert new(plan.parent, data) == 2
    assert new(plan.parent, data, "--later", "--id", "id") == twowave("lock", plan) == 0
    for table in (TABLE[:30].drop(columns="post"), TABLE):
        assert twowave("run", plan) == 2
        table.to_csv(data, index=False)
        assert twowave("lock", plan) == 0
    assert len(opened(plan).provenance.lock.history.steps) == 3


def test_a_swapped_primary_contrast_is_shown_beside_the_verdict(tmp_path):
    plan = locked(tmp_path, people(60, 0.5))
    scored(plan)
    swap_primary(plan)
    assert twowave("lock", plan, "--reason", "Tidied the plan.") == 0
    run = opened(plan)
    (amendment,) = run.finish().content["amendments"]
    swap = {
        "key": "primary contrast",
        "old": "raw − linear in crps",
        "new": "raw − additive in crps",
    }
    assert swap in amendment["changes"] and amendment["earlier_verdict"] == "second_better"
    top = words(panels.summary(run))
    assert "primary amended" in top and "amended after a result was seen" in top
    for said in (top, words(paper.paragraphs(run))):
        assert "was raw − linear in CRPS, and is now raw − additive in CRPS" in said
        assert "raw − linear, with the verdict “linear is better”" in said
    assert "whole cases.amended" in words(provenance.planned(run))
    assert run.provenance.hash_checks()[0].name == "The plan is as last amended"


def test_a_change_of_wording_is_listed_but_not_beside_the_verdict(tmp_path):
    plan = locked(tmp_path, people())
    edit(plan, 'title: "', 'title: "New: ')
    assert twowave("lock", plan, "--reason", "A better title") == 0
    run = opened(plan)
    assert "Amended" not in panels.summary(run)
    assert "is now “New: Forecasting" in words(provenance.planned(run))
    assert words(provenance.planned(run)).count("as planned") == 4


def test_an_amendment_to_the_data_counts_cases_and_the_lock_names_none(tmp_path):
    named = TABLE.assign(id="patient" + TABLE["id"])
    plan = locked(tmp_path, named[:45])
    named[2:].assign(post=named.post.mask(named.index == 9, 44.44)).to_csv(tmp_path / "data.csv")
    assert twowave("lock", plan, "--reason", "cleaned") == 0
    assert opened(plan).result.amendments[0]["cases"] == {"came": 5, "went": 2, "changed": 1}
    assert not any(b"patient" in path.read_bytes() for path in plan.parent.iterdir())


def test_the_old_values_of_a_first_release_lock_are_unknown(tmp_path):
    plan = shutil.copytree(ROOT / "tests/format_1", tmp_path / "old") / "plan.yaml"
    edit(plan, "floor: 0.0", "floor: 1")
    assert twowave("lock", plan, "--reason", "a floor") == 0
    run = scored(plan)
    assert "old values are unknown" in panels.summary(run)
    assert run.result.amendments[0]["earlier_verdict"] == "second_better"
    assert "as planned</b>" not in provenance.planned(run)


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("record", ["result", "private file"])
def test_history_outlives_the_lock_file(tmp_path, renamed, record):
    def lose_the_lock():
        locks.beside(plan).unlink()
        if record == "result":
            locks.beside(plan, locks.PRIVATE).unlink()
        else:
            shutil.rmtree(plan.parent / "rendered", ignore_errors=True)

    plan = locked(tmp_path, people())
    edit(plan, "seed: 1", "seed: 2")
    assert twowave("lock", plan, "--reason", "first") == 0
    before = scored(plan).provenance.lock
    lose_the_lock()
    assert twowave("lock", plan) == 0 and opened(plan).provenance.lock == before

    lose_the_lock()
    edit(plan, *(('name: "trial"', "name: other") if renamed else ("seed: 2", "seed: 3")))
    assert twowave("lock", plan) == 2
    assert twowave("lock", plan, "--reason", "second") == 0
    assert [amendment["reason"] for amendment in scored(plan).result.amendments] == [
        "first",
        "second",
    ]


def test_a_fresh_lock_cannot_replace_an_amended_result_elsewhere(tmp_path):
    plan = locked(tmp_path, people())
    edit(plan, "seed: 1", "seed: 2")
    assert twowave("lock", plan, "--reason", "first") == 0
    opened(plan, out=tmp_path / "out").finish()
    locks.beside(plan).unlink()
    locks.beside(plan, locks.PRIVATE).unlink()
    assert twowave("lock", plan) == 0
    with pytest.raises(ValueError, match="amendments that this lock does not record"):
        opened(plan, out=tmp_path / "out").finish()


def test_validation_data_may_arrive_later(tmp_path, capsys):
    TABLE.to_csv(tmp_path / "data.csv", index=False)
    assert new(tmp_path / "trial", tmp_path / "data.csv", "--id", "id") == 0
    edit(
        plan := tmp_path / "trial/plan.yaml",
        "seed: 1",
        "seed: 1\nvalidation: {file: b.csv, later: true}",
    )
    assert twowave("lock", plan) == 0 and twowave("run", plan) == 2
    assert "validation cohort's outcomes" in capsys.readouterr().err
    people(30, seed=1).to_csv(plan.with_name("b.csv"), sep=";")
    pd.concat([TABLE, people(51)[50:]]).to_csv(tmp_path / "data.csv", index=False)
    assert twowave("lock", plan) == 2  # the development cohort grew as well
    TABLE.to_csv(tmp_path / "data.csv", index=False)
    assert twowave("lock", plan) == 0 and len(opened(plan).cohort) == 30


def swap_primary(plan):
    edit(plan, PRIMARY + "primary", PRIMARY + "secondary")
    edit(plan, OTHER + "secondary", OTHER + "primary")


def test_every_amendment_since_the_last_result_gives_that_results_verdict(tmp_path):
    plan = locked(tmp_path, people(60, 0.5))
    scored(plan)
    edit(plan, 'title: "', 'title: "New: ')
    assert twowave("lock", plan, "--reason", "A better title") == 0
    swap_primary(plan)
    people(60, 0.5)[:-1].to_csv(tmp_path / "data.csv", index=False)
    assert twowave("lock", plan, "--reason", "Tidied") == 0
    top = words(panels.summary(opened(plan)))
    assert top.count("after a result: raw − linear, with the verdict “linear is better”") == 2


@pytest.mark.parametrize("override", ["missing: []", "where: {}", "id: null"])
def test_an_empty_override_for_validation_is_a_change(tmp_path, override):
    people(30, seed=1).to_csv(tmp_path / "b.csv", index=False)
    plan = locked(tmp_path, TABLE, "--missing", 0)
    edit(plan, "seed: 1", "seed: 1\nvalidation: {file: ../b.csv}")
    assert twowave("lock", plan, "--reason", "added") == 0
    edit(plan, "b.csv}", f"b.csv, {override}}}")
    assert twowave("lock", plan, "--reason", "Tidied") == 0
    last = opened(plan).result.amendments[-1]
    assert last["can_move_verdict"]
    assert [c["key"] for c in last["changes"]] == [f"validation.{override.split(':')[0]}"]


def test_a_dropped_validation_cohort_is_counted(tmp_path):
    people(30, seed=1).to_csv(tmp_path / "b.csv", index=False)
    plan, block = locked(tmp_path, TABLE), "\nvalidation: {file: ../b.csv}"
    edit(plan, "seed: 1", "seed: 1" + block)
    assert twowave("lock", plan, "--reason", "added") == 0
    scored(plan)
    folder = plan.parent / "rendered/trial"
    assert ownership.outdated(folder, [folder / "audit.csv"]) == [folder / "development.csv"]
    edit(plan, block, "")
    assert twowave("lock", plan, "--reason", "dropped") == 0
    counts = [
        (a["cases"]["came"], a["cases"]["went"]) for a in opened(plan).result.amendments[1::2]
    ]
    assert counts == [(30, 0), (0, 30)]


@pytest.mark.parametrize("blind_at_first", [False, True])
def test_outcomes_once_seen_cannot_be_unseen(tmp_path, blind_at_first):
    plan = locked(tmp_path, TABLE.assign(post=None) if blind_at_first else TABLE)
    TABLE.to_csv(tmp_path / "data.csv", index=False)
    assert twowave("lock", plan) == 0
    TABLE.assign(post=None).to_csv(tmp_path / "data.csv", index=False)
    assert twowave("lock", plan, "--reason", "blanked") == 0
    swap_primary(plan)
    assert twowave("lock", plan, "--reason", "Tidied") == 0
    assert "before any outcome" not in locks.beside(plan).read_text("utf-8")


def test_an_amendment_before_the_outcomes_says_so(tmp_path):
    edit(plan := waiting(tmp_path), "seed: 1", "seed: 2")
    assert twowave("lock", plan, "--reason", "A reviewer asked") == 0
    assert "before any outcome" in locks.beside(plan).read_text("utf-8")


def test_a_lost_lock_keeps_the_reason_and_a_later_name(tmp_path):
    plan = locked(tmp_path, people())
    first = plan.read_text("utf-8")
    scored(plan)
    locks.beside(plan).unlink()
    assert twowave("lock", plan, "--reason", "lost it") == 0
    assert "Note: lost it" in words(provenance.order(opened(plan)))
    edit(plan, 'name: "trial"', "name: other")
    assert twowave("lock", plan, "--reason", "renamed") == 0
    scored(plan)
    plan.write_text(first, "utf-8")
    locks.beside(plan).unlink()
    assert twowave("lock", plan) == 2


def test_a_statement_outlives_the_lock_and_is_checked(tmp_path, capsys):
    plan = waiting(tmp_path)
    statement = plan.with_name("statement.html")
    for status in ("agrees", "DIFFERS"):
        twowave("check", plan)
        assert f"{status:<14} {statement}" in capsys.readouterr().out
        edit(statement, "</body>", "More.</body>")
    locks.beside(plan).unlink()
    edit(plan, "seed: 1", "seed: 2")
    assert twowave("lock", plan) == 2 and "whose lock is gone" in capsys.readouterr().err


def test_two_files_of_one_name_are_counted_apart(tmp_path):
    (second := tmp_path / "later/data.csv").parent.mkdir()
    people(30, seed=1).to_csv(second, index=False)
    plan = locked(tmp_path, TABLE)
    edit(plan, "seed: 1", "seed: 1\nvalidation: {file: ../later/data.csv}")
    assert twowave("lock", plan, "--reason", "added") == 0
    TABLE[2:].to_csv(tmp_path / "data.csv", index=False)
    people(30, seed=1)[5:].to_csv(second, index=False)
    assert twowave("lock", plan, "--reason", "cleaned") == 0
    assert [amendment["cases"]["went"] for amendment in opened(plan).result.amendments[-2:]] == [
        2,
        5,
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [("seed: 1", "seed: 2"), ("floor: 0", "floor: 1"), ("confidence: 0.95", "confidence: 0.9")],
)
def test_each_key_of_the_analysis_can_move_the_verdict(tmp_path, old, new):
    edit(plan := locked(tmp_path, TABLE, "--floor", 0), old, new)
    assert twowave("lock", plan, "--reason", "Tidied") == 0
    assert locks.load(plan, locks.Lock).amendments[0].can_move_verdict


@pytest.mark.parametrize(
    ("table", "changed", "moves"),
    [
        (TABLE[::-1], 0, True),
        (TABLE.assign(post=TABLE.post * (1 + 1e-11)), 50, True),
        (TABLE.assign(post=TABLE.post * (1 + 1e-15), unused=1), 0, False),
    ],
    ids=["reordered", "nudged", "saved again"],
)
def test_data_is_harmless_only_with_the_same_values_in_order(tmp_path, table, changed, moves):
    plan = locked(tmp_path, TABLE)
    table.to_csv(tmp_path / "data.csv", index=False)
    assert twowave("lock", plan, "--reason", "Exported again") == 0
    (amendment,) = locks.load(plan, locks.Lock).amendments
    assert (amendment.cases["changed"], amendment.can_move_verdict) == (changed, moves)


@pytest.mark.parametrize("keys", ["skip_rows: 8", 'skip_rows: 8\n  separator: ";"', "sheet: some"])
def test_a_reading_key_that_drops_new_cases_is_an_amendment(tmp_path, capsys, keys):
    plan, table = waiting(tmp_path), pd.concat([TABLE[42:], TABLE[:42]])
    table.to_csv(tmp_path / "data.csv", index=False, sep=";" if "separator" in keys else ",")
    if "sheet" in keys:
        with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
            TABLE[:40].assign(post=None).to_excel(book, sheet_name="all", index=False)
        edit(plan, 'data.csv"', 'data.xlsx"\n  sheet: all')
        assert twowave("lock", plan) == 0
        with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
            table.to_excel(book, sheet_name="all", index=False)
            table[8:].to_excel(book, sheet_name="some", index=False)
        edit(plan, "\n  sheet: all", "")
    edit(
        plan,
        '  baseline: "pre"\n  followup: "post"\n  id',
        f'  {keys}\n  baseline: "pre"\n  followup: "post"\n  id',
    )
    assert twowave("lock", plan) == 2 and "0 changed in value and 8 went" in capsys.readouterr().err
    assert twowave("lock", plan, "--reason", "Tidied") == 0
    counted = locks.load(plan, locks.Lock).amendments[-1]
    assert counted.cases == {"came": 2, "went": 8, "changed": 0} and counted.can_move_verdict


def test_new_cases_above_a_second_header_are_counted(tmp_path, capsys):
    plan = waiting(tmp_path)
    stacked = TABLE[42:].to_csv(index=False) + TABLE[:42].to_csv(index=False)
    (tmp_path / "data.csv").write_text(stacked)
    edit(plan, '  id: "id"', '  id: "id"\n  header_row: 10')
    assert twowave("lock", plan) == 2 and "0 changed in value and 8 went" in capsys.readouterr().err


def test_a_plan_keeps_its_history_under_another_file_name(tmp_path):
    plan = locked(tmp_path, TABLE).rename(tmp_path / "trial/b.yaml")
    edit(plan, "confidence: 0.95", "confidence: 0.8")
    assert twowave("lock", plan) == 2 and twowave("lock", plan, "--reason", "Looser") == 0
    assert [c.key for c in locks.load(plan, locks.Lock).amendments[0].changes] == ["confidence"]


def test_awaiting_outcomes_is_no_fault_to_check_and_the_same_order_no_caution(tmp_path):
    plan = waiting(tmp_path)
    assert twowave("check", plan) == 0
    pd.concat([TABLE[40:], TABLE[:40]]).to_csv(tmp_path / "data.csv", index=False)
    assert twowave("lock", plan) == 0 and not opened(plan).provenance.cautions


def test_skipping_a_second_header_is_no_amendment(tmp_path):
    plan, units = waiting(tmp_path), pd.DataFrame([["who", "kg", "kg", "y"]], columns=TABLE.columns)
    pd.concat([units, TABLE]).to_csv(tmp_path / "data.csv", index=False)
    edit(plan, '  id: "id"', '  id: "id"\n  skip_rows: 1')
    assert twowave("lock", plan) == 0 and not locks.load(plan, locks.Lock).amendments


def test_the_lock_that_attaches_outcomes_screens_them(tmp_path, capsys):
    plan = waiting(tmp_path)
    TABLE.assign(post=TABLE.post.mask(TABLE.index == 4, -96)).to_csv(tmp_path / "data.csv")
    assert twowave("lock", plan) == 2 and "-96" in capsys.readouterr().err
    TABLE.assign(post=TABLE.post.mask(TABLE.index == 4, 5432)).to_csv(tmp_path / "data.csv")
    assert twowave("lock", plan) == 0
    assert "row 6: 'post' is 5432, far above" in capsys.readouterr().out


@pytest.mark.parametrize("left", [locks.STATEMENT, locks.PRIVATE])
def test_whatever_an_earlier_releases_lost_lock_left_asks_for_a_reason(tmp_path, left):
    for name in ("plan.yaml", "data.csv", left):
        shutil.copy(ROOT / "tests/releases/0.2.0/waiting" / name, tmp_path)
    edit(plan := tmp_path / "plan.yaml", "confidence: 0.95", "confidence: 0.8")
    assert twowave("lock", plan) == 2
    assert twowave("lock", plan, "--reason", "Lost it") == 0
    amendment = locks.load(plan, locks.Lock).amendments[0]
    known = [locks.Change("confidence", "0.95", "0.8")] if left == locks.STATEMENT else None
    assert (amendment.changes, amendment.can_move_verdict) == (known, True)


def test_a_lock_with_no_data_needs_no_private_file_from_any_platform(tmp_path):
    data, plan = tmp_path / "data.csv", tmp_path / "trial/plan.yaml"
    assert new(plan.parent, data, "--later", "--id", "id") == twowave("lock", plan) == 0
    lock = locks.load(plan, locks.Lock).with_history(cases_sha256="as on Windows")
    locks.beside(plan).write_text(locks.dumps(lock), "utf-8")
    TABLE.to_csv(data, index=False)
    assert twowave("lock", plan) == 0


def test_a_private_file_that_holds_objects_is_refused(tmp_path, capsys):
    plan = waiting(tmp_path)
    before = locks.file_sha256(private := locks.beside(plan, locks.PRIVATE))
    np.savez(private, np.array(["data/id"]), np.array([{}], object))
    edit(locks.beside(plan), before, locks.file_sha256(private))
    TABLE.to_csv(tmp_path / "data.csv", index=False)
    for command in ("lock", "check"):
        assert twowave(command, plan) == 2 and "holds objects" in capsys.readouterr().err
