"""Which links of a comparison are shown, and in what order. The page and the report share this filter."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import xarray as xr

from infocore.analyses.scope import RUNS
from infocore.errors import InputError, unknown
from infocore.study import Study

Link = tuple[str, str]

QUANTITIES = ("change", *RUNS)
LAYOUTS = ("layered", "circular", "matrix")


@dataclass(frozen=True, kw_only=True)
class Display:
    """How a comparison is shown. Nothing here changes a number."""

    quantity: str = "change"
    side_by_side: bool = False  # a panel for every quantity, each with the links that `quantity` chooses
    layout: str = "layered"
    significant_only: bool = False
    top: int = 40
    focus: str | None = None  # a variable whose own links are the only ones shown
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # of nodes moved by the user
    series: str | None = None  # the variable whose series is shown, in place of the selected link's two ends
    span: str | None = None  # the period, as START:END, to which the plots of series are zoomed

    def __post_init__(self) -> None:
        if self.quantity not in QUANTITIES:
            raise unknown("quantity", self.quantity, QUANTITIES)
        if self.layout not in LAYOUTS:
            raise unknown("layout", self.layout, LAYOUTS)
        if self.top < 1:
            raise InputError(f"top cannot be {self.top}. Show 1 link or more.")


def quantities(comparison: xr.Dataset) -> list[str]:
    """What a diagram of this comparison can show."""
    return [quantity for quantity in QUANTITIES if not np.isnan(comparison.variables[quantity].values).all()]


def default_display(study: Study, comparison: xr.Dataset) -> Display:
    """A model's own links are all drawn. Of all pairs, only the strongest significant ones are."""
    declared = study.links is not None
    return Display(quantity=quantities(comparison)[0], significant_only=not declared, top=40 if declared else 15)


def labels(comparison: xr.Dataset) -> dict[str, str]:
    names = map(str, comparison["source"].values)
    return {name: str(label) or name for name, label in zip(names, comparison["label"].values, strict=True)}


def shortened(label: str, letters: int) -> str:
    """A long label loses its middle, since names differ at their ends."""
    label = " ".join(label.split())
    return label if len(label) <= letters else f"{label[: letters // 2]}…{label[1 - letters // 2 :]}"


def link_name(comparison: xr.Dataset, link: Link) -> str:
    return " → ".join(map(labels(comparison).__getitem__, link))


def link_table(comparison: xr.Dataset) -> pd.DataFrame:
    """One row for each analysed link. Sure changes come first, the largest at the top."""
    over = ("source", "target")
    sources, targets = np.nonzero(comparison.variables["analysed"].transpose(*over).values)
    columns = {
        str(name): values.transpose(*over).values[sources, targets]
        for name, values in comparison.variables.items()
        if set(values.dims) == set(over) and name != "analysed"
    }
    ends = {"source": comparison["source"].values[sources], "target": comparison["target"].values[targets]}
    return ranked(pd.DataFrame(ends | columns), "change")


def ranked(links: pd.DataFrame, quantity: str) -> pd.DataFrame:
    size = links[quantity].to_numpy()
    if quantity == "change":
        size = np.where(links["changed"], np.abs(size), 0)
    names = (links[end].to_numpy(str) for end in ("target", "source"))
    keys = (*names, -strength(links), ~links["significant"], -np.nan_to_num(size, nan=-1))
    return links.take(np.lexsort(keys)).reset_index(drop=True)


def strength(links: pd.DataFrame) -> pd.Series:
    """The most information that each link carries in any run."""
    return pd.Series(np.fmax.reduce([links[run].to_numpy() for run in RUNS], initial=0), links.index)


def untested(links: pd.DataFrame) -> pd.Series:
    return pd.Series(np.isnan([links[f"{run}_q"].to_numpy() for run in RUNS]).all(0), links.index)


def supported(links: pd.DataFrame, quantity: str, alpha: float) -> pd.Series:
    """Which links passed their test in the run that is shown (in any, for the change), or had none."""
    if quantity == "change":
        return links["significant"] | untested(links) | links["changed"]
    q = links[f"{quantity}_q"]
    return (links["significant"] & (q <= alpha)) | q.isna()


def shown_links(comparison: xr.Dataset, display: Display) -> pd.DataFrame:
    """The links that pass the display's filters, in order. A matrix has room for more than the top ones."""
    links = link_table(comparison)
    if display.quantity != "change":
        links = ranked(links, display.quantity)
    links["supported"] = supported(links, display.quantity, false_discovery_rate(comparison))
    keep = links[display.quantity].notna()
    if display.significant_only:
        keep &= links["supported"]
    if display.focus is not None:
        keep &= (links["source"] == display.focus) | (links["target"] == display.focus)
    return links[keep].head(None if display.layout == "matrix" else display.top).reset_index(drop=True)


def first_link(comparison: xr.Dataset, display: Display) -> Link | None:
    links = shown_links(comparison, display)
    return None if links.empty else (links["source"][0], links["target"][0])


def false_discovery_rate(comparison: xr.Dataset) -> float:
    return float(json.loads(comparison.attrs["settings"])["alpha"])
