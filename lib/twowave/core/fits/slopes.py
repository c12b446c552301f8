"""Least-squares slopes with one or two cases left out, from sums instead of refits.

Taking a case out of a total loses digits only if that case is most of the total. The few
cases that could be are left out before anything is summed, and so are never subtracted.
"""

import numpy as np

from twowave.core.arguments import Floats, Indices

# Two cases under this share leave at least a tenth of a sum of squares, even in a cohort of three.
DOMINANT_SHARE = 0.15


def slope(x: Floats, y: Floats) -> float:
    """Covariance over the variance of `x`; 0 where all `x` are equal."""
    if len(x) < 2:
        return 0.0
    sums = _Sums(x, y)
    return sums.xy / sums.xx if sums.xx else 0.0


def slopes_without_one(x: Floats, y: Floats) -> Floats:
    """For each case, the slope fitted to all the others."""
    sums = _Sums(x, y)
    if not sums.xx:
        return np.zeros(len(x))
    slopes = _without(sums.x.copy(), sums.y.copy(), sums.xx, sums.xy, len(x))
    for case in sums.dominant():
        slopes[case] = slope(np.delete(x, case), np.delete(y, case))
    return slopes


class PairSlopes:
    """The slopes fitted without cases i and j, for any rows i and the given columns j."""

    def __init__(self, x: Floats, y: Floats, columns: Indices) -> None:
        self._sums = _Sums(x, y)
        self._columns = columns
        self._x, self._y = self._sums.x[columns], self._sums.y[columns]
        self._apart = {
            case: np.insert(slopes_without_one(np.delete(x, case), np.delete(y, case)), case, 0)
            for case in self._sums.dominant()
        }
        self._column_of = {case: np.flatnonzero(columns == case) for case in self._apart}

    def rows(self, rows: Indices) -> Floats:
        """A row of slopes for each case in `rows`. Where i is j the entry has no meaning."""
        sums, n = self._sums, len(self._sums.x)
        if not sums.xx:
            return np.zeros((len(rows), len(self._columns)))
        x, y = sums.x[rows, None], sums.y[rows, None]
        slopes = _without(
            self._x + x / (n - 1),
            self._y + y / (n - 1),
            sums.xx - x * x * (n / (n - 1)),
            sums.xy - x * y * (n / (n - 1)),
            n - 1,
        )
        for case, exact in self._apart.items():
            slopes[:, self._column_of[case]] = exact[rows, None]
            if case in rows:
                slopes[rows == case] = exact[self._columns]
        return slopes


class _Sums:
    """Centred values with their sums of squares and of products."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.x, self.y = _centred(x), _centred(y)
        self.xx = float((self.x * self.x).sum())
        self.xy = float((self.x * self.y).sum())

    def dominant(self) -> list[int]:
        xx, yy = self.x * self.x, self.y * self.y
        large = (xx > DOMINANT_SHARE * self.xx) | (yy > DOMINANT_SHARE * yy.sum())
        return [int(case) for case in np.flatnonzero(large)]


def _centred(values: Floats) -> Floats:
    # Subtracting a member first makes equal values exactly 0 and removes a large offset.
    shifted = values - values[0]
    shifted -= shifted.sum() / len(values)
    return shifted


def _without(x: Floats, y: Floats, xx: Floats | float, xy: Floats | float, n: int) -> Floats:
    """The slope once the centred case (x, y) leaves the sums of n cases. Overwrites x and y."""
    y *= x
    y -= xy * ((n - 1) / n)
    x *= x
    x -= xx * ((n - 1) / n)
    with np.errstate(divide="ignore", invalid="ignore"):  # dominant cases, which callers replace
        y /= x
    return y


def slopes_without_units(x: Floats, y: Floats, units: Indices) -> Floats:
    """For each cluster, the slope fitted to all the others."""
    x, y = x - x.mean(), y - y.mean()
    terms = np.ones_like(x), x, y, x * x, x * y
    n, sx, sy, xx, xy = (term.sum() - np.bincount(units, term) for term in terms)
    spread = n * xx - sx * sx
    lost = spread <= 1e-9 * len(x) * (x @ x)  # the rest are equal, or all but lost in rounding
    without = np.divide(n * xy - sx * sy, spread, out=np.zeros(len(n)), where=~lost)
    for unit in np.flatnonzero(lost):
        without[unit] = slope(x[units != unit], y[units != unit])
    return without
