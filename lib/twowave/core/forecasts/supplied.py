"""Forecasts that a user supplies: a scikit-learn model, a notebook's own, and stored scores."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from joblib import parallel_config
lazy from sklearn.base import clone, is_classifier

from twowave.core.arguments import Floats
from twowave.core.cases import Cases, deal
from twowave.core.protocol import Forecast
from twowave.core.scores import SCORES, Weighted
from twowave.errors import Refusal

INNER_PARTS = 5
MOST_FITS, FOLDS = 120, 10  # past that many fits, it holds out this many random folds
_REGRESSOR = f"""
The model is fitted to the fold. Each case $j$ in the fold adds its own error to the model's
prediction, which gives a set of equally likely values. That error comes from a fit that has not
seen $j$: the fold is dealt into {INNER_PARTS} parts, of whole clusters if there are any, and each
part is predicted from the others.
"""
_CLASSIFIER = "The model is fitted to the fold, and its probabilities weight the follow-ups there."


class Estimator(Forecast):
    """A regressor or classifier. A clone of it sees the baseline and every given column."""

    refittable = False

    def __init__(self, estimator: Any) -> None:
        steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
        self.estimator, self.name = estimator, type(steps[-1]).__name__
        self.discrete = is_classifier(estimator)
        if not hasattr(estimator, needed := "predict_proba" if self.discrete else "predict"):
            raise Refusal(f"{self.name} cannot be a forecast, since it has no {needed}.")
        self.description = f"is a {self.name}"
        self.method = _CLASSIFIER if self.discrete else _REGRESSOR
        self.by_name = hasattr(steps[0], "transformers")  # a ColumnTransformer codes them itself

    def prepare(self, cases: Cases) -> Cases:
        for name, column in cases.columns.items():
            if np.array_equal(column, cases.followup):
                raise Refusal(
                    f"{self.name} would use every column, and {name!r} is the follow-up itself. "
                    "Give it only the columns that were known at baseline."
                )
        return self.regrouped(cases)

    def regrouped(self, cases: Cases) -> Cases:
        fits = (cases.fold.max() + 1) * (1 if self.discrete else INNER_PARTS + 1)
        return cases if cases.shifted or fits <= MOST_FITS else cases.in_folds(FOLDS)

    def fit(self, cases: Cases) -> Callable[[Cases], Floats | Weighted]:
        return self._classifier(cases) if self.discrete else self._regressor(cases)

    def _classifier(self, cases: Cases) -> Callable[[Cases], Weighted]:
        values, labels = np.unique(cases.followup, return_inverse=True)
        if len(values) == 1:
            return lambda new: Weighted(values, np.ones((len(new), 1)))
        model = self._fitted(cases, labels)
        return lambda new: Weighted(values, self._asked(model.predict_proba, new))

    def _regressor(self, cases: Cases) -> Callable[[Cases], Floats]:
        target = cases.bounds.on_scale(cases.followup)
        parts, errors = deal(pd.factorize(cases.units)[0], INNER_PARTS, cases.seed), target.copy()
        for part in np.unique(parts):
            inside, outside = np.flatnonzero(parts == part), np.flatnonzero(parts != part)
            rest = self._fitted(cases.part(outside), target[outside])
            errors[inside] -= np.ravel(self._asked(rest.predict, cases.part(inside)))
        model = self._fitted(cases, target)

        def forecast(new: Cases) -> Floats:
            values = self._asked(model.predict, new).reshape(-1, 1) + errors
            return np.exp(values) - new.bounds.offset if new.bounds.log else values

        return forecast

    def _fitted(self, cases: Cases, target: Any) -> Any:
        model, seed = clone(self.estimator), abs(cases.seed) % 2**32
        unset = [key for key, value in model.get_params().items() if value is None]
        model.set_params(**{key: seed for key in unset if key.split("__")[-1] == "random_state"})
        state = np.random.get_state()
        np.random.seed(seed)  # for what has no such parameter, such as a search's shuffled splits
        try:
            return model.fit(self._inputs(cases), target)
        finally:
            np.random.set_state(state)

    def _asked(self, predict: Callable[[Any], Floats], cases: Cases) -> Floats:
        with parallel_config("sequential"):  # threads would add up a forest's trees in any order
            return predict(self._inputs(cases))

    def _inputs(self, cases: Cases) -> Any:
        return cases.frame if self.by_name else cases.features


class Stored(Forecast):
    """`table` has a column for each score, with a row for each case that was scored."""

    refittable = False

    def __init__(self, name: str, description: str, table: Mapping[str, NDArray]) -> None:
        self.name, self.description, self.stored = name, description, table
        self.scores = tuple(score for score in SCORES if score in table)


class Custom(Forecast):
    """A plan's place for a model that its notebook supplies."""

    refittable = False  # nothing is known of what one fit costs

    def __init__(self, name: str, covariates: Sequence[str]) -> None:
        self.name, self.columns, self.allows_for = name, covariates, covariates
        self.own: Forecast | None = None
        self.used = False
        self.outside = (
            f"The model behind {name} comes from the plan's own notebook. It is fitted without "
            "the cases that it forecasts, but is not refitted for intervals or checks."
        )

    def supply(self, model: Forecast) -> None:
        if self.used:
            raise Refusal(f"{self.name} has been scored already. Run the notebook from the top.")
        self.own, self.description, self.method = model, model.description, model.method
        self.discrete, self.caveat = model.discrete, model.caveat  # type: ignore[method-assign]

    def prepare(self, cases: Cases) -> Cases:
        cases = super().prepare(cases)
        return self.own.regrouped(cases) if self.own else cases

    def fit(self, cases: Cases) -> Callable[[Cases], Any]:
        if self.own is None:
            raise Refusal(
                f"The model behind {self.name} lives in the plan's notebook, which must supply it "
                f"before anything is scored: run.use({self.name}=YourForecast())"
            )
        self.used = True
        return self.own.fit(cases)
