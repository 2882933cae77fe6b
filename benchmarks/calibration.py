"""Calibrating HyMod on three years of Leaf River, against spotpy's SCE-UA on its Python HyMod.

    pip install spotpy==1.6.7
    python -m benchmarks.calibration

Both have the same equations, bounds, days and warm-up, and one core. SCE-UA has the settings of spotpy's
HyMod tutorial. Both answers are scored by spotpy's model. Loading compiled code is timed apart.
"""

import argparse
import contextlib
import io
import time
from typing import Any

import numpy as np
import spotpy
from spotpy.examples.hymod_python.hymod import hymod
from threadpoolctl import threadpool_limits

from benchmarks.identification import LEAF_RIVER
from infocore import read_run
from infocore.analyses.identification_data import fitting_problem, prepared
from infocore.identification.calibration import calibrate
from infocore.identification.problem import Problem
from infocore.kernels import Floats
from infocore.models.hymod import HYMOD
from infocore.settings.identification import IdentificationSettings


class SpotpySetup:
    def __init__(self, problem: Problem) -> None:
        self.forcings = problem.forcings.T.tolist()  # its loop is quickest on lists
        self.first = problem.first_step
        self.observed = problem.observed[self.first :, 0]
        self.declared = [
            spotpy.parameter.Uniform(item.name, item.lower, item.upper, minbound=item.lower, maxbound=item.upper)
            for item in HYMOD.parameters
        ]
        self.runs, self.best = 0, np.inf

    def parameters(self) -> Any:
        return spotpy.parameter.generate(self.declared)

    def simulation(self, parameters: Any) -> Floats:
        self.runs += 1
        return np.array(hymod(*self.forcings, *map(float, parameters))[self.first :])

    def evaluation(self) -> Floats:
        return self.observed

    def objectivefunction(self, simulation: Floats, evaluation: Floats) -> float:
        rmse = float(np.sqrt(np.mean((simulation - evaluation) ** 2)))
        self.best = min(self.best, rmse)
        return rmse


def compare(problem: Problem, seed: int, most_runs: int) -> None:
    start = time.perf_counter()
    parameters = problem.parameters(calibrate(problem, seed).position)
    ours = time.perf_counter() - start

    setup, judge = SpotpySetup(problem), SpotpySetup(problem)
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        sampler = spotpy.algorithms.sceua(setup, dbformat="ram", save_sim=False, random_state=seed)
        sampler.sample(most_runs, ngs=7, kstop=3, peps=0.1, pcento=0.1)
    theirs = time.perf_counter() - start
    rmse = judge.objectivefunction(judge.simulation(parameters), judge.observed)
    cells = f"{ours:.3f} | {rmse:.5f} | {theirs:.2f} | {setup.best:.5f} | {setup.runs}"
    print(f"| {seed} | {cells} | {theirs / ours:.0f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--most-runs", type=int, default=5000, help="of the model, for SCE-UA")
    arguments = parser.parse_args()
    settings = IdentificationSettings(period="1952-10-01:1955-09-30")
    problem = fitting_problem(prepared(HYMOD, read_run(LEAF_RIVER), settings), settings)
    start = time.perf_counter()
    calibrate(problem)
    print(f"The first calibration, which loads the compiled code, took {time.perf_counter() - start:.2f} s.\n")
    print("| Seed | infocore, s | RMSE | spotpy, s | RMSE | Its runs | Ratio |\n" + "|---" * 7 + "|")
    with threadpool_limits(1):
        for seed in range(1, arguments.seeds + 1):
            compare(problem, seed, arguments.most_runs)


if __name__ == "__main__":
    main()
