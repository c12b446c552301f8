"""What a contrast's mean would be without one case: estimated for all, and exact for some."""

from functools import partial
from typing import NamedTuple

import numpy as np

from twowave.core.arguments import Floats, Indices
from twowave.core.evaluation import Evaluation
from twowave.core.protocol import Forecast
from twowave.core.scores import score_of
from twowave.errors import Refusal

WILD_SHARE, MOST_WILD = 0.4, 3


class Pair(NamedTuple):
    first: Forecast
    second: Forecast
    score: str = "crps"

    @property
    def both(self) -> tuple[Forecast, Forecast]:
        return self.first, self.second

    def scores(self, evaluation: Evaluation) -> tuple[Floats, Floats]:
        return evaluation.table(self.first)[self.score], evaluation.table(self.second)[self.score]

    def differences(self, evaluation: Evaluation) -> Floats:
        return np.subtract(*self.scores(evaluation))


class Influence:
    """A case moves the mean by its own difference, and by its pull on the fit for the others."""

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
