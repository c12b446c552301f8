import numpy as np
import pytest

from twowave.cohorts import reader
from twowave.errors import Refusal

THOUSANDS = "id;pre;post\n" + "".join(f"{k};1.{200 + k};{900 + k}\n" for k in range(12))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("x,about 5,3", "row 16: 'pre' holds 'about 5', which is not a number"),
        ("x,1e999,3", "row 16: 'pre' is past the limit"),
        ("x,50,inf", "row 16: 'post' holds 'inf'"),
        ("x,1_0,3", "'1_0', which is not a number"),
        ('x,"50,5",3.25', "the decimal mark elsewhere"),
    ],
)
def test_cells_that_are_no_number(files, row, cause):
    assert cause in files.refusal(files.csv + row)


def test_text_is_declared_missing_or_its_row_left_out(files):
    assert np.isnan(files.follow(files.csv + "x,50,won't say").followup[-1])
    assert files.is_clean(files.follow(files.csv + "x,50,won't say", which=1))


@pytest.mark.parametrize("cell", ["<5", "> 200", "≤0.1", "<LOD", "BLQ"])
def test_a_detection_limit_is_never_advised_away(files, cell):
    message = files.refusal(files.csv + f"x,{cell},50")
    assert "detection limit" in message and "--missing" not in message


def test_an_ambiguous_mark(files):
    assert files.follow(THOUSANDS, cause="'1.200', which may be 1.2 or 1200").baseline[0] == 1.2
    assert files.read(THOUSANDS, "--decimal ,").baseline[0] == 1200


def test_no_mark_is_recorded_until_a_cell_shows_one(files):
    assert files.read(files.csv).data.decimal is None
    halves = (files.csv + "x,50,").replace(",", ";") + "60,25"
    assert files.follow(halves, "--decimal .", cause="is set to '.'").followup[-1] == 60.25


@pytest.mark.parametrize(("form", "unit"), [("{} kg", "kg"), ("{}%", "%"), ("${}", "$")])
def test_a_unit_on_every_value(files, form, unit):
    table = files.wide.assign(**{c: files.wide[c].map(form.format) for c in ["pre", "post"]})
    waves = files.read(table)
    assert files.is_clean(waves) and waves.data.value_unit == unit


def test_a_unit_on_some_values(files):
    assert files.is_clean(files.follow(files.csv.replace(",52,", ",52 kg,"), cause="not every"))
    table = files.wide.assign(pre=files.wide["pre"].map("{} kg".format), post="120 lb")
    assert "one unit" in files.refusal(table)


@pytest.mark.parametrize("options", ["", "--decimal ,"])
def test_two_ticked_answers(files, options):
    table = files.wide.assign(pre=["1,3", *[1, 2, 3, 4] * 3, "2,4"], post=[1, 2, 3, 4, 5, 3, 2] * 2)
    assert np.isnan(files.follow(table, options, cause="two ticked").baseline).sum() == 2
    assert files.follow(table, options, which=1).baseline[0] == 1.3


def test_half_points_between_semicolons(files):
    table = files.wide.assign(pre=["1,5", *[1, 2, 3, 4] * 3, "2,5"], post=[1, 2, 3, 4, 5, 3, 2] * 2)
    assert files.read(table.to_csv(index=False, sep=";")).baseline[0] == 1.5


def answered(files, words):
    """A table whose waves hold these words, and each cell's place among them."""
    places = np.random.default_rng(len(words)).permuted([np.arange(14) % len(words)] * 2, axis=1)
    pre, post = np.array(words, object)[places]
    return files.wide.assign(pre=pre, post=post), places


@pytest.mark.parametrize("words", [("No", "Yes"), ("no", "YES"), (False, True), ("n", "y")])
@pytest.mark.parametrize("layout", ["wide", "long", "workbook"])
def test_yes_and_no(files, words, layout):
    table, places = answered(files, words)
    if layout == "long":
        table = table.melt("id", ["pre", "post"], "time", "score")
    if layout == "workbook":
        table.to_excel(table := files.folder / "data.xlsx", index=False)
    waves = files.read(table, files.as_long if layout == "long" else "")
    np.testing.assert_equal([waves.baseline, waves.followup], places)
    assert [waves.answers[k].lower() for k in (0, 1)] == [str(word).lower() for word in words]


def test_yes_and_no_when_the_outcomes_come_later(files):
    table, places = answered(files, ["No", "Yes"])
    data = files.read(table.assign(pre="No", post=None)).data
    files.save(table)
    assert reader.read(files.folder, data).followup.tolist() == places[1].tolist()
    files.save(table.assign(post=places[1] + 1))
    with pytest.raises(Refusal, match="holds 2, but the answers are"):
        reader.read(files.folder, data)


@pytest.mark.parametrize(
    "words",
    [
        ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
        ["never", "sometimes", "always"],
        ["1 - Not at all", "2", "3", "4", "5 - Very much"],
        ["Low (1)", "2 = Middling", "3: High"],
    ],
)
def test_answers_in_words_come_with_a_ready_option(files, words):
    table, places = answered(files, words)
    assert "--missing" not in files.refusal(table)
    waves = files.follow(table, cause="an answer in words")
    np.testing.assert_equal([waves.baseline, waves.followup], places + 1)
    assert waves.answers[1] == words[0]


def test_no_order_is_guessed_for_unknown_words(files):
    table, places = answered(files, ["bien", "mal", "a=b"])
    assert "--answer a=b=NUMBER --answer bien=NUMBER --answer mal=NUMBER" in files.refusal(table)
    waves = files.read(table, "--answer Bien=0 --answer mal=1 --answer a=b=2")
    assert waves.followup.tolist() == places[1].tolist()


def test_a_word_for_no_answer_is_kept_off_the_scale(files):
    table, _ = answered(files, ["1 - Low", "2", "3 - High"])
    table.loc[13, "post"] = "9 - Refused"
    assert "Refused" not in files.refusal(table)
    waves = files.follow(table, "--answer '1 - Low=1' --answer '3 - High=3'", cause="Refused")
    assert np.isnan(waves.followup[13])


@pytest.mark.parametrize("word", ["none", "9 - Refused"])
def test_a_word_that_fills_much_of_a_column_is_not_advised_away(files, word):
    message = files.refusal(files.wide.assign(post=[word] * 4 + [*range(10)]))
    assert "--missing" not in message and f"{word}=NUMBER" in message


@pytest.mark.parametrize("form", ["{} / 100", "{}/100", "{} out of 100"])
def test_scores_out_of_a_total(files, form):
    table = files.wide.assign(**{c: files.wide[c].map(form.format) for c in ["pre", "post"]})
    assert files.is_clean(files.read(table))
    table.loc[3, "post"] = "7 / 10"
    assert "one unit" in files.refusal(table)
