"""How the fit moves a contrast: without one case, and in the interval that sees the fit.

T is a contrast's gain on the cases that were fitted. docs/intervals.md derives the rule.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.blocks import by_rows
from twowave.core.evaluation import Evaluation
from twowave.core.intervals.bootstrap import normal, student, unseen_tail
from twowave.core.intervals.resampling import resamples_of
from twowave.core.protocol import Forecast, Refit
from twowave.core.scores import central, score_of
from twowave.errors import Refusal, listing

WILD_SHARE, MOST_WILD = 0.4, 3
MOST_CASES = 4000  # past which two tilted refits stand for all the resamples
FEWEST_TO_TILT = 200  # clusters
AT_ONCE = 1 << 22  # indices

Refits = Mapping[Forecast, Refit]


@dataclass(frozen=True)
class Pair:
    first: Forecast
    second: Forecast
    score: str = "crps"

    def __post_init__(self) -> None:
        for one in self.both:
            if self.score not in one.scores:
                raise Refusal(f"{one.name} has no {self.score}, only {listing(one.scores)}.")

    @property
    def both(self) -> tuple[Forecast, Forecast]:
        return self.first, self.second

    def scores(self, evaluation: Evaluation) -> tuple[Floats, Floats]:
        return evaluation.table(self.first)[self.score], evaluation.table(self.second)[self.score]

    def differences(self, evaluation: Evaluation) -> Floats:
        return np.subtract(*self.scores(evaluation))


class Influence:
    """What a contrast's mean would be without one case: estimated for all, and exact for some.

    A case moves the mean by its own difference, and by its pull on the fit for the others.
    """

    def __init__(self, evaluation: Evaluation, pair: Pair) -> None:
        self.evaluation, self.pair = evaluation, pair
        differences = pair.differences(evaluation)
        self.mean = float(differences.mean())
        own = (self.mean - differences) / (len(differences) - 1)
        score = partial(score_of, pair.score, evaluation.level, evaluation.cases.followup)
        refits = [evaluation.refit(forecast) for forecast in pair.both]
        first, second = (refit.pull(score) if refit else np.zeros_like(own) for refit in refits)
        self.estimates: Floats = own + first - second
        # For a wild case those parts are rough, or miss its effect as a value in other forecasts.
        # So a case also stands out by its share of any one sign of trouble.
        signs = [own, first - second, *(refit.left_out() for refit in refits if refit)]
        if evaluation.fitted_to is None:
            signs += [evaluation.table(f)["absolute_error"] for f in pair.both if f.discrete]
        self.shares: Floats = np.max([np.abs(s) / (np.linalg.norm(s) or 1) for s in signs], axis=0)

    def wild(self) -> Indices:
        """The few cases, if any, that are most of some sign of trouble."""
        suspects = np.flatnonzero(self.shares > WILD_SHARE)
        return suspects[np.argsort(-self.shares[suspects], kind="stable")[:MOST_WILD]]

    def ranked(self) -> Indices:
        """All cases, the likeliest to matter first."""
        order = np.argsort(-np.abs(self.estimates), kind="stable")
        return np.concatenate([self.wild(), order[~np.isin(order, self.wild())]])

    def without(self, dropped: Indices | int) -> float:
        """The mean, with everything refitted. NaN if the rest cannot be fitted."""
        try:
            return float(self.pair.differences(self.evaluation.without(dropped)).mean())
        except Refusal:
            return np.nan


@dataclass(frozen=True)
class Refitted:
    """One contrast under refitting. `draws` is T in each resample, and `tilts` its limit."""

    held_out: float
    in_sample: float
    extra: int  # how many more coefficients the second forecast has
    units: int
    draws: Floats | None = None
    tilts: tuple[float, float] = (0, 0)  # T's slope and curvature, in standard errors

    def turned(self) -> Refitted:
        """With the two forecasts exchanged."""
        draws = None if self.draws is None else -self.draws
        tilts = self.tilts[0], -self.tilts[1]
        return Refitted(-self.held_out, -self.in_sample, -self.extra, self.units, draws, tilts)

    def quantiles(self, level: float) -> tuple[float, float, float]:
        """The low end, median and high end of T."""
        if self.draws is not None:
            low, middle, high = np.quantile(self.draws, central(level))
            return low, middle, high
        steps = normal(level) * np.linspace(-1, 1, 81)
        path = np.polyval([*self.tilts[::-1], self.in_sample], steps)
        return path.min(), self.in_sample, path.max()

    def low(self, level: float, widened: float) -> float:
        """The low end, given that of the widened interval."""
        low, middle, _ = self.quantiles(level)
        fall = (middle - low) * student(level, self.units - 1) / normal(level)
        if self.extra <= 0:  # this end can only favour a forecast that fits no more
            farther = min(widened, self.in_sample - fall * unseen_tail(self.units))
            return widened if widened > 0 else farther
        price = max(self.in_sample - self.held_out, 0) / 2
        refitted = min(self.in_sample, middle) - (3 - 2 / self.extra) * price - fall
        # The sharper end where either excludes zero, and the safer one where neither does.
        return max(refitted, widened) if max(refitted, widened) > 0 else min(refitted, widened)

    def ends(self, level: float, low: float, high: float) -> tuple[float, float]:
        return float(self.low(level, low)), -float(self.turned().low(level, -high))


def refit_all(
    evaluation: Evaluation, influences: Mapping[Pair, Influence], seed: int, resamples: int
) -> dict[Pair, Refitted]:
    """Those of the pairs that can be refitted, and in which something is fitted."""
    refits = {f: refit for pair in influences for f in pair.both if (refit := evaluation.refit(f))}
    pairs = [
        pair
        for pair in influences
        if pair.first in refits and pair.second in refits
        if refits[pair.first].coefficients or refits[pair.second].coefficients
    ]
    units = evaluation.cases.units
    count, tilted = int(units.max()) + 1, len(units) > MOST_CASES
    if not pairs or (tilted and count < FEWEST_TO_TILT):
        return {}
    gains = partial(_gains, evaluation.cases.followup, evaluation.level, refits)
    in_sample = gains(pairs, np.ones((1, len(units))))[:, 0]
    draws = None if tilted else _resampled(partial(gains, pairs), units, seed, resamples)
    found = {}
    for row, pair in enumerate(pairs):
        tilts = (0.0, 0.0)
        if tilted:
            down, up = (gains([pair], w[None])[0, 0] for w in _tilts(influences[pair], units))
            tilts = (up - down) / 4, (up + down - 2 * in_sample[row]) / 8
        extra = refits[pair.second].coefficients - refits[pair.first].coefficients
        own = None if draws is None else draws[row]
        found[pair] = Refitted(influences[pair].mean, in_sample[row], extra, count, own, tilts)
    return found


def _gains(y: Floats, level: float, refits: Refits, pairs: list[Pair], weights: Floats) -> Floats:
    """T for each pair on the follow-ups y, under each row of weights."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    means = {}
    for forecast in dict.fromkeys(forecast for pair in pairs for forecast in pair.both):
        found = refits[forecast].reweighted(weights)
        for score in {pair.score for pair in pairs if forecast in pair.both}:
            scores = score_of(score, level, y, found)
            means[forecast, score] = np.einsum("ij,ij->i", scores, shares)
    return np.array([means[p.first, p.score] - means[p.second, p.score] for p in pairs])


def _resampled(gains: partial[Floats], units: Indices, seed: int, resamples: int) -> Floats:
    count = int(units.max()) + 1

    def block(drawn: Indices, rows: Indices) -> Floats:
        cells = drawn[rows] + count * np.arange(len(rows))[:, None]
        counts = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        return gains(counts.astype(np.float64).take(units, axis=1))

    batches = resamples_of(count, seed, resamples, AT_ONCE // count)
    return np.hstack([by_rows(partial(block, b), len(b), len(units), "Refits") for b in batches])


def _tilts(influence: Influence, units: Indices) -> list[Floats]:
    """Weights that move the mean two standard errors down, and up, as a resample would."""
    direction = -np.bincount(units, influence.estimates)
    length = np.linalg.norm(direction) or 1
    return [np.exp(steps * direction / length)[units] for steps in (-2, 2)]
