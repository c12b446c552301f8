"""How many cases would a new study need, under the default rule for its verdict?

A pilot's evidence is a number of standard errors, δ, which grows as the root of the size. Its own
error is about 1, and that gives the range.

Where the second forecast is the first plus k coefficients, the gain is a square: T ≈ c χ². Then δ
is measured on the root scale, and the rule of `refitting` names a winner once χ² passes
(z + √(4k - 3))² - (k - 1). To a good approximation √(χ² - (k - 1) / 2) is normal with variance 1
(Sankaran). Otherwise δ is the mean over its standard error, and must pass z.
"""

from dataclasses import dataclass, replace
from math import acosh, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

from twowave.analysis.run import Run
from twowave.core.intervals.bootstrap import normal, student
from twowave.core.intervals.contrasts import Contrasts
from twowave.core.intervals.influence import Pair
from twowave.core.library import REFITTED_RESAMPLES

TARGET = 0.8
FEWEST, MOST = 10, 10_000_000


@dataclass(frozen=True)
class Sizing:
    """`signals` are the noncentrality at the pilot's size: low, estimated and high."""

    leader: str  # the forecast that a new study would set out to show is better
    units: int
    signals: tuple[float, float, float]
    extra: int  # 0 unless one forecast is the other plus that many coefficients
    level: float

    def power(self, signal: float, units: int) -> float:
        z, spare = student(self.level, units - 1), max(self.extra - 1, 0) / 2
        needed = sqrt((z + sqrt(4 * self.extra - 3)) ** 2 - 3 * spare) if self.extra else z
        return NormalDist().cdf(sqrt(signal * units / self.units + spare) - needed)

    def needed(self, signal: float) -> int | None:
        """To two figures. None if no size within reason would do."""
        sizes = (int(float(f"{size:.2g}")) for size in np.geomspace(FEWEST, MOST, 1500))
        return next((n for n in sizes if self.power(signal, n) >= TARGET), None) if signal else None

    def record(self) -> dict[str, Any]:
        """`units_high` is None where the pilot cannot tell how many would be enough."""
        high, estimate, low = map(self.needed, self.signals)
        middle = estimate or 4 * self.units
        sizes = sorted({max(round(middle * 2 ** (step / 2)), FEWEST) for step in range(-5, 6)})
        names = ("low", "power", "high")
        curve = [
            {"units": n} | {k: self.power(s, n) for k, s in zip(names, self.signals, strict=True)}
            for n in sizes
        ]
        return {
            "leader": self.leader,
            "units_needed": estimate,
            "units_low": low,
            "units_high": high,
            "curve": curve,
        }


def run(analysis: Run) -> Sizing:
    rule = replace(analysis.rule, interval="refitted", resamples=REFITTED_RESAMPLES)
    same = analysis.rule.interval == "refitted"
    return size(
        analysis.resampled if same else Contrasts(analysis.evaluation, [analysis.pair()], rule),
        analysis.pair(),
    )


def size(found: Contrasts, pair: Pair) -> Sizing:
    row, level = found.pairs.index(pair), found.rule.confidence
    units = int(found.evaluation.cases.units.max()) + 1
    refitted = found.refitted.get(pair) if found.refits else None
    simple, rich = pair.both if not refitted or refitted.extra > 0 else pair.both[::-1]
    within, around = map(found.evaluation.refit, (simple, rich))
    mean, error = found.fixed.bootstrap.mean[row], found.fixed.bootstrap.error[row]
    evidence = abs(mean) / error if error else 100 * bool(mean)
    leader, extra = pair.both[int(mean > 0)], 0
    lost = leader is simple and found.at()[row].verdict != "not_separated"
    if refitted and refitted.extra and within and around and around.nests(within) and not lost:
        refitted = refitted if refitted.extra > 0 else refitted.turned()
        score = found.evaluation.table(simple)[pair.score].mean()
        _, middle, high = refitted.quantiles(level)
        gain, middle, high = (_root(t / score) for t in (refitted.in_sample, middle, high))
        rooted = gain * normal(level) / (high - middle) if high > middle else 0
        # The root scale fails as the fit nears perfection, and the plain ratio is then ample.
        evidence = max(rooted, evidence * (leader is rich))
        leader, extra = rich, refitted.extra
    spare = max(extra - 1, 0) / 2
    centre = sqrt(max(evidence**2 - spare, 0))
    # The standard error is itself estimated, which matters most where the evidence is strong.
    reach = normal(level) * sqrt(1 + centre**2 / units)
    low, estimate, most = (
        max(max(centre + step, 0) ** 2 - spare, 0) for step in (-reach, 0, reach)
    )
    return Sizing(leader.name, units, (low, estimate, most), extra, level)


def _root(share: float) -> float:
    """A share of the score gained, as Fisher's z of the correlation that would gain it."""
    return acosh(1 / (1 - min(max(share, 0), 1 - 1e-9)))
