"""Are the forecasts calibrated? Ranks, coverage at every level, and the parts of CRPS."""

from functools import partial
from typing import Any

import numpy as np

from twowave.analysis import describe as analysis
from twowave.core.arguments import Floats, Indices
from twowave.core.blocks import by_rows
from twowave.core.fits.family import Family
from twowave.core.scores import Distributions, central, outside
from twowave.core.scoring import fold_values, rounding
from twowave.sensitivity.subject import BUDGET, Subject

LEVELS = np.arange(1, 20) / 20
BINS = 5
FEWEST_CASES = 1000


def run(subject: Subject) -> dict[str, Any]:
    """For each forecast: the PIT, coverage at each level, and the three parts of mean CRPS."""
    family, n = subject.family, len(subject.cohort)
    cases = np.sort(subject.generator(5).permutation(n)[: max(BUDGET // (4 * n), FEWEST_CASES)])
    methods = {}
    for name in subject.plan.distributions:
        work = partial(_block, family, name, cases, rounding(family))
        below, equal, spread, over, under, *covered = by_rows(work, len(cases), n, "Calibration")
        methods[name] = {
            "pit": pit(below, equal, n - 1).tolist(),
            "pit_by_third": {
                third: pit(below[among], equal[among], n - 1).tolist()
                for third, among in analysis.thirds(family.x[cases]).items()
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


def _block(family: Family, name: str, cases: Indices, slack: Floats, block: Indices) -> Floats:
    rows = cases[block]
    observed, near = family.y[rows], slack[rows]
    forecasts = Distributions(np.sort(fold_values(family, name, rows), axis=1))
    below = (forecasts.values < (observed - near)[:, None]).sum(axis=1)
    equal = (forecasts.values <= (observed + near)[:, None]).sum(axis=1) - below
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
