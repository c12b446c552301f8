"""Does the baseline carry any information? Shuffle it, and refit everything."""

from dataclasses import dataclass, replace

import numpy as np

from twowave.analysis.run import Run
from twowave.core.arguments import Floats, Indices
from twowave.core.forecasts import KINDS
from twowave.core.intervals.comparison import RELATIVE_TIE
from twowave.progress import progress
from twowave.sensitivity.subject import BUDGET, generator

MOST_CASES = 1000
FEWEST_CLUSTERS = 20
SHUFFLES = (499, 4999)


@dataclass(frozen=True)
class Permutation:
    """The gain is mean CRPS of raw minus that of linear."""

    gain: float
    shuffled_gains: Floats
    as_large: int
    cases: int
    movable_clusters: int

    @property
    def p(self) -> float:
        return (self.as_large + 1) / (len(self.shuffled_gains) + 1)


def run(subject: Run, shuffles: int | None = None) -> Permutation:
    random = generator(subject, 1)
    kept = _subsample(subject.cases.units, random)
    cases, units = replace(subject.cases.part(kept), shifted=False), subject.cases.units[kept]
    x, forecasts = cases.baseline, {name: KINDS[name]() for name in ("raw", "linear")}
    shuffles = shuffles or int(np.clip(BUDGET // len(x) ** 2, *SHUFFLES))

    def crps(baseline: Floats, name: str) -> float:
        return float(forecasts[name].held_out(replace(cases, baseline=baseline), ())[0].mean())

    raw = crps(x, "raw")  # which no shuffle can change
    groups, gains = blocks(units), np.empty(shuffles)
    with progress(shuffles, "Permutation test") as bar:
        for turn in range(shuffles):
            gains[turn] = raw - crps(x[shuffle(groups, random)], "linear")
            bar.update()
    gain = raw - crps(x, "linear")
    as_large = int((gains >= gain - RELATIVE_TIE * raw).sum())
    movable = sum(len(group) for group in groups if len(group) > 1)
    return Permutation(gain, gains, as_large, len(x), movable)


def blocks(units: Indices) -> list[Indices]:
    """The cases, in a matrix for each size of unit, with a row for each unit."""
    order = np.argsort(units, kind="stable")
    size = np.bincount(units)[units[order]]
    return [order[size == width].reshape(-1, width) for width in np.unique(size)]


def shuffle(groups: list[Indices], random: np.random.RandomState) -> Indices:
    """Whose baseline each case gets: units of one size trade places, and mix within themselves."""
    source = np.empty(sum(group.size for group in groups), np.intp)
    for group in groups:
        within = random.random_sample(group.shape).argsort(axis=1)
        source[group] = np.take_along_axis(group[random.permutation(len(group))], within, axis=1)
    return source


def _subsample(units: Indices, random: np.random.RandomState) -> Indices:
    """At most MOST_CASES: random units, and an equal cap on the cases taken from each."""
    if len(units) <= MOST_CASES:
        return np.arange(len(units))
    sizes = np.bincount(units)
    count = min(max(int(MOST_CASES // np.median(sizes)), FEWEST_CLUSTERS), len(sizes))
    pool = random.permutation(
        np.flatnonzero(np.isin(units, random.permutation(len(sizes))[:count]))
    )
    taken = [pool[units[pool] == unit][: MOST_CASES // count] for unit in np.unique(units[pool])]
    return np.sort(np.concatenate(taken))
