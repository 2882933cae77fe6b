"""How quickly the page answers, in Chromium: python -m benchmarks.page [--repeats N]

Each time runs from the user's action until the browser has the new data and has painted a frame.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, expect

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
    user.page.close()
    for _ in range(repeats):
        start = time.perf_counter()
        User(browser, address).page.close()
        times.setdefault("Opening the page, sample", []).append(1000 * (time.perf_counter() - start))
    return times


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
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        log = Path(folder, "server.log")
        with served(log) as address:
            times = on_the_sample(browser, address, repeats)
        files = write_pair(Path(folder), steps=3650, names=[f"variable {number}" for number in range(16)])
        with served(log, *files) as address:
            times |= on_a_large_network(browser, address, repeats)
    print("| Action | Median (ms) | Slowest (ms) |\n|---|---|---|")
    for action, values in times.items():
        print(f"| {action} | {statistics.median(values):.0f} | {max(values):.0f} |")


if __name__ == "__main__":
    main()
