"""Do real cohorts bear out the advice on sample size?  python -m bench.sizing [COHORT ...]

The truth comes from subsamples without replacement, scored by `twowave.contrast` alone. Those of a
share f of the cohort vary less than fresh studies would, by √(1 - f), so none takes more than half
of it, and the true size is corrected for that.
"""

import sys
from contextlib import suppress

import numpy as np
from scipy.special import ndtr, ndtri

import twowave
from bench.cohorts import cohorts
from bench.timing import heading, row
from twowave.core import Rule
from twowave.core.bounds import Bounds
from twowave.core.cases import gather
from twowave.core.evaluation import Evaluation
from twowave.core.forecasts.ordinal import PILE
from twowave.core.intervals.refitting import Pair
from twowave.core.scores import FEW_VALUES
from twowave.limits import MIN_CASES
from twowave.sensitivity import sizing

SUBSAMPLES, RESAMPLES, PILOTS, PILOT = 200, 499, 10, 80


def primary(cohort):
    """As `twowave new` would choose it."""
    counts = np.unique(cohort.baseline, return_counts=True)[1]
    coarse = len(counts) <= FEW_VALUES or max(counts[0], counts[-1]) >= PILE * counts.sum()
    kind, names = twowave.Ordinal if coarse else twowave.Linear, list(cohort.covariates)
    return kind(0, names, name="first"), kind("fitted", names, name="second")


def part(cohort, rows):
    return cohort.baseline[rows], cohort.followup[rows], cohort.covariates.iloc[rows]


def advice(cohort, rows, seed=1):
    x, y, columns = part(cohort, rows)
    cases = gather(x, y, Bounds(**cohort.bounds), columns=columns, seed=seed)
    found = sizing.size(sizing.Studies(Evaluation(cases), Pair(*primary(cohort)), Rule(seed, 2000)))
    named = found["leader"] == "second"
    return [(named and found[f"units_{key}"]) or np.inf for key in ("low", "needed", "high")]


def share_won(cohort, size, random):
    won = 0
    for seed in range(SUBSAMPLES):
        x, y, columns = part(cohort, random.permutation(len(cohort.frame))[:size])
        options = {"seed": seed, "resamples": RESAMPLES, "columns": columns, **cohort.bounds}
        with suppress(ValueError):  # a category is too small, and so no winner is named
            won += twowave.contrast(x, y, *primary(cohort), **options).low > 0
    return won / SUBSAMPLES


def corrected(cohort, size, won):
    """The normal score of the share that fresh studies would win."""
    return ndtri(np.clip(won, 0.01, 0.99)) * np.sqrt(1 - size / len(cohort.frame))


def true_size(cohort, shares):
    """Where a line through those scores, against the root of the size, is on target."""
    sizes, won = np.array(list(shares.items())).T
    slope, start = np.polyfit(np.sqrt(sizes), corrected(cohort, sizes, won), 1)
    return max(round(((ndtri(sizing.TARGET) - start) / slope) ** 2), MIN_CASES)


def measured(cohort):
    n, random = len(cohort.frame), np.random.default_rng(0)
    low, needed, high = advice(cohort, np.arange(n))
    said = [
        cohort.name,
        type(primary(cohort)[0]).__name__.lower(),
        n,
        f"{needed} ({low} to {high})",
    ]
    if needed > n / 2:
        return [*said, "", "", ""]
    sizes = {needed, max(round(0.6 * needed), MIN_CASES), min(round(1.4 * needed), n // 2)}
    shares = {size: share_won(cohort, size, random) for size in sorted(sizes)}
    truth, held = true_size(cohort, shares), ""
    if n >= 5 * PILOT:
        pilots = [advice(cohort, random.permutation(n)[:PILOT], seed) for seed in range(PILOTS)]
        low, middle, high = np.transpose(pilots)
        held = f"{np.sum((low <= truth) & (truth <= high))} of {PILOTS}; {np.median(middle):.0f}"
    fresh = ndtr(corrected(cohort, needed, shares[needed]))
    return [*said, f"{shares[needed]:.0%} ({fresh:.0%})", truth, held]


if __name__ == "__main__":
    head = ["primary", "cases", "advice", "subsamples won (corrected)", "true size"]
    heading("Cases for 80% power", "cohort", *head, f"pilots of {PILOT} that hold it; median")
    for cohort in cohorts():
        if cohort.name in sys.argv[1:] or not sys.argv[1:]:
            row(*measured(cohort))
