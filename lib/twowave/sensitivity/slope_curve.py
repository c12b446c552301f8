"""How does the score depend on the slope? Score every fixed slope, on the baseline alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from twowave.analysis.run import Run
from twowave.core.arguments import Floats
from twowave.core.forecasts.linear import Linear

STEPS, CLUSTER_STEPS = 40, 10


@dataclass(frozen=True)
class SlopeCurve:
    slopes: Floats
    crps: Floats
    fitted: float

    @property
    def best(self) -> float:
        return float(self.slopes[self.crps.argmin()])

    def at(self, slope: float) -> float:
        return float(np.interp(slope, self.slopes, self.crps))

    def record(self) -> dict[str, Any]:
        return {"best": self.best, "slopes": self.slopes.tolist(), "crps": self.crps.tolist()}


def run(analysis: Run) -> SlopeCurve:
    """From 0 to 1, and on to the fitted slope if that lies outside.

    Whole clusters are held out where the plan does so, at fewer slopes. Otherwise one case is.
    """
    fitted, cases, steps = analysis.described["slope"], analysis.cases, CLUSTER_STEPS
    if analysis.plan.hold_out != "cluster":
        cases, steps = replace(cases, folds=None, shifted=False), STEPS
    beyond = np.linspace(np.clip(fitted, 0, 1), fitted, steps // 4)
    slopes = np.unique([*np.arange(steps + 1) / steps, *(() if 0 <= fitted <= 1 else beyond)])
    crps = np.array([Linear(fixed).held_out(cases, ())[0].mean() for fixed in slopes])
    return SlopeCurve(slopes, crps, fitted)
