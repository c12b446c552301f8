"""Leave-one-out forecasts of a cohort, with all their scores, and forecasts for new baselines."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from twowave.core.arguments import Floats, Indices, enough_cases, number, numbers, proportion
from twowave.core.fits import fixed_slope
from twowave.core.fits import one_slope as linear
from twowave.core.fits.family import Family
from twowave.core.fits.slopes import PairSlopes
from twowave.core.scores import EPSILON, central, interval_score, outside
from twowave.errors import Refusal, suggest

FIXED_SLOPES = {"raw": 0.0, "additive": 1.0}
FORECASTS = (*FIXED_SLOPES, "linear", "unchanged")


def evaluate(
    baseline: ArrayLike,
    followup: ArrayLike,
    forecast: str | float,
    *,
    floor: float | None = None,
    ceiling: float | None = None,
    level: float = 0.8,
    scale: str = "identity",
    offset: float = 0.0,
) -> pd.DataFrame:
    """Forecast each case from all the others, and score it: one row per case.

    Case i's forecast puts equal weight on clip(y_j + b * (x_i - x_j)) for each other case j.
    `forecast` sets b: "raw" is 0, "additive" is 1, "linear" is the least-squares slope without
    i and j, and a number is that slope. "unchanged" is the single value x_i. With
    `scale="log"` the slope applies to log(value + offset); scores stay in the original units.

    >>> evaluate([1, 2, 3, 4], [2, 3, 4, 6], "additive")["median"].tolist()
    [2.0, 3.0, 4.0, 5.0]
    """
    level = proportion(level, "level")
    family = Family(baseline, followup, floor=floor, ceiling=ceiling, scale=scale, offset=offset)
    index = next((s.index for s in (baseline, followup) if isinstance(s, pd.Series)), None)
    return pd.DataFrame(all_scores(family, forecast, level), index=index, copy=False)


def predict(
    baseline: ArrayLike,
    followup: ArrayLike,
    forecast: str | float,
    new: ArrayLike,
    *,
    floor: float | None = None,
    ceiling: float | None = None,
    level: float = 0.8,
    scale: str = "identity",
    offset: float = 0.0,
) -> pd.DataFrame:
    """The median and central interval for each `new` baseline, from the whole cohort.

    >>> predict([1, 2, 3, 4], [2, 3, 4, 6], "additive", [10]).to_dict("records")
    [{'median': 11.0, 'lower': 11.0, 'upper': 12.0}]
    """
    probabilities = central(proportion(level, "level"))
    family = Family(baseline, followup, floor=floor, ceiling=ceiling, scale=scale, offset=offset)
    targets = numbers(new, "new")
    enough_cases(max(len(targets), 2))
    family.admit(targets, "new[{}]".format)
    if forecast == "unchanged":
        found = np.tile(targets, (3, 1))
    elif forecast == "linear":
        found = linear.predict(family, family.on_scale(targets), probabilities)
    else:
        slope = _fixed(forecast)
        found = fixed_slope.predict(family, slope, family.on_scale(targets), probabilities)
    lower, median, upper = _finite(found)
    index = new.index if isinstance(new, pd.Series) else None
    return pd.DataFrame({"median": median, "lower": lower, "upper": upper}, index=index)


def score(
    family: Family, forecast: str | float, probabilities: Sequence[float] = ()
) -> list[Floats]:
    """Each case's CRPS, then its quantile at each probability."""
    if forecast == "unchanged":
        return [np.abs(family.x - family.y), *(family.x.copy() for _ in probabilities)]
    if forecast == "linear":
        found = linear.score(family, probabilities)
    else:
        found = fixed_slope.score(family, _fixed(forecast), probabilities)
    _finite(found[0])
    return found


def all_scores(family: Family, forecast: str | float, level: float) -> dict[str, NDArray]:
    crps, lower, median, upper = score(family, forecast, central(level))
    return {"crps": crps, **derived_scores(lower, median, upper, family.y, rounding(family), level)}


def derived_scores(
    lower: Floats,
    median: Floats,
    upper: Floats,
    observed: Floats,
    slack: Floats | int,
    level: float,
) -> dict[str, NDArray]:
    """The scores that follow from three quantiles. A miss within `slack` counts as covered."""
    miss, width = outside(lower, upper, observed), upper - lower
    return {
        "median": median,
        "absolute_error": np.abs(median - observed),
        "lower": lower,
        "upper": upper,
        "covered": miss <= slack,
        "width": width,
        "interval_score": interval_score(width, miss, level),
    }


def rounding(family: Family) -> Floats:
    """How far rounding alone can put a forecast value from a follow-up that it equals.

    Without this allowance 0.1 + 0.2 would miss 0.3, and coverage would depend on the unit.
    """
    size = np.abs(family.y)
    return 16 * EPSILON * (size + np.abs(family.x) + size.mean())


def fold_values(family: Family, forecast: str | float, cases: Indices) -> Floats:
    """For each of `cases`, the values of its forecast, in the order of its fold."""
    slopes = fold_slopes(family, cases) if forecast == "linear" else _fixed(forecast)
    return family.carry(_folds(len(family), cases), slopes, family.u[cases, None])


def fold_slopes(family: Family, cases: Indices) -> Floats:
    """For each of `cases`, the linear forecast's slopes, in the order of its fold."""
    slopes = PairSlopes(family.u, family.v, np.arange(len(family))).rows(cases)
    return np.take_along_axis(slopes, _folds(len(family), cases), axis=1)


def _folds(n: int, cases: Indices) -> Indices:
    others = np.arange(n - 1)
    return others + (others >= cases[:, None])


def _fixed(forecast: str | float) -> float:
    if not isinstance(forecast, str):
        return number(forecast, "forecast")
    if forecast not in FIXED_SLOPES:
        raise Refusal(
            f"forecast must be a slope or one of {', '.join(FORECASTS)}, not {forecast!r}."
            + suggest(forecast, FORECASTS)
        )
    return FIXED_SLOPES[forecast]


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise Refusal("A forecast overflows: the slope is too steep for these baselines.")
    return values
