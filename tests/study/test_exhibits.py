"""What the study's pages say of themselves."""

import re

import pytest

from support import PLANS, RENDERED, page, result, words

INDEX = RENDERED / "index.html"


@pytest.mark.parametrize("path", [INDEX, *(RENDERED / plan / "report.html" for plan in PLANS)])
def test_every_page_says_that_its_plan_is_a_reworded_restatement(path):
    said = words(path.read_text("utf-8"))
    assert "restate the study's. We have reworded and relocked them" in said


def test_only_the_step_that_the_first_restatement_lacked_is_marked_as_added_later():
    rows = [row for plan in PLANS for row in re.findall("<tr>.*</tr>", page(RENDERED / plan))]
    (added,) = (row for row in rows if "added later" in row)
    assert "to equal the published one" in added and "as planned" not in added


def test_the_slopes_interval_is_exploratory():
    (line,) = re.findall(".*The slope over all cases.*", page(RENDERED / "shrinkage"))
    cohort = result(RENDERED / "shrinkage")["cohort"]
    assert "badge exploratory" in line
    assert "{slope:.2f} (95% interval {slope_low:.2f} to {slope_high:.2f})".format(**cohort) in line


def test_the_caption_of_the_slopes_keeps_to_the_range_that_is_drawn():
    (caption,) = re.findall("All 22,350 fitted slopes.*", page(RENDERED / "shrinkage"))
    slopes = result(RENDERED / "shrinkage")["slopes"]
    assert re.findall(r" (\d[\d.]*)\b", caption)[1:] == [
        f"{slopes[end]:.3f}" for end in ("minimum", "maximum")
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Source form has 3.25 words less error than additive (95% interval 1.83 to 4.82).",
        "Raw has 8.09 words less error than additive (95% interval 1.51 to 15.72).",
        "Linear has 1.01 words less error than raw (95% interval 1.24 more to 3.01 less).",
        "in full. That holds for these two forecasts as the plan fixed them",
        "audit is a table of every person's scores",
    ],
)
def test_the_index_gives_no_negative_error_and_explains_its_terms(sentence):
    assert sentence in words(INDEX.read_text("utf-8"))


@pytest.mark.parametrize("plan", PLANS)
def test_a_locked_box_holds_no_figure_but_the_planned_ones(plan):
    box = re.search(r'id="verdict">(.*?)</div>', page(RENDERED / plan), re.DOTALL)[1]
    found = result(RENDERED / plan)
    (c,) = (c for c in found["contrasts"] if c["primary"])
    means = [found["methods"][c[side]]["crps"] for side in ("first", "second")]
    planned = {f"{abs(value):.2f}" for value in (c["mean"], c["low"], c["high"], *means)}
    assert set(re.findall(r"\d+(?:\.\d+)?%?", words(box))) == planned | {"95%", "150"}
