"""Bootstrap intervals for the means of fixed scores. docs/intervals.md gives their rates."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats, Indices, enough_cases, numbers, proportion
from twowave.core.intervals.resampling import resampled_sums

SLOPE_NOISE = UNSEEN_TAIL = FEW_UNITS = 3
SIDES = np.array([[-1], [1]])  # ends come as a row of low ones over a row of high ones


def bootstrap_interval(
    differences: ArrayLike, *, seed: int, resamples: int = 20_000, level: float = 0.95
) -> tuple[float, float] | tuple[Floats, Floats]:
    """The plain percentile interval of the mean, over resamples of whole cases.

    Args:
        differences: One for each case. With a column for each contrast, the ends are arrays, and
            every column sees the same resamples.
        seed: The indices are those of `random.Random(seed).randrange(n)`.
        resamples: How many to draw.
        level: The share of resampled means between the two ends.

    >>> bootstrap_interval([0.5, 0.5, 0.5, 0.5], seed=1)
    (0.5, 0.5)
    """
    level = proportion(level, "level")
    values = numbers(differences, "differences", dimensions=(1, 2))
    enough_cases(max(len(values), 2))
    rows = values.reshape(len(values), -1).T
    low, high = Bootstrap(rows, None, seed, resamples, studentise=False).percentile(level)
    return (float(low[0]), float(high[0])) if values.ndim == 1 else (low, high)


class Bootstrap:
    """Resampled means of several contrasts, a row each, over units: cases or whole clusters.

    A unit's differences add up to its total T, and its size N is its number of cases.
    The mean is m = ΣT / ΣN. A unit's excess is E = T - m N, and the standard error is √ΣE² / ΣN.
    """

    def __init__(
        self, rows: Floats, clusters: Indices | None, seed: int, resamples: int, *, studentise: bool
    ) -> None:
        totals, sizes = np.ascontiguousarray(rows), None
        if clusters is not None:
            totals = np.array([np.bincount(clusters, row) for row in rows])
            sizes = np.bincount(clusters).astype(np.float64)
        self.units = totals.shape[1]
        size = np.broadcast_to(1.0 if sizes is None else sizes, totals.shape)
        self.cases = size.sum(axis=1)
        self.mean = totals.sum(axis=1) / self.cases
        self.extremes = np.array([(totals / size).min(axis=1), (totals / size).max(axis=1)])
        excess = totals - self.mean[:, None] * size
        self.error = np.sqrt((excess * excess).sum(axis=1)) / self.cases

        terms = {"T": totals}
        if studentise:
            terms["E²"] = excess * excess
        if sizes is not None:
            terms |= {"N": size, "EN": excess * size, "N²": size * size}
        stacked = resampled_sums(np.vstack(list(terms.values())).T, seed, resamples)
        sums = dict(zip(terms, np.split(stacked.T, len(terms)), strict=True))
        self.means = sums["T"] / sums.get("N", self.cases[:, None])
        if studentise:
            self.t = self._studentised(sums)

    def _studentised(self, sums: dict[str, Floats]) -> Floats:
        """Each resample's shift s from the mean, over its own standard error.

        Its excesses are E - s N, so their squares add up to ΣE² - 2 s ΣEN + s² ΣN².
        """
        cases = sums.get("N", self.cases[:, None])
        shift = self.means - self.mean[:, None]
        square = sums["E²"] - 2 * shift * sums.get("EN", shift * cases)
        square += shift * shift * sums.get("N²", cases)
        # A resample of equal values has no spread. Its t is then huge, and the ends are capped.
        spread = np.maximum(np.sqrt(np.maximum(square, 0)) / cases, 1e-6 * self.error[:, None])
        return np.divide(shift, spread, out=np.zeros_like(shift), where=spread > 0)

    def percentile(self, level: float) -> Floats:
        return _tails(self.means, level)

    def widened(self, level: float, smaller_score: Floats, variance: Floats) -> Floats:
        """The ends for held-out scores, whose fitted slope has a noise that resampling misses.

        `variance` is that of the case differences: clusters count for as many cases as would
        give the same standard error.
        """
        square = self.error * self.error
        worth = np.divide(variance, square, out=self.cases.copy(), where=square > 0)
        noise = SLOPE_NOISE * np.abs(smaller_score) / np.clip(worth, self.units, self.cases)
        return self.mean + SIDES * np.hypot(self._halves(level), noise)

    def studentised(self, level: float) -> Floats:
        """The ends for forecasts fitted elsewhere. With few units even bootstrap-t is too short."""
        return self.mean + SIDES * self._halves(level) * few_units(self.units)

    def _halves(self, level: float) -> Floats:
        """The longer of percentile and bootstrap-t, which stops at the most extreme unit."""
        by_t = -SIDES * _tails(self.t, level)[::-1] * self.error
        by_t = np.minimum(by_t, SIDES * (self.extremes - self.mean))
        halves = np.maximum(by_t, SIDES * (self.percentile(level) - self.mean))
        return np.where(SIDES * self.mean > 0, halves * unseen_tail(self.units), halves)


def few_units(units: int) -> float:
    return 1 + FEW_UNITS / units


def unseen_tail(units: int) -> float:
    return 1 + UNSEEN_TAIL / np.sqrt(units)


def normal(level: float) -> float:
    """How many standard errors either side a central interval reaches."""
    return NormalDist().inv_cdf((1 + level) / 2)


def student(level: float, freedom: int) -> float:
    """The same for Student's t, by Fisher's series: within 0.1% at 95%, if `freedom` ≥ 4."""
    z = normal(level)
    series = [
        np.polyval([1, 1], z * z) / 4,
        np.polyval([5, 16, 3], z * z) / 96,
        np.polyval([3, 19, 17, -15], z * z) / 384,
        np.polyval([79, 776, 1482, -1920, -945], z * z) / 92160,
    ]
    return z * float(1 + sum(term / freedom**power for power, term in enumerate(series, 1)))


def _tails(values: Floats, level: float) -> Floats:
    return np.quantile(values, [(1 - level) / 2, (1 + level) / 2], axis=1)
