"""Networks and their comparison, on planted truths."""

import json

import numpy as np
import pytest
import xarray as xr

import infocore as ic
from benchmarks.faulty_hymod import plausible_parameters
from benchmarks.scorecard import series, systems, trials
from infocore.analyses import comparison
from infocore.models.hymod import HYMOD
from infocore.work import Monitor, monitored

ESTIMATORS = ["binned", "binned:bins=4,edges=width", "ksg", "gaussian"]


def pair(seed, gain=0.5, size=3650):
    rng = np.random.default_rng(seed)
    return series.as_run({**series.coupled(rng, size, gain), "z": series.red(rng, size, 0.7)})


def links(flags):
    return set(flags.to_series().loc[lambda each: each].index)


@pytest.fixture(scope="module")
def river():
    """HyMod's variables, rounded as a text file would hold them."""
    parameters = plausible_parameters(np.random.default_rng(0))
    return systems.hymod_run(HYMOD, systems.leaf_river()[:1700], parameters).round(2)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator_finds_the_planted_link_alone(estimator):
    network = ic.process_network(pair(0, 0.8, 1500), ic.NetworkSettings(estimator=estimator, lags=[1, 2]))
    assert links(network["significant"]) == {("x", "y")}
    assert network["lag"].loc["x", "y"] == 1
    assert network["samples"].loc["x", "y"] == 1499
    assert network["p"].min() == network.attrs["smallest_p"]
    assert network["information"].attrs["units"] == "nats"
    assert json.loads(network.attrs["settings"])["estimator"] == estimator


def test_a_link_that_carries_nothing_has_not_changed(monkeypatch):
    def all_sure(findings, alpha):
        return changes(findings, alpha) | {"changed": np.ones(len(findings), bool)}

    changes = comparison._changes
    monkeypatch.setattr(comparison, "_changes", all_sure)
    before, after = (series.as_run(series.coupled(np.random.default_rng(0), 2000, gain)) for gain in (0.5, 0.2))
    study = ic.Study(before=before, after=after)
    assert ic.compare_networks(study)["changed"].values.tolist() == [[False, True], [False, False]]
    assert ic.compare_networks(study, ic.NetworkSettings(surrogates=0))["changed"].sum() == 2


def test_discrete_series_make_a_network():
    x, noise = np.random.default_rng(0).integers(0, 3, (2, 2000))
    run = series.as_run({"x": x, "y": np.roll(x, 2), "z": noise})
    network = ic.process_network(run, ic.NetworkSettings(estimator=ic.Discrete()))
    assert network["information"].loc["x", "y"] == pytest.approx(np.log(3), abs=0.01)
    assert network["lag"].loc["x", "y"] == 2


def test_the_bias_is_removed():
    run = pair(1, size=1095)
    network = ic.process_network(run, ic.NetworkSettings(estimator=ic.Binned(bins=11), lags=[1]))
    assert ic.transfer_entropy(run["z"], run["y"], estimator=ic.Binned(bins=11)) > 0.3
    assert abs(network["information"].loc["z", "y"]) < 0.05


@pytest.mark.parametrize("kind", series.NULL_CASES)
def test_sharing_a_calendar_is_no_link(kind):
    size, settings = series.NULL_CASES[kind][2][0], ic.NetworkSettings(surrogates=99)
    runs = (series.independent(kind, np.random.default_rng(seed), size, 6) for seed in range(4))
    p = np.array([ic.process_network(run, settings)["p"] for run in runs])
    assert np.mean(p[~np.isnan(p)] < 0.05) < 0.1


def test_a_weak_link_is_found_under_a_season():
    assert sum(trials.weak_link(np.random.default_rng(seed), 2) for seed in range(10)) >= 7


def test_what_a_seasonal_series_drives_is_no_link_back():
    runs = (pair(seed)[["x", "y"]].map(lambda each: each + 2 * series.season(3650, 0)) for seed in range(20))
    assert sum(ic.process_network(run)["p"].loc["y", "x"] < 0.05 for run in runs) <= 3


def test_lag_zero_belongs_to_forcings_and_declared_links():
    run = pair(2)
    run["z"] = run["z"] + 2 * run["x"]
    assert ic.process_network(run)["lag"].min() == 1
    forced = ic.process_network(run, forcings=["x"])
    assert forced["lag"].loc["x", "z"] == 0
    assert not forced["analysed"].loc[:, "x"].any()
    declared = ic.process_network(run, links=[("x", "z")])
    assert links(declared["analysed"]) == {("x", "z")}
    assert declared["lag"].loc["x", "z"] == 0
    assert ic.process_network(run, ic.NetworkSettings(lags=[2]), forcings=["x"])["lag"].loc["x", "z"] == 2
    undirected = ic.process_network(run, ic.NetworkSettings(lags=[0]))
    assert not undirected["significant"].any()
    assert "no direction" in undirected["unresolved"].loc["x", "z"].item()


def test_a_store_is_far_better_resolved_by_its_increment(river):
    def rain_to_soil(increments):
        network = ic.process_network(river, ic.NetworkSettings(increments=increments, surrogates=0))
        return network["information"].loc["precipitation", "soil"]

    assert rain_to_soil(True) > 3 * rain_to_soil(False) > 0


def test_a_change_of_units_changes_no_network(river):
    other = river.copy()
    other["precipitation"].values = river["precipitation"].values / 86_400
    other["soil"].values = river["soil"].values * 0.001 + 273.15
    other["slow"].values = river["slow"].values * 1e7
    xr.testing.assert_identical(ic.process_network(other), ic.process_network(river))


def test_the_order_of_columns_does_not_matter(river):
    network, backwards = (ic.process_network(river[list(river)[::step]]) for step in (1, -1))
    xr.testing.assert_identical(backwards.reindex_like(network), network)


@pytest.mark.parametrize(
    "options", [{}, {"estimator": "ksg", "surrogates": 19}, {"estimator": "gaussian"}, {"direct": True}]
)
def test_one_thread_and_two_give_the_same_bits(options):
    study, results = ic.Study(before=pair(3, size=900), after=pair(4, size=900)), []
    for threads in (1, 2):
        with monitored(Monitor(threads=threads)):
            results.append(ic.compare_networks(study, ic.NetworkSettings(**options)))
    xr.testing.assert_identical(*results)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_identical_runs_give_no_change(river, estimator):
    study = ic.Study(before=river, after=river.copy(deep=True), links=HYMOD.links[:4])
    result = ic.compare_networks(study, ic.NetworkSettings(estimator=estimator, surrogates=0, lags=[0]))
    assert not result["changed"].any()
    assert all(abs(result[name]).max() == 0 for name in ("change", "low", "high"))


def test_a_halved_link_is_the_only_change():
    study = ic.Study(before=pair(5), after=pair(6, 0.25))
    result = ic.compare_networks(study)
    link = result.sel(source="x", target="y")
    assert links(result["changed"]) == {("x", "y")}
    assert link["low"] < link["change"] < link["high"] < 0
    assert link["change"] == link["after"] - link["before"]
    curves = ic.lag_curves(study, "x", "y").sel(lag=link["lag"])
    assert curves["information"].values.tolist() == [link["before"], link["after"]]
    assert (curves["low"] > curves["threshold"]).all()


def test_runs_are_compared_on_the_same_steps():
    before = pair(7)
    after = before.copy(deep=True)
    after["y"][1000:2000] = np.nan
    link = ic.compare_networks(ic.Study(before=before, after=after)).sel(source="x", target="y")
    assert link["samples"] == 3650 - 1 - 1001
    assert link["change"] == 0


@pytest.mark.parametrize(
    ("before", "after", "verdict", "stated"),
    [
        (0.1, 0.55, "closer", "understated"),
        (0.9, 1.6, "further", "overstated"),
        (0.1, 1.2, "overshot", "understated"),
        (0.55, 0.55, "unresolved", "unresolved"),
        (1.2, None, "overstated", "overstated"),
    ],
)
def test_the_verdict_against_observations(before, after, verdict, stated):
    study = ic.Study(before=pair(8, before), after=after and pair(9, after), observed=pair(10, 0.55)[["x", "y"]])
    result = ic.compare_networks(study)
    assert result["verdict"].loc["x", "y"] == verdict
    assert result["before_stated"].loc["x", "y"] == stated
    assert result["verdict"].loc["z", "y"] == ""


def test_observations_alone_make_a_network():
    result = ic.compare_networks(ic.Study(observed=pair(11)))
    assert links(result["significant"]) == {("x", "y")}
    assert result["change"].isnull().all()


@pytest.mark.parametrize("estimator", ["binned", "gaussian", "ksg"])
def test_a_chain_and_a_common_driver_are_not_direct(estimator):
    x, a, b, c = np.random.default_rng(0).standard_normal((4, 1500))
    middle = np.roll(x, 1) + 0.5 * a
    run = series.as_run(
        {"x": x, "middle": middle, "end": np.roll(middle, 1) + 0.5 * b, "twin": np.roll(x, 2) + 0.5 * c}
    )
    settings = ic.NetworkSettings(estimator=estimator, lags=[1, 2])
    assert {("x", "end"), ("middle", "twin")} <= links(ic.process_network(run, settings)["significant"])
    direct = ic.process_network(run, settings.updated({"direct": True}))
    assert links(direct["significant"]) == {("x", "middle"), ("middle", "end"), ("x", "twin")}


def test_a_chosen_condition_explains_a_link_away():
    x, a, b = np.random.default_rng(0).standard_normal((3, 3000))
    run = series.as_run({"x": x, "early": np.roll(x, 1) + a, "late": np.roll(x, 2) + b})
    plain, given = (ic.process_network(run, ic.NetworkSettings(given=names))["significant"] for names in ([], ["x"]))
    assert plain.loc["early", "late"]
    assert not given.loc["early", "late"]


def test_filters_choose_the_targets_steps():
    def samples(**filters):
        return ic.process_network(pair(12), ic.NetworkSettings(lags=[1], **filters))["samples"].loc["x", "y"]

    assert samples(period="1951-01-01:1951-12-31") == 365
    assert samples(season="JJA") == 920
    assert samples(where=["z > 80%"]) in (729, 730)
    assert samples(merge=10) == 364


def test_what_cannot_be_settled_says_why():
    run = pair(13)
    run["z"][::2] = np.nan
    run["flat"] = run["x"] * 0
    network = ic.process_network(run)
    assert "Only 0 steps" in network["unresolved"].loc["x", "z"].item()
    assert "flat is constant" in network.attrs["notes"]
    few = ic.process_network(pair(13), ic.NetworkSettings(surrogates=29)).sel(source="x", target="y")
    assert not few["significant"]
    assert "more surrogates" in few["unresolved"].item()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda run: run.isel(time=slice(30)), {}, "only 30 steps"),
        (lambda run: run[["x"]].assign(y=run["x"] * 0), {}, "y is constant"),
        (lambda run: run, {"variables": ["x", "yy"]}, "Did you mean 'y'"),
        (lambda run: run, {"period": "2020:2021"}, "holds no step"),
        (lambda run: run, {"period": "soon"}, "cannot be read"),
        (lambda run: run, {"season": "wet"}, "no season 'wet'"),
        (lambda run: run, {"lags": [-1]}, "lags cannot be"),
        (lambda run: run, {"estimator": "discrete"}, "counts symbols"),
    ],
)
def test_bad_input_names_the_cause(change, options, message):
    with pytest.raises(ic.InputError, match=message):
        ic.process_network(change(pair(0)), ic.NetworkSettings(**options))
