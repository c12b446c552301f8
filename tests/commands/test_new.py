import os
import shutil

import numpy as np
import pandas as pd
import pytest

import twowave as library
from support import locked, new, opened, people, twowave
from twowave.analysis import findings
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
    first, second = run.pair().both
    assert (first.slope, second.slope) == (0, None)
    assert first.columns == second.columns == run.forecasts["ordinal"].columns == ["age", "arm"]
    assert (run.plan.hold_out, run.plan.interval, run.plan.folds) == ("cluster", "refitted", None)


def test_a_large_cohort_gets_folds_and_groups(tmp_path):
    run = opened(locked(tmp_path, people(4001)))
    assert (run.plan.folds, run.resampled.fixed.bootstrap.units) == (20, 2000)
    assert set(findings.audit_columns(run)["fold"]) == set(range(1, 21))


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
    assert new(tmp_path / "trial", tmp_path / "data.csv", "--by", "arm", "--by", "site") == 2
    assert "--by takes one column" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "options", "why"),
    [
        (lambda v: v, [], ""),
        (lambda v: v.round(), [], ""),
        (lambda v: (v > 50) * 1, [], "the baseline takes only 2 values"),
        (lambda v: (v - 45).clip(0), [], "% of the baselines are at their lowest value, 0"),
        (lambda v: v.clip(upper=55), [], "% of the baselines are at their highest value, 55"),
        (lambda v: v, ["--measure", "ordinal"], "that was asked for"),
        (lambda v: (v > 50) * 1, ["--measure", "continuous"], ""),
    ],
)
def test_the_primary_contrast_suits_the_measure(tmp_path, capsys, change, options, why):
    table = people(80)
    plan = locked(tmp_path, table.assign(pre=change(table.pre), post=change(table.post)), *options)
    run = opened(plan)
    assert run.plan.primary.second == ("ordinal" if why else "linear") and run.ordinal == bool(why)
    assert why in capsys.readouterr().out and why in plan.read_text("utf-8")
    assert run.plan.predict == "best" and {"raw", "linear", "ordinal"} <= {*run.forecasts}


def test_with_no_data_the_option_decides(tmp_path):
    options = ["--later", "--measure", "ordinal", "--by", "arm", "--margin", 0.05]
    assert new(tmp_path / "a", tmp_path / "data.csv", *options) == 0
    plan = plans.load(tmp_path / "a/plan.yaml")
    assert [entry.kind for entry in plan.named] == ["ordinal"] * 2 and plan.margin == 0.05


def test_from_a_frame_nothing_is_lost(tmp_path):
    table = people().set_index("id").rename_axis("pupil")
    arm = pd.Categorical(["low", "high"] * 20, ["low", "high"])
    table = table.assign(pre=table.pre / 3, post=table.post > 50, arm=arm)
    plan = library.new(
        tmp_path / "a", table, baseline="pre", followup="post", by="arm", seed=np.int64(3)
    )
    library.lock(plan)
    run = opened(plan)
    assert run.cohort.ids == table.index.tolist() and run.seed == 3
    assert (run.frame.baseline == table.pre.to_numpy()).all() and run.ordinal
    assert run.result.extra["differences"][0]["against"] == "low"
    assert "data.private.csv" in plan.with_name(".gitignore").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"followup": "psot"}, "The frame has no column 'psot'. Did you mean 'post'"),
        ({"ceiling": 40}, "The frame, row 2: 'pre' is .* above the ceiling"),
        ({"clutser": "id"}, "unknown key `clutser`. Did you mean 'cluster'"),
        ({"measure": "binary"}, "measure is ordinal or continuous"),
        ({"margin": 5}, "margin is a share"),
        ({"baseline": people().pre}, "not its values in a Series"),
    ],
)
def test_a_frame_that_is_refused_leaves_nothing_behind(tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        library.new(tmp_path / "a", people(), **{"baseline": "pre", "followup": "post"} | options)
    assert not (tmp_path / "a").exists()


def test_numbers_may_be_given_as_numbers(tmp_path):
    table = people().assign(site=[1, 2] * 20)
    table.loc[0, "post"] = -99
    plan = library.new(
        tmp_path, table, baseline="pre", followup="post", missing=-99, where={"site": 1}
    )
    library.lock(plan)
    assert len(opened(plan).cohort) == 19


@pytest.mark.parametrize(("shift", "logged"), [(0, True), (-5, False)])
def test_a_skewed_measure_also_gets_a_forecast_on_the_log_scale(tmp_path, shift, logged):
    table = people(80)
    table[["pre", "post"]] = np.exp(table[["pre", "post"]] / 7 - 5) + shift
    assert ("log_scale" in opened(locked(tmp_path, table)).forecasts) == logged


def test_the_wave_minus_one_is_not_the_wave_one(tmp_path):
    table = people().rename(columns={"pre": 0, "post": 1})
    table[-1] = np.arange(40) % 7
    library.lock(plan := library.new(tmp_path, table, baseline=0, followup=1, covariates=[-1]))
    assert opened(plan).frame["-1"].tolist() == table[-1].tolist()


def test_a_pivoted_frame_names_its_columns_by_tuples(tmp_path):
    wide = people().set_index("id").assign(age=range(40))
    wide.columns = pd.MultiIndex.from_tuples([("score", 0), ("score", 1), ("age", 0)])
    waves = {"baseline": ("score", 0), "followup": ("score", 1)}
    plan = library.new(tmp_path / "trial", wide, **waves, covariates=[("age", 0)])
    library.lock(plan)
    assert opened(plan).frame.to_numpy().tolist() == wide.iloc[:, [2, 0, 1]].to_numpy().tolist()
