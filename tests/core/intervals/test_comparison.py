import numpy as np
import pandas as pd
import pytest

import definitions
from twowave import compare, compare_many

FIRST, SECOND = np.random.default_rng(0).gamma(2, size=(2, 40))


@pytest.mark.parametrize(
    ("shift", "verdict"), [(2, "second_better"), (-2, "first_better"), (0, "not_separated")]
)
@pytest.mark.parametrize("interval", ["widened", "percentile"])
def test_the_three_verdicts(shift, verdict, interval):
    assert compare(FIRST + 2 + shift, SECOND + 2, seed=1, interval=interval).verdict == verdict


def test_an_end_at_zero_separates_nothing():
    found = compare([2] + [1] * 9, [1] * 10, seed=1, interval="percentile")
    assert (found.low, found.verdict) == (0, "not_separated")
    assert (found.wins, found.ties, found.losses) == (1, 9, 0)
    turned = compare([1] * 10, [2] + [1] * 9, seed=1, interval="percentile")
    assert (turned.high, turned.verdict) == (0, "not_separated")


@pytest.mark.parametrize("function", [compare, lambda *pair, **k: compare_many([pair], **k)[0]])
def test_the_level_and_the_tie_are_used(function):
    found = function(FIRST, SECOND, seed=1, level=0.5, tie=1, interval="percentile")
    kept = np.where(abs(FIRST - SECOND) <= 1, 0, FIRST - SECOND)
    means = [np.mean(drawn) for drawn in definitions.resamples(kept, 1, 20_000)]
    assert (found.low, found.high) == pytest.approx(np.quantile(means, [0.25, 0.75]))
    assert (found.ties, found.level) == ((kept == 0).sum(), 0.5)


def test_a_tie_of_zero_counts_only_equal_scores():
    assert compare([0.1 + 0.2, 1], [0.3, 1], seed=1, tie=0).ties == 1


@pytest.mark.parametrize("clusters", [None, np.arange(40) // 2])
def test_a_gains_ends_are_fiellers(clusters):
    first = FIRST + 0.2
    found = compare(first, SECOND, seed=1, clusters=clusters)
    assert found.gains["gain"] == pytest.approx(1 - SECOND.mean() / first.mean())

    def ratio(share, end=None):
        excess = first - SECOND - share * first
        totals = pd.Series(excess).groupby(np.arange(40) if clusters is None else clusters).sum()
        return (excess.mean() if end is None else found.mean - end) / totals.std()

    assert found.verdict == "not_separated"
    assert ratio(found.gains["gain_low"]) == pytest.approx(ratio(0, found.low))
    assert ratio(found.gains["gain_high"]) == pytest.approx(ratio(0, found.high))


@pytest.mark.parametrize("interval", ["widened", "percentile"])
def test_a_gains_ends_have_the_signs_of_the_contrasts(interval):
    random = np.random.default_rng(1)
    for _ in range(150):
        scores = random.lognormal(random.normal(size=(2, 1)), size=(2, random.integers(2, 30)))
        scores = scores.round(random.integers(2)) + np.array([[0.5], [0]])
        found = compare(*scores, seed=1, resamples=99, interval=interval)
        gain, low, high = found.gains.values()
        assert low - 1e-12 <= gain <= high + 1e-12 <= 1 + 1e-12
        assert np.sign([low, high]).tolist() == np.sign([found.low, found.high]).tolist()


def test_a_steady_share_of_wild_scores_is_known_well():
    found = compare(FIRST**2, FIRST**2 / 2, seed=1, interval="percentile")
    assert found.high > 1.3 * found.mean
    assert list(found.gains.values()) == pytest.approx([0.5, 0.5, 0.5])


def test_a_long_tail_does_not_promise_the_whole_score():
    first = np.append(FIRST + 1, 150)
    found = compare(first, np.append(SECOND, 30), seed=1)
    assert found.high > found.first_mean
    assert found.gains["gain"] < found.gains["gain_high"] < 0.99


def test_a_perfect_first_forecast_leaves_no_share_to_gain():
    assert set(compare([0] * 9, [1] * 9, seed=1).gains.values()) == {None}


@pytest.mark.parametrize("labels", [None, [f"c{int(k**0.8)}" for k in range(40)]])
@pytest.mark.parametrize(("first", "second"), [(FIRST, SECOND), (SECOND, FIRST)])
def test_intervals_follow_their_definitions(first, second, labels):
    groups = {}
    for label, difference in zip(labels or range(40), first - second, strict=True):
        groups.setdefault(label, []).append(difference)
    units, smaller = list(groups.values()), min(first.mean(), second.mean())
    mean, bare = (first - second).mean(), definitions.widened_interval(units, 0, 4, 499)
    for interval, expected in [
        ("widened", definitions.widened_interval(units, smaller, 4, 499)),
        ("studentised", mean + (1 + 3 / len(units)) * (np.array(bare) - mean)),
        ("percentile", definitions.percentile_interval(units, 4, 499)),
    ]:
        found = compare(first, second, seed=4, resamples=499, clusters=labels, interval=interval)
        assert (found.low, found.high) == pytest.approx(expected, rel=1e-10)


def test_many_at_once_equal_one_at_a_time():
    pairs = [(FIRST, SECOND), (FIRST**2, SECOND)]
    assert compare_many(pairs, seed=1) == [compare(*pair, seed=1) for pair in pairs]


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_ties_are_relative_to_the_scores(unit):
    first, second = np.array([[0.1 + 0.2, 1.0001, 1, 0], [0.3, 1, 2, 0]]) * unit
    found = compare(first, second, seed=1)
    assert (found.wins, found.ties, found.losses) == (1, 2, 1)


@pytest.mark.parametrize("first", [[1] * 8, [2] * 8, [9] + [1] * 7])
def test_resamples_with_no_spread_leave_the_interval_finite(first):
    found = compare(first, [1] * 8, seed=1)
    assert -9 < found.low <= found.mean <= found.high < 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"interval": "bca"}, "interval must"),
        ({"tie": -1}, "negative"),
        ({"clusters": [1, 2]}, "one label for each"),
        ({"clusters": [1, 2] * 20}, "At least 5"),
        ({"clusters": [None, *range(39)]}, "no label at position 0"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(ValueError, match=cause):
        compare(FIRST, SECOND, seed=1, **options)
