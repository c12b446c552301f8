import numpy as np
import pytest
from matplotlib.figure import Figure

import twowave
from support import RENDERED
from twowave.display import plots, text
from twowave.running.prose import Prose


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((32.579884,), "32.6"),
        ((-1234.5678,), "−1,235"),
        ((-0.0001, 5), "0.00"),
        ((3.2e-9,), "3.20e−09"),
        ((1e9 + 0.25, 1), "1,000,000,000.25"),
        ((0,), "0.00"),
    ],
)
def test_numbers(arguments, expected):
    assert text.number(*arguments) == expected


def test_values_in_a_sentence_are_never_markup():
    assert text.sentence("*{a}*", a="<i>*{b}*").strip() == "<p><em>&lt;i&gt;*{b}*</em></p>"


def test_bad_mathematics_is_an_error():
    with pytest.raises(ValueError, match="nosuch"):
        Prose().cell(r"$\nosuch{x}$")


def test_the_shaded_area_is_the_crps():
    values, ax = np.random.default_rng(0).gamma(2, size=149), Figure().subplots()
    assert plots.forecast(values, 1.5, "raw", ax=ax) is ax
    x, y = ax.collections[0].get_paths()[0].vertices.T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    below = np.mean([max(1.5 - max(a, b), 0) for a in values for b in values])
    # The two parts wind in opposite ways, so the signed area is their difference.
    assert area == pytest.approx(abs(twowave.crps(values, 1.5) - 2 * below))


def test_results_and_comparisons_display_as_tables():
    found = twowave.read_result(RENDERED / "shrinkage")
    assert "<td>32.58</td>" in found._repr_html_()
    comparison = twowave.compare(found.cases.baseline, found.cases.followup, seed=1)
    assert f"<td>{comparison.verdict}</td>" in comparison._repr_html_()
