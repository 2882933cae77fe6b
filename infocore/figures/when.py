"""A link in each part of the record, and step by step."""

import textwrap
from collections.abc import Mapping

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from infocore.figures.diagnosis import axis_title, dots_by_part
from infocore.figures.palette import LIGHT
from infocore.figures.style import new_figure, run_line, styled

_MOST_POINTS = 4000
_WINDOWS = 100  # of the running mean, in the span that is drawn
_REGIMES = {"low": "lower half", "high": "50 to 90%", "extreme": "top tenth"}
_TITLES = {"season": "Season", "window": "Window", "step": "Time step"}


@styled()
def parts_figure(
    parts: xr.Dataset, labels: Mapping[str, str], run_labels: Mapping[str, str], width: str = "single"
) -> Figure:
    figure = new_figure(width, aspect=0.72 if width == "single" else 0.36)
    axes = figure.subplots()
    kind, _, detail = (text.strip() for text in parts.attrs["by"].partition(":"))
    names = [_REGIMES.get(name, name.replace(" to ", "\nto ")) for name in map(str, parts["part"].values)]
    dots_by_part(axes, parts, names, run_labels)
    if kind == "window":
        axes.tick_params("x", labelsize=5.5)
    axes.set_xlabel(_TITLES.get(kind) or f"Regime of {labels.get(detail, detail)}")
    return figure


@styled()
def local_figure(local: xr.Dataset, run_labels: Mapping[str, str], width: str = "double") -> Figure:
    """The target's series above, and the link's local transfer entropy below, over the analysed span."""
    first, last = np.flatnonzero(local["local"].notnull().any("run"))[[0, -1]]
    merged = -(-(last + 1 - first) // _MOST_POINTS)
    span = local.isel(time=slice(first, last + 1))
    means = span.drop_vars("time").coarsen(time=merged, boundary="pad").mean()
    figure = new_figure(width, aspect=0.85 if width == "single" else 0.4)
    upper, lower = figure.subplots(2, sharex=True)
    x = _time_axis(lower, span["time"][::merged])
    lower.axhline(0, color=LIGHT.grid, lw=0.8)
    runs = [str(run) for run in local["run"].values]
    for run in runs:
        look = run_line(run) | {"lw": 0.6, "alpha": 0.85}
        upper.plot(x, means["series"].sel(run=run), **look)
        shares = means["local"].sel(run=run).to_series()
        lower.plot(x, shares, ".", color=look["color"], ms=1.6, mew=0, alpha=0.3)
        running = shares.rolling(max(x.size // _WINDOWS, 1), center=True, min_periods=1).mean()
        lower.plot(x, running.where(shares.notna()), zorder=3, **look | {"lw": 0.9, "alpha": 1})
    upper.set_ylabel(textwrap.fill(axis_title(local["series"]), 20))
    lower.set(
        ylabel="Local transfer\nentropy (nats)", xlabel="Time" + f" (means of {merged:,} steps)" * int(merged > 1)
    )
    lower.margins(x=0.01)
    figure.align_ylabels()
    figure.legend(upper.lines, [run_labels[run] for run in runs], loc="outside upper right", ncols=len(runs))
    return figure


def _time_axis(axes: Axes, time: xr.DataArray) -> np.ndarray:
    """The place of each step. Matplotlib knows no model calendar, so those dates are written out."""
    if time.dtype == object:
        ticks = np.linspace(0, time.size - 1, 7).astype(int)[1::2]
        axes.set_xticks(ticks, [str(moment).removesuffix(" 00:00:00") for moment in time.values[ticks]])
        return np.arange(time.size)
    if time.dtype.kind == "M":
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=8))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    return time.values
