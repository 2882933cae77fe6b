"""Small sites with a planted truth: the soil's hold on the flow falls, rises or stays as it was."""

import numpy as np
import pandas as pd
import xarray as xr

from tests.report.runs import run

GAINS = {"fell": (1.0, 0.0), "rose": (0.0, 1.0), "same": (1.0, 1.0)}
STUDY = """format = 1
forcings = ["rain"]
links = ["rain -> soil", "soil -> flow"]
{runs}
[network]
lags = [1]
[missing]
benchmark = "linear"
"""


def runs_of(kind, seed):
    """The observed flow follows the soil, so a run whose gain is 0 is improvable."""
    before, after = (run(gain, seed=seed) for gain in GAINS[kind])
    noise = np.random.default_rng([seed, 1]).normal(scale=0.2, size=len(before))
    return {"before": before, "after": after, "observed": run(1.0, seed=seed)[["flow"]].add(noise, axis=0)}


def study_text(names, ending):
    return STUDY.format(runs="\n".join(f'{name} = "{name}.{ending}"' for name in names))


def write_study(folder, kind="fell", seed=0, names=("before", "after", "observed")):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        runs_of(kind, seed)[name].to_csv(folder / f"{name}.csv")
    (folder / "study.toml").write_text(study_text(names, "csv"))
    return folder


def stacked(kinds):
    """Each run of these sites, which map names to kinds, along the dimension `station`."""
    sites = [runs_of(kind, seed) for seed, kind in enumerate(kinds.values())]
    stations = pd.Index(list(kinds), name="station", dtype=object)
    return {name: xr.concat([site[name].to_xarray() for site in sites], stations) for name in sites[0]}


def write_stacked(folder, runs):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in runs.items():
        data.to_netcdf(folder / f"{name}.nc")
    (folder / "study.toml").write_text(study_text(runs, "nc"))
    return folder


def tables(out):
    """Every table in a batch's folder."""
    return {str(file.relative_to(out)): file.read_bytes() for file in out.rglob("*.csv")}


def written(out):
    """What tells whether each finished site's table was written again."""
    files = (record.with_name("links.csv") for record in out.glob("[!.]*/site.json"))
    return {file.parent.name: (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}
