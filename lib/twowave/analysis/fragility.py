"""Would leaving out one case change the verdict, or the sign of the primary contrast?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from twowave.core import Comparison, Contrasts, Floats, Forecast, Indices
from twowave.core.intervals.refitting import MOST_CASES
from twowave.errors import Refusal
lazy from twowave.analysis.run import Run

# In forecast values, of which a core scores about 100 million a second.
BUDGET, ONE_FIT = 30_000_000, 100_000
FEWEST = 2
STANDS_OUT = 1.5  # times the move of any other case
OUT_OF_REACH = 10  # times the largest move that any case makes


@dataclass(frozen=True)
class Fragility:
    """`means` has the mean without each case: exact for those in `refitted`, else estimated."""

    means: Floats
    refitted: Indices
    tried: int  # how many of the most influential had their whole interval found again
    sign: int | None  # a case without which the sign changes
    verdict: tuple[int, Comparison] | None  # likewise, with what it would be
    stands_out: int | None = None  # the case that moves the mean far more than any other

    def record(self) -> dict[str, Any]:
        """Rows are those of the audit."""
        case, found = self.verdict or (None, None)
        return {
            "cases_refitted": len(self.refitted),
            "intervals_repeated": self.tried,
            "row_that_changes_sign": None if self.sign is None else self.sign + 1,
            "mean_that_changes_sign": None if self.sign is None else float(self.means[self.sign]),
            "row_that_changes_verdict": None if case is None else case + 1,
            "row_that_stands_out": None if self.stands_out is None else self.stands_out + 1,
            "verdict_without_it": found and found.verdict,
            "interval_without_it": found and found.figures(),
        }


def examine(run: Run, budget: int = BUDGET) -> Fragility:
    influence, primary = run.resampled.influences[run.pair()], run.primary
    refits, intervals = _affordable(run, budget)
    means, ranked = primary.mean + influence.estimates, influence.ranked()
    repeated = pd.Series(means[ranked]).duplicated()  # alike cases have alike effects, so go last
    refitted = ranked[np.argsort(repeated.to_numpy(), kind="stable")[:refits]]
    means[refitted] = [influence.without(case) for case in refitted]
    flipped = refitted[(means[refitted] * primary.mean < 0) & (primary.ties < len(means))]
    sign = int(flipped[np.abs(means[flipped]).argmax()]) if len(flipped) else None
    moves = np.nan_to_num(np.abs(means - primary.mean))
    outlier = int(moves.argmax()) if np.sum(STANDS_OUT * moves >= moves.max()) == 1 else None
    suspects = _suspects(primary, means, refitted)[:intervals]
    for tried, case in enumerate(suspects, 1):
        if (found := without(run, case)) and found.verdict != primary.verdict:
            return Fragility(means, refitted, tried, sign, (case, found), outlier)
    return Fragility(means, refitted, len(suspects), sign, None, outlier)


def without(run: Run, dropped: Indices | int) -> Comparison | None:
    """The primary contrast on the rest, by the plan's rule. None if they are too few for it."""
    try:
        return Contrasts(run.evaluation.without(dropped), [run.pair()], run.rule).at()[0]
    except Refusal:
        return None


def resample_cost(run: Run) -> int:
    """Of one resample of the primary contrast."""
    refits = run.primary.interval == "refitted" and all(map(run.evaluation.refit, run.pair().both))
    draws, n = run.resampled.fixed.bootstrap.units // 2, len(run.cases)
    return draws + 12 * n if refits and n <= MOST_CASES else draws


def scoring_cost(run: Run) -> int:
    """Of scoring the primary pair once."""
    n = len(run.cases)
    if run.development:
        return ONE_FIT // 5 + 10 * n
    fits = max(_fits(run, forecast) for forecast in run.pair().both)
    return fits * (ONE_FIT + 10 * n) + (0 if run.cases.shifted else n * n)


def interval_cost(run: Run) -> int:
    return scoring_cost(run) + run.resamples * resample_cost(run)


def _fits(run: Run, forecast: Forecast) -> int:
    if (folds := run.evaluation.prepared(forecast)[0].folds) is not None:
        return int(folds.max()) + 1
    if forecast.refittable and type(forecast).held_out is Forecast.held_out:
        return len(run.cases)
    if forecast.refittable and forecast.discrete:  # one for each kind of case
        return len(np.unique(run.evaluation.table(forecast)["crps"]))
    return 1


def _affordable(run: Run, budget: int) -> tuple[int, int]:
    """How many means to refit and intervals to repeat. Fewer, where no case could matter."""
    influence, primary = run.resampled.influences[run.pair()], run.primary
    refits, intervals = budget // scoring_cost(run), budget // interval_cost(run)
    margin = min(abs(end) for end in (primary.low, primary.mean, primary.high))
    if len(influence.wild()) or margin <= OUT_OF_REACH * np.abs(influence.estimates).max():
        return max(refits, FEWEST), max(intervals, FEWEST)
    return refits if refits > FEWEST else 0, intervals if intervals >= len(run.cases) else 0


def _suspects(primary: Comparison, means: Floats, refitted: Indices) -> list[int]:
    """The cases that push the nearer end across zero, in turn with the most influential."""
    nearer = min(primary.high, primary.low, key=abs)
    pushes = np.nan_to_num(means[refitted] - primary.mean) * np.sign(nearer)
    turns = np.column_stack([refitted[np.argsort(pushes, kind="stable")], refitted])
    return list(dict.fromkeys(turns.ravel().tolist()))
