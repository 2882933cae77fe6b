"""Panels side by side, long series, the keyboard, terms and the dark theme, in Chromium."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from infocore.figures.palette import DARK
from tests.dashboard.browser import User, chromium, our_errors, served
from tests.dashboard.test_page import svg_words
from tests.report.runs import AWKWARD, run, write_pair

STEPS, SPIKE = 20_000, 14_444
_PLACE = """([name, step]) => {
    const view = Bokeh.index.find_one(Bokeh.documents[0].get_model_by_name(name))
    view.el.scrollIntoView({block: "center"})
    const box = view.el.getBoundingClientRect()
    return [box.left + view.frame.x_scale.compute(step), box.top + view.frame.bbox.vcenter]
}"""


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exploring")
    for name, gain in (("before", 1.0), ("after", 0.3), ("observed", 0.5)):
        table = run(gain, STEPS, names=AWKWARD)
        table.iloc[SPIKE, -1] = 99 if name == "observed" else 0
        table.to_csv(folder / f"{name}.csv", float_format="%.4f")
    files = [folder / "before.csv", folder / "after.csv", "--observed", folder / "observed.csv"]
    with (
        served(log := folder / "errors.log", *files, "--lags", "1", "--examined", "1") as address,
        chromium() as browser,
    ):
        yield User(browser, address)
    assert not our_errors(log.read_text())


@pytest.fixture
def user(tab):
    yield tab
    assert tab.faults == []


def test_panels_side_by_side_take_clicks_and_drags_and_are_exported_alike(user):
    single = user.links()
    user.press("Side by side")
    user.until(lambda: user.links() == 4 * single)
    plain = user.export()
    assert all(title in svg_words(plain) for title in ("(a) Change", "(d) Observed", "Transfer entropy (nats)"))

    user.page.mouse.click(*user.link_place(AWKWARD[1:3], panel=1))
    expect(user.evidence).to_contain_text(" → ".join(AWKWARD[1:3]))
    user.until(lambda: len(user.column("halo", "xs")) == 4)

    def offsets():
        """From one node to another in each panel, in the geometry's units."""
        rows = list(zip(user.column("shapes", "tip"), user.column("shapes", "ys"), strict=True))
        one, other = ([np.mean(ys) for tip, ys in rows if tip.startswith(name)] for name in AWKWARD[1:3])
        return np.subtract(one, other)

    earlier, (x, y) = offsets(), user.shape_place(AWKWARD[1], panel=1)
    user.page.mouse.move(x, y)
    user.page.mouse.down()
    user.page.mouse.move(x + 5, y - 40, steps=4)
    user.page.mouse.up()
    user.until(lambda: abs(offsets()[0] - earlier[0]) > 10)
    assert np.ptp(offsets()) < 0.5
    assert user.export() != plain
    user.press("Change")
    user.until(lambda: user.links() == single)


def test_the_arrow_keys_reach_every_link_in_the_tables_order(user):
    user.enter("Top links", "2")
    rows = user.page.locator(".link-table [role=gridcell][tabulator-field=link]")
    expect(rows).to_have_count(2)
    user.page.get_by_label("List all 12 links").click()
    expect(rows).to_have_count(12)
    user.page.get_by_role("tab", name="Ranked links").focus()
    user.page.keyboard.press("Tab")
    for key, row in (("End", 11), ("ArrowUp", 10), ("PageUp", 0), ("ArrowDown", 1), ("Home", 0)):
        user.page.keyboard.press(key)
        expect(user.page.locator(".tabulator-selected [tabulator-field=link]")).to_have_text(rows.nth(row).inner_text())
    expect(user.evidence).to_contain_text(AWKWARD[3])

    first = rows.first.inner_text()
    user.page.locator(".link-table [role=columnheader][tabulator-field=before]").click()
    expect(rows.first).not_to_have_text(first)
    rows.first.click()
    user.page.keyboard.press("ArrowDown")
    expect(user.page.locator(".tabulator-selected [tabulator-field=link]")).to_have_text(rows.nth(1).inner_text())


def test_a_long_series_keeps_its_peak_pans_zooms_and_is_exported_as_zoomed(user):
    page, note = user.page, user.page.locator(".series-span p")
    page.get_by_role("tab", name="Series").click()
    user.choose("Series of", AWKWARD[3])
    expect(note).to_contain_text(f"{STEPS:,} steps")
    user.until(lambda: 99 in user.column("series 0 observed", "y"))
    assert len(user.column("series 0 observed", "y")) < 3000

    page.mouse.move(*page.evaluate(_PLACE, ["series 0", SPIKE]))
    page.keyboard.down("Control")
    for _ in range(4):
        wider = note.inner_text()
        page.mouse.wheel(0, -300)
        expect(note).not_to_have_text(wider)  # the browser would merge quick turns of the wheel
    page.keyboard.up("Control")
    user.until(lambda: {SPIKE - 1, SPIKE, SPIKE + 1} <= set(user.column("series 0 observed", "x")))
    expect(note).to_contain_text(re.compile(r", 1,25\d steps"))
    zoomed = note.inner_text()
    page.mouse.down()
    page.mouse.move(*page.evaluate(_PLACE, ["series 0", SPIKE - 200]), steps=3)
    page.mouse.up()
    expect(note).not_to_have_text(zoomed)
    user.press("Zoom in")
    expect(note).to_contain_text(re.compile(r", 31\d steps"))

    start, end, steps = re.match(r"(\S+) to (\S+), (\d+)", note.inner_text()).groups()
    expect(page.locator(".skill")).to_contain_text(f"{steps} steps")
    skill = pd.read_csv(io.BytesIO(user.export("Table of the series' skill"))).set_index("run")
    before, observed = (run(gain, STEPS, names=AWKWARD)[start:end][AWKWARD[3]] for gain in (1.0, 0.5))
    assert skill["samples"]["before"] == before.size
    assert skill["mean"]["before"] == pytest.approx(before.mean(), abs=0.05)
    assert skill["peak"]["observed"] >= observed.max() - 1e-3
    years = set(re.findall(r"\b2\d\d\d\b", svg_words(user.export(re.compile("^Series$")))))
    assert set() < years <= {start[:4], end[:4]}
    user.press("Reset")
    expect(note).to_contain_text(f"{STEPS:,} steps")


def test_terms_are_explained_in_place_and_pictures_follow_the_theme_with_names_as_text(user):
    page = user.page
    (term := user.summary.locator("dfn", has_text="nats")).focus()
    assert "unit of information" in term.evaluate("term => getComputedStyle(term, '::after').content")
    page.get_by_role("tab", name="Series").click()
    expect(page.locator(".series-span")).to_contain_text(f"{STEPS:,} steps")
    user.press("Zoom in")
    expect(page.locator(".series-span")).to_contain_text("5,001 steps")
    user.press("Analyse this span")
    expect(page.locator(".link-evidence p")).to_contain_text(re.compile("5,00. samples"))

    page.get_by_role("button", name="Toggle theme").click()
    user.choose("Selected link", "1.")
    page.get_by_role("tab", name="Evidence").click()
    picture = page.get_by_role("img", name="The range of each change")
    expect(picture).to_contain_text(AWKWARD[3])
    ink = ", ".join(map(str, bytes.fromhex(DARK.ink[1:])))
    expect(picture.locator("text", has_text="Change (nats)")).to_have_css("fill", f"rgb({ink})")
    expect(page.locator(".shared")).to_contain_text("tell about")
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_forty_long_names_can_be_read_on_the_page(user, tmp_path):
    names = [f"Root zone volumetric soil moisture of layer {number}" for number in range(40)]
    user.upload(*write_pair(tmp_path, names=names, steps=200))
    user.press("Analyse")
    expect(user.title).to_contain_text("of 1,560 links")
    user.page.get_by_label("Significant only").click()
    user.press("Matrix")
    expect(user.title).to_contain_text("All 1,560 links")
    user.page.get_by_label("Enlarge").click()
    user.until(lambda: len({text for text in user.column("texts", "text") if "layer" in text}) == 40)
    user.until(lambda: min(float(size[:-2]) for size in user.column("texts", "size")) >= 10)
