"""All that a display shows of a network: one diagram or matrix, or one for each quantity side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from infocore.figures.display import Display, Link, quantities
from infocore.figures.network.diagram import Diagram, arranged, joined
from infocore.figures.network.marks import Mark, Scale, link_marks
from infocore.figures.network.matrix import Matrix, matrix
from infocore.figures.network.nodes import FONT, Node, Points

# What fits on a journal's page with labels of 6 points. The page's card has the room of two columns.
_ROOM = {"double": np.array([1030.0, 1200.0]), "single": np.array([500.0, 1200.0])}
_ENOUGH = 0.85  # of that size; beyond it, fewer rows count for more than larger labels
_GAP, _TITLE = 26.0, 2 * FONT


@dataclass(frozen=True)
class Panel:
    """`shift` takes a point of the geometry to its place in the scene."""

    geometry: Diagram | Matrix
    shift: Points
    title: str = ""
    title_at: tuple[float, float] = (0.0, 0.0)  # its left end, in the scene


@dataclass(frozen=True, kw_only=True)
class Scene:
    panels: list[Panel]
    extent: tuple[Points, Points]  # the top left corner, and the size
    upright: bool = False

    @property
    def marks(self) -> list[Mark]:
        return [mark for panel in self.panels for mark in panel.geometry.marks]

    @property
    def nodes(self) -> list[Node]:
        first = self.panels[0].geometry
        return first.nodes if isinstance(first, Diagram) else []

    @property
    def scales(self) -> list[Scale]:
        """One for the change, and one that all runs share."""
        return list({panel.geometry.scale.title: panel.geometry.scale for panel in self.panels}.values())

    def node_at(self, point: Points) -> tuple[Node, Panel] | None:
        for panel in self.panels:
            if isinstance(panel.geometry, Diagram) and (node := panel.geometry.node_at(point - panel.shift)):
                return node, panel
        return None

    def link_at(self, point: Points, reach: float) -> Link | None:
        return next(filter(None, (panel.geometry.link_at(point - panel.shift, reach) for panel in self.panels)), None)


def scene(
    comparison: xr.Dataset,
    display: Display,
    ringed: Sequence[str] = (),
    run_labels: Mapping[str, str] | None = None,
    width: str = "double",
) -> Scene:
    """Panels have the same links, places and paths, so that they differ only in what the links carry."""
    shown = quantities(comparison) if display.side_by_side else [display.quantity]
    room, upright = _ROOM[width], False
    geometries: list[Diagram | Matrix]
    if display.layout == "matrix":
        geometries = [matrix(comparison, display, quantity) for quantity in shown]
    else:
        marked = {quantity: link_marks(comparison, display, quantity) for quantity in {*shown, display.quantity}}
        routed = marked[display.quantity][0]
        nodes = arranged(comparison, display, routed, ringed, upright=False)
        if nodes and display.layout == "layered" and not display.positions and (len(shown) > 1 or width == "single"):
            turned = arranged(comparison, display, routed, ringed, upright=True)
            if upright := _tiling(_size(turned), len(shown), room) > _tiling(_size(nodes), len(shown), room):
                nodes = turned
        first, *rest = (joined(nodes, routed, *marked[quantity]) for quantity in shown)
        plain = [replace(node, ringed=False) for node in nodes]
        geometries = [first, *(replace(each, nodes=plain) for each in rest)]
    if len(geometries) == 1:
        return Scene(panels=[Panel(geometries[0], np.zeros(2))], extent=geometries[0].extent, upright=upright)
    names = ((run_labels or {}).get(quantity, quantity) for quantity in shown)
    titles = [f"({letter}) {name[:1].upper()}{name[1:]}" for letter, name in zip("abcd", names, strict=False)]
    return replace(_tiled(geometries, titles, room), upright=upright)


def _size(nodes: list[Node]) -> Points:
    return np.ptp(np.vstack([node.outline(_GAP / 2) for node in nodes]), axis=0)


def _tiling(size: Points, count: int, room: Points) -> tuple[float, float, int]:
    """The best way to tile `count` panels of `size`: its merits, which can be compared, and its columns."""
    ways = []
    for columns in (columns for columns in range(1, count + 1) if count != 4 or columns != 3):
        whole = (size + np.array([_GAP, _GAP + _TITLE])) * (columns, -(-count // columns))
        ways.append((min(*(room / whole), _ENOUGH), -whole[1] if count > 1 else whole[1], columns))
    return max(ways)


def _tiled(geometries: list[Diagram | Matrix], titles: list[str], room: Points) -> Scene:
    extents = np.array([geometry.extent for geometry in geometries])
    corner = extents[:, 0].min(0)
    size = extents.sum(1).max(0) - corner
    columns = _tiling(size, len(geometries), room)[-1]
    pitch = size + np.array([_GAP, _GAP / 2 + _TITLE])
    shifts = pitch * np.transpose(np.divmod(np.arange(len(geometries)), columns)[::-1])
    panels = [
        Panel(geometry, shift, title, tuple(corner + shift + (FONT / 2, -_TITLE / 2)))
        for geometry, shift, title in zip(geometries, shifts, titles, strict=True)
    ]
    above = np.array([0, _TITLE])
    return Scene(panels=panels, extent=(corner - above, size + shifts.max(0) + above))
