import numpy as np
import pytest

from twowave.cohorts import screen
from twowave.errors import Refusal


@pytest.mark.parametrize("code", [-99, 999, -9, 8888])
def test_codes(files, code):
    text = files.csv + f"P15,50,{code}\n"
    assert np.isnan(files.follow(text, cause=f"row 16: 'post' holds {code}").followup[-1])
    assert files.follow(text, which=1).followup[-1] == code


def test_a_negative_code_among_wide_counts(files):
    assert "--missing -99" in files.refusal(files.wide.assign(post=[-99, *range(0, 1300, 100)]))


def test_a_code_in_a_declared_column(files):
    table = files.wide.assign(age=[999, *range(30, 43)])
    assert "row 2: 'age' holds 999" in files.refusal(table, columns=["age"])


@pytest.mark.parametrize("values", [[-3, -2, -1, 0, 1, 2, 3] * 2, range(87, 101)])
def test_real_values_that_look_like_codes(files, values):
    files.read(files.wide.assign(post=values))


def test_new_baselines_are_judged_among_the_cohort(files):
    waves = files.read("id,pre,post\na,999,\n")
    screen.require_no_codes(waves, among=np.arange(900.0, 1100))
    with pytest.raises(Refusal, match="999"):
        screen.require_no_codes(waves, among=np.arange(40.0, 80))


def test_a_wild_value_is_named_without_its_other_wave(files):
    assert screen.wild(files.read(files.csv)) == []
    (sentence,) = screen.wild(files.read(files.csv.replace("70,76", "70,760")))
    assert sentence.endswith("row 5: 'post' is 760, far above the rest of its wave. Check it.")


def test_wild_on_the_log_scale_alone(files):
    waves = files.read(files.wide.assign(pre=[1e-12, *np.geomspace(0.1, 10, 13)]))
    assert screen.wild(waves) == screen.wild(waves, 1.0) == []
    assert "row 2: 'pre' is 1e-12, far below" in screen.wild(waves, 0.0)[0]


def test_a_long_tail_is_not_wild(files):
    assert screen.wild(files.read(files.wide.assign(pre=[40, *np.geomspace(0.1, 10, 13)]))) == []
