"""Descriptive figures of a cohort. None of them bears on a verdict."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twowave.cohorts.cohort import Cohort
from twowave.core.arguments import Floats, Indices
from twowave.core.cases import Cases
from twowave.core.fits import slopes
from twowave.core.fits.scaled import Scaled
from twowave.core.intervals.bootstrap import student
from twowave.core.scores import Distributions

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


def waves(cases: Cases, confidence: float) -> dict[str, Any]:
    x, y = cases.baseline, cases.followup
    scaled = Scaled(x, y, cases.bounds)
    slope = slopes.slope(scaled.u, scaled.v)
    reach = slope_error(scaled.u, scaled.v, cases.units) * student(confidence, cases.units.max())
    return {
        **{n: _ordinary(v) for n, v in [("baseline", x), ("followup", y), ("change", y - x)]},
        "correlation": slopes.slope(x, y) * float(x.std() / y.std()),
        "slope": slope,
        "slope_low": slope - reach,
        "slope_high": slope + reach,
    }


def slope_error(x: Floats, y: Floats, units: Indices) -> float:
    """The jackknife over units (HC3, or CR3 with clusters), which assumes no even spread."""
    slope, (x, y) = slopes.slope(x, y), (x - x.mean(), y - y.mean())
    n, sx, sy, xx, xy = (
        term.sum() - np.bincount(units, term) for term in (np.ones_like(x), x, y, x * x, x * y)
    )
    spread = n * xx - sx * sx
    lost = spread <= 1e-9 * len(x) * (x @ x)  # the rest are equal, or all but lost in rounding
    without = np.divide(n * xy - sx * sy, spread, out=np.zeros(len(n)), where=~lost)
    for unit in np.flatnonzero(lost):
        without[unit] = slopes.slope(x[units != unit], y[units != unit])
    return float(np.sqrt(np.square(without - slope).sum() * (1 - 1 / len(n))))


def mean_interval(values: Floats, units: Indices, confidence: float) -> dict[str, float]:
    """A mean with its t interval over units."""
    mean, count = float(values.mean()), int(units.max()) + 1
    error = np.sqrt(np.square(np.bincount(units, values - mean)).sum()) / len(values)
    reach = float(error * np.sqrt(count / (count - 1)) * student(confidence, count - 1))
    return {"mean": mean, "low": mean - reach, "high": mean + reach}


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
        levels = [level for level in dict.fromkeys([*stayed, *left]) if level == level != ""]
        found["by_group"] = [
            {
                "name": level_name(k),
                "stayed": int((stayed == k).sum()),
                "left": int((left == k).sum()),
            }
            for k in levels
        ]
    return found


def level_name(level: object) -> str:
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def thirds(baseline: Floats) -> dict[str, Indices]:
    """The cases in each third of the baseline. Equal baselines stay together."""
    _, level, counts = np.unique(baseline, return_inverse=True, return_counts=True)
    third = (3 * (counts.cumsum() - counts / 2) // len(baseline)).astype(int)[level]
    names = ("lowest", "middle", "highest")
    return {name: np.flatnonzero(third == k) for k, name in enumerate(names) if k in third}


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


def regression_to_the_mean(x: Floats, y: Floats) -> list[dict[str, Any]]:
    """At either end of the baseline: the mean change, and what the cohort's own line expects.

    The line expects everyone's mean change, plus (slope - 1) times the distance from the mean
    baseline. That second part is `regression`.
    """
    shortfall, overall, groups = slopes.slope(x, y) - 1, float((y - x).mean()), thirds(x)
    return [
        {
            "third": name,
            "cases": len(cases),
            "baseline": float(x[cases].mean()),
            "change": float((y - x)[cases].mean()),
            "overall": overall,
            "regression": shortfall * float(x[cases].mean() - x.mean()),
        }
        for name, cases in groups.items()
        if name != "middle" or len(groups) == 2
    ]


def _ordinary(values: Floats) -> dict[str, float]:
    """Descriptive medians are the mean of the middle two."""
    return distribution(values) | {"median": float(np.median(values))}
