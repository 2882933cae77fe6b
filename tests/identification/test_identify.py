import re
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

import infocore as ic
from benchmarks.faulty_hymod import FAULTS
from benchmarks.identification import NOISES, error_ratios, identified, twin
from infocore.analyses.identification import identify
from infocore.figures.export import figure_bytes
from infocore.figures.identification import identification_figures
from infocore.models import simulate
from infocore.models.hymod import HYMOD
from infocore.settings.identification import IdentificationSettings
from infocore.work import Monitor, monitored
from tests.models.examples import HYMOD_PARAMETERS, LEAF_RIVER, documented_code, forcings_of, river

QUICK = IdentificationSettings(period="1952-10-01:1953-09-30", members=10, lag=0, alternatives=0)


@pytest.fixture(scope="module")
def run():
    return ic.read_run(LEAF_RIVER / "leaf_river.csv")


@pytest.fixture(scope="module")
def short():
    return identify(river()[:600], "hymod", QUICK)


def test_identification_improves_the_real_river(run):
    results = [identified(run, year) for year in (1953, 1956, 1960)]
    ratios = np.array([error_ratios(result) for result in results])
    assert (ratios < 1).all()
    assert ratios[:, 1].mean() <= 0.93
    assert max(result.balances["water"] for result in results) < 1e-8


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_is_ranked_first(run, fault):
    result = identified(twin(run, fault.model, "relative", [7]), 1953)
    assert result.processes["process"].values[0] == fault.process
    assert result.finding.startswith(f"Look first at {fault.process}")


@pytest.mark.parametrize("noise", NOISES)
def test_noise_alone_changes_no_rule(run, noise):
    result = identified(twin(run, HYMOD, noise, [7]), 1953)
    assert result.finding == "No process stands out from noise, so the rules are unchanged."
    xr.testing.assert_equal(result.study.before, result.study.after)


def test_a_perfect_model_has_nothing_to_remove():
    data = river().assign(streamflow=simulate(HYMOD, forcings_of(HYMOD), HYMOD_PARAMETERS)[:, -1])
    result = identify(data[:600], "hymod", QUICK)
    assert result.processes["removed"].max() < 1e-3
    assert not result.model.corrections.values.any()


def test_the_learnt_curve_follows_the_planted_rule(run):
    rules = identified(twin(run, FAULTS["nonlinear quick tanks"].model, "relative", [7]), 1953).rules
    curve = rules.sel(process="quick release").isel(input=0)
    assert np.ptp(curve["original"].values) < 1e-9
    assert curve["corrected"][-1] > 1.3 * curve["corrected"][0]


def test_evaluation_data_teach_the_model_nothing(short):
    data = river()[:600]
    data.loc["1953-10-01":, "streamflow"] *= 3
    other = identify(data, "hymod", QUICK)
    for name in ("before", "after", "assimilated"):
        xr.testing.assert_equal(other.study.runs[name], short.study.runs[name])


def test_threads_column_order_and_stated_units_change_nothing(short):
    data = river()[:600].iloc[:, ::-1].rename_axis("time").to_xarray()
    data["precipitation"] = (data["precipitation"] / 10).assign_attrs(units="cm/d")
    with monitored(Monitor(threads=2)):
        other = identify(data, "hymod", QUICK)
    xr.testing.assert_allclose(other.study.after, short.study.after, rtol=1e-3, atol=1e-4)


def test_skill_is_the_error_of_the_runs(short):
    error = (short.study.after["streamflow"] - short.study.observed["streamflow"]) ** 2
    mse = short.skill["mse"].sel(variable="streamflow", stage="identified")
    assert mse.sel(period="calibration") == pytest.approx(error.sel(time=slice("1952-10", "1953-09")).mean())
    assert mse.sel(period="evaluation") == pytest.approx(error.sel(time=slice("1953-10", None)).mean())


def test_a_model_with_no_process_is_still_calibrated_and_drawn():
    def step(forcings, stores, parameters, rules):
        content = stores[0] + parameters[2] * forcings[0]
        return (content * (1 - parameters[4]),), (content * parameters[4],)

    stores, fluxes = [replace(HYMOD.stores[4], parents=())], [replace(HYMOD.fluxes[-1], parents=())]
    model = replace(HYMOD, step=step, stores=stores, fluxes=fluxes, processes=(), balances=())
    result = identify(river()[:200].reset_index(drop=True), model, QUICK.updated({"period": "0:199"}))
    assert "declares no process" in result.finding
    assert result.skill["samples"].values.tolist() == [[135, 0]]
    assert all(figure_bytes(figure, "svg") for figure in identification_figures(result).values())


def test_figures_show_the_results(short):
    drawn = {name: figure_bytes(figure, "svg").decode() for name, figure in identification_figures(short).items()}
    assert all(f"{mse:.3g}" in drawn["skill"] for mse in short.skill["mse"].values.ravel())
    assert f"{short.processes['removed'].max().item():.1%}" in drawn["processes"]
    assert "Streamflow" in drawn["series"]
    words = " ".join(re.findall(r">([^<]+)</text>", drawn["rules"]))  # a long label has a text for each line
    assert all(label in words for process in HYMOD.processes for label in process.inputs)


def test_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    river().to_csv("river.csv")
    namespace = {}
    for code in documented_code("identification.md"):
        exec(code, namespace)
    xr.testing.assert_allclose(namespace["run"], namespace["result"].study.after)


def with_units(data, units):
    run = data.rename_axis("time").to_xarray()
    run["streamflow"].attrs["units"] = units
    return run


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda data: data.drop(columns="precipitation"), {}, "--rename OLD=precipitation"),
        (lambda data: data.drop(columns="streamflow"), {}, "--rename OLD=streamflow"),
        (
            lambda data: data.drop(data.index[9]),
            {},
            "precipitation is missing at 1 of .* first at 1952-08-06",
        ),
        (lambda data: data.assign(precipitation=-data["precipitation"]), {}, "precipitation is below 0"),
        (lambda data: data.assign(streamflow=1.0), {}, "streamflow is constant"),
        (lambda data: data[::7], {}, "takes steps of 1 day, and the data have steps of 7 days"),
        (lambda data: with_units(data, "m3/s"), {}, "streamflow is in m3/s, and HyMod needs mm/d"),
        (lambda data: data, {"period": "1952-10-01:1952-10-31"}, "has 31 values"),
        (lambda data: data, {"evaluate": "1953-01-01:"}, "overlaps calibration"),
        (lambda data: data, {"observe": "streamflo"}, "Did you mean 'streamflow'"),
        (lambda data: data, {"errors": "streamflow=10%"}, "absolute part must be above 0"),
        (lambda data: data, {"correlation": "2"}, "between -1 and 1"),
    ],
)
def test_bad_input_names_the_fix(change, settings, message):
    with pytest.raises(ic.InputError, match=message):
        identify(change(river()), "hymod", QUICK.updated(settings))


def test_a_name_never_loads_code():
    with pytest.raises(ic.InputError, match="no built-in model"):
        identify(river(), "infocore.models.hymod:HYMOD")
