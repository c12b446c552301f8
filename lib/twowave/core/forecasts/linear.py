"""Least-squares forecasts: what each is made of, and the quickest exact way to score it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from twowave.core.arguments import Floats, Indices, number
from twowave.core.bounds import Bounds
from twowave.core.cases import Cases, Column, as_columns, categories
from twowave.core.fits import fixed_slope, one_slope
from twowave.core.fits.least_squares import PairResiduals
from twowave.core.fits.regression import Regression, Terms, WeightedRefit
from twowave.core.fits.scaled import Scaled
from twowave.core.protocol import Fitted, Forecast
from twowave.errors import Refusal, listing, suggest
from twowave.limits import MAX_EXACT_CASES, MAX_LINEAR_PAIRS, MAX_TERMS

_CARRIES: dict[float | None, str] = {
    None: "carries over a fitted share of the baseline",
    0: "ignores the baseline",
    1: "carries the baseline over in full",
}


class Linear(Forecast):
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
        self.name, self.scale, self.offset = name, scale, offset
        self.slope = (
            None if isinstance(slope, str) and slope == "fitted" else number(slope, "slope")
        )
        self.given: dict[str, Any] = {}
        self.covariates = [self._named(*pair) for pair in _each_column(covariates)]
        self.by, self.spread, self.prediction = (
            None if column is None else self._named(role, column)
            for role, column in [("by", by), ("spread", spread), ("prediction", prediction)]
        )
        if self.prediction:
            if self.slope is not None or self.covariates or self.by:
                raise Refusal(f"{name}: a prediction takes no slope, covariates or groups.")
            self.slope = 1.0
        self.description = self._described()

    @property
    def columns(self) -> list[str]:
        spread = None if self.spread == "baseline" else self.spread
        return list(
            dict.fromkeys(filter(None, [*self.covariates, self.by, spread, self.prediction]))
        )

    def prepare(self, cases: Cases) -> Cases:
        given = as_columns(self.given, cases, len(cases))
        known = {**cases.columns, **given}
        for name in self.columns:
            if name not in known:
                raise Refusal(f"{self.name} needs the column {name!r}.{suggest(name, known)}")
        columns = {name: known[name] for name in self.columns}
        if self.by:
            columns[self.by] = categories(columns[self.by])
        terms = sum(len(getattr(column, "categories", "1")) for column in columns.values())
        if terms > MAX_TERMS:
            raise Refusal(
                f"{self.name} has {terms:,} numbers and categories in its columns, and the limit "
                f"is {MAX_TERMS}. Is one of them an id or free text?"
            )
        if self.prediction and isinstance(columns[self.prediction], pd.Categorical):
            raise Refusal(f"{self.name}: the prediction {self.prediction!r} must hold numbers.")
        return self.prepare_new(replace(cases, columns=columns))

    def prepare_new(self, cases: Cases) -> Cases:
        bounds, start = self.bounds(cases), "prediction" if self.prediction else "baseline"
        bounds.admit(self._start(cases), f"{start}[{{}}]".format, limits=False)
        bounds.admit(cases.followup, "followup[{}]".format, limits=False)
        return cases

    def bounds(self, cases: Cases) -> Bounds:
        return cases.bounds.rescaled(self.scale, self.offset)

    def check(self, cases: Cases) -> None:
        if cases.folds is None and self._plain:
            if self.slope is None and len(cases) > MAX_LINEAR_PAIRS:
                one_slope.Pairs(cases.baseline, cases.followup)
        elif cases.folds is None:
            if len(cases) > MAX_EXACT_CASES:
                raise Refusal(
                    f"{self.name} is limited to {MAX_EXACT_CASES:,} cases when one is held out at "
                    "a time. Hold out folds instead (`folds: 20`)."
                )
            self._require_categories(cases, np.arange(len(cases)))
            PairResiduals(self.regression(cases).fit)
        elif not self._plain:
            self._require_categories(cases, cases.folds)

    def fit(self, cases: Cases) -> Fitted:
        if cases.shifted or not self._plain:
            self._require_categories(cases, None)
            return self.regression(cases)
        if self.slope is None:
            return one_slope.SlopeFit(self._scaled(cases))
        return fixed_slope.FixedFit(self._scaled(cases), self.slope, self._start)

    def held_out(self, cases: Cases, probabilities: Sequence[float]) -> Sequence[Floats]:
        if cases.folds is not None:
            return super().held_out(cases, probabilities)
        if not self._plain:
            self.check(cases)
            return self.regression(cases).held_out(probabilities)
        if self.slope is None:
            return one_slope.score(self._scaled(cases), probabilities)
        return fixed_slope.score(self._scaled(cases), self.slope, probabilities)

    def refit(self, cases: Cases) -> WeightedRefit | None:
        if self.spread and self.bounds(cases).log:
            return None  # each refit would cost as much as scoring the cohort
        return WeightedRefit(self.regression(cases))

    def regression(self, cases: Cases) -> Regression:
        """m, fitted to all of `cases`."""
        return Regression(self._scaled(cases), cases, self._terms)

    def _require_categories(self, cases: Cases, folds: Indices | None) -> None:
        """With any fold held out, a category needs one case to move and another to fit."""
        for name in filter(None, [*self.covariates, self.by]):
            if isinstance(column := cases.columns[name], pd.Categorical):
                count = len(column.categories)
                left = np.bincount(column.codes, minlength=count)
                if folds is not None:
                    cells, sizes = np.unique(folds * count + column.codes, return_counts=True)
                    np.minimum.at(left, cells % count, left[cells % count] - sizes)
                if left.min() < 2:
                    raise Refusal(
                        f"{name!r} has too few cases in the category "
                        f"{column.categories.tolist()[int(left.argmin())]!r}: 2 must remain "
                        "outside whatever is held out. Merge it with another, or leave its cases "
                        "out with `where`."
                    )

    @property
    def _plain(self) -> bool:
        return not (self.covariates or self.by or self.spread)

    def _start(self, cases: Cases) -> Floats:
        return np.asarray(cases.columns[self.prediction]) if self.prediction else cases.baseline

    def _scaled(self, cases: Cases) -> Scaled:
        return Scaled(self._start(cases), cases.followup, self.bounds(cases))

    def _terms(self, scaled: Scaled, cases: Cases) -> Terms:
        start = scaled.on_scale(self._start(cases))
        rows = [row for name in self.covariates for row in _rows(cases.columns[name])]
        groups = _rows(cases.columns[self.by]) if self.by else []
        if self.slope is None:
            rows += [start, *((start - scaled.u[0]) * group for group in groups)]
        design = np.array([*rows, *groups], np.float64).reshape(-1, len(cases))
        if len(design) > len(scaled) - 3 and not self._plain:
            raise Refusal(f"{self.name} has {len(design)} terms, too many for {len(scaled)} cases.")
        spread = (
            cases.baseline if self.spread == "baseline" else cases.columns.get(self.spread or "")
        )
        return Terms((self.slope or 0) * start, design, spread)

    def _named(self, role: str, column: Any) -> str:
        if isinstance(column, str):
            return column
        if isinstance(column, pd.DataFrame):
            if column.shape[1] != 1:
                raise Refusal(f"{role} takes one column, not {column.shape[1]}.")
            column = column.iloc[:, 0]
        label = getattr(column, "name", None)
        name = label if isinstance(label, str) and self.given.get(label, column) is column else role
        self.given[name] = column
        return name

    def _described(self) -> str:
        if self.prediction:
            parts = [f"centres on the supplied {self.prediction}"]
        else:
            parts = [_CARRIES.get(self.slope) or f"carries over {self.slope:g} of the baseline"]
        if self.slope == 0 and self.spread == "baseline":
            parts = ["leaves the baseline out of its centre"]
        if self.by:
            parts.append(f"fits each {self.by} its own {'line' if self.slope is None else 'level'}")
        if self.covariates:
            parts.append(f"allows for {listing(self.covariates)}")
        if self.scale:
            parts.append(f"works on the {'log' if self.scale == 'log' else 'original'} scale")
        if self.spread:
            followed = "the baseline" if self.spread == "baseline" else self.spread
            parts.append(f"lets its spread follow {followed}")
        return listing(parts)


def _each_column(covariates: Any) -> list[tuple[str, Any]]:
    """Whatever was given, as columns, each with the name to use if it has none."""
    if covariates is None:
        return []
    if isinstance(covariates, pd.DataFrame | Mapping):
        return [(str(name), values) for name, values in covariates.items()]
    names = isinstance(covariates, list | tuple) and all(isinstance(c, str) for c in covariates)
    if names and len(set(covariates)) == len(covariates):  # with repeats, they are labels
        return [(name, name) for name in covariates]
    if np.ndim(covariates) < 2:
        return [("covariate", covariates)]
    return [(f"covariate{k}", c) for k, c in enumerate(np.asarray(covariates).T, 1)]


def _rows(column: Column) -> list[Any]:
    """A number is one term. A category is a 0/1 term for each level after the first."""
    if isinstance(column, pd.Categorical):
        return [column.codes == level for level in range(1, len(column.categories))]
    return [column]
