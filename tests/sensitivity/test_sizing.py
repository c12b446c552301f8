"""The advice on size, against fresh studies from a known population."""

from dataclasses import replace

import numpy as np
import pytest

import twowave
from support import related, run_of, words
from twowave.core.bounds import Bounds
from twowave.core.cases import gather
from twowave.plans.data import Data
from twowave.plans.plan import Contrast, Named
from twowave.sensitivity import page, samples, sizing

SCHOOLS = Data(file="data.csv", baseline="pre", followup="post", cluster="school")


def studies(run):
    return sizing.Studies(run.evaluation, run.pair(), run.rule)


@pytest.fixture
def quickly(monkeypatch):
    monkeypatch.setattr(sizing, "ROUNDS", (3, 5))
    monkeypatch.setattr(sizing, "LARGEST", (400, 400))


def test_fresh_studies_of_the_advised_size_win_four_times_in_five():
    found = sizing.size(studies(run_of(*related(5000, 0.7), folds=10)), dropout=0.25)
    size = found["units_needed"]
    fresh = [related(size, 0.7, seed) for seed in range(1, 151)]
    won = [twowave.contrast(*w, "raw", "linear", seed=1, resamples=399).low > 0 for w in fresh]
    assert 0.7 <= np.mean(won) <= 0.9
    assert found["units_low"] < size < found["units_high"] < 2 * found["units_low"]
    assert found["cases_to_enrol"] == np.ceil(size / 0.75)


def test_the_plans_rule_and_level_are_followed(quickly):
    usual, widened, strict = (
        sizing.size(studies(run_of(*related(2000, 0.5), folds=5, **rule)))["units_needed"]
        for rule in ({}, {"interval": "widened"}, {"confidence": 0.995})
    )
    assert widened > 1.3 * usual and strict > 1.2 * usual


def test_copies_do_not_make_noise_look_like_a_gain(quickly):
    x, y = related(80, 0.5)
    noise = {f"z{k}": z for k, z in enumerate(np.random.default_rng(1).normal(size=(12, 80)))}
    plan = {"forecasts": ["linear", Named("rich", covariates=list(noise))]}
    found = studies(
        run_of(x, y, None, noise, **plan, contrasts=[Contrast("linear", "rich", role="primary")])
    )
    assert found.wins(600) >= 8  # which is the trap
    sized = sizing.size(found)
    assert sized["units_high"] is None and (sized["units_needed"] or np.inf) > 600


@pytest.mark.parametrize(("hold_out", "folds"), [("cluster", None), ("cluster", 3), ("case", 3)])
def test_a_study_is_of_whole_clusters(monkeypatch, hold_out, folds):
    schools, (x, y) = np.arange(60) ** 2 % 11, related(60, 0.5)
    run = run_of(x, y, list(map(str, schools)), hold_out=hold_out, folds=folds, data=SCHOOLS)
    seen, drawn = [], np.array([5, 0, 5, 2, 1, 3])
    monkeypatch.setattr(
        sizing, "Contrasts", lambda study, *_: seen.append(study.cases) or run.resampled
    )
    studies(run).compare(drawn)
    (cases,) = seen
    for number, unit in enumerate(drawn):
        assert (
            cases.baseline[cases.clusters == number].tolist() == x[run.cases.units == unit].tolist()
        )
    together = (
        cases.folds is not None and len(set(zip(cases.clusters, cases.folds, strict=True))) == 6
    )
    assert together == (hold_out == "cluster")


def test_a_validation_study_resamples_the_scores_of_fixed_forecasts():
    run = replace(run_of(*related(50, 0.8)), development=run_of(*related(30, 0.8, seed=1)))
    drawn = np.arange(25).repeat(2)
    found = studies(run).compare(drawn)
    assert found.interval == "studentised"
    assert found.mean == pytest.approx(run.primary.differences[drawn].mean())


def test_a_category_that_no_fold_could_fit_is_left_out():
    site = ["a"] * 10 + ["b"] * 2 + ["c"] * 3
    cases = samples.fittable(gather(*related(15, 1), Bounds(), columns={"site": site}))
    assert list(cases.columns["site"].categories) == ["a", "c"] and len(cases) == 13


@pytest.mark.parametrize(
    ("waves", "changes", "answer"),
    [
        (related(60, 0, seed=1), {}, "Cannot tell."),
        (related(300, 0.5), {}, "linear is better. This cohort leaves open anything from"),
        ((np.arange(400), 2 * np.arange(400)), {}, "10 cases"),
        (
            related(300, 0.1),
            {"contrasts": [Contrast("raw", "additive", role="primary")]},
            "raw is better",
        ),
    ],
)
def test_the_words(quickly, waves, changes, answer):
    run = run_of(*waves, **changes)
    assert answer in words(page.prose("size")(run, sizing.size(studies(run))))
