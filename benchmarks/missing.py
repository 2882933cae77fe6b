"""Trials of the missing-information analyses against planted truths, and their timing.

python -m benchmarks.missing verdicts | rules | priors   [--trials N] [--seed N]
python -m benchmarks.missing rank [STUDY ...]
python -m benchmarks.missing timing
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from scipy.signal import lfilter

import infocore as ic
from infocore.analyses.conditions import failure_conditions, rule_conditions
from infocore.analyses.priors import model_information
from infocore.experiments import world
from infocore.kernels import Flags, Floats
from infocore.models import simulate
from infocore.models.hymod import HYMOD
from infocore.models.nash import NASH
from infocore.settings.missing import BENCHMARKS

SAMPLE = Path(__file__).parents[1] / "sample_runs" / "leaf_river" / "study.toml"
Random = np.random.Generator


def red_noise(size: int, persistence: float, random: Random) -> Floats:
    """Unit variance, with this correlation from one step to the next."""
    return lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], random.normal(size=size + 500))[500:]


def hymod_run(days: int, random: Random) -> xr.Dataset:
    """HyMod with random parameters on random weather: its forcings, stores and flow."""
    forcings = world.weather(days + world.WARM_UP, random)
    parameters = [random.uniform(item.lower, item.upper) for item in HYMOD.parameters]
    names = [*(store.name for store in HYMOD.stores), "streamflow"]
    values = np.column_stack([forcings, simulate(HYMOD, forcings, parameters, keep=names)])[world.WARM_UP :]
    columns = {name: ("time", column) for name, column in zip([*world.FORCINGS, *names], values.T, strict=True)}
    return xr.Dataset(columns, {"time": pd.date_range("2000-01-01", periods=days)})


def with_noise(run: xr.Dataset, persistence: float, random: Random) -> Floats:
    """The run's flow with errors of 20%."""
    return run["streamflow"].values * np.exp(0.2 * red_noise(run.sizes["time"], persistence, random))


def study_of(run: xr.Dataset, observed: Floats) -> ic.Study:
    flow = xr.Dataset({"streamflow": ("time", observed)}, run.coords)
    stores = {store.name: {"role": "store"} for store in HYMOD.stores}
    return ic.Study(before=run, observed=flow, forcings=world.FORCINGS, variables=stores)


def true_model(days: int, persistence: float, random: Random) -> ic.Study:
    run = hymod_run(days, random)
    return study_of(run, with_noise(run, persistence, random))


def unrelated(days: int, persistence: float, random: Random) -> ic.Study:
    return study_of(hymod_run(days, random), np.exp(red_noise(days, persistence, random)))


def nash_cascade(days: int, persistence: float, random: Random) -> ic.Study:
    run = hymod_run(days, random)
    rival = world.rival_flow(NASH, run["precipitation"].values[:, None], random.random(3))
    return study_of(run.assign(streamflow=("time", rival)), with_noise(run, persistence, random))


def planted(days: int, persistence: float, where: list[str], random: Random) -> tuple[ic.Study, Flags]:
    """A model that is too low about 9 times in 10 `where` it is planted, and 5 in 10 elsewhere."""
    run = hymod_run(days, random)
    inside = ic.MissingSettings(where=where).steps([run])
    return study_of(run, with_noise(run, persistence, random) * np.where(inside, 1.3, 1.0)), inside


def recovered(study: ic.Study, inside: Flags) -> bool:
    """Whether a rule for too low shares at least half of the steps that it or the planted one holds."""
    result = failure_conditions(study)
    for rule in result["rule"].values[result["failure"].values == "too low"]:
        found = ic.MissingSettings(where=rule_conditions(result, rule)).steps(study.runs.values())
        if (found & inside).sum() >= (found | inside).sum() / 2:
            return True
    return False


def count(title: str, options: argparse.Namespace, trial: Callable[..., bool], *arguments: object) -> None:
    hits = sum(trial(*arguments, np.random.default_rng([options.seed, index])) for index in range(options.trials))
    print(f"{title}: {hits} of {options.trials}", flush=True)


def verdicts(options: argparse.Namespace) -> None:
    def improvable(case: Callable[..., ic.Study], days: int, persistence: float, random: Random) -> bool:
        return ic.missing_information(case(days, persistence, random))["improvable"].item()

    for case, persistence in ((true_model, 0), (true_model, 0.98), (unrelated, 0.98), (nash_cascade, 0.9)):
        for days in (1095, 3650):
            title = f"Called improvable: {case.__name__}, persistence {persistence}, {days} days"
            count(title, options, improvable, case, days, persistence)


def rules(options: argparse.Namespace) -> None:
    def any_rule(days: int, persistence: float, random: Random) -> bool:
        return failure_conditions(true_model(days, persistence, random)).sizes["rule"] > 0

    def found(persistence: float, where: list[str], random: Random) -> bool:
        return recovered(*planted(3650, persistence, where, random))

    for days in (1095, 3650):
        for persistence in (0, 0.9, 0.98):
            count(
                f"Any rule on noise: persistence {persistence}, {days} days",
                options,
                any_rule,
                days,
                persistence,
            )
    plants = (
        ["precipitation > 20"],
        ["precipitation > 5", "soil <= 40%"],
        ["precipitation > 20", "soil <= 50%"],
        ["soil <= 20%"],
    )
    for where in plants:
        for persistence in (0, 0.9):
            count(
                f"Recovered: {' and '.join(where)}, persistence {persistence}",
                options,
                found,
                persistence,
                where,
            )


def priors(options: argparse.Namespace) -> None:
    for persistence in (0, 0.9):
        randoms = (np.random.default_rng([options.seed, index]) for index in range(options.trials))
        results = xr.concat([model_information(true_model(3650, persistence, r)) for r in randoms], "trial")
        coverage = results["coverage"].squeeze("run").to_pandas().agg(["min", "mean", "max"])
        print(f"Coverage of the 90% interval, persistence {persistence}\n{coverage.round(3)}", flush=True)


def rank(options: argparse.Namespace) -> None:
    for path in options.studies or [SAMPLE]:
        study = ic.open_study(path)
        for name in BENCHMARKS:
            settings = study.missing.updated({"benchmark": name, "seed": options.seed})
            result = ic.missing_information(study, settings).isel(run=0)
            for _, row in result.to_dataframe().iterrows():
                print(
                    f"{study.title or path}, {row['label']}, {name}: {row['benchmark']:.2f} nats, NSE "
                    f"{row['benchmark_nse']:.2f} (model: {row['captured']:.2f} nats, NSE {row['nse']:.2f})"
                )


def timing(options: argparse.Namespace) -> None:
    def seconds(study: ic.Study, **settings: object) -> float:
        start = time.perf_counter()
        ic.missing_information(study, study.missing.updated(settings))
        return time.perf_counter() - start

    study = ic.open_study(SAMPLE)
    print(f"The sample, loading the kernels: {seconds(study):.2f} s")
    print(f"The sample: {min(seconds(study, seed=seed) for seed in (1, 2, 3)):.2f} s")
    print(f"A change of filter: {seconds(study, season='DJF'):.2f} s")
    for days in options.days * 10 ** np.arange(3):
        long = true_model(options.days, 0.9, np.random.default_rng(options.seed)).runs
        steps = np.arange(days)
        runs = {name: run.isel(time=steps % options.days).assign_coords(time=steps) for name, run in long.items()}
        repeated = ic.Study(**runs, forcings=world.FORCINGS)
        print(f"{days:,} steps: {min(seconds(repeated, seed=seed) for seed in (1, 2)):.2f} s", flush=True)


def main() -> None:
    modes = {mode.__name__: mode for mode in (verdicts, rules, priors, rank, timing)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("studies", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--days", type=int, default=3650, help="the shortest record to time")
    options = parser.parse_args()
    modes[options.mode](options)


if __name__ == "__main__":
    main()
