"""The diagnosis as its users meet it, in Chromium."""

from playwright.sync_api import expect

from tests.dashboard.browser import User, chromium, our_errors, served


def test_the_samples_show_where_a_change_starts_when_a_link_acts_and_how_sure_that_is(tmp_path):
    with served(log := tmp_path / "errors.log") as address, chromium() as browser:
        user = User(browser, address)
        page = user.page
        expect(user.summary).to_contain_text("no single start")
        expect(user.summary).to_contain_text("Equally good runs of the unchanged model differ as much")
        expect(page.locator(".tabulator-selected")).to_contain_text("within spread")

        page.get_by_role("banner").get_by_role("combobox").click()
        page.get_by_role("menuitem", name="Planted fault").click()
        expect(page.locator(".description")).to_contain_text("a fault was planted")
        expect(user.summary).to_contain_text("The change starts at Soil moisture")
        user.until(lambda: any("Its rule changed" in tip for tip in user.column("shapes", "tip")))
        page.mouse.click(*user.shape_place("Soil moisture"))
        expect(page.locator(".rule-evidence h2")).to_be_in_viewport()
        user.until(lambda: len(user.column("rule", "y")) == 2)

        page.get_by_role("tab", name="When").click()
        expect(page.locator(".steady")).to_contain_text("between seasons")
        user.choose("Split by", "Moving window")
        expect(page.locator(".steady")).to_contain_text("between windows")
        expect(page.get_by_role("img", name="in each part of the record")).to_contain_text("Window")
        expect(page.locator(".local-span")).to_contain_text("steps")
        user.until(lambda: len(user.column("local 2 after", "y")) > 50)

        page.get_by_role("tab", name="Evidence").click()
        expect(page.locator(".choices")).to_contain_text("over the choices")
        expect(page.locator(".shared")).to_contain_text("tell about Soil moisture")
        assert user.faults == []
    assert not our_errors(log.read_text())
