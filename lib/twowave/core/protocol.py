"""The one thing that every forecast is. All else in twowave is written against it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats, Indices, numbers
from twowave.core.blocks import by_rows
from twowave.core.cases import Cases
from twowave.core.scores import SCORES, Distributions
from twowave.errors import Refusal


class Scorable(Protocol):
    """A distribution for each of some cases, however it is held."""

    def crps(self, observed: Floats) -> Floats: ...
    def quantile(self, p: float) -> Floats: ...
    def at_most(self, limits: Floats) -> Floats: ...


class Fitted:
    """A forecast once it is fitted. Call it on new cases for a row of values each."""

    width: int  # how many numbers `distributions` holds for one case

    def __call__(self, new: Cases) -> Floats:
        raise NotImplementedError

    def distributions(self, new: Cases) -> Scorable:
        return Distributions(np.sort(self(new), axis=1))


class Refit(Protocol):
    """A forecast fitted to weighted cases and scored on those same cases, quickly."""

    coefficients: int  # how many it fits, besides the intercept
    left_out: Floats  # each case's residual from the fit without it

    def __call__(self, weights: Floats) -> Scorable:
        """Every case's distribution, for each row of weights."""

    def nests(self, other: "Refit") -> bool:
        """Whether `other` is this forecast with some coefficients held fixed."""

    def pull(self, score: Callable[[Scorable], Floats]) -> Floats:
        """Roughly how the mean score changes when each case leaves the fit."""


class Forecast:
    """A rule that is fitted to some cases, and gives distributions for others.

    A forecast of your own needs only `fit`:

    >>> class Yesterday(Forecast):
    ...     description = "adds each fitted case's change to the baseline"
    ...     def fit(self, cases):
    ...         changes = cases.followup - cases.baseline
    ...         return lambda new: new.baseline[:, None] + changes
    """

    name = "own"
    description = "is the analyst's own model"  # completes "*name*, which ..."
    scores: tuple[str, ...] = SCORES  # those that a plan may compare it by
    refittable = True  # False if scoring it again, on other cases, is too slow or impossible

    def fit(self, cases: Cases) -> Callable[[Cases], ArrayLike]:
        """A function from new cases to a matrix: a row of equally likely values for each.

        It sees their baselines and columns, never their follow-ups. Its values are clipped to
        the bounds.
        """
        raise NotImplementedError(f"{type(self).__name__} must define fit(self, cases).")

    def prepare(self, cases: Cases) -> Cases:
        """The cases with the columns that this forecast uses."""
        return cases

    def prepare_new(self, cases: Cases) -> Cases:
        """The same for cases of another cohort, once their columns are coded like the first's."""
        return cases

    def check(self, cases: Cases) -> None:
        """Refuse prepared cases on which `held_out` would fail, without scoring any."""

    def held_out(self, cases: Cases, probabilities: Sequence[float]) -> Sequence[Floats]:
        """Each case's CRPS, then its quantiles, from a fit without its fold.

        A forecast with a faster way to the same numbers overrides this.
        """
        return by_folds(self, cases, partial(summary, probabilities))

    def refit(self, cases: Cases) -> Refit | None:
        """Optional. With it, the default interval sees the noise in the fit."""
        return None


Measure = Callable[[Scorable, Floats], Floats]  # from distributions and follow-ups to rows


def summary(probabilities: Sequence[float], found: Scorable, observed: Floats) -> Floats:
    return np.array([found.crps(observed), *map(found.quantile, probabilities)])


def fitted(forecast: Forecast, cases: Cases) -> Fitted:
    found = forecast.fit(cases)
    return found if isinstance(found, Fitted) else _Checked(found, forecast.name, len(cases))


def measured(model: Fitted, new: Cases, measure: Measure) -> Floats:
    """`measure` for every new case, a block at a time."""
    work = partial(_measure_block, model, new, measure)
    return by_rows(work, len(new), model.width, "Forecasts", local=isinstance(model, _Checked))


def by_folds(
    forecast: Forecast, cases: Cases, measure: Measure, rows: Indices | None = None
) -> list[Floats]:
    """`measure` for the cases in `rows`, or for all, each forecast without its own fold."""
    rows = np.arange(len(cases)) if rows is None else rows
    places, parts = [], []
    for among, outside in folds(cases, rows):
        model = fitted(forecast, cases.part(outside))
        parts.append(measured(model, cases.part(rows[among]), measure))
        places.append(among)
    found = np.empty((len(parts[0]), len(rows)))
    found[:, np.concatenate(places)] = np.concatenate(parts, axis=1)
    return list(found)


def folds(cases: Cases, rows: Indices) -> Iterator[tuple[Indices, Indices]]:
    """For each fold that `rows` touch: where its cases are in `rows`, and all cases outside it."""
    fold = np.arange(len(cases)) if cases.folds is None else cases.folds
    wanted = fold[rows]
    for number in np.unique(wanted):
        yield np.flatnonzero(wanted == number), np.flatnonzero(fold != number)


def _measure_block(model: Fitted, new: Cases, measure: Measure, rows: Indices) -> Floats:
    block = new if len(rows) == len(new) else new.part(rows)
    return measure(model.distributions(block.hidden()), block.followup)


class _Checked(Fitted):
    """A user's plain function, held to the protocol."""

    def __init__(self, function: Callable[[Cases], ArrayLike], name: str, width: int) -> None:
        self.function, self.name, self.width = function, name, width

    def __call__(self, new: Cases) -> Floats:
        values = numbers(self.function(new), f"The values of {self.name}", dimensions=(2,))
        if len(values) != len(new):
            raise Refusal(f"{self.name} gave {len(values)} rows of values for {len(new)} cases.")
        return new.bounds.clip(values.copy())
