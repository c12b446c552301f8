"""The linear forecast on the baseline alone, exact, at a cost that follows the distinct pairs."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.blocks import by_rows
from twowave.core.cases import Cases
from twowave.core.fits.scaled import Scaled
from twowave.core.fits.slopes import PairSlopes, slopes_without_one
from twowave.core.protocol import Fitted, Scorable, summary
from twowave.core.scores import Distributions
from twowave.errors import Refusal
from twowave.limits import MAX_LINEAR_PAIRS

# A weighted value costs about this many times a plain one, so few repeats are not worth merging.
WEIGHTING_COST = 3
FEW_CASES = 5000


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


def score(scaled: Scaled, probabilities: Sequence[float]) -> list[Floats]:
    """Each case's CRPS, then its quantile at each probability."""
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
        return self.pairs.distributions(
            self.scaled.carry(columns, self.slopes[columns], to[:, None])
        )


def _score_block(
    scaled: Scaled, pairs: Pairs, slopes: PairSlopes, probabilities: Sequence[float], block: Indices
) -> Floats:
    cases = pairs.held_out[block]
    with np.errstate(invalid="ignore"):  # a case's own column, which is dropped
        values = scaled.carry(pairs.selector, slopes.rows(cases), scaled.u[cases, None])
    return summary(probabilities, pairs.distributions(values, without=block), scaled.y[cases])
