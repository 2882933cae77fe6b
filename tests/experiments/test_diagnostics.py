import numpy as np
import pytest
import xarray as xr
from click.testing import CliRunner

import infocore as ic
from infocore.cli.main import main
from infocore.experiments import diagnostics
from tests.models.examples import LEAF_RIVER


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    run = CliRunner().invoke(main, ["reproduce", "--only", "c2", "--only", "c3", "--only", "c4", "--out", str(folder)])
    assert run.exit_code == 0, run.output
    return folder


def test_the_bars_are_the_errors_of_the_samples_runs(written):
    mse, study = xr.load_dataset(written / "figure_c3.nc")["mse"], ic.open_study(LEAF_RIVER)
    for stage, run in (("calibrated", study.before), ("identified", study.after)):
        errors = (run["streamflow"] - study.observed["streamflow"]).sel(time=slice("1955-10-01", None))
        assert mse.sel(stage=stage, period="evaluation").item() == pytest.approx((errors**2).mean().item(), rel=0.01)


def test_the_networks_are_drawn_from_the_three_calibration_years(written):
    comparison = xr.load_dataset(written / "figure_c4.nc")
    assert comparison["samples"].max() == pytest.approx(3 * 365, abs=4)
    assert "Transfer entropy (nats)" in (written / "figure_c2.svg").read_text()
    assert "Size of the change (nats)" in (written / "figure_c4.svg").read_text()


def test_the_verdict_would_tell_of_a_change_like_the_papers(written):
    comparison = xr.load_dataset(written / "figure_c4.nc")
    comparison["change"].loc[diagnostics.INFILTRATION] = 2 * np.abs(comparison["change"]).max()
    verdict = diagnostics.change_verdict(comparison)
    assert verdict.startswith("The largest change is on Precipitation → Soil moisture (+")
    assert "is number 1 of 10" in verdict
