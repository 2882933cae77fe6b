"""The Information and Conditions tabs."""

import re

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from bokeh.events import SelectionGeometry
from playwright.sync_api import expect

import infocore as ic
from benchmarks.missing import planted
from dashboard.state import Request
from dashboard.views.information.conditions import ConditionsView
from dashboard.views.information.plots import TimePlot, run_curves
from infocore import timeaxis
from infocore.analyses.missing_curves import CURVES, time_curve
from infocore.figures.palette import LIGHT
from infocore.figures.ticks import time_ticks
from tests.dashboard.browser import User, chromium, our_errors, served
from tests.dashboard.test_state import Tab
from tests.report.runs import run

_PLACE = """share => {
    const view = Bokeh.index.find_one(Bokeh.documents[0].get_model_by_name("missing time plot"))
    view.el.scrollIntoView({block: "center"})
    const box = view.el.getBoundingClientRect(), frame = view.frame.bbox
    return [box.left + frame.left + share * frame.width, box.top + frame.vcenter]
}"""
AXES = {
    "days": pd.date_range("2001-01-01", periods=900),
    "half hours": pd.date_range("2001-01-01", periods=900, freq="30min"),
    "no leap": xr.date_range("0001-01-01", periods=900, calendar="noleap", use_cftime=True),
    "steps": np.arange(900) + 50,
}


def test_a_brush_and_a_rule_filter_every_view_and_can_be_undone(tmp_path):
    with served(log := tmp_path / "errors.log") as address, chromium() as browser:
        user = User(browser, address)
        expect(user.summary).to_contain_text("could do better")
        page, verdict = user.page, user.summary.locator("p", has_text="The after run")
        whole = verdict.inner_text()
        page.get_by_role("tab", name="Information", exact=True).click()
        expect(page.locator(".verdicts")).to_contain_text("The after run could do better")
        expect(page.get_by_role("img", name="The information budget")).to_be_visible()
        user.until(lambda: all(user.column(f"missing {name}", "y") for name in CURVES))
        seasons = user.column("missing season", "y")
        page.mouse.move(*page.evaluate(_PLACE, 0.3))
        page.mouse.down()
        page.mouse.move(*page.evaluate(_PLACE, 0.8), steps=4)
        page.mouse.up()
        expect(user.field("Period")).to_have_value(re.compile(r"1957-1\d-\d\d:1961-0[45]-\d\d"))
        expect(verdict).not_to_have_text(whole)
        user.until(lambda: user.column("missing season", "y") not in ([], seasons))
        user.press("Whole record")
        expect(verdict).to_have_text(whole)

        page.get_by_role("tab", name="Conditions").click()
        page.get_by_role("button", name=re.compile("times in")).first.click()
        expect(user.field("Only when")).to_have_value(re.compile("[<>]"))
        expect(verdict).not_to_have_text(whole)
        user.press("Remove the filter")
        expect(verdict).to_have_text(whole)
        assert user.faults == []
    assert not our_errors(log.read_text())


@pytest.mark.parametrize("axis", AXES)
def test_a_brush_gives_just_its_steps_on_any_time_axis(axis):
    before, observed = (run(gain).to_xarray().assign_coords(time=AXES[axis]) for gain in (0.0, 1.0))
    study = ic.Study(before=before, observed=observed[["flow"]], forcings=["rain"])
    curve, periods = time_curve(study, None, ic.MissingSettings(benchmark="linear")), []
    plot = TimePlot("time", "Nats", periods.append)
    plot.draw(curve, run_curves(curve, LIGHT), study.time)
    for ends in ((200.2, 519.8), (700, 5000), (30, 30)):
        plot._brushed(SelectionGeometry(None, dict(zip(("x0", "x1"), ends, strict=True)), final=True))
    chosen = [np.flatnonzero(timeaxis.in_period(study.time, period))[[0, -1]].tolist() for period in periods]
    assert chosen == [[200, 520], [700, 899]]
    assert all(str(AXES[axis][step]).startswith(label) for step, label in time_ticks(study.time, 0, 899).items())


def test_a_rule_adds_to_the_users_filter_and_its_list_outlasts_too_few_steps():
    study, _ = planted(2500, 0, ["precipitation > 30"], np.random.default_rng(0))
    own = ("potential_evaporation > 0",)
    tab = Tab()
    network = ic.NetworkSettings(where=own, variables=["precipitation", "streamflow"])
    missing = ic.MissingSettings(where=own, benchmark="linear")
    tab.state.ask(Request(name="planted", study=study, network=network, missing=missing))
    state = tab.settle()
    state.tab = ConditionsView
    view = ConditionsView(state)
    tab.settle()
    button, _ = view._buttons[0]
    button.clicks += 1
    kept, rule = tab.settle().findings.missing_settings.where
    assert (kept,) == own
    assert rule.startswith("precipitation >")
    assert "100 are needed" in state.findings.skipped
    assert view._buttons[0][0] is button
    assert button.variant == "contained"
    button.clicks += 1
    assert tab.settle().findings.network_settings.where == own
