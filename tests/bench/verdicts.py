"""How often each interval is right, on simulated cohorts:  python -m bench.verdicts"""

import itertools

import joblib
import numpy as np

import twowave
from bench.timing import heading, row

COHORTS, RESAMPLES, SEED = 2000, 2000, 2027
DRAW = {
    "normal": lambda random, size: random.normal(size=size),
    "gamma": lambda random, size: random.gamma(2, size=size),
    "lognormal": lambda random, size: random.lognormal(size=size),
}
SIZES, CORRELATIONS = (20, 60, 200), (0, 0.15, 0.3, 0.6, 0.9)
PLAIN, DEFAULT = {"interval": "percentile"}, {}


def independent(shape, n, correlation):
    def draw(random):
        x, noise = DRAW[shape](random, (2, n))
        return x, correlation * x + np.sqrt(1 - correlation**2) * noise

    return draw


def schools(count, size, correlation):
    """Half the variance of each wave lies between schools."""

    def draw(random):
        x, noise = random.normal(size=(2, count)).repeat(size, 1) + random.normal(
            size=(2, count * size)
        )
        return x, correlation * x + np.sqrt(1 - correlation**2) * noise

    return draw


def rates(draw, rules, cohorts=COHORTS, resamples=RESAMPLES):
    """For each rule: how often it names the wrong winner, covers the truth and names the right one.

    The truth is the expected leave-one-out difference, estimated from five times as many cohorts.
    """
    random, means, ends = np.random.default_rng(SEED), [], []
    for turn in range(5 * cohorts):
        x, y = draw(random)
        raw, linear = (
            twowave.evaluate(x, y, name)["crps"].to_numpy() for name in ("raw", "linear")
        )
        means.append((raw - linear).mean())
        if turn < cohorts:
            found = [
                twowave.compare(raw, linear, seed=turn, resamples=resamples, **r) for r in rules
            ]
            ends.append([(c.low, c.high) for c in found])
    truth, (low, high) = np.mean(means), np.transpose(ends)
    right, wrong = (low > 0, high < 0) if truth > 0 else (high < 0, low > 0)
    return np.mean([wrong, (low <= truth) & (truth <= high), right], axis=2).T


def cell(found):
    return "{:.1f} / {:.0f} / {:.0f}".format(*100 * found)


if __name__ == "__main__":
    parallel, task = joblib.Parallel(-1), joblib.delayed(rates)
    grid = list(itertools.product(DRAW, SIZES))
    found = parallel(
        task(independent(*key, r), [DEFAULT, PLAIN]) for key in grid for r in CORRELATIONS
    )
    found = np.reshape(found, (len(grid), len(CORRELATIONS), 2, 3))
    for rule, name in enumerate(["widened", "percentile"]):
        title = f"{name}: % wrong winner / coverage / right winner"
        heading(title, "data", "n", *(f"r = {r}" for r in CORRELATIONS))
        for key, cells in zip(grid, found[:, :, rule], strict=True):
            row(*key, *map(cell, cells))

    heading("20 schools of 10, widened", "resampling", *(f"r = {r}" for r in CORRELATIONS))
    rules = [{"clusters": np.arange(20).repeat(10)}, DEFAULT]
    found = np.array(parallel(task(schools(20, 10, r), rules) for r in CORRELATIONS))
    for rule, name in enumerate(["whole schools", "cases"]):
        row(name, *map(cell, found[:, rule]))
