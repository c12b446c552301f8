"""Intervals for new cases cover what they say."""

import numpy as np
import pandas as pd
import pytest

from support import related
from twowave import Linear, contrast, evaluate, predict


@pytest.mark.parametrize(("n", "level"), [(9, 0.8), (13, 0.8), (19, 0.8), (45, 0.95), (30, 0.5)])
def test_every_split_of_a_cohort_gives_the_level(n, level):
    """Exactly, since any of the n + 1 cases is as likely to be the new one."""
    x, y = related(n + 1, 0.5)
    found = pd.concat(
        predict(np.delete(x, k), np.delete(y, k), "additive", [x[k]], level=level)
        for k in range(n + 1)
    )
    covered = np.mean((found.lower <= y) & (y <= found.upper))
    assert level - 1e-9 <= covered < level + 2 / (n + 1)


@pytest.mark.parametrize("forecast", ["linear", Linear(spread="baseline")])
def test_a_fitted_forecast_covers_from_few_cases(forecast):
    covered = []
    for seed in range(150):
        x, y = related(113, 0.6, seed)
        found = predict(x[:13], y[:13], forecast, x[13:])
        covered.append(np.mean((found.lower <= y[13:]) & (y[13:] <= found.upper)))
    assert 0.79 < np.mean(covered) < 0.9


def test_too_few_cases_for_the_level_are_said_to_be():
    x, y = related(20, 0.5)
    with pytest.warns(UserWarning, match="too few for a 95% interval, which takes 39.* about 90%"):
        found = predict(x, y, "raw", [0], level=0.95)
    assert (found.lower[0], found.upper[0]) == (y.min(), y.max())


@pytest.mark.parametrize("forecast", ["raw", "additive", "linear", Linear(spread="baseline")])
def test_the_chance_of_exceeding_a_value(forecast):
    x, y = related(41, 0.5)
    median = predict(x, y, forecast, [0.3])["median"][0]
    found = predict(x, y, forecast, [0.3], above=median + 1e-9)
    assert found.p_above[0] == pytest.approx(20 / 41)


def test_a_column_that_no_forecast_uses_is_not_looked_at():
    x, y = related(30, 0.5)
    frame = pd.DataFrame({"age": np.arange(30) % 7, "notes": [None, [1], *"x" * 28]})
    model = Linear(covariates=["age"])
    assert evaluate(x, y, model, columns=frame).equals(
        evaluate(x, y, model, columns=frame[["age"]])
    )
    assert len(predict(x, y, model, x, columns=frame, new_columns=frame)) == 30
    assert contrast(x, y, "raw", model, columns=frame, seed=1, resamples=99).wins
    with pytest.raises(ValueError, match="Did you mean 'age'"):
        evaluate(x, y, Linear(covariates=["aeg"]), columns=frame)
