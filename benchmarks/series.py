"""How quickly a long series answers a zoom or a pan, in Chromium: python -m benchmarks.series [--steps N]"""

import argparse
import statistics
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from playwright.sync_api import expect
from scipy.signal import lfilter

from benchmarks.page import latency
from tests.dashboard.browser import User, chromium, served


def write_runs(folder: Path, steps: int) -> list[Path]:
    """Three runs of hourly rain and flow."""
    random, time = np.random.default_rng(0), pd.date_range("1900-01-01", periods=steps, freq="h")
    rain, paths = random.gamma(0.2, 3, steps), [folder / f"{name}.nc" for name in ("before", "after", "observed")]
    for path, memory in zip(paths, (0.9, 0.8, 0.75), strict=True):
        flow = lfilter([0, 1 - memory], [1, -memory], rain) * random.lognormal(0, 0.1, steps)
        xr.Dataset({"rain": ("time", rain), "flow": ("time", flow)}, {"time": time}).to_netcdf(path)
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        before, after, observed = write_runs(Path(folder), options.steps)
        quick = ("--lags", "1", "--surrogates", "19", "--benchmark", "linear")
        with served(Path(folder, "server.log"), before, after, "--observed", observed, *quick) as address:
            user = User(browser, address)
            expect(user.page.locator(".missing-evidence .legend")).to_contain_text("after")
            user.page.get_by_role("tab", name="Series").click()
            user.until(lambda: user.page.locator(".series-span p").count() and user.column("series 1 after", "y"))
            moves = ("Zoom in", "Later", "Earlier", "Reset") * options.repeats
            times = [latency(user, "series 1 after", partial(user.press, move)) for move in moves]
    print(f"Zoom or pan, {options.steps:,} steps: median {statistics.median(times):.0f} ms, most {max(times):.0f} ms")


if __name__ == "__main__":
    main()
