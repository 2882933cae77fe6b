"""What a link's colour, width, dashes and sign stand for, in the diagram and in the matrix."""

from dataclasses import dataclass

import pandas as pd
import xarray as xr
from matplotlib.ticker import MaxNLocator

from infocore.figures.display import Display, Link, link_table, shown_links, strength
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


def link_marks(comparison: xr.Dataset, display: Display) -> tuple[list[Mark], Scale]:
    scale = _scale(link_table(comparison), display.quantity)
    links = shown_links(comparison, display)
    is_change = display.quantity == "change"
    links["value"] = links[display.quantity]
    links["coloured"] = links["changed" if is_change else "supported"]
    links["size"] = links["value"].abs() if is_change else links["value"].clip(lower=0)
    links["carried"] = strength(links) if is_change else links["size"]
    marks = [
        Mark(
            link=(row.source, row.target),
            value=row.value,
            level=row.size / scale.ticks[-1] if row.coloured else None,
            width=scale.width(row.carried),
            dashed=not row.supported,
            unresolved=bool(row.unresolved),
            sign=("+" if row.value > 0 else "−") if is_change and row.coloured else "",
        )
        for row in links.itertuples()
    ]
    return marks, scale


def _scale(links: pd.DataFrame, quantity: str) -> Scale:
    sizes = links["change"][links["changed"]].abs() if quantity == "change" else strength(links)
    return Scale(quantity=quantity, ticks=_ticks(sizes), thickest=_ticks(strength(links))[-1])


def _ticks(sizes: pd.Series) -> tuple[float, ...]:
    largest = sizes.max() if (sizes > 0).any() else 0.1
    return tuple(round(float(tick), 12) for tick in MaxNLocator(4, steps=[1, 2, 5]).tick_values(0, largest))
