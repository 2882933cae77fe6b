"""What a link's colour, width, dashes and sign stand for, in the diagram and in the matrix."""

import math
from dataclasses import dataclass

import pandas as pd
import xarray as xr
from matplotlib.ticker import MaxNLocator

from infocore.figures.display import (
    Display,
    Link,
    false_discovery_rate,
    link_table,
    shown_links,
    strength,
    supported,
)
from infocore.figures.palette import Theme, shade

THINNEST, THICKEST = 1.1, 6.0


@dataclass(frozen=True, kw_only=True)
class Mark:
    link: Link
    value: float
    level: float | None  # the place on the colour bar, or None for a link with nothing to report
    width: float
    dashed: bool
    unresolved: bool
    sign: str


@dataclass(frozen=True, kw_only=True)
class Scale:
    """It is set by all the links of a comparison, so that no filter and no choice of run changes a colour."""

    quantity: str
    ticks: tuple[float, ...]  # of the colour bar
    thickest: float  # the information of the thickest arrow

    @property
    def title(self) -> str:
        return "Size of the change (nats)" if self.quantity == "change" else "Transfer entropy (nats)"

    def ramp(self, theme: Theme) -> tuple[str, ...]:
        return theme.reds if self.quantity == "change" else theme.blues

    def colour(self, mark: Mark, theme: Theme) -> str:
        return theme.quiet if mark.level is None else shade(self.ramp(theme), mark.level)

    def width(self, information: float) -> float:
        return THINNEST + (THICKEST - THINNEST) * max(information, 0) / self.thickest


def link_marks(comparison: xr.Dataset, display: Display, quantity: str) -> tuple[list[Mark], Scale]:
    """A mark for each shown link that has a value of `quantity`."""
    scale = _scale(link_table(comparison), quantity)
    return _marks(shown_links(comparison, display), scale, false_discovery_rate(comparison)), scale


def _marks(links: pd.DataFrame, scale: Scale, alpha: float) -> list[Mark]:
    is_change = scale.quantity == "change"
    values, passed = links[scale.quantity].to_numpy(), supported(links, scale.quantity, alpha)
    columns = (
        *(links[end].tolist() for end in ("source", "target")),
        values.tolist(),
        links["changed"] if is_change else passed,
        strength(links) if is_change else values,
        passed,
        links["unresolved"].tolist(),
    )
    return [
        Mark(
            link=(source, target),
            value=value,
            level=(abs(value) if is_change else max(value, 0)) / scale.ticks[-1] if coloured else None,
            width=scale.width(carried),
            dashed=not solid,
            unresolved=bool(unresolved),
            sign=("+" if value > 0 else "−") if is_change and coloured else "",
        )
        for source, target, value, coloured, carried, solid, unresolved in zip(*columns, strict=True)
        if not math.isnan(value)
    ]


def _scale(links: pd.DataFrame, quantity: str) -> Scale:
    sizes = links["change"][links["changed"]].abs() if quantity == "change" else strength(links)
    return Scale(quantity=quantity, ticks=_ticks(sizes), thickest=_ticks(strength(links))[-1])


def _ticks(sizes: pd.Series) -> tuple[float, ...]:
    largest = sizes.max() if (sizes > 0).any() else 0.1
    return tuple(round(float(tick), 12) for tick in MaxNLocator(4, steps=[1, 2, 5]).tick_values(0, largest))
