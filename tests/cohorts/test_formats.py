"""Files as people save them give the clean file's values, or a message that names the cause."""

import csv
import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest

TABLE = pd.DataFrame(
    {
        "id": ["José", *(f"{k:03}" for k in range(2, 13))],
        "pre": [1234.5, *np.arange(11) * 1.5 + 40],
        "post": np.arange(12) ** 2 / 4 + 40,
        "note": "Zoë, said “hi”\non two lines",
    }
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)
GERMAN = TABLE.to_csv(index=False, sep=";", decimal=",")
SAVED = {
    "plain": CSV.encode(),
    "BOM and CRLF": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "cp1252": CSV.encode("cp1252"),
    "UTF-16 with tabs": TABLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "decimal commas": GERMAN.encode(),
    "grouped thousands": GERMAN.replace("1234,5", "1.234,5").encode(),
    "padded title": f"Results of 2026,,,\n,,,\n{CSV}".encode(),
    "empty rows": f"{HEADER}\n\n{BODY},,,\n\n".encode(),
    "footnote": f"{CSV}\nSource: our own survey\n".encode(),
    "header in another case": f" ID ,Pre,POST,Note\n{BODY}".encode(),
    "Qualtrics": f'{HEADER}\nId,"How, then?",Now?,\n"{{""ImportId"":""a""}}",,,\n{BODY}'.encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_text_files(files, content):
    waves = files.read(content)
    assert waves.ids == TABLE["id"].tolist()
    assert np.array_equal([waves.baseline, waves.followup], [TABLE["pre"], TABLE["post"]])


def test_the_settings_are_recorded(files):
    data = files.read(f"A title\n{GERMAN}".encode("cp1252")).data
    assert (data.encoding, data.separator, data.decimal, data.header_row) == ("cp1252", ";", ",", 2)


def test_valid_utf8_is_never_taken_for_cp1252(files):
    assert files.is_clean(files.read(files.csv.replace("post", "€"), "--followup €"))


def test_a_wrong_encoding(files):
    files.follow(CSV.encode("cp1252"), "--encoding utf-8", cause="cannot be read as utf-8")


def test_the_first_bytes_outrank_the_extension(files):
    assert files.is_clean(files.read(files.save(files.csv.replace(",", "\t"), "data.xls")))
    files.wide.to_excel(path := files.folder / "data.xlsx", index=False)
    assert files.is_clean(files.read(path.read_bytes()))
    assert "is HTML" in files.refusal(files.save(files.wide.to_html(), "data.xls"))


def test_an_essay_is_read_and_the_limit_is_put_back(files):
    before = csv.field_size_limit()
    assert files.is_clean(files.read(files.wide.assign(essay=["x" * (before + 1), *[""] * 13])))
    files.refusal(files.csv + 'x,5,"6\n')
    assert csv.field_size_limit() == before


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labelled_measures_give_numbers(files, suffix):
    write, path = getattr(pyreadstat, f"write_{suffix}"), files.folder / f"data.{suffix}"
    write(files.wide, path, variable_value_labels={"post": {55: "a label"}})
    assert files.is_clean(files.read(path))


def test_spss_files_declare_their_own_missing_values(files):
    table, path = files.wide.replace({"post": {60: -99}}), files.folder / "data.sav"
    pyreadstat.write_sav(table, path, missing_ranges={"post": [-99]})
    assert np.isnan(files.read(path).followup).tolist() == [k == 1 for k in range(14)]


def test_an_spss_file_that_misstates_its_encoding(files):
    pyreadstat.write_sav(
        files.wide, path := files.folder / "data.sav", column_labels={"pre": "Zoq"}
    )
    path.write_bytes(path.read_bytes().replace(b"Zoq", b"Z\xebq"))
    assert files.is_clean(files.follow(path, cause="Name its encoding"))


def test_a_sas_transport_file(files):
    pyreadstat.write_xport(files.long, path := files.folder / "data.xpt")
    assert files.is_clean(files.read(path, files.as_long))


@pytest.mark.parametrize("suffix", ["xlsx", "sav", "dta", "xpt", "sas7bdat"])
def test_a_damaged_file(files, suffix):
    path = files.save(b"PK\x03\x04" + CSV.encode(), f"data.{suffix}")
    assert "cannot be read as" in files.refusal(path)


def test_a_file_past_the_limit(files):
    with (path := files.folder / "data.csv").open("wb") as file:
        file.truncate(600_000_000)
    assert "600 MB is past the limit of 500 MB" in files.refusal(path)


def test_a_transport_file_that_is_cut_short(files):
    pyreadstat.write_xport(files.wide, path := files.folder / "data.xpt")
    whole = path.read_bytes()
    for lost in [1, 19, 80, 100, 160]:
        assert "cut short" in files.refusal(files.save(whole[:-lost], "data.xpt"))


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_other_files_that_are_cut_short(files, suffix):
    getattr(pyreadstat, f"write_{suffix}")(files.wide, path := files.folder / f"data.{suffix}")
    assert "cannot be read as" in files.refusal(files.save(path.read_bytes()[:-120], path.name))


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_with_two_tables(files, version):
    path = files.folder / "data.xpt"
    pyreadstat.write_xport(files.wide, path, file_format_version=version)
    assert files.is_clean(files.read(path))
    path.write_bytes(path.read_bytes() + path.read_bytes()[240:])
    assert "two tables" in files.refusal(path)


@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_columnar_files(files, monkeypatch, kind):
    table = TABLE.assign(post=TABLE["post"].mask(TABLE.index == 2) / 7).set_index("id")
    getattr(table, f"to_{kind}")(path := files.folder / f"data.{kind}")
    waves = files.read(path)
    assert waves.ids == TABLE["id"].tolist()
    np.testing.assert_equal(waves.followup, table["post"].to_numpy())
    assert "cannot be read as" in files.refusal(files.save(path.read_bytes()[:-50], "cut"))
    monkeypatch.setattr(pd, f"read_{kind}", lambda _: __import__("no_such_engine"))
    assert "save it as CSV" in files.refusal(path)


def test_compressed_text(files):
    packed = gzip.compress(files.csv.encode("utf-16"))
    assert files.is_clean(files.read(files.save(packed, "data.csv.gz")))
    assert "gzip" in files.refusal(files.save(packed[:-9], "data.csv.gz"))


@pytest.mark.parametrize(("suffix", "name"), [("rds", "R data"), ("RDA", "R d"), ("xz", "archive")])
def test_a_format_that_is_not_read_is_named(files, suffix, name):
    message = files.refusal(files.save(gzip.compress(b"X\n\0\0\0\3"), f"data.{suffix}"))
    assert name in message and "CSV" in message and "encoding" not in message


def test_columns_parted_by_spaces(files):
    aligned = files.wide.to_string(index=False)
    quoted = files.wide.to_csv(index=False, sep=" ", quoting=csv.QUOTE_NONNUMERIC)
    for text in (aligned, quoted):
        assert files.is_clean(files.follow(text, cause="spaces"))
    assert "row 3: 2 cells" in files.refusal(aligned.replace("61", "  "), "--separator ' '")
