"""The best stack that a user could assemble: blocked NumPy, properscoring with numba, SciPy."""

import numba  # noqa: F401  (without it, properscoring silently takes its slow path)
import numpy as np
import properscoring
import scipy.stats

BLOCK = 1 << 16


def scores(x, y, forecast, floor):
    n = len(x)
    u, v = x - x.mean(), y - y.mean()
    xx, xy = u @ u, u @ v
    found = np.empty((4, n))
    for rows in np.array_split(np.arange(n), min(max(n * n // BLOCK, 1), n)):
        if forecast == "linear":
            su, sv = u[rows, None] + u, v[rows, None] + v
            covariance = xy - (u * v)[rows, None] - u * v - su * sv / (n - 2)
            slope = covariance / (xx - (u * u)[rows, None] - u * u - su * su / (n - 2))
        else:
            slope = {"raw": 0, "additive": 1}[forecast]
        values = np.maximum(y + slope * (x[rows, None] - x), floor)
        values[np.arange(len(rows)), rows] = np.inf
        values.sort(axis=1)
        values = values[:, :-1]
        found[0, rows] = properscoring.crps_ensemble(y[rows], values, issorted=True)
        found[1:, rows] = np.quantile(values, [0.1, 0.5, 0.9], axis=1, method="inverted_cdf")
    crps, lower, median, upper = found
    miss = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    return {
        "crps": crps,
        "absolute_error": np.abs(median - y),
        "covered": miss == 0,
        "width": upper - lower,
        "interval_score": upper - lower + 10 * miss,
    }


def intervals(differences, seed, resamples):
    """All contrasts in one call, which shares the resamples among them."""
    found = scipy.stats.bootstrap(
        (np.ascontiguousarray(differences.T),),
        np.mean,
        n_resamples=resamples,
        batch=max(BLOCK // len(differences), 1),
        axis=-1,
        method="percentile",
        rng=seed,
    )
    return found.confidence_interval
