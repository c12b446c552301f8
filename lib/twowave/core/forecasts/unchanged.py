"""The point forecast that nothing changes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from twowave.core.arguments import Floats
from twowave.core.cases import Cases
from twowave.core.protocol import Forecast


class Unchanged(Forecast):
    name = "unchanged"
    description = "repeats the baseline"
    scores = ("absolute_error",)

    def prepare(self, cases: Cases) -> Cases:
        return replace(cases, columns={})

    def fit(self, cases: Cases) -> Callable[[Cases], Floats]:
        return lambda new: new.baseline[:, None]

    def held_out(self, cases: Cases, probabilities: Sequence[float]) -> list[Floats]:
        x = cases.baseline
        return [np.abs(x - cases.followup), *(x.copy() for _ in probabilities)]
