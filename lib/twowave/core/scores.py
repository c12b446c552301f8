"""CRPS, quantiles and the interval score of empirical distributions."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats, number, numbers
from twowave.errors import Refusal

SCORES = ("crps", "absolute_error", "interval_score")
FEW_VALUES = 12  # a measure with no more is a short scale, whose values can all be listed
EPSILON = float(np.finfo(np.float64).eps)


def crps(values: ArrayLike, observed: float, weights: ArrayLike | None = None) -> float:
    """The continuous ranked probability score, E|X - y| - E|X - X'| / 2. Lower is better.

    X and X' are independent draws from `values`, with chances in proportion to `weights`.
    This is the plain form, not the "fair" one.

    Args:
        values: The forecast, as the values that it may take.
        observed: The follow-up y.
        weights: One for each value, none negative. By default they are equal.

    >>> round(crps([0, 1, 4], 2), 6)
    0.777778
    """
    target = np.array([number(observed, "observed")])
    return float(_distribution(values, weights).crps(target)[0])


def quantile(values: ArrayLike, p: float, weights: ArrayLike | None = None) -> float:
    """The smallest value whose cumulative share of the weight reaches `p`.

    Args:
        values: The distribution, as the values that it may take.
        p: From 0 to 1.
        weights: One for each value, none negative. By default they are equal.

    >>> quantile(range(1, 26), 0.28)
    7.0
    """
    share = number(p, "p")
    if not 0 <= share <= 1:
        raise Refusal(f"p must lie between 0 and 1, not {p!r}.")
    return float(_distribution(values, weights).quantile(share)[0])


class Weighted(NamedTuple):
    """What a fitted forecast may return, where its values are not equally likely.

    Args:
        values: One row that all cases share, or a row for each case.
        weights: A row for each case, none negative. They need not add up to 1.
    """

    values: Any
    weights: Any


class Distributions:
    """One empirical distribution in each row of `values`, which must be in ascending order."""

    def __init__(self, values: Floats, weights: Floats | None = None, order: Any = None) -> None:
        self.values, self.weights, self.order = values, weights, order
        self.cumulative = None if weights is None else weights.cumsum(axis=1)

    @classmethod
    def of(cls, found: Floats | Weighted) -> Distributions:
        """From what a fitted forecast returns."""
        if isinstance(found, Weighted):
            return cls.weighted(np.atleast_2d(found.values), found.weights)
        return cls(np.sort(found, axis=1))

    @classmethod
    def weighted(cls, values: Floats, weights: Floats) -> Distributions:
        """From unsorted rows, each value keeping its weight. One row may serve all the weights."""
        order = values.argsort(axis=1)
        flat = order + np.arange(len(weights))[:, None] * values.shape[1]
        return cls(values.take(flat[: len(values)]), weights.take(flat), flat)

    def unsorted(self, rows: Floats) -> Floats:
        """Figures that go with the sorted values, in the order in which those were given."""
        found = np.empty(rows.size)
        found[self.order] = rows
        return found.reshape(rows.shape)

    def shares(self) -> Floats:
        """The cumulative probability at each value."""
        if self.cumulative is None:
            return np.arange(1, self.values.shape[1] + 1)[None] / self.values.shape[1]
        return self.cumulative / self.cumulative[:, -1:]

    def crps(self, observed: Floats) -> Floats:
        """Twice the mean pinball loss, each value standing at the middle of its own step.

        That equals the pairwise definition. Its terms are never negative, so nothing cancels.
        """
        distance = self.values - observed[:, None]
        loss = (distance > 0).astype(np.float64)
        size = self.values.shape[1]
        if self.weights is None or self.cumulative is None:
            total: Floats | int = size
            loss -= np.arange(0.5, size) / size
        else:
            total = self.cumulative[:, -1]
            loss -= (self.cumulative - self.weights / 2) / self.cumulative[:, -1:]
            loss *= self.weights
        loss *= distance
        return 2 * loss.sum(axis=1) / total

    def mean(self) -> Floats:
        return (np.diff(self.shares(), prepend=0) * self.values).sum(axis=1)

    def at_most(self, limits: Floats) -> Floats:
        """The probability of a value at or below each row's limit."""
        return np.average(self.values <= limits[:, None], axis=1, weights=self.weights)

    def quantile(self, p: float) -> Floats:
        size = self.values.shape[1]
        if self.cumulative is None:
            return self.values[:, quantile_rank(p, size)]
        needed = _within_rounding(p, size) * self.cumulative[:, -1:]
        reached = self.cumulative >= needed if needed.min() > 0 else self.cumulative > 0
        return self.values[np.arange(len(self.values)), reached.argmax(axis=1)]


def quantile_rank(p: float, size: int) -> int:
    """Where quantile `p` stands among `size` sorted values of equal weight, counting from 0."""
    return max(math.ceil(_within_rounding(p, size) * size) - 1, 0)


def central(level: float) -> tuple[float, float, float]:
    """The probabilities of a central interval's lower end, the median and the upper end."""
    return (1 - level) / 2, 0.5, (1 + level) / 2


def outside(lower: Floats, upper: Floats, observed: Floats) -> Floats:
    """How far each observation falls outside its interval."""
    return np.maximum(np.maximum(lower - observed, observed - upper), 0)


def interval_score(width: Floats, miss: Floats, level: float) -> Floats:
    """The width plus 2 / (1 - level) times the distance `outside`."""
    # Rounded because 2 / (1 - 0.8) is not 10 in binary.
    return width + round(2 / (1 - level), 10) * miss


def score_of(name: str, level: float, observed: Floats, found: Any) -> Floats:
    """One of SCORES, for anything that has `crps` and `quantile`."""
    if name == "crps":
        return found.crps(observed)
    if name == "absolute_error":
        return np.abs(found.quantile(0.5) - observed)
    lower, upper = map(found.quantile, central(level)[::2])
    return interval_score(upper - lower, outside(lower, upper, observed), level)


def _within_rounding(p: float, size: int) -> float:
    """`p` less the rounding that it and a sum of `size` weights can carry."""
    return p - EPSILON * (size + 2)


def _distribution(values: ArrayLike, weights: ArrayLike | None) -> Distributions:
    support = numbers(values, "values")
    if weights is None:
        return Distributions(np.sort(support)[None])
    mass = numbers(weights, "weights")
    if len(mass) != len(support):
        raise Refusal(f"There are {len(support)} values but {len(mass)} weights.")
    return Distributions.weighted(support[None], usable_weights(mass[None], "weights"))


def usable_weights(rows: Floats, name: str) -> Floats:
    most = rows.max(axis=1, keepdims=True)
    if rows.min() < 0 or most.min() == 0:
        raise Refusal(f"{name} must not be negative, and at least one must be above 0.")
    return rows / most
