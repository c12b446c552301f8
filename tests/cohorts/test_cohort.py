import msgspec
import numpy as np
import pandas as pd
import pytest

from twowave.cohorts import cohort, reader
from twowave.errors import Refusal


def test_missing_waves_are_dropped_and_counted(files):
    text = files.wide.assign(age=range(14)).to_csv(index=False)
    text += "a,41,,7\nb,42,-99.0,8\nc,NA,50\nd,refused,\ne,43\nf,44,45,\n\nOur own survey\n"
    waves = files.read(text, "--missing -99 --missing Refused", columns=["age"])
    found = cohort.complete(waves)
    assert (len(found), found.left.tolist()) == (14, [41, 42, 43])
    np.testing.assert_equal(found.left_columns["age"], [7, 8, np.nan])
    counts = [(level, count) for level, _, count in found.flow.lines()]
    assert counts == [(0, 21), (1, 1), (0, 20), (1, 1), (1, 1), (1, 3), (1, 1), (0, 14)]


@pytest.mark.parametrize("seed", range(30))
def test_the_counts_add_up(files, seed):
    random, options, rows = np.random.default_rng(seed), "--where arm=a --leave-out 3", 0
    for name in ["data.csv", "second.csv"][: 1 + seed % 2]:
        table = pd.DataFrame(
            [(f"P{k}", time) for k in range(40) for time in ["pre", "post", "mid"]],
            columns=["id", "time"],
        ).assign(score=random.normal(size=120), age=range(120), arm=random.choice([*"aaab"], 120))
        table = table.sample(frac=0.7, random_state=random)
        table[["score", "age"]] = table[["score", "age"]].mask(random.random((84, 2)) < 0.2)
        table = pd.concat(
            [table, table[:9].assign(score=None), table[:2].assign(score=None, id="")]
        )
        path, rows = files.save(table.to_csv(index=False) + "# a note\n", name), rows + 96
    options += f" {files.as_long}" + f" --followup-data '{path}'" * (seed % 2)
    flow = reader.read(files.folder, files.data(path.with_name("data.csv"), options), ["age"]).flow
    counts = msgspec.structs.astuple(flow)
    assert min(counts) >= 0 and rows == flow.rows == sum(counts[1:7])
    assert flow.people == sum(counts[7:])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"post": [None] * 5 + [*range(9)]}, "too few cases. 9 of 14"),
        ({"post": 3}, "'post' is constant"),
        ({"school": [1, 2] * 7}, "has 2 clusters"),
        ({"school": ["", *"abcdefghijklm"]}, "row 2: 'school' is blank"),
        ({"school": [*"abcdefghijklm", "NA"]}, "row 15: 'school' is blank"),
        ({"school": [*range(13), -99]}, "row 15: 'school' is blank"),
        ({"school": [*"1234567"] + [f"{k}.0" for k in range(1, 8)]}, "the same cluster?"),
        ({"school": [*"1234567"] + [f"0{k}" for k in range(1, 8)]}, "the same cluster?"),
        ({"school": list("Aabcdefghijklm")}, "the same cluster?"),
    ],
)
def test_cohorts_that_cannot_be_analysed(files, change, cause):
    options = "--cluster school --missing -99"
    waves = files.read(files.wide.assign(**{"school": range(14)} | change), options)
    with pytest.raises(Refusal) as caught:
        cohort.complete(waves)
    assert cause in str(caught.value)


def test_clusters_whose_names_only_look_missing(files):
    table = files.wide.assign(school=["NA", *range(90, 103)])
    found = cohort.complete(files.read(table, "--cluster school --keep NA --missing 99"))
    assert len(set(found.clusters)) == 14


def test_a_person_has_one_cluster(files):
    options = f"{files.as_long} --cluster school"
    assert "in two clusters" in files.refusal(files.long.assign(school=range(28)), options)
    once = files.read(files.long.assign(school=[""] * 14 + [*"abcdefg"] * 2), options)
    assert cohort.complete(once).clusters == [*"abcdefg"] * 2
