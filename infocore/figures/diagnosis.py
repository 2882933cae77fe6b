"""A variable's rule before and after, the range of each change, and what two sources share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullLocator

from infocore.figures.display import Link, labels, shortened
from infocore.figures.lags import INFORMATION_AXIS
from infocore.figures.palette import LIGHT, run_colour
from infocore.figures.style import BAND_ALPHA, fitted, inches, new_figure, run_line, run_marker, styled, top_legend

_NOTE: dict[str, Any] = {"color": LIGHT.muted, "ha": "center", "va": "center"}
_TALLEST = 8.6  # inches; with its caption, a figure fits a journal's page


def axis_title(values: xr.DataArray) -> str:
    return f"{values.attrs['long_name']} ({values.attrs['units'] or ''})".removesuffix(" ()")


def rule_band(rule: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The band of the difference, laid around the rule after."""
    before = rule["value"].sel(run="before").values
    return before + rule["low"].values, before + rule["high"].values


@styled()
def rule_figure(rule: xr.Dataset, run_labels: Mapping[str, str], width: str = "single") -> Figure:
    figure = new_figure(width, aspect=0.8 if width == "single" else 0.4)
    axes = figure.subplots()
    axes.fill_between(rule["input"], *rule_band(rule), color=run_colour("after"), alpha=BAND_ALPHA, lw=0)
    runs = [str(run) for run in rule["run"].values]
    lines = [
        axes.plot(rule["input"], rule["value"].sel(run=run), marker=run_marker(run), **run_line(run))[0] for run in runs
    ]
    axes.set(xlabel=fitted(axis_title(rule["input"]), width), ylabel=fitted(axis_title(rule["value"]), 34))
    top_legend(figure, {run_labels[run]: line for run, line in zip(runs, lines, strict=True)})
    return figure


def dots_by_part(
    result: xr.Dataset, names: Sequence[str], run_labels: Mapping[str, str], title: str, width: str
) -> Figure:
    """Each run's `information` with its interval, in a row for each part, so that long names have room."""
    runs, places, dots = [str(run) for run in result["run"].values], np.arange(len(names)), {}
    row_height = max(0.34, 0.05 + 0.135 * max(name.count("\n") + 1 for name in names))
    height = min(1.05 + row_height * len(names), _TALLEST)
    figure = new_figure(width, height / inches(width))
    axes = figure.subplots()
    axes.axvline(0, color=LIGHT.quiet, lw=0.6)
    for index, run in enumerate(runs):
        row, y = result.sel(run=run), places + 0.22 * (index - (len(runs) - 1) / 2)
        axes.hlines(y, row["low"], row["high"], color=run_colour(run), lw=1)
        (dots[run_labels[run]],) = axes.plot(row["information"], y, run_marker(run), color=run_colour(run), ms=4)
    for place in places[result["information"].isnull().all("run").values]:
        axes.text(0.5, place, "too few steps", transform=axes.get_yaxis_transform(), **_NOTE)
    stride = int(np.ceil(row_height * len(names) / (height - 1)))
    axes.set_yticks(places[::stride], names[::stride])
    axes.locator_params("x", nbins=4 if width == "single" else 8)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=INFORMATION_AXIS)
    axes.set_title(fitted(title, 30 if width == "single" else 80))
    top_legend(figure, dots)
    return figure


@styled()
def shared_figure(
    shared: xr.Dataset, labels: Mapping[str, str], run_labels: Mapping[str, str], width: str = "single"
) -> Figure:
    letters = 24 if width == "single" else 40
    unique = [f"Unique to {shortened(labels[shared.attrs[end]], letters)}" for end in ("first", "second")]
    names = [fitted(name, letters) for name in ("Redundant", *unique, "Synergistic", "Total")]
    return dots_by_part(shared, names, run_labels, f"Transfer to {labels[shared.attrs['target']]}", width)


@styled()
def choices_figure(choices: xr.Dataset, links: Sequence[Link], width: str = "double") -> Figure:
    """The change of each of `links` under each choice, over the spread of equally good runs."""
    row_height = 0.2 if width == "double" else 0.3
    figure = new_figure(width, aspect=(1.0 + row_height * len(links)) / inches(width))
    axes = figure.subplots()
    axes.axvline(0, color=LIGHT.muted, lw=0.6)
    for y, link in enumerate(links):
        row = choices.sel(source=link[0], target=link[1])
        colour = LIGHT.reds[2] if row["robust"] else LIGHT.muted
        axes.hlines(y, -row["spread"], row["spread"], color=LIGHT.grid, lw=9, zorder=0)
        axes.plot(row["changes"], np.full(row["changes"].size, y), "o-", color=colour, ms=2.2, lw=0.6)
        axes.plot(row["change"], y, "D", color=colour, mec=LIGHT.paper, mew=0.5, ms=5)
    short = {name: shortened(label, 30 if width == "double" else 24) for name, label in labels(choices).items()}
    names = [(" → " if width == "double" else "\n→ ").join(map(short.__getitem__, link)) for link in links]
    axes.set_yticks(range(len(links)), names)
    axes.set_ylim(len(links) - 0.4, -0.6)
    badges = axes.secondary_yaxis("right")
    badges.set_yticks(range(len(links)), ["robust" if choices["robust"].loc[link] else "" for link in links])
    badges.tick_params(length=0, labelcolor=LIGHT.reds[2])
    badges.spines["right"].set_visible(False)
    _change_axis(axes, choices)
    key: dict[str, Any] = {
        "As set": Line2D([], [], color=LIGHT.muted, marker="D", ms=4, lw=0),
        "Other choices": Line2D([], [], color=LIGHT.muted, marker="o", ms=2.2, lw=0.6),
    }
    top_legend(figure, key | ({"Equally good runs": Patch(color=LIGHT.grid)} if choices["spread"].count() else {}))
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
