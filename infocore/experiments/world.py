"""The synthetic world that the experiments share: its weather, its true river and the rival models."""

import numpy as np
import xarray as xr

from infocore.io.runs import read_run
from infocore.kernels import Floats
from infocore.models import Model, simulate
from infocore.models.hymod import HYMOD
from infocore.models.nash import NASH
from infocore.shipped import SHIPPED

FORCINGS = ("precipitation", "potential_evaporation")
WARM_UP = 500
# The paper does not give its truth. This one was picked because the ranking of Figure A.1 flips for it.
TRUTH = np.array([250.0, 9.5, 0.19, 0.18, 0.35])
_TRUTH_RANGES = np.array([1000.0, 10.0, 1.0, 1.0, 1.0])
_SPELL, _YEAR, _SEASON = 5, 365.25, 15


def leaf_river_run() -> xr.Dataset:
    """The sample's measured forcings and streamflow."""
    return read_run(SHIPPED / "sample_runs" / "leaf_river" / "leaf_river.csv")


def leaf_river() -> Floats:
    """The sample's daily forcings, over (day, forcing)."""
    run = leaf_river_run()
    return np.column_stack([run[name].values for name in FORCINGS])


def weather(days: int, random: np.random.Generator) -> Floats:
    """Any number of days of forcings: spells of five real days, each from the right season of a random year.

    Repeating whole years would put the same storms in the training and the held-out steps.
    """
    record = leaf_river()
    starts = np.arange(0, days, _SPELL)
    years = random.integers(int(len(record) / _YEAR), size=starts.size)
    drawn = starts % _YEAR + years * _YEAR + random.integers(-_SEASON, _SEASON + 1, starts.size)
    return record[(drawn.astype(int)[:, None] + np.arange(_SPELL)).ravel()[:days] % len(record)]


def noisy(forcings: Floats, noise: float, random: np.random.Generator) -> Floats:
    """The forcings with normal noise on the rain, which stays at zero or more."""
    rain = np.maximum(forcings[:, 0] + random.normal(0, noise, len(forcings)), 0)
    return np.column_stack([rain, forcings[:, 1]])


def random_truth(random: np.random.Generator) -> Floats:
    """HyMod's parameters, uniform over the paper's ranges."""
    return random.random(_TRUTH_RANGES.size) * _TRUTH_RANGES


def true_flow(forcings: Floats, parameters: Floats = TRUTH) -> Floats:
    """The flow of HyMod with three slow tanks, as in the paper."""
    quick, recharge = simulate(HYMOD, forcings, parameters, keep=["quick_flow", "slow_inflow"]).T
    return quick + rival_flow(NASH, recharge[:, None], np.full(3, parameters[3]))


def rival_flow(model: Model, forcings: Floats, parameters: Floats) -> Floats:
    """The flow of a model that takes only the rain, over (day) or (member, day)."""
    return simulate(model, forcings[:, :1], parameters, keep=["streamflow"])[..., 0]


def as_run(flow: Floats, forcings: Floats | None = None) -> xr.Dataset:
    """A run on step numbers, without its warm-up."""
    series = {
        "streamflow": flow,
        **({} if forcings is None else dict(zip(FORCINGS, forcings.T, strict=True))),
    }
    columns = {name: ("time", values[WARM_UP:]) for name, values in series.items()}
    return xr.Dataset(columns, {"time": np.arange(flow.size - WARM_UP)})
