"""How quickly the page answers, in Chromium: python -m benchmarks.page [--repeats N] [--write]

Each time runs from the user's action until the browser has the new data and has painted a frame.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, expect

from benchmarks.tables import markdown, publish
from tests.dashboard.browser import User, chromium, served
from tests.report.runs import write_pair

_WATCH = """name => {
    const source = Bokeh.documents[0].get_model_by_name(name)
    let start
    for (const type of ["pointerup", "keydown"]) addEventListener(type, () => start = performance.now(), true)
    window.answered = new Promise(resolve => source.properties.data.change.connect(() => {
        const done = () => resolve(performance.now() - start)
        if (source.get_length()) requestAnimationFrame(() => setTimeout(done))
    }))
}"""
_DRAWN = """() => new Promise(resolve => {
    const timer = setInterval(() => {
        const model = name => window.Bokeh?.documents?.[0]?.get_model_by_name(name)
        if (!model("links")?.get_length() || !Bokeh.index.find_one(model("network"))?.has_finished()) return
        clearInterval(timer)
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
    }, 10)
})"""
TARGETS = {"Click": 150, "Display": 200, "New": 1000, "Opening": 2000, "With": 400}


def latency(user: User, source: str, act: Callable[[], None]) -> float:
    user.page.wait_for_timeout(500)
    user.page.evaluate(_WATCH, source)
    act()
    return float(user.page.evaluate("window.answered"))


def clicks(user: User, repeats: int) -> list[float]:
    """A different link each time, so that no answer comes from the cache."""
    return [latency(user, "lags", partial(user.click_link, link)) for link in user.links()[:-1][-repeats:]]


def on_the_sample(browser: Browser, address: str, repeats: int) -> dict[str, list[float]]:
    user = User(browser, address)
    expect(user.page.locator(".missing-evidence .legend")).to_contain_text("after")
    periods = (f"{1953 + turn % 5}-{1 + turn // 5 % 12:02}-01:" for turn in range(repeats))
    times = {
        "Click on a link, sample": clicks(user, repeats),
        "New period, sample": [latency(user, "links", partial(user.enter, "Period", p)) for p in periods],
    }
    busy = User(browser, address)
    busy.press("Method ▸")
    busy.enter("Surrogates", "99999")
    busy.choose("Estimator", "ksg")
    user.enter("Period", "1954-02-02:")
    expect(user.page.locator(".progress")).to_have_count(0)
    times["With another tab computing, a click"] = clicks(user, repeats)
    expect(busy.page.locator(".progress")).to_be_visible()
    busy.press("Stop")
    for tab in (busy, user):
        tab.page.close()
    return times | {"Opening the page, empty browser cache": [opening(browser, address) for _ in range(repeats)]}


def opening(browser: Browser, address: str) -> float:
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        page.wait_for_timeout(1000)
        page.goto(address, wait_until="commit")
        return float(page.evaluate(_DRAWN))


def on_a_large_network(browser: Browser, address: str, repeats: int) -> dict[str, list[float]]:
    user, times = User(browser, address), {}
    user.page.get_by_label("Significant only").click()
    for top in (30, 200):
        tops = [top - 1 + (repeats - turn) % 2 for turn in range(repeats)]
        changes = (partial(user.enter, "Top links", str(count)) for count in tops)
        times[f"Display filter, {top} links"] = [latency(user, "links", change) for change in changes]
        times[f"Click on a link, {top} links"] = clicks(user, repeats)
    user.page.close()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--write", action="store_true", help="put the table in docs/performance.md")
    given = parser.parse_args()
    repeats = given.repeats
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        log = Path(folder, "server.log")
        with served(log) as address:
            times = on_the_sample(browser, address, repeats)
        files = write_pair(Path(folder), steps=3650, names=[f"variable {number}" for number in range(16)])
        with served(log, *files) as address:
            times |= on_a_large_network(browser, address, repeats)
    rows = [
        (action, f"{statistics.median(values):,.0f}", f"{max(values):,.0f}", f"{TARGETS[action.split()[0]]:,}")
        for action, values in times.items()
    ]
    print(table := markdown(("Action", "Median (ms)", "Slowest (ms)", "Target (ms)"), rows))
    if given.write:
        publish("performance.md", "page", table)


if __name__ == "__main__":
    main()
