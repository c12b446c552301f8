"""Bootstrap intervals for mean differences. docs/intervals.md gives the reasons and the rates."""

import numpy as np
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats, enough_cases, numbers, proportion
from twowave.core.intervals.resampling import resampled_sums

SLOPE_NOISE = 3
UNSEEN_TAIL = 3


def bootstrap_interval(
    differences: ArrayLike, *, seed: int, resamples: int = 20_000, level: float = 0.95
) -> tuple[float, float] | tuple[Floats, Floats]:
    """The plain percentile interval of the mean, over resamples of whole cases.

    The indices are those of `random.Random(seed).randrange(n)`. Give a column for each contrast
    to get arrays of low and high ends; each column sees the same resamples.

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

    `totals` holds each unit's summed differences, and `sizes` its number of cases (None: one).
    """

    def __init__(
        self, totals: Floats, sizes: Floats | None, seed: int, resamples: int, *, studentise: bool
    ) -> None:
        totals = np.ascontiguousarray(totals)
        self.units = totals.shape[1]
        size = np.broadcast_to(1.0 if sizes is None else sizes, totals.shape)
        self.cases = size.sum(axis=1)
        self.mean = totals.sum(axis=1) / self.cases
        self.least, self.most = (totals / size).min(axis=1), (totals / size).max(axis=1)
        excess = totals - self.mean[:, None] * size
        self.error = np.sqrt((excess * excess).sum(axis=1)) / self.cases

        terms = {"total": totals}
        if studentise:
            terms["square"] = excess * excess
        if sizes is not None:
            terms |= {"size": size, "product": excess * size, "size_square": size * size}
        stacked = resampled_sums(np.vstack(list(terms.values())).T, seed, resamples)
        sums = dict(zip(terms, np.split(stacked.T, len(terms)), strict=True))

        cases = sums.get("size", self.cases[:, None])
        self.means = sums["total"] / cases
        if studentise:
            shift = self.means - self.mean[:, None]
            product = sums.get("product", shift * cases)
            square = sums["square"] - 2 * shift * product
            square += shift * shift * sums.get("size_square", cases)
            # A resample of equal values has no spread. Its t is then huge, and the ends are capped.
            spread = np.maximum(np.sqrt(np.maximum(square, 0)) / cases, 1e-6 * self.error[:, None])
            self.t = np.divide(shift, spread, out=np.zeros_like(shift), where=spread > 0)

    def percentile(self, level: float) -> Floats:
        """The low ends and the high ends of the plain interval."""
        return _tails(self.means, level)

    def widened(self, level: float, noise: Floats) -> tuple[Floats, Floats]:
        """The ends of the default interval, given each contrast's `slope_noise`."""
        low, high = self.percentile(level)
        t_low, t_high = _tails(self.t, level)
        below, above = self._capped(t_high * self.error, -t_low * self.error)
        below, above = np.maximum(below, self.mean - low), np.maximum(above, high - self.mean)
        # A cohort that happens to lack the tail understates both a difference and its spread.
        stretch = 1 + UNSEEN_TAIL / np.sqrt(self.units)
        below = np.where(self.mean < 0, below * stretch, below)
        above = np.where(self.mean > 0, above * stretch, above)
        return self._ends(below, above, noise)

    def simultaneous(self, level: float, noise: Floats) -> tuple[float, Floats, Floats]:
        """The critical value of the largest |t|, and ends that hold for all contrasts at once."""
        critical = float(np.quantile(np.abs(self.t).max(axis=0), level))
        half = critical * self.error
        return critical, *self._ends(*self._capped(half, half), noise)

    def slope_noise(self, smaller_score: Floats, variance: Floats) -> Floats:
        """How far the noise in a fitted slope moves a mean difference; resampling misses it.

        `variance` is that of the case differences. Clusters count for as many cases as would
        give the same standard error.
        """
        square = self.error * self.error
        worth = np.divide(variance, square, out=self.cases.copy(), where=square > 0)
        return SLOPE_NOISE * np.abs(smaller_score) / np.clip(worth, self.units, self.cases)

    def _capped(self, below: Floats, above: Floats) -> tuple[Floats, Floats]:
        return np.minimum(below, self.mean - self.least), np.minimum(above, self.most - self.mean)

    def _ends(self, below: Floats, above: Floats, noise: Floats) -> tuple[Floats, Floats]:
        return self.mean - np.hypot(below, noise), self.mean + np.hypot(above, noise)


def _tails(values: Floats, level: float) -> Floats:
    return np.quantile(values, [(1 - level) / 2, (1 + level) / 2], axis=1)
