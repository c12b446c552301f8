"""Simulated cohorts, each with the two forecasts to compare on it."""

from dataclasses import dataclass

import numpy as np

from twowave import Linear
from twowave.core.bounds import Bounds
from twowave.core.cases import gather
from twowave.core.evaluation import Evaluation
from twowave.core.intervals.influence import Pair

# Each has mean 0 and variance 1. The rule was chosen on the first three, under other seeds.
SHAPES = {
    "normal": lambda random, size: random.normal(size=size),
    "gamma": lambda random, size: (random.gamma(2, size=size) - 2) / 2**0.5,
    "lognormal": lambda random, size: (random.lognormal(size=size) - 1.6487) / 2.1612,
    "uniform": lambda random, size: random.uniform(-(3**0.5), 3**0.5, size),
    "Laplace": lambda random, size: random.laplace(size=size) / 2**0.5,
    "exponential": lambda random, size: random.exponential(size=size) - 1,
    "t5": lambda random, size: random.standard_t(5, size) / (5 / 3) ** 0.5,
}


@dataclass(frozen=True)
class World:
    """`r` is the correlation that the second forecast can use and the first cannot."""

    kind: str
    shape: str
    n: int
    r: float
    k: int = 1  # covariates or clusters
    score: str = "crps"
    folds: int | None = None

    def waves(self, random, n=None):
        """Baseline, follow-up, covariates, and the options that go with them."""
        n, r, draw = n or self.n, self.r, SHAPES[self.shape]
        (x, noise), z, bounds, options = draw(random, (2, n)), None, {}, {}
        if self.kind == "clusters":  # half the variance of each wave lies between them
            x, noise = np.add((x, noise), draw(random, (2, self.k)).repeat(n // self.k, 1)) / 2**0.5
            options = {"clusters": np.arange(self.k).repeat(n // self.k), "hold_out": "cluster"}
        if self.kind == "growing spread":
            noise = noise * np.exp(x / 2 - 0.25)
        y = r * x + np.sqrt(1 - r * r) * noise
        if self.kind == "slope near 1":
            y = x + y
        elif self.kind == "covariates":
            z = draw(random, (n, self.k))
            y += x / 2 + r * (z.sum(axis=1) / self.k**0.5 - x)
        elif self.kind == "Likert":
            (x, y), bounds = np.clip(np.round(3.5 + 1.2 * np.array([x, y])), 1, 5), {"ceiling": 5}
            bounds["floor"] = 1
        elif self.kind == "floor":
            (x, y), bounds = np.maximum([x + 0.5, y + 0.5], 0), {"floor": 0}
        elif self.kind == "log scale":
            (x, y), bounds = np.exp([x, y]), {"scale": "log"}
        return x, y, z, Bounds(**bounds), options

    def draw(self, random):
        x, y, z, bounds, options = self.waves(random)
        first = Linear({"slope near 1": 1, "covariates": "fitted"}.get(self.kind, 0))
        cases = gather(x, y, bounds, folds=self.folds, **options)
        return Evaluation(cases), Pair(first, Linear(covariates=z), self.score)
