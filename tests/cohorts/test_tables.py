import csv

import pytest


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("post", "postt", "no column 'post'. Did you mean 'postt'?"),
        ("post", "post,post", "2 columns named 'post'"),
        ("P05,66", "P05,66,5", "row 7: 4 cells under 3 column names"),
        ("P05,66,", 'P05,66,"', "a quote is broken"),
    ],
)
def test_broken_tables(files, old, new, cause):
    assert cause in files.refusal(files.csv.replace(old, new))


def test_files_with_no_cases(files):
    assert "is empty" in files.refusal("")
    assert "no cases" in files.refusal("id,pre,post\n")


def test_a_row_of_units(files):
    assert files.is_clean(files.follow(files.csv.replace("\n", "\n,kg,kg\n", 1), which=1))


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("place", [1, 3])
def test_stray_quotes_that_swallow_rows(files, separator, place):
    files.wide.insert(place, "note", ["a", '"hi', "b", "c", 'tall: 70"', *["d"] * 9])
    text = files.wide.to_csv(index=False, sep=separator, quoting=csv.QUOTE_NONE, quotechar="'")
    assert len(files.follow(text, cause="row 3: a stray quote swallows the next 3").ids) == 11
    assert files.is_clean(files.read(text.replace('"', "")))


@pytest.mark.parametrize("place", [1, 3])
def test_a_note_of_several_lines_is_one_row(files, place):
    files.wide.insert(place, "note", "well, yes, no, maybe\nand, then, too, so\nthe, end")
    assert files.is_clean(files.read(files.wide))


@pytest.mark.parametrize("note", ["", "x"])
@pytest.mark.parametrize("ids", [None, range(101, 115)])
def test_row_names_with_no_column_name(files, note, ids):
    table = files.wide.assign(id=ids or files.wide["id"], note=note)
    table.insert(1, "age", 30)
    text = table.set_axis(range(1, 15)).to_csv(index_label=False)
    assert files.is_clean(files.follow(text))


def test_rows_that_end_in_a_separator(files):
    header, body = files.wide.assign(id=range(14)).to_csv(index=False).split("\n", 1)
    assert files.is_clean(files.read(header + "\n" + "".join(f"{r},\n" for r in body.split())))


def test_a_row_to_leave_out_must_be_there(files):
    assert "no data in row 99" in files.refusal(files.csv, "--leave-out 99")
