"""Simulated cohorts, each with the two forecasts to compare on it."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from twowave import Linear, Ordinal
from twowave.core.bounds import Bounds
from twowave.core.cases import gather
from twowave.core.evaluation import Evaluation
from twowave.core.intervals.refitting import Pair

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


# From a standard normal value to what is recorded.
MEASURES = {
    "yes/no": lambda u: u > 0,
    "16% yes": lambda u: u > 1,
    "5% yes": lambda u: u > 1.645,
    "three points": lambda u: np.digitize(u, [0.3, 1.2]),
    "five points": lambda u: np.digitize(u, [-1.5, -0.5, 0.5, 1.5]),
    "counts": lambda u: np.floor(np.exp(0.7 + u)),
    "costs": lambda u: np.maximum(np.exp(u) - 0.6, 0),
    "normal": lambda u: u,
    "shares": special.ndtr,
}


@dataclass(frozen=True)
class Scale:
    """Two normal waves, recorded as `measure`. The second forecast is ordinal.

    `first` is raw, linear, or ordinal without the baseline. `k` covariates matter to both waves'
    forecasts, except against raw, where they share `r` with the baseline.
    """

    measure: str
    n: int
    r: float
    first: str = "raw"
    k: int = 0
    groups: int = 0
    clusters: int = 0
    score: str = "crps"
    folds: int | None = None

    def cases(self, random, n=None):
        n = n or self.n
        drawn, options = random.normal(size=(2 + self.k, n)), {}
        if self.clusters:  # a third of each variance lies between them, and they differ in size
            labels = (np.linspace(0, 1, n, endpoint=False) ** 1.3 * self.clusters).astype(int)
            between = random.normal(size=(2 + self.k, self.clusters))[:, labels]
            drawn = (2**0.5 * drawn + between) / 3**0.5
            options = {"clusters": labels, "hold_out": "cluster"}
        noise, x, *z = drawn
        signal = drawn[1:].sum(axis=0) / (1 + self.k) ** 0.5 if self.first == "raw" else x
        y = self.r * signal + np.sqrt(1 - self.r**2) * noise
        if self.k and self.first != "raw":
            y = 0.8 * y + 0.6 * sum(z) / self.k**0.5
        columns = {f"z{j}": column for j, column in enumerate(z)}
        if self.groups:
            columns["group"] = np.arange(n) % self.groups
        x, y = (MEASURES[self.measure](wave).astype(float) for wave in (x, y))
        bounds = Bounds(floor=None if self.measure == "normal" else 0)
        return gather(x, y, bounds, columns=columns, folds=self.folds, **options)

    @property
    def pair(self):
        terms = [f"z{j}" for j in range(self.k)] or None, "group" if self.groups else None
        first = {
            "raw": Linear(0),
            "linear": Linear("fitted", *terms),
            "ordinal": Ordinal(0, *terms),
        }
        return Pair(first[self.first], Ordinal("fitted", *terms), self.score)

    def draw(self, random):
        return Evaluation(self.cases(random)), self.pair
