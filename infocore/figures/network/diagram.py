"""The geometry of a comparison's diagram: its nodes, its arrows and its extent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import xarray as xr

from infocore.figures.display import Display, Link, labels, link_table, strength
from infocore.figures.network.layout import UPRIGHT, moved, placed
from infocore.figures.network.marks import Mark, Scale, link_marks
from infocore.figures.network.nodes import MOST_IDLE, Node, Points, boxes, sized_node
from infocore.figures.network.routes import resampled, router_for, with_head

BADGE = 6.5  # the radius of the disc that holds a sign
_MOST_IDLE_RINGS = 5
_MOST_GUIDES = 40
_BORDER = 9.0


@dataclass(frozen=True, kw_only=True)
class Arrow:
    mark: Mark
    shaft: Points
    head: Points
    badge: Points | None  # where the sign is written

    @cached_property
    def path(self) -> Points:
        return np.vstack([self.shaft, self.head[:1]])


@dataclass(frozen=True, kw_only=True)
class Diagram:
    nodes: list[Node]
    arrows: list[Arrow]  # in the order of drawing, the most important last
    scale: Scale

    @cached_property
    def marks(self) -> list[Mark]:
        return [arrow.mark for arrow in self.arrows]

    def node_at(self, point: Points) -> Node | None:
        centres, halves = boxes(self.nodes)
        return next((self.nodes[hit] for hit in np.flatnonzero((np.abs(point - centres) <= halves).all(1))), None)

    def link_at(self, point: Points, reach: float) -> Link | None:
        """The link nearest to `point`, if one is within `reach`."""
        gaps = [_gap(arrow.path, point, reach) for arrow in self.arrows]
        return self.marks[int(np.argmin(gaps))].link if min(gaps, default=np.inf) <= reach else None

    @cached_property
    def extent(self) -> tuple[Points, Points]:
        """The top left corner, and the size."""
        parts = [node.outline() for node in self.nodes] + [arrow.shaft for arrow in self.arrows]
        points = np.vstack(parts or [np.zeros((1, 2))])
        return points.min(0) - _BORDER, np.ptp(points, axis=0) + 2 * _BORDER


def _gap(path: Points, point: Points, reach: float) -> float:
    """From `point` to `path`. It is exact only where that matters: within about `reach`."""
    rough = float(np.hypot(*(path - point).T).min())
    return rough if rough > reach + 20 else float(np.hypot(*(resampled(path, 6 * len(path)) - point).T).min())


def diagram(comparison: xr.Dataset, display: Display, ringed: Sequence[str] = (), upright: bool = False) -> Diagram:
    """The diagram of `comparison`, with a ring on each variable where a change starts."""
    marks, scale = link_marks(comparison, display, display.quantity)
    return joined(arranged(comparison, display, marks, ringed, upright), marks, marks, scale)


def arranged(
    comparison: xr.Dataset, display: Display, marks: list[Mark], ringed: Sequence[str], upright: bool
) -> list[Node]:
    """The nodes in their places. If `upright`, the layers run from top to bottom.

    The first of the `ringed` are drawn even if none of their links is.
    """
    linked = {end for mark in marks for end in mark.link}
    kept = linked.union(() if display.focus else ringed[:_MOST_IDLE_RINGS], [display.focus] if display.focus else ())
    return [
        replace(node, ringed=node.name in ringed, faded=display.focus is not None and node.name not in linked)
        for node in moved(_laid_out(comparison, UPRIGHT if upright else display.layout, kept), display.positions)
    ]


def joined(nodes: list[Node], routed: list[Mark], marks: list[Mark], scale: Scale) -> Diagram:
    """`nodes` with an arrow for each of the `marks`, on the path that its link has among the `routed`."""
    links, signed = [mark.link for mark in routed], {mark.link for mark in marks if mark.sign}
    paths = dict(zip(links, router_for(tuple(nodes)).paths(links, [link in signed for link in links]), strict=True))
    arrows = []
    for mark in reversed(marks):
        path, badge = paths[mark.link]
        shaft, head = with_head(path, mark.width)
        arrows.append(Arrow(mark=mark, shaft=shaft, head=head, badge=badge))
    return Diagram(nodes=nodes, arrows=arrows, scale=scale)


def _laid_out(comparison: xr.Dataset, layout: str, linked: set[str]) -> list[Node]:
    """The layout follows the comparison and not the filters, so that nodes stay where they are."""
    roles = dict(zip(labels(comparison), map(str, comparison["role"].values), strict=True))
    names = set(roles) if len(roles) <= MOST_IDLE else linked
    if not names:
        return []
    links = link_table(comparison)
    structural = len(links) <= 2 * len(roles)
    links = links[links["source"].isin(names) & links["target"].isin(names)]
    if not structural:
        links = links.head(min(3 * len(names) // 2, _MOST_GUIDES))
    links = links.iloc[np.argsort(-strength(links).to_numpy(), kind="stable")].head(2 * _MOST_GUIDES)
    nodes = tuple(sized_node(name, label, roles[name]) for name, label in labels(comparison).items() if name in names)
    guides = tuple(zip(links["source"], links["target"], strict=True))
    return list(placed(nodes, guides, layout, structural))
