"""Forecasts compared under a plan's rule: the one place where an interval is chosen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from twowave.core.arguments import proportion, whole
from twowave.core.blocks import one_blas_thread
from twowave.core.cases import deal
from twowave.core.evaluation import Evaluation
from twowave.core.intervals.comparison import Comparison, PairedScores, Rule
from twowave.core.intervals.refitting import Influence, Pair, Refitted, refit_all
lazy from twowave.core.intervals import discrete

ROUNDINGS = 1000


class Contrasts:
    """Several pairs of forecasts on the same resamples."""

    def __init__(self, evaluation: Evaluation, pairs: Sequence[Pair], rule: Rule) -> None:
        self.evaluation, self.pairs, self.rule = evaluation, pairs, rule
        proportion(rule.confidence, "level")
        self.refits = rule.interval == "refitted" and evaluation.fitted_to is None
        interval = "widened" if rule.interval == "refitted" else rule.interval
        if evaluation.fitted_to is not None and interval == "widened":
            interval = "studentised"  # no fit depends on these cases
        clusters, units = evaluation.cases.clusters, evaluation.cases.units
        if rule.groups is not None and units.max() >= whole(rule.groups, "groups"):
            clusters = deal(units, rule.groups, rule.seed)
        scores = [pair.scores(evaluation) for pair in pairs]
        if rule.interval == "refitted":  # two perfect forecasts differ by rounding alone
            slack = evaluation.rounding * ROUNDINGS
            scores = [(a, np.where(np.maximum(a, b) <= slack, a, b)) for a, b in scores]
        self.fixed = PairedScores(scores, replace(rule, interval=interval), clusters)

    def at(self, level: float | None = None) -> list[Comparison]:
        """Each pair's comparison, by default at the rule's own level."""
        found = self.fixed.at(level or self.rule.confidence)
        if not self.refits:
            return found
        with one_blas_thread():
            return [self._refitted(*both) for both in zip(self.pairs, found, strict=True)]

    @cached_property
    def influences(self) -> dict[Pair, Influence]:
        with one_blas_thread():
            return {pair: Influence(self.evaluation, pair) for pair in self.pairs}

    @cached_property
    def refitted(self) -> dict[Pair, Refitted]:
        return refit_all(self.evaluation, self.influences, self.rule.seed, self.rule.resamples)

    def _refitted(self, pair: Pair, widened: Comparison) -> Comparison:
        found, influence = widened, self.influences[pair]
        if pair.first.discrete or pair.second.discrete:
            found = discrete.compared(influence, widened)
        elif widened.ties < len(widened.differences) and (refits := self.refitted.get(pair)):
            low, high = refits.ends(widened.level, widened.low, widened.high)
            found = replace(found, low=low, high=high, interval="refitted")
            if refits.draws is not None:
                centred = refits.draws - refits.in_sample + refits.held_out
                found = replace(found, resampled_means=centred)
        # One wild case spoils the fit for all the others, and so can seem to decide the matter.
        reach = [found.low, found.mean, found.high, *map(influence.without, influence.wild())]
        return replace(found, low=float(np.nanmin(reach)), high=float(np.nanmax(reach)))
