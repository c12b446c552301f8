import numpy as np
import pytest

from support import edit, locked, new, opened, people, twowave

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
    assert [name for name in run.audit_columns() if name.startswith("column_")] == ["column_noise"]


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
