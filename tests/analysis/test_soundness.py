import numpy as np
import pytest

from support import edit, locked, new, opened, people, twowave
from twowave.analysis import findings, soundness
from twowave.cohorts.cohort import Cohort

TABLE = people(60).assign(noise=np.random.default_rng(1).normal(size=60))
PRE, POST, NOISE = TABLE.pre, TABLE.post, TABLE.noise


@pytest.mark.parametrize(
    "columns",
    [
        [POST],
        [(POST * 2.2046).round(1)],
        [POST - PRE],
        [100 * (POST / PRE - 1)],
        [np.log(POST)],
        [POST.rank()],
        [POST + 9 * NOISE, NOISE],
    ],
    ids=["copy", "in pounds", "change", "percent change", "log", "rank", "in two parts"],
)
def test_the_follow_up_in_disguise_is_refused(tmp_path, capsys, columns):
    TABLE.assign(**{f"c{k}": c for k, c in enumerate(columns)}).to_csv(tmp_path / "a.csv")
    options = [f"--covariate=c{k}" for k in range(len(columns))]
    assert new(tmp_path / "trial", tmp_path / "a.csv", *options) == 2
    assert "gives the follow-up away" in capsys.readouterr().err


@pytest.mark.parametrize(
    "column", [POST + 2 * NOISE, PRE * 2, (POST > 50).map({True: "a", False: "b"})]
)
def test_a_merely_strong_or_redundant_covariate_is_not(tmp_path, column):
    assert len(opened(locked(tmp_path, TABLE.assign(c=column), "--covariate", "c")).cohort) == 60


def test_all_forecasts_score_the_same_cases(tmp_path):
    run = opened(
        locked(tmp_path, TABLE.assign(noise=NOISE.mask(TABLE.index < 4)), "--covariate", "noise")
    )
    assert {len(table) for table in run.scores.values()} == {56}
    assert run.cohort.flow.no_covariate == 4
    assert [name for name in findings.audit_columns(run) if name.startswith("column_")] == [
        "column_noise"
    ]


@pytest.mark.parametrize(
    ("old", "change", "cause"),
    [
        ("- raw", "- raw\n  - {name: b, by: arm}", "too few cases in the category 'rare'"),
        ("- raw", "- raw\n  - {name: b, prediction: noise, scale: log}", "row 4: 'noise' is -"),
        ("- raw", "- raw\n  - linaer", "Did you mean 'linear'"),
        ("- raw", "- raw\n  - {name: unchanged}", "built-in"),
        (
            "seed: 1",
            "seed: 1\nvalidation: {where: {arm: usual}}",
            "59 cases of the validation cohort",
        ),
    ],
)
def test_lock_refuses_what_a_run_would(tmp_path, capsys, old, change, cause):
    table = TABLE.assign(arm=["rare"] + ["usual"] * 59, noise=[1, 1, -1, *NOISE[3:]])
    edit(plan := locked(tmp_path, table), old, change)
    assert twowave("lock", plan, "--reason", "more") == 2 and cause in capsys.readouterr().err


def cohort(values, first_id=0):
    return Cohort([str(first_id + k) for k in range(len(values))], *values.T)


SCALES = {"yes or no": 0, "five points": 1, "whole numbers": 10, "real": 1e9}


def waves(scale, seed, count=2):
    random = np.random.default_rng(seed)
    z = 0.85 * random.normal(size=(100, 1)) + 0.5 * random.normal(size=(100, count))
    return np.round(z * SCALES[scale]) if SCALES[scale] else (z > 0.3) * 1.0


@pytest.mark.parametrize("scale", SCALES)
def test_repeated_cases_are_told_from_values_that_repeat_by_chance(scale):
    for seed in range(20):
        panel, fresh = waves(scale, seed, 4), waves(scale, seed + 100)
        first = cohort(panel[:, :2])
        for honest in (fresh, panel[:, 2:], panel[:, 1:3]):
            assert soundness._overlap(first, cohort(honest)) == ""
        copy = np.vstack([panel[:99, :2], [[7, 8]]])
        assert soundness._overlap(first, cohort(copy)).startswith("99 cases")
        if SCALES[scale]:
            assert soundness._overlap(first, cohort(copy[::-1], 500)).startswith("99 cases")
        if SCALES[scale] >= 10:
            assert soundness._overlap(first, cohort(np.vstack([copy[:40], fresh[40:]])))


@pytest.mark.parametrize("saved", [np.float32, lambda v: v.round(6), lambda v: v.round(2)])
def test_a_copy_with_fewer_digits_is_still_a_copy(saved):
    real = waves("real", 0) / 7e8
    copy = saved(real).astype(float)
    assert soundness._overlap(cohort(real), cohort(copy, 500)).startswith("100 cases")


def test_a_lock_that_let_repeats_through_still_runs_and_says_so(tmp_path, monkeypatch):
    TABLE[1:].to_csv(tmp_path / "b.csv", index=False)
    edit(plan := locked(tmp_path, TABLE), "seed: 1", "seed: 1\nvalidation: {file: ../b.csv}")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(soundness, "_overlap", lambda *_: "")
        assert twowave("lock", plan, "--reason", "more") == 0
    (caution,) = opened(plan).provenance.cautions
    assert caution.startswith("59 cases of the validation cohort are repeated")
