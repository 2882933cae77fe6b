"""Whatever a file holds, reading gives a regular run or a one-line InputError."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import infocore as ic
from tests.io.samples import assert_same, read, table

pytestmark = pytest.mark.filterwarnings("error")
NAMES = [
    "date",
    "time",
    "year",
    "month",
    "day",
    "doy",
    "hour",
    "q",
    "q_qc",
    "site",
    "",
    "T [K]",
    "value",
    "var",
]
CELLS = st.one_of(
    st.sampled_from(["", "NA", "-9999", "1,5", "1e400", "12:30", "24:00", "Jan", '"', "#", "20010230", "200101"]),
    st.sampled_from(["2001-02-30", "01/02/03", "13/13/2001", "0000-01-01", "9999-12-31 23:59+14:00", "1 Jan 01"]),
    st.integers(-5, 2100).map(str),
    st.floats().map(str),
    st.datetimes().map(str),
    st.text(max_size=5),
)
EXAMPLES = 200


def assert_run_or_cause(folder, text):
    try:
        run = read(folder, text)
    except ic.InputError as error:
        assert "run.csv" in str(error)
        assert "\n" not in str(error)
    else:
        assert run.indexes["time"].is_monotonic_increasing
        assert run.indexes["time"].is_unique
        assert all(series.dtype == np.float64 and not np.isinf(series).any() for series in run.values())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@settings(max_examples=EXAMPLES)
@given(st.data(), st.lists(st.sampled_from(NAMES), min_size=1, max_size=4), st.sampled_from(",;\t "))
def test_any_cells(folder, data, names, separator):
    rows = data.draw(st.lists(st.lists(CELLS, min_size=len(names), max_size=len(names)), max_size=6))
    assert_run_or_cause(folder, "\n".join(map(separator.join, [names, *rows])))


@settings(max_examples=EXAMPLES)
@given(
    st.sampled_from(["%Y-%m-%d %H:%M", "%d.%m.%y", "%Y%m%d", "%Y,%m,%d", "%Y,%j"]),
    st.lists(st.tuples(st.integers(0, 500), st.integers(0, 12), CELLS), min_size=1, max_size=3),
)
def test_any_damage(folder, form, edits):
    header = {"%Y,%m,%d": "year,month,day", "%Y,%j": "year,doy"}.get(form, "date")
    text = table(16).to_csv(date_format=form).replace('"', "").replace("date", header)
    for at, length, cell in edits:
        text = text[:at] + cell + text[at + length :]
    assert_run_or_cause(folder, text)


@given(
    st.dates(pd.Timestamp("1850").date(), pd.Timestamp("2200").date()),
    st.sampled_from(["15min", "3h", "D", "8D", "MS"]),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%Y%m%d%H%M", "%d.%m.%Y %H:%M", "%d %b %Y %I:%M %p"]),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
)
def test_what_is_written_is_read(folder, start, step, form, marks):
    truth = table(30, step, start)
    text = truth.to_csv(date_format=form, sep=marks[0], decimal=marks[1])
    assert_same(read(folder, text, day_first=True), truth)
