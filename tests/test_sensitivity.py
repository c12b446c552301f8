"""Each exploratory method against a peer, a slow version or a known answer."""

import numpy as np
import pytest
import scipy.stats
from msgspec.structs import replace

import definitions
import twowave
from bench import verdicts
from support import RENDERED, ROOT, page, result
from twowave.analysis import describe as analysis
from twowave.cohorts.cohort import Cohort
from twowave.errors import Refusal
from twowave.plans import plan as plans
from twowave.sensitivity import (
    calibration,
    influence,
    permutation,
    power,
    seeds,
    simultaneous,
    slope_curve,
)
from twowave.sensitivity.subject import Subject, begin

PLAN = replace(plans.load(ROOT / "tests/format_1/plan.yaml"), floor=None, ceiling=None)


def subject(x, y, clusters=None, resamples=999, **changes):
    plan, cohort = replace(PLAN, **changes), Cohort(list(map(str, range(len(x)))), x, y, clusters)
    scores = {name: analysis.evaluate(plan, cohort, name) for name in plan.forecasts}
    return Subject(plan, cohort, scores, 1, resamples)


def normal(n, correlation, seed=0):
    return verdicts.independent("normal", n, correlation)(np.random.default_rng(seed))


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
    assert html.count("<figcaption>") == html.count('<figcaption><b class="badge exploratory">')


def test_an_audit_that_the_plan_does_not_give_is_refused(hostile, tmp_path):
    plan = (hostile / "trial/plan.yaml").read_text("utf-8").replace("scale: log", "scale: identity")
    (tmp_path / "plan.yaml").write_text(plan, "utf-8")
    audit = hostile / "trial/rendered/trial/audit.csv"
    with pytest.raises(Refusal, match="additive_crps does not reproduce"):
        begin({"plan_file": tmp_path / "plan.yaml", "audit_file": audit})


def test_the_permutation_test_agrees_with_scipy():
    x, y = normal(25, 0.25, seed=3)
    options = {"permutation_type": "pairings", "alternative": "greater", "n_resamples": 999}
    peer = scipy.stats.permutation_test((x,), lambda x: gain(x, y), **options, rng=0)
    assert 0.05 < peer.pvalue < 0.95
    assert permutation.run(subject(x, y), 999).p == pytest.approx(peer.pvalue, abs=0.06)


def test_shuffling_by_cluster_keeps_the_false_positive_rate():
    random, schools = np.random.default_rng(0), list(map(str, np.arange(8).repeat(8)))
    cohorts = [verdicts.schools(8, 8, 0)(random) for _ in range(80)]
    careful, careless = (
        np.mean([permutation.run(subject(*c, clusters), 19).p <= 0.05 for c in cohorts])
        for clusters in (schools, None)
    )
    assert careful <= 0.1 < 0.15 <= careless


def test_influence_refits_under_the_plans_bounds_and_scale():
    x, y = np.exp(normal(24, 0.6))
    bounds = {"floor": 0.0, "ceiling": float(max(*x, *y)), "scale": "log"}
    found = subject(x, y, [f"c{case // 3}" for case in range(24)], **bounds)
    for dropped, size in [(influence.of_cases(found), 1), (influence.of_clusters(found), 3)]:
        kept = [np.arange(24) // size != unit for unit in dropped.units]
        assert dropped.means_without == pytest.approx([gain(x[k], y[k], **bounds) for k in kept])
        assert (np.diff(np.abs(dropped.means_without - found.primary.mean)) <= 0).all()


def test_bounded_work_still_finds_a_planted_case(monkeypatch):
    x, y = normal(1500, 0.5)
    x[700], y[700] = 12, -9
    monkeypatch.setattr(influence, "BUDGET", 1)
    found = subject(x, y)
    assert influence.of_cases(found).ids[0] == "700"
    assert permutation.run(found, 9).cases == 1000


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


def test_calibration_of_right_and_wrong_forecasts():
    found = subject(*normal(1500, 0.7))
    methods = calibration.run(found)["methods"]
    assert methods["linear"]["pit_by_third"]["highest"] == pytest.approx([0.2] * 5, abs=0.05)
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


def test_simultaneous_intervals_of_independent_contrasts_are_sidaks():
    found = subject(*normal(1000, 0.5), resamples=5000, interval="percentile")
    random = np.random.default_rng(1)
    for name, table in found.scores.items():
        for score in ("crps", "absolute_error", "interval_score"):
            table[score] = random.normal(size=1000) * (name == "raw")
    together = simultaneous.run(found)  # five contrasts: three independent, a copy, and a constant
    assert together["critical"] == pytest.approx(
        scipy.stats.norm.isf((1 - 0.95 ** (1 / 3)) / 2), abs=0.07
    )
    assert all(c["low"] <= c["alone"]["low"] for c in together["contrasts"])


def test_no_copy_of_a_case_is_in_its_fold():
    x, y = normal(12, 0.5)
    drawn = np.array([0, 0, 0, 1, 2, 2, 3, 5, 8, 8, 11])
    expected = []
    for case in drawn:
        fold = drawn[drawn != case]
        values = y[fold] + definitions.slope(x[fold], y[fold]) * (x[case] - x[fold])
        expected.append(definitions.crps(y[fold], y[case]) - definitions.crps(values, y[case]))
    assert power.unit_totals(subject(x, y), drawn, np.random.RandomState(0)) == pytest.approx(
        expected
    )


def test_the_price_of_fitting_is_not_offered_as_an_effect():
    found = subject(*normal(60, 0, seed=1))
    assert found.primary.mean < 0
    assert "no study can be sized" in power.summary(found, power.run(found))


def test_power_from_a_large_pilot_is_the_true_power():
    x, y = normal(4000, 0.45)
    draw = verdicts.independent("normal", 100, np.corrcoef(x, y)[0, 1])
    ((_, _, truth),) = verdicts.rates(draw, [verdicts.DEFAULT], 400, 499)
    shares = power.verdict_shares(subject(x, y), 100, 400, np.random.RandomState(0))
    assert 0.2 < truth < 0.8
    assert shares["second_better"] == pytest.approx(truth, abs=0.1)
