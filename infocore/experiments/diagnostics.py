"""Figures C.2 to C.4: HyMod on the real Leaf River, before and after system identification."""

from functools import lru_cache

import xarray as xr

from infocore.analyses.comparison import compare_networks
from infocore.analyses.identification import Identification, identify
from infocore.experiments import world
from infocore.figures.display import link_name, link_table, shown_links
from infocore.figures.experiments import CALIBRATED_NETWORK
from infocore.models.hymod import HYMOD
from infocore.settings.identification import IdentificationSettings
from infocore.settings.network import NetworkSettings

CALIBRATION = "1952-10-01:1955-09-30"
INFILTRATION = ("precipitation", "soil")
RUNOFF = (("soil", "quick_1"), ("soil", "slow"))


@lru_cache(maxsize=1)
def _identified(seed: int) -> Identification:
    settings = IdentificationSettings(period=CALIBRATION, alternatives=0, seed=seed)
    return identify(world.leaf_river_run(), HYMOD, settings)


def networks(*, quick: bool = False, seed: int = 0) -> xr.Dataset:
    """The comparison of the calibrated and the identified model on the calibration years. It has one size."""
    return compare_networks(_identified(seed).study, NetworkSettings(period=CALIBRATION, seed=seed))


def stages(*, quick: bool = False, seed: int = 0) -> xr.Dataset:
    """The `mse` and `nse` of the streamflow, over (variable, stage, period). It has one size."""
    return _identified(seed).skill


def network_verdict(comparison: xr.Dataset) -> str:
    links = shown_links(comparison, CALIBRATED_NETWORK)
    first = links.iloc[0]
    return (
        f"In the calibrated model, {links['supported'].sum()} of {len(links)} links carry significant information. "
        f"{link_name(comparison, (first['source'], first['target']))} carries the most, {first['before']:.2f} nats."
    )


def stages_verdict(skill: xr.Dataset) -> str:
    mse = skill["mse"].sel(variable="streamflow")
    changes = mse / mse.sel(stage="calibrated") - 1
    assimilated, identified = (
        " and ".join(f"{float(change):+.0%} in {change['period'].item()}" for change in changes.sel(stage=stage))
        for stage in ("assimilated", "identified")
    )
    return (
        f"Assimilation changes the calibrated model's mean squared error by {assimilated}. "
        f"Identification changes it by {identified}."
    ).replace("-", "−")


def change_verdict(comparison: xr.Dataset) -> str:
    links = link_table(comparison).set_index(["source", "target"])
    sizes = links["change"].abs()

    def told(link: tuple[str, str]) -> str:
        sure = "" if links["changed"][link] else ", not a sure change"
        return f"{link_name(comparison, link)} ({links['change'][link]:+.3f} nats{sure})".replace("(-", "(−")

    return (
        f"The largest change is on {told(sizes.idxmax())}. {told(INFILTRATION)} is number "
        f"{(sizes >= sizes[INFILTRATION]).sum()} of {len(links)}. "
        f"The links that leave the soil are {' and '.join(map(told, RUNOFF))}."
    )
