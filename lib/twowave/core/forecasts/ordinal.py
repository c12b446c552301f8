"""The ordinal forecast: weights on the follow-ups that the fold holds."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np
lazy from scipy.special import ndtri

from twowave.core.arguments import Floats, Indices, whole
from twowave.core.cases import Cases, level_name
from twowave.core.forecasts.design import Designed
from twowave.core.protocol import Estimate, Evidence, Fitted, Forecast, by_folds, summary
from twowave.core.scores import FEW_VALUES, Distributions, Weighted
from twowave.errors import Refusal, listing
lazy from twowave.core.fits import cumulative

PILE = 0.1  # of cases at an end
RIDGE = 0.25  # on standardised terms
CURVES = {"baseline²": 16.0, "baseline³": 48.0}  # their ridges
CLUSTER_CAUTION = 1.1  # without it, 12 to 20 clusters name a wrong winner 3% of the time
_METHOD = r"""
The forecast puts weights on the follow-ups $v_1 < \dots < v_K$ that the fold holds:

$$
P(y_i \le v_k) = \frac{1}{1 + \exp(b \cdot z_i - a_k)}
$$

This is a cumulative probability model, fitted by maximum likelihood with a slight ridge. With two
values it is logistic regression, and with a few it is proportional odds. A baseline with more than
two values enters $z$ as the normal score of its rank, and may bring that score's square and cube.
"""


class Ordinal(Designed):
    """P(y ≤ v_k) = expit(a_k - b·z), over the follow-ups v that were seen in the fold.

    The baseline enters z as the normal score of its rank. Columns are given as for `Linear`.

    Args:
        slope: "fitted", or 0 to leave the baseline out.
        covariates: A frame, a matrix, one column, or names. Text makes a category.
        by: A column of groups, each of which gets its own level and slope.
        curve: Whether to add the score's square and cube. By default only where both waves
            have more than 12 values, and the baseline does not pile up at an end.
        most_values: Past this many, neighbouring follow-ups are merged into their median.
        folds_above, folds: Past that many cases, hold out this many random folds, unless the
            call or the plan has folds of its own.
        name: What tables and figures call it.

    >>> Ordinal(0, covariates=["arm"]).description
    'weights the follow-ups seen, ignores the baseline and allows for arm'
    """

    discrete, method = True, _METHOD

    def __init__(
        self,
        slope: str | float = "fitted",
        covariates: Any = None,
        by: Any = None,
        *,
        curve: bool | None = None,
        most_values: int = 200,
        folds_above: int = 200,
        folds: int = 20,
        name: str = "ordinal",
    ) -> None:
        super().__init__(slope, covariates, by, name)
        if self.slope:
            raise Refusal(f"{name}: an ordinal slope is 'fitted' or 0, not {slope!r}.")
        if curve not in (True, False, None):
            raise Refusal(f"{name}: curve is true, false or left out, not {curve!r}.")
        if min(whole(most_values, "most_values"), whole(folds, "folds")) < 2:
            raise Refusal(f"{name}: most_values and folds must each be at least 2.")
        self.curve, self.most_values, self.folds = curve, most_values, folds
        self.folds_above = whole(folds_above, "folds_above")
        self.near: Odds | None = None  # a fit to start from
        start = ["weights the follow-ups seen", "ignores the baseline"]
        if self.uses_baseline:
            start = ["weights the follow-ups seen by the baseline"]
        self.description = listing([*start, *self.adjustments()])

    def prepare(self, cases: Cases) -> Cases:
        cases = super().prepare(cases)
        if cases.shifted or len(cases) <= self.folds_above:
            return cases
        return cases.in_folds(self.folds)

    def fit(self, cases: Cases) -> Odds:
        return Odds(self, cases)

    model = fit

    def evidence(self, cases: Cases, simpler: tuple[Forecast, Cases] | None) -> Evidence | None:
        other, its_cases = simpler or (Ordinal(0, most_values=self.most_values), cases)
        if not isinstance(other, Ordinal) or other.most_values != self.most_values:
            return None
        rich, plain = self.fit(cases), other.fit(its_cases)
        shared = dict(zip(plain.names, plain.fit.design, strict=True))
        own = zip(rich.names, rich.fit.design, strict=True)
        added = np.flatnonzero([not np.array_equal(shared.get(name, []), z) for name, z in own])
        if len(rich.names) - len(added) < len(shared) or not len(added) or rich.width == 1:
            return None
        crps = partial(summary, ())
        (gains,) = plain.measured(its_cases, crps) - rich.measured(cases, crps)
        ratio = 2 * (rich.fit.likelihood - plain.fit.likelihood)
        if cases.clusters is not None:
            ratio /= max(CLUSTER_CAUTION * rich.fit.design_effect(added, cases.clusters), 1)
        return Evidence(gains, ratio, max(rich.fit.freedom - plain.fit.freedom, 1))

    def held_out(self, cases: Cases, probabilities: Sequence[float]) -> Sequence[Floats]:
        warm, measure = copy(self), partial(summary, probabilities)
        warm.near = self.fit(cases)
        if cases.folds is not None:
            return by_folds(warm, cases, measure)
        # Equal cases leave equal folds, and a short scale has few that differ.
        rows = np.vstack([cases.followup, warm.near.design(cases)])
        _, first, kind = np.unique(rows, axis=1, return_index=True, return_inverse=True)
        return [found[kind] for found in by_folds(warm, cases, measure, first)]


class Odds(Fitted):
    """An ordinal forecast fitted to `cases`. It is also its own `Model`."""

    log, odds = False, True
    fit: cumulative.Point

    def __init__(self, forecast: Ordinal, cases: Cases) -> None:
        self.forecast, self.cases = forecast, cases
        self.baselines, counts = np.unique(cases.baseline, return_counts=True)
        self.below = np.append(0, counts.cumsum())
        self.values, levels = _levels(cases.followup, forecast.most_values)
        self.width = len(self.values)
        piled = max(counts[0], counts[-1]) >= PILE * len(cases)
        coarse = piled or min(len(counts), self.width) <= FEW_VALUES
        self.curved = not coarse if forecast.curve is None else forecast.curve
        self._continuous = self.curved or len(counts) > FEW_VALUES
        terms = self._terms(cases)
        self.names = list(terms)
        design = np.array(list(terms.values()), np.float64).reshape(-1, len(cases))
        varies = np.ptp(design, axis=1) > 0
        self.centre = design.mean(axis=1)[:, None]
        self.size = np.where(varies, design.std(axis=1), np.inf)[:, None]
        ridge = np.array([CURVES.get(name, RIDGE) for name in terms])
        near = forecast.near.fit if forecast.near else None
        self.fit = cumulative.fit((design - self.centre) / self.size, levels, ridge, near)

    def design(self, new: Cases) -> Floats:
        design = np.array(list(self._terms(new).values()), np.float64).reshape(-1, len(new))
        return (design - self.centre) / self.size

    def __call__(self, new: Cases) -> Weighted:
        return Weighted(self.values, np.diff(self.fit.at_most(self.design(new))))

    def distributions(self, new: Cases) -> Distributions:
        return Distributions(self.values[None], self(new).weights)

    def terms(self) -> dict[str, Estimate]:
        """Log odds of a higher follow-up, for one unit of each term. Many cuts give deciles."""
        cuts, gradients = self.width - 1, {}
        if not cuts or not np.isfinite(self.size).any():
            return {}
        each = np.eye(len(self.fit.value))
        deciles = self.fit.counts.cumsum().searchsorted(np.arange(1, 10) * len(self.cases) / 10)
        for cut in range(cuts) if self.width <= FEW_VALUES else deciles.clip(max=cuts - 1):
            gradient = -each[cut] - (self.centre / self.size)[:, 0] @ each[cuts:]
            gradients[f"intercept, above {self.values[cut]:.7g}"] = gradient
        for name, row, size in zip(self.names, each[cuts:], self.size[:, 0], strict=True):
            if np.isfinite(size):
                gradients |= {k: row * unit / size for k, unit in self._readable(name).items()}
        found, every = {}, self.fit.moves(np.array([*gradients.values()]), self.cases.units)
        for (name, gradient), moves in zip(gradients.items(), every, strict=True):
            # Where a group lacks some outcome the jackknife sees too little, and the model more.
            short = np.sqrt(gradient @ self.fit.solve(gradient)) / (np.linalg.norm(moves) or 1)
            found[name] = Estimate(float(gradient @ self.fit.value), moves * max(short, 1))
        return found

    def mean(self, new: Cases) -> Estimate:
        if self.width == 1:
            return Estimate(self.values[0], np.zeros(self.cases.units.max() + 1))
        design, gaps = self.design(new), np.diff(self.values)
        mean, gradient = self.values[-1], np.zeros(len(self.fit.value))
        for block in np.array_split(design, len(new) // 1000 + 1, axis=1):
            at_most = self.fit.at_most(block)[:, 1:-1]
            density = at_most * (1 - at_most) * gaps
            mean -= (at_most @ gaps).sum() / len(new)
            gradient += np.append(-density.sum(axis=0), block @ density.sum(axis=1)) / len(new)
        return Estimate(mean, self.fit.moves(gradient[None], self.cases.units)[0])

    def _terms(self, cases: Cases) -> dict[str, Floats]:
        score = self._score(cases.baseline)
        terms = self.forecast.design(cases, score)
        if self.curved and self.forecast.uses_baseline:
            terms |= zip(CURVES, [score * score, score * (score * score - 3)], strict=True)
        return terms

    def _score(self, baseline: Floats) -> Floats:
        """The normal score of each one's mid-rank in the fold. Few values count from the lowest."""
        if len(self.baselines) <= 2:
            return baseline.clip(self.baselines[0], self.baselines[-1])
        distinct, kind = np.unique(np.append(baseline, self.baselines[0]), return_inverse=True)
        below = self.below[self.baselines.searchsorted(distinct, "left")]
        at_most = self.below[self.baselines.searchsorted(distinct, "right")]
        scores = ndtri((below + at_most + 1) / (2 * self.below[-1] + 2))[kind]
        return scores[:-1] if self._continuous else scores[:-1] - scores[-1]

    def _readable(self, name: str) -> dict[str, float]:
        """A term of the baseline's score as one for each value, where those are few."""
        of_score = name.strip() == "baseline" or name.startswith(("baseline ×", *CURVES))
        if len(self.baselines) <= 2 or not of_score or name in self.forecast.covariates:
            return {name: 1}
        if self._continuous:
            return {name.replace("baseline", "baseline's normal score", 1): 1}
        scores = zip(self.baselines[1:], self._score(self.baselines[1:]), strict=True)
        return {name.replace("baseline", f"baseline = {level_name(x)}", 1): s for x, s in scores}


def _levels(followup: Floats, most: int) -> tuple[Floats, Indices]:
    """The values to weight, and each case's place among them. Merging spares the tails."""
    values, levels, counts = np.unique(followup, return_inverse=True, return_counts=True)
    if len(values) <= most:
        return values, levels
    angles = np.arcsin(np.sqrt((counts.cumsum() - counts / 2) / len(followup)))
    levels = np.unique((angles * 2 / np.pi * most).astype(int), return_inverse=True)[1][levels]
    sizes = np.bincount(levels)
    return values.repeat(counts)[sizes.cumsum() - 1 - sizes // 2], levels
