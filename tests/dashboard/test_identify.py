"""The Identify and Paper tabs."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import infocore as ic
from dashboard.views.identification.outcome import identified_request
from infocore.models.hymod import HYMOD
from tests.dashboard.browser import User, chromium, served
from tests.models.examples import LEAF_RIVER

RIVER = LEAF_RIVER / "leaf_river.csv"
FORCINGS = {"precipitation": "precipitation", "potential_evaporation": "potential_evaporation"}
PERIOD = "1952-10-01:1953-09-30"


@pytest.mark.parametrize(
    ("columns", "period", "message"),
    [
        ({"precipitation": "precipitation", "streamflow": "streamflow"}, "", "needs Potential evaporation"),
        (FORCINGS, "", "needs something observed"),
        (FORCINGS | {"streamflow": "precipitation"}, "", "chosen for two"),
        (FORCINGS | {"streamflow": "streamflow"}, "1953-01-01:1953-01-31", "has 31 values"),
    ],
)
def test_a_choice_that_cannot_work_is_refused(columns, period, message):
    with pytest.raises(ic.InputError, match=message):
        identified_request("River", ic.read_run(RIVER), HYMOD, columns, period)


def test_a_user_identifies_a_model_on_their_file_and_runs_an_experiment(tmp_path):
    table = pd.read_csv(RIVER).head(800)
    table.rename(columns={"streamflow": "<b>Q</b>"}).to_csv(tmp_path / "creek.csv", index=False)
    (tmp_path / "paper.csv").write_bytes(b"%PDF-1.4")
    with served(tmp_path / "errors.log") as address, chromium() as browser:
        user = User(browser, address)
        page, alert = user.page, user.page.get_by_role("alert")
        page.get_by_role("tab", name="Identify").click()
        expect(user.field("Calibration period")).to_have_value("1952-10-01:1955-09-30")

        page.locator("input[type=file]").set_input_files(tmp_path / "paper.csv")
        expect(alert).to_contain_text("paper.csv is a PDF")
        page.locator("input[type=file]").set_input_files(tmp_path / "creek.csv")
        expect(page.get_by_text("800 steps")).to_be_visible()
        user.choose("Streamflow (mm/d)", "<b>Q</b>")
        user.enter("Calibration period", "1990-01-01:1991-01-01")
        user.press("Identify")
        expect(alert).to_contain_text(["1990-01-01"] * 2)
        expect(page.get_by_role("combobox").first).to_contain_text("Leaf River")

        user.enter("Calibration period", PERIOD)
        user.press("Identify")
        expect(page.locator(".finding")).to_contain_text(f"Calibrated on {PERIOD}")
        expect(page.get_by_role("combobox").first).to_contain_text("HyMod on creek.csv")
        expect(page.locator(".picture")).to_have_count(4)
        expect(alert).to_have_count(0)
        zipfile.ZipFile(io.BytesIO(user.download("Download the study"))).extractall(tmp_path / "study")
        user.choose("Figure", "rules")
        user.choose("Width", "One column")
        figure = user.download("Export the figure")
        assert b"Corrected rule" in figure
        assert b'width="252.28' in figure

        page.get_by_role("tab", name="Paper").click()
        user.choose("Experiment", "Figure C.3")
        user.press("Run")
        expect(page.locator(".verdict")).to_contain_text("Identification changes it by")
        expect(page.get_by_role("img", name="Figure C.3")).to_be_visible()
        assert b"Mean squared error" in user.download("Export the figure")
        assert user.faults == []

    study = ic.open_study(tmp_path / "study")
    expected = ic.identify(ic.read_run(RIVER).isel(time=slice(800)), HYMOD, ic.IdentificationSettings(period=PERIOD))
    np.testing.assert_allclose(study.observed["streamflow"], table["streamflow"])
    np.testing.assert_allclose(study.after["streamflow"], expected.study.after["streamflow"])
