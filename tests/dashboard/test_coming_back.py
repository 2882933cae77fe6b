"""The address and the workspace, in Chromium."""

import io
import re
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.dashboard.browser import User, chromium, our_errors, served
from tests.report.runs import AWKWARD, write_pair


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "errors.log"
    with served(log) as address, chromium() as browser:
        user = User(browser, f"{address}?other=a%20b&study=planted_fault&top=9&lags=0-1000")
        yield user
    assert user.faults == []
    assert not our_errors(log.read_text())


def test_the_address_follows_the_page_and_restores_it(user):
    page = user.page
    expect(user.title).to_contain_text("9 of 10 links")
    expect(page.get_by_role("alert")).to_contain_text("lags=0-1000 can take long")
    steps = page.evaluate("history.length")
    user.choose("Season", "Jun–Aug")
    expect(page.get_by_role("alert")).to_have_count(0)
    user.choose("Selected link", "Quick tank 1 → Quick tank 2")
    page.get_by_role("tab", name="When").click()
    query = "other=a%20b&study=planted_fault&season=JJA&top=9&link=quick_1&link=quick_2&tab=When"
    expect(page).to_have_url(re.compile(re.escape(f"/?{query}") + "$"))
    assert page.evaluate("history.length") == steps
    words = page.locator(".link-evidence p").inner_text()

    page.reload()
    expect(page.locator(".link-evidence p")).to_have_text(words, use_inner_text=True)
    expect(user.title).to_contain_text("9 of 10 links")
    expect(page.get_by_role("tab", name="When", selected=True)).to_be_visible()
    expect(page.get_by_role("heading", name="Quick tank 1 → Quick tank 2 step by step")).to_be_visible()
    expect(user.field("Season")).to_have_value("Jun–Aug")


def test_a_workspace_reopens_in_another_session_to_the_same_screen(user, tmp_path):
    page = user.page
    before, after = write_pair(tmp_path, names=AWKWARD)
    user.upload(before.rename(tmp_path / f"{AWKWARD[0]} before.csv"), after)
    user.press("Analyse")
    expect(user.summary).to_contain_text("=1+1 → Débit")
    expect(page).to_have_url(re.compile(r"study=private$"))
    user.enter("Period", "2001-03-01:2002-02-28")
    expect(page.locator(".link-evidence p")).to_contain_text("365 samples")
    user.choose("Selected link", " → ".join(AWKWARD[1:3]))
    page.get_by_role("tab", name="Evidence").click()
    expect(page.locator(".choices")).to_be_visible()
    page.locator(".summary").scroll_into_view_if_needed()
    x, y = user.shape_place(AWKWARD[2])
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 40, y - 30, steps=3)
    page.mouse.up()
    user.until(lambda: np.allclose(user.shape_place(AWKWARD[2]), (x + 40, y - 30), atol=15))
    figure, summary = user.export(), user.summary.inner_text()
    user.press("Export")
    with page.expect_download() as waiting:
        user.press("Save workspace")
    assert waiting.value.suggested_filename == "img-src-x-onerror-alert-1-before-csv-and-after-csv.infocore"
    waiting.value.save_as(saved := tmp_path / f"{AWKWARD[0]}.infocore")
    content = saved.read_bytes()
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(io.BytesIO(content)).namelist()} == {"json", "npy"}

    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Open them again")
    saved.write_bytes(content[: len(content) // 2])
    user.upload(saved)
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text(f"{saved.name} is cut short")
    user.close_dialog()
    saved.write_bytes(content)
    user.upload(saved)
    expect(user.summary).to_have_text(summary, use_inner_text=True)
    expect(user.evidence).to_contain_text(" → ".join(AWKWARD[1:3]))
    expect(user.field("Period")).to_have_value("2001-03-01:2002-02-28")
    expect(page.get_by_role("tab", name="Evidence", selected=True)).to_be_visible()
    expect(page.get_by_role("banner").get_by_role("combobox")).to_contain_text(AWKWARD[0])
    assert user.export() == figure
    expect(page.locator("img[src=x]")).to_have_count(0)
