"""A variable's rule before and after, the range of each change, and what two sources share."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from infocore.figures.display import Link, link_name
from infocore.figures.lags import INFORMATION_AXIS
from infocore.figures.palette import LIGHT, run_colour
from infocore.figures.style import BAND_ALPHA, inches, new_figure, run_line, styled

_MARKERS = {"before": "s", "after": "o", "observed": "^"}


def axis_title(values: xr.DataArray) -> str:
    return f"{values.attrs['long_name']} ({values.attrs['units'] or ''})".removesuffix(" ()")


def rule_band(rule: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The band of the difference, laid around the rule after."""
    before = rule["value"].sel(run="before").values
    return before + rule["low"].values, before + rule["high"].values


@styled()
def rule_figure(rule: xr.Dataset, run_labels: Mapping[str, str], width: str = "single") -> Figure:
    figure = new_figure(width, aspect=0.72 if width == "single" else 0.4)
    axes = figure.subplots()
    axes.fill_between(rule["input"], *rule_band(rule), color=run_colour("after"), alpha=BAND_ALPHA, lw=0)
    runs = [str(run) for run in rule["run"].values]
    lines = [axes.plot(rule["input"], rule["value"].sel(run=run), marker="o", **run_line(run))[0] for run in runs]
    axes.set(xlabel=textwrap.fill(axis_title(rule["input"]), 55), ylabel=textwrap.fill(axis_title(rule["value"]), 38))
    axes.legend(lines, [run_labels[run] for run in runs])
    return figure


def dots_by_part(axes: Axes, result: xr.Dataset, names: Sequence[str], run_labels: Mapping[str, str]) -> None:
    """Each run's `information` in each part, with its interval."""
    runs, places, dots = [str(run) for run in result["run"].values], np.arange(len(names)), []
    axes.axhline(0, color=LIGHT.grid, lw=0.8)
    for index, run in enumerate(runs):
        row, x = result.sel(run=run), places + 0.16 * (index - (len(runs) - 1) / 2)
        axes.vlines(x, row["low"], row["high"], color=run_colour(run), lw=1)
        dots += axes.plot(x, row["information"], _MARKERS[run], color=run_colour(run), ms=4)
    stride = -(-len(names) // int(1.3 * axes.figure.bbox.width / axes.figure.dpi + 1))
    axes.set_xticks(places[::stride], names[::stride])
    axes.set(xlim=(-0.5, len(names) - 0.5), ylabel=INFORMATION_AXIS)
    axes.figure.legend(dots, [run_labels[run] for run in runs], loc="outside upper right", ncols=len(runs))


@styled()
def shared_figure(
    shared: xr.Dataset, labels: Mapping[str, str], run_labels: Mapping[str, str], width: str = "single"
) -> Figure:
    figure = new_figure(width, aspect=0.66 if width == "single" else 0.36)
    axes = figure.subplots()
    unique = [f"Unique to {labels[shared.attrs[end]]}" for end in ("first", "second")]
    names = [
        textwrap.fill(name, 11 if width == "single" else 22, break_long_words=False)
        for name in ("Redundant", *unique, "Synergistic", "Total")
    ]
    dots_by_part(axes, shared, names, run_labels)
    axes.tick_params("x", labelsize=6.5)
    axes.set_xlabel(f"Part of the transfer to {labels[shared.attrs['target']]}", wrap=True)
    return figure


@styled()
def choices_figure(choices: xr.Dataset, links: Sequence[Link], width: str = "double") -> Figure:
    """The change of each of `links` under each choice, over the spread of equally good runs."""
    row_height = 0.2 if width == "double" else 0.3
    figure = new_figure(width, aspect=(0.7 + row_height * len(links)) / inches(width))
    axes = figure.subplots()
    axes.axvline(0, color=LIGHT.muted, lw=0.6)
    for y, link in enumerate(links):
        row = choices.sel(source=link[0], target=link[1])
        colour = LIGHT.reds[2] if row["robust"] else LIGHT.muted
        axes.hlines(y, -row["spread"], row["spread"], color=LIGHT.grid, lw=9, zorder=0)
        axes.plot(row["changes"], np.full(row["changes"].size, y), "o-", color=colour, ms=2.2, lw=0.6)
        axes.plot(row["change"], y, "D", color=colour, mec=LIGHT.paper, mew=0.5, ms=5)
    names = [link_name(choices, link).replace(" → ", " → " if width == "double" else "\n→ ") for link in links]
    axes.set_yticks(range(len(links)), names)
    axes.set_ylim(len(links) - 0.4, -0.6)
    badges = axes.secondary_yaxis("right")
    badges.set_yticks(range(len(links)), ["robust" if choices["robust"].loc[link] else "" for link in links])
    badges.tick_params(length=0, labelcolor=LIGHT.reds[-1])
    badges.spines["right"].set_visible(False)
    _change_axis(axes, choices)
    return figure


def _change_axis(axes: Axes, choices: xr.Dataset) -> None:
    """An unbinned estimator can read many times higher than the bins, and would squeeze all else into a point."""
    title, usual = "Change (nats)", float(abs(choices["change"]).fillna(0).max())
    if abs(choices["changes"]).max() > 4 * usual > 0:
        linear = 10.0 ** np.round(np.log10(usual))
        axes.set_xscale("symlog", linthresh=linear, linscale=1.5)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}".replace("-", "−")))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.autoscale(axis="x")
        title += f",\nlogarithmic beyond ±{linear:g}"
    axes.set_xlabel(title)
