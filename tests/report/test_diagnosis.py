"""The diagnosis in the report: its words, its tables, and how much work it takes on unasked."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import infocore as ic
from infocore.figures.display import default_display, link_table
from infocore.figures.export import figure_bytes
from infocore.figures.network.diagram import diagram
from infocore.figures.network.legend import diagram_entries
from infocore.figures.when import local_figure
from infocore.report.choices import examine, leading_links
from infocore.report.diagnosis import origin_sentence, steady_sentence
from infocore.report.findings import Findings, diagnosed
from infocore.report.summary import link_sentence, network_sentence, readable_links
from tests.report.runs import run, write_pair
from tests.report.test_report import infocore

SAMPLES = Path(__file__).parents[2] / "sample_runs"
LINK = ("soil", "flow")


def findings_of(study=None, **runs):
    study = study or ic.Study(**runs, forcings=["rain"])
    settings = {"network_settings": study.network, "missing_settings": study.missing}
    return diagnosed(Findings(study=study, comparison=ic.compare_networks(study), **settings))


def row_of(findings):
    return readable_links(findings, link_table(findings.comparison)).set_index("link").loc["soil → flow"]


def test_the_report_rings_the_planted_change_and_writes_its_numbers(tmp_path):
    result = infocore("report", *write_pair(tmp_path), "--out", tmp_path, "--by", "regime:rain", "--dpi", 50)
    assert "The change starts at flow" in result.output
    assert "change starts here" in (tmp_path / "network.svg").read_text("utf-8")
    tables = {path.stem: pd.read_csv(path) for path in tmp_path.glob("*.csv")}
    assert list(tables["changes"].query("changed")["variable"]) == ["flow"]
    assert set(tables["rule"]["parent"]) == {"soil"}
    assert tuple(tables["choices"].loc[0, ["source", "target", "robust"]]) == (*LINK, True)
    assert set(tables["when"]["part"]) == set(tables["links_by"]["regime:rain"]) == {"low", "high", "extreme"}
    local = tables["local"].groupby("run")["local"].mean()
    assert local["before"] == pytest.approx(tables["links"]["before"][0])
    assert set(tables["shared"]["second"]) == {"rain"}


def test_a_split_that_cannot_be_made_is_refused(tmp_path):
    result = infocore("report", *write_pair(tmp_path), "--out", tmp_path / "out", "--by", "regime:snow")
    assert (result.exit_code, (tmp_path / "out").exists()) == (1, False)


def test_identical_runs_have_no_start_and_undeclared_roles_are_not_guessed():
    findings = findings_of(before=run(1.0).cumsum(), after=run(1.0).cumsum())
    assert origin_sentence(findings).startswith("No variable's own rule stands out")
    network = diagram(findings.comparison, default_display(findings.study, findings.comparison))
    assert list(findings.comparison["role"].values) == ["forcing", "", ""]
    assert {"store", "flux"}.isdisjoint(entry.text for entry in diagram_entries(network))


def test_verdicts_are_given_for_two_runs_and_for_one_and_not_for_observations_alone():
    observed = run(0.2, seed=1)
    two = findings_of(before=run(1.0), after=run(0.2), observed=observed)
    assert tuple(row_of(two)[["stated", "verdict"]]) == ("overstated → unresolved", "closer")
    assert "2 came closer" in network_sentence(two)  # the rain reaches the flow through the soil
    one = findings_of(before=run(1.0), observed=observed)
    assert row_of(one)["stated"] == "overstated"
    assert "effective); against observations: overstated" in link_sentence(one.comparison, LINK)
    alone = findings_of(observed=observed)
    assert "stated" not in row_of(alone)
    assert origin_sentence(one) == origin_sentence(alone) == ""


def test_the_spread_speaks_only_for_the_run_that_it_belongs_to():
    study = ic.open_study(SAMPLES / "leaf_river" / "study.toml")
    assert "Equally good runs of the unchanged model differ as much" in network_sentence(findings_of(study))
    swapped = examine(study.comparing("assimilated", "after"), (("quick_3", "streamflow"),), study.network)
    assert swapped["spread"].count() == 0


def test_examining_some_links_gives_the_numbers_of_all_and_long_records_are_spared():
    findings = findings_of(before=run(1.0), after=run(0.0))
    settings, comparison = findings.network_settings, findings.comparison
    one = ic.sensitivity(findings.study, dataclasses.replace(settings, only_links="soil -> flow"))
    assert one["analysed"].sum() == 1
    whole = ic.sensitivity(findings.study)["changes"].loc[:, *LINK]
    assert np.allclose(one["changes"].loc[:, *LINK], whole, equal_nan=True)
    long = comparison.assign(samples=comparison["samples"] * 1000)
    assert leading_links(long, settings) == ()
    assert leading_links(long, dataclasses.replace(settings, examined=1)) == (LINK,)


def test_a_link_that_stops_halfway_is_called_unsteady():
    findings = findings_of(before=pd.concat([run(1.0, 2000)[:1000], run(0.0, 2000)[1000:]]))
    assert "differs between windows" in steady_sentence(findings, findings.result(ic.link_by, *LINK, "window"))


def test_local_transfer_is_drawn_on_a_long_model_calendar():
    time = xr.date_range("2001-01-01", periods=9000, calendar="360_day", use_cftime=True)
    study = ic.Study(before=run(1.0, 9000).to_xarray().assign_coords(time=time))
    svg = figure_bytes(local_figure(ic.local_transfer(study, *LINK), study.run_labels), "svg")
    assert b">2010<" in svg
