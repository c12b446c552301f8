"""Forecasts that twowave does not fit: no change, stored scores, and a notebook's own model."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twowave.core.arguments import Floats
from twowave.core.cases import Cases
from twowave.core.protocol import Forecast
from twowave.core.scores import SCORES
from twowave.errors import Refusal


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
