"""Forecasts from the baseline alone, y_j + b (x_i - x_j), with a slope b that is fixed or fitted.

With a fixed slope, carry every follow-up to the mean baseline, and call the result its residual r.
Case i's forecast is then {r_j + b (x_i - mean)}, and its own follow-up is r_i plus that same shift.
So every forecast is one sorted array, less the case's own entry, which stands exactly at its
follow-up. Below that entry F is k / (n - 1) after k residuals; above it, 1 - F is k / (n - 1)
with k residuals to go. Neither depends on i, so the running sums of `shifted.integrals` serve all.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.blocks import by_rows
from twowave.core.bounds import Scaled
from twowave.core.cases import Cases
from twowave.core.fits.shifted import Shifted, integrals
from twowave.core.fits.slopes import PairSlopes, slopes_without_one
from twowave.core.protocol import Fitted, Scorable, summary
from twowave.core.scores import Distributions, quantile_rank
from twowave.errors import Refusal
from twowave.limits import MAX_LINEAR_PAIRS

# A weighted value costs about this many times a plain one, so few repeats are not worth merging.
WEIGHTING_COST = 3
FEW_CASES = 5000


def fixed_scores(scaled: Scaled, slope: float, probabilities: Sequence[float]) -> list[Floats]:
    """Each case's leave-one-out CRPS, then its quantile at each probability, in O(n log n)."""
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
    limits = scaled.bounds.floor - centre, scaled.bounds.ceiling - centre
    if slope and np.isfinite(limits).any():  # otherwise no value leaves the bounds
        # Take off each integral as far as its bound, carried to the mean as the case was.
        ascending = to_mean.argsort()  # interpolation is far quicker on sorted points
        steps = to_mean.take(ascending)
        crps[ascending] -= sum(
            np.interp(scaled.shifted(limit, steps.copy()), residuals, integral)
            for limit, integral in zip(limits, (below, above), strict=True)
            if np.isfinite(limit)
        )
        np.maximum(crps, 0, out=crps)
    if scaled.log:
        crps *= np.exp(-to_mean)  # there the shift is a factor, and CRPS scales with it
    sources = (_source_of_quantile(order, p) for p in probabilities)
    return [crps, *(scaled.carry(source, slope, scaled.u) for source in sources)]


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


class Pairs:
    """A cohort's distinct (baseline, follow-up) pairs, and the columns that make up a forecast."""

    def __init__(self, baseline: Floats, followup: Floats) -> None:
        order = np.lexsort((followup, baseline))
        x, y = baseline[order], followup[order]
        new = np.append(True, (x[1:] != x[:-1]) | (y[1:] != y[:-1]))
        starts = np.flatnonzero(new)
        if len(starts) > MAX_LINEAR_PAIRS:
            raise Refusal(
                f"The linear forecast is limited to {MAX_LINEAR_PAIRS:,} distinct pairs of "
                f"baseline and follow-up, and there are {len(starts):,}. "
                "Hold out folds instead of single cases (`folds: 20`)."
            )
        ends = np.append(starts[1:], len(order))
        self.of_case = np.empty_like(order)
        self.of_case[order] = new.cumsum() - 1
        # The last copy of a pair is held out and the first stands for the rest, so that
        # the two are different cases wherever a pair repeats.
        self.held_out = order[ends - 1]
        merged = len(starts) * WEIGHTING_COST <= len(order)
        self.copies = (ends - starts).astype(np.float64) if merged else None
        self.columns = order[starts] if merged else np.arange(len(order))
        self.selector: Indices | slice = self.columns if merged else slice(None)

    def distributions(self, values: Floats, without: Indices | None = None) -> Distributions:
        """Sort rows of values, each without one copy of its pair in `without`."""
        rows = np.arange(len(values))
        if self.copies is not None:
            weights = np.tile(self.copies, (len(values), 1))
            if without is not None:
                weights[rows, without] -= 1
                values[weights == 0] = 0
            return Distributions.weighted(values, weights)
        if without is not None:
            values[rows, self.held_out[without]] = np.inf
        values.sort(axis=1)
        return Distributions(values if without is None else values[:, :-1])


def fitted_scores(scaled: Scaled, probabilities: Sequence[float]) -> list[Floats]:
    """The same for the fitted slope, at a cost that follows the distinct pairs."""
    pairs = Pairs(scaled.x, scaled.y)
    slopes = PairSlopes(scaled.u, scaled.v, pairs.columns)
    work = partial(_score_block, scaled, pairs, slopes, probabilities)
    scored = by_rows(work, len(pairs.held_out), len(pairs.columns), "Linear forecasts")
    return list(scored.take(pairs.of_case, axis=1))


class SlopeFit(Fitted):
    """For new cases: the fold is every case, and each slope leaves out only j."""

    def __init__(self, scaled: Scaled) -> None:
        self.scaled, self.slopes = scaled, slopes_without_one(scaled.u, scaled.v)
        # Looking for repeats costs as much as forecasting a few cases.
        self.pairs = Pairs(scaled.x, scaled.y) if len(scaled) > FEW_CASES else None
        self.width = len(self.pairs.columns if self.pairs else scaled)

    def __call__(self, new: Cases) -> Floats:
        to = self.scaled.on_scale(new.baseline)
        return self.scaled.carry(slice(None), self.slopes, to[:, None])

    def distributions(self, new: Cases) -> Scorable:
        if not self.pairs:
            return super().distributions(new)
        to, columns = self.scaled.on_scale(new.baseline), self.pairs.selector
        values = self.scaled.carry(columns, self.slopes[columns], to[:, None])
        return self.pairs.distributions(values)


def _score_block(
    scaled: Scaled, pairs: Pairs, slopes: PairSlopes, probabilities: Sequence[float], block: Indices
) -> Floats:
    cases = pairs.held_out[block]
    with np.errstate(invalid="ignore"):  # a case's own column, which is dropped
        values = scaled.carry(pairs.selector, slopes.rows(cases), scaled.u[cases, None])
    return summary(probabilities, pairs.distributions(values, without=block), scaled.y[cases])
