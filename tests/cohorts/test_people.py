import numpy as np
import pandas as pd
import pytest


def test_other_waves_are_ignored(files):
    other = files.long[:14].assign(time="mid", score="?")
    table = pd.concat([files.long.replace({"post": "Post"}), other])
    assert files.is_clean(waves := files.read(table, files.as_long))
    assert waves.flow.other_waves == 14


def test_a_row_with_no_value_is_no_repeat(files):
    table = pd.concat([files.long[:3].assign(score=None), files.long])
    assert files.is_clean(files.read(table, files.as_long))
    fields = pd.concat([files.wide.assign(post=None), files.wide.assign(pre=None)])
    assert files.is_clean(waves := files.read(fields))
    assert waves.where("followup", 0).endswith("row 16: 'post'")


def test_repeats(files):
    cause = "id 'P01' is repeated, in rows 3 and 16"
    assert files.is_clean(files.follow(files.csv + "P01,55,66\n", cause=cause, which=-1))
    table = pd.concat([files.long, files.long[1:2]])
    assert "'P01' at wave 'pre' is repeated" in files.refusal(table, files.as_long)


def test_a_value_needs_its_id(files):
    assert files.is_clean(files.follow(files.csv + ",55,66\n", cause="row 16: 'id' is blank"))


def test_visits_with_no_label_are_counted(files):
    text = files.long.to_csv(index=False) + "P01,,50\nP01,,51\nP07,,n.d.\n"
    assert files.is_clean(waves := files.read(text, files.as_long))
    assert waves.flow.other_waves == 3


@pytest.mark.parametrize("kinds", [(int, float), (float, int)])
def test_ids_that_one_file_writes_as_floats(files, kinds):
    first, second = (files.wide.assign(id=np.arange(101, 115, dtype=kind)) for kind in kinds)
    second = files.save(second[["id", "post"]][::-1], "second.csv")
    waves = files.read(first[["id", "pre"]], f"--followup-data '{second}'")
    assert files.is_clean(waves) and waves.ids[0] == str(kinds[0](101))


def test_an_id_with_another_name_in_the_second_file(files):
    later = files.wide[["id", "post"]][::-1].rename(columns={"id": "person"})
    options = f"--followup-data '{files.save(later, 'second.csv')}'"
    waves = files.read(files.wide[["id", "pre"]], f"{options} --followup-id person")
    assert files.is_clean(waves) and (waves.data.id, waves.data.followup_id) == ("id", "person")


def test_an_id_that_means_no_id(files):
    table = files.long.replace({"P03": "NA"})
    assert files.is_clean(files.follow(table, files.as_long, cause="row 5: 'id' is 'NA'"))
    assert files.is_clean(files.read(files.wide.replace({"P03": "NA"})))


@pytest.mark.parametrize(("one", "other"), [("07", "7"), ("7", "7.0"), ("é", "É"), ("Q-1", "q01")])
def test_ids_spelt_in_two_ways(files, one, other):
    files.long.loc[[0, 14], "id"] = [one, other]
    assert len(files.follow(files.long, files.as_long, cause="the same id?").ids) == 15


def test_two_files_saved_in_two_ways(files):
    later = files.wide[["id", "post"]][::-1].rename(columns={"post": "pre"})
    second = files.save("Wave 2\n" + later.to_csv(index=False, sep=";"), "second.csv")
    waves = files.read(files.wide[["id", "pre"]], f"--followup pre --followup-data '{second}'")
    assert files.is_clean(waves) and waves.where("followup", 0) == f"{second}, row 16: 'pre'"
    assert (waves.data.followup_separator, waves.data.followup_header_row) == (";", 2)


def test_two_files_in_two_units(files):
    second = files.save(files.wide.assign(post=files.wide["post"].map("{}%".format)), "second.csv")
    assert "one unit" in files.refusal(files.csv, f"--followup-data '{second}'")


def test_two_sheets(files):
    with pd.ExcelWriter(path := files.folder / "data.xlsx") as book:
        for wave in ["pre", "post"]:
            files.wide[["id", wave]].to_excel(book, sheet_name=wave, index=False)
    assert "--followup-data" in files.refusal(path)
    assert files.is_clean(files.read(path, f"--followup-data '{path}'"))
    assert files.is_clean(files.read(path, "--followup-sheet post"))
    assert "for both waves" in files.refusal(path, "--followup-sheet pre")


def test_a_filter_in_one_file_holds_for_the_other(files):
    second = files.save(files.wide[["id", "post"]], "second.csv")
    first = files.wide[["id", "pre"]].assign(arm=[1, 2] * 7)
    waves = files.read(first, f"--followup-data '{second}' --where arm=2")
    assert (len(waves.ids), waves.flow.filtered) == (7, 14) and not np.isnan(waves.followup).any()
