"""Does one case decide the result? Drop each case or cluster, and refit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from twowave.analysis import fragility
from twowave.analysis.run import Run
from twowave.core.arguments import Floats, Indices
from twowave.core.intervals.comparison import Comparison
from twowave.sensitivity.subject import BUDGET

LARGE_SHARE = 4  # a cohort with folds has this much less of the budget, as its estimates are good


@dataclass(frozen=True)
class Dropped:
    """Each unit by its first case, largest change first. A mean is `exact`, or an estimate."""

    cases: Indices
    means: Floats
    exact: Any
    without_first: Comparison | None  # None if the rest are too few

    def records(self, run: Run) -> list[dict[str, Any]]:
        key, names = (
            ("id", run.cohort.ids)
            if run.provenance.public_ids
            else ("row", range(1, len(run.cohort) + 1))
        )
        rows = zip(self.cases.tolist(), self.means.tolist(), self.exact.tolist(), strict=True)
        return [
            {key: names[case], "mean_without": mean} | ({} if exact else {"estimated": True})
            for case, mean, exact in rows
        ]


def examined(run: Run) -> fragility.Fragility:
    return fragility.examine(run, _budget(run))


def of_cases(run: Run, found: fragility.Fragility) -> Dropped:
    exact = np.isin(np.arange(len(found.means)), found.refitted)
    return _ranked(run, np.arange(len(found.means)), found.means, exact)


def of_clusters(run: Run) -> Dropped | None:
    if (units := run.cases.clusters) is None:
        return None
    influence = run.resampled.influences[run.pair()]
    means = influence.mean + np.bincount(units, influence.estimates).astype(np.float64)
    refits = max(_budget(run) // fragility.scoring_cost(run), fragility.FEWEST)
    chosen = np.argsort(-np.abs(means - influence.mean), kind="stable")[:refits]
    means[chosen] = [influence.without(np.flatnonzero(units == unit)) for unit in chosen]
    return _ranked(run, units, means, np.isin(np.arange(len(means)), chosen))


def _ranked(run: Run, units: Indices, means: Floats, exact: Any) -> Dropped:
    known = np.flatnonzero(~np.isnan(means))  # a category may be too small to lose a case
    order = known[np.argsort(-np.abs(means[known] - run.primary.mean), kind="stable")]
    first_case = np.unique(units, return_index=True)[1]
    without = fragility.without(run, np.flatnonzero(units == order[0])) if len(order) else None
    return Dropped(first_case[order], means[order], exact[order], without)


def _budget(run: Run) -> int:
    return BUDGET // (LARGE_SHARE if run.cases.shifted else 1)
