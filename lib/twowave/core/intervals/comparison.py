"""Paired comparisons of per-case scores, and the rule for the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from twowave.core.arguments import Floats, Indices, number, paired, proportion, same_order
from twowave.core.cases import cluster_codes
from twowave.core.intervals.bootstrap import Bootstrap
from twowave.errors import Refusal

RELATIVE_TIE = 1e-10
CAUTION, SUREST = 0.25, 0.49

ScorePairs = Sequence[tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True)
class Rule:
    seed: int
    resamples: int
    interval: str = "refitted"
    confidence: float = 0.95
    groups: int | None = None  # resample this many random groups, where the units are more
    tie: float | None = None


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
    interval: str  # the rule that gave the ends
    first_mean: float
    covariance: Floats = field(repr=False, compare=False)  # of mean and first_mean
    differences: Floats = field(repr=False, compare=False)
    resampled_means: Floats = field(repr=False, compare=False)
    by_likelihood: bool = field(default=False, repr=False)  # whether its ratio gave the ends

    @property
    def verdict(self) -> str:
        return verdict(self.low, self.high)

    @property
    def gains(self) -> dict[str, float | None]:
        """The mean as a share of the first's mean score, and an interval for that share."""
        whole = self.first_mean
        if whole <= 0:
            return dict.fromkeys(["gain", "gain_low", "gain_high"])
        gain, spread = self.mean / whole, self.covariance / whole / whole
        low, high = (_fieller(gain, end / whole, spread) for end in (self.low, self.high))
        if self.by_likelihood:  # that end allows for misses that no covariance has seen
            low = min(low, self.low / whole)
        return {"gain": gain, "gain_low": low, "gain_high": high}

    def figures(self) -> dict[str, float]:
        names = ("mean", "low", "high", "wins", "ties", "losses")
        return {name: getattr(self, name) for name in names}

    def _repr_html_(self) -> str:
        row = {**self.figures(), "level": self.level, "verdict": self.verdict}
        return pd.DataFrame([row], index=["first − second"]).to_html(border=0)


def _fieller(gain: float, end: float, spread: Floats) -> float:
    """The share g at which mean - g × first_mean is as many standard errors from 0 as `end` is
    from the mean. At g = 0 that is the contrast's own test, so g has the sign of `end`.
    """
    reach = abs(end - gain)
    if end * gain > 0 and abs(end) < abs(gain):
        reach += CAUTION * min(reach, abs(end))  # this end is made sharp for the verdict
    (of_mean, of_both), (_, of_first) = spread
    # The number of standard errors, squared. Any more, and the first's score might be 0.
    errors = min(reach**2 / of_mean, SUREST / of_first) if of_mean and of_first else 0
    a, b = 1 - errors * of_first, gain - errors * of_both
    root = np.sqrt(max(b * b - a * (gain**2 - reach**2), 0))
    share = (b + np.sign(end - gain) * root) / a
    if end > max(gain, 0) and of_mean:
        # A long tail stretches `end`, but the cases that would add so much add to the first's too.
        more = (1 + CAUTION) * reach
        share = min(share, (gain + more) / (1 + more * np.clip(of_both / of_mean, 0, 1)))
    return float(min(np.sign(end) * abs(share), 1))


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
    """Compare two forecasts by their scores on the same cases. See also `contrast`.

    Args:
        first, second: A score for each case; lower is better.
        seed, resamples: Of the bootstrap, as in `bootstrap_interval`.
        level: Of the interval.
        interval: "widened" allows for skew and for the noise in a fitted slope, "studentised" for
            skew alone, which suits forecasts fitted elsewhere. "percentile" is the plain one.
        clusters: A label for each case. Whole clusters are then resampled.
        tie: A difference within this counts as none. By default, 1e-10 of the scores.

    >>> compare([3, 4, 5] * 10, [1, 2, 2] * 10, seed=1).verdict
    'second_better'
    """
    rule = Rule(seed, resamples, interval, tie=tie)
    return PairedScores([(first, second)], rule, clusters).at(level)[0]


def compare_many(
    pairs: ScorePairs,
    *,
    seed: int,
    resamples: int = 20_000,
    level: float = 0.95,
    interval: str = "widened",
    clusters: ArrayLike | None = None,
    tie: float | None = None,
) -> list[Comparison]:
    """`compare` for each (first, second), with the same answers, drawing the resamples once."""
    return PairedScores(pairs, Rule(seed, resamples, interval, tie=tie), clusters).at(level)


class PairedScores:
    """The case differences of several contrasts, a row each, resampled together."""

    def __init__(self, pairs: ScorePairs, rule: Rule, clusters: ArrayLike | None) -> None:
        seed, resamples, interval, tie = rule.seed, rule.resamples, rule.interval, rule.tie
        if interval not in ("widened", "studentised", "percentile"):
            raise Refusal(
                f"interval must be 'widened', 'studentised' or 'percentile', not {interval!r}. "
                "Scores alone cannot be refitted; for that, use twowave.contrast."
            )
        checked = [paired(first, second, ("first", "second")) for first, second in pairs]
        if len({len(first) for first, _ in checked}) != 1:
            raise Refusal("Give one or more pairs of scores, all for the same cases.")
        if tie is not None and number(tie, "tie") < 0:
            raise Refusal(f"tie must not be negative, but is {tie!r}.")
        self.interval = interval
        self.differences = np.array([difference(first, second, tie) for first, second in checked])
        self.means = np.array([(first.mean(), second.mean()) for first, second in checked])
        self.firsts, cases = [first for first, _ in checked], self.differences.shape[1]
        same_order(pairs[0][0], clusters, ("first", "clusters"))
        codes = None if clusters is None else cluster_codes(clusters, cases)
        self.units = np.arange(cases) if codes is None else codes
        studentise = interval != "percentile"
        self.bootstrap = Bootstrap(self.differences, codes, seed, resamples, studentise=studentise)

    def at(self, level: float) -> list[Comparison]:
        found, level = self.bootstrap, proportion(level, "level")
        if self.interval == "percentile":
            low, high = found.percentile(level)
        elif self.interval == "studentised":
            low, high = found.studentised(level)
        else:
            low, high = found.widened(level, self.means.min(axis=1), self.differences.var(axis=1))
        return [
            Comparison(
                mean=float(found.mean[row]),
                low=float(low[row]),
                high=float(high[row]),
                wins=int((differences > 0).sum()),
                ties=int((differences == 0).sum()),
                losses=int((differences < 0).sum()),
                level=level,
                interval=self.interval,
                first_mean=float(self.means[row, 0]),
                covariance=covariance([differences, self.firsts[row]], self.units),
                differences=differences,
                resampled_means=found.means[row],
            )
            for row, differences in enumerate(self.differences)
        ]


def covariance(rows: Sequence[Floats], units: Indices) -> Floats:
    """That of the rows' means, where whole units are independent."""
    totals = np.array([np.bincount(units, row - row.mean()) for row in rows]) / len(units)
    return (totals[:, None] * totals).sum(axis=2)


def difference(first: Floats, second: Floats, tie: float | None) -> Floats:
    size = np.maximum(np.abs(first), np.abs(second))
    tolerance = RELATIVE_TIE * np.maximum(size, np.median(size)) if tie is None else tie
    found = first - second
    found[np.abs(found) <= tolerance] = 0
    return found
