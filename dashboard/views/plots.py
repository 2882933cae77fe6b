"""What the page's Bokeh plots share."""

from collections.abc import Mapping, Sequence
from typing import Any

import panel as pn
from bokeh.models import ColumnDataSource, Model
from bokeh.plotting import figure


def bare_figure(**options: Any) -> figure:
    """A Bokeh figure with no tools and no background of its own."""
    plot = figure(tools="", toolbar_location=None, sizing_mode="stretch_both", **options)
    plot.update(background_fill_alpha=0, border_fill_alpha=0, outline_line_width=0, context_menu=None)
    return plot


def tooltip(template: str) -> str:
    return f'<div style="font-size: 12px; max-width: 340px">{template}</div>'


class Repaint:
    """Sends a plot's changes in a message of their own, the latest of each.

    The browser takes in new data a moment after it gets them. If the same message moves anything on the
    page, it paints within that moment, fails, and drops the rest of the message.
    """

    def __init__(self, plot: figure) -> None:
        self._plot = plot
        self._changes: dict[Model, dict[str, Any]] = {}

    def set(self, model: Model, **properties: Any) -> None:
        first = not self._changes
        self._changes[model] = properties
        if self._plot.document is None:
            self._send()
        elif first:
            self._plot.document.add_next_tick_callback(self._send)

    def rows(self, source: ColumnDataSource, rows: Sequence[Mapping[str, Any]]) -> None:
        self.set(source, data={column: [row[column] for row in rows] for column in source.data})

    def _send(self) -> None:
        changes, self._changes = self._changes, {}
        with pn.io.hold(self._plot.document):
            for model, properties in changes.items():
                model.update(**properties)


def empty_source(*columns: str, name: str | None = None) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns}, name=name, syncable=False)
