"""The functions that a user calls on arrays: evaluate, predict and contrast."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats, enough_cases, numbers, proportion
from twowave.core.bounds import Bounds
from twowave.core.cases import Cases, as_columns, gather
from twowave.core.evaluation import Evaluation, require_finite
from twowave.core.forecasts import resolve
from twowave.core.intervals.comparison import Comparison
from twowave.core.intervals.contrasts import Contrasts, Rule
from twowave.core.intervals.influence import Pair
from twowave.core.protocol import Forecast, Scorable
from twowave.core.scores import central

REFITTED_RESAMPLES = 2000
# Past this many cases a new plan, and `contrast`, hold out folds and resample groups.
LARGE, FOLDS, GROUPS = 4000, 20, 2000


def evaluate(
    baseline: ArrayLike,
    followup: ArrayLike,
    forecast: Forecast | str | float,
    *,
    floor: float | None = None,
    ceiling: float | None = None,
    level: float = 0.8,
    scale: str = "identity",
    offset: float = 0.0,
    columns: Any = None,
    clusters: ArrayLike | None = None,
    folds: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Forecast each case from the others, and score it: one row per case.

    Case i's forecast puts equal weight on clip(y_j + b * (x_i - x_j)) for each other case j.

    Args:
        baseline, followup: x and y, paired by position.
        forecast: "raw" (b is 0), "additive" (1), "linear" (the least-squares slope without i and
            j), a number for b, "unchanged" (the single value x_i), or any `Forecast`.
        floor, ceiling: The limits of the measure, to which values are clipped.
        level: Of each forecast's central interval.
        scale, offset: With "log", b applies to log(value + offset). Scores keep the original unit.
        columns: A frame or mapping of further columns, for a forecast that names them.
        clusters: A label for each case. Whole clusters are then held out.
        folds, seed: Hold out one of this many random folds, which is far quicker on many cases.

    >>> evaluate([1, 2, 3, 4], [2, 3, 4, 6], "additive")["median"].tolist()
    [2.0, 3.0, 4.0, 5.0]
    """
    level = proportion(level, "level")
    bounds = Bounds(floor=floor, ceiling=ceiling, scale=scale, offset=offset)
    cases = _cases(baseline, followup, bounds, columns, clusters, folds, seed)
    index = next((s.index for s in (baseline, followup) if isinstance(s, pd.Series)), None)
    return pd.DataFrame(Evaluation(cases, level).table(resolve(forecast)), index=index, copy=False)


def predict(
    baseline: ArrayLike,
    followup: ArrayLike,
    forecast: Forecast | str | float,
    new: ArrayLike,
    *,
    floor: float | None = None,
    ceiling: float | None = None,
    level: float = 0.8,
    scale: str = "identity",
    offset: float = 0.0,
    columns: Any = None,
    new_columns: Any = None,
) -> pd.DataFrame:
    """The median and central interval for each new case, from the whole cohort.

    Args:
        new: The new baselines.
        new_columns: Their other columns, under the names in the forecast's `columns`.

    The other arguments are those of `evaluate`.

    >>> predict([1, 2, 3, 4], [2, 3, 4, 6], "additive", [10]).to_dict("records")
    [{'median': 11.0, 'lower': 11.0, 'upper': 12.0}]
    """
    level = proportion(level, "level")
    bounds = Bounds(floor=floor, ceiling=ceiling, scale=scale, offset=offset)
    cases, x = gather(baseline, followup, bounds, columns=columns), numbers(new, "new")
    enough_cases(max(len(x), 2))
    bounds.admit(x, "new[{}]".format)
    targets = Cases(x, x * np.nan, bounds, np.arange(len(x)), as_columns(new_columns, new, len(x)))
    found = predictions(cases, resolve(forecast), targets, level)
    return found.set_axis(new.index) if isinstance(new, pd.Series) else found


def predictions(cases: Cases, forecast: Forecast, new: Cases, level: float) -> pd.DataFrame:
    # Equal cases have equal forecasts, and whole-number scales have few distinct ones.
    distinct = pd.DataFrame(dict(enumerate([new.baseline, *new.columns.values()])))
    kind = distinct.groupby(list(distinct), sort=False, observed=True).ngroup().to_numpy()
    evaluation = Evaluation(new.part(np.unique(kind, return_index=True)[1]), level, cases)
    found = np.array(evaluation.measure(forecast, partial(_quantiles, level)))
    lower, median, upper = require_finite(found)[:, kind]
    return pd.DataFrame({"median": median, "lower": lower, "upper": upper})


def contrast(
    baseline: ArrayLike,
    followup: ArrayLike,
    first: Forecast | str | float,
    second: Forecast | str | float,
    *,
    seed: int,
    resamples: int = REFITTED_RESAMPLES,
    score: str = "crps",
    level: float = 0.95,
    forecast_level: float = 0.8,
    clusters: ArrayLike | None = None,
    floor: float | None = None,
    ceiling: float | None = None,
    scale: str = "identity",
    offset: float = 0.0,
    columns: Any = None,
    folds: int | str | None = "auto",
    tie: float | None = None,
) -> Comparison:
    """Score two forecasts and compare them as a new plan would, refitting in each resample.

    Args:
        first, second: Two forecasts, as in `evaluate`. A positive mean favours the second.
        seed, resamples, level, tie: As in `compare`.
        score: "crps", "absolute_error" or "interval_score".
        forecast_level: Of the central interval that the interval score judges.
        clusters: A label for each case. Whole clusters are then held out, and resampled.
        folds: How many random folds, or None to hold out single cases or clusters. By default
            None up to 4,000 cases, and then 20. With folds, 2,000 random groups are resampled.

    The other arguments are those of `evaluate`.

    >>> x = np.arange(30)
    >>> contrast(x, x + x % 7, "raw", "linear", seed=1).verdict
    'second_better'
    """
    bounds = Bounds(floor=floor, ceiling=ceiling, scale=scale, offset=offset)
    if folds == "auto":
        folds = FOLDS if np.size(baseline) > LARGE else None
    cases = _cases(baseline, followup, bounds, columns, clusters, folds, seed)
    evaluation = Evaluation(cases, proportion(forecast_level, "forecast_level"))
    rule = Rule(seed, resamples, confidence=level, groups=GROUPS if folds else None, tie=tie)
    return Contrasts(evaluation, [Pair(resolve(first), resolve(second), score)], rule).at()[0]


def _cases(
    x: Any, y: Any, bounds: Bounds, columns: Any, clusters: Any, folds: Any, seed: int
) -> Cases:
    hold_out = "case" if clusters is None else "cluster"
    return gather(
        x, y, bounds, columns=columns, clusters=clusters, hold_out=hold_out, folds=folds, seed=seed
    )


def _quantiles(level: float, found: Scorable, observed: Floats) -> Floats:
    return np.array([found.quantile(p) for p in central(level)])
