"""What each question of the sensitivity page computes, beyond the lines in its notebook."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twowave.analysis import describe, fragility
from twowave.analysis.run import Run
from twowave.core import Cases, Comparison, Evaluation, Floats, Indices, verdict
from twowave.core.blocks import one_blas_thread
from twowave.core.protocol import Forecast, Scorable, fitted, summary
from twowave.core.scores import central, outside
from twowave.errors import Refusal
from twowave.sensitivity import samples

MOST_SHUFFLED, MOST_SCORED = 1000, 20_000
LEVELS, BINS, STEPS = np.arange(1, 20) / 20, 5, 40
THOROUGH, RESEEDING = 300_000_000, 75_000_000  # in the unit of `fragility.BUDGET`
SEEDS, FEWEST_RESAMPLES, MOST_RESEEDED = (10, 50), 200, 8000


def informed(run: Run) -> tuple[Forecast | None, Cases]:
    """A forecast that is fitted here from the baseline, if possible a primary one; its cases."""
    for forecast in (*run.pair().both[::-1], *list(run.forecasts.values())[::-1]):
        if forecast.name in run.distributions and forecast.uses_baseline and not forecast.outside:
            cases = samples.at_most(forecast.prepare(run.cases), MOST_SHUFFLED)
            cases = replace(samples.fittable(replace(cases, folds=None)), shifted=True)
            with suppress(Refusal):  # a validation cohort may be too small to fit it to
                fitted(forecast, cases)
                return forecast, cases
    return None, run.cases


def fitted_score(forecast: Forecast, cases: Cases) -> float:
    """Mean CRPS on the very cases that it is fitted to."""
    with one_blas_thread():
        return float(fitted(forecast, cases).measured(cases, partial(summary, ())).mean())


def shuffles(cases: Cases) -> Iterator[Floats]:
    """The baselines, dealt out anew: units of one size trade places, and mix within themselves."""
    random, order = samples.generator(cases.seed, 1), np.argsort(cases.units, kind="stable")
    size = np.bincount(cases.units)[cases.units[order]]
    groups = [order[size == width].reshape(-1, width) for width in np.unique(size)]
    for _ in range(999 if len(cases) <= samples.FEW_CASES else 199):
        source = np.empty_like(order)
        for group in groups:
            within = random.random_sample(group.shape).argsort(axis=1)
            source[group] = np.take_along_axis(random.permutation(group), within, axis=1)
        yield cases.baseline[source]


def affordable(run: Run) -> Evaluation:
    """The run's own evaluation if the cohort is small, and otherwise one like it in folds."""
    if len(run.cases) <= samples.FEW_CASES:
        return run.evaluation
    cases = samples.at_most(run.cases, MOST_SCORED)
    if run.development:
        return Evaluation(cases, run.plan.level, replace(run.development.cases, shifted=True))
    return Evaluation(samples.fittable(samples.in_folds(cases)), run.plan.level)


def slopes(run: Run) -> tuple[Forecast | None, list[float]]:
    """The plainest forecast that fits a slope, and slopes from 0 to 1 and on to the cohort's."""
    sloped = [forecast for forecast in run.forecasts.values() if forecast.with_slope(0)]
    if not sloped or any(forecast.discrete for forecast in run.pair().both):
        return None, []
    own = run.about.waves["slope"]
    beyond = np.linspace(np.clip(own, 0, 1), own, 0 if 0 <= own <= 1 else STEPS // 4)
    plainest = min(sloped, key=lambda forecast: len(forecast.columns or ()))
    return plainest, np.unique([*np.arange(STEPS + 1) / STEPS, *beyond]).tolist()


def calibration(run: Run, evaluation: Evaluation, ranks: Callable[..., Any]) -> dict[str, Any]:
    """For each forecast: its `ranks` in bins, coverage at each level, and three parts of CRPS."""
    measure, methods = partial(_measure, ranks, float(np.median(evaluation.rounding))), {}
    thirds = describe.thirds(evaluation.cases.baseline)
    for name, forecast in run.distributions.items():
        size = len(evaluation.fold(forecast, 0))
        with suppress(Refusal):  # a small group's own line may not survive other folds
            below, reached, spread, over, under, *covered = evaluation.measure(forecast, measure)
            # The follow-up takes a place among the fold's, and is spread over those that it ties.
            start, end = below * size / (size + 1), (reached * size + 1) / (size + 1)
            edges = np.arange(BINS + 1)[:, None] / BINS
            shares = np.diff(np.clip((edges - start) / (end - start), 0, 1), axis=0)
            methods[name] = {
                "pit": shares.mean(axis=1),
                "pit_by_third": {k: shares[:, v].mean(axis=1) for k, v in thirds.items()},
                "coverage": np.mean(covered, axis=1),
                "spread": spread.mean(),
                "overprediction": over.mean(),
                "underprediction": under.mean(),
            }
    return {"cases": len(evaluation.cases), "levels": LEVELS, "methods": methods}


def _measure(ranks: Callable[..., Any], near: float, found: Scorable, observed: Floats) -> Floats:
    """A value within `near` of the follow-up is equal to it but for rounding."""
    median = found.quantile(0.5)
    spread = found.crps(median)
    rest = np.maximum(found.crps(observed) - spread, 0)
    covered = [
        outside(found.quantile(low), found.quantile(high), observed) <= near
        for low, _, high in map(central, LEVELS)
    ]
    over, under = np.where(observed < median, rest, 0), np.where(observed > median, rest, 0)
    return np.array([*ranks(found, observed, near), spread, over, under, *covered])


class Dropped(NamedTuple):
    """Each unit by its first case, largest change first. A mean is `exact`, or an estimate."""

    cases: Indices
    means: Floats
    exact: NDArray
    without_first: Comparison | None  # None if the rest are too few

    def records(self, run: Run) -> list[dict[str, Any]]:
        public = run.provenance.public_ids
        rows = zip(self.cases.tolist(), self.means.tolist(), self.exact.tolist(), strict=True)
        return [
            ({"id": run.cohort.ids[case]} if public else {"row": case + 1})
            | {"mean_without": mean}
            | ({} if exact else {"estimated": True})
            for case, mean, exact in rows
        ]


def examined(run: Run) -> fragility.Fragility:
    """Every case, where that is within reach. Otherwise the report's own check."""
    within_reach = len(run.cases) * fragility.interval_cost(run) <= THOROUGH
    return fragility.examine(run, THOROUGH) if within_reach else run.fragility


def by_cluster(run: Run) -> Dropped | None:
    if (units := run.cases.clusters) is None:
        return None
    influence = run.resampled.influences[run.pair()]
    means = influence.mean + np.bincount(units, influence.estimates).astype(np.float64)
    refits = max(2 * fragility.BUDGET // fragility.scoring_cost(run), fragility.FEWEST)
    chosen = np.argsort(-np.abs(means - influence.mean), kind="stable")[:refits]
    means[chosen] = [influence.without(np.flatnonzero(units == unit)) for unit in chosen]
    return ranked(run, units, means, chosen)


def other_seeds(run: Run) -> tuple[range, int]:
    """Those that follow the plan's, and the resamples that each can be given."""
    affordable = RESEEDING // fragility.resample_cost(run)
    count = int(np.clip(min(affordable // run.resamples, MOST_RESEEDED // len(run.cases)), *SEEDS))
    first = abs(run.seed) + 1  # CPython ignores a seed's sign
    resamples = min(max(affordable // count, FEWEST_RESAMPLES), run.resamples)
    return range(first, first + count), resamples


def reseeded(run: Run, found: list[Comparison], resamples: int) -> dict[str, Any]:
    """With fewer resamples than the plan's, the ends' scatter is scaled down to the plan's."""
    ends = np.array([(each.low, each.high) for each in found])
    if resamples < run.resamples:
        scatter = (ends - ends.mean(axis=0)) * np.sqrt(resamples / run.resamples)
        ends = scatter + np.array([run.primary.low, run.primary.high])
    low, high = ends.std(axis=0, ddof=1)
    return {
        "seeds": len(found),
        "resamples": resamples,
        "same_verdict": sum(verdict(*each) == run.primary.verdict for each in ends),
        "low_error": low,
        "high_error": high,
        "ends": ends,
    }


def together(run: Run, level: float) -> dict[str, Any]:
    """Each contrast by the plan's rule at that level, and never shorter than it is alone."""
    pairs = zip(run.contrasts.items(), run.resampled.at(level), strict=True)
    contrasts = [
        {name: getattr(contrast, name) for name in ("first", "second", "score", "role")}
        | {"mean": alone.mean, "alone": {"low": alone.low, "high": alone.high}}
        | {"low": min(joint.low, alone.low), "high": max(joint.high, alone.high)}
        for (contrast, alone), joint in pairs
    ]
    return {"level": level, "contrasts": contrasts}


def ranked(run: Run, units: Indices, means: Floats, refitted: Indices) -> Dropped:
    known = np.flatnonzero(~np.isnan(means))  # a category may be too small to lose a case
    order = known[np.argsort(-np.abs(means[known] - run.primary.mean), kind="stable")]
    first_case = np.unique(units, return_index=True)[1]
    without = fragility.without(run, np.flatnonzero(units == order[0])) if len(order) else None
    return Dropped(first_case[order], means[order], np.isin(order, refitted), without)
