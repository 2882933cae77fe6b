import numpy as np
import pandas as pd
import pytest
import xarray as xr

import infocore as ic
from tests.io.samples import assert_same, table


def counting(start, steps, step, calendar="standard", units="", name="x"):
    time = xr.date_range(start, periods=steps, freq=step, calendar=calendar)
    return xr.Dataset({name: ("time", np.arange(steps, dtype=float), {"units": units})}, {"time": time})


def test_only_the_shared_period_is_kept():
    truth = table()
    study = ic.Study(before=truth[:50], after=truth[5:], observed=truth[["flow"]][3:55])
    assert_same(study.before, truth[5:50])
    assert_same(study.after, truth[5:50])
    assert_same(study.observed, truth[["flow"]][5:50])


def test_noon_and_midnight_are_one_day():
    truth = table()
    study = ic.Study(before=truth.shift(12, "h"), observed=truth)
    assert_same(study.before, truth)
    assert_same(study.observed, truth)


def test_the_finer_run_is_aggregated_by_what_each_variable_is():
    hourly = table(24 * 10, "h").assign(soil=np.arange(240.0) % 50).rename(columns={"rain": "rain [mm]"})
    hourly.iloc[30, 1] = np.nan
    days = hourly.resample("D")
    truth = days.mean().assign(**{"rain [mm]": days.sum()["rain [mm]"]}, soil=days.last()["soil"])
    truth.iloc[1, 1] = np.nan
    study = ic.Study(before=hourly, observed=table(10).shift(12, "h")[["flow"]], variables={"soil": {"role": "store"}})
    assert_same(study.before, truth)
    assert_same(study.observed, table(10)[["flow"]])


def test_a_part_of_a_step_is_not_a_step():
    study = ic.Study(before=counting("2001-01-01 06:00", 80, "h"), after=counting("2001-01-01", 9, "D"))
    np.testing.assert_array_equal(study.before["x"], [np.nan, 29.5, 53.5, np.nan])


def test_days_into_months_of_their_own_calendar():
    study = ic.Study(before=counting("2004-01-01", 90, "D", "noleap"), observed=counting("2004-01-01", 3, "ME"))
    np.testing.assert_array_equal(study.before["x"], [15, 44.5, 74])
    np.testing.assert_array_equal(study.observed["x"], [0, 1, 2])


def test_a_leap_day_that_the_model_lacks_is_a_gap():
    study = ic.Study(before=counting("2004-02-27", 4, "D", "noleap"), observed=counting("2004-02-27", 5, "D"))
    np.testing.assert_array_equal(study.before["x"], [0, 1, np.nan, 2, 3])
    np.testing.assert_array_equal(study.observed["x"], [0, 1, 2, 3, 4])


def test_no_lag_reaches_across_days_that_the_calendar_drops():
    study = ic.Study(before=counting("2001-02-27", 7, "D", "360_day"), observed=counting("2001-02-27", 5, "D"))
    np.testing.assert_array_equal(study.before["x"], [0, 1, np.nan, 5, 6])


@pytest.mark.parametrize("step", ["MS", "D"])
def test_stamps_at_the_end_of_their_step(step):
    model = counting("2001-01-01", 7, step)
    edges = model["time"].values
    model = model.isel(time=slice(1, None)).assign(bounds=(("time", "two"), np.c_[edges[:-1], edges[1:]]))
    model["time"].attrs["bounds"] = "bounds"
    study = ic.Study(before=model, observed=counting("2001-01-01", 6, step))
    np.testing.assert_array_equal(study.before["x"] - study.observed["x"], [1] * 6)
    again = ic.Study(before=study.before, observed=study.observed)
    assert again.before.identical(study.before)


@pytest.mark.parametrize(
    ("have", "want", "factor", "offset"),
    [
        ("kg m-2 s-1", "mm/d", 86_400, 0),
        ("m s-1", "mm", 86_400_000, 0),
        ("mm d**-1", "mm/day", 1, 0),
        ("mm-1", "m-1", 1000, 0),
        ("cfs", "m³/s", 0.028316846592, 0),
        ("ls-1", "m**3 s**-1", 0.001, 0),
        ("degC", "K", 1, 273.15),
        ("°F", "Celsius", 5 / 9, -160 / 9),
        ("MJ/m2/d", "W m-2", 1e6 / 86_400, 0),
        ("gC/m^2/s", "µmolCO2 m-2 s-1", 1e6 / 12.011, 0),
        ("%", "m3/m3", 0.01, 0),
        ("kPa", "hPa", 10, 0),
        ("NTU", "ntu", 1, 0),
    ],
)
def test_units_are_converted(have, want, factor, offset):
    study = ic.Study(before=counting("2001", 5, "D", units=want), after=counting("2001", 5, "D", units=have))
    np.testing.assert_allclose(study.after["x"], np.arange(5) * factor + offset)
    assert study.after["x"].units == study.variables["x"].units == want


def test_an_amount_per_hour_against_a_rate_per_day():
    study = ic.Study(before=counting("2001", 2, "D", units="mm/d"), after=counting("2001", 48, "h", units="mm"))
    np.testing.assert_allclose(study.after["x"], [sum(range(24)), sum(range(24, 48))])


@pytest.mark.parametrize(
    ("after", "message"),
    [
        (counting("2005", 9, "D", units="mm/d"), "do not overlap.*2001-01-01 to 2001-01-09"),
        (counting("2001", 9, "D", name="y"), "shares no variable.*--rename"),
        (counting("2001", 9, "D", units="m3/s"), "m3/s in after but in mm/d.*scale"),
        (counting("2001", 90, "7h"), "nothing is interpolated"),
        (pd.DataFrame({"x": [1, 5, 2]}), "no time column.*--time"),
        ([1, 2, 3], "not a run"),
    ],
)
def test_runs_that_cannot_be_compared(after, message):
    with pytest.raises(ic.InputError, match=message):
        ic.Study(before=counting("2001", 9, "D", units="mm/d"), after=after)


def test_runs_without_dates():
    truth = table()
    assert_same(ic.Study(before=truth, after=truth.reset_index(drop=True)).after, truth)
    numbered = truth.reset_index(drop=True)
    assert_same(ic.Study(before=numbered[:40], after=numbered[7:]).before, numbered[7:40])
    with pytest.raises(ic.InputError, match="count time differently"):
        ic.Study(before=numbered.assign(time=np.arange(60)), after=numbered.assign(time=np.arange(60) * 24))


@pytest.mark.parametrize(
    ("cycle", "step", "period"), [("daily", "h", 24), ("seasonal", "D", 365.25), ("seasonal", "MS", 12)]
)
def test_cycles_are_removed_and_the_rest_is_kept(cycle, step, period):
    steps = np.arange(round(period * 40))
    noise = np.random.default_rng(0).normal(size=steps.size)
    frame = pd.DataFrame({"x": 10 * np.sin(2 * np.pi * steps / period) + noise, "level": 0.1})
    run = ic.Study(
        before=frame.set_axis(pd.date_range("1960", periods=steps.size, freq=step)), remove_cycles=[cycle]
    ).before
    assert np.std(run["x"].values - noise) < 0.25
    assert (run["level"] == 0).all()
