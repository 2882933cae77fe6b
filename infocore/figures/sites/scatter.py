"""Sites as points: on a map, or by any two of their attributes and measures."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from infocore.figures.palette import FURTHER_COLOURS, LIGHT, RUN_COLOURS, Theme, shade
from infocore.figures.style import inches, new_figure, styled

MOST_TICKS = 20
OTHER, ABSENT = "other", "no value"
_KINDS = (*RUN_COLOURS.values(), *FURTHER_COLOURS[:3])
_SHAPES = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D", "inverted_triangle": "v", "plus": "P"}


class Scatter(NamedTuple):
    x: str
    y: str
    colour: str | None = None
    is_map: bool = False


class Mark(NamedTuple):
    colour: str
    shape: str  # by its name in Bokeh


@dataclass(frozen=True)
class Colouring:
    marks: list[Mark]  # one for each site
    key: dict[str, Mark] = field(default_factory=dict)
    ramp: tuple[str, ...] = ()
    limits: tuple[float, float] = (0.0, 1.0)


def positions(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Where the sites lie along an axis and, if it is one of text, the words at 0, 1, 2 and so on."""
    if values.dtype.kind in "iuf":
        return values.to_numpy(float), []
    kinds = _commonest(values, MOST_TICKS)
    words = sorted(set(kinds.dropna()), key=lambda word: (word == OTHER, word))
    apart = np.random.default_rng(0).uniform(-0.22, 0.22, len(values))
    return kinds.map({word: place for place, word in enumerate(words)}).to_numpy(float) + apart, words


def _commonest(values: pd.Series, most: int) -> pd.Series:
    counts = values.value_counts()
    return values if len(counts) <= most else values.where(values.isin(counts.index[: most - 1]) | values.isna(), OTHER)


def colouring(values: pd.Series | None, count: int, theme: Theme) -> Colouring:
    """Text gets a colour and a shape for each kind. Numbers get a ramp, which is red above zero if it spans zero."""
    if values is None or values.isna().all():
        return Colouring([Mark(theme.accent, "circle")] * count)
    absent = Mark(theme.quiet, "x")
    key = {ABSENT: absent} if values.isna().any() else {}
    if values.dtype.kind not in "iuf":
        kinds = _commonest(values, len(_KINDS))
        key = dict(zip(kinds.value_counts().index, map(Mark, _KINDS, _SHAPES), strict=False)) | key
        return Colouring([key.get(kind, absent) for kind in kinds], key)
    low, high = float(values.min()), float(values.max())
    ramp = theme.blues
    if low < 0 < high:
        ramp, high = (*theme.blues[::-1], theme.grid, *theme.reds), max(high, -low)
        low = -high
    high = high if high > low else low + 1
    marks = [absent if np.isnan(v) else Mark(shade(ramp, (v - low) / (high - low)), "circle") for v in values]
    return Colouring(marks, key, ramp, (low, high))


def map_aspect(north: np.ndarray) -> float:
    """How much longer a unit of the northward coordinate is than one of the eastward, which differs for degrees."""
    if not np.isfinite(north).any() or np.nanmax(np.abs(north)) > 90:
        return 1.0
    return float(1 / max(np.cos(np.radians(np.nanmin(north) + np.nanmax(north)) / 2), 0.2))


@styled()
def scatter_figure(
    sites: pd.DataFrame, scatters: Sequence[Scatter], title: Callable[[str], str], width: str = "double"
) -> Figure:
    """A panel for each of the `scatters`, which have one colour and one y among them."""
    first, columns = scatters[0], min(len(scatters), 3 if width == "double" else 1)
    rows = -(-len(scatters) // columns)
    worded = any(sites[scatter.x].dtype.kind not in "iuf" for scatter in scatters)
    height = 2.1 if len(scatters) > 1 else 3.9 if width == "double" else 3.2
    figure = new_figure(width, rows * (height + 0.7 * worded) / inches(width))
    panels = figure.subplots(rows, columns, squeeze=False, sharey=True).ravel()
    colours = colouring(sites[first.colour] if first.colour else None, len(sites), LIGHT)
    for place, axes in enumerate(panels):
        if place >= len(scatters):
            axes.remove()
            continue
        _draw(axes, sites, scatters[place], colours.marks)
        axes.set_xlabel(textwrap.fill(title(scatters[place].x), 36 if len(scatters) > 1 else 50))
        axes.set_ylabel(textwrap.fill(title(first.y), 32) if place % columns == 0 else "")
    name = title(first.colour) if first.colour else ""
    if colours.ramp:
        scale = ScalarMappable(Normalize(*colours.limits), LinearSegmentedColormap.from_list("ramp", colours.ramp))
        figure.colorbar(scale, ax=figure.axes, label=textwrap.fill(name, 45), aspect=30).outline.set_visible(False)
    if colours.key:
        handles = [
            Line2D([], [], ls="", ms=4, marker=_SHAPES.get(m.shape, "x"), color=m.colour) for m in colours.key.values()
        ]
        words = [textwrap.shorten(word, 40, placeholder="…") for word in colours.key]
        legend = {"title": None if colours.ramp else name, "ncols": 4 if width == "double" else 2}
        figure.legend(handles, words, loc="outside lower center", **legend)
    return figure


def _draw(axes: Axes, sites: pd.DataFrame, scatter: Scatter, marks: list[Mark]) -> None:
    (x, x_words), (y, y_words) = positions(sites[scatter.x]), positions(sites[scatter.y])
    colours, shapes = np.array(marks).T
    for shape in dict.fromkeys(shapes):
        own = shapes == shape
        edge = {"edgecolors": LIGHT.muted, "linewidths": 0.25} if shape in _SHAPES else {"linewidths": 0.8}
        axes.scatter(x[own], y[own], 18 if len(x) < 200 else 9, colours[own], marker=_SHAPES.get(shape, "x"), **edge)
    if x_words:
        axes.set_xticks(range(len(x_words)), map(short, x_words), rotation=35, ha="right", rotation_mode="anchor")
    if y_words:
        axes.set_yticks(range(len(y_words)), map(short, y_words))
    if scatter.is_map:
        axes.set_aspect(map_aspect(y), adjustable="datalim")


def short(word: str) -> str:
    return word if len(word) <= 24 else f"{word[:23]}…"
