"""Would leaving out one case change the verdict, or the sign of the primary contrast?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.intervals.comparison import Comparison
from twowave.core.intervals.contrasts import Contrasts
from twowave.core.intervals.refitting import MOST_CASES
from twowave.errors import Refusal

if TYPE_CHECKING:
    from twowave.analysis.run import Run

# In forecast values, of which a core scores about 100 million a second.
BUDGET = 30_000_000
FEWEST = 2
OUT_OF_REACH = 10  # times the largest move that any case makes


@dataclass(frozen=True)
class Fragility:
    """`means` has the mean without each case: exact for those in `refitted`, else estimated."""

    means: Floats
    refitted: Indices
    tried: int  # how many of the most influential had their whole interval found again
    sign: int | None  # a case without which the sign changes
    verdict: tuple[int, Comparison] | None  # likewise, with what it would be

    def record(self) -> dict[str, Any]:
        """Rows are those of the audit."""
        case, found = self.verdict or (None, None)
        return {
            "cases_refitted": len(self.refitted),
            "intervals_repeated": self.tried,
            "row_that_changes_sign": None if self.sign is None else self.sign + 1,
            "row_that_changes_verdict": None if case is None else case + 1,
            "verdict_without_it": found and found.verdict,
        }


def examine(analysis: "Run", budget: int = BUDGET) -> Fragility:
    influence, primary = analysis.resampled.influences[analysis.pair()], analysis.primary
    means, ranked = primary.mean + influence.estimates, influence.ranked()
    margin = min(abs(end) for end in (primary.low, primary.mean, primary.high))
    safe = not len(influence.wild()) and margin > OUT_OF_REACH * np.abs(influence.estimates).max()
    cost = scoring_cost(analysis)
    refitted = ranked[: max(budget // cost, FEWEST) * (not safe or budget // cost > FEWEST)]
    means[refitted] = [influence.without(case) for case in refitted]
    moves = np.nan_to_num(means[refitted] - primary.mean)
    flipped = refitted[(means[refitted] * primary.mean < 0) & (primary.ties < len(means))]

    # The cases that push the nearer end across zero come first, in turn with the wildest.
    near_low = abs(primary.low) < abs(primary.high)
    towards = -np.sign(primary.low if near_low else primary.high)
    turns = np.column_stack([refitted[np.argsort(-moves * towards, kind="stable")], refitted])
    order = list(dict.fromkeys(turns.ravel().tolist()))
    cost += analysis.resamples * resample_cost(analysis)
    suspects = [] if safe and budget // cost < len(means) else order[: max(budget // cost, FEWEST)]
    sign = int(flipped[np.abs(means[flipped]).argmax()]) if len(flipped) else None
    for tried, case in enumerate(suspects, 1):
        if (found := without(analysis, case)) and found.verdict != primary.verdict:
            return Fragility(means, refitted, tried, sign, (case, found))
    return Fragility(means, refitted, len(suspects), sign, None)


def without(analysis: "Run", dropped: Indices | int) -> Comparison | None:
    """The primary contrast on the rest, by the plan's rule. None if they are too few for it."""
    try:
        return Contrasts(
            analysis.evaluation.without(dropped), [analysis.pair()], analysis.rule
        ).at()[0]
    except Refusal:
        return None


def resample_cost(analysis: "Run") -> int:
    """Of one resample of the primary contrast."""
    draws = analysis.resampled.fixed.bootstrap.units
    refitted = analysis.primary.interval == "refitted" and len(analysis.cohort) <= MOST_CASES
    return draws // 2 + 12 * len(analysis.cohort) * refitted


def scoring_cost(analysis: "Run") -> int:
    """Of scoring the primary pair once, with the overhead of each fit."""
    cases, n = analysis.cases, len(analysis.cohort)
    if analysis.development:
        return 20_000 + 10 * n
    fits = 1 if cases.folds is None else int(cases.folds.max()) + 1
    return 100_000 * fits + (10 * n * fits if cases.shifted else n * n + 10 * n * fits)
