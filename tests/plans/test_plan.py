import pytest

from support import locked, people
from twowave.errors import Refusal
from twowave.plans import plan as plans


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("floor:", "flor:", "unknown key `flor`. Did you mean 'floor'"),
        ("seed: 1", "seed: 1\nseed: 2", "seed is set twice"),
        ("seed: 1", "seed: one", "`seed`"),
        ("seed: 1", "seed: [", "line"),
        ("format_version: 1", "format_version: 2", "upgrade"),
        ('name: "trial"', 'name: "../up"', "name becomes a folder"),
        ("role: secondary", "role: primary", "exactly one"),
        ("  - additive", "  - unchanged", "additive, which is not under forecasts"),
        ("  - additive", "  - {name: additive, slope: half}", "slope must be a number"),
        ("  - additive", "  - {name: additive, covariate: [a]}", "Did you mean 'covariates'"),
        (
            "name: varying_spread,",
            "name: varying_spread, custom: true,",
            "takes covariates, but no spread",
        ),
        ("spread: baseline}", "custom: true}", "needs the plan's own notebook"),
        ("spread: baseline}", "by: id}", "id is the id"),
        ("predict: best", "predict: worst", "worst, which is not under forecasts"),
        ("hold_out: case", "hold_out: cluster", "names no cluster"),
        ("seed: 1", "seed: 1\nvalidation: {}", "must name another file"),
        ("seed: 1", "seed: 1\nvalidation: {fiel: a}", "Did you mean 'file'"),
        ("seed: 1", "seed: 1\nnotebook: ../a.ipynb", "beside the plan"),
        ("floor: null", "floor: nan", "must be finite"),
        ("level: 0.8", "level: 80", "`level`"),
    ],
)
def test_a_bad_plan(folder, old, new, cause):
    plan = locked(folder.path, people())
    folder.edit(plan, old, new)
    with pytest.raises(Refusal, match=cause):
        plans.load(plan)


def test_yaml_does_not_retype_what_people_write(folder):
    plan = locked(folder.path, people())
    folder.edit(plan, "floor: null", "floor: 1e-9")
    folder.edit(plan, "missing: []", "missing: [-99, 007, no]")
    assert (plans.load(plan).floor, plans.load(plan).data.missing) == (1e-9, ["-99", "007", "no"])


@pytest.mark.parametrize(("typed", "value"), [("-.5", -0.5), (".8", 0.8), ("+2", 2), ("3.", 3)])
def test_numbers_as_people_type_them(folder, typed, value):
    plan = locked(folder.path, people())
    folder.edit(plan, "floor: null", f"floor: {typed}")
    assert plans.load(plan).floor == value
