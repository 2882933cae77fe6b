"""Where a change starts, when a link acts, and how much rests on choices."""

from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import infocore as ic
from benchmarks import planted_sample
from benchmarks.faulty_hymod import FAULTS
from benchmarks.scorecard import series, systems


def driven(seed, gain, size=3650):
    """x drives y with a gain that may vary in time, and y drives z."""
    x, a, b = np.random.default_rng(seed).standard_normal((3, size))
    y = gain * np.roll(x, 1) + 0.5 * a
    return series.as_run({"x": x, "y": y, "z": np.roll(y, 1) + 0.5 * b})


def changed(result):
    return set(result["variable"].values[result["changed"].values])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_told_from_its_heirs(fault):
    study, truth = systems.faulty_hymod(np.random.default_rng(50), FAULTS[fault], 1095, 0.0, False)
    result = ic.locate_changes(study)
    assert result["score"].idxmax().item() in changed(result) <= truth


def test_parents_are_found_without_declared_links():
    result = ic.locate_changes(ic.Study(before=driven(0, 1.0), after=driven(1, 0.5)))
    assert changed(result) == {"y"}
    assert result["parents"].values.tolist() == ["", "x", "y"]
    assert result["parent"].loc["y"] == "x"


def test_identical_runs_and_wetter_forcings_change_no_rule():
    before = systems.faulty_hymod(
        np.random.default_rng(0), FAULTS["a nonlinear slow tank"], 1095, 0, False
    ).study.before
    assert not changed(ic.locate_changes(ic.Study(before=before, after=before)))
    weather, parameters = systems.leaf_river()[:1500], np.array([300, 0.5, 0.7, 0.03, 0.5])
    dry, wet = (
        systems.hymod_run(systems.HYMOD, weather.assign(precipitation=weather["precipitation"] * factor), parameters)
        for factor in (1, 1.3)
    )
    assert not changed(ic.locate_changes(ic.Study(before=dry, after=wet, links=systems.HYMOD.links)))


def test_a_wrong_gain_shows_although_ranks_hide_it():
    before = driven(0, 1.0)
    study = ic.Study(before=before, after=before.assign(z=1.5 * before["z"]))
    assert not ic.compare_networks(study)["changed"].any()
    assert changed(ic.locate_changes(study)) == {"z"}


def test_added_noise_is_a_change_of_rule():
    after = driven(1, 1.0)
    after["z"] = after["z"] + np.random.default_rng(9).standard_normal(3650)
    assert changed(ic.locate_changes(ic.Study(before=driven(0, 1.0), after=after))) == {"z"}


def test_rare_events_change_only_when_their_rule_does():
    def showers(seed, threshold, gain=1):
        rain, other = np.random.default_rng(seed).standard_normal((2, 1100))
        return series.as_run({"rain": gain * np.maximum(rain - threshold, 0), "other": other})

    def called(before, after):
        return "rain" in changed(ic.locate_changes(ic.Study(before=before, after=after)))

    assert sum(called(showers(seed, 2.3), showers(seed + 100, 2.3)) for seed in range(25)) <= 1
    assert called(showers(0, 0.5), showers(1, 0.5, gain=3))


def test_what_cannot_be_compared_is_unresolved():
    before = driven(0, 1.0)
    after = before.assign(y=before["y"] + 30, z=before["z"] + 30)  # z only follows y, to where it never was before
    apart = ic.locate_changes(ic.Study(before=before, after=after, links=[("x", "y"), ("y", "z")]))
    assert "seldom meet" in apart["unresolved"].loc["z"].item()
    short = ic.locate_changes(ic.Study(before=before, after=before), ic.NetworkSettings(period=":1950-04"))
    assert "it takes 200" in short["unresolved"].loc["y"].item()
    with pytest.raises(ic.InputError, match="both before and after"):
        ic.locate_changes(ic.Study(before=before))


def test_rule_curves_have_the_planted_slopes():
    curves = ic.rule_curves(ic.Study(before=driven(0, 1.0), after=driven(1, 0.5)), "y")
    slopes = np.polyfit(curves["input"], curves["value"].T, 1)[0]
    assert slopes == pytest.approx([1.0, 0.5], abs=0.04)
    assert curves["input"].attrs["long_name"] == "x, 1 day earlier"
    truth = -0.5 * curves["input"]
    assert ((curves["low"] < truth) & (truth < curves["high"])).sum() >= 8


def test_a_link_that_acts_in_summer_only():
    summer = driven(0, 0)["time"].dt.season.values == "JJA"
    study = ic.Study(before=driven(0, 1.0 * summer), after=driven(1, 1.0))
    networks = ic.networks_by(study, "season").sel(source="x", target="y")
    assert networks["changed"].values.tolist() == [True, True, False, True]
    link = ic.link_by(study, "x", "y", "season")
    assert np.array_equal(link["information"].loc["before"], networks["before"])
    assert link["steady_p"].loc["before"] < 1e-4 < 0.05 < link["steady_p"].loc["after"]
    local = ic.local_transfer(study, "x", "y")["local"]
    assert local.loc["before"][summer].mean() > 0.1 > local.loc["before"][~summer].mean()
    assert local.loc["before"].mean() == pytest.approx(ic.compare_networks(study)["before"].loc["x", "y"].item())


def test_windows_show_a_link_that_fades():
    link = ic.link_by(ic.Study(before=driven(0, np.linspace(1, 0, 3653), 3653)), "x", "y", "window")
    assert link["part"].values[0] == "1950-01-01 to 1951-12-31"
    assert link["part"].size == 9
    assert (link["information"].values[0, ::4][:-1] > link["information"].values[0, 4::4] + 0.1).all()
    assert link["steady_p"] < 1e-4


def test_regimes_show_a_link_that_needs_a_wet_state():
    wet = series.red(np.random.default_rng(5), 6000, 0.9)
    study = ic.Study(before=driven(0, 1.0 * (wet > np.median(wet)), 6000).assign(wet=("time", wet)))
    low, high, extreme = ic.link_by(study, "x", "y", "regime:wet")["information"].values[0]
    assert low < 0.01
    assert min(high, extreme) > 0.3


def test_a_quick_link_fades_at_coarser_steps():
    link = ic.link_by(ic.Study(before=driven(0, 1.0, 6000)), "x", "y", "step")
    assert link["part"].values.tolist() == ["1 day", "2 days", "4 days", "7 days", "14 days"]
    assert link["information"][0, 0] > 0.3 > 0.05 > link["information"][0, -1]


def test_two_sources_may_be_redundant_unique_or_synergistic():
    a, b = np.random.default_rng(0).integers(0, 2, (2, 4000))
    run = series.as_run({"a": a, "b": b, "copy": a, "from_a": np.roll(a, 1), "xor": np.roll(a ^ b, 1)})
    settings = ic.NetworkSettings(estimator=ic.Discrete(), lags=[1])

    def bits(sources, target):
        return ic.decompose(ic.Study(before=run), sources, target, settings)["information"].values[0] / np.log(2)

    assert bits(["a", "copy"], "from_a") == pytest.approx([1, 0, 0, 0, 1], abs=0.01)
    assert bits(["b", "a"], "from_a") == pytest.approx([0, 0, 1, 0, 1], abs=0.01)
    assert bits(["a", "b"], "xor") == pytest.approx([0, 0, 0, 1, 1], abs=0.01)


def test_a_real_change_is_robust_and_beyond_equally_good_runs():
    others = {f"alternative_{seed}": driven(seed, 1.0, 1500) for seed in (2, 3)}
    study = ic.Study(
        before=driven(0, 1.0, 1500), after=driven(1, 0.4, 1500), other_runs=others, links=["x -> y", "z -> x"]
    )
    result = ic.sensitivity(study)
    real, none = result.sel(source="x", target="y"), result.sel(source="z", target="x")
    assert real["robust"]
    assert real["beyond_spread"]
    assert real["least"] <= real["change"] <= real["most"] < 0
    assert real["change"] == ic.compare_networks(study)["change"].loc["x", "y"]
    assert real["changes"].loc["Gaussian"] == pytest.approx(np.log(1.64 / 5) / 2, abs=0.07)
    assert not none["robust"]


def test_effective_samples_follow_the_memory():
    rng = np.random.default_rng(0)
    run = series.as_run(
        {"a": series.red(rng, 5000, 0.7), "b": series.red(rng, 5000, 0.7), "white": series.red(rng, 5000, 0)}
    )
    effective = ic.process_network(run, ic.NetworkSettings(surrogates=0))["effective_samples"]
    assert effective.loc["a", "b"] == pytest.approx(5000 * 0.51 / 1.49, rel=0.07)
    assert effective.loc["white", "b"] == pytest.approx(5000, rel=0.05)


def test_the_planted_sample_is_its_commands_output_and_has_its_answer(tmp_path):
    planted_sample.write(tmp_path)
    fresh, kept = ic.open_study(tmp_path), ic.open_study(Path(__file__).parents[2] / "sample_runs/planted_fault")
    for name, run in fresh.runs.items():
        xr.testing.assert_allclose(run, kept.runs[name])
    assert kept.description == fresh.description
    assert changed(ic.locate_changes(kept)) == {"soil"}
