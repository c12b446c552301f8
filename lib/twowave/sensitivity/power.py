"""How many cases would a follow-up study need? Simulate studies, and refit within each.

A study is drawn from the cohort with replacement. Copies of a held-out case would teach its
forecast the answer, so all of them leave its fold and its slope together.
"""

from statistics import NormalDist
from typing import Any

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.fits.slopes import slopes_without_groups
from twowave.core.intervals.bootstrap import Bootstrap
from twowave.core.scores import Distributions, central
from twowave.core.scoring import FIXED_SLOPES, derived_scores
from twowave.limits import MIN_CASES
from twowave.progress import progress
from twowave.sensitivity.subject import BUDGET, Subject

STUDIES = (100, 400)
RESAMPLES = 999
MOST_CASES = 3000
MOST_FOLD = 150
POINTS = 5
TARGET = 0.8


def run(subject: Subject) -> dict[str, Any]:
    """At each size, the share of studies that name each forecast. `power` is the leader's."""
    cases, units = len(subject.cohort), subject.unit_count
    needed = units_needed(subject)
    sizes = _sizes(units, needed, MOST_CASES * units // cases)
    cost = 8 * MOST_FOLD * sum(min(size * cases // units, cases) for size in sizes)
    studies = int(np.clip(BUDGET // max(cost, 1), *STUDIES))
    leader = "first_better" if subject.primary.mean < 0 else "second_better"
    random, curve = subject.generator(7), []
    with progress(len(sizes), "Power") as bar:
        for size in sizes:
            shares = verdict_shares(subject, size, studies, random)
            power = shares[leader]
            error = float(np.sqrt(power * (1 - power) / studies))
            point = {"units": size, "cases": round(size * cases / units), **shares}
            curve.append(point | {"power": power, "monte_carlo_error": error})
            bar.update()
    return {"studies": studies, "resamples": RESAMPLES, "units_needed": needed, "curve": curve}


def verdict_shares(
    subject: Subject, units: int, studies: int, random: np.random.RandomState
) -> dict[str, float]:
    """How often studies of `units` cases or clusters name each forecast, by the plan's rule."""
    scores, plan = subject.paired, subject.plan
    drawn = random.randint(subject.unit_count, size=(studies, units))
    totals = np.array([unit_totals(subject, study, random) for study in drawn])
    sizes = None if scores.sizes is None else scores.sizes[drawn]
    found = Bootstrap(totals, sizes, subject.seed, RESAMPLES, studentise=plan.interval == "widened")
    low, high = scores.ends(found, plan.interval, plan.confidence)
    return {"first_better": float(np.mean(high < 0)), "second_better": float(np.mean(low > 0))}


def unit_totals(subject: Subject, drawn: Indices, random: np.random.RandomState) -> Floats:
    """The summed primary difference of each drawn unit, forecast without any copy of itself."""
    family, plan, contrast = subject.family, subject.plan, subject.plan.primary
    copies = np.bincount(drawn, minlength=subject.unit_count)[subject.units]
    cases = np.flatnonzero(copies)
    units, mass, observed = subject.units[cases], copies[cases].astype(float), family.y[cases]
    fold = random.permutation(len(cases))[:MOST_FOLD]
    # Next to nothing rather than 0, so that a fold is never empty.
    weights = np.where(units[:, None] == units[fold], 1e-30, mass[fold])

    def scored(forecast: str) -> Floats:
        if forecast == "unchanged":
            return np.abs(family.x[cases] - observed)
        u, v = family.u[cases], family.v[cases]
        slopes = (
            slopes_without_groups(u, v, mass, units)[:, None]
            if forecast == "linear"
            else FIXED_SLOPES[forecast]
        )
        values = family.carry(cases[fold], slopes, u[:, None])
        forecasts = Distributions.weighted(values, weights)
        if contrast.score == "crps":
            return forecasts.crps(observed)
        lower, median, upper = map(forecasts.quantile, central(plan.level))
        return derived_scores(lower, median, upper, observed, 0, plan.level)[contrast.score]

    differences = scored(contrast.first) - scored(contrast.second)
    return np.bincount(units, differences)[drawn].astype(np.float64)


def units_needed(subject: Subject) -> int | None:
    """For 80% power, by the normal approximation. None where the mean difference is 0."""
    found = subject.paired.bootstrap(subject.seed, 1, studentise=False)
    if not found.mean[0]:
        return None
    z = NormalDist().inv_cdf((1 + subject.plan.confidence) / 2) + NormalDist().inv_cdf(TARGET)
    return int(np.ceil(found.units * (z * found.error[0] / found.mean[0]) ** 2))


def summary(subject: Subject, found: dict[str, Any]) -> str:
    """The section's answer."""
    unit, contrast = subject.unit_name, subject.plan.primary
    if found["units_needed"] is None:
        return "The two forecasts score alike here, so there is no difference to plan for."
    trailing = contrast.second if subject.primary.mean < 0 else contrast.first
    if trailing == "linear" and subject.primary.verdict == "not_separated":
        return (
            "Linear shows no gain here, so no study can be sized to detect one. Its small loss may "
            "only be the price of fitting a slope, so do not plan a study on that loss either."
        )
    points = [f"{point['power']:.0%} with {point['units']:,}" for point in found["curve"][::2]]
    simulated = f"If new {unit}s are like these, power is {', '.join(points)} {unit}s. "
    needed = max(int(float(f"{found['units_needed']:.2g}")), MIN_CASES)
    rule = f"By the normal approximation, {TARGET:.0%} power takes {needed:,} {unit}s or more."
    return (simulated if points else "") + rule


def _sizes(units: int, needed: int | None, most: int) -> list[int]:
    """Today's size, doubled or halved, up to the first that should be ample."""
    ample = max(1.2 * (needed or most), MIN_CASES * 2 ** (POINTS - 1))
    ladder = [round(units * 2.0**step) for step in range(-20, 12)]
    return [size for size in ladder if MIN_CASES <= size <= most and size / 2 < ample][-POINTS:]
