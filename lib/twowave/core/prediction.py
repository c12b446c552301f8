"""Forecasts for new cases, from a whole cohort."""

import math
import warnings
from functools import partial

import numpy as np
import pandas as pd

from twowave.core import protocol
from twowave.core.arguments import Floats
from twowave.core.blocks import one_blas_thread
from twowave.core.cases import Cases, level_name
from twowave.core.evaluation import require_finite
from twowave.core.protocol import Forecast, Scorable
from twowave.core.scores import FEW_VALUES, Weighted, central


def predictions(
    cases: Cases, forecast: Forecast, new: Cases, level: float, above: float | None = None
) -> tuple[pd.DataFrame, float]:
    """A row for each new case, and the level that their intervals really have."""
    # Equal cases have equal forecasts, and whole-number scales have few distinct ones.
    distinct = pd.DataFrame(dict(enumerate([new.baseline, *new.columns.values()])))
    kind = distinct.groupby(list(distinct), sort=False, observed=True).ngroup().to_numpy()
    kinds = new.part(np.unique(kind, return_index=True)[1])
    cases = forecast.prepare(cases)
    new = forecast.prepare_new(kinds.coded_like(cases))
    seen = np.unique(cases.followup)
    listed = seen if forecast.discrete and len(seen) <= FEW_VALUES else seen[:0]
    limits = listed if above is None else np.append(listed, above)
    with one_blas_thread():
        model = protocol.fitted(forecast, cases)
        points, first = central(level), model(new.part(np.arange(1)))
        if not isinstance(first, Weighted) and "interval_score" in forecast.scores:
            points, level = conformal(level, first.shape[1])
        found = protocol.measured(model, new, partial(_measure, points, limits))
    lower, median, upper, *at_most = require_finite(found)[:, kind]
    table = {"median": median, "lower": lower, "upper": upper}
    for value, upto, before in zip(listed.tolist(), at_most, [0, *at_most], strict=False):
        table[f"p_{level_name(value)}"] = upto - before
    if above is not None:
        table["p_above"] = 1 - at_most[-1]
    return pd.DataFrame(table), level


def conformal(level: float, size: int) -> tuple[tuple[float, float, float], float]:
    """Where to read an interval off `size` equally likely values, and the level that it has.

    A new value is as likely to fall in any of the size + 1 gaps, so each end leaves out at most
    its share of those, which is less than the same share of the values.
    """
    rank = math.floor(round((size + 1) * (1 - level) / 2, 9))
    if rank < 1:
        needed = math.ceil(round(2 / (1 - level), 9)) - 1
        rank, asked, level = 1, level, (size - 1) / (size + 1)
        warnings.warn(
            f"{size:,} cases are too few for a {100 * asked:.10g}% interval, which takes "
            f"{needed:,}. These are the widest that they give, and cover about {level:.0%}.",
            stacklevel=4,
        )
    return ((rank - 0.5) / size, 0.5, (size - rank + 0.5) / size), level


def _measure(points: tuple[float, ...], limits: Floats, found: Scorable, unknown: Floats) -> Floats:
    at_most = (found.at_most(np.full(len(unknown), limit)) for limit in limits)
    return np.array([*map(found.quantile, points), *at_most])
