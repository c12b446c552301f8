"""The one thing that every forecast is. All else in twowave is written against it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twowave.core.arguments import Floats, Indices, numbers
from twowave.core.blocks import by_rows
from twowave.core.cases import Cases
from twowave.core.scores import SCORES, Distributions, Weighted, usable_weights
from twowave.errors import Refusal
from twowave.progress import progress


class Scorable(Protocol):
    """A distribution for each of some cases, however it is held."""

    def crps(self, observed: Floats) -> Floats: ...
    def quantile(self, p: float) -> Floats: ...
    def at_most(self, limits: Floats) -> Floats: ...


Measure = Callable[[Scorable, Floats], Floats]  # from distributions and follow-ups to rows


class Fitted:
    """A forecast once it is fitted. Call it on new cases for a row of values or weights each."""

    width: int  # how many numbers `distributions` holds for one case

    def __call__(self, new: Cases) -> Floats | Weighted:
        raise NotImplementedError

    def distributions(self, new: Cases) -> Scorable:
        return Distributions.of(self(new))

    def measured(self, new: Cases, measure: Measure) -> Floats:
        """`measure` for every new case, a block at a time."""
        work = partial(self._measure_block, new, measure)
        return by_rows(work, len(new), self.width, "Forecasts", local=isinstance(self, _Checked))

    def _measure_block(self, new: Cases, measure: Measure, rows: Indices) -> Floats:
        block = new if len(rows) == len(new) else new.part(rows)
        return measure(self.distributions(block.hidden()), block.followup)


class Refit(Protocol):
    """A forecast fitted to weighted cases and scored on those same cases, quickly."""

    coefficients: int  # how many it fits, besides the intercept

    def left_out(self) -> Floats:
        """Each case's residual from the fit without it."""

    def reweighted(self, weights: Floats) -> Scorable:
        """Every case's distribution, for each row of weights."""

    def pull(self, score: Callable[[Scorable], Floats]) -> Floats:
        """Roughly how the mean score changes when each case leaves the fit."""


class Estimate(NamedTuple):
    value: float
    moves: Floats  # how it changes without each case or cluster, which gives its standard error


class Evidence(NamedTuple):
    """What some added terms do for a forecast, on the cases that it is fitted to."""

    gains: Floats  # each case's, in CRPS
    ratio: float  # twice the log likelihood ratio, over the design effect of any clusters
    terms: float  # how many; one that a ridge holds back counts in part


class Model(Protocol):
    """A forecast fitted to a whole cohort, as a reader could use it."""

    log: bool  # whether `mean` is that of logarithms
    odds: bool  # whether the terms are log odds

    def terms(self) -> dict[str, Estimate]:
        """By name. Those that begin with "intercept" compare nothing, and so have no ratio."""

    def mean(self, new: Cases) -> Estimate:
        """The mean forecast, before any clipping, of the same cases with other columns."""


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
    method = "The analyst's own model is fitted to the fold, and gives a distribution."  # Markdown
    outside = ""  # what twowave cannot vouch for, if some of the forecast comes from elsewhere
    columns: Sequence[str] | None = None  # those that it uses; None for all that are given
    given: dict[str, Any] = {}  # those of them that it brought with it  # noqa: RUF012
    allows_for: Sequence[str] = ()  # those of them that move its centre
    uses_baseline = True
    discrete = False  # whether it forecasts only values that it has seen as follow-ups
    scores: tuple[str, ...] = SCORES  # those that a plan may compare it by
    refittable = True  # False if scoring it again, on other cases, is too slow or impossible
    stored: Mapping[str, NDArray] | None = None  # its scores, if they are all that is at hand

    def fit(self, cases: Cases) -> Callable[[Cases], ArrayLike | Weighted]:
        """A function from new cases to a row of equally likely values for each, or `Weighted`.

        It sees their baselines and columns, never their follow-ups. Its values are clipped to
        the bounds.
        """
        raise NotImplementedError(f"{type(self).__name__} must define fit(self, cases).")

    def supply(self, model: Forecast) -> None:
        """Take the model that a plan's notebook gives under this forecast's name."""
        raise Refusal(f"run.use needs the plan to list {{name: {self.name}, custom: true}}.")

    def caveat(self, cases: Cases) -> str:
        """Why it suits these cases badly, if it does. That goes wherever its verdict goes."""
        return ""

    def prepare(self, cases: Cases) -> Cases:
        """The cases with the columns that this forecast uses."""
        if self.columns is None:
            return cases
        return replace(cases, columns={name: cases.columns[name] for name in self.columns})

    def regrouped(self, cases: Cases) -> Cases:
        """The cases in fewer folds, if a fit is too slow to hold out each on its own."""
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

    def with_slope(self, slope: float) -> Forecast | None:
        """Optional. The same forecast, with this slope in place of the one that it fits."""
        return None

    def evidence(self, cases: Cases, simpler: tuple[Forecast, Cases] | None) -> Evidence | None:
        """Optional, if `discrete`: over a forecast that has only some of its terms, or over raw."""
        return None

    def model(self, cases: Cases) -> Model | None:
        """Optional. With it, the report shows the terms, and the differences between groups."""
        return None


def summary(probabilities: Sequence[float], found: Scorable, observed: Floats) -> Floats:
    return np.array([found.crps(observed), *map(found.quantile, probabilities)])


def fitted(forecast: Forecast, cases: Cases) -> Fitted:
    found = forecast.fit(cases)
    return found if isinstance(found, Fitted) else _Checked(found, forecast.name, len(cases))


def by_folds(
    forecast: Forecast, cases: Cases, measure: Measure, rows: Indices | None = None
) -> list[Floats]:
    """`measure` for the cases in `rows`, or for all, each forecast without its own fold."""
    rows = np.arange(len(cases)) if rows is None else rows
    fold, parts = cases.fold, []
    wanted = fold[rows]
    for number in progress(np.unique(wanted), "Forecasts"):
        model = fitted(forecast, cases.part(np.flatnonzero(fold != number)))
        parts.append(model.measured(cases.part(rows[wanted == number]), measure))
    found = np.empty((len(parts[0]), len(rows)))
    found[:, wanted.argsort(kind="stable")] = np.concatenate(parts, axis=1)
    return list(found)


class _Checked(Fitted):
    """A user's plain function, held to the protocol."""

    def __init__(self, function: Callable[[Cases], Any], name: str, width: int) -> None:
        self.function, self.name, self.width = function, name, width

    def __call__(self, new: Cases) -> Floats | Weighted:
        found = self.function(new)
        if not isinstance(found, Weighted):
            return new.bounds.clip(self._rows(found, "values", len(new)).copy())
        weights = self._rows(found.weights, "weights", len(new))
        values = numbers(found.values, f"The values of {self.name}", dimensions=(1, 2))
        if np.atleast_2d(values).shape not in (weights.shape, (1, weights.shape[1])):
            shapes = f"values of shape {values.shape} for weights of {weights.shape}"
            raise Refusal(f"{self.name} gave {shapes}.")
        weights = usable_weights(weights, f"Each case's weights from {self.name}")
        return Weighted(new.bounds.clip(values.copy()), weights)

    def _rows(self, given: ArrayLike, what: str, cases: int) -> Floats:
        rows = numbers(given, f"The {what} of {self.name}", dimensions=(2,))
        if len(rows) != cases:
            raise Refusal(f"{self.name} gave {len(rows)} rows of {what} for {cases} cases.")
        return rows
