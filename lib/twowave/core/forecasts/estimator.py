"""Any scikit-learn regressor or classifier as a forecast. Nothing else loads scikit-learn."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from twowave.core.arguments import Floats
from twowave.core.cases import Cases, deal
from twowave.core.protocol import Forecast
from twowave.core.scores import Weighted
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
    """It sees the baseline and every column that is given, and is never changed itself."""

    refittable = False

    def __init__(self, estimator: Any) -> None:
        from sklearn.base import is_classifier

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
        return lambda new: Weighted(values, model.predict_proba(self._inputs(new)))

    def _regressor(self, cases: Cases) -> Callable[[Cases], Floats]:
        target = cases.bounds.on_scale(cases.followup)
        parts, errors = deal(pd.factorize(cases.units)[0], INNER_PARTS, cases.seed), target.copy()
        for part in np.unique(parts):
            inside, outside = np.flatnonzero(parts == part), np.flatnonzero(parts != part)
            rest = self._fitted(cases.part(outside), target[outside])
            errors[inside] -= np.ravel(rest.predict(self._inputs(cases.part(inside))))
        model = self._fitted(cases, target)

        def forecast(new: Cases) -> Floats:
            values = model.predict(self._inputs(new)).reshape(-1, 1) + errors
            return np.exp(values) - new.bounds.offset if new.bounds.log else values

        return forecast

    def _fitted(self, cases: Cases, target: Any) -> Any:
        from sklearn.base import clone

        model, seed = clone(self.estimator), abs(cases.seed) % 2**32
        unset = [key for key, value in model.get_params().items() if value is None]
        model.set_params(**{key: seed for key in unset if key.split("__")[-1] == "random_state"})
        with _seeded(seed):  # for what has no such parameter, such as a search's shuffled splits
            return model.fit(self._inputs(cases), target)

    def _inputs(self, cases: Cases) -> Any:
        return cases.frame if self.by_name else cases.features


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)
