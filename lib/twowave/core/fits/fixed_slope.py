"""Forecasts with one slope for every case (raw, additive), scored in O(n log n).

Carry every follow-up to the mean baseline, and call the result its residual r. Case i's
forecast is then {r_j + b (x_i - mean)}, and its own follow-up is r_i plus that same shift. So
every forecast is one sorted array, less the case's own entry, which stands exactly at its
follow-up. Below that entry F is k / (n - 1) after k residuals; above it, 1 - F is k / (n - 1)
with k residuals to go. Neither depends on i, so the running sums of `shifted.integrals` serve all.
"""

from collections.abc import Callable, Sequence

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.cases import Cases
from twowave.core.fits.scaled import Scaled
from twowave.core.fits.shifted import Shifted, integrals
from twowave.core.protocol import Fitted
from twowave.core.scores import Distributions, quantile_rank


def score(scaled: Scaled, slope: float, probabilities: Sequence[float]) -> list[Floats]:
    """Each case's leave-one-out CRPS, then its quantile at each probability."""
    n = len(scaled)
    to_mean = slope * (scaled.u.mean() - scaled.u)
    centre = 0.0 if scaled.log else scaled.y.mean()
    residuals = scaled.shifted(scaled.y - centre, to_mean.copy())
    order = residuals.argsort()
    residuals = residuals.take(order)

    shares = np.arange(1, n) / (n - 1)
    below, above = integrals(residuals, shares, shares[::-1])
    crps = np.empty(n)
    crps[order] = below + above
    if slope:  # otherwise no value leaves the bounds
        limits = scaled.bounds.floor - centre, scaled.bounds.ceiling - centre
        cuts = [cut for cut in zip(limits, (below, above), strict=True) if np.isfinite(cut[0])]
        _cut_at_bounds(crps, scaled, to_mean, residuals, cuts)
    if scaled.log:
        crps *= np.exp(-to_mean)  # there the shift is a factor, and CRPS scales with it
    sources = (_source_of_quantile(order, p) for p in probabilities)
    return [crps, *(scaled.carry(source, slope, scaled.u) for source in sources)]


def _cut_at_bounds(
    crps: Floats,
    scaled: Scaled,
    to_mean: Floats,
    residuals: Floats,
    cuts: list[tuple[float, Floats]],
) -> None:
    """Take off each integral as far as its bound, carried to the mean as the case was."""
    if cuts:
        ascending = to_mean.argsort()  # interpolation is far quicker on sorted points
        steps = to_mean.take(ascending)
        crps[ascending] -= sum(
            np.interp(scaled.shifted(bound, steps.copy()), residuals, integral)
            for bound, integral in cuts
        )
        np.maximum(crps, 0, out=crps)


def _source_of_quantile(order: Indices, p: float) -> Indices:
    """For each case, the other case whose value is quantile `p` of its forecast."""
    rank = quantile_rank(p, len(order) - 1)
    # Leaving out a case at or below that rank brings the next one down into it.
    source = np.full(len(order), order[rank])
    source[order[: rank + 1]] = order[rank + 1]
    return source


class FixedFit(Fitted):
    """For new cases. `start` gives the column that the slope applies to."""

    width = 1

    def __init__(self, scaled: Scaled, slope: float, start: Callable[[Cases], Floats]) -> None:
        self.scaled, self.slope, self.start = scaled, slope, start
        errors = scaled.v - slope * (scaled.u - scaled.u[0])
        self.order = errors.argsort()
        self.errors = Distributions(errors[None, self.order])

    def __call__(self, new: Cases) -> Floats:
        to = self.scaled.on_scale(self.start(new))
        return self.scaled.carry(slice(None), self.slope, to[:, None])

    def distributions(self, new: Cases) -> Shifted:
        return _Carried(self, self.scaled.on_scale(self.start(new)))


class _Carried(Shifted):
    """Its quantiles come from the follow-ups themselves, so that a slope of 0 keeps each digit."""

    def __init__(self, fit: FixedFit, to: Floats) -> None:
        super().__init__(fit.scaled, fit.errors, fit.slope * (to - fit.scaled.u[0]))
        self.fit, self.to = fit, to

    def quantile(self, p: float) -> Floats:
        source = self.fit.order[[quantile_rank(p, len(self.scaled))]]
        return self.scaled.carry(source, self.fit.slope, self.to)
