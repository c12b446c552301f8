"""Each exploratory method against a peer, a slow version or a known answer."""

import numpy as np
import pytest
import scipy.stats

import twowave
from bench import sizing as simulated
from bench.worlds import World
from support import RENDERED, page, result, words
from support import run_of as subject
from twowave.plans.data import Data
from twowave.plans.plan import Contrast, Named
from twowave.sensitivity import (
    answers,
    calibration,
    dropping,
    permutation,
    seeds,
    simultaneous,
    sizing,
    slope_curve,
)


def normal(n, correlation, seed=0):
    return World("plain", "normal", n, correlation).waves(np.random.default_rng(seed))[:2]


def gain(x, y, **bounds):
    raw, linear = (twowave.evaluate(x, y, name, **bounds).crps.mean() for name in ("raw", "linear"))
    return raw - linear


def test_the_studys_answers():
    found = result(RENDERED / "sensitivity")
    assert found["exploratory"] and "verdict" not in found
    assert found["conclusion"] == result(RENDERED / "shrinkage")["conclusion"]
    assert found["permutation_p"] < 0.002
    assert found["influence"][0] == {"id": "train_0052", "mean_without": 1.760616}
    assert len(found["influence"]) == 150
    assert found["slope_curve"]["best"] == 0.25
    html = page(RENDERED / "sensitivity")
    top = words(html[: html.index("</header>")])
    assert "No single case changes the verdict." in top and "all 3 forecasts under-cover" in top
    assert "neither forecast is shown to be better" in top
    assert "Still clear of zero: additive − linear in CRPS and source form − linear in CRPS" in top
    assert html.count("<figcaption>") == html.count('<figcaption><b class="badge exploratory">')


def test_the_permutation_test_agrees_with_scipy():
    x, y = normal(25, 0.25, seed=3)
    options = {"permutation_type": "pairings", "alternative": "greater", "n_resamples": 999}
    peer = scipy.stats.permutation_test((x,), lambda x: gain(x, y), **options, rng=0)
    assert 0.05 < peer.pvalue < 0.95
    assert permutation.run(subject(x, y), 999).p == pytest.approx(peer.pvalue, abs=0.06)


def test_shuffling_by_cluster_keeps_the_false_positive_rate():
    random, schools = np.random.default_rng(0), list(map(str, np.arange(8).repeat(8)))
    cohorts = [World("clusters", "normal", 64, 0, 8).waves(random)[:2] for _ in range(160)]
    careful, careless = (
        np.mean([permutation.run(subject(*c, clusters), 19).p <= 0.05 for c in cohorts])
        for clusters in (schools, None)
    )
    assert careful <= 0.1 < 0.15 <= careless


def test_the_monte_carlo_error_is_that_of_a_normal_quantile():
    found = subject(*normal(200, 0.5), resamples=2000, interval="percentile")
    spread = found.primary.resampled_means.std()
    expected = spread * np.sqrt(0.025 * 0.975 / 2000) / scipy.stats.norm.pdf(1.96)
    reseeded = seeds.run(found)
    assert [reseeded.low_error, reseeded.high_error] == pytest.approx([expected] * 2, rel=0.25)


@pytest.mark.parametrize("slope", [0.6, -0.5])
def test_the_slope_curve_dips_at_the_true_slope(slope):
    curve = slope_curve.run(subject(*normal(3000, slope)))
    assert curve.best == pytest.approx(slope, abs=0.05)
    assert curve.crps.min() == pytest.approx(np.sqrt((1 - slope**2) / np.pi), rel=0.03)


@pytest.mark.parametrize("folds", [None, 10])
def test_calibration_of_right_and_wrong_forecasts(folds):
    found = subject(*normal(1000, 0.7), folds=folds)
    methods = calibration.run(found)["methods"]
    assert methods["linear"]["pit_by_third"]["highest"] == pytest.approx([0.2] * 5, abs=0.06)
    assert methods["raw"]["pit_by_third"]["highest"][-1] > 0.4
    for name, parts in methods.items():
        total = parts["spread"] + parts["overprediction"] + parts["underprediction"]
        assert total == pytest.approx(found.scores[name].crps.mean())
        assert parts["coverage"][15] == found.scores[name].covered.mean()
    # The CRPS of a standard normal at its median.
    assert methods["raw"]["spread"] == pytest.approx((2**0.5 - 1) / np.pi**0.5, rel=0.06)


def test_ties_do_not_bend_the_pit():
    x, y = np.random.default_rng(0).integers(0, 2, (2, 101)) * 0.1
    assert calibration.run(subject(x, y))["methods"]["raw"]["pit"] == pytest.approx([0.2] * 5)


def test_dropping_refits_under_the_plans_bounds_and_scale():
    x, y = np.exp(normal(24, 0.6))
    bounds = {"floor": 0.0, "ceiling": float(max(*x, *y)), "scale": "log"}
    run = subject(x, y, [f"c{case // 3}" for case in range(24)], **bounds)
    by_case = dropping.of_cases(run, dropping.examined(run))
    for dropped, size in [(by_case, 1), (dropping.of_clusters(run), 3)]:
        kept = [np.arange(24) // size != case // size for case in dropped.cases]
        assert dropped.means == pytest.approx([gain(x[k], y[k], **bounds) for k in kept])
        assert (np.diff(np.abs(dropped.means - run.primary.mean)) <= 0).all()


def test_bounded_work_estimates_every_case_and_finds_a_planted_one(monkeypatch):
    x, y = normal(1500, 0.5)
    x[700], y[700] = 12, -9
    monkeypatch.setattr(dropping, "BUDGET", 1)
    run = subject(x, y)
    found = dropping.of_cases(run, dropping.examined(run))
    records = found.records(run)
    assert (len(records), records[0]["row"], found.exact.sum()) == (1500, 701, 2)
    for case, estimate in zip(found.cases[2:6], found.means[2:6], strict=True):
        exact = gain(np.delete(x, case), np.delete(y, case))
        assert estimate - run.primary.mean == pytest.approx(exact - run.primary.mean, rel=0.1)
    assert permutation.run(run, 9).cases == 1000


def test_the_joint_level_of_independent_contrasts_is_sidaks():
    random = np.random.default_rng(1)
    run = subject(*normal(400, 0.5), resamples=5000, interval="percentile")
    for name, forecast in run.forecasts.items():
        for score in forecast.scores:
            run.evaluation.table(forecast)[score] = random.normal(size=400) * (name == "raw")
    # Five contrasts: three independent, a copy, and a constant.
    assert simultaneous.run(run)["level"] == pytest.approx(0.95 ** (1 / 3), abs=0.003)


@pytest.mark.parametrize("clusters", [None, ["a"] * 36 + list("bcde")])
def test_a_simultaneous_interval_contains_the_single_one(clusters):
    for c in simultaneous.run(subject(*np.exp(normal(40, 0.6)), clusters))["contrasts"]:
        assert c["low"] <= c["alone"]["low"] <= c["alone"]["high"] <= c["high"]


def test_the_range_for_a_sample_size_holds_the_truth():
    """100 cases give 80% power at this correlation, as `make verdicts` finds."""
    estimate, held, _ = simulated.advice(World("plain", "normal", 52, 0.38), 100, pilots=100)
    assert held >= 0.9 and 75 <= estimate <= 150


@pytest.mark.parametrize(
    ("waves", "changes", "answer"),
    [
        (normal(60, 0, seed=1), {}, "Cannot tell."),
        (
            normal(300, 0.4),
            {},
            "to show that linear is better. This cohort leaves open anything from",
        ),
        ((np.arange(40), 2 * np.arange(40)), {}, "As few as 10 cases"),
        (
            normal(300, 0.1),
            {"contrasts": [Contrast("raw", "additive", role="primary")]},
            "raw is better",
        ),
    ],
)
def test_the_advice_on_size(waves, changes, answer):
    run = subject(*waves, **changes)
    assert answer in words(answers.size(run, sizing.run(run).record()))


def test_every_question_takes_every_kind_of_forecast():
    x, y = normal(60, 0.6)
    columns = {"arm": np.array(["a", "b"] * 30, object), "guess": x / 2}
    named = [Named("mine", prediction="guess"), Named("full", by="arm", spread="baseline")]
    contrasts = [
        Contrast("mine", "full", role="primary"),
        Contrast("unchanged", "full", "absolute_error"),
    ]
    run = subject(
        x, y, columns=columns, forecasts=["unchanged", *named], contrasts=contrasts, resamples=199
    )
    assert list(calibration.run(run)["methods"]) == ["mine", "full"]
    assert len(simultaneous.run(run)["contrasts"]) == 2
    assert len(dropping.of_cases(run, dropping.examined(run)).cases) == 60
    assert sizing.run(run).leader in ("mine", "full")
    assert "baseline alone" in words(answers.slope(run, slope_curve.run(run)))


def test_the_slope_curve_holds_out_clusters_as_the_plan_does():
    schools = np.arange(60) % 6
    x, y = normal(60, 0.5)
    data = Data(file="data.csv", baseline="pre", followup="post", cluster="school")
    run = subject(x, y + schools, list(map(str, schools)), hold_out="cluster", data=data)
    curve = slope_curve.run(run)
    for name, slope in [("raw", 0), ("additive", 1)]:
        expected = twowave.evaluate(x, y + schools, name, clusters=schools)["crps"].mean()
        assert curve.at(slope) == pytest.approx(expected)
