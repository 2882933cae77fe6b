import numpy as np
import pandas as pd
import pytest

import infocore as ic
from infocore.io import text as text_reader
from infocore.runs.options import ChoiceNeeded
from infocore.runs.reading import left_out_of
from tests.io.samples import assert_same, read, saved, table

TRUTH = table()
CSV = TRUTH.to_csv()
HEADER, BODY = CSV.split("\n", 1)
SPACED = TRUTH.to_csv(sep=" ")

SAVED = {
    "semicolons and decimal commas": TRUTH.to_csv(sep=";", decimal=","),
    "tabs and decimal commas": TRUTH.to_csv(sep="\t", decimal=","),
    "spaces and decimal commas": TRUTH.to_csv(sep=" ", decimal=","),
    "quoted decimal commas": TRUTH.to_csv(decimal=","),
    "bars": TRUTH.to_csv(sep="|"),
    "aligned": TRUTH.reset_index().to_string(index=False),
    "padded": CSV.replace(",", " , "),
    "all quoted": TRUTH.to_csv(quoting=1),
    "windows lines": CSV.replace("\n", "\r\n"),
    "mac lines": CSV.replace("\n", "\r"),
    "double spaced": CSV.replace("\n", "\n\n"),
    "trailing separators": CSV.replace("\n", ",\n"),
    "title": 'Leaf "River, 2001\n\n' + CSV,
    "padded title": "Leaf River,,,\n,,,\nArea,1944,,\n" + CSV,
    "title of as many words": "Leaf River daily data\n" + SPACED,
    "bare numbers": "44.82\n133\n587675987\n" + SPACED,
    "comments": "# a, b, c, d, e\n" + CSV.replace("2001-02-01", "# moved, a, b, c, d, e\n2001-02-01"),
    "commented header": "# made by a model\n# " + SPACED,
    "column formats": f"{HEADER}\n20d,14n,14n,14n\n{BODY}",
    "logger": f"TOA5,site,CR1000,1,os,prog\n{HEADER}\nTS,mm,m3/s,Deg C\n,Tot,Avg,Smp\n{BODY}",
    "unknown units": f"{HEADER}\n,NTU,uS,ppb\n{BODY}",
    "groups above": f"when,water,,air\n{CSV}",
    "rule": SPACED.replace("temp\n", "temp\n---------- ---- ---- ----\n"),
    "footer": CSV + "Total,1,2,3\nEnd of data\n",
    "header again": CSV.replace("2001-02-01", f"{HEADER}\n2001-02-01"),
    "row numbers": TRUTH.reset_index().to_csv(),
    "row names of R": "date rain flow temp\n" + TRUTH.reset_index().to_csv(sep=" ", header=False),
    "text flags": TRUTH.assign(code=["A", "A:e", "P"] * 20).to_csv(),
    "typographic minus": CSV.replace(",-", ",−"),
    "fortran exponents": TRUTH.to_csv(float_format="%.6E").replace("E", "D"),
    "long": TRUTH.melt(ignore_index=False).to_csv(),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_table_is_the_same_however_it_is_saved(tmp_path, kind):
    assert_same(read(tmp_path, SAVED[kind]), TRUTH)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_keep_names(tmp_path, encoding):
    truth = TRUTH.rename(columns={"flow": "Débit (m³/s)", "temp": "T [°C]"})
    run = ic.read_run(saved(tmp_path, truth.to_csv(sep=";"), encoding=encoding))
    assert_same(run, truth)
    assert [run[name].units for name in run] == ["", "m³/s", "°C"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_its_head_and_a_chunk(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(text_reader, "HEAD_BYTES", 600)
    monkeypatch.setattr("infocore.io.text_body.BLOCK_CHARACTERS", 300)
    text = TRUTH.assign(note="é€é").to_csv().replace("2001-03-10", "2001-03-10T00:00") + "End\n"
    assert_same(ic.read_run(saved(tmp_path, text, encoding=encoding)), TRUTH)


def test_units_in_a_row_or_in_spaced_names(tmp_path):
    run = read(tmp_path, f"{HEADER}\n-,[mm],m3 s-1,degC\n{BODY}")
    assert [run[name].units for name in run] == ["mm", "m3 s-1", "degC"]
    run = read(tmp_path, SPACED.replace("rain", "rain [mm d-1]"))
    assert run["rain [mm d-1]"].units == "mm d-1"


def test_names_that_are_numbers_or_look_like_units(tmp_path):
    for names in (["1022500", "1031500", "1047000"], ["H", "G", "L"]):
        truth = TRUTH.set_axis(names, axis=1)
        assert_same(read(tmp_path, "A title\n" + truth.to_csv()), truth)


def test_separators_left_out_after_the_last_value(tmp_path):
    truth = TRUTH.assign(temp=TRUTH.temp.where(np.arange(60) % 3 > 0))
    assert_same(read(tmp_path, truth.to_csv().replace(",\n", "\n")), truth)


def test_no_header(tmp_path):
    assert_same(read(tmp_path, BODY), TRUTH.set_axis(["column 2", "column 3", "column 4"], axis=1))


@pytest.mark.parametrize(
    "gap",
    [
        "",
        "NA",
        "n.a.",
        "--",
        "—",
        "#N/A",
        "#DIV/0!",
        "****",
        "Ice",
        "-9999",
        "-999.9",
        "-99",
        "9999",
        "9.96921e36",
    ],
)
def test_gaps(tmp_path, gap):
    truth = TRUTH.copy()
    truth.iloc[[0, 1, 30], 0] = truth.iloc[[0, 59], 1] = np.nan
    assert_same(read(tmp_path, truth.to_csv(na_rep=gap)), truth)


def test_a_possible_gap_code_among_like_values_is_a_value(tmp_path):
    truth = TRUTH.assign(temp=np.linspace(-99, 400, 60)[::-1], flow=np.linspace(999, 3, 60))
    assert_same(read(tmp_path, truth.to_csv()), truth)
    assert read(tmp_path, truth.to_csv(), gaps=[400])["temp"][0].isnull()


def test_rows_without_time_keep_their_places(tmp_path):
    run = read(tmp_path, "a,b\n1,5\nNA,NA\n\n3,2\n,\n2,8\nTotal,15\n")
    np.testing.assert_array_equal(run["a"], [1, np.nan, 3, np.nan, 2])
    assert list(run["time"]) == [0, 1, 2, 3, 4]
    assert "No time column" in run.notes
    np.testing.assert_array_equal(read(tmp_path, "a\n4\n\n3\n7\n")["a"], [4, np.nan, 3, 7])


def test_a_comma_that_may_group_thousands_is_asked_about(tmp_path):
    text = "date;flow\n2001-01-01;1,234\n2001-01-02;2,500\n2001-01-03;987\n"
    with pytest.raises(ChoiceNeeded, match="--decimal") as asked:
        read(tmp_path, text)
    firsts = [read(tmp_path, text, **choice)["flow"][0] for choice in asked.value.choices.values()]
    assert firsts == [1.234, 1234]
    assert read(tmp_path, text + "2001-01-04;1.001,5\n")["flow"].values.tolist() == [1.234, 2.5, 987, 1001.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "no table of numbers"),
        ("%PDF-1.7 1 2 3", "PDF"),
        ("<html>404</html>", "web page"),
        ("\0\1\2\3" * 50, "is not text"),
        (CSV[:-12], "cut short in its last line, 61"),
        (CSV.replace("2001-02-01,", "2001-02-01,1,"), "line 14"),
        (CSV.replace("2001-02-01,", "2001-02-01,1.2."), r"rain \(line 14\)"),
        (CSV.replace("2001-02-01", "2001-02-31"), r"'2001-02-31' in date \(line 14\)"),
        (CSV.replace("2001-01-20", "2001-01-2x"), r"line 2\)"),
        (CSV.replace("2001-02-01", ""), r"line 14"),
        (CSV.replace(f"2001-02-01,{TRUTH.rain['2001-02-01']},", "2001-02-01,"), "3 cells on line 14"),
        (SPACED.replace("rain", "daily rain"), "5 names above 4 columns"),
        (CSV.replace(".", ","), "cells on line 2"),
        (TRUTH.assign(rain=TRUTH.rain.astype(str) + " mm").to_csv(), "Leave only the number"),
        (
            TRUTH.assign(rain=TRUTH.rain.mask(TRUTH.index == "2001-02-01")).to_csv(sep=" "),
            "3 cells on line 14",
        ),
        (f"{HEADER}\n2001-01-01,1,2,3\n", "only one time step"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_files_get_a_one_line_cause(tmp_path, text, message):
    with pytest.raises(ic.InputError, match=message) as error:
        read(tmp_path, text)
    assert "run.csv" in str(error.value)
    assert "\n" not in str(error.value)


def test_several_sites_need_a_choice(tmp_path):
    other = table(seed=1)
    text = pd.concat([TRUTH.assign(river="007"), other.assign(river="012")]).to_csv()
    with pytest.raises(ChoiceNeeded, match="--select river=7") as asked:
        read(tmp_path, text)
    assert_same(read(tmp_path, text, **asked.value.choices["12"]), other)
    assert_same(read(tmp_path, text, select={"river": "007"}), TRUTH)
    with pytest.raises(ChoiceNeeded, match="station"):
        read(tmp_path, TRUTH.assign(station=["A"] * 30 + ["B"] * 30).to_csv())


def test_quality_flags_are_left_out_and_mask_on_request(tmp_path):
    flags, codes = np.arange(60) % 3, ["A", "P"] * 30
    text = TRUTH.assign(flow_QC=flags, temp_cd=codes).to_csv()
    run = read(tmp_path, text)
    assert_same(run, TRUTH)
    assert left_out_of(run)["flow_QC"] == "the quality flag of flow"
    masked = TRUTH.assign(flow=TRUTH.flow.where(flags <= 1), temp=TRUTH.temp.where(np.array(codes) == "A"))
    assert_same(read(tmp_path, text, quality={"flow": "flow_QC <= 1", "temp": "== A"}), masked)


def test_a_running_total_becomes_amounts(tmp_path):
    total = np.concatenate([TRUTH.rain[:40].cumsum(), TRUTH.rain[40:].cumsum()])
    run = read(tmp_path, TRUTH.assign(rain=total).to_csv(), accumulated=["rain"])
    np.testing.assert_array_equal(run["rain"], TRUTH.rain.mask(np.isin(np.arange(60), [0, 40])))
    assert "--accumulated" in read(tmp_path, TRUTH.assign(rain=TRUTH.rain.cumsum()).to_csv()).notes


@pytest.mark.parametrize("spin_up", [31, "31D", "1month", "2001-02-20"])
def test_spin_up(tmp_path, spin_up):
    assert_same(read(tmp_path, CSV, spin_up=spin_up), TRUTH[31:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"renam": {}}, "Did you mean 'rename'"),
        ({"rename": {"flw": "q"}}, "Did you mean 'flow'"),
        ({"variables": ["flw"]}, "Did you mean 'flow'"),
        ({"rename": {"flow": "q", "rain": "q"}}, "a name of its own"),
        ({"repeats": "all"}, "one of 'first'"),
        ({"time_format": "dmY"}, "time_format cannot"),
        ({"spin_up": 400}, "Shorten"),
        ({"encoding": "klingon"}, "klingon"),
    ],
)
def test_wrong_options_are_refused(tmp_path, options, message):
    with pytest.raises(ic.InputError, match=message):
        read(tmp_path, CSV, **options)
