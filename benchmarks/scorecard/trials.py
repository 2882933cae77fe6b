"""One trial of each measure. Each takes its own random generator and uses the default settings."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
import xarray as xr
from numpy.random import Generator

import infocore as ic
from benchmarks.faulty_hymod import FAULTS, plausible_parameters
from benchmarks.scorecard import series, systems
from infocore.kernels import Flags, Floats
from infocore.models.hymod import HYMOD

TEN_YEARS, THREE_YEARS = 3652, 1095
WEAK_GAIN = 0.2174
"""With this gain, `series.coupled` has a transfer entropy of 0.03 nats."""


def null_pairs(rng: Generator, kind: str) -> tuple[float, float]:
    """The shares of independent pairs with p < 0.05, and left unresolved."""
    network = ic.process_network(series.independent(kind, rng, rng.choice(series.NULL_CASES[kind][2]), 4))
    pairs = network["analysed"].values
    return np.mean(network["p"].values[pairs] < 0.05), np.mean(network["unresolved"].values[pairs] != "")


def _among_others(rng: Generator, size: int, gain: float, season: float = 0.0, memory: float = 0.5) -> xr.Dataset:
    """A coupled pair and three bystanders, all with the same season."""
    columns = series.coupled(rng, size, gain, memory) | {name: series.red(rng, size, 0.5) for name in "abc"}
    cycles = (season * series.season(size, index) for index in range(len(columns)))
    return series.as_run({name: values + next(cycles) for name, values in columns.items()})


def weak_link(rng: Generator, season: float) -> bool:
    return bool(ic.process_network(_among_others(rng, TEN_YEARS, WEAK_GAIN, season))["significant"].loc["x", "y"])


def backward_link(rng: Generator) -> bool:
    run = _among_others(rng, TEN_YEARS, 0.5, rng.choice([0, 2]), rng.choice([0.5, 0.9]))
    return bool(ic.process_network(run)["p"].loc["y", "x"] < 0.05)


def halved_link(rng: Generator) -> bool:
    before, after = (_among_others(rng, TEN_YEARS, gain) for gain in (0.5, 0.25))
    return bool(ic.compare_networks(ic.Study(before=before, after=after))["changed"].loc["x", "y"])


def _weather(rng: Generator, days: int) -> pd.DataFrame:
    """Years of Leaf River weather, drawn afresh month by month."""
    record = systems.leaf_river()
    steps = np.arange(days + systems.WARM_UP)
    years = rng.integers(9, size=steps.size // 30 + 1)[steps // 30]
    drawn = record.iloc[(steps % 365.25 + years * 365.25).astype(int)].reset_index(drop=True)
    return drawn.assign(date=series.as_run({"step": steps})["time"].values)


def two_realisations(rng: Generator, system: str) -> bool:
    """Whether anything is called changed."""
    days = int(rng.choice([THREE_YEARS, TEN_YEARS, 10_000]))
    if system == "HyMod":
        parameters = plausible_parameters(rng)
        before, after = (systems.hymod_run(HYMOD, _weather(rng, days), parameters) for _ in range(2))
        study = ic.Study(before=before, after=after, links=HYMOD.links)
    elif system == "random networks":
        network = systems.Network.random(rng, int(rng.integers(5, 11)))
        study = ic.Study(before=network.run(rng, days), after=network.run(rng, days))
    else:
        kind = rng.choice(list(series.NULL_CASES))
        before, after = (series.independent(kind, rng, days, 4) for _ in range(2))
        study = ic.Study(before=before, after=after)
    return bool(ic.compare_networks(study)["changed"].any() or ic.locate_changes(study)["changed"].any())


def _pair_study(rng: Generator, days: int) -> ic.Study:
    before, after = (series.as_run(series.coupled(rng, days, gain, 0.7)) for gain in (0.5, 0.25))
    return ic.Study(before=before, after=after, links=[("x", "y")])


def _hymod_study(rng: Generator, days: int) -> ic.Study:
    weather, parameters = _weather(rng, days), plausible_parameters(np.random.default_rng(0))
    models = HYMOD, FAULTS["infiltration depends on intensity"].model
    before, after = (systems.hymod_run(model, weather, parameters) for model in models)
    return ic.Study(before=before, after=after, links=HYMOD.links)


COVERED: dict[str, Callable[[Generator, int], ic.Study]] = {
    "a coupled pair": _pair_study,
    "HyMod": _hymod_study,
}


@cache
def _true_change(system: str, estimator: str, lag: int) -> Floats:
    """The change over 800 years, with the same bins and lag."""
    study = COVERED[system](np.random.default_rng(1), 300_000)
    return ic.compare_networks(study, ic.NetworkSettings(estimator=estimator, lags=[lag], surrogates=0))[
        "change"
    ].values


def coverage(rng: Generator, system: str) -> float:
    """The share of links whose interval holds the true change."""
    result = ic.compare_networks(COVERED[system](rng, int(rng.choice([THREE_YEARS, TEN_YEARS, 10_000]))))
    low, high, lag, estimator = (result[name].values for name in ("low", "high", "lag", "estimator"))
    links = zip(*np.nonzero(result["analysed"].values), strict=True)
    return np.mean([low[at] <= _true_change(system, estimator[at], int(lag[at]))[at] <= high[at] for at in links])


def planted_fault(rng: Generator, system: str, noise: float) -> tuple[bool, bool, float, bool]:
    """Whether a changed variable ranks first, and is called changed; the share of the others called changed;
    and whether the largest change in transfer entropy points at a changed variable."""
    if system.startswith("HyMod"):
        fault = list(FAULTS.values())[rng.integers(len(FAULTS))]
        study, truth = systems.faulty_hymod(rng, fault, THREE_YEARS, noise, "proportional" in system)
    else:
        study, truth = systems.faulty_network(rng, THREE_YEARS, noise, declared="undeclared" not in system)
    found = ic.locate_changes(study).to_dataframe().drop(list(study.forcings))
    changed = found.index.isin(truth)
    changes = abs(ic.compare_networks(study, ic.NetworkSettings(surrogates=0))["change"]).max("source")
    return (
        found["score"].idxmax() in truth,
        found["changed"][changed].any(),
        found["changed"][~changed].mean(),
        changes.idxmax().item() in truth,
    )


def direct_links(rng: Generator, linear: bool) -> tuple[float, float]:
    """Our F1 and PCMCI's, both at a false discovery rate of 5% over lags 1 to 3."""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    network = systems.Network.random(rng, 10, linear)
    run = network.run(rng, 3000)
    truth = np.zeros((10, 10), bool)
    truth[network.links[:, 0], network.links[:, 1]] = True
    ours = ic.process_network(run, ic.NetworkSettings(direct=True))["significant"].values
    peer = PCMCI(DataFrame(run.to_dataarray().values.T), ParCorr(), verbosity=0)
    q = peer.run_pcmci(tau_min=1, tau_max=3, pc_alpha=0.05, fdr_method="fdr_bh")["p_matrix"]
    return f1(ours, truth), f1((q[:, :, 1:] <= 0.05).any(axis=2) & ~np.eye(10, dtype=bool), truth)


def f1(found: Flags, truth: Flags) -> float:
    return 2 * np.sum(found & truth) / (found.sum() + truth.sum())
