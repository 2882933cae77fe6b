"""A small plot of curves with bands, which changes in place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, FixedTicker, HoverTool, NumeralTickFormatter, Span
from bokeh.plotting import figure
from numpy.typing import NDArray

from dashboard.views.parts import FONT
from infocore.figures.palette import Theme
from infocore.figures.style import BAND_ALPHA

_MOST_TICKS = 8


@dataclass(frozen=True, kw_only=True)
class Curve:
    name: str
    colour: str
    dashes: tuple[int, ...] = ()
    y: NDArray[np.float64]
    band: tuple[NDArray[np.float64], NDArray[np.float64]] | None = None  # a curve without one is a guide


def bare_figure(**options: Any) -> figure:
    """A Bokeh figure with no tools and no background of its own."""
    plot = figure(tools="", toolbar_location=None, sizing_mode="stretch_both", **options)
    plot.update(background_fill_alpha=0, border_fill_alpha=0, outline_line_alpha=0, context_menu=None)
    return plot


class CurvePlot:
    def __init__(self, name: str, y_title: str, log: bool = False) -> None:
        self._lines = ColumnDataSource(_no_lines(), name=name, syncable=False)
        self._points = ColumnDataSource(_no_points(), syncable=False)
        self._zero = Span(location=0, dimension="width", line_width=1, level="underlay")
        self._ticker = FixedTicker(ticks=[])
        plot = self._plot = bare_figure(
            x_axis_type="log" if log else "linear", min_border=4, min_border_left=46
        )
        plot.patches(
            "band_x",
            "band_y",
            fill_color="colour",
            fill_alpha=BAND_ALPHA,
            line_color=None,
            source=self._lines,
        )
        plot.multi_line("x", "y", color="colour", line_dash="dashes", line_width="width", source=self._lines)
        dots = plot.scatter("x", "y", color="colour", size=5, source=self._points)
        plot.add_tools(
            HoverTool(renderers=[dots], tooltips="@name: @y{0.000} nats (@low{0.000} to @high{0.000})")
        )
        plot.add_layout(self._zero)
        plot.xaxis.update(ticker=self._ticker, formatter=NumeralTickFormatter(format="0,0.[00]"))
        plot.yaxis.axis_label = y_title
        plot.yaxis.ticker.desired_num_ticks = 4
        plot.xgrid.visible = False
        for axis in plot.axis:
            axis.update(minor_tick_line_alpha=0, major_tick_in=0, major_tick_out=3, axis_label_standoff=3)
            axis.update(axis_label_text_font_style="normal", axis_label_text_font_size="11px")
            axis.update(
                axis_label_text_font=FONT, major_label_text_font=FONT, major_label_text_font_size="10.5px"
            )
        self.pane = pn.pane.Bokeh(plot, sizing_mode="stretch_both", min_height=110, margin=0)

    def set_theme(self, theme: Theme) -> None:
        for axis in self._plot.axis:
            axis.update(axis_line_color=theme.quiet, major_tick_line_color=theme.quiet)
            axis.update(axis_label_text_color=theme.muted, major_label_text_color=theme.muted)
        self._plot.ygrid.update(grid_line_color=theme.grid, grid_line_alpha=0.7)
        self._zero.line_color = theme.quiet

    def show(self, x: NDArray[np.float64], x_title: str, curves: Sequence[Curve]) -> None:
        lines, points = _no_lines(), _no_points()
        for curve in curves:
            low, high = curve.band or (curve.y, curve.y)
            sure = np.isfinite(low + high)
            row = {"x": x, "y": curve.y, "colour": curve.colour, "width": 2 if curve.band else 1}
            row |= {"band_x": np.r_[x[sure], x[sure][::-1]], "band_y": np.r_[low[sure], high[sure][::-1]]}
            row["dashes"] = dash_pattern(curve.dashes)
            for key, value in row.items():
                lines[key].append(value)
            if curve.band:
                columns = (x, curve.y, low, high, [curve.colour] * x.size, [curve.name] * x.size)
                for key, values in zip(points, columns, strict=True):
                    points[key].extend(values)
        self._lines.data, self._points.data = lines, points
        self._ticker.ticks = x[:: -(-x.size // _MOST_TICKS)].tolist()
        self._plot.xaxis.axis_label = x_title

    def clear(self) -> None:
        self._lines.data, self._points.data = _no_lines(), _no_points()


def dash_pattern(dashes: tuple[int, ...]) -> list[int]:
    return [round(1.5 * length) for length in dashes]


def _no_lines() -> dict[str, list[Any]]:
    return {key: [] for key in ("x", "y", "band_x", "band_y", "colour", "dashes", "width")}


def _no_points() -> dict[str, list[Any]]:
    return {key: [] for key in ("x", "y", "low", "high", "colour", "name")}
