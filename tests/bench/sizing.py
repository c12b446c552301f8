"""Does the advice on sample size hold?  python -m bench.sizing"""

from dataclasses import replace

import joblib
import numpy as np

from bench.timing import heading, row
from bench.worlds import World
from twowave.core.intervals.contrasts import Contrasts, Rule
from twowave.sensitivity.sizing import TARGET, size

PILOTS, STUDIES, RESAMPLES = 400, 400, 499
WORLDS = [
    World("plain", "normal", 52, 0.38),
    World("plain", "normal", 200, 0.3),
    World("plain", "normal", 30, 0.6),
    World("plain", "exponential", 100, 0.35),
    World("growing spread", "normal", 100, 0.45),
    World("covariates", "normal", 150, 0.4, k=4),
]


def contrasts(world, count, seed):
    random = np.random.default_rng([seed, world.n])
    for turn in range(count):
        evaluation, pair = world.draw(random)
        yield Contrasts(evaluation, [pair], Rule(turn, RESAMPLES)), pair


def truly_needed(world):
    """Where the power of fresh studies passes the target, by bisection on the log of the size."""
    low, high = 16, 1000
    while high > 1.08 * low:
        n = round((low * high) ** 0.5)
        found = contrasts(replace(world, n=n), STUDIES, 1)
        enough = np.mean([study.at()[0].low > 0 for study, _ in found]) >= TARGET
        low, high = (low, n) if enough else (n, high)
    return round((low * high) ** 0.5)


def advice(world, truth, pilots=PILOTS):
    """The median estimate, the share of ranges that hold the truth, and the share with no top."""
    records = [size(*pilot).record() for pilot in contrasts(world, pilots, 2)]
    low, estimate, high = (
        np.array([record[f"units_{key}"] or np.inf for record in records])
        for key in ("low", "needed", "high")
    )
    return np.median(estimate), np.mean((low <= truth) & (truth <= high)), np.mean(high == np.inf)


def measured(world):
    return (truth := truly_needed(world)), *advice(world, truth)


if __name__ == "__main__":
    heading(
        "Cases for 80% power", "pilot", "true", "median advice", "range holds it", "cannot tell"
    )
    found = joblib.Parallel(-1)(map(joblib.delayed(measured), WORLDS))
    for world, (truth, estimate, held, open_) in zip(WORLDS, found, strict=True):
        name = f"{world.kind}, {world.shape}, n = {world.n}, r = {world.r}"
        row(name, truth, f"{estimate:.0f}", f"{held:.0%}", f"{open_:.0%}")
