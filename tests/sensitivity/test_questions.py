"""Each exploratory method against a peer, a slow version or a known answer."""

from dataclasses import replace
from itertools import islice
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

import nbformat
import numpy as np
import pytest
import scipy.stats

import twowave
from bench.worlds import World
from support import RENDERED, ROOT, page, result, run_of, words
from twowave.core.forecasts import KINDS
from twowave.core.forecasts.supplied import Stored
from twowave.plans.data import Data
from twowave.plans.plan import Contrast, Named
from twowave.sensitivity import questions, sizing

CELLS = nbformat.read(ROOT / "notebooks/sensitivity.ipynb", 4).cells
ORDINAL = {
    "forecasts": ["raw", "linear", "ordinal"],
    "contrasts": [Contrast("raw", "ordinal", role="primary")],
}


def asked(run, *questions, draw=False):
    """What the notebook's own cells make of those questions, and all that they say."""
    names, said, question = {}, [], 0
    for cell in CELLS:
        if cell.cell_type == "markdown":
            question += cell.source.count("## ")
        elif "start.any_run" in cell.source:
            exec(cell.source.partition("given =")[0], names)
            names |= {"run": run, "show": lambda *parts: said.extend(parts), "say": Mock()}
            names |= {} if draw else {"charts": Mock(), "figure": MagicMock(), "marks": MagicMock()}
        elif question in (0, *questions):
            exec(cell.source, names)
    return SimpleNamespace(**names, said=words(" ".join(said)))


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
    assert (
        500 <= found["power"]["units_needed"] <= 750 and found["power"]["interval"] == "percentile"
    )
    html = page(RENDERED / "sensitivity")
    top = words(html[: html.index("</header>")])
    assert "No single case changes the verdict." in top and "additive covers 66%" in top
    assert "neither forecast is shown to be better" in top
    assert "Still clear of zero: additive − linear in CRPS and source form − linear in CRPS" in top
    assert html.count("<figcaption>") == html.count('<figcaption><b class="badge exploratory">')


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("CRPS is its error", "mean CRPS"),
        ("A contrast is", "primary contrast"),
        ("A shuffle deals", "999 shuffles"),
        ("A slope is", "With that slope"),
        ("Additive carries", "additive covers"),
        ("Source form does", "source form − linear"),
        ("Power is", "80% power"),
    ],
)
def test_the_summary_defines_a_term_before_it_uses_it(definition, use):
    said = words(page(RENDERED / "sensitivity"))
    assert said.index(definition) < said.index(use)


def test_the_manual_gives_the_number_of_shuffles_that_ran():
    ran = result(RENDERED / "sensitivity")["permutation"]["shuffles"]
    assert f"199 shuffles, not {ran}," in (ROOT / "docs/sensitivity.md").read_text("utf-8")


def test_the_permutation_test_agrees_with_scipy():
    x, y = normal(25, 0.25, seed=3)

    def score(x):
        slope, start = np.polyfit(x, y, 1)
        centred = x - x.mean()
        errors = (y - start - slope * x) / (1 - 1 / 25 - centred**2 / (centred @ centred))
        distances = np.abs((start + slope * x - y)[:, None] + errors)
        return distances.mean() - np.abs(errors[:, None] - errors).mean() / 2

    options = {"permutation_type": "pairings", "alternative": "less", "n_resamples": 999}
    peer, found = (
        scipy.stats.permutation_test((x,), score, **options, rng=0),
        asked(run_of(x, y), 1),
    )
    assert 0.05 < peer.pvalue < 0.95 and found.real == pytest.approx(peer.statistic)
    assert found.p == pytest.approx(peer.pvalue, abs=0.06)


def test_shuffling_by_cluster_keeps_the_false_positive_rate():
    def rejects(run):
        cases = questions.informed(run)[1]
        dealt = [cases.baseline, *islice(questions.shuffles(cases), 19)]
        return np.abs(dealt @ (cases.followup - cases.followup.mean())).argmax() == 0

    random, schools = np.random.default_rng(0), list(map(str, np.arange(8).repeat(8)))
    cohorts = [World("clusters", "normal", 64, 0, 8).waves(random)[:2] for _ in range(100)]
    careful, careless = (
        np.mean([rejects(run_of(*c, k)) for c in cohorts]) for k in (schools, None)
    )
    assert careful <= 0.1 < careless


@pytest.mark.parametrize("resamples", [2000, 200])
def test_the_monte_carlo_error_is_that_of_a_normal_quantile(monkeypatch, resamples):
    monkeypatch.setattr(questions, "other_seeds", lambda run: (range(2, 52), resamples))
    run = run_of(*normal(200, 0.5), resamples=2000, interval="percentile")
    spread = run.primary.resampled_means.std()
    expected = spread * np.sqrt(0.025 * 0.975 / 2000) / scipy.stats.norm.pdf(1.96)
    found = asked(run, 3).reseeded
    assert [found["low_error"], found["high_error"]] == pytest.approx([expected] * 2, rel=0.25)


@pytest.mark.parametrize("slope", [0.6, -0.5])
def test_the_slope_curve_dips_at_the_true_slope(slope):
    found = asked(run_of(*normal(3000, slope)), 4)
    assert found.best == pytest.approx(slope, abs=0.05)
    assert found.curve[found.best] == pytest.approx(np.sqrt((1 - slope**2) / np.pi), rel=0.03)


def test_the_slope_curve_holds_out_clusters_as_the_plan_does():
    schools, (x, y) = np.arange(60) % 6, normal(60, 0.5)
    data = Data(file="data.csv", baseline="pre", followup="post", cluster="school")
    run = run_of(x, y + schools, list(map(str, schools)), hold_out="cluster", data=data)
    curve = asked(run, 4).curve
    for name, slope in [("raw", 0), ("additive", 1)]:
        expected = twowave.evaluate(x, y + schools, name, clusters=schools)["crps"].mean()
        assert curve[slope] == pytest.approx(expected)


@pytest.mark.parametrize("cases", [150, 1000])
def test_calibration_of_right_and_wrong_forecasts(cases):
    run = run_of(*normal(cases, 0.7), **ORDINAL)
    found = asked(run, 4, 5)
    methods, slack = found.calibrated["methods"], 2 / cases**0.5
    assert methods["raw"]["pit_by_third"]["highest"][-1] > 0.35
    for name, parts in methods.items():
        scores = found.scored.table(run.forecasts[name])
        total = parts["spread"] + parts["overprediction"] + parts["underprediction"]
        assert total == pytest.approx(scores["crps"].mean())
        assert total == pytest.approx(run.scores[name].crps.mean(), rel=0.01)
        assert parts["coverage"][15] == scores["covered"].mean()
        if name != "raw":
            assert parts["pit_by_third"]["highest"] == pytest.approx([0.2] * 5, abs=slack)
    # The CRPS of a standard normal at its median.
    assert methods["raw"]["spread"] == pytest.approx((2**0.5 - 1) / np.pi**0.5, rel=slack)


def test_ties_do_not_bend_the_pit():
    x, y = np.random.default_rng(0).integers(0, 2, (2, 101)) * 0.1
    methods = asked(run_of(x, y, **ORDINAL), 4, 5).calibrated["methods"]
    assert methods["raw"]["pit"] == pytest.approx([0.2] * 5)
    assert methods["ordinal"]["pit"] == pytest.approx([0.2] * 5, abs=0.01)


def test_dropping_refits_under_the_plans_bounds_and_scale():
    x, y = np.exp(normal(24, 0.6))
    bounds = {"floor": 0.0, "ceiling": float(max(*x, *y)), "scale": "log"}
    run = run_of(x, y, [f"c{case // 3}" for case in range(24)], **bounds)
    by_case = asked(run, 2).by_case
    for dropped, size in [(by_case, 1), (questions.by_cluster(run), 3)]:
        kept = [np.arange(24) // size != case // size for case in dropped.cases]
        assert dropped.means == pytest.approx([gain(x[k], y[k], **bounds) for k in kept])
        assert (np.diff(np.abs(dropped.means - run.primary.mean)) <= 0).all()


def test_bounded_work_estimates_every_case_and_finds_a_planted_one():
    x, y = normal(1500, 0.5)
    x[700], y[700] = 12, -9
    run = run_of(x, y)
    found = asked(run, 2).by_case
    records = found.records(run)
    assert (len(records), records[0]["row"]) == (1500, 701) and 2 <= found.exact.sum() < 20
    for case, estimate in zip(found.cases[20:24], found.means[20:24], strict=True):
        exact = gain(np.delete(x, case), np.delete(y, case))
        assert estimate - run.primary.mean == pytest.approx(exact - run.primary.mean, rel=0.1)
    assert len(questions.informed(run)[1]) == 1000


def test_the_joint_level_of_independent_contrasts_is_sidaks():
    random = np.random.default_rng(1)
    run = run_of(*normal(400, 0.5), resamples=5000, interval="percentile")
    for name, forecast in run.forecasts.items():
        for score in forecast.scores:
            run.evaluation.table(forecast)[score] = random.normal(size=400) * (name == "raw")
    # Five contrasts: three independent, a copy, and a constant.
    assert asked(run, 6).level == pytest.approx(0.95 ** (1 / 3), abs=0.003)


@pytest.mark.parametrize("clusters", [None, ["a"] * 36 + list("bcde")])
def test_a_simultaneous_interval_contains_the_single_one(clusters):
    for c in asked(run_of(*np.exp(normal(40, 0.6)), clusters), 6).together["contrasts"]:
        assert c["low"] <= c["alone"]["low"] <= c["alone"]["high"] <= c["high"]


@pytest.fixture
def quickly(monkeypatch):
    shuffles = questions.shuffles
    monkeypatch.setattr(questions, "shuffles", lambda cases: islice(shuffles(cases), 39))
    monkeypatch.setattr(questions, "THOROUGH", 0)
    monkeypatch.setattr(questions, "SEEDS", (2, 2))
    monkeypatch.setattr(sizing, "ROUNDS", (2, 2))


def test_a_supplied_prediction_and_a_point_forecast(quickly):
    x, y = normal(60, 0.6)
    columns = {"arm": np.array(["a", "b"] * 30, object), "guess": x / 2}
    named = [Named("mine", prediction="guess"), Named("full", by="arm", spread="baseline")]
    contrasts = [
        Contrast("full", "mine", role="primary"),
        Contrast("unchanged", "full", "absolute_error"),
    ]
    run = run_of(x, y, None, columns, 199, forecasts=["unchanged", *named], contrasts=contrasts)
    found = asked(run, *range(1, 9))
    assert list(found.calibrated["methods"]) == ["mine", "full"]
    assert found.forecast.name == found.sloped.name == "full"
    assert len(found.result.extra["influence"]) == 60


@pytest.mark.parametrize(
    ("cuts", "parts"), [([0.5], 2), ([-1, -0.4, 0.4, 1], 3), (np.log(np.arange(2, 30, 0.3)), 2)]
)
def test_an_ordinal_primary_has_no_slope_and_no_uneven_thirds(quickly, cuts, parts):
    x, y = np.searchsorted(cuts, normal(230, 0.6))
    found = asked(run_of(x, y, floor=0, **ORDINAL), *range(1, 9), draw=len(cuts) == 1)
    assert found.forecast.name == "ordinal" and found.p == 1 / 40
    assert "There is none to choose" in found.said and not found.curve
    assert len(found.calibrated["methods"]["ordinal"]["pit_by_third"]) == parts
    assert "third" not in found.said


def test_a_weighted_kind_that_defines_only_fit(quickly, monkeypatch):
    class Near(twowave.Forecast):
        name, description = "near", "favours similar baselines"

        def fit(self, cases):
            x, y = cases.baseline, cases.followup
            return lambda new: twowave.Weighted(y, 1 / (0.1 + (new.baseline[:, None] - x) ** 2))

    monkeypatch.setitem(KINDS, "near", Near)
    plan = {"forecasts": ["raw", "near"], "contrasts": [Contrast("raw", "near", role="primary")]}
    found = asked(run_of(*normal(40, 0.9), **plan), *range(1, 9))
    assert "0 of 39 shuffles let near score as well" in found.said
    assert "to show that near is better" in found.said and "linear" not in found.said
    assert not found.studies.refits and found.studies.gain == pytest.approx(found.run.primary.mean)
    assert sum(found.calibrated["methods"]["near"]["pit"]) == pytest.approx(1)


def test_a_forecast_of_which_only_the_scores_are_known(quickly):
    run = run_of(
        *normal(60, 0.7),
        forecasts=["raw", "linear"],
        contrasts=[Contrast("raw", "linear", role="primary")],
    )
    table = run.evaluation.table(run.forecasts["linear"])
    run = replace(run, forecasts=run.forecasts | {"linear": Stored("linear", "is mine", table)})
    said = asked(run, *range(1, 9)).said
    assert "No forecast that this page can fit uses the baseline" in said
    assert "keep the scores that they have here" in said


def test_a_validation_cohort_too_small_for_the_primary_forecast(quickly):
    columns = {f"z{k}": z for k, z in enumerate(np.random.default_rng(1).normal(size=(9, 60)))}
    plan = {
        "forecasts": ["linear", Named("rich", covariates=list(columns))],
        "contrasts": [Contrast("linear", "rich", role="primary")],
    }
    later = run_of(*normal(11, 0.8), None, {name: z[:11] for name, z in columns.items()}, **plan)
    run = replace(later, development=run_of(*normal(60, 0.8, seed=2), None, columns, **plan))
    found = asked(run, *range(1, 9))
    assert found.forecast.name == "linear" and "size of a validation cohort" in found.said
