import numpy as np
import properscoring
import pytest

import definitions
from twowave import crps, quantile


@pytest.mark.parametrize(
    ("values", "observed", "weights", "expected"),
    [
        ([0, 1, 4], 2, None, 7 / 9),
        ([4, 0, 1], 2, [1, 2, 1], 15 / 16),
        (np.array([10, 200], np.uint8), np.uint8(100), None, 47.5),
        (np.arange(100_000), 0, None, 33332.833335),
        ([3], 5, None, 2),
    ],
)
def test_known_crps(values, observed, weights, expected):
    assert crps(values, observed, weights) == pytest.approx(expected, rel=1e-14)


def test_a_perfect_forecast_scores_exactly_zero():
    assert repr(crps([0.1] * 7, 0.1)) == "0.0"


@pytest.mark.parametrize(
    ("values", "p", "weights", "expected"),
    [
        (range(1, 26), 0.28, None, 7),
        (range(1, 21), 0.1, [0.05] * 20, 2),
        (range(1, 41), (1 - 0.95) / 2, None, 1),
        ([1, 5, 9], 0, [0, 1, 1], 5),
        ([1, 5, 9], 1, [1, 1, 0], 5),
        ([1, 2], 0.5 + 1e-12, None, 2),
        (range(1, 100_001), 0.3, [0.1] * 100_000, 30_000),
    ],
)
def test_known_quantiles(values, p, weights, expected):
    assert quantile(values, p, weights) == expected


@pytest.mark.parametrize("seed", range(25))
def test_against_the_definitions_and_a_peer(seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=random.integers(1, 30)).round(seed % 3).tolist()
    weights = [1, *random.integers(0, 4, len(values) - 1).tolist()] if seed % 2 else None
    observed = random.normal()
    found = crps(values, observed, weights)
    assert found == pytest.approx(definitions.crps(values, observed, weights))
    assert found == pytest.approx(properscoring.crps_ensemble(observed, values, weights))
    for p in np.arange(21) / 20:
        assert quantile(values, p, weights) == definitions.quantile(values, p, weights)


@pytest.mark.parametrize("function", [crps, quantile])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, np.nan], 0.5), "position 1"),
        (([1, None], 0.5), "position 1"),
        (([], 0.5), "non-empty"),
        ((["1"], 0.5), "real numbers"),
        (([[1, 2]], 0.5), "dimension"),
        ((np.ma.array([1, 2], mask=[0, 1]), 0.5), "masked"),
        (([1, 2], np.inf), "finite"),
        (([1, 2], 0.5, [0, 0]), "above 0"),
        (([1, 2], 0.5, [2, -1]), "negative"),
        (([1, 2], 0.5, [1]), "1 weights"),
    ],
)
def test_bad_arguments(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
