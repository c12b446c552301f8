import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client

import definitions
from twowave import contrast, evaluate, predict
from twowave.core import blocks
from twowave.core.fits import one_slope as linear

FORECASTS = ["raw", "additive", "linear", 0.3, -0.5]
SETTINGS = [
    {},
    {"floor": 1},
    {"ceiling": 9},
    {"floor": 1, "ceiling": 9},
    {"scale": "log"},
    {"scale": "log", "offset": 2, "floor": 1, "ceiling": 9},
]


def cohort(kind):
    random = np.random.default_rng(3)
    if kind == "repeated":  # so few distinct pairs that they are merged; the last stands alone
        x, y = random.choice([1.0, 3.0], 21), random.choice([2.0, 9.0], 21)
        return np.r_[x, 9], np.r_[y, 1]
    values = random.uniform(1, 9, (2, 13))
    return values.round() if kind == "whole" else values


@pytest.mark.parametrize("kind", ["continuous", "whole", "repeated"])
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("name", FORECASTS)
def test_against_the_definition(name, settings, kind):
    x, y = cohort(kind)
    expected = pd.DataFrame(definitions.evaluate(x, y, name, **settings))
    pd.testing.assert_frame_equal(
        evaluate(x, y, name, **settings), expected, rtol=1e-10, atol=1e-12
    )

    new = [7.5, 1, 9, 1]
    forecasts = [definitions.forecast(x, y, name, at, **settings) for at in new]
    expected = list(map(definitions.prediction, forecasts))
    np.testing.assert_allclose(predict(x, y, name, new, **settings), expected, atol=1e-12)


@pytest.mark.parametrize("name", ["raw", "additive", "linear"])
@pytest.mark.parametrize("change", ["near 1e9", "one huge baseline", "two cases"])
def test_awkward_cohorts(name, change):
    x, y = cohort("continuous")
    x, y = {
        "near 1e9": (x + 1e9, y + 1e9),
        "one huge baseline": (np.r_[5e6, x[1:]], y),
        "two cases": (x[:2], y[:2]),
    }[change]
    expected = [row["crps"] for row in definitions.evaluate(x, y, name, floor=0)]
    np.testing.assert_allclose(evaluate(x, y, name, floor=0)["crps"], expected, rtol=1e-6)


@pytest.mark.parametrize("unit", [1e-9, 0.1, 1e9])
@pytest.mark.parametrize("scale", ["identity", "log"])
@pytest.mark.parametrize("name", ["raw", "additive", "linear"])
def test_the_unit_does_not_matter(name, scale, unit):
    x, y = np.random.default_rng(0).integers(1, 12, (2, 400))
    plain, scaled = (evaluate(x * u, y * u, name, scale=scale) for u in (1, unit))
    assert scaled["covered"].equals(plain["covered"])
    np.testing.assert_allclose(scaled["crps"] / unit, plain["crps"], rtol=1e-11)


@pytest.mark.parametrize(("level", "penalty"), [(0.5, 4), (0.9, 20)])
def test_the_penalty_for_a_miss_follows_the_level(level, penalty):
    found = evaluate(range(21), [*range(20), 100], "raw", level=level).iloc[-1]
    assert found.interval_score == found.width + penalty * (100 - found.upper)


def test_the_95_percent_interval_of_1_to_40_starts_at_1():
    assert evaluate(range(41), [0, *range(1, 41)], "raw", level=0.95)["lower"][0] == 1


def test_there_is_no_default_floor():
    assert (evaluate([-1, -2, -3], [-5, -6, -9], "raw")["upper"] < 0).all()


def test_unchanged_is_a_point():
    assert evaluate([1, 5], [2, 3], "unchanged")["crps"].tolist() == [1, 2]


def test_an_index_is_kept_and_a_mismatch_refused():
    x = pd.Series([1, 2, 4], index=list("abc"))
    assert list(evaluate(x, x, "raw").index) == list("abc")
    with pytest.raises(ValueError, match="different indexes"):
        evaluate(x, x[::-1], "raw")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"forecast": "linaer"}, "Did you mean 'linear'"),
        ({"floor": 2}, r"baseline\[0\] is 1, below the floor"),
        ({"ceiling": 3}, r"followup\[2\] is 4, above the ceiling"),
        ({"floor": 5, "ceiling": 5}, "below the ceiling"),
        ({"scale": "log"}, "log scale"),
        ({"scale": "sqrt"}, "scale must be"),
        ({"offset": 1}, "only to the log"),
        ({"baseline": [1e-200, 2e-200, 3e-200]}, "smaller unit"),
        ({"folds": 1}, "At least 2 folds"),
        ({"level": 80}, "between 0 and 1"),
        ({"followup": [1, 2]}, "3 cases but followup has 2"),
        ({"baseline": [1], "followup": [1]}, "From 2 to"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(**{"baseline": [1, 2, 3], "followup": [2, 0, 4], "forecast": "raw"} | options)


def test_sizes_past_the_limits_are_refused():
    values = np.arange(2_000_001)
    with pytest.raises(ValueError, match="2,000,000"):
        evaluate(values, values, "raw")
    with pytest.raises(ValueError, match="500,000 distinct pairs"):
        evaluate(values[:500_001], values[:500_001], "linear")


def test_the_work_on_whole_numbers_follows_the_distinct_pairs():
    pairs = linear.Pairs(*np.random.default_rng(0).integers(0, 10, (2, 50_000)) * 1.0)
    assert len(pairs.held_out) == len(pairs.columns) == 100


@pytest.mark.parametrize("decimals", [0, 9])
def test_blocks_threads_and_dask_give_the_same_bits(monkeypatch, decimals):
    x, y = np.random.default_rng(0).gamma(3, size=(2, 600)).round(decimals)
    expected = evaluate(x, y, "linear", floor=0)
    monkeypatch.setattr(blocks, "TASK_BLOCKS", 1)
    for size, jobs in [(1, 1), (5000, 3)]:
        monkeypatch.setattr(blocks, "BLOCK_VALUES", size)
        with joblib.parallel_config(n_jobs=jobs):
            assert evaluate(x, y, "linear", floor=0).equals(expected)
    if decimals:
        with joblib.parallel_config("multiprocessing", n_jobs=2):
            assert evaluate(x, y, "linear", floor=0).equals(expected)
        cluster = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
        with Client(**cluster, threads_per_worker=1) as client, joblib.parallel_config("dask"):
            assert evaluate(x, y, "linear", floor=0).equals(expected)
            assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_fold_needs_two_cases_to_be_fitted_to():
    x, y = [1, 4, 9], [2, 3, 12]
    with pytest.raises(ValueError, match="2 cases outside each fold"):
        evaluate(x, y, "raw", folds=2)
    # The interval leaves out a wild case, and with it goes the second case of each fit.
    found = contrast(x, y, "raw", "additive", seed=3, resamples=50, folds=3)
    raw, additive = (evaluate(x, y, name, seed=3, folds=3).crps for name in ("raw", "additive"))
    assert found.low <= found.mean == pytest.approx((raw - additive).mean())
