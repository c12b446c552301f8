"""A forecast that defines `fit` alone works everywhere."""

import numpy as np
import pandas as pd
import pytest

from twowave import Forecast, Linear, Weighted, compare, contrast, crps, evaluate, predict

X, Y = np.random.default_rng(0).uniform(1, 9, (2, 30))


class Changes(Forecast):
    def fit(self, cases):
        return lambda new: new.baseline[:, None] + cases.followup - cases.baseline


class Giving(Forecast):
    def __init__(self, values):
        self.values = values

    def fit(self, cases):
        return self.values


@pytest.mark.parametrize(
    "options", [{}, {"floor": 1, "ceiling": 9}, {"clusters": np.arange(30) % 6}]
)
def test_it_scores_as_the_built_in_one(options):
    pd.testing.assert_frame_equal(*(evaluate(X, Y, f, **options) for f in (Changes(), "additive")))


def test_it_predicts_and_is_compared():
    pd.testing.assert_frame_equal(*(predict(X, Y, f, [2, 3]) for f in (Changes(), "additive")))
    expected = compare(
        evaluate(X, Y, "linear").crps, evaluate(X, Y, Changes()).crps, seed=1, resamples=500
    )
    assert contrast(X, Y, Linear(), Changes(), seed=1, resamples=500) == expected


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (lambda new: new.followup[:, None], "must be finite"),  # it never sees the answer
        (lambda new: new.baseline, "2 dimension"),
        (lambda new: np.ones((2, 5)), "2 rows of values for 1 cases"),
        (lambda new: Weighted([1, 2], [[1, -1]]), "must not be negative"),
        (lambda new: Weighted([1, 2], [[0, 0]]), "must be above 0"),
        (lambda new: Weighted([1, 2, 3], [[1, 1]]), "values of shape"),
    ],
)
def test_bad_values(values, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(X, Y, Giving(values))


@pytest.mark.parametrize("shared", [True, False])
def test_weights_are_scored_as_defined(shared):
    class Near(Forecast):
        def fit(self, cases):
            def forecast(new):
                weights = np.exp(-np.abs(new.baseline[:, None] - cases.baseline))
                values = cases.followup if shared else np.tile(cases.followup, (len(new), 1))
                return Weighted(values, weights)

            return forecast

    found = evaluate(X, Y, Near(), clusters=np.arange(30) % 5, ceiling=9)
    for case in range(30):
        fold = np.arange(30) % 5 != case % 5
        assert found.crps[case] == pytest.approx(
            crps(Y[fold], Y[case], np.exp(-np.abs(X[case] - X[fold])))
        )
