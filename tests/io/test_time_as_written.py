import numpy as np
import pandas as pd
import pytest
import xarray as xr

import infocore as ic
from infocore.runs.options import ChoiceNeeded
from tests.io.samples import assert_same, read, table

DAILY = table(400, start="1999-06-20")
HALF_HOURLY = table(1500, "30min", "1999-12-20")


def with_time(truth, header=True, sep=",", **columns):
    """`truth` as text, with time columns given as formats or as functions of the index."""
    index = truth.index
    times = {name: index.strftime(how) if isinstance(how, str) else how(index) for name, how in columns.items()}
    return pd.concat([pd.DataFrame(times, index), truth], axis=1).to_csv(index=False, header=header, sep=sep)


def days_since(origin, plus=0):
    return lambda index: np.round((index - pd.Timestamp(origin)) / pd.Timedelta(days=1) + plus, 5)


@pytest.mark.parametrize(
    "columns",
    [
        *({"date": form} for form in ("%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%Y/%m/%d", "%Y%m%d", "%y%m%d", "%Y%j")),
        *({"date": form} for form in ("%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y-%m-%dT00:00:00+09:00")),
        {"when": "%Y%m%d"},
        {"YR": "%Y", "MNTH": "%m", "DY": "%d"},
        {"day": "%d", "month": "%b", "year": "%Y"},
        {"Year": "%Y", "DOY": "%j"},
        {"date": days_since("1899-12-30")},
        {"time": days_since("1970-01-01", 719_529)},
        {"days since 1990-01-01": days_since("1990-01-01")},
        {"time": days_since("1999-06-20"), "date": "%Y-%m-%d", "hour": "%H:%M:%S"},
    ],
    ids=" ".join,
)
def test_dates(tmp_path, columns):
    assert_same(read(tmp_path, with_time(DAILY, **columns)), DAILY)


@pytest.mark.parametrize(
    "columns",
    [
        *({"time": form} for form in ("%Y%m%d%H%M", "%m/%d/%Y %I:%M %p", "%Y-%m-%d_%H:%M:%S", "%Y%m%dT%H%M%SZ")),
        {
            "TIMESTAMP_END": lambda index: (index + index.freq).strftime("%Y%m%d%H%M"),
            "TIMESTAMP_START": "%Y%m%d%H%M",
        },
        {"date": "%d.%m.%Y", "clock": "%H:%M"},
        {"date": "%Y%m%d", "time": "%H%M"},
        {"yyyy": "%Y", "mm": "%m", "dd": "%d", "hh": "%H", "min": "%M"},
        {"Year": "%Y", "DoY": "%j", "Hour": lambda index: index.hour + index.minute / 60},
        {
            "year": "%Y",
            "doy": lambda index: np.round(index.day_of_year + index.hour / 24 + index.minute / 1440, 3),
        },
        {"date": days_since("1899-12-30")},
        {"timestamp": lambda index: index.as_unit("s").astype("int64")},
        {"time": lambda index: index + pd.to_timedelta(np.random.default_rng(0).uniform(-0.9, 0.9, 1500), "s")},
    ],
    ids=" ".join,
)
def test_times_of_day(tmp_path, columns):
    assert_same(read(tmp_path, with_time(HALF_HOURLY, **columns)), HALF_HOURLY)


@pytest.mark.parametrize(
    ("truth", "forms"),
    [
        (DAILY, ["1022500", "%Y", "%m", "%d"]),
        (DAILY, ["%d", "%m", "%Y"]),
        (DAILY, ["%Y", "%j"]),
        (DAILY, ["%Y%m%d"]),
        (HALF_HOURLY, ["%Y", "%m", "%d", "%H", "%M"]),
        (HALF_HOURLY, ["%Y-%m-%d", "%H:%M"]),
    ],
)
def test_time_is_found_without_a_header(tmp_path, truth, forms):
    run = read(tmp_path, with_time(truth, header=False, sep=" ", **{form: form for form in forms}))
    assert list(run.indexes["time"]) == list(truth.index)
    np.testing.assert_array_equal(run[f"column {len(forms) + 1}"], truth.rain)


def test_a_space_inside_the_stamps_of_a_spaced_table(tmp_path):
    assert_same(read(tmp_path, HALF_HOURLY.to_csv(sep=" ").replace('"', "")), HALF_HOURLY)


def test_variables_with_names_of_time_are_kept(tmp_path):
    truth = DAILY.set_axis(["H", "min", "second"], axis=1)
    assert_same(read(tmp_path, with_time(truth, year="%Y", month="%m", day="%d")), truth)


def test_time_columns_can_be_named(tmp_path):
    text = with_time(HALF_HOURLY, c="%H%M", a="%Y", b="%j")
    assert_same(read(tmp_path, text, time=["a", "b", "c"]), HALF_HOURLY)
    assert_same(read(tmp_path, with_time(DAILY, x="%j of %Y"), time="x", time_format="%j of %Y"), DAILY)


def test_day_and_month_that_cannot_be_told_apart(tmp_path):
    text = with_time(table(12, start="2001-01-01"), date="%d/%m/%Y")
    with pytest.raises(ChoiceNeeded, match=r"01/01/2001.*--day-first") as asked:
        read(tmp_path, text)
    assert_same(read(tmp_path, text, **asked.value.choices["Day first"]), table(12, start="2001-01-01"))
    assert_same(read(tmp_path, text, **asked.value.choices["Month first"]), table(12, "MS", "2001-01-01"))


@pytest.mark.parametrize("form", ["%Y-%m", "%Y%m", "%b %Y", "%d/%m/%Y", "%m/%d/%Y"])
def test_months(tmp_path, form):
    truth = table(40, "MS", "2001-03-01")
    assert_same(read(tmp_path, with_time(truth, date=form)), truth)


@pytest.mark.parametrize("step", ["D", "30min", "ME", "YS", "7D", "30D"])
def test_skipped_unsorted_and_doubled_rows(tmp_path, step):
    truth = table(50, step)
    rows = np.random.default_rng(0).permutation([*range(10), 9, *range(13, 50)])
    text = truth.iloc[rows].to_csv()
    truth.iloc[10:13] = np.nan
    assert_same(read(tmp_path, text), truth)


def test_most_steps_may_be_skipped(tmp_path):
    kept = np.arange(400) % 7 % 2 == 0
    truth = DAILY.where(pd.Series(kept, DAILY.index), axis=0)
    assert_same(read(tmp_path, DAILY[kept].to_csv()), truth)


def test_a_time_that_repeats_with_other_values(tmp_path):
    text = "date,q\n2001-01-01,1\n2001-01-02,2\n2001-01-02,4\n2001-01-03,1\n"
    with pytest.raises(ChoiceNeeded, match=r"2 rows for 2001-01-02 .*line 3, line 4.*--repeats") as asked:
        read(tmp_path, text)
    assert [read(tmp_path, text, **choice)["q"][1] for choice in asked.value.choices.values()] == [2, 4, 3]


def test_a_stamp_between_steps_is_refused(tmp_path):
    with pytest.raises(ic.InputError, match=r"1999-12-20 01:12:00 \(line 4\) lies between"):
        read(tmp_path, HALF_HOURLY.to_csv().replace("1999-12-20 01:00", "1999-12-20 01:12"))


def test_a_small_file_that_implies_billions_of_steps(tmp_path):
    text = "time,q\n" + "".join(f"2001-01-01 00:00:0{s},{s}\n" for s in range(5)) + "2201-01-01 00:00:00,1\n"
    with pytest.raises(ic.InputError, match=r"imply 6,311,3\d\d,\d+ steps"):
        read(tmp_path, text)


def test_zones_and_summer_time(tmp_path):
    truth = table(100, "h", "2021-10-29")
    local = truth.tz_localize("UTC").tz_convert("America/New_York").tz_convert("Europe/Berlin")
    assert_same(read(tmp_path, local.to_csv()), truth)
    assert_same(ic.read_run(local), truth)
    assert_same(read(tmp_path, with_time(local, date="%Y-%m-%d %H:%M", tz_cd="%Z")), truth)
    assert_same(read(tmp_path, local.tz_localize(None).to_csv(), time_zone="Europe/Berlin"), truth)


def test_days_keep_their_local_date(tmp_path):
    assert_same(read(tmp_path, DAILY.tz_localize("Europe/Berlin").to_csv()), DAILY)


@pytest.mark.parametrize("calendar", ["noleap", "360_day"])
def test_model_calendars_are_recognised_in_text(tmp_path, calendar):
    index = xr.date_range("2000-01-01", periods=1900, calendar=calendar, use_cftime=True, name="date")
    truth = table(1900).set_axis(index)
    run = read(tmp_path, truth.to_csv())
    assert_same(run, truth)
    assert run.indexes["time"].calendar == calendar


def test_steps_without_dates(tmp_path):
    text = "time [s],q\n0,5\n3600,3\n7200,4\n14400,1\n"
    np.testing.assert_array_equal(read(tmp_path, text)["q"], [5, 3, 4, np.nan, 1])
    dated = read(tmp_path, text, start="2001-05-01", step="1h")
    assert list(dated.indexes["time"]) == list(pd.date_range("2001-05-01", periods=5, freq="h"))
