import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import twowave
from support import related
from twowave.display import marks, plots


def test_the_shaded_area_is_the_crps():
    values, ax = np.random.default_rng(0).gamma(2, size=149), Figure().subplots()
    assert plots.forecast(values, 1.5, "raw", ax=ax) is ax
    x, y = ax.collections[0].get_paths()[0].vertices.T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    below = np.mean([max(1.5 - max(a, b), 0) for a in values for b in values])
    # The two parts wind in opposite ways, so the signed area is their difference.
    assert area == pytest.approx(abs(twowave.crps(values, 1.5) - 2 * below))


def test_points_stay_where_they_are_until_there_are_thousands():
    x, y = related(2900, 0.5)
    assert np.array_equal(plots.followup(x, y, ax=Figure().subplots()).lines[0].get_data(), [x, y])


def test_each_group_has_its_own_line():
    x, groups = np.arange(20.0), np.arange(20) % 2
    ax = plots.followup(x, x * (1 + groups), groups=groups, ax=Figure().subplots())
    assert [text.get_text() for text in ax.get_legend().texts] == ["0: 1.00", "1: 2.00"]


def test_series_differ_without_colour():
    styles = marks.styles(["mine", "linear", "raw", *"abcde"]).values()
    assert len({style.dash for style in styles}) == len({style.marker for style in styles}) == 8


def test_only_a_long_count_is_written_small():
    table = pd.DataFrame(np.diag([2457, *[31] * 9])).rename(index=str, columns=str)
    sizes = [text.get_size() for text in plots.counts(table, ax=Figure().subplots()).texts]
    assert sizes == [7, *[10] * 9]
