"""One link's transfer entropy against its lag, in each run."""

from collections.abc import Mapping

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from infocore.figures.palette import LIGHT, run_colour
from infocore.figures.style import BAND_ALPHA, fitted, new_figure, run_line, run_marker, styled, top_legend
from infocore.timeaxis import duration

INFORMATION_AXIS = "Transfer entropy (nats)"


def lag_axis(curves: xr.Dataset, step: float | None) -> tuple[NDArray[np.float64], str]:
    """The lags in the unit of time that suits a step of `step` seconds, and the axis's title."""
    amount, unit = duration(1, step).split()
    return curves["lag"].values * float(amount), f"Lag ({unit.removesuffix('s')}s)"


def chance_level(curves: xr.Dataset) -> NDArray[np.float64]:
    """At each lag, the highest of the runs' levels that chance would reach."""
    return np.fmax.reduce(curves["threshold"].transpose("run", "lag").values)


@styled()
def lag_figure(
    curves: xr.Dataset, title: str, step: float | None, run_labels: Mapping[str, str], width: str = "single"
) -> Figure:
    figure = new_figure(width, aspect=0.78 if width == "single" else 0.4)
    axes = figure.subplots()
    lags, lag_title = lag_axis(curves, step)
    lines = []
    for run, curve in ((str(run), curves.sel(run=run)) for run in curves["run"].values):
        if curve["information"].notnull().any():
            axes.fill_between(lags, curve["low"], curve["high"], color=run_colour(run), alpha=BAND_ALPHA, lw=0)
            lines += axes.plot(
                lags, curve["information"], marker=run_marker(run), label=run_labels[run], **run_line(run)
            )
    if np.isfinite(chance := chance_level(curves)).any():
        lines += axes.plot(lags, chance, color=LIGHT.muted, lw=0.8, label="chance")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=lag_title, ylabel=INFORMATION_AXIS)
    axes.set_title(fitted(title, width))
    top_legend(figure, {str(line.get_label()): line for line in lines})
    return figure
