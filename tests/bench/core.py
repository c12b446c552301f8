"""The core beside its peer, and its growth:  python -m bench.core"""

from functools import partial

import numpy as np

import twowave
from bench import peer
from bench.timing import alternating, heading, row

FORECASTS = ("raw", "additive", "linear")
CONTRASTS = [
    ("raw", "linear", "crps"),
    ("additive", "linear", "crps"),
    ("raw", "additive", "crps"),
    ("raw", "linear", "absolute_error"),
    ("additive", "linear", "absolute_error"),
    ("raw", "linear", "interval_score"),
]
RESAMPLES = 20_000


def cohort(n):
    random = np.random.default_rng(n)
    x = random.gamma(3, 30, n)
    return x, 0.3 * x + random.gamma(2, 30, n)


def differences(scores):
    return np.column_stack([scores[a][score] - scores[b][score] for a, b, score in CONTRASTS])


def ours(x, y):
    scores = {name: twowave.evaluate(x, y, name, floor=0) for name in FORECASTS}
    return scores, twowave.bootstrap_interval(differences(scores), seed=1, resamples=RESAMPLES)


def theirs(x, y):
    scores = {name: peer.scores(x, y, name, floor=0) for name in FORECASTS}
    return scores, peer.intervals(differences(scores), 1, RESAMPLES)


def require_agreement(x, y):
    """Scores to rounding. SciPy draws other resamples, so its ends agree to Monte Carlo error."""
    (scores, ends), (peer_scores, peer_ends) = ours(x, y), theirs(x, y)
    for name in FORECASTS:
        for score, expected in peer_scores[name].items():
            np.testing.assert_allclose(scores[name][score], expected, rtol=1e-8, atol=1e-8)
    assert (np.abs(np.subtract(ends, peer_ends)) < 0.04 * (ends[1] - ends[0])).all()


def against_peer():
    heading("Three forecasts and six contrasts", "cases", "peer (s)", "twowave (s)", "ratio")
    for n, rounds in [
        (150, 21),
        (2000, 7),
        (2060, 7),
        (2300, 7),
        (4200, 3),
        (8300, 3),
        (10_000, 3),
    ]:
        x, y = cohort(n)
        require_agreement(x, y)
        slow, fast = alternating([partial(theirs, x, y), partial(ours, x, y)], rounds)
        row(f"{n:,}", slow, fast, f"{slow / fast:.1f}x")


def growth():
    sizes = (10_000, 100_000, 1_000_000)
    heading("Growth (s)", "forecast", *(f"{n:,}" for n in sizes), "for 10x the cases")
    for label, name, prepare in [
        ("raw, both bounds", "raw", np.asarray),
        ("additive, both bounds", "additive", np.asarray),
        ("linear, whole numbers 0 to 40", "linear", lambda values: (values / 10).round()),
    ]:
        cohorts = [prepare(np.minimum(cohort(n), 400)) for n in sizes]
        runs = [partial(twowave.evaluate, *c, name, floor=0, ceiling=400) for c in cohorts]
        times = alternating(runs, 9)
        row(label, *times, f"{times[1] / times[0]:.1f}x, {times[2] / times[1]:.1f}x")


if __name__ == "__main__":
    against_peer()
    growth()
