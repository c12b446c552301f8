"""Does the baseline carry any information? Shuffle it, and refit everything."""

from dataclasses import dataclass

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.fits.family import Family
from twowave.core.intervals.comparison import RELATIVE_TIE
from twowave.core.scoring import score
from twowave.progress import progress
from twowave.sensitivity.subject import BUDGET, Subject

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


def run(subject: Subject, shuffles: int | None = None) -> Permutation:
    random = subject.generator(1)
    cases = _subsample(subject.units, random)
    x, y, units = subject.family.x[cases], subject.family.y[cases], subject.units[cases]
    shuffles = shuffles or int(np.clip(BUDGET // len(x) ** 2, *SHUFFLES))

    def crps(baseline: Floats, forecast: str) -> float:
        family = Family(baseline, y, **subject.plan.bounds_and_scale)
        return float(score(family, forecast)[0].mean())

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
