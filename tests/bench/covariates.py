"""Covariate forecasts beside scikit-learn, crepes and SciPy:  python -m bench.covariates"""

from functools import partial

import numpy as np
import scipy.stats
from crepes import ConformalPredictiveSystem
from sklearn.linear_model import LinearRegression

import twowave
from bench.timing import alternating, heading, row
from twowave.core.cases import deal

FOLDS, RESAMPLES, BLOCK = 20, 2000, 1 << 21


def cohort(n):
    random = np.random.default_rng(n)
    x, z = random.gamma(3, 30, n), random.normal(size=(n, 5))
    return x, 60 + 0.3 * x + 9 * z[:, 0] + random.gamma(2, 30, n), z


def ours(x, y, z):
    first, second = twowave.Linear(0, covariates=z), twowave.Linear(covariates=z)
    found = twowave.contrast(x, y, first, second, seed=1, resamples=RESAMPLES, folds=FOLDS)
    return found.differences, (found.low, found.high)


def crps(features, y, folds):
    """crepes gives each case's distribution. Its own CRPS is one mean, found in a slow loop."""
    scores = np.empty(len(y))
    for fold in range(FOLDS):
        test, train = np.flatnonzero(folds == fold), folds != fold
        model = LinearRegression().fit(features[train], y[train])
        system = ConformalPredictiveSystem().fit(y[train] - model.predict(features[train]))
        m = train.sum()
        half_spread = np.sort(system.alphas) @ (2 * np.arange(m) - m + 1) / m**2
        for rows in np.array_split(test, len(test) * m // BLOCK + 1):
            centres = model.predict(features[rows])
            values = system.predict_cpds(centres)
            scores[rows] = np.abs(values - y[rows, None]).mean(axis=1) - half_spread
    return scores


def theirs(x, y, z):
    folds = deal(np.arange(len(y)), FOLDS, 1)
    differences = crps(z, y, folds) - crps(np.column_stack([x, z]), y, folds)
    options = {"n_resamples": RESAMPLES, "batch": BLOCK // len(y), "method": "percentile", "rng": 1}
    return differences, scipy.stats.bootstrap(
        (differences,), np.mean, **options
    ).confidence_interval


if __name__ == "__main__":
    (mine, _), (peer, _) = (way(*cohort(10_000)) for way in (ours, theirs))
    assert np.corrcoef(mine, peer)[0, 1] > 0.9999 and np.isclose(mine.mean(), peer.mean(), 0.01)
    heading(
        "Two forecasts, five covariates, an interval", "cases", "peer (s)", "twowave (s)", "ratio"
    )
    for n, rounds in [(10_000, 3), (100_000, 1)]:
        slow, fast = alternating([partial(way, *cohort(n)) for way in (theirs, ours)], rounds)
        row(f"{n:,}", slow, fast, f"{slow / fast:.0f}x")

    x, y, z = cohort(2000)
    kinds = [
        "linear",
        twowave.Linear(covariates=z),
        twowave.Linear(covariates=z, spread="baseline"),
    ]
    times = alternating([partial(twowave.evaluate, x, y, kind, floor=0) for kind in kinds], 9)
    heading("Leave-one-out at 2,000 cases", "forecast", "seconds", "against linear")
    for name, time in zip(["linear", "five covariates", "and a spread"], times, strict=True):
        row(name, time, f"{time / times[0]:.1f}x")
