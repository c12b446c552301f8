import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.discrete.discrete_model import Logit

from twowave import Linear, Ordinal, contrast
from twowave.core.bounds import Bounds
from twowave.core.cases import gather


def table(no_no, no_yes, yes_no, yes_yes):
    return np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [no_no, no_yes, yes_no, yes_yes], axis=1)


def scale(n, r, seed=0):
    x, noise, z = np.random.default_rng(seed).normal(size=(3, n))
    return *np.digitize([x, r * x + 0.5 * z + noise], [-1.5, -0.5, 0.5, 1.5]), {"z": z}


def compared(x, y, first="raw", second="ordinal", **options):
    return contrast(x, y, first, second, seed=1, resamples=299, **options)


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_the_low_end_inverts_the_likelihood_ratio(level):
    x, y = table(66, 34, 35, 65)
    peer = Logit(y, np.column_stack([np.ones(200), x])).fit(disp=0)
    gains = (y - y.mean()) ** 2 - (y - peer.predict()) ** 2
    ratio = min(peer.llr, (2 * gains.mean() / stats.sem(gains, ddof=0)) ** 2)
    share = stats.norm.cdf(stats.t.ppf((1 + level) / 2, 199))
    least = optimize.brentq(lambda shift: stats.ncx2.cdf(ratio, 1, shift) - share, 0.1, 99)
    found = compared(x, y, level=level)
    assert found.low == pytest.approx(gains.mean() * (least - 1) / ratio, rel=0.02)
    assert (found.interval, found.by_likelihood) == ("refitted", True)
    assert not compared(x, y, "linear").by_likelihood


@pytest.mark.parametrize(("half", "agreement"), [(5, 0.8), (10, 0.9), (20, 0.93)])
def test_perfect_agreement_leaves_room_for_less(half, agreement):
    x, y = table(half, 0, 0, half)
    found = compared(x, y)
    assert 0 < found.low < (agreement - 0.5) ** 2
    assert 0 < found.gains["gain_low"] < (2 * agreement - 1) ** 2
    assert compared(x, y, "ordinal", "raw").high == pytest.approx(-found.low)


@pytest.mark.parametrize(("agree", "verdict"), [(59, "not_separated"), (62, "second_better")])
def test_a_winner_needs_more_than_a_significant_slope(agree, verdict):
    assert compared(*table(agree, 100 - agree, 100 - agree, agree)).verdict == verdict


@pytest.mark.parametrize("score", ["crps", "absolute_error", "interval_score"])
@pytest.mark.parametrize("first", ["raw", "linear", "unchanged", Ordinal(0, ["z"])])
def test_the_order_of_the_two_only_turns_the_interval(first, score):
    x, y, z = scale(50, 1.5)
    score = "absolute_error" if first == "unchanged" else score
    pair = first, Ordinal(covariates=["z"])
    one, other = (compared(x, y, *pair[::way], columns=z, score=score, folds=4) for way in (1, -1))
    assert one.low < one.mean < one.high
    assert (one.low, one.high) == pytest.approx((-other.high, -other.low))


def test_only_a_forecast_with_all_of_anothers_terms_has_evidence_over_it():
    x, y, z = scale(60, 1)

    def evidence(richer, simpler):
        cases = gather(x, y, Bounds(), columns=z)
        return richer.evidence(richer.prepare(cases), (simpler, simpler.prepare(cases)))

    richer = Ordinal(covariates=["z"], by=np.arange(60) % 2)
    assert evidence(richer, Ordinal(0, ["z"])).terms == pytest.approx(3, abs=0.3)
    for other in [richer, Linear(0, ["z"]), Ordinal(0, {"z": -z["z"]}), Ordinal(0, {"w": x})]:
        assert evidence(richer, other) is None


def test_copies_within_clusters_add_no_evidence():
    x, y = np.random.default_rng(0).permutation(table(13, 7, 7, 13), axis=1).repeat(5, axis=1)
    assert compared(x, y).verdict == "second_better"
    assert compared(x, y, clusters=np.arange(200) // 5).verdict == "not_separated"


def test_a_median_on_the_edge_names_no_winner():
    """Without any one case, raw's median is the other answer, so it is always wrong."""
    found = compared(*table(27, 23, 23, 27), score="absolute_error")
    assert found.mean > 0.5
    assert found.verdict == "not_separated"


def test_one_wild_follow_up_does_not_name_the_wrong_winner():
    x, y, _ = scale(40, 2)
    for case in np.argsort(x)[[0, 20, -1]]:
        typed = np.where(np.arange(40) == case, 5000, y)
        assert compared(x, typed, Ordinal(0)).high > 0.5 * compared(x, y).mean


@pytest.mark.parametrize("cells", [(20, 0, 20, 0), (20, 1, 20, 0), (20, 20, 0, 0), (9, 9, 9, 9)])
def test_cohorts_with_nothing_to_learn(cells):
    found = compared(*table(*cells))
    assert found.low <= found.mean <= found.high < 0.1
    assert found.verdict == "not_separated"


def test_a_huge_ratio_gives_the_usual_interval():
    found = compared(*table(18_000, 2000, 2000, 18_000), folds=2)
    half = 1.96 * stats.sem(found.differences)
    assert found.high - found.low == pytest.approx(2 * half, rel=0.2)
