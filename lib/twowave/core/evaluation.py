"""Forecasts with all their scores, each held out in turn or fitted elsewhere; and predictions."""

import math
import warnings
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twowave.core.arguments import Floats, Indices
from twowave.core.blocks import one_blas_thread
from twowave.core.cases import Cases, level_name
from twowave.core.protocol import Forecast, Measure, Refit, Scorable, by_folds, fitted, summary
from twowave.core.scores import EPSILON, FEW_VALUES, Weighted, central, interval_score, outside
from twowave.errors import Refusal

Table = dict[str, NDArray]
REMEMBERED = 100_000  # cases, over all the parts that several contrasts may share


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`cases` are scored. Forecasts are fitted to `fitted_to`, or else to each case's fold."""

    cases: Cases
    level: float = 0.8
    fitted_to: Cases | None = None
    whole: Evaluation | None = None  # the evaluation that this is a part of
    _prepared: dict[Forecast, tuple[Cases, Cases | None]] = field(default_factory=dict, init=False)
    _refits: dict[Forecast, Refit | None] = field(default_factory=dict, init=False)
    _parts: dict[bytes, Evaluation] = field(default_factory=dict, init=False)
    _tables: dict[Forecast, Table] = field(default_factory=dict, init=False)

    def prepared(self, forecast: Forecast) -> tuple[Cases, Cases | None]:
        """`cases` and `fitted_to`, with the columns that the forecast uses."""
        if forecast not in self._prepared:
            if self.whole:
                cases, earlier = self.whole.prepared(forecast)
                found = cases.take(self.cases.rows), earlier
            elif self.fitted_to is None:
                found = forecast.prepare(self.cases), None
            else:
                earlier = forecast.prepare(self.fitted_to)
                found = forecast.prepare_new(self.cases.coded_like(earlier)), earlier
            self._prepared[forecast] = found
        return self._prepared[forecast]

    def without(self, dropped: Indices | int) -> Evaluation:
        """The same, as if those cases had never been there."""
        key = np.asarray(dropped, np.intp).tobytes()
        if key not in self._parts:
            if len(self._parts) * len(self.cases) > REMEMBERED:
                self._parts.clear()
            kept = self.cases.take(np.delete(np.arange(len(self.cases)), dropped))
            self._parts[key] = replace(self, cases=kept, whole=self.whole or self)
        return self._parts[key]

    def refit(self, forecast: Forecast) -> Refit | None:
        """None also where the fit does not depend on these cases."""
        if forecast not in self._refits:
            usable = forecast.refittable and self.fitted_to is None
            self._refits[forecast] = forecast.refit(self.prepared(forecast)[0]) if usable else None
        return self._refits[forecast]

    def table(self, forecast: Forecast) -> Table:
        """Every score, with a row for each case."""
        if forecast not in self._tables:
            self._tables[forecast] = self._scored(forecast)
        return self._tables[forecast]

    def measure(
        self, forecast: Forecast, measure: Measure, rows: Indices | None = None
    ) -> list[Floats]:
        """Any function of the distributions of some cases, or of all, by the plain route."""
        cases, earlier = self.prepared(forecast)
        with one_blas_thread():
            if earlier is None:
                return by_folds(forecast, cases, measure, rows)
            new = cases if rows is None else cases.part(rows)
            return list(fitted(forecast, earlier).measured(new, measure))

    def fold(self, forecast: Forecast, case: int) -> Cases:
        """The cases that one case is forecast from."""
        cases, earlier = self.prepared(forecast)
        return earlier or cases.part(np.flatnonzero(cases.fold != cases.fold[case]))

    def distribution(self, forecast: Forecast, case: int) -> Weighted:
        """One case's values, in the forecast's own order, and weights that add up to 1."""
        new = self.prepared(forecast)[0].part(np.array([case])).hidden()
        with one_blas_thread():
            found = fitted(forecast, self.fold(forecast, case))(new)
        if isinstance(found, Weighted):
            return Weighted(np.ravel(found.values), found.weights[0] / found.weights.sum())
        return Weighted(found[0], np.full(found.size, 1 / found.size))

    @property
    def rounding(self) -> Floats:
        """How far rounding alone can put a forecast value from a follow-up that it equals.

        Without this allowance 0.1 + 0.2 would miss 0.3, and coverage would depend on the unit.
        """
        size = np.abs(self.cases.followup)
        return 16 * EPSILON * (size + np.abs(self.cases.baseline) + size.mean())

    def _scored(self, forecast: Forecast) -> Table:
        if self.whole and (self.fitted_to or not forecast.refittable):
            return {k: scores[self.cases.rows] for k, scores in self.whole.table(forecast).items()}
        if forecast.stored is not None:
            return dict(forecast.stored)
        cases, points = self.prepared(forecast)[0], central(self.level)
        if self.fitted_to:
            crps, lower, median, upper = self.measure(forecast, partial(summary, points))
        else:
            with one_blas_thread():
                crps, lower, median, upper = forecast.held_out(cases, points)
        miss, width = outside(lower, upper, cases.followup), upper - lower
        return {
            "crps": _finite(crps),
            "median": median,
            "absolute_error": np.abs(median - cases.followup),
            "lower": lower,
            "upper": upper,
            "covered": miss <= self.rounding,
            "width": width,
            "interval_score": interval_score(width, miss, self.level),
        }


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise Refusal("A forecast overflows: the slope is too steep for these baselines.")
    return values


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
        model = fitted(forecast, cases)
        points, first = central(level), model(new.part(np.arange(1)))
        if not isinstance(first, Weighted) and "interval_score" in forecast.scores:
            points, level = _conformal(level, first.shape[1])
        found = model.measured(new, partial(_measure, points, limits))
    lower, median, upper, *at_most = _finite(found)[:, kind]
    table = {"median": median, "lower": lower, "upper": upper}
    for value, upto, before in zip(listed.tolist(), at_most, [0, *at_most], strict=False):
        table[f"p_{level_name(value)}"] = upto - before
    if above is not None:
        table["p_above"] = 1 - at_most[-1]
    return pd.DataFrame(table), level


def _conformal(level: float, size: int) -> tuple[tuple[float, float, float], float]:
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
