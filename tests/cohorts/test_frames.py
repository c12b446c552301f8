import numpy as np
import pandas as pd
import pytest

from twowave.cohorts import frames, reader
from twowave.commands.new import for_new_plan
from twowave.errors import Refusal


def read(files, frame, declared=(), **keys):
    content, keys = frames.saved(frame, {"baseline": "pre", "followup": "post"} | keys, declared)
    files.save(content, keys["file"])
    return reader.read(files.folder, for_new_plan(keys), list(map(str, declared)))


def test_every_digit(files):
    pre = np.random.default_rng(0).normal(size=14) * 10.0 ** np.arange(-7, 7)
    post = np.random.default_rng(1).random(14, np.float32).astype(float)
    waves = read(files, pd.DataFrame({"pre": pre, "post": post}))
    np.testing.assert_equal([waves.baseline, waves.followup], [pre, post])


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (["NA", "007", None, "7b"], ["NA", "007", "", "7b"]),
        (pd.array(["12", "007", None, "3"], "string"), ["12", "007", "", "3"]),
        (pd.array([True, False, None, True], "boolean"), ["True", "False", "", "True"]),
        (pd.Categorical([3, 1, None, 2]), ["3", "1", "", "2"]),
        (['a,"b"', "c\rd", "é\nf", "#"], ['a,"b"', "c\rd", "é\nf", "#"]),
        (pd.array([3, 1, None, 2], "Int64"), [3, 1, np.nan, 2]),
        (pd.array([0.1, 1, None, 2], "Float32"), [0.1, 1, np.nan, 2]),
    ],
)
def test_a_column_keeps_its_kind(files, column, expected):
    found = read(files, files.wide[:4].assign(x=column), ["x"], id="id").columns["x"]
    np.testing.assert_equal(found.tolist(), expected)


def test_the_order_of_categories(files):
    arm = pd.Categorical(["b", "c"] * 7, categories=["c", "a", "b"])
    assert read(files, files.wide.assign(arm=arm), ["arm"]).levels == {"arm": ["c", "b"]}


def test_a_named_index_is_the_id_and_names_need_not_be_text(files):
    frame = files.wide.set_index("id").set_axis([2024, 2025], axis=1)
    frame[7] = range(14)
    waves = read(files, frame, [7], baseline=2024, followup=2025)
    assert files.is_clean(waves) and waves.ids[1] == "P01" and waves.columns["7"][3] == 3
    long = read(files, files.long.set_index(["id", "time"]), wave="time", value="score")
    assert files.is_clean(long) and long.data.id == "id"
    assert read(files, files.wide.set_index("id", drop=False)).ids[1] == "P01"


def test_columns_with_two_levels_or_one_name(files):
    frame = files.long.pivot(index="id", columns="time", values=["score"])
    assert files.is_clean(read(files, frame, baseline=("score", "pre"), followup=("score", "post")))
    with pytest.raises(Refusal, match="several columns named 'pre'"):
        read(files, files.wide[["pre", "pre", "post"]])


def test_a_measure_in_categories(files):
    words, codes = ["null", "0", "some"], np.arange(14) % 3

    def frame(ordered, later=words):
        pre, post = (pd.Categorical.from_codes(codes, w, ordered) for w in (words, later))
        return pd.DataFrame({"pre": pre, "post": post})

    waves = read(files, frame(True))
    assert waves.followup.tolist() == (codes + 1).tolist()
    assert waves.answers == {1: "null", 2: "0", 3: "some"}
    with pytest.raises(Refusal, match="--answer"):
        read(files, frame(False))
    with pytest.raises(Refusal, match="order their categories differently"):
        read(files, frame(True, words[::-1]))


def test_a_measure_of_booleans(files):
    frame = pd.DataFrame({"pre": [True, False] * 7, "post": pd.array([None, *[True] * 13])})
    np.testing.assert_equal(read(files, frame).followup[:2], [np.nan, 1])
