import numpy as np
import pandas as pd
import pytest

from twowave.cohorts import summaries

BLOCKS = {
    "a total in any language": "Yhteensä,808,853\n",
    "a total with an ordinary id": "P15,808,853\n",
    "a stale total": "Total,500,600\n",
    "a stale mean": "Mean,55.12,61.93\n",
    "a rounded mean": "Keskiarvo,58,61\n",
    "a mean with no id": ",57.71,60.93\n",
    "several": "Mean,57.71,60.93\nSD,9.76,9.89\nN,14,14\n",
    "the count first": "\nN,14,14\nMin,43,47\nMax,74,79\nMoyenne,57.7,60.9\n",
    "a median": "Mediaani,57.5,58.5\n",
    "one column": "Summe,,853\n",
}


@pytest.mark.parametrize("block", BLOCKS.values(), ids=BLOCKS)
@pytest.mark.parametrize("top", [False, True])
def test_summaries_at_either_edge(files, block, top):
    text = files.csv.replace("\n", "\n" + block, 1) if top else files.csv + block
    waves = files.follow(text, cause="looks like a summary")
    assert files.is_clean(waves) and waves.flow.left_out == len(block.split())


@pytest.mark.parametrize("rows", ["808,853", "57.71,60.93", "\n58,61", "57.71,60.93\n9.76,9.89"])
def test_summaries_with_no_ids(files, rows):
    text = files.wide[["pre", "post"]].to_csv(index=False) + rows
    assert files.is_clean(files.follow(text, id=None))


def test_subtotals(files):
    halves = [files.wide[:7], files.wide[7:]]
    sums = [pd.DataFrame([{**half.sum(), "id": "Zwischensumme"}]) for half in halves]
    total = pd.DataFrame([{"id": "Alle", "pre": 808, "post": 853}])
    assert files.is_clean(files.follow(pd.concat([halves[0], sums[0], halves[1], sums[1], total])))


def test_means_in_a_long_file(files):
    text = files.long.to_csv(index=False) + "Snitt,pre,57.7\nSnitt,post,60.9\n"
    assert files.is_clean(files.follow(text, files.as_long))


def test_a_total_in_the_second_file(files):
    second = files.save(files.wide[["id", "post"]].to_csv(index=False) + "Sum,853", "second.csv")
    waves = files.follow(files.wide[["id", "pre"]], f"--followup-data '{second}'")
    assert files.is_clean(waves) and waves.data.followup_leave_out == [16]


def test_a_row_can_be_kept(files):
    assert len(files.follow(files.csv + "P15,808,853\n", which=1).ids) == 15


def test_a_person_named_mean(files):
    assert len(files.read(files.csv + "Mean,50,66\n").ids) == 15


@pytest.mark.parametrize("ids", [range(14), [*"ABCDEFGHIJKLM", "Mean"], [*range(13), "pilot"]])
def test_a_person_at_the_rounded_mean_of_a_likert_item(files, ids):
    answers = [1, 2, 3, 4, 5, 3, 3, 2, 4, 3, 2, 4, 3, 3]
    assert len(files.read(files.wide.assign(id=ids, pre=answers, post=answers)).ids) == 14


def test_clean_cohorts_raise_no_alarm():
    random = np.random.default_rng(1)
    for size in [10, 20, 60] * 25:
        z = random.normal(size=(2, size)) + random.normal(size=size)
        counts = random.poisson(np.exp(z))
        for values in [np.round(3 + z), counts, counts * (z > 0), np.round(50 + 10 * z, 1)]:
            ordered = values[:, np.argsort(values[0])].astype(float)
            assert not summaries.find(list(ordered), ["-"] * size, np.empty(0, int))


def test_cases_added_under_a_gap(files):
    assert len(files.read(files.csv + "\nP20,40,41\nP21,66,60\nP22,57,60\n").ids) == 17
