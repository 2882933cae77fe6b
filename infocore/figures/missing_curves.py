"""Curves of missing information, from any of the functions in `analyses.missing_curves`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from infocore.figures.display import shortened
from infocore.figures.palette import LIGHT
from infocore.figures.style import BAND_ALPHA, date_ticks, fitted, new_figure, run_line, styled

CATEGORIES = ("season", "left_out")
SEASONS = {"DJF": "Dec–Feb", "MAM": "Mar–May", "JJA": "Jun–Aug", "SON": "Sep–Nov"}


@styled()
def curves_figure(curves: Sequence[xr.Dataset], width: str = "double") -> Figure:
    """Each run's missing information along curves of one variable, three to a row if the figure is wide."""
    columns = min(len(curves), 3) if width == "double" else 1
    rows = -(-len(curves) // columns)
    figure = new_figure(width, 0.06 + 0.28 * rows if width == "double" else 0.15 + 0.4 * rows)
    for index, curve in enumerate(curves):
        axes = figure.add_subplot(rows, columns, index + 1)
        lines = _draw_curve(axes, curve)
        axes.set_ylabel("Missing (nats)")
    figure.suptitle(
        fitted(f"{curves[0].attrs['label']}, {curves[0].attrs['scored']}", width), x=0.01, ha="left", size="medium"
    )
    run_legend(figure, lines, curves[-1], width)
    return figure


@styled()
def training_figure(curve: xr.Dataset, width: str = "single") -> Figure:
    """The benchmark's information in and out of sample against training size, and each run's as a level."""
    figure = new_figure(width, 0.85 if width == "single" else 0.4)
    axes = figure.subplots()
    x = places(axes, curve["size"])
    for name, look in (
        ("in_sample", {"color": LIGHT.muted, "linestyle": ":"}),
        ("out_of_sample", {"color": LIGHT.ink}),
    ):
        values = (curve[f"{name}{end}"] for end in ("", "_low", "_high"))
        draw_band(axes, x, *values, label=f"Benchmark, {name.replace('_', ' ')}", marker="o", **look)
    for position, run in enumerate(curve["run"].values):
        line = curve.isel(run=position)
        axes.plot(x, line["captured"], label=line["run_label"].item(), **run_line(run, position))
    axes.set(title=fitted(curve.attrs["label"], width), xlabel="Training steps", ylabel="Information captured (nats)")
    figure.legend(
        axes.lines,
        [str(line.get_label()) for line in axes.lines],
        loc="outside lower center",
        ncols=2 if width == "single" else 4,
    )
    return figure


def _draw_curve(axes: Axes, curve: xr.Dataset) -> list[Any]:
    dimension = curve.attrs["dimension"]
    x = places(axes, curve[dimension])
    axes.axhline(0, color=LIGHT.muted, linewidth=0.5)
    axes.set_xlabel(fitted(curve[dimension].attrs["long_name"], 34))
    handles: list[Any] = []
    for position, run in enumerate(curve["run"].values):
        missing, low, high = (curve[name].values[position] for name in ("missing", "low", "high"))
        look: dict[str, Any] = run_line(run, position) | {"marker": "soD^v"[position % 5], "markersize": 2.2}
        if dimension in CATEGORIES:
            shift = 0.6 * ((position + 0.5) / curve.sizes["run"] - 0.5)
            look["linestyle"] = "none"
            handles.append(axes.errorbar(x + shift, missing, (missing - low, high - missing), elinewidth=0.7, **look))
        elif position < 2:
            handles.append(draw_band(axes, x, missing, low, high, **look))
        else:
            # More than two bands hide each other.
            handles.extend(axes.plot(x, missing, **look))
    return handles


def run_legend(figure: Figure, handles: Sequence[Any], curve: xr.Dataset, width: str) -> None:
    columns = 6 if width == "double" else 3
    figure.legend(handles, curve["run_label"].values, loc="outside lower center", ncols=columns)


def draw_band(axes: Axes, x: Any, values: Any, low: Any, high: Any, **look: Any) -> Any:
    axes.fill_between(x, low, high, color=look["color"], alpha=BAND_ALPHA, linewidth=0)
    return axes.plot(x, values, **look)[0]


def places(axes: Axes, along: xr.DataArray) -> Any:
    """Where the points of a curve lie on the horizontal axis, which is given its ticks."""
    values = along.values
    if along.name == "time" and values.dtype.kind == "M":
        date_ticks(axes.xaxis, 5)
        return values
    if along.name == "time":
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.ticklabel_format(axis="x", useOffset=False)
        return along.dt.decimal_year.values if values.dtype.kind == "O" else values
    if along.name == "percentile":
        axes.set_xlim(0, 100)
        return values
    # Sizes and memories grow by a constant factor, so even steps make a logarithmic axis that can hold zero.
    labels = point_labels(along)
    slant: dict[str, Any] = (
        {"rotation": 25, "ha": "right", "rotation_mode": "anchor"} if max(map(len, labels)) * len(labels) > 28 else {}
    )
    axes.set_xticks(np.arange(values.size), labels, **slant)
    return np.arange(values.size)


def point_labels(along: xr.DataArray) -> list[str]:
    texts = next((along[name].values for name in ("duration", "label") if name in along.coords), along.values)
    return [f"{text:,}" if along.name == "size" else shortened(SEASONS.get(text, str(text)), 22) for text in texts]
