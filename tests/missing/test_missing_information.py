import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import infocore as ic
from benchmarks.missing import SAMPLE, nash_cascade, true_model, unrelated
from infocore.analyses.missing_case import Case
from infocore.analyses.missing_curves import CURVES, time_curve, training_curve
from infocore.analyses.missing_words import missing_verdict
from infocore.errors import Cancelled
from infocore.figures.export import figure_bytes
from infocore.figures.missing import budget_figure
from infocore.figures.missing_curves import curves_figure, training_figure
from infocore.work import Monitor, monitored

LINEAR = ic.MissingSettings(benchmark="linear")


def normal_study(steps=2000, step="D", gaps=0.0, **options):
    """The flow is a + b + noise, and the model knows only a: it misses ln(2) / 2 nats."""
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, steps))
    time = pd.date_range("2000-01-01", periods=steps, freq=step, name="time")
    before = pd.DataFrame({"a": a, "b": b, "flow": a}, time)
    observed = pd.DataFrame({"flow": a + b + noise, "lstm": a + b}, time)
    before, observed = (run.mask(random.random(run.shape) < gaps) for run in (before, observed))
    return ic.Study(**{"before": before, "observed": observed, "forcings": ["a", "b"], **options})


@pytest.mark.parametrize("benchmark", ["networks", "linear", Ridge(), "predictions:lstm"], ids=str)
def test_missing_information_has_its_closed_form(benchmark):
    settings = ic.MissingSettings(benchmark=benchmark, estimator="gaussian", memory=0)
    result = ic.missing_information(normal_study(), settings).squeeze()
    assert result["low"] < np.log(2) / 2 < result["high"]
    assert result["improvable"]


def test_half_hourly_steps_with_gaps():
    result = ic.missing_information(normal_study(4000, "30min", gaps=0.1)).squeeze()
    assert result["improvable"]
    assert 2400 < result["samples"] < 2800


def test_the_sample_meets_the_benchmark_target():
    result = ic.missing_information(ic.open_study(SAMPLE)).sel(run="before").squeeze()
    assert result["benchmark"] >= 1.05
    assert result["benchmark_nse"] >= 0.8
    assert float(result["captured"] + result["missing"] + result["unexplained"]) == pytest.approx(np.log(11), abs=0.01)


@pytest.mark.parametrize(("case", "improvable"), [(true_model, False), (unrelated, False), (nash_cascade, True)])
def test_only_a_wrong_model_is_improvable(case, improvable):
    result = ic.missing_information(case(2000, 0.9, np.random.default_rng(1)))
    assert result["improvable"].item() == improvable
    assert ("could do better with" in missing_verdict(result)) == improvable


def test_a_model_that_beats_the_benchmark_is_not_clipped():
    result = ic.missing_information(true_model(1000, 0, np.random.default_rng(1)), LINEAR)
    assert result["high"].item() < 0
    assert "beats the benchmark" in missing_verdict(result)


def test_calibration_and_spin_up_are_not_scored_unless_asked_for():
    study = normal_study(calibration="2000-02-01:2000-12-31")
    changes = {}, {"score_calibration": True}, {"period": "2000-03-01:2000-06-30"}
    samples = [ic.missing_information(study, LINEAR.updated(change))["samples"].item() for change in changes]
    assert samples == [2000 - 366, 2000, 122]


def test_threads_and_the_order_of_forcings_change_nothing():
    results = []
    for threads, forcings in ((1, ["a", "b"]), (2, ["b", "a"])):
        with monitored(Monitor(threads=threads)):
            results.append(ic.missing_information(normal_study(500, forcings=forcings)))
    assert results[0].identical(results[1])


def test_a_fit_reports_can_be_cancelled_is_reused_and_is_freed():
    study, reports = normal_study(), []
    stopping = Monitor(on_progress=lambda *_: stopping.cancelled.set())
    with monitored(stopping), pytest.raises(Cancelled):
        ic.missing_information(study, LINEAR)
    with monitored(Monitor(on_progress=lambda _, fraction: reports.append(fraction))):
        ic.missing_information(study, LINEAR)
        assert reports[-1] == 1
        reports.clear()
        ic.missing_information(study, LINEAR.updated({"season": "DJF"}))
    assert not reports
    fit = weakref.ref(Case(study, None, LINEAR).fits()["before"])
    assert fit() is not None
    del study
    gc.collect()
    assert fit() is None


@pytest.mark.parametrize(
    ("options", "settings", "message"),
    [
        ({"observed": None}, {}, "needs observations"),
        ({"forcings": []}, {}, "needs forcings"),
        ({"steps": 150}, {}, "benchmark needs 200"),
        ({}, {"period": "2000-01-01:2000-02-01"}, "100 are needed"),
        ({}, {"memory": 1500}, "shorter memory"),
        ({}, {"benchmark": "predictions:lsmt"}, "Did you mean 'lstm'"),
        ({}, {"benchmark": "forest"}, "benchmark cannot be"),
    ],
)
def test_bad_input_says_what_is_needed(options, settings, message):
    with pytest.raises(ic.InputError, match=message):
        ic.missing_information(normal_study(**options), ic.MissingSettings(**settings))


@pytest.mark.parametrize("step", ["D", "30min"])
def test_curves_agree_with_the_filters_that_they_stand_for(step):
    study = normal_study(step=step)
    window = time_curve(study, None, LINEAR).isel(time=3)
    filtered = ic.missing_information(study, LINEAR.updated({"period": window["period"].item()}))
    assert window["missing"].item() == filtered["missing"].item()
    assert (
        training_curve(study, None, LINEAR)["missing"][0, -1] == ic.missing_information(study, LINEAR)["missing"].item()
    )


def test_curves_find_the_planted_structure_and_are_drawn():
    study = normal_study(variables={"flow": {"label": "$a<b$"}})
    curves = {name: make(study, "flow", LINEAR) for name, make in CURVES.items()}
    without_b = curves["forcing"].sel(left_out="b").squeeze()
    assert without_b["loss_low"] > 0.2
    assert not without_b["improvable"]
    assert curves["training"]["in_sample"][0] > curves["training"]["out_of_sample"][0]
    assert curves["quantile"]["samples"].sum() == curves["season"]["samples"].sum() == 2000
    budget = budget_figure(ic.missing_information(study, LINEAR))
    for figure in (budget, curves_figure(list(curves.values())), training_figure(curves["training"])):
        assert b"$a&lt;b$" in figure_bytes(figure, "svg")
