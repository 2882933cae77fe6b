"""A small plot of curves with bands, which changes in place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import panel as pn
from bokeh.models import BasicTicker, FixedTicker, HoverTool, NumeralTickFormatter
from bokeh.models.annotations.geometry import Span
from bokeh.plotting import figure
from bokeh.themes import Theme as BokehTheme
from numpy.typing import NDArray

from dashboard.views.legend import legend, line_item
from dashboard.views.parts import FONT
from dashboard.views.plots import Repaint, bare_figure, empty_source, tooltip
from infocore.figures.palette import RUN_COLOURS, RUN_DASHES, RUN_MARKERS, Theme
from infocore.figures.style import BAND_ALPHA
from infocore.markup import Html

_MOST_TICKS = 8
_AXIS = {
    **{f"{text}_text_font": FONT for text in ("axis_label", "major_label")},
    **{f"{text}_text_font_size": "11px" for text in ("axis_label", "major_label")},
    "axis_label_text_font_style": "normal",
    "axis_label_standoff": 2,
    "major_label_standoff": 3,
    "major_tick_in": 0,
    "major_tick_out": 3,
    "minor_tick_line_alpha": 0,
}
# The page restyles every axis, too large for these plots, unless the document has a theme for axes.
AXIS_THEME = BokehTheme(json={"attrs": {"Axis": _AXIS}})


@dataclass(frozen=True, kw_only=True)
class Curve:
    name: str
    colour: str
    dashes: tuple[int, ...] = ()
    marker: str = "circle"
    y: NDArray[np.float64]
    band: tuple[NDArray[np.float64], NDArray[np.float64]] | None = None  # a curve without one is a guide


class CurvePlot:
    def __init__(self, name: str, y_title: str, log: bool = False, in_nats: bool = True) -> None:
        """A plot that is not `in_nats` has round ticks, where the others have one at each point."""
        self._lines = empty_source("x", "y", "band_x", "band_y", "colour", "dashes", "width", name=name)
        self._points = empty_source("x", "y", "low", "high", "colour", "marker", "name")
        self._zero = Span(location=0, dimension="width", line_width=1, level="underlay")
        self._ticker = FixedTicker(ticks=[])
        plot = self._plot = bare_figure(x_axis_type="log" if log else "linear", min_border=4, min_border_left=46)
        plot.patches(
            "band_x",
            "band_y",
            fill_color="colour",
            fill_alpha=BAND_ALPHA,
            line_color=None,
            source=self._lines,
        )
        plot.multi_line("x", "y", color="colour", line_dash="dashes", line_width="width", source=self._lines)
        dots = plot.scatter("x", "y", color="colour", marker="marker", size=6, source=self._points)
        tip = "@name: @y{0.000} nats (@low{0.000} to @high{0.000})" if in_nats else "@name: @y at @x"
        plot.add_tools(HoverTool(renderers=[dots], tooltips=tooltip(tip)))
        plot.add_layout(self._zero)
        if in_nats:
            plot.xaxis.update(ticker=self._ticker, formatter=NumeralTickFormatter(format="0,0.[00]"))
        plot.yaxis.axis_label = y_title
        plot.yaxis.ticker = BasicTicker(desired_num_ticks=4)
        plot.xgrid.visible = False
        self._repaint = Repaint(plot)
        self.pane = pn.pane.Bokeh(plot, sizing_mode="stretch_both", min_height=110, margin=0)

    def set_theme(self, theme: Theme) -> None:
        theme_axes(self._plot, theme)
        self._zero.line_color = theme.quiet

    def show(self, x: NDArray[np.float64], x_title: str, curves: Sequence[Curve]) -> None:
        self._ticker.ticks = x[:: -(-x.size // _MOST_TICKS)].tolist()
        self._plot.xaxis.axis_label = plain_text(x_title)
        self._repaint.rows(self._lines, [_line(x, curve) for curve in curves])
        self._repaint.rows(self._points, [point for curve in curves for point in _points(x, curve)])

    def set_y_title(self, title: str) -> None:
        self._plot.yaxis.axis_label = plain_text(title)

    def clear(self) -> None:
        for source in (self._lines, self._points):
            self._repaint.rows(source, [])


def theme_axes(plot: figure, theme: Theme) -> None:
    for axis in plot.axis:
        axis.update(**_AXIS, axis_line_color=theme.quiet, major_tick_line_color=theme.quiet)
        axis.update(axis_label_text_color=theme.muted, major_label_text_color=theme.muted)
    for grid in plot.grid:
        grid.update(grid_line_color=theme.grid, grid_line_alpha=0.7)


def plain_text(title: str) -> str:
    """Bokeh reads what follows two dollar signs or a backslash as TeX. A space of no width keeps it text."""
    return title.replace("$", "$\u200b").replace("\\", "\\\u200b")


def run_curve(run: str, name: str, y: NDArray[np.float64], band: Any) -> Curve:
    return Curve(name=name, colour=RUN_COLOURS[run], dashes=RUN_DASHES[run], marker=RUN_MARKERS[run], y=y, band=band)


def curve_legend(curves: Sequence[Curve]) -> Html:
    return legend(
        *(
            line_item(
                curve.name,
                curve.colour,
                2 if curve.band else 1,
                tuple(dash_pattern(curve.dashes)),
                curve.marker if curve.band else "",
            )
            for curve in curves
        )
    )


def dash_pattern(dashes: tuple[int, ...]) -> list[int]:
    return [round(1.5 * length) for length in dashes]


def _line(x: NDArray[np.float64], curve: Curve) -> dict[str, Any]:
    low, high = curve.band or (curve.y, curve.y)
    sure = np.flatnonzero(np.isfinite(low + high))
    # Each stretch between gaps is an outline of its own, ended by NaN.
    stretches = np.split(sure, np.flatnonzero(np.diff(sure) > 1) + 1)
    band = {
        name: np.hstack([np.r_[out[at], back[at][::-1], np.nan] for at in stretches])[:-1]
        for name, out, back in (("band_x", x, x), ("band_y", low, high))
    }
    look = {"colour": curve.colour, "dashes": dash_pattern(curve.dashes), "width": 2 if curve.band else 1}
    return {"x": x, "y": curve.y, **band, **look}


def _points(x: NDArray[np.float64], curve: Curve) -> list[dict[str, Any]]:
    if curve.band is None:
        return []
    rows = zip(x, curve.y, *curve.band, strict=True)
    named = {"colour": curve.colour, "marker": curve.marker, "name": curve.name}
    return [dict(zip(("x", "y", "low", "high"), row, strict=True)) | named for row in rows]
