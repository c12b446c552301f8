"""Questions about a verdict: single cases and clusters, other seeds, and all contrasts at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twowave.analysis import fragility
from twowave.analysis.run import Run
from twowave.core.arguments import Floats, Indices
from twowave.core.intervals.comparison import Comparison, verdict

THOROUGH, RESEEDING = 300_000_000, 75_000_000  # in the unit of `fragility.BUDGET`
SEEDS, FEWEST_RESAMPLES, MOST_RESEEDED = (10, 50), 200, 8000


class Dropped(NamedTuple):
    """Each unit by its first case, largest change first. A mean is `exact`, or an estimate."""

    cases: Indices
    means: Floats
    exact: NDArray
    without_first: Comparison | None  # None if the rest are too few

    def records(self, run: Run) -> list[dict[str, Any]]:
        public = run.provenance.public_ids
        rows = zip(self.cases.tolist(), self.means.tolist(), self.exact.tolist(), strict=True)
        return [
            ({"id": run.cohort.ids[case]} if public else {"row": case + 1})
            | {"mean_without": mean}
            | ({} if exact else {"estimated": True})
            for case, mean, exact in rows
        ]


def examined(run: Run) -> fragility.Fragility:
    """Every case, where that is within reach. Otherwise the report's own check."""
    within_reach = len(run.cases) * fragility.interval_cost(run) <= THOROUGH
    return fragility.examine(run, THOROUGH) if within_reach else run.fragility


def by_cluster(run: Run) -> Dropped | None:
    if (units := run.cases.clusters) is None:
        return None
    influence = run.resampled.influences[run.pair()]
    means = influence.mean + np.bincount(units, influence.estimates).astype(np.float64)
    refits = max(2 * fragility.BUDGET // fragility.scoring_cost(run), fragility.FEWEST)
    chosen = np.argsort(-np.abs(means - influence.mean), kind="stable")[:refits]
    means[chosen] = [influence.without(np.flatnonzero(units == unit)) for unit in chosen]
    return ranked(run, units, means, chosen)


def other_seeds(run: Run) -> tuple[range, int]:
    """Those that follow the plan's, and the resamples that each can be given."""
    affordable = RESEEDING // fragility.resample_cost(run)
    count = int(np.clip(min(affordable // run.resamples, MOST_RESEEDED // len(run.cases)), *SEEDS))
    first = abs(run.seed) + 1  # CPython ignores a seed's sign
    resamples = min(max(affordable // count, FEWEST_RESAMPLES), run.resamples)
    return range(first, first + count), resamples


def reseeded(run: Run, found: list[Comparison], resamples: int) -> dict[str, Any]:
    """With fewer resamples than the plan's, the ends' scatter is scaled down to the plan's."""
    ends = np.array([(each.low, each.high) for each in found])
    if resamples < run.resamples:
        scatter = (ends - ends.mean(axis=0)) * np.sqrt(resamples / run.resamples)
        ends = scatter + np.array([run.primary.low, run.primary.high])
    low, high = ends.std(axis=0, ddof=1)
    return {
        "seeds": len(found),
        "resamples": resamples,
        "same_verdict": sum(verdict(*each) == run.primary.verdict for each in ends),
        "low_error": low,
        "high_error": high,
        "ends": ends,
    }


def together(run: Run, level: float) -> dict[str, Any]:
    """Each contrast by the plan's rule at that level, and never shorter than it is alone."""
    pairs = zip(run.contrasts.items(), run.resampled.at(level), strict=True)
    contrasts = [
        {name: getattr(contrast, name) for name in ("first", "second", "score", "role")}
        | {"mean": alone.mean, "alone": {"low": alone.low, "high": alone.high}}
        | {"low": min(joint.low, alone.low), "high": max(joint.high, alone.high)}
        for (contrast, alone), joint in pairs
    ]
    return {"level": level, "contrasts": contrasts}


def ranked(run: Run, units: Indices, means: Floats, refitted: Indices) -> Dropped:
    known = np.flatnonzero(~np.isnan(means))  # a category may be too small to lose a case
    order = known[np.argsort(-np.abs(means[known] - run.primary.mean), kind="stable")]
    first_case = np.unique(units, return_index=True)[1]
    without = fragility.without(run, np.flatnonzero(units == order[0])) if len(order) else None
    return Dropped(first_case[order], means[order], np.isin(order, refitted), without)
