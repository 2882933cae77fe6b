"""The network: click a link to select it, click a node for its neighbourhood, drag a node to move it."""

from dataclasses import replace
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as mui
from bokeh import events
from bokeh.core.property.descriptors import UnsetValueError
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.canvas import Canvas
from dashboard.views.legend import network_legend
from dashboard.views.parts import Drawn, Text, card, control, follow, quiet
from infocore.figures.display import labels, quantities
from infocore.figures.network.marks import Mark, Scale
from infocore.figures.network.nodes import Node
from infocore.figures.network.scene import Panel, Scene, scene
from infocore.markup import tag
from infocore.report.summary import LIMIT, axis_name, nats, shown_sentence

_REACH = 12  # pixels from a click to the link that it selects
_LEGIBLE = 0.82  # the zoom for which a tall diagram gets more room
_SMALL = 0.66  # the zoom below which a wide diagram can be enlarged and scrolled
_HEIGHT_STEP = 80
_HOW = "Click an arrow for its evidence, or a node for its neighbourhood. Drag a node to move it."
_ALL = "side by side"
_TOGGLE: dict[str, Any] = {
    "size": "small",
    "margin": (0, 0, 0, 8),
    "sx": {"& button": {"padding": "2px 7px", "whiteSpace": "nowrap"}},
}


class NetworkView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._canvas = Canvas()
        self._pane = pn.pane.Bokeh(self._canvas.plot, sizing_mode="stretch_both", margin=0)
        self._title, self._legend = Text(align="center", css_classes=["network-title"]), Text(min_height=36)
        scrolling = {"overflow": "auto hidden", "min-width": "0"}
        self._frame = pn.Column(self._pane, sizing_mode="stretch_both", styles=scrolling)
        self._enlarge = mui.Switch(label="Enlarge", size="small", margin=0, align="end", visible=False)
        self._enlarge.param.watch(lambda _: self._draw(), "value")
        self._pixels = np.array([690.0, 380.0])
        self._scene: Scene | None = None
        self._display: object = None
        self._drawn = Drawn()
        self._grabbed: tuple[Node, Panel, np.ndarray] | None = None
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
            several = len(options) > 1
            value = _ALL if several and state.display.side_by_side else state.display.quantity
            return {"options": options | {_ALL.capitalize(): _ALL}, "value": value, "visible": several}

        def choose(value: str) -> None:
            first = quantities(state.findings.comparison)[0]
            state.set_display(side_by_side=value == _ALL, quantity=first if value == _ALL else value)

        layouts = {"Layers": "layered", "Circle": "circular", "Matrix": "matrix"}
        controls = (
            control(
                mui.RadioButtonGroup(visible=False, **_TOGGLE),
                state,
                "findings display",
                quantity,
                choose,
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
        return card(top, self._frame, pn.Row(self._legend.pane, self._enlarge, sizing_mode="stretch_width"))

    def _update(self) -> None:
        findings, display = self._state.findings, replace(self._state.display, series=None, span=None)
        earlier, self._display = self._display, display
        if not self._drawn.differs(findings.comparison, findings.origins) and display == earlier:
            return
        comparison = findings.comparison
        self._scene = scene(comparison, display, findings.ringed, findings.study.run_labels)
        around = f" at {labels(comparison)[display.focus]}" if display.focus else ""
        count = shown_sentence(comparison, len(self._state.shown_links()))
        self._title.show(tag("h2", count, tag("span", around), title=f"{count}{around}. {_HOW}", class_="line"))
        self._draw()

    def _resized(self, attr: str, old: object, new: int) -> None:
        plot = self._canvas.plot
        try:
            pixels = np.array([plot.inner_width, plot.inner_height], float)
        except UnsetValueError:
            return  # the other side follows
        if pixels.all() and (pixels != self._pixels).any():
            self._pixels = pixels
            pn.state.onload(self._draw)  # sooner, Panel would drop it

    def _draw(self) -> None:
        shown, theme = self._scene, self._state.theme
        if shown is None:
            return
        width, height = shown.extent[1]
        # A dropped node stays under the pointer, unless the diagram no longer fits.
        if not (self._grabbed and self._canvas.holds(shown.extent)):
            self._pane.min_width = int(width * _LEGIBLE) if self._enlarge.value else 0
            # A new height lays out the whole page again, so it changes in steps.
            needed = height * min(self._pixels[0] / width, _LEGIBLE)
            self._frame.min_height = max(_HEIGHT_STEP * round(needed / _HEIGHT_STEP), 4 * _HEIGHT_STEP)
            self._canvas.fit(shown.extent, self._pixels)
            self._enlarge.visible = bool(self._enlarge.value or self._pixels[0] / width < _SMALL)
        names, runs = labels(self._state.findings.comparison), self._state.findings.study.run_labels

        def link_tip(mark: Mark, scale: Scale) -> str:
            is_change = scale.quantity == "change"
            value = f"{nats(mark.value, signed=is_change)} nats ({runs.get(scale.quantity, scale.quantity)})"
            return f"{names[mark.link[0]]} → {names[mark.link[1]]}: {value}"

        self._canvas.draw(shown, theme, self._node_tips(), link_tip)
        self._highlight()
        if shown.marks:
            self._legend.show(network_legend(shown, theme, round(self._canvas.zoom, 1)), quiet(LIMIT, "limit"))
        else:
            hint = "Click the background to show all." if self._state.display.focus else "Turn off “Significant only”."
            self._legend.show(tag("p", f"No link passes the filters. {hint}", class_="quiet"))

    def _node_tips(self) -> dict[str, str]:
        findings = self._state.findings
        tips = {name: axis_name(variable) for name, variable in findings.study.variables.items()}
        if (origins := findings.origins) is not None:
            columns = (origins[name].values for name in ("variable", "changed", "unresolved"))
            for name, changed, unresolved in zip(*columns, strict=True):
                if changed or unresolved:
                    tips[name] += ". Its rule changed: click to see how." if changed else ". Its rule is unresolved."
        return tips

    def _highlight(self) -> None:
        if self._scene:
            self._canvas.highlight(self._scene, self._state.link)

    def _tapped(self, event: Any) -> None:
        state, shown, point = self._state, self._scene, np.array([event.x, event.y])
        if shown is None:
            return
        with pn.io.hold():
            if hit := shown.node_at(point):
                state.focus(None if hit[0].name == state.display.focus else hit[0].name)
            elif link := shown.link_at(point, _REACH / self._canvas.zoom):
                state.select(link)
            else:
                state.focus(None)

    def _grab(self, event: Any) -> None:
        point = np.array([event.x, event.y])
        hit = self._scene.node_at(point) if self._scene else None
        self._grabbed = (*hit, point) if hit else None

    def _drag(self, event: Any) -> None:
        if self._grabbed:
            node, panel, start = self._grabbed
            self._canvas.ghost(node.outline() + panel.shift + np.array([event.x, event.y]) - start)

    def _drop(self, event: Any) -> None:
        if not (self._grabbed and self._scene):
            return
        node, _, start = self._grabbed
        # Positions turn off the upright layout, so the other nodes are pinned where it put them.
        pinned = {each.name: (each.x, each.y) for each in self._scene.nodes if self._scene.upright}
        others = {name: at for name, at in (pinned or self._state.display.positions).items() if name != node.name}
        place = (float(node.x + event.x - start[0]), float(node.y + event.y - start[1]))
        with pn.io.hold():
            self._canvas.ghost(None)
            self._state.set_display(positions=others | {node.name: place})
        self._grabbed = None
