import dataclasses

import numpy as np
import pytest
from click.testing import CliRunner

import infocore as ic
from infocore.cli.main import main
from infocore.io.atomic import replacing
from infocore.io.files import recipe_from_files
from infocore.io.study_file import read_recipe, study_toml, uploaded_recipe
from infocore.runs.options import ChoiceNeeded, Source
from tests.io.samples import assert_same, saved, table

STUDY = """
format = 1
title = "A river"
before = "a.csv"
after = { path = "runs/b.csv", rename = { Q = "flow" }, spin_up = 3 }
forcings = ["rain"]
links = ["rain -> flow"]
calibration = "2001-01-25:2001-02-10"
[variables]
flow = { label = "Débit", units = "mm/d", role = "flux" }
[other_runs]
third = "a.csv"
[network]
lags = [1, 2]
[missing]
seed = 4
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "runs").mkdir()
    table().to_csv(tmp_path / "a.csv")
    table(seed=1).rename(columns={"flow": "Q"}).to_csv(tmp_path / "runs/b.csv")
    saved(tmp_path, STUDY, "study.toml")
    return tmp_path


def test_a_study_file(folder):
    study = ic.open_study(folder / "study.toml")
    assert list(study.runs) == ["before", "after", "third"]
    assert_same(study.after, table(seed=1)[3:])
    assert study.variables["flow"] == ic.Variable(label="Débit", units="mm/d", role="flux")
    assert (study.title, study.network.lags, study.missing.seed) == ("A river", (1, 2), 4)
    assert study.sources["after"].path == folder / "runs/b.csv"


def test_writing_and_reading_again_changes_nothing(folder):
    recipe = read_recipe(folder)
    assert read_recipe(saved(folder, study_toml(recipe, folder), "again.toml")) == recipe
    study = recipe.build()
    again = ic.open_study(saved(folder / "runs", study_toml(study, folder / "runs"), "again.toml"))
    assert all(again.runs[name].identical(run) for name, run in study.runs.items())
    assert (again.links, again.network, again.calibration) == (study.links, study.network, study.calibration)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("forcings", "forcing", "no key 'forcing'. Did you mean 'forcings'"),
        ("label", "lable", "Did you mean 'label'"),
        ("lags", "lag", "Did you mean 'lags'"),
        ("spin_up", "spinup", "Did you mean 'spin_up'"),
        ("Q =", "Qs =", "b.csv, rename: There is no variable 'Qs'"),
        ("format = 1", "", "format = 1"),
        ("format = 1", "format = 2", "Upgrade"),
        ('["rain"]', '"rain"', "a list"),
        ('"A river"', "A river", "line 3"),
        ("runs/b", "b", "b.csv cannot be opened"),
    ],
)
def test_mistakes_in_a_study_file(folder, old, new, message):
    with pytest.raises(ic.InputError, match=message):
        ic.open_study(saved(folder, STUDY.replace(old, new), "study.toml"))


def test_an_uploaded_study_reads_only_uploads(folder):
    uploads = {"study.toml": folder / "study.toml", "a.csv": folder / "a.csv"}
    with pytest.raises(ic.InputError, match=r"needs b\.csv"):
        uploaded_recipe("study.toml", uploads)
    uploads["b.csv"] = saved(folder, table(seed=5).rename(columns={"flow": "Q"}).to_csv(), "upload-3")
    saved(folder, STUDY.replace("runs/b.csv", (folder / "runs/b.csv").as_posix()), "study.toml")
    recipe = uploaded_recipe("study.toml", uploads)
    assert_same(recipe.build().after, table(seed=5)[3:])
    assert str(folder) not in study_toml(recipe)


def test_a_choice_names_its_run_and_the_users_file(folder):
    path = saved(folder, table(9, start="2001-02-01").to_csv(date_format="%d/%m/%Y"), "upload-1")
    recipe = recipe_from_files(folder / "a.csv", observed=Source(path, name="gauge.csv"))
    with pytest.raises(ChoiceNeeded, match=r"gauge\.csv") as asked:
        recipe.build()
    assert recipe.with_options(asked.value.run, asked.value.choices["Day first"]).build().time.size == 9


def test_an_option_need_match_in_only_one_file(folder):
    study = recipe_from_files(folder / "a.csv", folder / "runs/b.csv", rename={"Q": "flow"}).build()
    assert list(study.variables) == ["rain", "flow", "temp"]
    assert study.forcings == ("rain",)


@pytest.mark.parametrize(
    ("simulated", "measured"),
    [("q_sim", "q_obs"), ("MOD_RUN", "OBS_RUN"), ("sub [m3/s]", "sub (observed) [m3/s]"), ("Qsim", "Qobs")],
)
def test_observations_beside_their_simulation(tmp_path, simulated, measured):
    frame = table().set_axis(["rain", simulated, measured], axis=1)
    both = saved(tmp_path, frame.to_csv())
    alone = saved(tmp_path, frame[[measured]].to_csv(), "gauge.csv")
    for observed in (None, both, alone):
        study = recipe_from_files(both, both, observed).build()
        assert list(study.variables) == ["rain", simulated]
        np.testing.assert_array_equal(study.observed[simulated], frame[measured])
        np.testing.assert_array_equal(study.after[simulated], frame[simulated])
    renamed = recipe_from_files(both, rename={simulated: "flow"}).build()
    np.testing.assert_array_equal(renamed.observed["flow"], frame[measured])
    kept = dataclasses.replace(recipe_from_files(both), links=[("rain", measured)]).build()
    assert kept.observed is None


def test_the_network_does_not_depend_on_how_gaps_or_files_are_written(tmp_path):
    truth = table(400)
    truth.iloc[np.random.default_rng(0).choice(np.arange(1, 399), 40, replace=False)] = np.nan
    truth.to_excel(tmp_path / "run.xlsx")
    texts = [
        truth.to_csv(na_rep="-9999"),
        truth.dropna().to_csv(sep=";", decimal=",", date_format="%d.%m.%Y"),
    ]
    files = [saved(tmp_path, text, f"{number}.csv") for number, text in enumerate(texts)]
    settings = ic.NetworkSettings(lags=[1], surrogates=19)
    expected = ic.process_network(ic.Study(before=truth, forcings=["rain"]), settings)
    for file in (*files, tmp_path / "run.xlsx"):
        assert ic.process_network(recipe_from_files(file).build(), settings).equals(expected)
    pairs = (truth.flow.notna() & truth.flow.shift().notna()).sum()
    assert expected["samples"].sel(source="rain", target="flow") == pairs


def test_inspect(folder):
    saved(folder, table().assign(flag="A").to_csv(), "a.csv")
    files = [str(folder / "a.csv"), str(folder / "runs/b.csv")]
    shown = CliRunner().invoke(main, ["inspect", *files, "--rename", "Q=flow", "--forcing", "temp"]).output
    assert "60 steps of 1 day" in shown
    assert shown.count("temp      forcing") == 2
    assert "Left out: flag (text, such as 'A')" in shown
    refused = CliRunner().invoke(main, ["inspect", *files, "--select", "hru=1"])
    assert (refused.exit_code, refused.output.count("\n")) == (1, 1)


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = saved(tmp_path, "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with replacing(path) as temporary:
        temporary.write_text("new")
    assert path.read_text() == "new"
