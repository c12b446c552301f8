"""Forecasts of a cohort with all their scores: each held out in turn, or fitted to another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from twowave.core import protocol
from twowave.core.arguments import Floats, Indices
from twowave.core.blocks import one_blas_thread
from twowave.core.cases import Cases
from twowave.core.protocol import Forecast, Measure, Refit
from twowave.core.scores import EPSILON, Weighted, central, interval_score, outside
from twowave.errors import Refusal

Table = dict[str, NDArray]
REMEMBERED = 100_000  # cases, over all the parts that several contrasts may share


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`cases` are scored. Forecasts are fitted to `fitted_to`, or else to each case's fold."""

    cases: Cases
    level: float = 0.8
    fitted_to: Cases | None = None
    whole: "Evaluation | None" = None  # the evaluation that this is a part of
    _prepared: dict[Forecast, tuple[Cases, Cases | None]] = field(default_factory=dict, init=False)
    _refits: dict[Forecast, Refit | None] = field(default_factory=dict, init=False)
    _parts: dict[bytes, "Evaluation"] = field(default_factory=dict, init=False)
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

    def without(self, dropped: Indices | int) -> "Evaluation":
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

    def summary(self, forecast: Forecast, probabilities: Sequence[float] = ()) -> Sequence[Floats]:
        """Each case's CRPS, then its quantile at each probability."""
        cases, earlier = self.prepared(forecast)
        with one_blas_thread():
            if earlier is None:
                found = forecast.held_out(cases, probabilities)
            else:
                found = self.measure(forecast, partial(protocol.summary, probabilities))
        require_finite(found[0])
        return found

    def measure(
        self, forecast: Forecast, measure: Measure, rows: Indices | None = None
    ) -> list[Floats]:
        """Any function of the distributions of some cases, or of all, by the plain route."""
        cases, earlier = self.prepared(forecast)
        with one_blas_thread():
            if earlier is None:
                return protocol.by_folds(forecast, cases, measure, rows)
            new = cases if rows is None else cases.part(rows)
            return list(protocol.measured(protocol.fitted(forecast, earlier), new, measure))

    def fold(self, forecast: Forecast, case: int) -> Cases:
        """The cases that one case is forecast from."""
        cases, earlier = self.prepared(forecast)
        if earlier is not None:
            return earlier
        ((_, others),) = protocol.folds(cases, np.array([case]))
        return cases.part(others)

    def distribution(self, forecast: Forecast, case: int) -> Weighted:
        """One case's values, in the forecast's own order, and weights that add up to 1."""
        new = self.prepared(forecast)[0].part(np.array([case])).hidden()
        with one_blas_thread():
            found = protocol.fitted(forecast, self.fold(forecast, case))(new)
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
            return {
                name: all_[self.cases.rows] for name, all_ in self.whole.table(forecast).items()
            }
        if forecast.stored is not None:
            return dict(forecast.stored)
        crps, lower, median, upper = self.summary(forecast, central(self.level))
        observed = self.cases.followup
        miss, width = outside(lower, upper, observed), upper - lower
        return {
            "crps": crps,
            "median": median,
            "absolute_error": np.abs(median - observed),
            "lower": lower,
            "upper": upper,
            "covered": miss <= self.rounding,
            "width": width,
            "interval_score": interval_score(width, miss, self.level),
        }


def require_finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise Refusal("A forecast overflows: the slope is too steep for these baselines.")
    return values
