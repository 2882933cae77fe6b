import numpy as np
import pytest
import xarray as xr
from click.testing import CliRunner

from infocore.cli.main import main
from infocore.experiments import ranking, world
from infocore.models.abc import ABC
from infocore.models.nash import NASH


def test_the_rivals_have_their_closed_form_responses_to_one_storm():
    storm, days = np.eye(20)[:, :1], np.arange(20)
    nash = 0.3**3 * (days + 1) * (days + 2) / 2 * 0.7**days
    assert world.rival_flow(NASH, storm, np.full(3, 0.3)) == pytest.approx(nash)
    abc = [0.8 * 0.4, *(0.8 * 0.6 * 0.3 * 0.7 ** days[:-1])]
    assert world.rival_flow(ABC, storm, np.array([0.6, 0.2, 0.3])) == pytest.approx(abc)


def test_bayes_favours_the_only_rival_that_gives_flow():
    rivals = np.array([[[0.0, 0.0, 0.0]], [[0.9, 0.8, 0.1]]])
    forcings, random = world.leaf_river()[:1000], np.random.default_rng(0)
    probability = ranking.nash_probability(forcings, world.TRUTH[None], rivals, 2, random)
    assert probability[0, 0].max() < 0.01


def test_reproduce_writes_a_figure_whose_curves_meet(tmp_path):
    run = CliRunner().invoke(main, ["reproduce", "--quick", "--only", "b1", "--out", str(tmp_path)])
    assert run.exit_code == 0, run.output
    there = xr.load_dataset(tmp_path / "figure_b1.nc").sel(benchmark="networks", size=5000)
    assert there["out_of_sample"].item() == pytest.approx(there["in_sample"].item(), rel=0.05)
    assert "Training days" in (tmp_path / "figure_b1.svg").read_text()
