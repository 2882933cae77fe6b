"""The look of exported figures.

Draw inside `styled`, as a decorator or a `with` block, and never through pyplot:

    @styled()
    def skill_figure(result, width="single"):
        figure = new_figure(width, aspect=0.7)
        figure.subplots().plot(x, y, **run_line("after"))
        return figure
"""

import textwrap
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from infocore.errors import unknown
from infocore.figures.palette import FURTHER_COLOURS, LIGHT, RUN_COLOURS, RUN_DASHES, RUN_MARKERS, run_colour

WIDTHS = {"single": 89 / 25.4, "double": 183 / 25.4}  # journal columns, in inches
FONT = "DejaVu Sans"  # comes with matplotlib, so figures are the same on every machine
FONT_SIZE = 7.5
BAND_ALPHA = 0.16
_LETTERS = {"single": 44, "double": 100}  # of a title

_RC: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": [FONT, "Verdana", "Arial"],
    "font.size": FONT_SIZE,
    "text.color": LIGHT.ink,
    "text.parse_math": False,  # a name with dollar signs stays text
    "text.usetex": False,
    "axes.prop_cycle": cycler(color=[*RUN_COLOURS.values(), *FURTHER_COLOURS]),
    "axes.edgecolor": LIGHT.muted,
    "axes.labelcolor": LIGHT.ink,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": FONT_SIZE + 0.5,
    "axes.titlelocation": "left",
    "grid.color": LIGHT.grid,
    "lines.linewidth": 1.2,
    "lines.markersize": 3,
    "legend.frameon": False,
    "legend.fontsize": FONT_SIZE - 0.5,
    **{f"{axis}tick.color": LIGHT.muted for axis in "xy"},
    **{f"{axis}tick.labelcolor": LIGHT.ink for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    "svg.fonttype": "none",
    "svg.hashsalt": "infocore",
    "pdf.fonttype": 42,
}
# matplotlib's settings and fonts are global, so one thread draws at a time.
_drawing = threading.RLock()


@contextmanager
def styled() -> Iterator[None]:
    with _drawing, matplotlib.rc_context(_RC):
        yield


def inches(width: str) -> float:
    if width not in WIDTHS:
        raise unknown("figure width", width, WIDTHS)
    return WIDTHS[width]


def new_figure(width: str = "single", aspect: float = 0.7) -> Figure:
    """An empty figure of one or two columns, `aspect` times as high as it is wide."""
    return Figure(figsize=(inches(width), inches(width) * aspect), layout="constrained")


def fitted(text: str, room: str | int) -> str:
    """`text` on lines of so many letters, or on those of a title in a figure of that width."""
    return textwrap.fill(text, _LETTERS[room] if isinstance(room, str) else room, max_lines=4, placeholder="…")


def top_legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    """A legend above the axes, where it hides nothing, in as many columns as fit."""
    columns = int(15 * figure.get_figwidth() / (np.mean([len(label) for label in handles]) + 6))
    options: dict[str, Any] = {"columnspacing": 1.2, "handletextpad": 0.5, "ncols": max(columns, 1)}
    figure.legend(list(handles.values()), list(handles), loc="outside upper right", **options)


def run_line(run: str, position: int = 0) -> dict[str, Any]:
    """The arguments of `plot` that give a run its colour and dashes."""
    dashes = RUN_DASHES.get(run, (6, 2, 1, 2))
    return {"color": run_colour(run, position), "linestyle": (0, dashes) if dashes else "-"}


def date_ticks(axis: Axis, most: int) -> None:
    locator = AutoDateLocator(minticks=2, maxticks=most)
    axis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))


def run_marker(run: str) -> str:
    return {"square": "s", "circle": "o", "triangle": "^"}[RUN_MARKERS[run]]


def plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis with plain numbers. Its own labels need the math text that is turned off."""
    axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axis.set_minor_formatter(NullFormatter())
