import numpy as np
import pytest

from twowave.cohorts import reader
from twowave.commands import arguments
from twowave.commands.predict import for_new_cases
from twowave.errors import Refusal
from twowave.plans.data import Data


def test_a_follow_up_that_is_yet_to_come(files):
    assert np.isnan(files.read(files.wide.assign(post=None)).followup).all()
    for waves in [
        files.follow(files.wide[["id", "pre"]], cause="no column 'post'", which=-1),
        files.follow(files.long[:14], files.as_long, cause="no wave 'post'"),
        files.read(files.wide[["id", "pre"]], "--followup-data none.csv --later"),
    ]:
        assert len(waves.ids) == 14 and np.isnan(waves.followup).all()
    assert "no such file" in files.refusal(files.csv, "--followup-data none.csv")


def test_what_was_recorded_before_the_follow_up_still_reads_it(files):
    data = files.read(files.wide[["id", "pre"]].to_csv(index=False, sep=";"), "--later").data
    files.save(files.wide.assign(post=20.25).to_csv(index=False, sep=";", decimal=","))
    assert reader.read(files.folder, data).followup[0] == 20.25


def test_a_file_may_lie_beside_the_plan(files):
    path = files.save(files.csv)
    data = Data(file="../gone/data.csv", baseline="pre", followup="post")
    assert data.paths(files.folder) == [path]
    assert reader.read(files.folder, data).ids[:2] == ["1", "2"]


def test_options_that_cannot_hold_together(files):
    assert "all three of id, wave and value" in files.refusal(files.long, "--wave time")
    assert "--followup-data" in files.refusal(files.csv, "--data other.csv")
    assert "joined by id" in files.refusal(files.csv, "--followup-data other.csv", id=None)
    assert "long layout" in files.refusal(files.csv, "--baseline a --baseline b")
    assert "same column" in files.refusal(files.csv, "--followup pre_")


def new_cases(files, plan, content, *typed, **declared):
    options = arguments.parser().parse_args(["predict", "PLAN", "FILE", *typed])
    data = for_new_cases(plan, options)
    return reader.read_new(files.save(content, "new.csv"), data, **declared)


def test_new_cases_need_only_their_baseline(files):
    table = files.wide.assign(arm="a", school=1)
    plan = files.read(table, "--where arm=a --cluster school --leave-out 3 --missing 0").data
    waves = new_cases(files, plan, "A title\nage;pre\n30;50,5\n31;0\n", columns=["age"])
    np.testing.assert_equal([waves.baseline, waves.followup], [[50.5, np.nan], [np.nan] * 2])
    assert waves.ids == ["1", "2"] and waves.columns["age"].tolist() == [30, 31]
    assert new_cases(files, plan, "id,arm,pre\nx,a,50\ny,b,60\n").ids == ["x"]
    assert new_cases(files, plan, "post\n50\n", "--baseline", "post").baseline.tolist() == [50]


@pytest.mark.parametrize(
    "content",
    ["id,time,score\nx,post,9\nx,pre,50", "time,score\npost,9\npre,50", "score\n50", "pre\n50"],
)
def test_new_cases_for_a_long_plan(files, content):
    plan = files.read(files.long, files.as_long).data
    assert new_cases(files, plan, content).baseline.tolist() == [50]


@pytest.mark.parametrize("wave", ["1986", "pre"])
def test_a_data_row_is_never_the_header(files, wave):
    plan, table = files.read(files.csv).data, files.long.replace("pre", wave)
    with pytest.raises(Refusal, match="--wave and --value"):
        new_cases(files, plan, table, "--baseline", wave)
    waves = new_cases(files, plan, table, "--baseline", wave, *files.as_long.split())
    assert waves.baseline.tolist() == files.wide["pre"].tolist()


def test_columns_may_be_named_by_years(files):
    text = "Wages,by year\n" + files.csv.replace("pre,post", "1986,1987")
    assert files.is_clean(files.read(text, "--baseline 1986 --followup 1987", id=None))
