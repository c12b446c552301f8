"""How many cases would a follow-up study need? Simulate studies from the scored cases.

Refitting inside a resample would put copies of a held-out case in its own fold, where they
teach the slope its answer. Here each case keeps the difference that it earned out of sample.
"""

from statistics import NormalDist
from typing import Any

import numpy as np

from twowave.core.intervals import Bootstrap
from twowave.limits import MIN_CASES
from twowave.progress import progress
from twowave.sensitivity.subject import Subject

STUDIES = 400
RESAMPLES = 999
MOST_UNITS = 3000
POINTS = 5
TARGET = 0.8


def run(subject: Subject) -> dict[str, Any]:
    """Power at each size, if the true difference is the observed one and if it is half that."""
    needed = units_needed(subject)
    sizes = _sizes(subject.paired.totals.shape[1], needed)
    per_unit = len(subject.cohort) / subject.paired.totals.shape[1]
    random, curve = subject.generator(7), []
    with progress(sum(sizes), "Power") as bar:
        for units in sizes:
            full, half = (_power(subject, units, share, random) for share in (1, 0.5))
            curve.append(
                {
                    "units": units,
                    "cases": round(units * per_unit),
                    "power": full,
                    "power_at_half": half,
                    "monte_carlo_error": float(np.sqrt(full * (1 - full) / STUDIES)),
                }
            )
            bar.update(units)
    return {"studies": STUDIES, "resamples": RESAMPLES, "units_needed": needed, "curve": curve}


def units_needed(subject: Subject) -> int | None:
    """For 80% power, by the normal approximation. None where the mean difference is 0."""
    found = subject.paired.bootstrap(subject.seed, 1, studentise=False)
    if not found.mean[0]:
        return None
    z = NormalDist().inv_cdf((1 + subject.plan.confidence) / 2) + NormalDist().inv_cdf(TARGET)
    return int(np.ceil(found.units * (z * found.error[0] / found.mean[0]) ** 2))


def advice(needed: int | None, unit: str) -> str:
    """A sentence to follow the simulated figures, if there is any difference to detect."""
    if needed is None:
        return ""
    rounded = max(int(float(f"{needed:.2g}")), MIN_CASES)
    return f" By the normal approximation, {TARGET:.0%} power takes at least {rounded:,} {unit}s."


def _sizes(units: int, needed: int | None) -> list[int]:
    """Today's size, doubled or halved, up to the first that should be ample."""
    ample = max(1.2 * (needed or MOST_UNITS), MIN_CASES * 2 ** (POINTS - 1))
    ladder = [round(units * 2.0**step) for step in range(-20, 12)]
    ladder = [size for size in ladder if MIN_CASES <= size <= MOST_UNITS and size / 2 < ample]
    return ladder[-POINTS:]


def _power(subject: Subject, units: int, share: float, random: np.random.RandomState) -> float:
    scores, plan, mean = subject.paired, subject.plan, subject.primary.mean
    drawn = random.randint(scores.totals.shape[1], size=(STUDIES, units))
    sizes = None if scores.sizes is None else scores.sizes[drawn]
    totals = scores.totals[0][drawn] - (1 - share) * mean * (1 if sizes is None else sizes)
    widened = plan.interval == "widened"
    studies = Bootstrap(totals, sizes, subject.seed, RESAMPLES, studentise=widened)
    low, high = scores.ends(studies, plan.interval, plan.confidence)
    return float(np.mean(high < 0 if mean < 0 else low > 0))
