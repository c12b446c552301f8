"""A plan applied to a cohort: scores, contrasts and descriptive figures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from twowave.cohorts.cohort import Cohort
from twowave.core import scoring as forecasts
from twowave.core.arguments import Floats, Indices
from twowave.core.fits import slopes
from twowave.core.fits.family import Family
from twowave.core.intervals.comparison import Comparison, compare_many
from twowave.core.scores import quantile
from twowave.plans.plan import SINGLE_SCORE, Contrast, Plan

Scores = Mapping[str, pd.DataFrame]
Contrasts = Mapping[Contrast, Comparison]

# The name of each mean in a result, and the per-case column that it averages.
MEANS = {
    "crps": "crps",
    "absolute_error": "absolute_error",
    "coverage": "covered",
    "width": "width",
    "interval_score": "interval_score",
}


def family(plan: Plan, cohort: Cohort) -> Family:
    return Family(cohort.baseline, cohort.followup, **plan.bounds_and_scale)


def evaluate(plan: Plan, cohort: Cohort, forecast: str) -> pd.DataFrame:
    """`twowave.evaluate` under the plan's bounds, scale and level."""
    scores = forecasts.evaluate(
        cohort.baseline, cohort.followup, forecast, level=plan.level, **plan.bounds_and_scale
    )
    return scores[["median", SINGLE_SCORE[forecast]]] if forecast in SINGLE_SCORE else scores


def forecast_of(plan: Plan, cohort: Cohort, case: int) -> dict[str, Floats]:
    """The values of each of the plan's distributions for one case, in the order of its fold."""
    cohort_family, cases = family(plan, cohort), np.array([case])
    return {n: forecasts.fold_values(cohort_family, n, cases)[0] for n in plan.distributions}


def fitted_slopes(plan: Plan, cohort: Cohort) -> Floats:
    """Every slope of the linear forecast: a row for each case, a column for each in its fold."""
    return forecasts.fold_slopes(family(plan, cohort), np.arange(len(cohort)))


def score_pairs(plan: Plan, scores: Scores) -> list[tuple[pd.Series, pd.Series]]:
    return [(scores[c.first][c.score], scores[c.second][c.score]) for c in plan.contrasts]


def contrasts(
    plan: Plan, cohort: Cohort, scores: Scores, *, seed: int, resamples: int
) -> Contrasts:
    """Every contrast of the plan, under its rule for intervals and ties."""
    comparisons = compare_many(
        score_pairs(plan, scores),
        seed=seed,
        resamples=resamples,
        level=plan.confidence,
        interval=plan.interval,
        clusters=cohort.clusters,
        tie=plan.tie,
    )
    return dict(zip(plan.contrasts, comparisons, strict=True))


def contrast_records(found: Contrasts) -> list[dict[str, Any]]:
    return [
        {
            "first": contrast.first,
            "second": contrast.second,
            "score": contrast.score,
            "primary": contrast.role == "primary",
            "role": contrast.role,
            **comparison.figures(),
        }
        for contrast, comparison in found.items()
    ]


def means(scores: Scores) -> dict[str, dict[str, float | None]]:
    return {
        method: {
            name: float(table[column].mean()) if column in table else None
            for name, column in MEANS.items()
        }
        for method, table in scores.items()
    }


def distribution(values: ArrayLike) -> dict[str, float]:
    """Count, mean, population spread, and the five numbers by the plans' quantile rule."""
    array = np.ravel(values)
    points = {
        "minimum": 0,
        "lower_quartile": 0.25,
        "median": 0.5,
        "upper_quartile": 0.75,
        "maximum": 1,
    }
    return {
        "count": array.size,
        "mean": float(array.mean()),
        "spread": float(array.std()),
        **{name: quantile(array, p) for name, p in points.items()},
    }


def describe(plan: Plan, cohort: Cohort) -> dict[str, Any]:
    x, y = cohort.baseline, cohort.followup
    scaled = family(plan, cohort)
    return {
        **{n: _ordinary(v) for n, v in [("baseline", x), ("followup", y), ("change", y - x)]},
        "correlation": slopes.slope(x, y) * float(x.std() / y.std()),
        "slope": slopes.slope(scaled.u, scaled.v),
    }


def attrition(cohort: Cohort) -> dict[str, Any]:
    """How many cases lack a wave, and the baselines of those who left and those who stayed."""
    left = cohort.dropped.baselines
    return {
        "dropped": len(cohort.dropped),
        "no_followup": len(left),
        "no_baseline": cohort.dropped.no_baseline,
        "neither": cohort.dropped.neither,
        "stayed": _ordinary(cohort.baseline),
        "left": _ordinary(left) if len(left) else None,
    }


def thirds(baseline: Floats) -> dict[str, Indices]:
    """The cases in each third of the baseline. Equal baselines stay together."""
    ordered = np.sort(baseline)
    middle = (ordered.searchsorted(baseline) + ordered.searchsorted(baseline, "right")) / 2
    third = (3 * middle // len(baseline)).astype(int)
    names = ("lowest", "middle", "highest")
    return {name: np.flatnonzero(third == k) for k, name in enumerate(names) if k in third}


def coverage_by_third(cohort: Cohort, scores: Scores) -> list[dict[str, Any]]:
    covered = {m: table["covered"].to_numpy() for m, table in scores.items() if "covered" in table}
    return [
        {
            "third": name,
            "cases": len(cases),
            "from": float(cohort.baseline[cases].min()),
            "to": float(cohort.baseline[cases].max()),
            "coverage": {method: float(hits[cases].mean()) for method, hits in covered.items()},
        }
        for name, cases in thirds(cohort.baseline).items()
    ]


def _ordinary(values: Floats) -> dict[str, float]:
    """Descriptive medians are the mean of the middle two."""
    return distribution(values) | {"median": float(np.median(values))}
