"""The default interval for forecasts that weight the values seen. docs/intervals.md derives it.

T is the gain on the cases that were fitted, Q the likelihood ratio, and λ its noncentrality.
"""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
from scipy.special import chndtr, chndtrinc, expit, logit, ndtr

from twowave.core.arguments import Floats
from twowave.core.evaluation import Evaluation
from twowave.core.intervals.bootstrap import student, unseen_tail
from twowave.core.intervals.comparison import Comparison, covariance
from twowave.core.intervals.refitting import Influence, Pair
from twowave.core.protocol import Evidence, Forecast, Scorable, fitted
from twowave.core.scores import score_of

TILT = 2  # standard errors of a share
MISSED = 3.7  # cases expected, of a kind that one cohort in 40 lacks
LUMP = 0.1  # of cases at one value, from which quantiles move in jumps


def compared(influence: Influence, widened: Comparison) -> Comparison:
    evaluation, pair, mean = influence.evaluation, influence.pair, widened.mean
    cases, units = len(evaluation.cases), int(evaluation.cases.units.max()) + 1
    t = student(widened.level, units - 1)
    nested = _nested(evaluation, pair, t) if pair.score == "crps" else None
    reach, sure = [widened.low, widened.high], 0.0
    if nested:
        sure, far = nested
        reach += [0, far]
    else:
        half = t * _error(evaluation, influence.estimates * cases) * unseen_tail(units)
        far = widened.high if mean > 0 else widened.low  # a long tail hurts a wrong shape most
        reach += [mean - half, mean + half, mean + (far - mean) * unseen_tail(units)]
    values, counts = np.unique(evaluation.cases.followup, return_counts=True)
    if pair.score != "crps" and counts.max() >= LUMP * cases:
        first, second = (_tilted(evaluation, forecast, pair.score) for forecast in pair.both)
        for gains in (one - other for one in first for other in second):
            half = t * _error(evaluation, gains) / np.sqrt(2)  # the tilt is the other part
            reach += [gains.mean() - half, gains.mean() + half]
    # Where most give one answer, a cohort can lack a case or two that would each move it a step.
    step = np.ptp(values) / max(len(values) - 1, 1) / cases
    unseen = 2 * counts.max() / cases * step
    low: float = mean - np.hypot(mean - min(reach), unseen)
    high: float = mean + np.hypot(max(reach) - mean, unseen)
    if sure > 0:
        low = _short_of_perfect(max(sure, widened.low), mean, widened.first_mean, step)
    elif sure < 0:
        high = -_short_of_perfect(-min(sure, widened.high), -mean, widened.first_mean - mean, step)
    return replace(widened, low=low, high=high, interval="refitted", by_likelihood=bool(nested))


def _short_of_perfect(low: float, mean: float, worse: float, step: float) -> float:
    """Where the waves nearly always agree, a cohort can lack the few cases in which they do not."""
    return min(low, max(mean - MISSED * step * mean / worse, low / 4))


def _nested(evaluation: Evaluation, pair: Pair, t: float) -> tuple[float, float] | None:
    """The end that names the richer forecast, or else 0; and the far end of its gain."""
    for sign, (simpler, richer) in [(1, pair.both), (-1, pair.both[::-1])]:
        refit = evaluation.refit(simpler)
        raw = refit and not refit.coefficients and not simpler.uses_baseline
        within = None if raw else (simpler, evaluation.prepared(simpler)[0])
        if found := richer.evidence(evaluation.prepared(richer)[0], within):
            low, high = _gain(found, _error(evaluation, found.gains), t)
            return sign * max(low, 0), sign * high
    return None


def _gain(found: Evidence, error: float, t: float) -> tuple[float, float]:
    """T has the standard error 2 c √Q. That gives c even where T and Q are both near 0."""
    gain, ratio, terms = found.gains.mean(), max(found.ratio, 1e-9), found.terms
    cost = error / np.sqrt(4 * ratio)
    high = gain + cost * (_noncentrality(ratio, terms, -t) - ratio - terms)
    if gain <= 0:
        return 0, high
    if gain < cost * ratio:  # the scores are less sure than the likelihood, so believe them
        ratio = (2 * gain / error) ** 2
    return gain / ratio * (_noncentrality(ratio, terms, t) - terms), high


def _noncentrality(ratio: float, terms: float, deviate: float) -> float:
    """The λ at which the ratio would lie that many standard errors above its middle."""
    if ratio > 1e4:  # where SciPy's search is slow, and the root is normal
        return (np.sqrt(ratio) - deviate) ** 2 - terms + 1
    if chndtr(ratio, terms, 0) <= ndtr(deviate):
        return 0
    return chndtrinc(ratio, terms, ndtr(deviate))


def _tilted(evaluation: Evaluation, forecast: Forecast, score: str) -> Floats:
    """Each case's score if the fitted shares were all too low, and if they were too high.

    A quantile of few values moves in jumps, so scores cannot show that it nearly lay elsewhere.
    """
    if not forecast.refittable:
        return np.tile(evaluation.table(forecast)[score], (2, 1))
    cases = replace(evaluation.prepared(forecast)[0], shifted=True)

    def quantile(found: Scorable, side: int, p: float) -> Floats:
        return found.quantile(expit(logit(p) + side * TILT / np.sqrt(len(cases) * p * (1 - p))))

    def scores(found: Scorable, observed: Floats) -> Floats:
        tilts = [SimpleNamespace(quantile=partial(quantile, found, side)) for side in (-1, 1)]
        return np.array([score_of(score, evaluation.level, observed, tilt) for tilt in tilts])

    return fitted(forecast, cases).measured(cases, scores)


def _error(evaluation: Evaluation, values: Floats) -> float:
    """The standard error of their mean."""
    return np.sqrt(covariance([values], evaluation.cases.units).item())
