"""Figures B.1 and B.2: how well a regression bounds the information in the forcings of a known river."""

import numpy as np
import xarray as xr

from infocore.analyses.missing import missing_information
from infocore.analyses.missing_curves import training_curve
from infocore.experiments import world
from infocore.kernels import Floats
from infocore.models.nash import NASH
from infocore.settings.missing import MissingSettings
from infocore.study import Study
from infocore.work import checkpoint

DAYS = 10_000
BENCHMARKS = ("networks", "paper")
SIZES = (125, 250, 500, 1000, 2500, 5000)
MEETING_SIZE = 5000


def convergence(*, quick: bool = False, seed: int = 0) -> xr.Dataset:
    """`in_sample` and `out_of_sample` information, with their bands, over (benchmark, rain_noise, size)."""
    noises = [1.0] if quick else [0.0, 1.0, 5.0]
    names = [f"{name}{end}" for name in ("in_sample", "out_of_sample") for end in ("", "_low", "_high")]
    curves = []
    for index, noise in enumerate(noises):
        checkpoint("Figure B.1", index / len(noises))
        study = _study(noise, np.empty((0, 3)), seed)
        settings = [MissingSettings(benchmark=name, seed=seed) for name in BENCHMARKS]
        # The last size is all the data, which differs a little between benchmarks.
        curves.append([training_curve(study, None, one, sizes=SIZES)[names].sel(size=list(SIZES)) for one in settings])
    return _gridded(curves, noises)


def estimated_against_true(*, quick: bool = False, seed: int = 0) -> xr.Dataset:
    """The information missing from the data and from random Nash cascades, over (benchmark, rain_noise).

    `true_data` and `true_model` take HyMod on the noisy rain as all that the data hold, like the paper.
    `estimated_data` and `estimated_model` take the regression. The model's are also over `cascade`.
    """
    noises = [0.0, 1.0, 5.0] if quick else [0.0, 0.5, 1.0, 2.0, 5.0]
    cascades = np.random.default_rng(seed).random((10 if quick else 30, 3))
    points = []
    for index, noise in enumerate(noises):
        checkpoint("Figure B.2", index / len(noises))
        study = _study(noise, cascades, seed)
        points.append([_point(study, MissingSettings(benchmark=name, seed=seed)) for name in BENCHMARKS])
    return _gridded(points, noises)


def _study(noise: float, cascades: Floats, seed: int) -> Study:
    """The true river as observed, HyMod on noisy rain as before, and the cascades as further runs."""
    random = np.random.default_rng([seed, 1])
    forcings = world.weather(world.WARM_UP + DAYS, random)
    measured = world.noisy(forcings, noise, random)
    flows = (world.rival_flow(NASH, measured, rates) for rates in cascades)
    return Study(
        before=world.as_run(world.true_flow(measured), measured),
        observed=world.as_run(world.true_flow(forcings)),
        other_runs={f"cascade_{index}": world.as_run(flow) for index, flow in enumerate(flows)},
        forcings=world.FORCINGS,
    )


def _point(study: Study, settings: MissingSettings) -> xr.Dataset:
    budget = missing_information(study, settings).isel(variable=0)
    hymod, cascades = budget.sel(run="before"), budget.drop_sel(run="before")
    return xr.Dataset(
        {
            "true_data": float(hymod["entropy"] - hymod["captured"]),
            "estimated_data": float(hymod["unexplained"]),
            "true_model": ("cascade", float(hymod["captured"]) - cascades["captured"].values),
            "estimated_model": ("cascade", cascades["missing"].values),
        }
    )


def _gridded(parts: list[list[xr.Dataset]], noises: list[float]) -> xr.Dataset:
    rows = [xr.concat(row, "benchmark") for row in parts]
    grid = xr.concat(rows, "rain_noise").assign_coords(benchmark=list(BENCHMARKS), rain_noise=noises)
    return grid.transpose("benchmark", "rain_noise", ...).drop_attrs()


def convergence_verdict(result: xr.Dataset) -> str:
    there = result.sel(size=MEETING_SIZE)
    networks, paper = (_span(gaps, "") for gaps in 1 - there["out_of_sample"] / there["in_sample"])
    return (
        f"At {MEETING_SIZE:,} training days, out-of-sample information falls short of in-sample by "
        f"{networks} with the default benchmark, and by {paper} with the paper's."
    )


def estimate_verdict(result: xr.Dataset) -> str:
    means = result.mean("cascade")
    networks, paper = (_span(errors, "+") for errors in means["estimated_model"] / means["true_model"] - 1)
    return (
        f"As the noise on the rain grows, the estimate of what the cascades miss is off by {networks} with "
        f"the default benchmark, and by {paper} with the paper's."
    )


def _span(shares: xr.DataArray, sign: str) -> str:
    ends = (f"{float(end):{sign}.1%}" for end in (shares.min(), shares.max()))
    return " to ".join(dict.fromkeys(ends))
