"""Forecasts with one slope for every case (raw, additive), scored in O(n log n).

Every such forecast is the same sorted array of residuals, shifted, less the case's own entry,
which stands exactly at its follow-up. CRPS is the integral of F² below that entry and of
(1 - F)² above it, so two running sums score all cases. A bound cuts the integral short.
"""

from collections.abc import Sequence

import numpy as np

from twowave.core.arguments import Floats
from twowave.core.fits.family import Family
from twowave.core.scores import quantile_rank


def score(family: Family, slope: float, probabilities: Sequence[float]) -> list[Floats]:
    """Each case's CRPS, then its quantile at each probability."""
    n = len(family)
    back = slope * (family.u.mean() - family.u)
    centre = 0.0 if family.log else family.y.mean()
    residuals = family.shifted(family.y - centre, back.copy())
    order = residuals.argsort()
    residuals = residuals.take(order)

    gaps = np.diff(residuals)
    squares = np.square(np.arange(1, n) / (n - 1))
    below, above = np.zeros(n), np.zeros(n)
    np.cumsum(gaps * squares, out=below[1:])
    np.cumsum(gaps[::-1] * squares, out=above[-2::-1])
    crps = np.empty(n)
    crps[order] = below + above

    cuts = [(b, s) for b, s in [(family.floor, below), (family.ceiling, above)] if np.isfinite(b)]
    if slope and cuts:
        ascending = back.argsort()  # interpolation is far quicker on sorted points
        steps = back.take(ascending)
        beyond = sum(
            np.interp(family.shifted(bound - centre, steps.copy()), residuals, integral)
            for bound, integral in cuts
        )
        crps[ascending] -= beyond
        np.maximum(crps, 0, out=crps)
    if family.log:
        crps *= np.exp(-back)

    quantiles = []
    for p in probabilities:
        rank = quantile_rank(p, n - 1)
        # Leaving out a case at or below that rank brings the next one down into it.
        source = np.full(n, order[rank])
        source[order[: rank + 1]] = order[rank + 1]
        quantiles.append(family.carry(source, slope, family.u))
    return [crps, *quantiles]


def predict(family: Family, slope: float, to: Floats, probabilities: Sequence[float]) -> Floats:
    """Quantiles for new baselines, whose fold is the whole cohort."""
    order = family.shifted(family.y, slope * (family.u.mean() - family.u)).argsort()
    ranks = [quantile_rank(p, len(family)) for p in probabilities]
    return family.carry(order[ranks][:, None], slope, to)
