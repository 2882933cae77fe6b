"""How a batch scales with workers and sites: python -m benchmarks.batch [--sites 500] [--few 50] [--years 10] [--write]

Each site is HyMod with its own parameters and weather; before has one of five planted faults, or none. Times are of
the whole command, from its start to its report. Memory is the peak of the sum over all its processes.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
import tomli_w
import xarray as xr

from benchmarks.faulty_hymod import FAULTS, plausible_parameters
from benchmarks.scorecard.systems import FORCINGS, WARM_UP, hymod_run, leaf_river
from benchmarks.tables import hardware, markdown, publish
from infocore.models.hymod import HYMOD


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def site(number: int, days: int) -> dict[str, xr.Dataset]:
    rng, river = np.random.default_rng(number), leaf_river()[: 10 * 365]
    rows = (np.arange(days + WARM_UP) + 365 * rng.integers(10)) % len(river)
    weather = river.iloc[rows].assign(date=pd.date_range("2000-01-01", periods=rows.size))
    wetness, place = rng.uniform(0.6, 1.4), rng.uniform(size=2)
    weather["precipitation"] *= wetness * rng.lognormal(0, 0.3, rows.size)
    fault = [*FAULTS, "none"][int(6 * place[0])]
    parameters = plausible_parameters(rng)
    after = hymod_run(HYMOD, weather, parameters)
    before = hymod_run(FAULTS[fault].model, weather, parameters) if fault in FAULTS else after.copy()
    aridity = weather["potential_evaporation"].sum() / weather["precipitation"].sum()
    return {
        "before": before.assign(lon=-120 + 45 * place[0], lat=30 + 18 * place[1], aridity=aridity, fault=fault),
        "after": after,
        "observed": after[["streamflow"]] * rng.lognormal(0, 0.1, days),
    }


def write_sites(folder: Path, count: int, years: int) -> Path:
    """A study of three NetCDF files with a site dimension."""
    folder.mkdir(parents=True)
    sites = [site(number, 365 * years) for number in range(count)]
    names = pd.Index([f"{number:08}" for number in range(count)], name="basin", dtype=object)
    for run in sites[0]:
        xr.concat([each[run] for each in sites], names, data_vars="all").to_netcdf(folder / f"{run}.nc")
    study = {run: f"{run}.nc" for run in sites[0]} | {"links": [" -> ".join(link) for link in HYMOD.links]}
    (folder / "study.toml").write_text(tomli_w.dumps({"format": 1, "forcings": FORCINGS} | study), "utf-8")
    return folder


def cost(study: Path, out: Path, workers: int) -> Cost:
    command = [Path(sys.executable).with_name("infocore"), "batch", study, "--out", out, "--workers", str(workers)]
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        batch = psutil.Popen(command, stdout=log, stderr=log)
        while batch.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (batch, *batch.children(recursive=True))))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                batch.wait(0.25)
        if batch.returncode:
            log.seek(0)
            raise SystemExit(log.read())
    return Cost(time.perf_counter() - start, peak / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=500)
    parser.add_argument("--few", type=int, default=50, help="the number of sites whose memory is set against theirs")
    parser.add_argument("--years", type=int, default=10)
    parser.add_argument("--write", action="store_true", help="put the table in docs/batch.md")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first, few, many = (
            write_sites(folder / name, count, given.years)
            for name, count in (("first", 2), ("few", given.few), ("many", given.sites))
        )
        cost(first, folder / "warm", 1)  # compiles the kernels
        runs = [
            (f"{given.few:,}", 2, cost(few, folder / "a", 2)),
            (f"{given.sites:,}", 2, two := cost(many, folder / "b", 2)),
            (f"{given.sites:,}", 1, one := cost(many, folder / "c", 1)),
            (f"{given.sites:,}, all done before", 2, cost(many, folder / "b", 2)),
        ]
    rows = [(sites, workers, f"{own.seconds:,.1f}", f"{own.megabytes:,.0f}") for sites, workers, own in runs]
    table = markdown((f"Sites of {given.years} years", "Workers", "Seconds", "Peak memory (MB)"), rows)
    text = f"{table}\n\nTwo workers are {one.seconds / two.seconds:.2f} times as fast as one. Measured on {hardware()}."
    print(text)
    if given.write:
        publish("batch.md", "batch", text)


if __name__ == "__main__":
    main()
