"""The cumulative probability model, P(level ≤ k | z) = expit(a_k - b·z), by Newton's method.

A case at level k has the probability expit(u) expit(-l) (1 - exp(l - u)), where u = a_k - b·z and
l = a_(k-1) - b·z. Only neighbouring cuts a meet in it, so their information is tridiagonal.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import solve_banded
from scipy.special import expit, logit

from twowave.core.arguments import Floats, Indices

MOST_STEPS = 200
CLOSE = 1e-9  # what a step may still gain, for each case. The last one leaves about that error.
MOST_LEVERAGE = 0.75


def fit(design: Floats, levels: Indices, ridge: Floats, near: Point | None = None) -> Point:
    """The top of the likelihood, less ridge·b² / 2. `design` has a row for each term."""
    cuts, slopes = _plain_cuts(np.bincount(levels)), np.zeros(len(design))
    if near and len(near.cuts) and len(near.slopes) == len(slopes):
        plain = _plain_cuts(near.counts)
        cuts, slopes = cuts + np.interp(cuts, plain, near.cuts - plain), near.slopes
    point = Point(design, levels, ridge, np.append(cuts, slopes))
    close = CLOSE * len(levels)
    for _ in range(MOST_STEPS if len(cuts) and len(slopes) else 0):
        step = point.solve(point.gradient)
        if point.gradient @ step < close:
            return point.moved(step)
        while (tried := point.moved(step)).likelihood < point.likelihood - close:
            step /= 2
        point = tried
    return point


def _plain_cuts(counts: Indices) -> Floats:
    return logit(counts.cumsum()[:-1] / counts.sum())


class Point:
    """The likelihood and its derivatives at one `value`: the cuts, followed by the slopes."""

    def __init__(self, design: Floats, levels: Indices, ridge: Floats, value: Floats) -> None:
        self.design, self.levels, self.ridge, self.value = design, levels, ridge, value
        self.counts = np.bincount(levels)
        self.cuts, self.slopes = value[: len(self.counts) - 1], value[len(self.counts) - 1 :]
        self.padded = np.concatenate([[-np.inf], self.cuts, [np.inf]])
        self.gaps = self.padded[1:] - self.padded[:-1]

    def moved(self, step: Floats) -> Point:
        return Point(self.design, self.levels, self.ridge, self.value + step)

    def at_most(self, design: Floats) -> Floats:
        """For each of some cases, a row of P(level ≤ k), from k = -1 to the last."""
        return expit(self.padded - (self.slopes @ design)[:, None])

    @cached_property
    def misses(self) -> Floats:
        """The log odds of a level above each case's own, -u, and of one below it, l."""
        centre = self.slopes @ self.design
        return np.array([centre - self.padded[1:][self.levels], self.padded[self.levels] - centre])

    @cached_property
    def chances(self) -> Floats:
        return expit(self.misses)

    @cached_property
    def likelihood(self) -> float:
        if self.gaps.min() <= 0:
            return -np.inf
        # This is log(1 - chance), which must stay finite where the chance rounds to 1.
        hits = np.log(np.maximum(self.chances, 1 - self.chances)) - np.maximum(self.misses, 0)
        between = self.counts @ np.log(-np.expm1(-self.gaps))
        return float(hits.sum() + between - self.ridge @ self.slopes**2 / 2)

    @cached_property
    def narrowness(self) -> Floats:
        """For each level, the derivative of log(1 - exp(l - u)) by u."""
        return np.exp(-self.gaps) / -np.expm1(-self.gaps)

    @cached_property
    def gradient(self) -> Floats:
        above, below = self.chances
        cuts = self._by_cut(above, -below) - np.diff(self.counts * self.narrowness)
        return np.append(cuts, self.design @ (below - above) - self.ridge * self.slopes)

    @cached_property
    def information(self) -> tuple[Floats, Floats, Floats]:
        """The cuts' three diagonals; how cuts follow each slope; and the slopes' covariance."""
        upper, lower = self.chances * (1 - self.chances)
        links = self.counts * self.narrowness * (1 + self.narrowness)
        diagonal = self._by_cut(upper, lower) + links[:-1] + links[1:]
        band = np.array([-links[:-1], diagonal, -links[1:]])
        cross = np.array([self._by_cut(upper * z, lower * z) for z in self.design])
        cross = cross.reshape(-1, len(self.cuts))
        follow = solve_banded((1, 1), band, cross.T)
        corner = (self.design * (upper + lower)) @ self.design.T + np.diag(self.ridge)
        return band, follow, np.linalg.inv(corner - cross @ follow)

    def solve(self, gradient: Floats) -> Floats:
        """The inverse of the information, times `gradient`."""
        band, follow, covariance = self.information
        of_cuts, of_slopes = gradient[: len(self.cuts)], gradient[len(self.cuts) :]
        slopes = covariance @ (of_slopes + of_cuts @ follow)
        return np.append(solve_banded((1, 1), band, of_cuts) + follow @ slopes, slopes)

    @property
    def freedom(self) -> float:
        """How many slopes are fitted, less what the ridge holds back."""
        return float((1 - self.ridge * self.information[2].diagonal()).sum())

    def moves(self, gradients: Floats, units: Indices) -> Floats:
        """For each gradient, how its function changes without each unit: a one-step jackknife."""
        above, below = self.chances
        found = []
        for gradient in gradients:
            cuts, slopes = np.split(self.solve(gradient), [len(self.cuts)])
            cuts, centre = np.pad(cuts, 1), slopes @ self.design
            upper, lower = cuts[self.levels + 1] - centre, cuts[self.levels] - centre
            pulls = above * upper - below * lower + self.narrowness[self.levels] * (upper - lower)
            found.append(-np.bincount(units, pulls))
        return np.array(found) / (1 - np.minimum(self._leverage(units), MOST_LEVERAGE))

    def design_effect(self, slopes: Indices, units: Indices) -> float:
        """The variance of those slopes over whole units, as a multiple of the model's own."""
        moves = self.moves(np.eye(len(self.value))[len(self.cuts) + slopes], units)
        covariance = self.information[2][np.ix_(slopes, slopes)]
        return float(np.trace(np.linalg.solve(covariance, moves @ moves.T)) / len(slopes))

    def _leverage(self, units: Indices) -> Floats:
        """That of each unit's mean case, with all the cuts taken as one intercept."""
        weights = (self.chances * (1 - self.chances)).sum(axis=0) + 1e-12
        terms = np.vstack([np.ones(len(weights)), self.design])
        gram = (terms * weights) @ terms.T + np.diag(np.append(0, self.ridge))
        sums = np.array([np.bincount(units, weights * term) for term in terms])
        return (sums * np.linalg.solve(gram, sums)).sum(axis=0) / sums[0]

    def _by_cut(self, upper: Floats, lower: Floats) -> Floats:
        """For each cut, the sum over the cases just under it and those just over it."""
        under, over = np.bincount(self.levels, upper), np.bincount(self.levels, lower)
        return np.add(under[:-1], over[1:])
