"""Are the forecasts calibrated? Ranks, coverage at every level, and the parts of CRPS."""

from functools import partial
from typing import Any

import numpy as np

from twowave.analysis import describe
from twowave.analysis.run import Run
from twowave.core.arguments import Floats
from twowave.core.protocol import Scorable
from twowave.core.scores import central, outside
from twowave.sensitivity.subject import generator

LEVELS = np.arange(1, 20) / 20
BINS = 5
MOST_CASES, MOST_WITH_FOLDS = 1000, 20_000


def run(subject: Run) -> dict[str, Any]:
    """For each forecast: the PIT, coverage at each level, and the three parts of mean CRPS."""
    n, evaluation = len(subject.cohort), subject.evaluation
    most = MOST_WITH_FOLDS if subject.cases.shifted else MOST_CASES
    cases, size = np.sort(generator(subject, 5).permutation(n)[:most]), len(evaluation.fold(0))
    measure = partial(_measure, float(np.median(evaluation.rounding)))
    methods = {}
    for name, forecast in subject.distributions.items():
        below, equal, spread, over, under, *covered = evaluation.measure(forecast, measure, cases)
        below, equal = below * size, equal * size
        methods[name] = {
            "pit": pit(below, equal, size).tolist(),
            "pit_by_third": {
                third: pit(below[among], equal[among], size).tolist()
                for third, among in describe.thirds(subject.cohort.baseline[cases]).items()
            },
            "coverage": [float(hits.mean()) for hits in covered],
            "spread": float(spread.mean()),
            "overprediction": float(over.mean()),
            "underprediction": float(under.mean()),
        }
    return {"cases": len(cases), "levels": LEVELS.tolist(), "methods": methods}


def pit(below: Floats, equal: Floats, size: int) -> Floats:
    """The share of cases in each bin. A case is spread evenly over all the ranks that it ties."""
    start, width = below / (size + 1), (equal + 1) / (size + 1)
    edges = np.arange(BINS + 1)[:, None] / BINS
    return np.diff(np.clip((edges - start) / width, 0, 1).mean(axis=1))


def _measure(near: float, forecasts: Scorable, observed: Floats) -> Floats:
    """A value within `near` of the follow-up is equal to it but for rounding."""
    below = forecasts.at_most(observed - near)
    equal = forecasts.at_most(observed + near) - below
    # Spread is what a forecast would score if the follow-up fell on its median.
    median = forecasts.quantile(0.5)
    spread = forecasts.crps(median)
    rest = np.maximum(forecasts.crps(observed) - spread, 0)
    covered = [
        outside(forecasts.quantile(low), forecasts.quantile(high), observed) <= near
        for low, _, high in map(central, LEVELS)
    ]
    over, under = rest * (observed < median), rest * (observed > median)
    return np.array([below, equal, spread, over, under, *covered])
