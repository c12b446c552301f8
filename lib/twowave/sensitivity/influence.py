"""Who drives the result? Drop each case or cluster, and refit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from twowave.core.arguments import Floats, Indices
from twowave.core.fits.family import Family
from twowave.core.fits.one_slope import WEIGHTING_COST
from twowave.core.fits.slopes import slope
from twowave.core.intervals.comparison import Comparison
from twowave.core.scoring import all_scores
from twowave.limits import MIN_CLUSTERS
from twowave.progress import progress
from twowave.sensitivity.subject import BUDGET, Pair, Subject

FEWEST_REFITS = 2


@dataclass(frozen=True)
class Influence:
    """The units that were dropped, largest change first."""

    ids: list[str]
    units: Indices
    means_without: Floats
    total: int
    without_first: Comparison | None  # None if too few clusters would be left

    def records(self) -> list[dict[str, Any]]:
        pairs = zip(self.ids, self.means_without.tolist(), strict=True)
        return [{"id": id_, "mean_without": mean} for id_, mean in pairs]


def of_cases(subject: Subject) -> Influence:
    return _drop_each(subject, np.arange(len(subject.cohort)), subject.cohort.ids)


def of_clusters(subject: Subject) -> Influence | None:
    clusters = subject.cohort.clusters
    return _drop_each(subject, subject.units, list(dict.fromkeys(clusters))) if clusters else None


def _drop_each(subject: Subject, units: Indices, names: list[str]) -> Influence:
    candidates = _candidates(subject, units)
    means = np.empty(len(candidates))
    largest: tuple[float, Indices, Pair] | None = None
    with progress(len(candidates), "Influence") as bar:
        for turn, unit in enumerate(candidates):
            kept = np.flatnonzero(units != unit)
            first, second = pair = _refit(subject, kept)
            means[turn] = (first - second).mean()
            change = abs(means[turn] - subject.primary.mean)
            if largest is None or change > largest[0]:
                largest = change, kept, pair
            bar.update()
    assert largest is not None
    _, kept, pair = largest
    enough = len(np.unique(subject.units[kept])) >= MIN_CLUSTERS
    order = np.argsort(-np.abs(means - subject.primary.mean), kind="stable")
    ranked = candidates[order]
    without = subject.compare(pair, kept) if enough else None
    return Influence([names[unit] for unit in ranked], ranked, means[order], len(names), without)


def _refit(subject: Subject, kept: Indices) -> Pair:
    plan, c = subject.plan, subject.plan.primary
    family = Family(subject.family.x[kept], subject.family.y[kept], **plan.bounds_and_scale)
    first, second = (all_scores(family, name, plan.level)[c.score] for name in (c.first, c.second))
    return pd.Series(first), pd.Series(second)


def _candidates(subject: Subject, units: Indices) -> Indices:
    """All units or, past the budget, those most extreme in difference or in pull on the slope."""
    family, c, n = subject.family, subject.plan.primary, len(units)
    cost = 50 * n
    if "linear" in (c.first, c.second):
        distinct = len(np.unique(family.x + 1j * family.y))
        cost += distinct * min(n, WEIGHTING_COST * distinct)
    refits = max(BUDGET // cost, FEWEST_REFITS)
    if refits > units.max():
        return np.arange(units.max() + 1)
    u, v = family.u - family.u.mean(), family.v - family.v.mean()
    pull = u * (v - u * slope(u, v))
    signs = [subject.primary.differences - subject.primary.mean, pull]
    ranked = [np.argsort(-np.abs(np.bincount(units, sign)), kind="stable") for sign in signs]
    return pd.unique(np.column_stack(ranked).ravel())[:refits]
