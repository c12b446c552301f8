"""Each branch of the computed prose, on a cohort that takes it."""

import numpy as np
import pytest

from support import locked, opened, people, related, run_of, words
from twowave.display import panels, paper, sentences, tables
from twowave.plans.plan import Contrast, Named

ADDITIVE = {"contrasts": [Contrast("raw", "additive", role="primary")]}
X, NOISE = np.random.default_rng(0).uniform(1, 9, 300), np.random.default_rng(1).normal(size=300)
FAN = X, X + X * NOISE
TYPO = related(40, 1.5)[0], (related(40, 1.5)[1] + 9) * np.r_[100, np.ones(39)]
FANNED = {"forecasts": ["raw", "additive", "linear", Named("fanned", spread="baseline")]}
SUPPLIED = {
    "columns": {"p": X},
    "forecasts": ["raw", "additive", "linear", Named("mine", prediction="p")],
}
ADJUSTED = {
    "columns": {"age": X + np.sin(np.arange(300)) / 99},
    "forecasts": [Named("a", slope="0", covariates=["age"]), Named("b", covariates=["age"])],
    "contrasts": [Contrast("a", "b", role="primary")],
}

BRANCHES = [
    (sentences.slope, related(200, 1.78), {}, "above 1: differences at baseline grew"),
    (
        sentences.slope,
        related(200, 1),
        {},
        "compatible with 1, at which differences at baseline last in full.",
    ),
    (
        sentences.slope,
        (X, X + 0.1),
        {},
        "1.000 to 1.000, allowing for uneven spread). That is compatible with 1",
    ),
    (sentences.slope, related(12, 0.5, noise=4), {}, "and with 0, at which none lasts"),
    (sentences.slope, related(200, 0.5), {}, "between 0 and 1"),
    (sentences.slope, related(200, 0), {}, "compatible with 0, at which nothing"),
    (sentences.slope, related(200, -0.5), {}, "below 0"),
    (sentences.slope, np.exp(related(99, 1)), {"scale": "log"}, "between logarithms"),
    (panels.summary, related(60, 0.5), {}, "It takes stronger evidence"),
    (
        panels.summary,
        related(60, 1),
        {"contrasts": [Contrast("additive", "linear", role="primary")]},
        "does not isolate what the baseline adds",
    ),
    (panels.summary, (X, X + NOISE), ADJUSTED, "It takes stronger evidence to show"),
    (panels.summary, (X, (X + NOISE > 5) * 1), {}, "takes only two values"),
    (sentences.regression_to_the_mean, (X, X + 2), {}, "The slope is 1, so"),
    (sentences.regression_to_the_mean, (X, X**2), {"scale": "log"}, "on the original scale is not"),
    (
        sentences.regression_to_the_mean,
        (np.maximum(X, 8), X),
        {},
        "those with a baseline of 8 to fall",
    ),
    (panels.summary, related(200, 1), {}, "less error than raw ("),
    (panels.summary, related(200, 0), ADDITIVE, "more error than raw ("),
    (panels.summary, related(200, 0), {}, "The data allow up to"),
    (
        panels.summary,
        (X, X + 0.1),
        {"contrasts": [Contrast("additive", "linear", role="primary")]},
        "score alike",
    ),
    (
        panels.summary,
        TYPO,
        {},
        "One case changes the verdict. Without audit row 1, which stands out",
    ),
    (panels.summary, TYPO, {}, "One case changes the sign."),
    (panels.summary, related(30, 3), {}, "each of the 30 was left out"),
    (panels.summary, related(5000, 1), {"folds": 5}, "none moves the difference a tenth"),
    (sentences.regression_to_the_mean, related(99, 0.5), {}, "highest third are expected to fall"),
    (sentences.regression_to_the_mean, related(99, 1.78), {}, "The slope is not below 1"),
    (sentences.coverage, related(20, 1), {}, "Cannot tell."),
    (
        sentences.coverage,
        related(300, 0.5, 1),
        {
            "forecasts": ["linear", "unchanged"],
            "contrasts": [Contrast("unchanged", "linear", "absolute_error", "primary")],
        },
        "Yes, as far",
    ),
    (sentences.coverage, FAN, {}, "all 3 forecasts under-cover"),
    (sentences.coverage, FAN, {}, "might do better in a later plan"),
    (sentences.coverage, FAN, FANNED, "Not for raw, additive and linear."),
    (
        panels.summary,
        FAN,
        SUPPLIED,
        "twowave cannot know what the supplied prediction p was trained on",
    ),
    (sentences.method, FAN, {"folds": 5}, "outside its own part of 5 random ones"),
    (sentences.interval, FAN, {"resample_groups": 200}, "200 random groups of cases"),
    (sentences.interval, FAN, {"clusters": list("abcdef") * 50}, "the 6 whole clusters"),
    (sentences.interval, FAN, ADDITIVE, "with no refits"),
    (sentences.interval, FAN, {}, "refitted both forecasts in each resample"),
    (sentences.interval, related(4001, 1), {"folds": 5}, "two refits of both forecasts"),
    (panels.summary, (X, 2 * X + 3), {}, "and 0.000 for linear"),
]


@pytest.mark.parametrize(
    ("sentence", "waves", "changes", "expected"), BRANCHES, ids=[b[-1] for b in BRANCHES]
)
def test_a_branch(sentence, waves, changes, expected):
    found = words(sentence(run_of(*waves, **changes)))
    assert expected in found and "*" not in found and "e+" not in found


@pytest.mark.parametrize("slope", [0, 1.5])
def test_nothing_is_explained_where_slope_and_verdict_agree(slope):
    assert "stronger evidence" not in panels.summary(run_of(*related(100, slope)))


def test_the_gain_is_the_contrast_over_the_first_score():
    run = run_of(*related(100, 1))
    shares = run.primary.gains.values()
    assert run.primary.gains["gain"] == pytest.approx(
        run.primary.mean / run.scores["raw"].crps.mean()
    )
    box = words(panels.summary(run))
    assert "Linear has {:.0%} less error than raw ({:.0%} to {:.0%}).".format(*shares) in box
    assert "or {:.0%} of the first ({:.0%} to {:.0%})".format(*shares) in words(
        paper.paragraphs(run)
    )


def test_dropout_by_group_and_the_paragraph_for_a_paper(tmp_path):
    table = people(60).assign(arm=["drug", "placebo"] * 30)
    table.loc[[0, 2, 4, 5], "post"] = None
    run = opened(locked(tmp_path, table, "--by", "arm", "--floor", 0))
    assert "drug27310%" in words(tables.dropout(run)) and "placebo2913%" in words(
        tables.dropout(run)
    )
    assert "4 cases had a baseline but no follow-up" in words(sentences.missing(run))
    assert "Of 60 people, 56 had complete data" in words(paper.paragraphs(run))
    for fact in (
        "the other 55 cases",
        "a floor of 0",
        "2,000 resamples",
        "outcomes already collected",
    ):
        assert fact in words(paper.paragraphs(run))


def test_the_worked_case_is_typical():
    x, y = related(101, 0.5)
    x[0], y[0] = 9, -9
    run = run_of(x, y)
    assert (
        0.3 < np.mean(run.scores["linear"].crps < run.scores["linear"].crps[run.typical_case]) < 0.7
    )


@pytest.mark.parametrize(
    ("slope", "finding", "said"),
    [(0, "below", "ruled out"), (0.5, "open", "still open"), (2, "above", "shown")],
)
def test_the_margins_finding_is_in_the_result_the_box_and_the_paper(slope, finding, said):
    run = run_of(*related(300, slope), margin=0.1)
    assert run.result.content["margin"] == {"share": 0.1, "finding": finding}
    for part in (panels.summary(run), paper.paragraphs(run)):
        assert f"A gain of 10%, the smallest that matters under the plan, is {said}" in words(part)
        assert "not evidence that they are equally good" not in part
    assert run.primary == run_of(*related(300, slope)).primary


def test_a_tie_is_shown_and_one_that_erases_differences_is_a_caveat():
    harmless, wide = (run_of(*related(60, 1), tie=tie) for tie in (1e-12, 0.2))
    assert "within 1e-12 of 0 is a tie" in tables.primary(harmless) and not harmless.result.caveats
    assert f"tie of 0.2 sets {wide.primary.ties} real differences" in panels.summary(wide)


def test_the_caveat_on_two_values_goes_wherever_the_verdict_does():
    run = run_of(X > 5, X + NOISE > 5)
    (caveat,) = run.result.caveats
    assert "only two values" in caveat and "compares ordinal forecasts" in caveat
    for part in (panels.summary(run), panels.decision(run), paper.paragraphs(run)):
        assert caveat in words(part)
    assert caveat in words(run.result._repr_html_())


def test_a_yes_no_page_counts_answers_in_the_users_words(tmp_path):
    table = people(200).round()
    said = table.assign(**{k: np.where(table[k] > 55, "Yes", "No") for k in ("pre", "post")})
    run = opened(locked(tmp_path, said))
    yes = said[said.pre == "Yes"].post == "Yes"
    assert f"was Yes in {yes.mean():.0%} of the {len(yes)} cases" in words(sentences.slope(run))
    shown = words(tables.cohort(run, ""))
    assert f"Yes{(~yes).sum()}{1 - yes.mean():.0%}{yes.sum()}{yes.mean():.0%}" in shown
    assert "quartile" not in shown and "Coverage" not in tables.methods(run)
    assert not (tables.regression_to_the_mean(run) or tables.coverage_by_third(run))
    assert "Chance of Yes" in tables.worked_case(run, 0, ["raw", "ordinal"])
    assert words(sentences.coverage(run)).startswith("Yes") and not run.result.caveats


def test_an_unreliable_forecast_is_named():
    x = np.arange(600) % 2
    run = run_of(x, (x + NOISE.repeat(2) > 0.5) * 1, **ADDITIVE)
    assert "Not everywhere. Where additive gave about" in words(sentences.coverage(run))


def test_waves_of_different_measures_have_no_change(tmp_path):
    table = people(80).assign(arm=["a", "b"] * 40)
    run = opened(locked(tmp_path, table.assign(post=(table.post > 55) * 1), "--by", "arm"))
    assert not run.about.ends and run.result.extra["regression_to_the_mean"] == []
    assert "Change" not in tables.cohort(run, "") and "different measures" in sentences.slope(run)


def test_leaving_a_case_out_does_not_make_a_forecast_seem_unreliable():
    """Without one yes, 30 of 100 falls under 30%, and without one no it rises over."""
    y = (np.arange(100) < 30) * 1
    run = run_of(X[:100], y)
    assert words(sentences.coverage(run)).count("raw gave") == 0
    assert len(run.diagnostics.reliability["raw"]) == 1


@pytest.mark.parametrize(("slope", "warned"), [(0.5, True), (1.78, False)])
def test_only_a_drift_to_the_middle_is_said_to_need_no_treatment(slope, warned):
    said = sentences.regression_to_the_mean(run_of(*related(99, slope)))
    assert ("without any treatment" in said) == warned
