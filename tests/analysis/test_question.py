"""A report opens with the answer to the question that its primary contrast asks."""

from dataclasses import replace

import numpy as np
import pytest

from support import edit, locked, new, opened, people, related, run_of, twowave, words
from twowave.core import Stored
from twowave.display import panels, paper
from twowave.plans.plan import Contrast, Named
from twowave.results import wording
from twowave.sensitivity import page

AGE, NOISE = np.random.default_rng(0).normal(size=(2, 200))
LADDER = [
    *["raw", "additive", "linear", "ordinal"],
    Named("blind", slope="0", covariates=["age"]),
    Named("adjusted", covariates=["age"]),
    Named("weighted", kind="ordinal", covariates=["age"]),
]


def result(first, second, x, y, *more):
    contrasts = [Contrast(first, second, role="primary"), *more]
    return run_of(x, y, columns={"age": AGE}, forecasts=LADDER, contrasts=contrasts, resamples=199)


@pytest.mark.parametrize(
    ("first", "second", "slope", "answer"),
    [
        ("raw", "linear", 1, "Yes, knowing pre helps"),
        ("linear", "raw", 1, "Yes, knowing pre helps"),
        ("raw", "ordinal", 1, "Yes, knowing pre helps"),
        ("blind", "adjusted", 1, "Yes, knowing pre helps"),
        ("raw", "linear", 0, "Cannot tell whether knowing pre helps"),
        ("raw", "additive", 0, "Raw is better"),
        ("raw", "adjusted", 1, "Adjusted is better"),
        ("blind", "weighted", 1, "Weighted is better"),
    ],
)
def test_the_answer(first, second, slope, answer):
    found = result(first, second, *related(200, slope, seed=5)).result
    assert found.answer == answer
    assert found.question.startswith("Which" if "better" in answer else "Does knowing")


def test_an_authors_own_question_stands_above_that_of_the_contrast():
    top = words(panels.summary(run_of(*related(60, 1), question="Is pre useless?")))
    assert top.startswith("Is pre useless? The primary contrast asks: Does knowing pre help")


@pytest.mark.parametrize(("alone", "blamed"), [(1, True), (0.1, False)])
def test_covariates_explain_a_missing_verdict_only_if_the_baseline_helps_alone(alone, blamed):
    x = AGE + np.sin(np.arange(200)) / 99
    run = result("blind", "adjusted", x, alone * AGE + NOISE, Contrast("raw", "linear"))
    assert ("not shown to add to age" in words(panels.summary(run))) == blamed


def test_no_case_is_singled_out_where_many_would_change_the_verdict():
    runs = (run_of(*related(40, 0.5, seed), resamples=199) for seed in range(50))
    run = next(r for r in runs if r.fragility.verdict and r.fragility.stands_out is None)
    top = words(panels.summary(run))
    assert "The verdict is on the edge" in top and "audit row" not in top


def test_validation_names_the_waves_and_columns_that_decide(tmp_path):
    later = people(seed=1).rename(columns={"pre": "pre2", "post": "post2"}).drop(columns="id")
    table = people().join(later).assign(age=AGE[:40], age2=NOISE[:40])
    table.to_csv(tmp_path / "data.csv", index=False)
    assert new(tmp_path / "trial", tmp_path / "data.csv", "--covariate", "age") == 0
    plan = tmp_path / "trial/plan.yaml"
    second = "validation: {baseline: pre2, followup: post2, columns: {age: age2}}"
    edit(plan, "\nseed:", f"\n{second}\nseed:")
    assert twowave("lock", plan) == 0
    run = opened(plan)
    assert run.result.title == "Forecasting post2 from pre2"
    assert run.result.question == "Does knowing pre2 help to forecast post2, once age2 is known?"
    methods = words(paper.paragraphs(run))
    assert "age (read from age2 in the validation cohort; a number" in methods
    assert f"factor of {1 + 3 / 40:.2f} towards zero" in methods


def test_the_paper_gives_dropout_by_group(tmp_path):
    table = people(60).assign(arm=["drug", "placebo"] * 30)
    table.loc[[0, 2, 4, 5], "post"] = None
    said = words(paper.paragraphs(opened(locked(tmp_path, table, "--by", "arm"))))
    assert "arm (placebo: 29 cases, drug: 27 cases)" in said
    assert "missing for 1 of 30 in placebo and 3 of 30 in drug." in said


def test_changed_contrasts_are_words():
    old, now = ["a − b in crps", "a − c_d in crps"], ["a − b in crps", "b − a in absolute_error"]
    assert wording.change("secondary contrasts", old, now) == (
        "Secondary contrasts added: b − a in absolute error. "
        "Secondary contrasts dropped: a − c d in CRPS."
    )


def test_the_sensitivity_page_repeats_the_reports_question_and_conclusion():
    contrasts = [Contrast("additive", "linear", role="primary")]
    run = run_of(*related(300, 1), contrasts=contrasts, margin=0.1)
    said = words(page.prose("summary")(run, page.finish(run), []))
    assert "Which forecasts post better: additive or linear?" in said
    assert run.result.conclusion in said and "equally good" not in said


def test_the_sensitivity_pages_question_needs_no_model_of_the_notebooks():
    plan = {
        "forecasts": ["raw", "linear", Named("mine", custom=True)],
        "contrasts": [Contrast("raw", "linear", role="primary")],
        "notebook": "report.ipynb",
        "validation": {"file": "later.csv"},
    }
    earlier, later = (run_of(*related(60, 1, seed), **plan) for seed in (1, 2))
    stored = Stored("mine", "is mine", later.evaluation.table(later.forecasts["linear"]))
    run = replace(later, forecasts=later.forecasts | {"mine": stored}, development=earlier)
    assert page.finish(run).question == "Does knowing pre help to forecast post?"
