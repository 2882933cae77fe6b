"""Whether a server's memory returns after many tabs: python -m benchmarks.tabs [--tabs 50] [--together 5]

Each tab selects a link, opens two of the lower tabs and closes; every fifth also uploads and analyses two runs.
The memory is the server's resident set, first after a few such tabs have loaded every library and kernel.
"""

import argparse
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser, expect

from tests.dashboard.browser import User, chromium, served
from tests.report.runs import write_pair

_QUIET_SECONDS = 45  # in which the server notices the closed tabs and collects what they held


def visit(browser: Browser, address: str, tabs: int, files: tuple[Path, Path]) -> None:
    """Open `tabs` at once, use them and close them."""
    users = [User(browser, address) for _ in range(tabs)]
    for number, user in enumerate(users):
        if number % 5 == 0:
            user.upload(*files)
            user.press("Analyse")
            expect(user.summary).to_contain_text("soil → flow")
        user.page.get_by_role("gridcell", name="→").nth(1).click()
        user.page.get_by_role("tab", name="When").click()
        expect(user.page.locator(".steady")).to_be_visible()
        user.page.get_by_role("tab", name="Data").click()
        expect(user.page.locator(".data-table").get_by_role("gridcell").first).to_be_visible()
    for user in users:
        user.page.close()


def megabytes(server: psutil.Process, after: float = 0) -> float:
    time.sleep(after)
    return server.memory_info().rss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tabs", type=int, default=50)
    parser.add_argument("--together", type=int, default=5, help="How many are open at once.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, served(Path(folder, "server.log")) as address:
        (server,) = psutil.Process().children()
        files = write_pair(Path(folder), steps=20_000)
        with chromium() as browser:
            visit(browser, address, 2, files)
            start = most = megabytes(server, _QUIET_SECONDS)
            for done in range(0, options.tabs, options.together):
                visit(browser, address, min(options.together, options.tabs - done), files)
                most = max(most, megabytes(server))
        end = megabytes(server, _QUIET_SECONDS)
    print("| Tabs | Before (MB) | Most (MB) | After (MB) | Change |\n|---|---|---|---|---|")
    print(f"| {options.tabs} | {start:.0f} | {most:.0f} | {end:.0f} | {end / start - 1:+.0%} |")


if __name__ == "__main__":
    main()
