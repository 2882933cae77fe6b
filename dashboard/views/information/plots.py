"""Plots of the curves of missing information, one of which can be brushed."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import xarray as xr
from bokeh.events import SelectionGeometry
from bokeh.models import BoxSelectTool, Range1d

from dashboard.views.curves import Curve, CurvePlot, plain_text, run_curve
from infocore import timeaxis
from infocore.analyses.missing_curves import period_between
from infocore.figures.display import shortened
from infocore.figures.missing_curves import CATEGORIES, point_labels
from infocore.figures.palette import RUN_COLOURS, Theme
from infocore.figures.ticks import time_ticks
from infocore.kernels import Floats

_MOST_LETTERS = 52  # of labels that fit side by side
_SHIFT = 0.16  # between the runs at one category


def run_curves(values: xr.Dataset, theme: Theme) -> list[Curve]:
    """What the compared runs miss. Against training size: what they and the benchmark capture."""
    rows = {run: values.sel(run=run) for run in RUN_COLOURS if run in values["run"]}
    training, curves = values.attrs["dimension"] == "size", []
    for run, row in rows.items():
        band = None if training else (row["low"].values, row["high"].values)
        y = row["captured" if training else "missing"].values
        curves.append(run_curve(run, row["run_label"].item(), y, band))
    for name, colour, dashes in (
        (("in_sample", theme.muted, (1, 2)), ("out_of_sample", theme.ink, ())) if training else ()
    ):
        y, low, high = (values[f"{name}{end}"].values for end in ("", "_low", "_high"))
        curves.append(Curve(name=name.replace("_", " "), colour=colour, dashes=dashes, y=y, band=(low, high)))
    return curves


class LabelledPlot(CurvePlot):
    """Evenly spaced points, each with its label. Categories get whiskers, since nothing lies between them."""

    def __init__(self, name: str, y_title: str) -> None:
        super().__init__(name, y_title)
        self._range = self._plot.x_range = Range1d(start=0, end=1)
        self._joins = self._plot.renderers[:2]
        self._whiskers = self._plot.segment(
            "x", "low", "x", "high", color="colour", line_width=1.5, source=self._points
        )

    def draw(self, values: xr.Dataset, curves: list[Curve], time: xr.DataArray) -> None:
        along = values[values.attrs["dimension"]]
        x, ticks, ends = self._places(along, time)
        apart = along.name in CATEGORIES
        self.show(x, shortened(along.attrs["long_name"], 44), curves)
        if apart:
            self._repaint.rows(self._points, _side_by_side(x, curves))
        self._whiskers.visible = apart
        for renderer in self._joins:
            renderer.visible = not apart
        self._ticker.ticks = list(ticks)
        widest = np.mean(sorted(map(len, ticks.values()))[-2:])
        slant = 0.5 if len(ticks) * widest > _MOST_LETTERS else 0
        self._plot.xaxis.update(
            major_label_overrides={at: plain_text(text) for at, text in ticks.items()}, major_label_orientation=slant
        )
        self._range.update(start=ends[0], end=ends[1])

    def _places(self, along: xr.DataArray, time: xr.DataArray) -> tuple[Floats, Mapping[int, str], tuple[float, float]]:
        """Where the points lie, the ticks with their labels, and the ends of the axis."""
        if along.name == "percentile":
            return along.values, {tick: f"{tick}%" for tick in range(0, 101, 25)}, (-2, 107)
        return np.arange(along.size, dtype=float), dict(enumerate(point_labels(along))), (-0.5, along.size - 0.5)


class TimePlot(LabelledPlot):
    """Its axis counts steps, so that it serves any calendar. A drag across it gives `choose` a period."""

    def __init__(self, name: str, y_title: str, choose: Callable[[str], None]) -> None:
        super().__init__(name, y_title)
        self._choose = choose
        self._time: xr.DataArray | None = None
        brush = BoxSelectTool(dimensions="width", renderers=[])
        self._plot.name = f"{name} plot"
        self._plot.add_tools(brush)
        self._plot.toolbar.active_drag = brush
        self._plot.on_event(SelectionGeometry, self._brushed)

    def clear(self) -> None:
        super().clear()
        self._time = None

    def _places(self, along: xr.DataArray, time: xr.DataArray) -> tuple[Floats, Mapping[int, str], tuple[float, float]]:
        self._time = time
        first, last = (
            int(np.flatnonzero(timeaxis.in_period(time, along["period"].values[end]))[end]) for end in (0, -1)
        )
        return time.to_index().get_indexer(along.to_index()).astype(float), time_ticks(time, first, last), (first, last)

    def _brushed(self, event: Any) -> None:
        if event.final and self._time is not None:
            shown = np.array([self._range.start, self._range.end], float)
            ends = np.clip([event.geometry["x0"], event.geometry["x1"]], shown[0], shown[1])
            first, last = sorted(round(end) for end in ends)
            if first < last:
                self._choose(period_between(self._time, first, last))


def _side_by_side(x: Floats, curves: list[Curve]) -> list[dict[str, Any]]:
    return [
        {"x": place + _SHIFT * (at - (len(curves) - 1) / 2), "y": y, "low": low, "high": high}
        | {"colour": curve.colour, "marker": curve.marker, "name": curve.name}
        for at, curve in enumerate(curves)
        if curve.band
        for place, y, low, high in zip(x, curve.y, *curve.band, strict=True)
    ]
