"""Series of any length, to pan and zoom. The browser gets only the points that its pixels can show."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as mui
from bokeh.events import RangesUpdate
from bokeh.models import BasicTicker, FixedTicker, HoverTool, PanTool, Range1d, WheelZoomTool
from bokeh.models.annotations.labels import Title
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.curves import plain_text, theme_axes
from dashboard.views.legend import legend, line_item
from dashboard.views.parts import FONT, Drawn, Text, follow
from dashboard.views.plots import Repaint, bare_figure, empty_source, tooltip
from infocore.analyses.missing_curves import period_between
from infocore.figures.display import shortened
from infocore.figures.palette import RUN_COLOURS, Theme
from infocore.figures.series import LOOKS, Stack, Track, lone
from infocore.figures.ticks import time_ticks, time_title
from infocore.markup import tag
from infocore.report.series import PEAKS_KEY, span_words

# Of the record's start, a span before, the span in sight, a span after and the record's end.
_STRETCHES = (100, 200, 700, 200, 100)
_LEAST_STEPS = 4
_LETTERS = 84
_HEIGHT = 345
_HOW = "Drag to pan. Hold Ctrl and scroll, or pinch, to zoom."
# How far each button moves the middle, and how it scales the span.
_MOVES = {"Earlier": (-0.5, 1.0), "Later": (0.5, 1.0), "Zoom in": (0.0, 0.25), "Zoom out": (0.0, 4.0)}
_NO_POINTS: dict[str, Any] = {"x": [], "y": [], "lone": [], "when": []}
Points = dict[str, dict[str, Any]]  # the columns of each run


def track_points(stack: Stack, track: Track, first: int, last: int) -> Points:
    """The span in full detail, and the rest more coarsely, so that a drag never uncovers a blank."""
    span, index, points = last + 1 - first, stack.time.to_index(), {}
    edges = np.clip([0, first - span, first, last + 1, last + 1 + span, index.size], 0, index.size)
    for run in track.values:
        pieces = zip(pairwise(edges), _STRETCHES, strict=True)
        x, y = np.hstack([track.thinned(run, start, end - 1, count) for (start, end), count in pieces])
        when, in_sight = np.full(x.size, "", object), (x >= first) & (x <= last)
        when[in_sight] = index[x[in_sight].astype(int)].astype(str)
        points[run] = {"x": x, "y": y, "lone": lone(y), "when": when.tolist()}
    return points


class _TrackPlot:
    def __init__(self, name: str, steps: Range1d, ticker: FixedTicker) -> None:
        self._levels, self._title = Range1d(), Title(text_font=FONT, text_font_size="12px", standoff=2)
        options = {"x_range": steps, "y_range": self._levels, "min_border": 4, "min_border_left": 62}
        plot = self.plot = bare_figure(name=name, title=self._title, min_border_right=30, **options)
        self.pane = pn.pane.Bokeh(plot, sizing_mode="stretch_both", margin=0)
        self._sources = {run: empty_source(*_NO_POINTS, name=f"{name} {run}") for run in LOOKS}
        drawn: list[Any] = []
        for run, (width, alpha) in LOOKS.items():
            look: dict[str, Any] = {"color": RUN_COLOURS[run], "alpha": alpha, "source": self._sources[run]}
            drawn.append(plot.line("x", "y", line_width=width, line_join="round", **look))
            drawn.append(plot.scatter("x", "lone", size=width + 2, line_width=0, **look))
        hover = HoverTool(renderers=drawn, tooltips=tooltip("@y at @when"), line_policy="nearest")
        pan, wheel = PanTool(dimensions="width"), WheelZoomTool(dimensions="width", modifiers="ctrl")
        wheel.update(maintain_focus=False, zoom_on_axis=False)
        plot.add_tools(pan, wheel, hover)
        plot.toolbar.update(active_drag=pan, active_scroll=wheel)
        plot.xaxis.ticker = plot.xgrid.ticker = ticker
        plot.yaxis.ticker = BasicTicker(desired_num_ticks=4)

    def set_theme(self, theme: Theme) -> None:
        theme_axes(self.plot, theme)
        self._title.text_color = theme.ink

    def label(self, track: Track, x_title: str | None) -> None:
        """Only the lowest plot has an `x_title`, and dates."""
        self._title.text = plain_text(shortened(track.title, 90))
        self.plot.yaxis.axis_label = plain_text(shortened(track.units or "Value", 20))
        self.plot.xaxis.update(axis_label=x_title, visible=bool(x_title))
        self.plot.styles = {"flex": "1.25 1 0" if x_title else "1 1 0"}

    def draw(self, repaint: Repaint, points: Points, first: int, last: int) -> None:
        for run, source in self._sources.items():
            repaint.set(source, data=points.get(run, _NO_POINTS))
        seen = np.hstack([[], *(each["y"][(each["x"] >= first) & (each["x"] <= last)] for each in points.values())])
        low, high = (np.nanmin(seen), np.nanmax(seen)) if np.isfinite(seen).any() else (0.0, 0.0)
        margin = 0.06 * (high - low) or 0.06 * abs(high) or 1.0
        repaint.set(self._levels, start=low - margin, end=high + margin)


class ZoomView(Viewer):
    """A Stack of at most `count` tracks, zoomed to the display's span while `tab` is open."""

    def __init__(
        self, state: State, tab: Viewer, name: str, count: int, zoomed: Callable[[Stack], None] = lambda stack: None
    ) -> None:
        super().__init__()
        self._state, self._tab, self._job, self._zoomed = state, type(tab), f"zoom {name}", zoomed
        self._stack: Stack | None = None
        self._drawn = Drawn()
        self._reported: tuple[int, int] | None = None  # the span that the user's hand has set
        self._steps, self._ticker = Range1d(), FixedTicker(ticks=[])
        self._plots = [_TrackPlot(f"{name} {place}", self._steps, self._ticker) for place in range(count)]
        self._repaint = Repaint(self._plots[0].plot)
        for each in self._plots:
            each.plot.on_event(RangesUpdate, lambda event: self._zoom(event.x0, event.x1, by_hand=True))
        self._key, self._note = Text(align="center"), Text(css_classes=[f"{name}-span"])
        actions: dict[str, Callable[[], None]] = {label: partial(self._move, *move) for label, move in _MOVES.items()}
        actions |= {"Reset": self._reset, "Analyse this span": self._analyse}
        buttons = (_button(label, action) for label, action in actions.items())
        self._layout = pn.Column(
            pn.Row(self._key.pane, *buttons, sizing_mode="stretch_width"),
            pn.Column(
                *(each.pane for each in self._plots), sizing_mode="stretch_width", height=_HEIGHT + 55 * (count - 2)
            ),
            self._note.pane,
            sizing_mode="stretch_width",
        )
        follow(state, "theme", self._set_theme)
        follow(state, "display tab", self._refresh)

    def __panel__(self) -> pn.Column:
        return self._layout

    def plot(self, stack: Stack | None) -> None:
        self._stack, self._reported = stack, None
        self._layout.styles = {"visibility": "hidden" if stack is None else "visible"}
        if stack is not None:
            for place, each in enumerate(self._plots, start=1):
                each.pane.visible = place <= len(stack.tracks)
                if each.pane.visible:
                    each.label(stack.tracks[place - 1], time_title(stack.time) if place == len(stack.tracks) else None)
            names = self._state.findings.study.run_labels
            self._key.show(
                legend(*(line_item(names[run], RUN_COLOURS[run], 1.3 * LOOKS[run][0]) for run in stack.runs))
            )
        self._refresh()

    def _set_theme(self) -> None:
        for each in self._plots:
            each.set_theme(self._state.theme)

    def _refresh(self) -> None:
        stack, span = self._stack, self._state.display.span
        if stack is None or self._state.tab is not self._tab or not self._drawn.differs(stack, span):
            return
        first, last = stack.ends(span)
        self._state.jobs.start(
            self._job,
            lambda: [track_points(stack, track, first, last) for track in stack.tracks],
            partial(self._draw, stack, span),
            lambda error: self._note.show(str(error)),
        )
        self._zoomed(stack)

    def _draw(self, stack: Stack, span: str | None, points: list[Points]) -> None:
        (first, last), end = stack.ends(span), stack.time.size - 1
        if (first, last) != self._reported:
            self._reported = None
            self._repaint.set(self._steps, start=first, end=last, bounds=(0, end))
        start, stop = max(2 * first - last, 0), min(2 * last - first, end)
        ticks = time_ticks(stack.time, start, stop, _LETTERS * (stop - start) // max(last - first, 1))
        self._repaint.set(self._ticker, ticks=list(ticks))
        for each, columns in zip(self._plots, points, strict=False):
            each.draw(self._repaint, columns, first, last)
            self._repaint.set(each.plot.xaxis[0], major_label_overrides=ticks)
        thinned = f" {PEAKS_KEY}" if last - first >= 2 * max(_STRETCHES) else ""
        self._note.show(tag("p", f"{span_words(stack, span)}. {_HOW}{thinned}", class_="quiet"))

    def _move(self, shift: float, scale: float) -> None:
        if self._stack is not None:
            first, last = self._stack.ends(self._state.display.span)
            middle, half = (first + last) / 2 + shift * (last - first), scale * (last - first) / 2
            self._zoom(middle - half, middle + half, by_hand=False)

    def _zoom(self, start: float, stop: float, by_hand: bool) -> None:
        """The span is kept within the record and above a few steps. If that alters it, the plot is told."""
        if self._stack is not None:
            end = self._stack.time.size - 1
            span = min(max(round(stop - start), _LEAST_STEPS), end)
            first = min(max(round((start + stop - span) / 2), 0), end - span)
            self._reported = (first, first + span) if by_hand and abs(stop - start - span) <= 0.5 else None
            self._state.set_display(span=period_between(self._stack.time, first, first + span))

    def _reset(self) -> None:
        self._reported = None
        self._state.set_display(span=None)

    def _analyse(self) -> None:
        if self._stack is not None:
            ends = self._stack.ends(self._state.display.span)
            self._state.set_network(period=period_between(self._stack.time, *ends))


def _button(label: str, action: Callable[[], None]) -> mui.Button:
    style = {"minWidth": 0, "padding": "1px 7px", "whiteSpace": "nowrap"}
    return mui.Button(label=label, variant="text", size="small", margin=0, sx=style, on_click=lambda _: action())
