"""Thinned series, their ticks and their skill."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import infocore as ic
from infocore.figures.series import lone, means, peaks, stack_figure, variable_stack
from infocore.figures.ticks import time_ticks
from infocore.report.series import shown_skill

AXES = {
    "hours": pd.date_range("1900-01-01", periods=1_000_000, freq="h"),
    "days at noon": pd.date_range("2001-01-01 12:00", periods=4000),
    "months": pd.date_range("1850-01-01", periods=3000, freq="MS"),
    "360 days": xr.date_range("0001-01-01", periods=4000, calendar="360_day", use_cftime=True),
}


@given(st.lists(st.floats(-9, 9) | st.just(np.nan), min_size=21, max_size=200))
def test_thinning_keeps_each_stretchs_extremes_and_mean_and_invents_nothing(values):
    values, length = np.array(values), -(-len(values) // 10)
    places, kept = peaks(values, 10)
    assert places.size <= 20
    assert (np.diff(places) > 0).all()
    np.testing.assert_array_equal(kept, values[places.astype(int)])
    stretches = pd.Series(values).groupby(np.arange(values.size) // length)
    pd.testing.assert_frame_equal(
        pd.Series(kept).groupby(places.astype(int) // length).agg(["min", "max"]), stretches.agg(["min", "max"])
    )
    np.testing.assert_allclose(means(values, 10)[1], stretches.mean(), atol=1e-9)


def test_a_value_between_gaps_gets_a_dot():
    np.testing.assert_array_equal(np.isfinite(lone(np.array([1, np.nan, 2, 3, np.nan, 4]))), [1, 0, 0, 0, 0, 1])


@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize("span", [4, 9, 40, 333, 2500])
def test_ticks_tell_the_truth_and_fit_at_any_zoom(axis, span):
    index = AXES[axis]
    ticks = time_ticks(xr.DataArray(index, {"time": index})["time"], 101, 101 + span, letters=84)
    assert 2 <= len(ticks) == len(set(ticks.values()))
    assert sum(map(len, ticks.values())) <= 84
    for step, label in ticks.items():
        assert 101 <= step <= 101 + span
        assert str(index[step]).startswith(label)
        assert not str(index[step - 1]).startswith(label)


def test_a_figure_of_a_million_steps_keeps_a_peak_of_one_step_and_follows_the_zoom():
    flow = np.random.default_rng(0).random(1_000_000)
    flow[777_777] = 30
    study = ic.Study(before=xr.Dataset({"flow": ("time", flow)}, {"time": AXES["hours"]}))
    stack = variable_stack(study, ["flow"], study.network)
    x, y = stack_figure(stack, None, study.run_labels).axes[0].lines[0].get_data()
    assert (x[y.argmax()], y.max()) == (777_777, 30)
    assert x.size < 3000
    zoomed = stack_figure(stack, "1900-01-02:1900-01-03", study.run_labels).axes[0].lines[0]
    np.testing.assert_array_equal(zoomed.get_ydata(), flow[24:72])
    assert stack.ends("1800:1801") == stack.ends("nonsense") == (0, 999_999)


def test_skill_is_scored_in_sight_on_shared_steps_with_calibration_apart():
    observed = pd.DataFrame({"flow": np.tile([1.0, 3.0], 100)}, pd.date_range("2001-01-01", periods=200))
    before, after = observed + 0.5, observed.copy()
    before[:31] = observed[:31]
    after.iloc[40:42] = np.nan
    study = ic.Study(before=before, after=after, observed=observed, calibration="2001-01-01:2001-01-31")
    skill = shown_skill(study, "flow", variable_stack(study, ["flow"], study.network), "2001-01-02:2001-02-28")
    assert skill["samples"].to_series().to_dict() == {"outside calibration": 26, "calibration": 30}
    scored = skill.sel(run="before", part="outside calibration")
    assert [float(scored[name]) for name in ("bias", "nse", "kge", "peak")] == pytest.approx([0.5, 0.75, 0.75, 3.5])
    assert skill["nse"].sel(run="before", part="calibration") == 1
