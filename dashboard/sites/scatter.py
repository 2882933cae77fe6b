"""The sites as points, by any two attributes or measures. A click opens a site."""

import numpy as np
import panel as pn
import panel_material_ui as mui
from bokeh.models import ColumnDataSource, CustomJS, FixedTicker, HoverTool, TapTool, WheelZoomTool
from bokeh.plotting import figure
from panel.viewable import Viewer

from dashboard.sites.state import SitesState
from dashboard.views.curves import plain_text, theme_axes
from dashboard.views.legend import legend
from dashboard.views.parts import Text, card
from infocore.batch import words
from infocore.figures.sites.scatter import Colouring, colouring, map_aspect, positions, short
from infocore.markup import Html, tag

# Run in the browser, where a new tab counts as the user's own doing and is not blocked.
_OPEN = """
const [row] = source.selected.indices
source.selected.indices = []
if (source.data.address[row]) window.open(source.data.address[row], "_blank")
"""
_SYMBOLS = {"circle": "●", "square": "■", "triangle": "▲", "diamond": "◆", "inverted_triangle": "▼", "plus": "✚"}


class ScatterView(Viewer):
    def __init__(self, state: SitesState) -> None:
        super().__init__()
        self._state = state
        self._plot = pn.pane.Bokeh(sizing_mode="stretch_width", height=300, margin=0)
        self._legend = Text(css_classes=["sites-legend"], min_height=18)
        state.param.watch(lambda *_: self._update(), ["x", "y", "colour", "theme"])
        self._update()

    def _update(self) -> None:
        state, scatter = self._state, self._state.scatter
        batch, theme = state.batch, state.theme
        (x, x_words), (y, y_words) = (positions(batch.sites[name]) for name in (scatter.x, scatter.y))
        colours = colouring(batch.sites[scatter.colour] if scatter.colour else None, len(x), theme)
        shown = list(dict.fromkeys(filter(None, (scatter.colour, scatter.x, scatter.y))))
        tips = {
            f"tip{place}": [
                f"{words.column_title(batch, name)}: {words.cell_text(batch, name, value)}"
                for value in batch.sites[name]
            ]
            for place, name in enumerate(shown)
        }
        colour, shape = map(list, zip(*colours.marks, strict=True))
        data = {"x": x, "y": y, "colour": colour, "shape": shape, "site": batch.sites["site"].tolist()}
        source = ColumnDataSource(data | tips | {"address": state.addresses}, syncable=False)
        plot = figure(tools="pan,box_zoom,reset", sizing_mode="stretch_width", height=300, name="scatter")
        plot.update(background_fill_alpha=0, border_fill_alpha=0, outline_line_width=0, context_menu=None)
        plot.update(match_aspect=scatter.is_map, aspect_scale=1 / map_aspect(y) if scatter.is_map else 1)
        plot.toolbar.update(logo=None, autohide=True)
        size = 10 if len(x) < 200 else 7
        dots = plot.scatter(
            "x", "y", size=size, marker="shape", fill_color="colour", line_color=theme.muted, source=source
        )
        dots.glyph.line_width = 0.6
        dots.nonselection_glyph = None
        lines = (Html(f"<br>@{name}") for name in tips)  # Bokeh escapes what it puts in their places
        tip = str(tag("div", tag("b", "@site"), *lines, style="font-size: 12px"))
        tap = TapTool(renderers=[dots], callback=CustomJS(args={"source": source}, code=_OPEN), visible=False)
        plot.add_tools(WheelZoomTool(), HoverTool(renderers=[dots], tooltips=tip, visible=False), tap)
        for axis, name, kinds in ((plot.xaxis[0], scatter.x, x_words), (plot.yaxis[0], scatter.y, y_words)):
            axis.axis_label = plain_text(words.column_title(batch, name))
            if kinds:
                axis.ticker = FixedTicker(ticks=list(range(len(kinds))))
                axis.major_label_overrides = {place: plain_text(short(kind)) for place, kind in enumerate(kinds)}
        plot.xaxis.major_label_orientation = np.pi / 7 if x_words else "horizontal"
        theme_axes(plot, theme)
        self._plot.object = plot
        self._legend.show(_legend(colours))

    def __panel__(self) -> pn.Column:
        batch = self._state.batch
        names = {words.column_title(batch, name): name for name in (*batch.measures, *batch.attributes)}
        choices = []
        for key, label in (("x", "Across"), ("y", "Up"), ("colour", "Colour")):
            options = {"None": ""} | names if key == "colour" else names
            look = {
                "size": "small",
                "sizing_mode": "stretch_width",
                "margin": (6, 0, 4, 0),
                "styles": {"min-width": "0"},
            }
            choices.append(select := mui.Select(label=label, options=options, value=getattr(self._state, key), **look))
            select.param.watch(lambda event, key=key: setattr(self._state, key, event.new), "value")
        return card(pn.Row(*choices, sizing_mode="stretch_width", styles={"gap": "8px"}), self._legend.pane, self._plot)


def _legend(colours: Colouring) -> Html:
    items = [
        tag("span", tag("b", _SYMBOLS.get(mark.shape, "×"), style=f"color: {mark.colour}"), short(word))
        for word, mark in colours.key.items()
    ]
    if colours.ramp:
        ramp = tag("i", class_="ramp", style=f"background: linear-gradient(90deg, {', '.join(colours.ramp)})")
        low, high = (f"{limit:.3g}".replace("-", "−") for limit in colours.limits)
        items.insert(0, tag("span", low, ramp, high))
    return legend(*items)
