"""Does the seed matter? Repeat the primary bootstrap with others."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from twowave.core.intervals.comparison import Comparison
from twowave.progress import progress
from twowave.sensitivity.subject import BUDGET, Subject

SEEDS = (10, 50)
FEWEST_RESAMPLES = 1000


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


def run(subject: Subject) -> Seeds:
    affordable = BUDGET // subject.unit_count
    seeds = int(np.clip(affordable // subject.resamples, *SEEDS))
    resamples = min(max(affordable // seeds, FEWEST_RESAMPLES), subject.resamples)
    found = []
    with progress(seeds, "Other seeds") as bar:
        for step in range(1, seeds + 1):
            # CPython ignores a seed's sign, so counting up from a negative one could repeat it.
            seed = abs(subject.seed) + step
            found.append(subject.compare(subject.pair, seed=seed, resamples=resamples))
            bar.update()
    spread = np.std([(c.low, c.high) for c in found], axis=0, ddof=1)
    low, high = spread * np.sqrt(resamples / subject.resamples)
    same = sum(c.verdict == subject.primary.verdict for c in found)
    return Seeds(found, resamples, same, float(low), float(high))
