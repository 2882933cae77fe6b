"""The page as its users meet it, in Chromium."""

import io
import socket
import subprocess
import sys
import time
import tomllib
import zipfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import xarray as xr
from playwright.sync_api import expect

import dashboard
from tests.dashboard.browser import User, chromium, our_errors, served
from tests.report.runs import AWKWARD, run, write_pair


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "errors.log"
    with served(log) as address, chromium() as browser:
        yield browser, address, log


@pytest.fixture
def user(site):
    browser, address, log = site
    earlier = len(log.read_text())
    user = User(browser, address)
    yield user
    user.page.close()
    assert user.faults == []
    assert not our_errors(log.read_text()[earlier:])


def svg_words(content):
    return " ".join(text.text for text in ElementTree.fromstring(content).iterfind(".//{*}text"))


def test_the_sample_opens_on_an_answer_and_one_selection_drives_every_view(user):
    assert len(user.links()) == 10
    expect(user.summary).to_contain_text("of 10 links changed")
    first_curves = user.column("lags", "y")

    user.click_link(("precipitation", "quick_1"))
    expect(user.evidence).to_contain_text("Precipitation → Quick tank 1")
    expect(user.page.locator(".tabulator-selected")).to_contain_text("Precipitation → Quick tank 1")
    user.until(lambda: user.column("lags", "y") not in ([], first_curves))

    user.page.get_by_role("gridcell", name="Quick tank 1 → Quick tank 2").click()
    expect(user.evidence).to_contain_text("Quick tank 1 → Quick tank 2")

    user.page.mouse.move(*user.link_place(("precipitation", "soil")))
    expect(user.page.get_by_text("Precipitation → Soil moisture: ")).to_be_visible()

    user.page.mouse.click(*user.shape_place("Slow tank"))
    expect(user.title).to_contain_text("3 of 10 links at Slow tank")
    expect(user.evidence).to_contain_text("Slow tank")
    user.until(lambda: all("slow" in link for link in user.links()))

    user.page.mouse.click(*user.shape_place("Slow tank"))
    expect(user.title).to_contain_text("All 10 links")
    expect(user.page.locator(".missing-evidence")).to_be_visible()
    expect(user.summary).to_contain_text("could do better")
    expect(user.page.locator(".missing-evidence .legend")).to_contain_text("after")
    user.until(lambda: len(user.column("training", "y")) == 2)


def test_filters_change_the_page_and_bad_ones_leave_it_as_it_was(user):
    words = user.page.locator(".link-evidence p")
    user.enter("Period", "1956-01-01:1958-12-31")
    expect(words).to_contain_text("1,096 samples")

    user.enter("Period", "1800:1801")
    expect(user.page.get_by_role("alert")).to_contain_text("holds no step of the record")
    expect(user.field("Period")).to_have_value("1956-01-01:1958-12-31")
    expect(words).to_contain_text("1,096 samples")

    user.choose("Season", "Jun–Aug")
    expect(words).to_contain_text("276 samples")
    expect(user.page.get_by_role("alert")).to_have_count(0)

    before = words.inner_text()
    user.press("Method ▸")
    user.choose("Estimator", "gaussian")
    expect(words).not_to_have_text(before, use_inner_text=True)

    user.enter("Top links", "4")
    expect(user.title).to_contain_text("4 of 10 links")
    user.until(lambda: len(user.links()) == 4)
    assert len(user.export("Table of the shown links").splitlines()) == 1 + 4


def test_a_dragged_node_stays_put_and_is_exported_there(user):
    plain = user.export()
    x, y = user.shape_place("Slow tank")
    user.page.mouse.move(x, y)
    user.page.mouse.down()
    user.page.mouse.move(x + 130, y - 50, steps=5)
    user.page.mouse.up()
    dragged = user.export()
    assert dragged != plain
    assert np.allclose(user.shape_place("Slow tank"), (x + 130, y - 50), atol=15)
    assert user.export() == dragged

    user.press("Matrix")
    user.until(lambda: not user.links())
    user.page.mouse.click(*user.shape_place("Soil moisture → Slow tank"))
    expect(user.evidence).to_contain_text("Soil moisture → Slow tank")


def test_two_files_go_from_upload_to_a_figure_and_no_other_tab_sees_them(site, user, tmp_path):
    user.upload(*reversed(write_pair(tmp_path)))
    user.press("Analyse")
    expect(user.summary).to_contain_text("soil → flow, which fell")
    expect(user.summary).to_contain_text("needs observations")
    expect(user.page.locator(".tabulator-selected")).to_contain_text("soil → flow")
    user.click_link(("rain", "soil"))
    expect(user.evidence).to_contain_text("rain → soil")
    assert {"rain", "soil", "flow"} <= set(svg_words(user.export()).split())
    assert "report.html" in zipfile.ZipFile(io.BytesIO(user.export("Everything, as a report"))).namelist()

    other = User(*site[:2])
    other.page.get_by_role("banner").get_by_role("combobox").click()
    expect(other.page.get_by_role("menuitem").first).to_contain_text("Leaf River")
    expect(other.page.get_by_role("menuitem", name="before.csv")).to_have_count(0)
    other.page.close()


def test_corrections_in_the_data_view_reach_the_network_and_the_study_file(user, tmp_path):
    user.upload(*write_pair(tmp_path))
    user.press("Analyse")
    expect(user.summary).to_contain_text("soil → flow")
    user.page.get_by_role("tab", name="Data").click()
    user.page.locator(".data-table [role=gridcell][tabulator-field=label]", has_text="flow").first.click()
    user.page.locator(".data-table input").fill("Discharge")
    user.page.keyboard.press("Enter")
    user.page.get_by_role("textbox", name="Links", exact=True).fill("rain -> soil\nsoil -> flow")
    user.press("Apply corrections")
    expect(user.summary).to_contain_text("1 of 2 links changed: soil → Discharge")
    written = tomllib.loads(user.download("study.toml").decode())
    assert written["before"] == "before.csv"
    assert written["links"] == ["rain -> soil", "soil -> flow"]
    assert written["variables"]["flow"]["label"] == "Discharge"


def test_bad_files_get_a_cause_and_open_questions_are_asked(user, tmp_path):
    dialog = user.page.get_by_role("dialog")
    before, _ = write_pair(tmp_path)
    run(1.0, names=("a", "b")).to_csv(tmp_path / "unrelated.csv")
    user.upload(before, tmp_path / "unrelated.csv")
    expect(dialog.get_by_role("alert")).to_contain_text("unrelated.csv")
    expect(dialog.get_by_role("button", name="Analyse")).to_be_disabled()
    user.close_dialog()
    assert len(user.links()) == 10

    run(1.0)[:12].to_csv(tmp_path / "dates.csv", date_format="%d/%m/%Y")
    user.upload(tmp_path / "dates.csv")
    user.page.get_by_text("Choose…").click()
    user.page.get_by_role("menuitem").nth(1).click()
    user.press("Analyse")
    expect(user.page.get_by_role("alert")).to_contain_text("only 12 steps")
    expect(user.summary).to_contain_text("of 10 links changed")

    sites = [run(gain).to_xarray() for gain in (0.0, 1.0)]
    xr.concat(sites, "site").assign_coords(site=[11, 12]).to_netcdf(tmp_path / "sites.nc")
    user.upload(tmp_path / "sites.nc")
    user.choose("site", "12")
    user.press("Analyse")
    expect(user.summary).to_contain_text("passed the test")
    user.until(lambda: ("soil", "flow") in user.links())


def test_awkward_names_stay_text(user, tmp_path):
    user.upload(*write_pair(tmp_path, names=AWKWARD))
    user.press("Analyse")
    expect(user.summary).to_contain_text("=1+1 → Débit")
    user.click_link(AWKWARD[:2])
    expect(user.evidence).to_contain_text(" → ".join(AWKWARD[:2]))
    expect(user.page.get_by_role("gridcell", name=" → ".join(AWKWARD[:2]))).to_be_visible()
    user.page.get_by_role("tab", name="Data").click()
    expect(user.page.get_by_role("gridcell", name=AWKWARD[0], exact=True).first).to_be_visible()
    expect(user.page.locator("img[src=x]")).to_have_count(0)
    assert "$$x$$" in svg_words(user.export())


def wait_for_port(port):
    for _ in range(300):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    raise AssertionError("The server did not start.")


def test_panel_serve_draws_the_same_page(site):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    origin, folder = f"127.0.0.1:{port}", Path(dashboard.__file__).parent
    options = ["--address", "127.0.0.1", "--port", str(port), "--allow-websocket-origin", origin]
    command = [sys.executable, "-m", "panel", "serve", folder, *options]
    with subprocess.Popen(command) as server:
        try:
            wait_for_port(port)
            user = User(site[0], f"http://{origin}/dashboard")
            assert (len(user.links()), user.faults) == (10, [])
            user.page.close()
        finally:
            server.terminate()
