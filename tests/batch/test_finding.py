"""Which sites there are, what they are called and what is known of them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from infocore.batch.attributes import coordinates, table_attributes
from infocore.batch.names import folder_names, is_folder_name, study_names
from infocore.batch.sites import plan_of_files, plan_of_studies
from infocore.errors import InputError
from infocore.io.files import recipe_from_files
from tests.batch.sites import stacked, write_stacked


def plan(folder, runs, over=None):
    return plan_of_studies([write_stacked(folder, runs)], over, lambda recipe: recipe)


@pytest.fixture
def runs():
    return stacked({"01": "fell", "02": "rose", "03": "same"})


@given(st.lists(st.text() | st.text("aA./ ", max_size=3), unique=True))
@example(["..", "../up", "CON", "nul.txt", "report.html", "", "é" * 300, "Aa", "aa", "a/b", "a\\b", "x.", ".lock"])
def test_every_site_gets_a_folder_of_its_own_inside_the_batch(names):
    folders = folder_names(names)
    assert len({folder.casefold() for folder in folders}) == len(names)
    for folder in folders:
        assert is_folder_name(folder)
        assert Path("/out", folder).parent == Path("/out")
        assert folder[0] != "."
        assert folder not in ("CON", "report.html")
        assert len(folder.encode()) < 255


def test_ordinary_names_are_kept_and_clashing_ones_are_told_apart():
    plain = ["US-AR1", "01022500", "Leaf River (MS)", "Hyytiälä"]
    assert folder_names(plain) == plain
    names = {
        "/d/a/run/study.toml": "a/run",
        "/d/b/run/study.toml": "b/run",
        "/d/leaf/v2.toml": "leaf",
        "/d/all/x.toml": "x",
        "/d/all/y.toml": "all/y",
        "/d/y/study.toml": "d/y",
    }
    assert study_names(list(map(Path, names))) == list(names.values())
    twins = [Path("/d/x/study.toml"), Path("/d/x.toml"), Path("/d/z.toml")]
    assert len(set(study_names(twins))) == 3


def test_sites_are_paired_by_their_labels_whatever_their_order_spelling_or_dimension(tmp_path, runs):
    truth = runs["observed"]["flow"].sel(station="01").values
    runs["observed"] = runs["observed"].assign_coords(station=[1, 2, 9]).isel(station=[2, 1, 0]).rename(station="gauge")
    runs["observed"]["area"] = "gauge", [90.0, 20.0, 10.0]
    runs["after"] = runs["after"].isel(station=[2, 0])
    found = plan(tmp_path, runs)
    first, second, third = found.sites
    np.testing.assert_array_equal(first.recipe.build().observed["flow"], truth)
    assert "after.nc does not have this site" in second.problem
    assert list(third.recipe.runs) == ["before", "after"]
    assert "observed.nc does not have this site" in third.skipped[0]
    np.testing.assert_array_equal(found.attributes[-1]["area"], [10, 20, np.nan])
    assert found.notes == ["1 of the sites in observed.nc are not in the model's runs."]


def test_the_members_of_an_ensemble_share_one_gauge(tmp_path, runs):
    members = {"before": runs["before"].rename(station="member"), "observed": runs["observed"].isel(station=0)}
    found = plan(tmp_path, members)
    assert [site.recipe.runs["observed"].options.select for site in found.sites] == [{}] * 3
    assert found.notes == ["observed.nc has no site dimension, so every site uses it."]


def test_a_variable_can_label_the_sites(tmp_path, runs):
    runs = {
        name: run.assign_coords(station=[7, 8, 9]).assign(code=("station", list("abc"))) for name, run in runs.items()
    }
    runs["observed"]["code"] = "station", list("cba")
    site = plan(tmp_path, runs, over="code").sites[0]
    assert site.name == "a"
    np.testing.assert_array_equal(site.recipe.build().observed["flow"], runs["observed"]["flow"].sel(station=9))


@pytest.mark.parametrize(
    ("spoil", "over", "message"),
    [
        (lambda run: run.drop_vars("station"), None, "observed.nc does not name its sites"),
        (lambda run: run.assign_coords(station=list("xyz")), None, "observed.nc shares no site with before.nc"),
        (lambda run: run.expand_dims(member=[1, 2]), "station", "both station and member"),
        (lambda run: run.isel(station=[1]), None, "observed.nc has one site, and before.nc has 3"),
        (lambda run: run, "basin", "no dimension or label 'basin'.*along station"),
        (lambda run: run.assign(code=("station", list("aab"))), "code", "code a more than once"),
    ],
)
def test_sites_that_cannot_be_paired_are_refused(tmp_path, runs, spoil, over, message):
    with pytest.raises(InputError, match=message):
        plan(tmp_path, runs | {"observed": spoil(runs["observed"])}, over)


def test_files_of_one_site_and_too_many_sites_are_refused(tmp_path, runs, monkeypatch):
    runs["before"].isel(station=0).to_netcdf(tmp_path / "one.nc")
    with pytest.raises(InputError, match="No site dimension"):
        plan_of_files(recipe_from_files(tmp_path / "one.nc"), None)
    monkeypatch.setattr("infocore.batch.sites.MOST_SITES", 2)
    with pytest.raises(InputError, match="3 sites, and a batch takes at most 2"):
        plan(tmp_path, runs)


def test_a_table_of_attributes_as_camels_and_excel_save_it(tmp_path):
    file = tmp_path / "topo.txt"
    file.write_bytes(
        "gauge_lat;gauge_id;gauge_lon;cover\n44,5;1022500;-9999;Forêt\n47,25;1013500;-68,5;\n".encode("cp1252")
    )
    names = ["01013500", "absent", "01022500"]
    table = table_attributes(file, names)
    np.testing.assert_array_equal(table[["gauge_lat", "gauge_lon"]], [[47.25, -68.5], [np.nan] * 2, [44.5, np.nan]])
    assert table["cover"].fillna("").tolist() == ["", "", "Forêt"]
    assert coordinates(table) == ("gauge_lon", "gauge_lat")
    frame = pd.DataFrame({"area": [2.5, 4.0]}, pd.Index([1022500, 1013500], name="id"))
    frame.to_excel(tmp_path / "area.xlsx")
    for source in (frame, tmp_path / "area.xlsx"):
        np.testing.assert_array_equal(table_attributes(source, names)["area"], [4, np.nan, 2.5])


@pytest.mark.parametrize(
    ("text", "message"),
    [("id,area\nx,1\n", "names none of the sites"), ("id,area\na,1\na,2\n", "several rows for a"), ("", "not a table")],
)
def test_a_bad_table_of_attributes_is_refused(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        table_attributes(tmp_path / "bad.csv", ["a", "b"])
