import json
import re
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from click.testing import CliRunner

import infocore as ic
from infocore.analyses.identification import identify
from infocore.cli.main import main
from infocore.io.identified_model import load_model, save_model
from infocore.io.identified_study import write_identification
from infocore.settings.identification import IdentificationSettings
from tests.models.examples import FLUX_TOWER, LEAF_RIVER, bucket, documented_code, river

QUICK = IdentificationSettings(warm_up=0, members=10, lag=0, alternatives=0)


@pytest.fixture(scope="module")
def earlier():
    return identify(river()[:400], "hymod", QUICK, title="earlier")


@pytest.fixture(scope="module")
def later():
    return identify(river()[200:600], "hymod", QUICK, title="later")


@pytest.fixture
def run_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return lambda command: CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


@pytest.mark.parametrize("sample", [LEAF_RIVER, FLUX_TOWER], ids=lambda folder: folder.name)
def test_a_sample_is_the_output_of_its_command(sample, run_in, tmp_path):
    command = re.search(r"^infocore (identify (\S+) .*)$", (sample / "README.md").read_text("utf-8"), re.MULTILINE)
    shutil.copy(sample / command[2], tmp_path)
    assert run_in(command[1]).exit_code == 0
    assert {file.name for file in sample.iterdir()} == {
        "README.md",
        "LICENSE",
        *(f.name for f in tmp_path.iterdir()),
    }
    assert (tmp_path / "study.toml").read_text("utf-8") == (sample / "study.toml").read_text("utf-8")
    fresh, kept = ic.open_study(tmp_path), ic.open_study(sample)
    # The ensemble and the search for alternatives magnify rounding, so they are judged by their skill.
    for name in ("before", "after", "observed"):
        assert ((fresh.runs[name] - kept.runs[name]).std() / kept.runs[name].std()).to_dataarray().max() < 0.01
    fresh_skill, kept_skill = (pd.read_csv(folder / "skill.csv") for folder in (tmp_path, sample))
    pd.testing.assert_frame_equal(fresh_skill.drop(columns="nse"), kept_skill.drop(columns="nse"), rtol=0.05)


def test_the_manuals_model_is_identified_from_the_command_line(run_in):
    Path("bucket.py").write_text(documented_code("models.md")[0], "utf-8")
    river()[:330].to_csv("river.csv")
    result = run_in("identify river.csv --model bucket:model --calibrate 1952-10-01:1953-04-30 --out study")
    assert "The water balance closes to" in result.output
    study = ic.open_study("study")
    assert study.links == bucket().links
    xr.testing.assert_allclose(load_model("study", bucket()).run(study.observed), study.after)
    with pytest.raises(ic.InputError, match="not built in"):
        load_model("study")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model no_such_module:model", "cannot be loaded"),
        ("--model math:pi", "is a float"),
        ("--model hymd", "Did you mean 'hymod'"),
        ("--members 2", "from 10 to 10,000"),
    ],
)
def test_a_bad_command_writes_nothing(run_in, tmp_path, options, message):
    result = run_in(f"identify {shlex.quote(str(LEAF_RIVER / 'leaf_river.csv'))} --out study {options}")
    assert result.exit_code == 1
    assert message in result.output
    assert not list(tmp_path.iterdir())


def test_a_saved_model_runs_on_new_forcings(tmp_path):
    saved, forcings = load_model(LEAF_RIVER), river()[2000:2300].drop(columns="streamflow")
    save_model(saved, tmp_path / "model.json")
    again = load_model(tmp_path / "model.json")
    xr.testing.assert_identical(again.run(forcings), saved.run(forcings))
    uncorrected = replace(saved, corrections=replace(saved.corrections, values=0 * saved.corrections.values))
    assert not np.allclose(again.run(forcings)["streamflow"], uncorrected.run(forcings)["streamflow"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade infocore"),
        ({"built_in": "math:pi"}, "not built in"),
        ({"parameters": {"capacity": 1}}, "does not match"),
        ({"corrections": 3}, "not a saved model"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, change, message):
    content = json.loads((LEAF_RIVER / "identified.json").read_bytes()) | change
    (tmp_path / "identified.json").write_text(json.dumps(content))
    with pytest.raises(ic.InputError, match=message):
        load_model(tmp_path)


def assert_whole(folder, *results):
    study = ic.open_study(folder)
    expected = next(result.study for result in results if result.study.title == study.title)
    for name, run in expected.runs.items():
        xr.testing.assert_allclose(study.runs[name], run)
    return study.title


def test_the_folder_holds_a_whole_study_at_every_instant(tmp_path, monkeypatch, earlier, later):
    write_identification(earlier, tmp_path / "study")
    rename, titles = Path.replace, []

    def watched(source, target):
        rename(source, target)
        titles.append(assert_whole(tmp_path / "study", earlier, later))

    monkeypatch.setattr(Path, "replace", watched)
    write_identification(later, tmp_path / "study")
    assert (titles[0], titles[-1]) == ("earlier", "later")
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize("moves", [0, 3, 6])
def test_an_interruption_leaves_a_whole_study(tmp_path, monkeypatch, earlier, later, moves):
    write_identification(earlier, tmp_path)
    rename, allowed = Path.replace, iter(range(moves))

    def interrupted(source, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        rename(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_identification(later, tmp_path)
    if assert_whole(tmp_path, earlier, later) == "earlier":
        np.testing.assert_array_equal(load_model(tmp_path).parameters, earlier.model.parameters)


def test_files_that_identify_did_not_write_are_safe(tmp_path, earlier):
    (tmp_path / "before.nc").write_text("a year of computing")
    with pytest.raises(ic.InputError, match=r"already has before\.nc"):
        write_identification(earlier, tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["a year of computing"]


@pytest.mark.parametrize("time", [np.arange(400), xr.date_range("2001", periods=400, calendar="360_day")])
def test_other_time_axes_survive_the_files(tmp_path, time):
    data = river()[:400].rename_axis("time").to_xarray().assign_coords(time=time)
    result = identify(data, "hymod", QUICK)
    assert_whole(write_identification(result, tmp_path / "new" / "study"), result)
