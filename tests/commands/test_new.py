import os
import shutil

import pytest

from support import locked, new, opened, people, twowave
from twowave.plans import plan as plans


def test_new_shows_no_outcome_and_overwrites_nothing(tmp_path, capsys):
    seen = []
    for slope in (0, 1):
        shutil.rmtree(tmp_path / "trial", ignore_errors=True)
        seen.append((locked(tmp_path, people(slope=slope)).read_text(), capsys.readouterr().out))
    assert seen[0] == seen[1]
    assert new(tmp_path / "trial", tmp_path / "data.csv") == 2
    assert "already exists" in capsys.readouterr().err


def test_it_accounts_for_every_row_and_names_a_wild_one(tmp_path, capsys):
    table = people(30).assign(site=["a"] * 26 + ["b"] * 4)
    table.loc[[0, 1], "post"], table.loc[5, "post"] = None, 5200
    plan = locked(tmp_path, table, "--where", "site=a")
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[:5] == [
        "30 rows of data",
        "- 4 left out by `where`",
        "26 people",
        "- 2 with no follow-up",
        "24 analysed",
    ]
    assert lines[5] == f"The baseline runs from {table.pre[:26].min()} to {table.pre[:26].max()}."
    assert "row 7: 'post' is 5200" in lines[6]
    assert opened(plan).finish().extra["flow"]["filtered"] == 4


def test_the_ladder_asks_what_the_baseline_adds(tmp_path):
    table = people().assign(arm=["a", "b"] * 20, age=range(20, 60), ward=list(range(8)) * 5)
    run = opened(locked(tmp_path, table, "--by", "arm", "--covariate", "age", "--cluster", "ward"))
    first, second, _ = run.pair()
    assert (first.slope, second.slope) == (0, None)
    assert (
        first.columns == second.columns == run.forecasts[run.plan.predict].columns == ["age", "arm"]
    )
    assert (run.plan.hold_out, run.plan.interval, run.plan.folds) == ("cluster", "refitted", None)


def test_a_large_cohort_gets_folds_and_groups(tmp_path):
    run = opened(locked(tmp_path, people(4001)))
    assert (run.plan.folds, run.resampled.fixed.bootstrap.units) == (20, 2000)
    assert set(run.audit_columns()["fold"]) == set(range(1, 21))


def test_data_on_another_windows_drive(tmp_path, monkeypatch):
    def no_path(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", no_path)
    assert plans.load(locked(tmp_path, people())).data.file == (tmp_path / "data.csv").as_posix()


@pytest.mark.parametrize(("key", "cases"), [("missing", 39), ("keep", 40)])
def test_a_code_added_later_stops_lock_and_the_advice_works(folder, capsys, key, cases):
    plan, table = locked(folder.path, people()), people()
    table.loc[3, "post"] = 999
    table.to_csv(folder / "data.csv", index=False)
    assert twowave("lock", plan, "--reason", "more") == 2
    assert f'`{key}: ["999"]`' in capsys.readouterr().err
    folder.edit(plan, "missing: []", f'{key}: ["999"]')
    assert twowave("lock", plan, "--reason", "more") == 0
    assert len(opened(plan).cohort) == cases


def test_a_second_by_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        new(tmp_path / "trial", tmp_path / "data.csv", "--by", "arm", "--by", "site")
    assert "--by takes one column" in capsys.readouterr().err
