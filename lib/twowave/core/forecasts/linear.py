"""Least-squares forecasts, each with its quickest exact way to be scored; and no change at all."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from twowave.core.arguments import Floats
from twowave.core.bounds import Bounds, Scaled
from twowave.core.cases import Cases
from twowave.core.fits import one_slope
from twowave.core.fits.least_squares import PairResiduals
from twowave.core.fits.regression import Coefficients, Regression, Terms
from twowave.core.forecasts.design import Designed
from twowave.core.protocol import Fitted, Forecast
from twowave.errors import Refusal, listing
from twowave.limits import MAX_EXACT_CASES, MAX_LINEAR_PAIRS

_CARRIES: dict[float | None, str] = {
    None: "carries over a fitted share of the baseline",
    0: "ignores the baseline",
    1: "carries the baseline over in full",
}
_METHOD = r"""
The forecast is a set of equally likely values, one from each case $j$ in the fold:

$$
y_j + m(z_i) - m(z_j)
$$

Here $m$ is a least-squares fit that has seen neither case. With the baseline $x$ alone, that is
$y_j + b\,(x_i - x_j)$, and the slope $b$ is how much of a difference in baselines we expect to
last: fitted, or fixed in advance. A value past a floor or ceiling is moved to it.
"""


class Linear(Designed):
    """Equal weight on clip(y_j + m(z_i) - m(z_j)) for each case j in the fold of case i.

    m is the least-squares fit, with an intercept, without i and j. A column may be given as an
    array or Series, or as the name of one in the `columns` of `evaluate` or `contrast`.

    Args:
        slope: "fitted", or the share of the baseline to carry over. 0 is raw and 1 is additive.
        covariates: A frame, a matrix, one column, or names. Text makes a category.
        by: A column of groups, each of which gets its own line. Their errors are pooled.
        spread: "baseline" or a column. The error of j is rescaled by s_i / s_j, where s is
            fitted without i to how errors grow or shrink along that column.
        prediction: A column of point forecasts, which is then m itself.
        scale: "identity" or "log", and `offset`: in place of those of the call or the plan.
        name: What tables and figures call it.

    >>> Linear(0, covariates=["arm"]).description
    'ignores the baseline and allows for arm'
    """

    method = _METHOD

    def __init__(
        self,
        slope: str | float = "fitted",
        covariates: Any = None,
        by: Any = None,
        spread: Any = None,
        *,
        prediction: Any = None,
        scale: str | None = None,
        offset: float | None = None,
        name: str = "linear",
    ) -> None:
        super().__init__(slope, covariates, by, name)
        self.scale, self.offset, self.spread = scale, offset, spread
        if spread is not None and not (isinstance(spread, str) and spread == "baseline"):
            self.spread = self.declare("spread", spread)
        self.prediction = None if prediction is None else self.declare("prediction", prediction)
        if self.prediction:
            if self.slope is not None or self.allows_for:
                raise Refusal(f"{name}: a prediction takes no slope, covariates or groups.")
            self.slope = 1.0
            self.outside = (
                f"twowave cannot know what the supplied prediction {self.prediction} was trained "
                "on. If it saw these follow-ups, its scores here are too good."
            )
        self.description = self._described()
        self._plain = not (self.allows_for or self.spread)
        if self.slope == 0 and self._plain:
            self.method = "The forecast is the follow-ups of the fold, each as likely as another."

    def caveat(self, cases: Cases) -> str:
        y = cases.followup
        if (self.slope == 0 and self._plain) or ((y != y.min()) & (y != y.max())).any():
            return ""
        return (
            "The follow-up takes only two values. A shifted forecast then puts weight on values "
            "that cannot occur, so it can lose even where the baseline is informative. To ask "
            "whether the baseline helps, lock a new plan that compares ordinal forecasts, as "
            "`twowave new` now writes for such a measure."
        )

    def prepare_new(self, cases: Cases) -> Cases:
        if self.prediction and isinstance(cases.columns[self.prediction], pd.Categorical):
            raise Refusal(f"{self.name}: the prediction {self.prediction!r} must hold numbers.")
        bounds, start = self.bounds(cases), "prediction" if self.prediction else "baseline"
        bounds.admit(self._start(cases), f"{start}[{{}}]".format, limits=False)
        bounds.admit(cases.followup, "followup[{}]".format, limits=False)
        return cases

    def bounds(self, cases: Cases) -> Bounds:
        return cases.bounds.rescaled(self.scale, self.offset)

    def check(self, cases: Cases) -> None:
        if self._plain:
            if cases.folds is None and self.slope is None and len(cases) > MAX_LINEAR_PAIRS:
                one_slope.Pairs(cases.baseline, cases.followup)
            return
        if cases.folds is None and len(cases) > MAX_EXACT_CASES:
            raise Refusal(
                f"{self.name} is limited to {MAX_EXACT_CASES:,} cases when one is held out at "
                "a time. Hold out folds instead (`folds: 20`)."
            )
        self.require_categories(cases, cases.fold)
        if cases.folds is None:
            self._require_pairs(cases)

    def fit(self, cases: Cases) -> Fitted:
        if cases.shifted and len(cases) < 2:
            raise Refusal(f"{self.name} needs 2 cases outside each fold. Use more folds, or none.")
        if cases.shifted or not self._plain:
            self.require_categories(cases, None)
            return self._regression(cases)
        if self.slope is None:
            return one_slope.SlopeFit(self._scaled(cases))
        return one_slope.FixedFit(self._scaled(cases), self.slope, self._start)

    def held_out(self, cases: Cases, probabilities: Sequence[float]) -> Sequence[Floats]:
        if not self._plain:
            self.check(cases)
        if cases.folds is not None:
            return super().held_out(cases, probabilities)
        if not self._plain:
            return self._regression(cases).held_out(probabilities)
        if self.slope is None:
            return one_slope.fitted_scores(self._scaled(cases), probabilities)
        return one_slope.fixed_scores(self._scaled(cases), self.slope, probabilities)

    def refit(self, cases: Cases) -> Regression | None:
        if self.spread and self.bounds(cases).log:
            return None  # each refit would cost as much as scoring the cohort
        return self._regression(cases)

    def with_slope(self, slope: float) -> Linear | None:
        fixed = copy(self)
        fixed.slope = slope
        return fixed if self.slope is None else None

    def model(self, cases: Cases) -> Coefficients:
        return Coefficients(cases, self.bounds(cases), self._plain_terms)

    def _regression(self, cases: Cases) -> Regression:
        """m, fitted to all of `cases`."""
        return Regression(self._scaled(cases), cases, self._terms)

    def _require_pairs(self, cases: Cases) -> None:
        """Each fit leaves out two cases, which may be too many for a small group's own line."""
        fit = self._regression(cases).fit
        try:
            PairResiduals(fit)
        except Refusal as collinear:
            if not self.by:
                raise Refusal(f"{self.name}: {collinear}") from None
            baselines = pd.Series(cases.baseline).groupby(np.asarray(cases.columns[self.by]))
            spare = baselines.agg(lambda x: len(x) - x.value_counts().max() or np.inf)
            raise Refusal(
                f"{self.name} fits each {self.by!r} its own line, but with two cases left out, the "
                f"group {spare.idxmin()!r} has too few different baselines for one. Merge it with "
                "another, leave it out with `where`, or make that column a covariate."
            ) from None

    def _start(self, cases: Cases) -> Floats:
        return np.asarray(cases.columns[self.prediction]) if self.prediction else cases.baseline

    def _scaled(self, cases: Cases) -> Scaled:
        return Scaled(self._start(cases), cases.followup, self.bounds(cases))

    def _terms(self, scaled: Scaled, cases: Cases) -> Terms:
        start = scaled.on_scale(self._start(cases))
        rows = list(self.design(cases, start, scaled.u[0]).values())
        if len(rows) > len(scaled) - 3 and not self._plain:
            raise Refusal(f"{self.name} has {len(rows)} terms, too many for {len(scaled)} cases.")
        spread = cases.baseline if self.spread == "baseline" else cases.columns.get(self.spread)
        design = np.array(rows, np.float64).reshape(-1, len(cases))
        return Terms((self.slope or 0) * start, design, spread)

    def _plain_terms(self, cases: Cases) -> tuple[Floats, dict[str, Floats]]:
        """The same terms as a reader would write them, with nothing centred."""
        start = self.bounds(cases).on_scale(self._start(cases))
        return (self.slope or 0) * start, self.design(cases, start)

    def _described(self) -> str:
        if self.prediction:
            centre = f"centres on the supplied {self.prediction}"
        elif self.slope == 0 and self.spread == "baseline":
            centre = "leaves the baseline out of its centre"
        else:
            centre = _CARRIES.get(self.slope) or f"carries over {self.slope:g} of the baseline"
        parts = [centre, *self.adjustments()]
        if self.scale:
            parts.append(f"works on the {'log' if self.scale == 'log' else 'original'} scale")
        if self.spread:
            followed = "the baseline" if self.spread == "baseline" else self.spread
            parts.append(f"lets its spread follow {followed}")
        return listing(parts)


class Unchanged(Forecast):
    name = "unchanged"
    description = "repeats the baseline"
    method = "The forecast is a single value: the case's own baseline."
    scores = ("absolute_error",)
    columns = ()

    def fit(self, cases: Cases) -> Callable[[Cases], Floats]:
        return lambda new: new.baseline[:, None]

    def held_out(self, cases: Cases, probabilities: Sequence[float]) -> list[Floats]:
        x = cases.baseline
        return [np.abs(x - cases.followup), *(x.copy() for _ in probabilities)]
