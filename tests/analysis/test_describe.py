import numpy as np
import pytest

import definitions
from bench.worlds import World
from support import related
from twowave.analysis import describe
from twowave.core.bounds import Bounds
from twowave.core.cases import gather


def test_the_slopes_error_is_the_jackknifes():
    x, y = related(24, 0.5)
    x[5], units = 1e7, np.arange(24) // 3
    without = np.array([definitions.slope(x[units != k], y[units != k]) for k in range(8)])
    expected = np.sqrt(np.square(without - definitions.slope(x, y)).sum() * 7 / 8)
    found = describe.slope(gather(x, y, Bounds(), clusters=units), 0.95)
    assert found["slope_high"] - found["slope"] == pytest.approx(expected * 2.3646, rel=1e-4)


@pytest.mark.parametrize(
    "world", [World("growing spread", "normal", 60, 0.5), World("clusters", "normal", 120, 0.5, 12)]
)
def test_the_slopes_interval_holds_with_uneven_spread_or_clusters(world):
    random, held = np.random.default_rng(0), []
    for _ in range(500):
        x, y, _, bounds, options = world.waves(random)
        found = describe.slope(gather(x, y, bounds, **options), 0.95)
        held.append(found["slope_low"] <= 0.5 <= found["slope_high"])
    assert 0.92 <= np.mean(held) <= 0.98


def test_regression_to_the_mean_where_it_is_known():
    """Two noisy readings of an unchanging truth, the second 3 higher. Half of a distance fades."""
    truth, first, second = np.random.default_rng(0).normal(0, 10 / 2**0.5, (3, 200_000))
    lowest, highest = describe.regression_to_the_mean(
        gather(truth + first, truth + second + 3, Bounds())
    )
    top_third = 10 * 1.0908  # the mean of a normal's highest third, in standard deviations
    assert [lowest["regression"], highest["regression"]] == pytest.approx(
        [top_third / 2, -top_third / 2], abs=0.06
    )
    assert highest["change"] == pytest.approx(highest["overall"] + highest["regression"], abs=0.1)
    assert highest["overall"] == pytest.approx(3, abs=0.06)


@pytest.mark.parametrize(
    ("baseline", "sizes"),
    [
        (np.arange(10.0), {"lowest": 3, "middle": 4, "highest": 3}),
        (np.r_[np.zeros(289), np.arange(1, 157)], {"0": 289, "1 to 156": 156}),
        (np.r_[np.zeros(84), np.ones(16)], {"0": 84, "1": 16}),
        (np.ones(5), {"1": 5}),
    ],
)
def test_ties_never_make_uneven_thirds(baseline, sizes):
    assert {name: len(part) for name, part in describe.thirds(baseline).items()} == sizes
