import pandas as pd
import pyreadstat


def test_waves_may_be_numbers(files):
    table = files.long.replace({"pre": "2024.0", "post": "2025.0"})
    assert files.is_clean(files.read(table, f"{files.as_long} --baseline 2024 --followup 2025"))


def test_waves_and_filters_go_by_label_or_by_number(files):
    table, path = files.long.assign(time=[1] * 14 + [2] * 14, arm=1), files.folder / "data.sav"
    labels = {"time": {1: "pre", 2: "post"}, "arm": {1: "Drug"}}
    pyreadstat.write_sav(table, path, variable_value_labels=labels)
    assert files.is_clean(files.read(path, f"{files.as_long} --where arm=drug"))
    assert files.is_clean(files.read(path, f"{files.as_long} --baseline 1 --followup 2"))


def test_several_labels_for_one_wave(files):
    table = files.long.assign(time=files.long["time"] + (["_a"] * 10 + ["_b"] * 4) * 2)
    one = f"{files.as_long} --baseline pre_a --followup post_a"
    assert files.read(table, one).flow.no_wave == 4
    assert files.is_clean(files.read(table, f"{one} --baseline pre_b --followup post_b"))
    assert "no wave 'pre_c'" in files.refusal(table, f"{one} --baseline pre_c")


def test_misspelt_waves(files):
    assert "mean 'posttest'?" in files.refusal(
        files.long.replace("post", "posttest"), files.as_long
    )
    files.long.loc[0, "time"] = "pre."
    assert "row 2: 'time' is 'pre.'" in files.refusal(files.long, files.as_long)
    assert files.is_clean(files.read(files.long, f"{files.as_long} --baseline pre --baseline pre."))


def test_where(files):
    table = pd.concat([files.long.assign(test="KG"), files.long.assign(test="BP", score="120/80")])
    assert files.is_clean(files.read(table, f"{files.as_long} --where test=KG"))
    assert "It holds KG, BP" in files.refusal(table, f"{files.as_long} --where test=x")
    assert "Did you mean 'test'" in files.refusal(table, f"{files.as_long} --where tesst=KG")


def test_where_on_a_column_that_is_recorded_once(files):
    table = files.long.assign(arm=["a", "b"] * 7 + [""] * 14)
    waves = files.read(table, f"{files.as_long} --where arm=a")
    assert waves.followup.tolist() == files.wide["post"][::2].tolist()


def test_where_on_a_flag_and_on_a_blank(files):
    table = pd.concat([files.long.assign(flag="Y"), files.long[20:].assign(flag="", score=1)])
    assert files.is_clean(files.read(table, f"{files.as_long} --where flag=Y"))
    table["flag"] = table["flag"].map({"Y": "", "": "LOCF"})
    assert files.is_clean(files.read(table, f"{files.as_long} --where flag="))
