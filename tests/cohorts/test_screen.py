import numpy as np
import pyreadstat
import pytest
from msgspec.structs import replace

from twowave.cohorts import reader, screen
from twowave.errors import Refusal


def test_labelled_codes(files):
    table = files.wide.assign(pre=[9, *[1, 2, 3, 4] * 3, 5], post=[1, 8, 3, 4, 5, 3, 2] * 2)
    scale = {1: "Never", 5: "Always", 8: "Unsure", 9: "Refused"}
    labels = {"pre": scale, "post": scale}
    pyreadstat.write_sav(table, path := files.folder / "data.sav", variable_value_labels=labels)
    waves = files.follow(path, cause="row 2: 'pre' holds 9, which the file labels 'Refused'")
    assert np.isnan([waves.baseline, waves.followup]).sum() == 3
    assert np.isnan(files.read(path, "--missing refused --keep 8").baseline[0])


@pytest.mark.parametrize(
    ("values", "labels", "found"),
    [
        (range(1, 6), {8: "En osaa sanoa", 9: "Ei vastausta"}, [8, 9]),
        (range(1, 6), {-1: "Puuttuu", 1: "Ei", 5: "Kyllä"}, [-1]),
        (range(1, 5), {1: "Never", 4: "Always", 5: "Don't know"}, [5]),
        (range(11), {0: "None", 99: "Puuttuu"}, [99]),
        (range(1, 7), {1: "Not at all", 9: "Extremely"}, []),
        (range(1, 7), {1: "Poor", 5: "Fair", 9: "Good"}, []),
        (range(1, 5), dict(enumerate("abcdefg", 1)), []),
        (range(-1, 3), {-3: "Worse", 0: "Same", 3: "Better"}, []),
        (range(18, 60), {99: "99 or older"}, []),
    ],
)
def test_which_labels_mean_no_answer(values, labels, found):
    assert screen.labelled(np.array([*values, *labels], float), labels) == found


@pytest.fixture
def single(files):
    table = files.wide.assign(pre=files.wide["pre"] / 10, post=[9.9, *files.wide["post"][1:] / 10])
    table = table.astype({"pre": "float32", "post": "float32"})
    table.to_stata(path := files.folder / "data.dta", write_index=False)
    return path


def test_32_bit_floats_are_read_as_typed(files, single):
    waves = files.read(single, "--missing 9.9")
    assert waves.data.round_floats and waves.baseline[0] == 5.2 and np.isnan(waves.followup[0])
    assert not files.read(files.wide.assign(pre=files.wide["pre"] / 7)).data.round_floats


def test_a_plan_without_the_setting_keeps_its_values_unless_it_missed_a_code(files, single):
    old = replace(files.data(single), round_floats=False)
    assert reader.read(files.folder, old).baseline[0] == float(np.float32(5.2))
    with pytest.raises(Refusal, match="`round_floats: true`"):
        reader.read(files.folder, replace(old, missing=["9.9"]))


def test_a_32_bit_code_in_a_text_file(files):
    waves = files.follow(files.csv + "x,50,99.90000153", "--missing 99.9", cause="32-bit")
    assert np.isnan(waves.followup[-1])


@pytest.mark.parametrize("found", [[-96, -95], [-13], [-1234], [-1]])
def test_a_far_negative_whole_number_stops_any_reading(files, found):
    table = files.wide.assign(post=[*found, *files.wide["post"][len(found) :]])
    with pytest.raises(Refusal, match=f"row 2: 'post' holds {found[0]}.*misread"):
        reader.read(files.folder, files.data(table))
    assert np.isnan(files.follow(table).followup).sum() == len(found)
    assert files.follow(table, which=1).followup[0] == found[0]


@pytest.mark.parametrize(
    "negative", [[-4], [-40.5], [-40, -2], [-40, -0.5], [-90, -170, -220, -310]]
)
def test_a_measure_that_can_be_negative(negative):
    assert screen.far_below(np.append(np.arange(20.0), negative)) == []


def test_small_codes_on_a_short_scale():
    scale = np.arange(200.0) % 11
    assert screen.far_below(np.append(scale, [-7, -8, -9])) == [-9, -8, -7]
    assert screen.far_below(np.append(scale, [-1, -95])) == [-95]
    assert screen.far_below(np.resize([-10.0, 0, 10], 60)) == []


def test_a_negative_code_under_a_skewed_measure():
    assert screen.far_below(np.append(np.arange(40.0) ** 3 // 50, -95)) == [-95]
    assert screen.far_below(np.append(np.arange(40) * 31.7, -95)) == [-95]


def test_ordinary_negative_values_are_seldom_taken_for_codes():
    random = np.random.default_rng(0)
    cohorts = [random.normal(2 * sd, sd, 60).round() for sd in [2, 10, 100] * 200]
    assert sum(bool(screen.far_below(values)) for values in cohorts) <= 1


@pytest.mark.parametrize("code", [-99, 999, -9, 8888])
def test_codes(files, code):
    text = files.csv + f"P15,50,{code}\n"
    assert np.isnan(files.follow(text, cause=f"row 16: 'post' holds {code}").followup[-1])
    assert files.follow(text, which=1).followup[-1] == code


def test_a_negative_code_among_wide_counts(files):
    assert "--missing -99" in files.refusal(files.wide.assign(post=[-99, *range(0, 1300, 100)]))


def test_a_column_named_baseline_hides_no_code_in_that_wave(files):
    table = files.wide.assign(pre=[-95, *files.wide["pre"][1:]], baseline=range(14))
    assert "'pre' holds -95" in files.refusal(table, columns=["baseline"])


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
