"""The network's geometry on a Bokeh canvas. Every change is an update of a data source in place."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.models import HoverTool, Range1d

from dashboard.views.parts import FONT as FAMILY
from dashboard.views.plots import Repaint, bare_figure, empty_source, tooltip
from infocore.figures.display import Link
from infocore.figures.network.diagram import BADGE, Diagram
from infocore.figures.network.marks import Mark, Scale
from infocore.figures.network.matrix import Matrix
from infocore.figures.network.nodes import FONT, RING, Points, fill_of
from infocore.figures.network.routes import simplified
from infocore.figures.network.scene import Scene
from infocore.figures.palette import Theme, readable_on

_LARGEST = 1.2
_TEXT = 1.1  # the page's font is narrower than the one that labels are measured in
_SMOOTH, _ROUGH = 0.06, 0.2  # the turn between the points of an arrow, and of the hidden line that is hovered
_COLUMNS = {
    "halo": ("xs", "ys", "width"),
    "links": ("xs", "ys", "width", "source", "target", "tip"),
    "strokes": ("xs", "ys", "colour", "width", "dashes"),
    "heads": ("xs", "ys", "fill", "edge", "width"),
    "shapes": ("xs", "ys", "fill", "edge", "width", "tip"),
    "texts": ("x", "y", "text", "colour", "size", "align", "angle", "style"),
    "frames": ("xs", "ys"),
    "ghost": ("xs", "ys"),
}
Row = dict[str, Any]
Rows = dict[str, list[Row]]
_DISC = BADGE * np.exp(2j * np.pi * np.arange(14) / 14).view(float).reshape(-1, 2)


def _path(points: Points, **rest: Any) -> Row:
    return {"points": points, **rest}


def _placed(row: Row, shift: Points) -> Row:
    """A path goes as lists of short numbers: an array of its own would be a message of its own."""
    if "points" not in row:
        return row | {"x": row["x"] + shift[0], "y": row["y"] + shift[1]}
    xs, ys = (row["points"] + shift).round(1).T.tolist()
    return row | {"xs": xs, "ys": ys}


class Canvas:
    """`zoom` is the number of pixels to a unit of the geometry."""

    def __init__(self) -> None:
        self.zoom = 1.0
        self._view = np.zeros((2, 2))
        self._sources = {name: empty_source(*columns, name=name) for name, columns in _COLUMNS.items()}
        plot = self.plot = bare_figure(x_range=Range1d(), y_range=Range1d(), min_border=1, name="network")
        self._repaint = Repaint(plot)
        plot.axis.visible = plot.grid.visible = False
        source = self._sources
        glow: Row = {"line_width": "width", "line_cap": "round", "line_join": "round"}
        self._halo = plot.multi_line("xs", "ys", line_alpha=0.3, source=source["halo"], **glow)
        self._links = plot.multi_line("xs", "ys", line_alpha=0, hover_line_alpha=0.16, source=source["links"], **glow)
        plot.multi_line("xs", "ys", color="colour", line_width="width", line_dash="dashes", source=source["strokes"])
        filled: Row = {"fill_color": "fill", "line_color": "edge", "line_width": "width"}
        plot.patches("xs", "ys", source=source["heads"], **filled)
        shapes = plot.patches("xs", "ys", source=source["shapes"], **filled)
        font: Row = {"text_font": {"value": FAMILY}, "text_font_size": "size", "text_line_height": 1.1}
        font["text_font_style"] = "style"
        place: Row = {"text_align": "align", "text_baseline": "middle", "angle": "angle"}
        plot.text("x", "y", "text", text_color="colour", source=source["texts"], **font, **place)
        self._frames = plot.patches("xs", "ys", fill_alpha=0, line_width=2, source=source["frames"])
        self._ghost = plot.patches("xs", "ys", fill_alpha=0.2, line_dash="dashed", source=source["ghost"])
        plot.add_tools(
            HoverTool(renderers=[self._links, shapes], tooltips=tooltip("@tip"), line_policy="interp", limit=1)
        )

    def holds(self, extent: tuple[Points, Points]) -> bool:
        corner, size = extent
        return bool((self._view[0] <= corner + 1).all() and (corner + size - 1 <= self._view[1]).all())

    def fit(self, extent: tuple[Points, Points], pixels: Points) -> None:
        corner, size = extent
        self.zoom = float(min(*(pixels / size), _LARGEST))
        self._view = corner + size / 2 + np.array([[-0.5], [0.5]]) * pixels / self.zoom
        (left, top), (right, bottom) = self._view
        self._repaint.set(self.plot.x_range, start=left, end=right)
        self._repaint.set(self.plot.y_range, start=bottom, end=top)

    def draw(
        self, scene: Scene, theme: Theme, node_tips: dict[str, str], link_tip: Callable[[Mark, Scale], str]
    ) -> None:
        placed: Rows = {name: [] for name in ("links", "strokes", "heads", "shapes", "texts")}
        for panel in scene.panels:
            rows: Rows = {name: [] for name in placed}
            tips = {mark.link: link_tip(mark, panel.geometry.scale) for mark in panel.geometry.marks}
            if isinstance(panel.geometry, Matrix):
                self._add_matrix(rows, panel.geometry, theme, tips)
            else:
                self._add_arrows(rows, panel.geometry, theme, tips)
                self._add_nodes(rows, panel.geometry, theme, node_tips)
            for name, content in rows.items():
                placed[name] += [_placed(row, panel.shift) for row in content]
            if panel.title:
                heading = {"size": "12px", "style": "bold"}
                placed["texts"].append(self._text(*panel.title_at, panel.title, theme.ink, "left") | heading)
        for name, content in placed.items():
            self._repaint.rows(self._sources[name], content)
        accented: list[Any] = [self._halo.glyph, self._links.hover_glyph, self._frames.glyph, self._ghost.glyph]
        for glyph in accented:
            self._repaint.set(glyph, line_color=theme.accent)

    def highlight(self, scene: Scene, link: Link | None) -> None:
        """Put a glow behind the link's arrows, or a frame around its cells."""
        glows, frames = [], []
        for panel in scene.panels:
            if isinstance(panel.geometry, Matrix):
                frames += [
                    _path(cell.outline(1) + panel.shift) for cell in panel.geometry.cells if cell.mark.link == link
                ]
            else:
                chosen = (arrow for arrow in panel.geometry.arrows if arrow.mark.link == link)
                glows += [_path(arrow.path + panel.shift, width=arrow.mark.width * self.zoom + 9) for arrow in chosen]
        self._set("halo", glows)
        self._set("frames", frames)

    def ghost(self, outline: Points | None) -> None:
        self._set("ghost", [] if outline is None else [_path(outline)])

    def _set(self, name: str, rows: list[Row]) -> None:
        self._repaint.rows(self._sources[name], [_placed(row, np.zeros(2)) for row in rows])

    def _text(self, x: float, y: float, text: str, colour: str, align: str = "center", angle: float = 0) -> Row:
        size = f"{FONT * _TEXT * self.zoom:.1f}px"
        return {
            "x": x,
            "y": y,
            "text": text,
            "colour": colour,
            "size": size,
            "align": align,
            "style": "normal",
            "angle": math.radians(angle),
        }

    def _add_arrows(self, rows: Rows, diagram: Diagram, theme: Theme, tips: dict[Any, str]) -> None:
        badges = []
        for arrow in diagram.arrows:
            mark, colour = arrow.mark, diagram.scale.colour(arrow.mark, theme)
            (source, target), width = mark.link, max(mark.width * self.zoom, 1.0)
            rows["links"].append(
                _path(
                    simplified(arrow.path, _ROUGH), width=width + 9, source=source, target=target, tip=tips[mark.link]
                )
            )
            rows["strokes"].append(
                _path(
                    simplified(arrow.shaft, _SMOOTH), colour=colour, width=width, dashes=[4, 3] if mark.dashed else []
                )
            )
            rows["heads"].append(_path(arrow.head, fill=colour, edge=colour, width=0))
            if arrow.badge is not None:
                badges.append(_path(arrow.badge + _DISC, fill=theme.paper, edge=colour, width=1.2))
                rows["texts"].append(self._text(arrow.badge[0], arrow.badge[1] + 0.6, mark.sign, theme.ink))
        rows["heads"] += badges

    def _add_nodes(self, rows: Rows, diagram: Diagram, theme: Theme, tips: dict[Any, str]) -> None:
        for node in diagram.nodes:
            if node.ringed:
                rows["heads"].append(
                    _path(node.outline(RING), fill=None, edge=theme.grid if node.faded else theme.reds[-1], width=2)
                )
            fill, edge = (theme.paper, theme.grid) if node.faded else (fill_of(node.role, theme), theme.muted)
            rows["shapes"].append(_path(node.outline(), fill=fill, edge=edge, width=1, tip=tips[node.name]))
            rows["texts"].append(self._text(node.x, node.y + 0.6, node.text, theme.quiet if node.faded else theme.ink))

    def _add_matrix(self, rows: Rows, matrix: Matrix, theme: Theme, tips: dict[Any, str]) -> None:
        rows["strokes"] += [_path(line, colour=theme.grid, width=0.8, dashes=[]) for line in matrix.grid]
        for cell in matrix.cells:
            fill = matrix.fill(cell, theme)
            rows["shapes"].append(_path(cell.outline(), fill=fill, edge=fill, width=0, tip=tips[cell.mark.link]))
            if cell.mark.sign:
                rows["texts"].append(self._text(cell.x, cell.y, cell.mark.sign, readable_on(fill)))
        for label in matrix.labels:
            colour = theme.muted if label.name is None else theme.ink
            rows["texts"].append(self._text(label.x, label.y, label.text, colour, label.align, label.angle))
