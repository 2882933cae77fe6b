"""The network: click a link to select it, click a node for its neighbourhood, drag a node to move it."""

from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as mui
from bokeh import events
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.canvas import Canvas
from dashboard.views.legend import network_legend
from dashboard.views.parts import Drawn, Text, card, control, follow
from infocore.figures.display import labels, quantities
from infocore.figures.network.diagram import Diagram, diagram
from infocore.figures.network.legend import diagram_entries, matrix_entries
from infocore.figures.network.matrix import Matrix, matrix
from infocore.figures.network.nodes import Node
from infocore.report.markup import tag
from infocore.report.summary import LIMIT, nats, shown_sentence

_REACH = 12  # pixels from a click to the link that it selects
_LEGIBLE = 0.72  # the zoom for which a tall diagram gets more room
_TOGGLE: dict[str, Any] = {
    "size": "small",
    "margin": (0, 0, 0, 8),
    "sx": {"& button": {"padding": "2px 9px"}},
}


class NetworkView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._canvas = Canvas()
        self._pane = pn.pane.Bokeh(self._canvas.plot, sizing_mode="stretch_both", margin=0)
        self._title, self._legend = Text(align="center", css_classes=["network-title"]), Text(min_height=36)
        self._pixels = np.array([690.0, 380.0])
        self._geometry: Diagram | Matrix | None = None
        self._drawn = Drawn()
        self._grabbed: tuple[Node, np.ndarray] | None = None
        plot = self._canvas.plot
        for side in ("inner_width", "inner_height"):
            plot.on_change(side, self._resized)
        plot.on_event(events.Tap, self._tapped)
        plot.on_event(events.PanStart, self._grab)
        plot.on_event(events.Pan, self._drag)
        plot.on_event(events.PanEnd, self._drop)
        follow(state, "findings display", self._update)
        follow(state, "theme", self._draw)
        follow(state, "link", self._highlight)

    def __panel__(self) -> pn.Column:
        state = self._state

        def quantity() -> dict[str, Any]:
            names = {"change": "change"} | state.findings.study.run_labels
            options = {name.capitalize(): name for name in quantities(state.findings.comparison)}
            if names["before"] != names["after"]:
                options = {names[name].capitalize(): name for name in options.values()}
            return {"options": options, "value": state.display.quantity, "visible": len(options) > 1}

        layouts = {"Layers": "layered", "Circle": "circular", "Matrix": "matrix"}
        controls = (
            control(
                mui.RadioButtonGroup(visible=False, **_TOGGLE),
                state,
                "findings display",
                quantity,
                lambda value: state.set_display(quantity=value),
            ),
            control(
                mui.RadioButtonGroup(options=layouts, **_TOGGLE),
                state,
                "display",
                lambda: {"value": state.display.layout},
                lambda value: state.set_display(layout=value),
            ),
        )
        top = pn.Row(self._title.pane, *controls, sizing_mode="stretch_width")
        return card(top, self._pane, self._legend.pane)

    def _update(self) -> None:
        comparison, display = self._state.findings.comparison, self._state.display
        if not self._drawn.differs(self._state.shown_links(), self._state.findings.origins):
            return
        ringed = self._state.findings.ringed
        self._geometry = (
            matrix(comparison, display) if display.layout == "matrix" else diagram(comparison, display, ringed)
        )
        around = f" at {labels(comparison)[display.focus]}" if display.focus else ""
        self._title.show(tag("h2", "Network ", tag("span", shown_sentence(comparison, display), around), title=LIMIT))
        self._draw()

    def _resized(self, attr: str, old: object, new: int) -> None:
        if new > 0:
            self._pixels[int(attr == "inner_height")] = new
            self._draw()

    def _draw(self) -> None:
        geometry, theme = self._geometry, self._state.theme
        if geometry is None:
            return
        width, height = geometry.extent[1]
        # A dropped node stays under the pointer, unless the diagram no longer fits.
        if not (self._grabbed and self._canvas.holds(geometry.extent)):
            self._pane.min_height = int(height * min(self._pixels[0] / width, _LEGIBLE))
            self._canvas.fit(geometry.extent, self._pixels)
        self._canvas.draw(geometry, theme, self._tips(geometry))
        self._highlight()
        entries = matrix_entries(geometry) if isinstance(geometry, Matrix) else diagram_entries(geometry)
        if geometry.marks:
            self._legend.show(network_legend(entries, geometry.scale, theme, self._canvas.zoom))
        else:
            hint = "Click the background to show all." if self._state.display.focus else "Turn off “Significant only”."
            self._legend.show(tag("p", f"No link passes the filters. {hint}", class_="quiet"))

    def _tips(self, geometry: Diagram | Matrix) -> dict[Any, str]:
        names, variables = labels(self._state.findings.comparison), self._state.findings.study.variables
        tips: dict[Any, str] = {
            name: f"{label} ({variables[name].units})".removesuffix(" ()") for name, label in names.items()
        }
        if (origins := self._state.findings.origins) is not None:
            for name, rule in origins.to_dataframe().iterrows():
                if name in tips and (rule["changed"] or rule["unresolved"]):
                    tips[name] += (
                        ". Its rule changed: click to see how." if rule["changed"] else ". Its rule is unresolved."
                    )
        for mark in geometry.marks:
            value = nats(mark.value, signed=geometry.scale.quantity == "change")
            tips[mark.link] = f"{names[mark.link[0]]} → {names[mark.link[1]]}: {value} nats"
        return tips

    def _highlight(self) -> None:
        link, geometry = self._state.link, self._geometry
        if isinstance(geometry, Diagram):
            self._canvas.highlight((a.path, a.mark.width) for a in geometry.arrows if a.mark.link == link)
        elif geometry is not None:
            frames = (cell.outline() for cell in geometry.cells if cell.mark.link == link)
            self._canvas.highlight((np.vstack([frame, frame[:1]]), 0) for frame in frames)

    def _tapped(self, event: Any) -> None:
        state, geometry, point = self._state, self._geometry, np.array([event.x, event.y])
        if geometry is None:
            return
        with pn.io.hold():
            if node := self._node_at(point):
                state.focus(None if node.name == state.display.focus else node.name)
            elif link := geometry.link_at(point, _REACH / self._canvas.zoom):
                state.select(link)
            else:
                state.focus(None)

    def _node_at(self, point: np.ndarray) -> Node | None:
        return self._geometry.node_at(point) if isinstance(self._geometry, Diagram) else None

    def _grab(self, event: Any) -> None:
        point = np.array([event.x, event.y])
        node = self._node_at(point)
        self._grabbed = (node, point) if node else None

    def _drag(self, event: Any) -> None:
        if self._grabbed:
            node, start = self._grabbed
            self._canvas.ghost(node.outline() + np.array([event.x, event.y]) - start)

    def _drop(self, event: Any) -> None:
        if self._grabbed:
            node, start = self._grabbed
            place = (float(node.x + event.x - start[0]), float(node.y + event.y - start[1]))
            others = {name: at for name, at in self._state.display.positions.items() if name != node.name}
            with pn.io.hold():
                self._canvas.ghost(None)
                self._state.set_display(positions=others | {node.name: place})
            self._grabbed = None
