"""Does the seed matter? Repeat the primary bootstrap with others."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from twowave.analysis import fragility
from twowave.analysis.run import Run
from twowave.core.intervals.comparison import Comparison
from twowave.core.intervals.contrasts import Contrasts
from twowave.progress import progress
from twowave.sensitivity.subject import BUDGET

SEEDS = (10, 50)
FEWEST_RESAMPLES = 1000
MOST_CASES = 1_000_000  # over all the seeds


@dataclass(frozen=True)
class Seeds:
    comparisons: list[Comparison]
    resamples: int
    same_verdict: int
    # The Monte Carlo standard error of each end, at the plan's own number of resamples.
    low_error: float
    high_error: float

    def record(self) -> dict[str, Any]:
        names = ("resamples", "same_verdict", "low_error", "high_error")
        return {"seeds": len(self.comparisons), **{name: getattr(self, name) for name in names}}


def run(analysis: Run) -> Seeds:
    affordable = BUDGET // (2 * fragility.resample_cost(analysis))
    seeds = int(
        np.clip(min(affordable // analysis.resamples, MOST_CASES // len(analysis.cohort)), *SEEDS)
    )
    resamples = min(max(affordable // seeds, FEWEST_RESAMPLES), analysis.resamples)
    found = []
    with progress(seeds, "Other seeds") as bar:
        for step in range(1, seeds + 1):
            # CPython ignores a seed's sign, so counting up from a negative one could repeat it.
            rule = replace(analysis.rule, seed=abs(analysis.seed) + step, resamples=resamples)
            found += Contrasts(analysis.evaluation, [analysis.pair()], rule).at()
            bar.update()
    spread = np.std([(c.low, c.high) for c in found], axis=0, ddof=1)
    low, high = spread * np.sqrt(resamples / analysis.resamples)
    same = sum(c.verdict == analysis.primary.verdict for c in found)
    return Seeds(found, resamples, same, float(low), float(high))
