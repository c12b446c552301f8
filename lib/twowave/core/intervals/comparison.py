"""Paired comparisons of per-case scores, and the rule for the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats, Indices, number, paired, proportion, same_order
from twowave.core.intervals.bootstrap import Bootstrap
from twowave.errors import Refusal
from twowave.limits import MIN_CLUSTERS

INTERVALS = ("widened", "percentile")
RELATIVE_TIE = 1e-10


@dataclass(frozen=True)
class Comparison:
    """First minus second, case by case: positive favours the second, whose wins are counted."""

    mean: float
    low: float
    high: float
    wins: int
    ties: int
    losses: int
    level: float
    differences: Floats = field(repr=False, compare=False)
    resampled_means: Floats = field(repr=False, compare=False)

    @property
    def verdict(self) -> str:
        return verdict(self.low, self.high)

    def figures(self) -> dict[str, float]:
        names = ("mean", "low", "high", "wins", "ties", "losses")
        return {name: getattr(self, name) for name in names}

    def _repr_html_(self) -> str:
        row = {**self.figures(), "level": self.level, "verdict": self.verdict}
        return pd.DataFrame([row], index=["first − second"]).to_html(border=0)


def verdict(low: float, high: float) -> str:
    """A winner is named only when the interval excludes zero."""
    if low > 0:
        return "second_better"
    return "first_better" if high < 0 else "not_separated"


def compare(
    first: ArrayLike,
    second: ArrayLike,
    *,
    seed: int,
    resamples: int = 20_000,
    level: float = 0.95,
    interval: str = "widened",
    clusters: ArrayLike | None = None,
    tie: float | None = None,
) -> Comparison:
    """Compare two forecasts by their scores on the same cases, where lower is better.

    The "widened" interval allows for skew and for the noise in a fitted slope; "percentile" is
    the plain one. With a label per case in `clusters`, whole clusters are resampled. A difference
    within `tie` counts as none; by default that is 1e-10 of the scores, whatever their unit.

    >>> compare([3, 4, 5] * 10, [1, 2, 2] * 10, seed=1).verdict
    'second_better'
    """
    return compare_many(
        [(first, second)],
        seed=seed,
        resamples=resamples,
        level=level,
        interval=interval,
        clusters=clusters,
        tie=tie,
    )[0]


def compare_many(
    pairs: Sequence[tuple[ArrayLike, ArrayLike]],
    *,
    seed: int,
    resamples: int = 20_000,
    level: float = 0.95,
    interval: str = "widened",
    clusters: ArrayLike | None = None,
    tie: float | None = None,
) -> list[Comparison]:
    """`compare` for each (first, second), with the same answers, drawing the resamples once."""
    level = proportion(level, "level")
    if interval not in INTERVALS:
        raise Refusal(f"interval must be 'widened' or 'percentile', not {interval!r}.")
    scores = PairedScores(pairs, clusters, tie)
    bootstrap = scores.bootstrap(seed, resamples, studentise=interval == "widened")
    low, high = scores.ends(bootstrap, interval, level)
    return [
        Comparison(
            mean=float(bootstrap.mean[row]),
            low=float(low[row]),
            high=float(high[row]),
            wins=int((differences > 0).sum()),
            ties=int((differences == 0).sum()),
            losses=int((differences < 0).sum()),
            level=level,
            differences=differences,
            resampled_means=bootstrap.means[row],
        )
        for row, differences in enumerate(scores.differences)
    ]


class PairedScores:
    """The case differences of several contrasts, a row each, and their totals by unit."""

    def __init__(
        self,
        pairs: Sequence[tuple[ArrayLike, ArrayLike]],
        clusters: ArrayLike | None = None,
        tie: float | None = None,
    ) -> None:
        checked = [paired(first, second, ("first", "second")) for first, second in pairs]
        if len({len(first) for first, _ in checked}) != 1:
            raise Refusal("Give one or more pairs of scores, all for the same cases.")
        if tie is not None and number(tie, "tie") < 0:
            raise Refusal(f"tie must not be negative, but is {tie!r}.")
        self.differences = np.array([_difference(first, second, tie) for first, second in checked])
        self.smaller = np.array([min(first.mean(), second.mean()) for first, second in checked])
        self.totals: Floats = self.differences
        self.sizes: Floats | None = None
        if clusters is not None:
            same_order(pairs[0][0], clusters, ("first", "clusters"))
            codes = cluster_codes(clusters, self.differences.shape[1])
            self.totals = np.array([np.bincount(codes, row) for row in self.differences])
            self.sizes = np.bincount(codes).astype(np.float64)

    def bootstrap(self, seed: int, resamples: int, *, studentise: bool) -> Bootstrap:
        return Bootstrap(self.totals, self.sizes, seed, resamples, studentise=studentise)

    def ends(self, bootstrap: Bootstrap, interval: str, level: float) -> tuple[Floats, Floats]:
        if interval == "widened":
            return bootstrap.widened(level, self.slope_noise(bootstrap))
        low, high = bootstrap.percentile(level)
        return low, high

    def slope_noise(self, bootstrap: Bootstrap) -> Floats:
        return bootstrap.slope_noise(self.smaller, self.differences.var(axis=1))


def cluster_codes(clusters: ArrayLike, cases: int) -> Indices:
    """Clusters numbered from 0 in order of first appearance."""
    labels = np.asarray(clusters, dtype=object)
    if labels.shape != (cases,):
        raise Refusal(f"clusters must hold one label for each of the {cases} cases.")
    codes, names = pd.factorize(labels)
    if codes.min() < 0:
        raise Refusal(f"clusters has no label at position {codes.argmin()}.")
    if len(names) < MIN_CLUSTERS:
        raise Refusal(f"At least {MIN_CLUSTERS} clusters are needed, not {len(names)}.")
    return codes


def _difference(first: Floats, second: Floats, tie: float | None) -> Floats:
    size = np.maximum(np.abs(first), np.abs(second))
    tolerance = RELATIVE_TIE * np.maximum(size, np.median(size)) if tie is None else tie
    difference = first - second
    difference[np.abs(difference) <= tolerance] = 0
    return difference
