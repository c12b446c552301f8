"""The default interval: its steps done literally, and its behaviour where the truth is known."""

import joblib
import numpy as np
import pytest
import scipy.stats

import definitions
from bench import verdicts
from bench.worlds import World
from twowave import Linear, compare, contrast, evaluate
from twowave.core import Contrasts, Rule
from twowave.core.bounds import Bounds
from twowave.core.cases import gather
from twowave.core.evaluation import Evaluation
from twowave.core.intervals import refitting
from twowave.core.intervals.refitting import Pair


def cohort(n, r, seed=0):
    return World("plain", "normal", n, r).waves(np.random.default_rng(seed))[:2]


def in_sample(design, v, drawn, score, back):
    """Fit to a resample, forecast each of its cases from all of it, and take the mean score."""
    m = definitions.fitted_at(design, v, drawn)
    total = 0
    for i in drawn:
        values, observed = back(m[i] + (v - m)[drawn]), back(v[i])
        low, median, high = (definitions.quantile(values, p) for p in (0.1, 0.5, 0.9))
        total += {
            "crps": np.abs(values - observed).mean() - np.abs(values - values[:, None]).mean() / 2,
            "absolute_error": abs(median - observed),
            "interval_score": high - low + 10 * max(low - observed, observed - high, 0),
        }[score]
    return total / len(drawn)


@pytest.mark.parametrize(
    ("score", "covariates", "options"),
    [
        ("crps", 0, {}),
        ("crps", 2, {"floor": -1, "ceiling": 1}),
        ("crps", 0, {"scale": "log", "floor": np.exp(-1), "ceiling": np.e, "level": 0.8}),
        ("crps", 0, {"clusters": np.arange(30) // 3}),
        ("absolute_error", 0, {"floor": -1, "ceiling": 1}),
        ("interval_score", 1, {}),
    ],
)
def test_the_low_end_follows_its_definition(score, covariates, options):
    u, v = cohort(30, 0.93)
    z, log = np.random.default_rng(1).normal(size=(30, covariates)), "scale" in options
    limit = 1 if "floor" in options else np.inf
    v, u = np.clip([v, u], -limit, limit)

    def back(values):
        return (np.exp if log else np.asarray)(np.clip(values, -limit, limit))

    def gain(drawn):
        designs = np.zeros((30, 1)), np.column_stack([u, z])
        return np.subtract(*(in_sample(design, v, drawn, score, back) for design in designs))

    second = Linear(covariates=z if covariates else None)
    found = contrast(back(u), back(v), "raw", second, seed=4, resamples=40, score=score, **options)
    units = np.arange(30).reshape(-1, 3 if "clusters" in options else 1)
    draws = [gain(np.concatenate(drawn)) for drawn in definitions.resamples(units, 4, 40)]
    whole, tail = gain(np.arange(30)), (1 - found.level) / 2
    assert found.resampled_means - found.mean + whole == pytest.approx(draws, abs=1e-6)

    low, middle = np.quantile(draws, [tail, 0.5])
    stretch = scipy.stats.t.ppf(tail, len(units) - 1) / scipy.stats.norm.ppf(tail)
    price = (3 - 2 / (1 + covariates)) * max(whole - found.mean, 0) / 2
    refitted = min(whole, middle) - price - stretch * (middle - low)
    kept = {k: value for k, value in options.items() if k != "level"}
    scores = (evaluate(back(u), back(v), f, **kept)[score] for f in ("raw", second))
    widened = compare(
        *scores, seed=4, resamples=40, level=found.level, clusters=options.get("clusters")
    )
    assert refitted > 0
    assert found.low == pytest.approx(max(refitted, widened.low), rel=1e-3)
    assert found.high >= widened.high


def test_exchanging_the_forecasts_mirrors_the_interval():
    x, y = cohort(50, 0.4)
    one, other = (contrast(x, y, *pair, seed=1) for pair in [("raw", "linear"), ("linear", "raw")])
    assert (one.low, one.high) == pytest.approx((-other.high, -other.low))


def test_where_nothing_is_fitted_it_is_the_widened_interval():
    x, y = cohort(80, 0.5)
    scores = (evaluate(x, y, name).crps for name in ("raw", "additive"))
    assert contrast(x, y, "raw", "additive", seed=1) == compare(*scores, seed=1, resamples=2000)


def test_one_wild_value_never_names_the_wrong_winner():
    refitted, widened = verdicts.one_wild_value()
    assert refitted == 0 and widened > 20


def test_nor_does_one_value_near_zero_on_the_log_scale():
    x, y = np.exp(cohort(40, 0.8))
    x[7] = 1e-12
    found = contrast(x, y, "raw", "linear", seed=1, scale="log")
    assert found.mean < 0 and found.verdict == "not_separated"


def test_it_finds_what_widened_misses_and_seldom_errs_at_the_tie():
    (_, coverage, right), (_, _, before) = verdicts.rates(
        World("plain", "normal", 60, 0.45), 150, 299
    )
    assert right > before + 25 and coverage >= 92
    (wrong, coverage, _), _ = verdicts.rates(World("covariates", "normal", 60, 0.3, 10), 150, 299)
    assert wrong <= 3 and coverage >= 92


def test_two_tilts_agree_with_the_resamples(monkeypatch):
    x, y = cohort(1500, 0.12, seed=2)
    drawn = contrast(x, y, "raw", "linear", seed=1)
    monkeypatch.setattr(refitting, "MOST_CASES", 100)
    tilted = contrast(x, y, "raw", "linear", seed=1)
    assert drawn.low > 0
    assert (tilted.low, tilted.high) == pytest.approx((drawn.low, drawn.high), abs=drawn.mean / 10)


def test_threads_change_no_bit():
    x, y = cohort(700, 0.3)
    second = Linear(covariates=np.random.default_rng(0).normal(size=(700, 6)), spread="baseline")
    found = []
    for jobs in (1, 3):
        with joblib.parallel_config(n_jobs=jobs):
            found.append(contrast(x, y, "raw", second, seed=1, floor=-9))
    assert found[0] == found[1]


def test_resampling_groups_is_as_good_as_resampling_cases():
    evaluation, pair = World("plain", "gamma", 5000, 0.3, folds=20).draw(np.random.default_rng(0))
    by_case, by_group = (
        Contrasts(evaluation, [pair], Rule(1, 999, "widened", groups=g)) for g in (None, 1000)
    )
    assert (by_case.fixed.bootstrap.units, by_group.fixed.bootstrap.units) == (5000, 1000)
    (one,), (other,) = by_case.at(), by_group.at()
    assert other.mean == pytest.approx(one.mean)
    assert other.mean - other.low == pytest.approx(one.mean - one.low, rel=0.12)


def test_school_level_noise_wins_only_if_schoolmates_stay_in_the_fold():
    random, school = np.random.default_rng(0), np.arange(12).repeat(10)
    gains = []
    for _ in range(30):
        x, y = random.normal(size=(2, 120)) + random.normal(size=(2, 12))[:, school]
        pair = "linear", Linear(covariates=random.normal(size=(12, 4))[school])
        leaky = np.subtract(*(evaluate(x, y, forecast).crps.mean() for forecast in pair))
        found = contrast(x, y, *pair, seed=1, resamples=199, clusters=school)
        gains.append((leaky, found.mean, found.verdict == "second_better"))
    leaky, honest, won = np.mean(gains, axis=0)
    assert honest < 0 < leaky and won <= 1 / 30


@pytest.mark.parametrize(
    ("extra", "widened", "expected"),
    [
        (1, (1, 12), (10 - 1 - 4, 10 + 4 * 1.1)),  # the sharper low end; the farther high end
        (1, (7, 20), (7, 20)),
        (4, (-1, 20), (10 - 2.5 - 4, 20)),
        (0, (6, 12), (6, 14.4)),  # neither is richer, so only widened may name a winner
        (0, (0, 12), (0, 14.4)),
    ],
)
def test_which_end_is_taken(extra, widened, expected):
    """T is 10, with a fall and rise of 4. The price is 1, and 900 units stretch a tail by 1.1."""
    draws = 10 + np.linspace(-1, 1, 2001) * 4 / 0.95
    found = refitting.Refitted(8, 10, extra, 900, draws).ends(0.95, *widened)
    assert found == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("widened", "expected"), [((-1, 2), (-3, 7.4)), ((-9, -1), (-9, -1))])
def test_where_the_richer_forecast_does_not_win(widened, expected):
    draws = 3 + np.linspace(-1, 1, 2001) * 4 / 0.95
    found = refitting.Refitted(-1, 3, 1, 900, draws).ends(0.95, *widened)
    assert found == pytest.approx(expected, abs=0.01)


def test_a_tilt_stops_at_the_bottom_of_its_parabola():
    """Near no relation, T is (t + z)², which a tilt past -t would take up again."""
    low, middle, high = refitting.Refitted(0, 0.25, 1, 5000, tilts=(1, 1)).quantiles(0.95)
    assert (low, middle, high) == pytest.approx((0, 0.25, 2.46**2), abs=0.01)


@pytest.mark.parametrize(
    ("interval", "groups", "expected"), [("refitted", 39, 39), ("percentile", 40, 40)]
)
def test_a_rule_keeps_its_interval_and_groups_only_what_is_more(interval, groups, expected):
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    evaluation = Evaluation(gather(x, y, Bounds()))
    found = Contrasts(
        evaluation, [Pair(Linear(0), Linear(), "crps")], Rule(1, 200, interval, 0.9, groups)
    )
    assert (found.at()[0].interval, found.fixed.bootstrap.units) == (interval, expected)
