"""The functions that a user calls on arrays: evaluate, predict and contrast."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from twowave.core.arguments import enough_cases, number, numbers, proportion
from twowave.core.bounds import Bounds
from twowave.core.cases import Cases, as_columns, gather
from twowave.core.evaluation import Evaluation, predictions
from twowave.core.forecasts import resolve
from twowave.core.intervals.comparison import Comparison, Rule
from twowave.core.intervals.contrasts import Contrasts
from twowave.core.intervals.refitting import Pair
from twowave.core.protocol import Forecast
from twowave.errors import Refusal, suggest

REFITTED_RESAMPLES = 2000
# Past this many cases a new plan, and `contrast`, hold out folds and resample groups.
LARGE, FOLDS, GROUPS = 4000, 20, 2000


def evaluate(
    baseline: ArrayLike,
    followup: ArrayLike,
    forecast: Any,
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
            j), a number for b, "unchanged" (the single value x_i), "ordinal", any `Forecast`, or
            any scikit-learn regressor or classifier.
        floor, ceiling: The limits of the measure, to which values are clipped.
        level: Of each forecast's central interval.
        scale, offset: With "log", b applies to log(value + offset). Scores keep the original unit.
        columns: A frame or mapping of further columns. A forecast that names none uses them all.
        clusters: A label for each case. Whole clusters are then held out.
        folds, seed: Hold out one of this many random folds, which is far quicker on many cases.

    >>> evaluate([1, 2, 3, 4], [2, 3, 4, 6], "additive")["median"].tolist()
    [2.0, 3.0, 4.0, 5.0]
    """
    level = proportion(level, "level")
    bounds = Bounds(floor=floor, ceiling=ceiling, scale=scale, offset=offset)
    model = resolve(forecast)
    cases = gather(baseline, followup, bounds, _used(columns, [model]), clusters, folds, seed)
    index = next((s.index for s in (baseline, followup) if isinstance(s, pd.Series)), None)
    return pd.DataFrame(Evaluation(cases, level).table(model), index=index, copy=False)


def predict(
    baseline: ArrayLike,
    followup: ArrayLike,
    forecast: Any,
    new: ArrayLike,
    *,
    floor: float | None = None,
    ceiling: float | None = None,
    level: float = 0.8,
    scale: str = "identity",
    offset: float = 0.0,
    columns: Any = None,
    new_columns: Any = None,
    above: float | None = None,
    clusters: ArrayLike | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The median and central interval for each new case, from the whole cohort.

    Equally likely values give their interval by conformal ranks, so that it has its level however
    few the cases. An ordinal forecast of few values adds the probability of each, as `p_VALUE`.

    Args:
        new: The new baselines.
        new_columns: Their other columns, under the names in the forecast's `columns`.
        above: Add `p_above`, the probability of a follow-up over this.

    The other arguments are those of `evaluate`.

    >>> predict([1, 2, 3, 4], [2, 3, 4, 6], "additive", [10], level=0.6).to_dict("records")
    [{'median': 11.0, 'lower': 11.0, 'upper': 12.0}]
    """
    level = proportion(level, "level")
    bounds = Bounds(floor=floor, ceiling=ceiling, scale=scale, offset=offset)
    model, x = resolve(forecast), numbers(new, "new")
    cases = gather(baseline, followup, bounds, _used(columns, [model]), clusters, None, seed)
    enough_cases(max(len(x), 2))
    bounds.admit(x, "new[{}]".format)
    named = as_columns(_among(new_columns, [*cases.columns, *model.given]), new, len(x))
    targets = Cases(x, x * np.nan, bounds, np.arange(len(x)), named)
    limit = None if above is None else number(above, "above")
    found, _ = predictions(cases, model, targets, level, limit)
    return found.set_axis(new.index) if isinstance(new, pd.Series) else found


def contrast(
    baseline: ArrayLike,
    followup: ArrayLike,
    first: Any,
    second: Any,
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
    pair = Pair(resolve(first), resolve(second), score)
    cases = gather(baseline, followup, bounds, _used(columns, pair.both), clusters, folds, seed)
    evaluation = Evaluation(cases, proportion(forecast_level, "forecast_level"))
    rule = Rule(seed, resamples, confidence=level, groups=GROUPS if folds else None, tie=tie)
    return Contrasts(evaluation, [pair], rule).at()[0]


def _used(columns: Any, forecasts: Sequence[Forecast]) -> Any:
    """Only the columns that those forecasts use, so that a blank in another does not matter."""
    if not isinstance(columns, pd.DataFrame | Mapping) or any(f.columns is None for f in forecasts):
        return columns
    names = [name for f in forecasts for name in f.columns or () if name not in f.given]
    known = list(map(str, columns))
    for name in names:
        if name not in known:
            raise Refusal(f"A forecast needs the column {name!r}.{suggest(name, known)}")
    return _among(columns, names)


def _among(columns: Any, names: Sequence[str]) -> Any:
    if not isinstance(columns, pd.DataFrame | Mapping):
        return columns
    return {name: values for name, values in columns.items() if str(name) in names}
