"""Every feature at the usual size and at ten times it: python -m benchmarks.sweep [--seed N] [--write]

The study is HyMod with random parameters and weather, before, after and observed. Nothing comes from a cache of
results, and the kernels are compiled beforehand.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import infocore as ic
from benchmarks.batch import site
from benchmarks.scorecard.systems import FORCINGS
from benchmarks.tables import markdown, publish
from infocore.analyses.missing_curves import training_curve
from infocore.models.hymod import HYMOD

YEARS = (10, 100)
LINK = ("soil", "quick_1")
ANALYSES: dict[str, Callable[[ic.Study], object]] = {
    "`compare_networks`": ic.compare_networks,
    "The same, direct links": lambda study: ic.compare_networks(study, ic.NetworkSettings(direct=True)),
    "`locate_changes`": ic.locate_changes,
    "`lag_curves`": lambda study: ic.lag_curves(study, *LINK),
    "`networks_by` season": lambda study: ic.networks_by(study, "season"),
    "`local_transfer`": lambda study: ic.local_transfer(study, *LINK),
    "`decompose`": lambda study: ic.decompose(study, ["precipitation", "soil"], "quick_1"),
    "`sensitivity`": ic.sensitivity,
    "`missing_information`": ic.missing_information,
    "`training_curve`": lambda study: training_curve(study, "streamflow"),
    "`failure_conditions`": ic.failure_conditions,
    "`model_information`, three priors": ic.model_information,
}
COMMANDS = {
    "`infocore inspect`": "inspect before.nc after.nc --observed observed.nc",
    "`infocore report`, all 42 pairs": "report before.nc after.nc --observed observed.nc --out report",
    "`infocore identify`": "identify river.csv --out identified",
}


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def times(seed: int, years: int, commands: bool = True) -> dict[str, float]:
    runs = site(seed, 365 * years)
    runs["before"] = runs["before"][list(runs["after"])]
    taken = {
        name: seconds(analysis, ic.Study(**runs, forcings=FORCINGS, links=HYMOD.links))
        for name, analysis in ANALYSES.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, run in runs.items():
            run.to_netcdf(Path(folder, f"{name}.nc"))
        runs["after"][list(FORCINGS)].merge(runs["observed"]).to_dataframe().to_csv(Path(folder, "river.csv"))
        for name, words in COMMANDS.items() if commands else ():
            command = [Path(sys.executable).with_name("infocore"), *words.split()]
            taken[name] = seconds(subprocess.run, command, cwd=folder, check=True, capture_output=True)
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7001)
    parser.add_argument("--write", action="store_true", help="put the table in docs/performance.md")
    given = parser.parse_args()
    times(given.seed, 3, commands=False)
    usual, long = (times(given.seed, years) for years in YEARS)
    rows = [(name, f"{usual[name]:.2f}", f"{long[name]:.2f}", f"{long[name] / usual[name]:.1f}x") for name in usual]
    print(table := markdown(("Feature", *(f"{years} years (s)" for years in YEARS), "Growth"), rows))
    if given.write:
        publish("performance.md", "sweep", table)


if __name__ == "__main__":
    main()
