import numpy as np
import pandas as pd
import pytest

import infocore as ic
from benchmarks.missing import planted, recovered, true_model
from infocore.analyses.conditions import failure_conditions, rule_conditions, rule_sentences
from infocore.analyses.priors import model_information, model_information_curve, prior_series, prior_verdict
from infocore.figures.conditions import conditions_figure
from infocore.figures.export import figure_bytes
from infocore.figures.missing import priors_figure
from infocore.regression.rule_search import thresholds


def test_priors_cover_and_credit_only_a_model_that_knows_more():
    rain, hidden, noise, junk = np.random.default_rng(0).normal(size=(4, 1200))
    time = pd.date_range("2000-01-01", periods=1200, name="time")
    before, after, observed = (
        pd.DataFrame({"rain": rain, "flow": flow}, time) for flow in (junk, rain + hidden, rain + hidden + noise)
    )
    study = ic.Study(
        before=before, after=after, observed=observed, forcings=["rain"], missing=ic.MissingSettings(memory=0)
    )
    result = model_information(study)
    assert result["coverage"].values == pytest.approx(0.9, abs=0.05)
    assert (result["gain_low"].sel(run="before") <= 0).all()
    *smooth, binned = result["divergence"].sel(run="after").values
    assert smooth == pytest.approx([np.log(2) / 2] * 2, abs=0.05)
    assert np.log(2) / 4 < binned < np.log(2) / 2  # classes can only lose information
    assert "bear out" in prior_verdict(result, "after")
    assert prior_series(study)["gain"].mean("time").values == pytest.approx(result["gain"].values)
    assert b"Gaussian process" in figure_bytes(priors_figure(model_information_curve(study)), "svg")


def test_a_planted_condition_is_recovered_and_selects_its_own_steps():
    study, inside = planted(3650, 0, ["precipitation > 5", "soil <= 40%"], np.random.default_rng(0))
    assert recovered(study, inside)
    result = failure_conditions(study)
    found = ic.MissingSettings(where=rule_conditions(result, 1)).steps(study.runs.values())
    assert found.sum() == result["samples"][0]
    assert result["probability"][0].item() == pytest.approx(np.where(inside, 0.905, 0.5)[found].mean(), abs=0.06)
    assert "too low" in rule_sentences(result)[0]
    assert b"too low" in figure_bytes(conditions_figure([result]), "svg")


def test_noise_rarely_gives_a_rule():
    results = [failure_conditions(true_model(1500, 0.9, np.random.default_rng(seed))) for seed in range(10)]
    empty = [result for result in results if not result.sizes["rule"]]
    assert len(empty) >= 9
    assert rule_sentences(empty[0])[0].startswith("No condition")


def test_virtual_events_from_a_run_that_knows_the_fault_raise_the_probability():
    plain, inside = planted(3650, 0, ["precipitation > 20"], np.random.default_rng(0))
    after = plain.before.assign(streamflow=plain.before["streamflow"] * np.where(inside, 1.3, 1))
    study = ic.Study(before=plain.before, after=after, observed=plain.observed)
    without, virtual = (failure_conditions(study, None, ic.MissingSettings(virtual_run=run)) for run in (None, "after"))
    assert virtual["probability"][0] > without["probability"][0]
    with pytest.raises(ic.InputError, match="virtual_run cannot be"):
        failure_conditions(study, None, ic.MissingSettings(virtual_run="before"))


def test_thresholds_are_round_numbers():
    assert {10.0, 50.0, 90.0} <= set(thresholds(np.linspace(0, 100, 5000)))
