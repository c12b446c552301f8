"""Descriptive figures of a cohort. None of them bears on a verdict."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from twowave.cohorts.cohort import Cohort
from twowave.core.arguments import Floats, Indices
from twowave.core.cases import Cases, level_name
from twowave.core.evaluation import Evaluation
from twowave.core.fits import slopes
from twowave.core.fits.scaled import Scaled
from twowave.core.intervals.bootstrap import student
from twowave.core.protocol import Estimate, Forecast, Scorable
from twowave.core.scores import FEW_VALUES, Distributions

THIRDS = ("lowest", "middle", "highest")
FEWEST_UNITS = 4  # for an interval
BINS, MOST_REFITS = 10, 1000
_POINTS = {
    "minimum": 0,
    "lower_quartile": 0.25,
    "median": 0.5,
    "upper_quartile": 0.75,
    "maximum": 1,
}


def distribution(values: ArrayLike) -> dict[str, float]:
    """Count, mean, population spread, and the five numbers by the plans' quantile rule."""
    array = np.ravel(values)
    ordered = Distributions(np.sort(array)[None])
    return {
        "count": array.size,
        "mean": float(array.mean()),
        "spread": float(array.std()),
        **{name: float(ordered.quantile(p)[0]) for name, p in _POINTS.items()},
    }


def few_values(values: Floats) -> bool:
    """Whether these are yes/no answers or a short scale, and not just a few cases."""
    return len(pd.unique(values)) <= min(FEW_VALUES, len(values) / 2)


def answer(cohort: Cohort, value: float) -> str:
    """A value of the measure, in the user's word for it if there is one."""
    number, word = f"{value:z.6g}", cohort.answers.get(value)
    if word is None:
        return number
    ends_only = set(np.unique(cohort.followup)) - set(cohort.answers)
    return f"{number} ({word})" if ends_only else word


def crossed(cohort: Cohort) -> pd.DataFrame:
    """How many cases have each follow-up, for each baseline or, if those are many, each third."""
    x, name = cohort.baseline, partial(answer, cohort)
    parts = {name(v): x == v for v in np.unique(x)} if few_values(x) else thirds(x)
    values, codes = np.unique(cohort.followup, return_inverse=True)
    counts = [np.bincount(codes[part], minlength=len(values)) for part in parts.values()]
    return pd.DataFrame(counts, list(parts), list(map(name, values)))


def waves(cases: Cases, confidence: float) -> dict[str, Any]:
    x, y = cases.baseline, cases.followup
    return {
        **{n: _ordinary(v) for n, v in [("baseline", x), ("followup", y), ("change", y - x)]},
        "correlation": slopes.slope(x, y) * float(x.std() / y.std()),
        **slope(cases, confidence),
    }


def slope(cases: Cases, confidence: float) -> dict[str, float | None]:
    """With the jackknife over units (HC3, or CR3 with clusters), which assumes no even spread."""
    scaled, units = Scaled(cases.baseline, cases.followup, cases.bounds), cases.units
    fitted = slopes.slope(scaled.u, scaled.v)
    if units.max() + 1 < FEWEST_UNITS:
        return {"slope": fitted, "slope_low": None, "slope_high": None}
    moves = _slopes_without(scaled.u, scaled.v, units) - fitted
    found = interval(Estimate(fitted, moves), confidence)
    return {"slope": fitted, "slope_low": found["low"], "slope_high": found["high"]}


def _slopes_without(x: Floats, y: Floats, units: Indices) -> Floats:
    x, y = x - x.mean(), y - y.mean()
    n, sx, sy, xx, xy = (
        term.sum() - np.bincount(units, term) for term in (np.ones_like(x), x, y, x * x, x * y)
    )
    spread = n * xx - sx * sx
    lost = spread <= 1e-9 * len(x) * (x @ x)  # the rest are equal, or all but lost in rounding
    without = np.divide(n * xy - sx * sy, spread, out=np.zeros(len(n)), where=~lost)
    for unit in np.flatnonzero(lost) if np.ptp(x) else ():
        without[unit] = slopes.slope(x[units != unit], y[units != unit])
    return without


def interval(found: Estimate, confidence: float) -> dict[str, float]:
    """By the jackknife, with Student's t."""
    value, count = float(found.value), len(found.moves)
    error = np.sqrt(np.square(found.moves).sum() * (1 - 1 / count))
    reach = float(error * student(confidence, count - 1))
    return {"estimate": value, "low": value - reach, "high": value + reach}


def mean_interval(values: Floats, units: Indices, confidence: float) -> dict[str, float]:
    totals = np.bincount(units, values - values.mean())
    moves = totals / len(values) * len(totals) / (len(totals) - 1)
    found = interval(Estimate(values.mean(), moves), confidence)
    return {"mean": found.pop("estimate"), **found}


def attrition(cohort: Cohort, group: str | None) -> dict[str, Any]:
    """How many people lack a wave, and the baselines of those who left and those who stayed."""
    flow = cohort.flow
    found = {
        "dropped": flow.people - flow.no_wave - flow.analysed,
        "no_followup": flow.no_followup,
        "no_baseline": flow.no_baseline,
        "neither": flow.neither,
        "stayed": _ordinary(cohort.baseline),
        "left": _ordinary(cohort.left) if len(cohort.left) else None,
    }
    if group:
        stayed, left = cohort.columns[group], cohort.left_columns[group]
        levels = sorted(level for level in {*stayed, *left} if pd.notna(level) and level != "")
        found["by_group"] = [
            {
                "name": level_name(k),
                "stayed": int((stayed == k).sum()),
                "left": int((left == k).sum()),
            }
            for k in levels
        ]
    return found


def thirds(baseline: Floats) -> dict[str, Indices]:
    """The cases in each third of the baseline. Equal baselines stay together.

    Where that leaves no even thirds, there are two parts, named by their values.
    """
    values, level, counts = np.unique(baseline, return_inverse=True, return_counts=True)
    reached, n = counts.cumsum(), len(baseline)
    third = (3 * (reached - counts / 2) // n).astype(int)[level]
    if np.bincount(third, minlength=3).min() >= n / 4:
        return {name: np.flatnonzero(third == k) for k, name in enumerate(THIRDS)}
    lower = baseline <= values[np.abs(reached - n / 2).argmin()]
    parts = [np.flatnonzero(part) for part in (lower, ~lower) if part.any()]
    return {_span(baseline[part]): part for part in parts}


def _span(values: Floats) -> str:
    ends = (f"{e:z.4g}" if abs(e) < 1000 else f"{e:,.0f}" for e in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))


def coverage_by_third(column: Floats, covered: Mapping[str, NDArray]) -> list[dict[str, Any]]:
    return [
        {
            "third": name,
            "cases": len(cases),
            "from": float(column[cases].min()),
            "to": float(column[cases].max()),
            "coverage": {method: float(hits[cases].mean()) for method, hits in covered.items()},
        }
        for name, cases in thirds(column).items()
    ]


def regression_to_the_mean(cases: Cases) -> list[dict[str, Any]]:
    """At either end of the baseline: the mean change, and what the cohort's own line expects.

    The line expects everyone's mean change, plus (slope - 1) times the distance from the mean
    baseline. That second part is `regression`. Yes/no answers have none: each can move one way.
    """
    x, y = cases.baseline, cases.followup
    if len(pd.unique(np.append(x, y))) <= 2 or not np.ptp(x):
        return []
    shortfall, overall, groups = slopes.slope(x, y) - 1, float((y - x).mean()), thirds(x)
    return [
        {
            "third": name,
            "cases": len(part),
            "baseline": float(x[part].mean()),
            "change": float((y - x)[part].mean()),
            "overall": overall,
            "regression": shortfall * float(x[part].mean() - x.mean()),
        }
        for name, part in groups.items()
        if name != "middle"
    ]


def reliability(evaluation: Evaluation, forecast: Forecast) -> pd.DataFrame:
    """Held-out probabilities of exceeding each value, in bins, against how often that happened."""
    cases = evaluation.prepared(forecast)[0]
    values, rows = np.unique(cases.followup), cases.rows
    if cases.folds is None and evaluation.fitted_to is None:  # each case costs a fit
        rows = np.sort(np.random.RandomState(0).permutation(rows)[:MOST_REFITS])
    cuts = (values[:-1] + values[1:]) / 2
    chances = pd.DataFrame(np.transpose(evaluation.measure(forecast, partial(_over, cuts), rows)))
    # A case's own answer is missing from its fit, so among cases that are otherwise alike, the
    # lower probabilities go to the higher answers. Such cases therefore share a bin.
    alike = [column for _, column in cases.part(rows).frame.items()]
    usual = chances.groupby(alike, observed=True).transform("mean").to_numpy()
    table = {
        "bin": np.minimum(usual * BINS // 1, BINS - 1).ravel(),
        "case": rows.repeat(len(cuts)),
        "forecast": chances.to_numpy().ravel(),
        "observed": (cases.followup[rows, None] > cuts).ravel(),
    }
    bins = pd.DataFrame(table).groupby("bin")
    return bins[["forecast", "observed"]].mean().assign(cases=bins["case"].nunique())


def _over(cuts: Floats, found: Scorable, observed: Floats) -> Floats:
    return np.array([1 - found.at_most(np.full(len(observed), cut)) for cut in cuts])


def _ordinary(values: Floats) -> dict[str, float]:
    """Descriptive medians are the mean of the middle two."""
    return distribution(values) | {"median": float(np.median(values))}
