"""How much identification helps on a real river, and how often it names a planted fault.

python -m benchmarks.identification river [--record FILE --years 1963 1965 ...]
python -m benchmarks.identification twins [--noise persistent] [--trials 20]
"""

import argparse
from pathlib import Path

import numpy as np
import xarray as xr
from scipy.signal import lfilter

from benchmarks.faulty_hymod import FAULTS, plausible_parameters
from infocore import read_run
from infocore.analyses.identification import Identification, identify
from infocore.analyses.identification_data import forcing_table
from infocore.kernels import Floats
from infocore.models import Model, simulate
from infocore.models.hymod import HYMOD
from infocore.settings.identification import IdentificationSettings

LEAF_RIVER = Path(__file__).parents[1] / "sample_runs" / "leaf_river" / "leaf_river.csv"
NOISES = ("relative", "persistent", "additive")


def identified(run: xr.Dataset, first_year: int, seed: int = 0) -> Identification:
    """Calibrated on three water years and scored on all the others."""
    period = f"{first_year - 1}-10-01:{first_year + 2}-09-30"
    return identify(run, HYMOD, IdentificationSettings(period=period, evaluate="others", seed=seed))


def error_ratios(result: Identification) -> Floats:
    """The identified model's mean squared error over the calibrated one's, in calibration and evaluation."""
    mse = result.skill["mse"].sel(variable="streamflow")
    return (mse.sel(stage="identified") / mse.sel(stage="calibrated")).values


def river(run: xr.Dataset, years: list[int]) -> None:
    print("| Water years | Calibration | Evaluation | Water lost, mm | Ranked first |\n|---|---|---|---|---|")
    ratios = []
    for year in years:
        result = identified(run, year)
        ratios.append(error_ratios(result))
        first = result.processes.isel(process=0)
        print(
            f"| {year}–{year + 2} | {ratios[-1][0]:.2f} | {ratios[-1][1]:.2f} "
            f"| {result.balances['water']:.0e} "
            f"| {first['process'].item()} ({first['removed'].item():.1%}, p = {first['p'].item():.3f}) |"
        )
    print("| Mean | {:.2f} | {:.2f} | | |".format(*np.mean(ratios, axis=0)))


def twin(run: xr.Dataset, truth: Model, noise: str, seed: list[int]) -> xr.Dataset:
    """`run` with its streamflow replaced by that of `truth`, with random parameters and noise."""
    rng = np.random.default_rng(seed)
    flow = simulate(truth, forcing_table(truth, run), plausible_parameters(rng), keep=["streamflow"])[:, 0]
    draws = rng.standard_normal(len(flow))
    if noise == "persistent":
        draws = lfilter([0.6], [1.0, -0.8], draws)
    return run.assign(streamflow=("time", flow + 0.2 * draws if noise == "additive" else flow * np.exp(0.1 * draws)))


def twins(run: xr.Dataset, noise: str, trials: int) -> None:
    print("| Fault | Trials | Ranked first | Any stands out | Evaluation, mean | Worst |\n" + "|---" * 6 + "|")
    cases = [(name, fault.model, fault.process, trials) for name, fault in FAULTS.items()]
    for case, (name, truth, process, count) in enumerate([*cases, ("none", HYMOD, None, 3 * trials)]):
        first, stands_out, ratios = 0, 0, []
        for trial in range(count):
            result = identified(twin(run, truth, noise, [1000 + trial, case]), 1953, trial)
            first += result.processes["process"].values[0] == process
            stands_out += bool(result.processes["stands_out"].any())
            ratios.append(error_ratios(result)[1])
        print(
            f"| {name} | {count} | {first if process else ''} | {stands_out} | {np.mean(ratios):.2f} "
            f"| {max(ratios):.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("experiment", choices=("river", "twins"))
    parser.add_argument("--record", type=Path, default=LEAF_RIVER)
    parser.add_argument("--years", type=int, nargs="+", default=[1953, 1956, 1960], help="first water years")
    parser.add_argument("--noise", choices=NOISES, default=NOISES[0])
    parser.add_argument("--trials", type=int, default=20, help="for each fault; three times as many with none")
    arguments = parser.parse_args()
    if arguments.experiment == "river":
        river(read_run(arguments.record), arguments.years)
    else:
        twins(read_run(arguments.record), arguments.noise, arguments.trials)


if __name__ == "__main__":
    main()
