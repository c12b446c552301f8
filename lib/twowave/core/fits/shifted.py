"""Distributions that are all one array of errors, shifted and stretched: O(log n) for each.

CRPS is the integral of F² below the follow-up plus that of (1 - F)² above it (Matheson and
Winkler's form of the same score). F is a step function, so both integrals are running sums over
the gaps between sorted errors, with straight lines in between. They are found once, and each
case only looks up its own follow-up. Clipping moves the mass beyond a bound onto it, which
removes the part of the integral that lay beyond.

On the log scale a shift is a factor, so the same holds for the exponentials of the errors.
"""

import numpy as np

from twowave.core.arguments import Floats
from twowave.core.bounds import Scaled
from twowave.core.scores import Distributions

# A stretch on the log scale changes the array's shape. Its CRPS is smooth in the stretch,
# and is interpolated between this many exact ones.
STRETCHES = 8


def integrals(ordered: Floats, reached: Floats, left: Floats) -> tuple[Floats, Floats]:
    """The integral of F² up to each ordered value, and of (1 - F)² from it onwards.

    `reached` and `left` are F and 1 - F in each gap. All is along the last axis.
    """
    gaps = np.diff(ordered)
    shape = np.broadcast_shapes(ordered.shape, (*reached.shape[:-1], 1))
    below, above = np.zeros(shape), np.zeros(shape)
    np.cumsum(gaps * np.square(reached), axis=-1, out=below[..., 1:])
    np.cumsum((gaps * np.square(left))[..., ::-1], axis=-1, out=above[..., -2::-1])
    return below, above


class Shifted:
    """For each case, the values clip(centre + stretch * error), on the working scale.

    `errors` is one sorted row. With several, each is a refit, weighted, and the cases are those
    whose errors they are; results then have a row for each refit.
    """

    def __init__(
        self, scaled: Scaled, errors: Distributions, centre: Floats, stretch: Floats | float = 1.0
    ) -> None:
        self.scaled, self.errors, self.centre, self.stretch = scaled, errors, centre, stretch

    def quantile(self, p: float) -> Floats:
        error = self.errors.quantile(p)
        error = error if self.centre.ndim == 1 else error[:, None]
        return self.scaled.off_scale(self.centre + self.stretch * error)

    def at_most(self, limits: Floats) -> Floats:
        bounds, (errors,) = self.scaled.bounds, self.errors.values
        with np.errstate(invalid="ignore", divide="ignore"):  # under the floor, replaced below
            places = (self.scaled.on_scale(limits) - self.centre) / self.stretch
        shares = errors.searchsorted(places, "right") / len(errors)
        return np.where(limits < bounds.floor, 0, np.where(limits >= bounds.ceiling, 1, shares))

    def crps(self, observed: Floats) -> Floats:
        if not self.scaled.log:
            return self.stretch * self._unit_crps(observed, 0)
        size = self.scaled.origin * np.exp(self.centre)
        low, high = np.log([np.min(self.stretch), np.max(self.stretch)])
        if high - low < 1e-9:
            return size * self._unit_crps(observed, np.exp(low))
        nodes = np.polynomial.chebyshev.chebpts1(STRETCHES)
        powers = np.exp(low + (high - low) * (nodes + 1) / 2)
        exact = np.array([self._unit_crps(observed, power) for power in powers])
        logs = np.log(np.maximum(exact, np.finfo(np.float64).tiny)).reshape(STRETCHES, -1)
        series = np.linalg.solve(np.polynomial.chebyshev.chebvander(nodes, STRETCHES - 1), logs)
        at = np.ravel(2 * (np.log(self.stretch) - low) / (high - low) - 1)
        found = np.polynomial.chebyshev.chebval(at, series, tensor=False)
        return size * np.exp(found).reshape(size.shape)

    def _unit_crps(self, observed: Floats, power: float) -> Floats:
        """On the axis of the errors themselves or, on the log scale, of exp(power * error)."""

        def axis(errors: Floats) -> Floats:
            return np.exp(power * errors) if self.scaled.log else errors

        def place(values: Floats | float) -> Floats:
            return axis((self.scaled.on_scale(np.asarray(values)) - self.centre) / self.stretch)

        grid, reached = axis(self.errors.values), self.errors.shares()[:, :-1]
        below, above = integrals(grid, reached, 1 - reached)
        if self.errors.order is None:
            at = place(observed)
            found = _look_up(at, grid, below + above) + _past(at, grid, -1) + _past(at, grid, 0)
        else:
            found = self.errors.unsorted(below + above)
        bounds = self.scaled.bounds
        lowest = -bounds.offset if self.scaled.log else -np.inf
        if bounds.floor > lowest and ((at := place(bounds.floor)) > grid[:, :1]).any():
            found -= _look_up(at, grid, below) + _past(at, grid, -1)
        if bounds.ceiling < np.inf and ((at := place(bounds.ceiling)) < grid[:, -1:]).any():
            found -= _look_up(at, grid, above) + _past(at, grid, 0)
        return np.maximum(found, 0, out=found)[0 if self.centre.ndim == 1 else ...]


def _look_up(at: Floats, grid: Floats, integral: Floats) -> Floats:
    at, grid = (np.broadcast_to(a, (len(integral), a.shape[-1])) for a in (at, grid))
    return np.array([np.interp(*row) for row in zip(at, grid, integral, strict=True)])


def _past(at: Floats, grid: Floats, end: int) -> Floats:
    """How far `at` lies beyond one end of the grid, where the integrand is 1."""
    return np.maximum(at - grid[:, -1:] if end else grid[:, :1] - at, 0)
