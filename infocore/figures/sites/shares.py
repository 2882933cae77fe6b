"""Bars of the share of sites, and boxes of the spread across them."""

import textwrap
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from infocore.figures.palette import LIGHT, Theme, run_colour
from infocore.figures.style import inches, new_figure, styled

MOST_BARS = 40


class Side(NamedTuple):
    column: str  # counts sites
    label: str


@dataclass(frozen=True, kw_only=True)
class Shares:
    """Which counts of a table are drawn as shares of its column `whole`: to the right of zero, and to the left."""

    title: str
    names: str
    whole: str
    right: Side
    left: Side | None = None
    red: bool = True

    @property
    def sides(self) -> dict[int, Side]:
        return {sign: side for sign, side in ((-1, self.left), (1, self.right)) if side}

    def colour(self, sign: int, theme: Theme) -> str:
        return theme.reds[2] if sign > 0 and self.red else theme.blues[2]

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that have something to count, those with the most sites first."""
        rows = table[table[self.whole] > 0]
        counts = rows[[side.column for side in self.sides.values()]].sum(axis=1)
        return rows.loc[counts.sort_values(ascending=False, kind="stable").index]


CHANGED = Shares(title="Changed", names="link", whole="compared", left=Side("fell", "Fell"), right=Side("rose", "Rose"))
STATED = Shares(
    title="Against observations",
    names="link",
    whole="observed",
    left=Side("understated", "Understated"),
    right=Side("overstated", "Overstated"),
)
SIGNIFICANT = Shares(
    title="Significant", names="link", whole="tested", right=Side("significant", "Significant"), red=False
)
STARTS = Shares(
    title="Where changes start", names="label", whole="sites", right=Side("changed", "Its own rule changed")
)


def _rows_figure(names: list[str], width: str) -> tuple[Figure, Axes]:
    labels = [textwrap.fill(name, 50 if width == "double" else 26, max_lines=2, placeholder="…") for name in names]
    pitch = 0.28 if any("\n" in label for label in labels) else 0.2
    figure = new_figure(width, (0.85 + pitch * len(names)) / inches(width))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), labels)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=LIGHT.muted, linewidth=0.6)
    axes.grid(axis="x", linewidth=0.5)
    axes.set_axisbelow(True)
    return figure, axes


def _margin(axes: Axes, title: str, texts: list[str]) -> None:
    """A column of text to the right of the rows."""
    margin = axes.secondary_yaxis("right")
    margin.set_ticks(range(len(texts)), texts)
    margin.tick_params(length=0, labelcolor=LIGHT.muted)
    margin.spines["right"].set_visible(False)
    axes.annotate(title, (1, 1), (4, 3), "axes fraction", "offset points", color=LIGHT.muted)


@styled()
def shares_figure(table: pd.DataFrame, shares: Shares, width: str = "double") -> Figure:
    rows = shares.rows(table).head(MOST_BARS)
    figure, axes = _rows_figure(rows[shares.names].tolist(), width)
    for sign, side in shares.sides.items():
        lengths = sign * rows[side.column] / rows[shares.whole]
        bars = axes.barh(range(len(rows)), lengths, 0.68, color=shares.colour(sign, LIGHT), label=side.label)
        axes.bar_label(bars, [f"{count:,}" if count else "" for count in rows[side.column]], padding=2)
    _margin(axes, "Sites", [f"{count:,}" for count in rows[shares.whole]])
    reach = 1.1 if width == "double" else 1.35
    axes.set_xticks(np.arange(-1 if shares.left else 0, 1.01, 0.25 if width == "double" else 1 if shares.left else 0.5))
    axes.set(xlim=(-reach if shares.left else 0, reach), xlabel="Share of sites")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{abs(share):.0%}"))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0, handlelength=1, columnspacing=1)
    return figure


def spread_names(spread: pd.DataFrame) -> list[str]:
    return [f"{label}, {run}" for label, run in zip(spread["label"], spread["run"], strict=True)]


@styled()
def spread_figure(spread: pd.DataFrame, width: str = "double") -> Figure:
    spread = spread.head(MOST_BARS)
    figure, axes = _rows_figure(spread_names(spread), width)
    for place, row in enumerate(spread.to_dict("records")):
        colour = run_colour(row["run"], place)
        axes.plot([row["p05"], row["p95"]], [place, place], color=colour)
        axes.barh(place, row["p75"] - row["p25"], 0.6, row["p25"], color=colour, alpha=0.55)
        axes.plot([row["median"]] * 2, [place - 0.3, place + 0.3], color=LIGHT.ink, solid_capstyle="butt")
    _margin(axes, "Improvable", [f"{row.improvable:,} of {row.sites:,}" for row in spread.itertuples()])
    axes.use_sticky_edges = False
    axes.set_xlabel("Missing information (nats)")
    return figure
