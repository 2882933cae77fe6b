"""Systems with known links and planted faults: HyMod on the Leaf River, and random nonlinear networks."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import xarray as xr
from numpy.random import Generator

import infocore as ic
from benchmarks.faulty_hymod import Fault, plausible_parameters
from benchmarks.scorecard.series import as_run
from infocore.kernels import Floats, Ints, kernel
from infocore.models import Model, simulate
from infocore.models.hymod import HYMOD

FORCINGS = ["precipitation", "potential_evaporation"]
WARM_UP = 200
SHAPES = 5


class Planted(NamedTuple):
    study: ic.Study
    changed: set[str]


@cache
def leaf_river() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).parents[2] / "sample_runs/leaf_river/leaf_river.csv", parse_dates=["date"])


def hymod_run(model: Model, weather: pd.DataFrame, parameters: Floats, warm_up: int = WARM_UP) -> xr.Dataset:
    """The variables of HyMod's network, after the warm-up."""
    record = simulate(model, weather[FORCINGS].to_numpy(), parameters)
    run = weather.set_index("date")[FORCINGS].rename_axis("time").to_xarray()
    for name in dict.fromkeys(target for _, target in HYMOD.links):
        run[name] = "time", record[:, model.column(name)]
    for item in (*HYMOD.forcings, *HYMOD.variables):
        if item.name in run:
            role = "forcing" if item.name in FORCINGS else "store" if item in HYMOD.stores else "flux"
            run[item.name].attrs.update(units=item.units, label=item.label, role=role)
    return run.isel(time=slice(warm_up, None))


def noisy(run: xr.Dataset, rng: Generator, share: float, proportional: bool) -> xr.Dataset:
    """Noise on every series: a `share` of each value, or of the series' standard deviation."""
    return run.map(
        lambda series: (
            series + share * (series if proportional else series.values.std()) * rng.standard_normal(series.size)
        ),
        keep_attrs=True,
    )


def faulty_hymod(rng: Generator, fault: Fault, days: int, noise: float, proportional: bool) -> Planted:
    start = rng.integers(len(leaf_river()) - days - WARM_UP)
    weather, parameters = leaf_river()[start : start + days + WARM_UP], plausible_parameters(rng)
    before, after = (
        noisy(hymod_run(model, weather, parameters), rng, noise, proportional) for model in (HYMOD, fault.model)
    )
    return Planted(ic.Study(before=before, after=after, links=HYMOD.links), set(fault.changed))


@dataclass(frozen=True)
class Network:
    """x[t] = memory x[t - 1] + the sum of gain shape(parent[t - lag]) + noise. Variable 0 has no parents."""

    memory: Floats
    links: Ints  # Rows of source, target, lag and shape.
    gains: Floats

    @classmethod
    def random(cls, rng: Generator, count: int, linear: bool = False) -> Self:
        links = [
            (source, target, rng.integers(1, 3), 0 if linear else rng.integers(SHAPES))
            for target in range(1, count)
            for source in rng.choice(target, min(rng.integers(1, 3), target), replace=False)
        ]
        gains = rng.uniform(0.3, 0.7, len(links)) * rng.choice([-1, 1], len(links))
        return cls(rng.uniform(0.1, 0.7, count), np.array(links), gains)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(f"v{source}", f"v{target}") for source, target, _, _ in self.links]

    def with_fault(self, rng: Generator) -> tuple[Self, str]:
        """One link takes another shape, or twice the gain. Also returns its target."""
        links, gains, link = self.links.copy(), self.gains.copy(), rng.integers(len(self.links))
        if rng.random() < 0.5:
            gains[link] *= 2
        else:
            links[link, 3] = (links[link, 3] + rng.integers(2, SHAPES - 1)) % SHAPES
        return replace(self, links=links, gains=gains), f"v{links[link, 1]}"

    def run(self, rng: Generator, size: int) -> xr.Dataset:
        values = rng.standard_normal((size + WARM_UP, self.memory.size))
        _step_through(values, self.memory, self.links, self.gains)
        return as_run({f"v{index}": column for index, column in enumerate(values[WARM_UP:].T)})


@kernel
def _step_through(values: Floats, memory: Floats, links: Ints, gains: Floats) -> None:
    for step in range(2, len(values)):
        values[step] += memory * values[step - 1]
        for link in range(len(links)):
            source, target, lag, shape = links[link]
            x = values[step - lag, source]
            shapes = (x, 1.5 * np.tanh(x), 1.5 * max(x, 0.0) - 0.6, 1.5 * abs(x) - 1.3, 1.5 * np.sin(1.5 * x))
            values[step, target] += gains[link] * shapes[shape]


def faulty_network(rng: Generator, days: int, noise: float, declared: bool) -> Planted:
    """Two runs of 5 to 20 variables, each with its own shocks."""
    network = Network.random(rng, int(rng.integers(5, 21)))
    faulty, changed = network.with_fault(rng)
    before, after = (noisy(each.run(rng, days), rng, noise, False) for each in (network, faulty))
    return Planted(ic.Study(before=before, after=after, links=network.pairs if declared else None), {changed})
