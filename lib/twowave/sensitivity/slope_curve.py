"""How does the score depend on the slope? Score every fixed slope."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from twowave.core.arguments import Floats
from twowave.core.fits.slopes import slope
from twowave.core.scoring import score
from twowave.sensitivity.subject import Subject

STEPS = 40


@dataclass(frozen=True)
class SlopeCurve:
    slopes: Floats
    crps: Floats
    marks: dict[str, tuple[float, float]]  # each forecast's slope and mean CRPS

    @property
    def best(self) -> float:
        return float(self.slopes[self.crps.argmin()])

    def record(self) -> dict[str, Any]:
        return {"best": self.best, "slopes": self.slopes.tolist(), "crps": self.crps.tolist()}


def run(subject: Subject) -> SlopeCurve:
    """From 0 to 1, and on to the fitted slope if that lies outside."""
    family = subject.family
    fitted = slope(family.u, family.v)
    beyond = np.linspace(np.clip(fitted, 0, 1), fitted, STEPS // 4)
    slopes = np.unique([*np.arange(STEPS + 1) / STEPS, *(() if 0 <= fitted <= 1 else beyond)])
    crps = np.array([score(family, fixed)[0].mean() for fixed in slopes])
    at = {"raw": 0.0, "linear": fitted, "additive": 1.0}
    marks = {
        name: (at[name], float(subject.scores[name]["crps"].mean()))
        for name in subject.plan.distributions
    }
    return SlopeCurve(slopes, crps, marks)
