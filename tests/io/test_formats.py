from concurrent.futures import ThreadPoolExecutor

import netCDF4
import numpy as np
import pandas as pd
import pytest
import scipy.io
import xarray as xr

import infocore as ic
from infocore.runs.options import ChoiceNeeded
from infocore.runs.reading import left_out_of
from tests.io.samples import assert_same, table

TRUTH = table()
DATASET = TRUTH.rename_axis("time").to_xarray()


def through_netcdf(folder, data, **options):
    data.to_netcdf(folder / "run.nc")
    return ic.read_run(folder / "run.nc", **options)


def test_netcdf_drops_single_dimensions_and_says_what_is_left_out(tmp_path):
    data = DATASET.expand_dims(hru=[7], x=1).assign(area=("hru", [3.0]), nstep=("time", np.arange(60)))
    run = through_netcdf(tmp_path, data)
    assert_same(run, TRUTH)
    assert left_out_of(run) == {"area": "does not vary in time", "nstep": "tells the time"}


def test_members_are_chosen_by_label_and_never_silently(tmp_path):
    data = xr.concat([DATASET * 2, DATASET], "member").assign_coords(member=[1, 0])
    data["name"] = ("member", ["wet", "dry"])
    with pytest.raises(ChoiceNeeded, match=r"run\.nc.*--select member=1") as asked:
        through_netcdf(tmp_path, data)
    assert_same(through_netcdf(tmp_path, data, **asked.value.choices["0"]), TRUTH)
    assert_same(through_netcdf(tmp_path, data, select={"member": "dry"}), TRUTH)
    with pytest.raises(ic.InputError, match="no member '5'"):
        through_netcdf(tmp_path, data, select={"member": 5})


def test_a_few_layers_become_variables_and_many_are_left_out(tmp_path):
    soil = np.random.default_rng(0).random((3, 60))
    data = DATASET.assign(soil=(("levsoi", "time"), soil), bins=(("time", "size"), np.ones((60, 99))))
    run = through_netcdf(tmp_path, data)
    assert_same(run, TRUTH.assign(soil_1=soil[0], soil_2=soil[1], soil_3=soil[2]))
    assert "--select size" in left_out_of(run)["bins"]


def test_one_site_is_read_from_a_file_too_large_for_memory(tmp_path):
    with netCDF4.Dataset(tmp_path / "huge.nc", "w") as file:
        for name, size in (("time", 1000), ("lat", 10_000), ("lon", 10_000)):
            file.createDimension(name, size)
        file.createVariable("q", "f4", ("time", "lat", "lon"), chunksizes=(1000, 1, 1))[:900, 5, 6] = 1.5
    run = ic.read_run(tmp_path / "huge.nc", select={"lat": 5, "lon": 6})
    np.testing.assert_array_equal(run["q"], [1.5] * 900 + [np.nan] * 100)  # the rest is the default fill


def test_a_record_past_the_limit_is_refused_unread(tmp_path):
    with netCDF4.Dataset(tmp_path / "long.nc", "w") as file:
        file.createDimension("time", 3_000_000_000)
        file.createVariable("time", "f8", ("time",), chunksizes=(1000,))
    with pytest.raises(ic.InputError, match="past the limit"):
        ic.read_run(tmp_path / "long.nc")


@pytest.mark.parametrize("calendar", ["noleap", "360_day", "julian", "standard"])
def test_calendars_with_single_precision_jitter(tmp_path, calendar):
    days = (20_000 + np.arange(2000) / 24).astype("float32")
    attrs = {"units": "days since 1950-01-01", "calendar": calendar}
    run = through_netcdf(tmp_path, xr.Dataset({"q": ("time", np.cos(days))}, {"time": ("time", days, attrs)}))
    dates = netCDF4.num2date(480_000 + np.arange(2000), "hours since 1950-01-01", calendar)
    assert [time.isoformat() for time in run.indexes["time"]] == [date.isoformat() for date in dates]


@pytest.mark.parametrize(
    ("values", "units", "index"),
    [
        (np.arange(60) + 0.5, "months since 2001-01-01", pd.date_range("2001-01-01", periods=60, freq="MS")),
        (730_506 + np.arange(60), "days since 0001-01-01", TRUTH.index),
        (TRUTH.index.strftime("%Y-%m-%d_%H:%M:%S").to_numpy("S"), "", TRUTH.index),
        (TRUTH.index.strftime("%Y%m%d").astype(int), "day as %Y%m%d.%f", TRUTH.index),
    ],
)
def test_other_times_in_netcdf(tmp_path, values, units, index):
    data = DATASET.drop_vars("time").assign(Times=("time", values, {"units": units}))
    assert_same(through_netcdf(tmp_path, data), TRUTH.set_axis(index))


def test_packed_values_and_their_default_fill(tmp_path):
    with netCDF4.Dataset(tmp_path / "packed.nc", "w") as file:
        file.createDimension("time", 4)
        flow = file.createVariable("flow", "i2", ("time",))
        flow.scale_factor, flow.units = 0.5, "days"
        flow[:3] = [1.5, 4, 2]
    np.testing.assert_array_equal(ic.read_run(tmp_path / "packed.nc")["flow"], [1.5, 4, 2, np.nan])


def test_netcdf_from_several_threads(tmp_path):
    DATASET.to_netcdf(tmp_path / "run.nc")
    with ThreadPoolExecutor(4) as pool:
        for run in pool.map(ic.read_run, [tmp_path / "run.nc"] * 24):
            assert_same(run, TRUTH)


def test_a_workbook_with_a_title_and_notes(tmp_path):
    with pd.ExcelWriter(tmp_path / "run.xlsx") as book:
        pd.DataFrame([["Notes"], ["From the gauge"]]).to_excel(book, sheet_name="Read me", index=False, header=False)
        TRUTH.to_excel(book, sheet_name="Data", startrow=3, startcol=1)
        book.sheets["Data"]["A1"] = "Leaf River"
    assert_same(ic.read_run(tmp_path / "run.xlsx"), TRUTH)


def test_sheets_need_a_choice_and_may_hold_times_of_day(tmp_path):
    hourly = table(60, "h")
    with pd.ExcelWriter(tmp_path / "run.xlsx") as book:
        TRUTH.to_excel(book, sheet_name="Daily")
        split = hourly.assign(date=hourly.index.date, time=hourly.index.time)
        split.to_excel(book, sheet_name="Hourly", index=False)
    with pytest.raises(ChoiceNeeded, match="--sheet") as asked:
        ic.read_run(tmp_path / "run.xlsx")
    assert_same(ic.read_run(tmp_path / "run.xlsx", **asked.value.choices["Hourly"]), hourly)


def test_matlab_structs_vectors_and_matrices(tmp_path):
    datenum = np.array([date.toordinal() + 366.0 for date in TRUTH.index])
    content = {
        "input": {"dates": datenum, "rain": TRUTH.rain.values},
        "S": TRUTH.values[:, 1:],
        "theta": [1.0, 2],
    }
    scipy.io.savemat(tmp_path / "run.mat", content)
    run = ic.read_run(tmp_path / "run.mat")
    assert_same(run, TRUTH.set_axis(["rain", "S_1", "S_2"], axis=1))
    assert list(left_out_of(run)) == ["theta"]
    parts = np.column_stack([TRUTH.index.year, TRUTH.index.month, TRUTH.index.day, TRUTH.values])
    scipy.io.savemat(tmp_path / "run.mat", {"data": parts})
    assert_same(ic.read_run(tmp_path / "run.mat"), TRUTH.set_axis(["data_4", "data_5", "data_6"], axis=1))


@pytest.mark.parametrize("share", [0.01, 0.5, 0.98])
@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT", "xlsx", "mat"])
def test_a_truncated_file_is_refused(tmp_path, kind, share):
    path = tmp_path / f"run.{kind if kind.islower() else 'nc'}"
    if kind == "xlsx":
        TRUTH.to_excel(path)
    elif kind == "mat":
        scipy.io.savemat(path, TRUTH.to_dict("list"))
    else:
        DATASET[["time", "rain", "flow"]].to_netcdf(path, format=kind)
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(ic.InputError, match=r"^run\.\w+ (is cut short|has no time dimension).*\.$"):
        ic.read_run(path)


def test_frames_and_datasets():
    for data in (TRUTH, TRUTH.reset_index(), TRUTH.to_period(), TRUTH.to_xarray(), ic.read_run(TRUTH)):
        assert_same(ic.read_run(data), TRUTH)
    numbered = TRUTH.set_axis(np.arange(20_000, 20_060))
    assert_same(ic.read_run(numbered), numbered)
    assert_same(ic.read_run(numbered.rename_axis("time").to_xarray()), numbered)
    assert ic.read_run(numbered.drop(20_005))["rain"][5].isnull()


def test_reading_leaves_the_callers_data_alone():
    data = DATASET.copy(deep=True)
    data["rain"][3] = -9999
    assert ic.read_run(data, scale={"flow": 2})["rain"][3].isnull()
    assert data["rain"][3] == -9999
    np.testing.assert_array_equal(data["flow"], TRUTH.flow)
