"""Missing information in the report."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from click.testing import CliRunner
from matplotlib.backends.backend_agg import FigureCanvasAgg

import infocore as ic
from infocore.analyses.missing_words import missing_verdict
from infocore.cli.report import command
from infocore.figures.display import default_display
from infocore.figures.missing import budget_figure
from infocore.figures.style import inches
from infocore.report.exports import Presentation
from infocore.report.exports.missing import EXPORTS
from infocore.report.findings import analyse

DAYS = pd.date_range("2001-01-01", periods=900)
LINEAR = {"benchmark": "linear", "memory": 2}


def runs(time=DAYS):
    """A run that knows only the rain, and observations that follow the heat too."""
    rain, heat, noise, error = np.random.default_rng(0).normal(size=(4, len(time)))
    before = {"rain": rain, "heat": heat, "flow": rain + 0.3 * error}
    observed = {"flow": rain + heat + 0.5 * noise, "lstm": rain + heat}
    return [xr.Dataset({name: ("time", x) for name, x in run.items()}, {"time": time}) for run in (before, observed)]


def exported(time=DAYS, forcings=("rain", "heat"), **settings):
    before, observed = runs(time)
    study = ic.Study(before=before, observed=observed, forcings=forcings)
    findings = analyse(study, ic.NetworkSettings(surrogates=0), ic.MissingSettings(**LINEAR | settings))
    shown = Presentation(display=default_display(study, findings.comparison), width="single")
    offered = [export for export in EXPORTS if export.offered(findings, shown)]
    return {export.name: export.content(findings, shown, ["svg"])[0] for export in offered}


def table(content):
    return pd.read_csv(io.BytesIO(content))


def test_a_no_leap_record_gets_every_export_in_one_column():
    files = exported(xr.date_range("0001-01-01", periods=900, calendar="noleap", use_cftime=True), priors="empirical")
    assert files.keys() == {export.name for export in EXPORTS}
    for name in ("budget", "training", "curves", "conditions", "priors"):
        width = float(ElementTree.fromstring(files[name]).get("width").removesuffix("pt"))
        assert width == pytest.approx(72 * inches("single"), abs=0.5)
    assert table(files["condition_rules"])["first"][0].startswith("heat")
    assert table(files["curve_points"])["against"].nunique() == 6


def test_curves_that_a_study_cannot_have_are_left_out():
    files = exported(np.arange(900), forcings=["rain"])
    assert set(table(files["curve_points"])["against"]) == {"size", "memory", "time", "percentile"}
    assert "priors" not in files


@pytest.mark.parametrize("estimator", ["ksg", "gaussian"])
def test_continuous_estimators_find_the_closed_form(estimator):
    before, observed = runs()
    study = ic.Study(before=before, observed=observed, forcings=["rain", "heat"])
    result = ic.missing_information(study, ic.MissingSettings(estimator=estimator, **LINEAR))
    assert result["missing"].item() == pytest.approx(np.log((2.25 - 1 / 1.09) / 0.25) / 2, abs=0.1)


def test_the_command_reports_priors_and_brought_predictions(tmp_path):
    before, observed = paths = tmp_path / "before.csv", tmp_path / "observed.csv"
    for run, path in zip(runs(), paths, strict=True):
        run.to_dataframe().to_csv(path)
    options = "--forcing rain --forcing heat --benchmark predictions:lstm --priors empirical --dpi 50"
    result = CliRunner().invoke(
        command, [str(before), "--observed", str(observed), "--out", str(out := tmp_path / "out"), *options.split()]
    )
    assert result.exit_code == 0, result.output
    assert pd.read_csv(out / "missing.csv")["benchmark_nse"].item() == pytest.approx(2 / 2.25, abs=0.02)
    assert "Empirical densities as prior" in (out / "report.html").read_text("utf-8")
    assert not (out / "training.svg").exists()


@pytest.mark.parametrize("width", ["single", "double"])
def test_long_units_overlap_no_header_and_minus_signs_are_true(width):
    before, observed = runs()
    true = before.assign(flow=observed["lstm"])
    study = ic.Study(
        before=true, observed=observed, forcings=["rain", "heat"], variables={"flow": {"units": "µmol m-2 s-1"}}
    )
    result = ic.missing_information(study, ic.MissingSettings(**LINEAR))
    assert "−0." in missing_verdict(result)
    figure = budget_figure(result, width)
    FigureCanvasAgg(figure).draw()
    boxes = [text.get_window_extent() for text in figure.axes[1].texts if text.get_text()]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 10
