"""What the sites say together: in tables, in the report and on the page."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from infocore.batch import words
from infocore.batch.report import write_report
from infocore.batch.run import run_batch
from infocore.errors import InputError
from tests.batch.sites import stacked, write_stacked
from tests.dashboard.browser import PATIENCE, chromium, our_errors, served

MARKUP = "<img src=x onerror=alert(1)>"
KINDS = {"b10": "fell", "b9": "fell", MARKUP: "fell", "../up": "rose", "=1+1": "same", "empty": "same"}
AREAS = [30.0, 200.0, 4.0, 1000.0, np.nan, 7.0]


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder, runs = tmp_path_factory.mktemp("across"), stacked(KINDS)
    runs["before"] = runs["before"].where(runs["before"]["station"] != "empty")
    runs["before"] = runs["before"].assign(lat=("station", np.arange(40.0, 46)), lon=("station", [3.0, 9, 1, 7, 5, 0]))
    known = pd.DataFrame({"name": list(KINDS), f"area.{MARKUP}": AREAS, "cover": ["$$x$$", MARKUP] * 3})[::-1]
    return run_batch(write_stacked(folder / "in", runs), folder / "out", workers=0, attributes=known)


def svg_words(content):
    return " ".join(text.text for text in ElementTree.fromstring(content).iterfind(".//{*}text"))


def test_the_tables_count_the_planted_changes(batch):
    links = pd.read_csv(batch.folder / "link_shares.csv").set_index("link")
    columns = ["compared", "fell", "rose", "share_fell", "share_rose", "share_changed"]
    assert links.loc["soil → flow", columns].tolist() == [5, 3, 1, 0.6, 0.2, 0.8]
    assert links.loc["rain → soil", ["changed", "significant"]].tolist() == [0, 5]
    starts = pd.read_csv(batch.folder / "starts.csv")
    assert starts[["variable", "sites", "changed", "leads"]].values.tolist() == [["flow", 5, 4, 4], ["soil", 5, 0, 0]]
    spread = pd.read_csv(batch.folder / "missing_spread.csv").set_index("run")
    assert spread["improvable"].to_dict() == {"before": 1, "after": 3}
    own = pd.concat(map(pd.read_csv, batch.folder.glob("*/missing.csv"))).query("run == 'after'")["missing"]
    np.testing.assert_allclose(
        spread.loc["after", ["p05", "median", "p75"]].astype(float), np.percentile(own, [5, 50, 75])
    )
    sites = pd.read_csv(batch.folder / "sites.csv")
    assert sites["site"].tolist() == [name.replace("=1", "'=1") for name in KINDS]
    assert sites["starts at"].fillna("").tolist() == [*["flow"] * 4, "nowhere surely", ""]
    np.testing.assert_array_equal(sites[f"area.{MARKUP}"], AREAS)
    assert list(batch.failed) == ["empty"]
    assert sorted(path.name for path in batch.folder.parent.iterdir()) == ["in", "out"]


def test_the_sentences_and_the_figures_say_the_same(batch):
    starts, links, missing = words.findings(batch)
    assert "at flow: its own rule changed at 4 of 5 sites. At 1 site no rule" in starts
    assert "soil → flow, which rose at 1 and fell at 3 of 5 sites" in links
    assert "improvable with the same data at 3 of 5 sites in “after”" in missing
    for name, text in {
        "link_shares": "soil → flow",
        "missing_spread": "3 of 5",
        "scatter": "$$x$$",
        "map": "lat",
    }.items():
        assert text in svg_words((batch.folder / f"{name}.svg").read_bytes())
        assert (batch.folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (batch.folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="Did you mean 'links changed'"):
        write_report(batch, "link changed")


_PLOT = "[...Bokeh.index.all_views()].find(view => view.model.name == 'scatter')"
_POINT = f"""site => {{
    const view = {_PLOT}, box = view.el.getBoundingClientRect()
    const data = view.model.renderers[0].data_source.data, row = data.site.indexOf(site)
    return [box.left + view.frame.x_scale.compute(data.x[row]), box.top + view.frame.y_scale.compute(data.y[row])]
}}"""


def test_the_report_and_the_page_in_a_browser(batch, tmp_path):
    faults, log = [], tmp_path / "errors.log"
    by_area = [MARKUP, "empty", "b10", "b9", "../up", "=1+1"]
    with served(log, batch.folder) as address, chromium() as browser:
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.route(
            lambda url: not url.startswith((address, "file:")),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page = context.new_page()
        page.goto((batch.folder / "report.html").as_uri())
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 6
        names = page.locator("tbody td:first-child")
        page.get_by_role("button", name="area.").click()
        expect(names).to_have_text(by_area)
        page.get_by_role("button", name="area.").click()
        expect(names).to_have_text([*by_area[-2::-1], "=1+1"])

        page.goto(f"{address}?site=../in")
        expect(page.get_by_role("alert")).to_contain_text("no such site")
        expect(page.locator(".status")).to_have_text("out: 5 of 6 sites done, 1 failed.")
        expect(page.locator(".links .track").first).to_have_attribute("title", "Fell at 3, Rose at 1 of 5 sites")
        expect(page.locator(".starts .count")).to_have_text(["Sites", "4 of 5", "0 of 5"])
        expect(page.locator(".missing .count")).to_have_text(["Improvable", "1 of 5", "3 of 5"])
        names = page.locator('.tabulator-cell[tabulator-field="c0"]')
        expect(names).to_have_text(list(KINDS))
        page.locator(".tabulator-col-title", has_text="area.").click()
        expect(names).to_have_text(by_area)
        with context.expect_page() as opening:
            page.get_by_role("link", name="../up").click()
        expect(opening.value.locator(".summary")).to_contain_text("soil → flow, which rose")
        opening.value.close()

        page.locator(".MuiFormControl-root", has_text="Across").get_by_role("combobox").click()
        page.get_by_role("menuitem", name="area.").click()
        expect(page.get_by_role("menuitem")).to_have_count(0)
        page.wait_for_function(f"{_PLOT}?.model.renderers[0].data_source.data.x[0] == {AREAS[0]}")
        page.get_by_role("button", name="Export").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        assert f"area.{MARKUP}" in svg_words(download.value.path().read_bytes())
        page.get_by_role("dialog").get_by_role("button").first.click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        page.locator(".sites-legend").scroll_into_view_if_needed()
        with context.expect_page() as opening:
            page.mouse.click(*page.evaluate(_POINT, MARKUP))
        expect(opening.value.locator(".summary")).to_contain_text("soil → flow, which fell")
        expect(opening.value.get_by_role("combobox").first).to_have_text(MARKUP)
    assert faults == []
    assert not our_errors(log.read_text())
