"""Paths from node to node that pass through no node and keep apart from each other."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, takewhile
from operator import eq

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

from infocore.figures.display import Link
from infocore.figures.network.nodes import RING, Node, Points, boxes

_SAMPLES = 48
_SPACING = 6.0  # of the points of a path
_GAP = 3.0  # between an arrow's end and its node
_MARGIN = 8.0  # between an arrow and a node that it passes
_CELL = 7.0
_CELLS = 512  # a power of two
_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
# How far each of a curve's two control points stands aside, as a share of its length.
_ARCS = [(bend, bend) for size in (0, 0.08, 0.16, 0.26, 0.38, 0.55, 0.8) for bend in {size, -size}]
_BENDS = np.array(_ARCS + [(a * s, b * s) for a, b in ((0.3, 0), (0, 0.3), (0.2, -0.2)) for s in (1, -1)])
_T = np.linspace(0, 1, _SAMPLES)[:, None]
_BEZIER = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])
_BEND_COSTS = np.abs(_BENDS).sum(1) + 0.3 * np.abs(np.diff(_BENDS)[:, 0])
_BULGES = _BENDS @ _BEZIER[:, 1:3].T  # how far each point of each curve stands aside
_AROUND = _CELL * np.mgrid[-1:2, -1:2].reshape(2, -1).T
_MIDDLE = slice(_SAMPLES // 5, -_SAMPLES // 3)
_OFF_CENTRE = np.abs(np.linspace(-1.3, 0.7, len(_T[_MIDDLE])))

Route = tuple[Points, NDArray[np.int_]]  # a path, and the cells that it takes


class Router:
    """Routes one link after another. Earlier links get the straighter paths."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._index = {node.name: place for place, node in enumerate(nodes)}
        self._centres, halves = boxes(nodes)
        self._halves = halves + np.array([RING * node.ringed for node in nodes])[:, None]
        self._latest: dict[Link, Route] = {}

    def paths(self, links: Sequence[Link], badged: Sequence[bool]) -> list[tuple[Points, Points | None]]:
        """Each link's path and, if it is `badged`, the place for its sign.

        A path depends only on the links before it, so those that begin the list as they did last time are kept.
        """
        traffic, earlier, routes = np.zeros(_CELLS**2), self._latest, {}
        kept = sum(takewhile(bool, map(eq, earlier, links)))
        for place, link in enumerate(links):
            routes[link] = earlier[link] if place < kept else self._route(link, traffic, lane=place % 3)
            traffic[routes[link][1]] += 1
        if kept < len(links):
            self._latest = routes
        return [
            (path, self._calmest(path, traffic) if badge else None)
            for (path, _), badge in zip(routes.values(), badged, strict=True)
        ]

    def _route(self, link: Link, traffic: Points, lane: int) -> Route:
        ends = [self._index[end] for end in link]
        curves = self._curves(*self._centres[ends])
        crowding = traffic[self._cells(curves)] * ~self._inside(curves, ends, _GAP)
        costs = crowding.sum(1) / _SAMPLES * 5 + _BEND_COSTS
        others = np.array([node for node in range(len(self._centres)) if node not in ends], int)
        clear = np.flatnonzero(~self._inside(curves, others, _MARGIN).any(1))
        best = (curves[index] for index in clear[np.argsort(costs[clear], kind="stable")])
        # Those checks were coarse. The last way of all hugs the corners, and is always clear.
        for way in chain(best, self._detours(ends[0], ends[1], lane)):
            path = self._trimmed(way, *ends)
            if not self._inside(_spaced(path, 3.0), others, _GAP).any():
                break
        return path, self._cells(resampled(path, 4 * _SAMPLES))

    def _calmest(self, path: Points, traffic: Points) -> Points:
        """The place near the middle of `path` with the least else around it, which is then taken."""
        places = resampled(path, _SAMPLES)[_MIDDLE]
        around = self._cells(places[:, None] + _AROUND)
        best = (traffic[around].sum(1) + 3 * _OFF_CENTRE).argmin()
        traffic[around[best]] += 20
        return places[best]

    @staticmethod
    def _curves(start: Points, end: Points) -> Points:
        step = end - start
        aside = np.array([step[1], -step[0]]) * min(1.0, 330 / np.hypot(*step))
        return start + _T * step + _BULGES[..., None] * aside

    @staticmethod
    def _cells(points: Points) -> NDArray[np.int_]:
        cells = np.rint(points / _CELL).astype(int) & (_CELLS - 1)
        return cells[..., 0] * _CELLS + cells[..., 1]

    def _inside(self, points: Points, nodes: list[int] | NDArray[np.int_], margin: float) -> NDArray[np.bool_]:
        (x, y), (wide, high) = self._centres[nodes].T[..., None], self._halves[nodes].T[..., None] + margin
        across, down = points.reshape(-1, 2).T.copy()
        return ((np.abs(across - x) < wide) & (np.abs(down - y) < high)).any(0).reshape(points.shape[:-1])

    def _trimmed(self, path: Points, source: int, target: int) -> Points:
        fine = _spaced(path, 1.0)
        first = np.flatnonzero(self._inside(fine, [source], _GAP))[-1]
        last = np.flatnonzero(self._inside(fine, [target], _GAP))[0]
        return _spaced(fine[min(first, last - 1) : last + 1], _SPACING)

    @cached_property
    def _roads(self) -> tuple[Points, NDArray[np.int_]]:
        """The nodes' centres and corners, and the ways to them from each centre by clear straight lines."""
        count = len(self._centres)
        corners = self._centres[:, None] + _CORNERS * (self._halves[:, None] + _MARGIN + 2)
        points = np.vstack([self._centres, corners.reshape(-1, 2)])
        first, second = np.triu_indices(len(points), 1)
        start, step = points[first], points[second] - points[first] + 1e-9
        clear = np.ones(first.size, bool)
        for node, (centre, half) in enumerate(zip(self._centres, self._halves + _MARGIN - 1, strict=True)):
            one, other = (centre - half - start) / step, (centre + half - start) / step
            enters, leaves = np.minimum(one, other).T, np.maximum(one, other).T
            misses = np.maximum(np.maximum(*enters), 0) > np.minimum(np.minimum(*leaves), 1)
            clear &= misses | (first == node) | (second == node)
        lengths = np.zeros((len(points), len(points)))
        # The toll on centres keeps a way from going through a node, and the one on corners keeps it simple.
        lengths[first[clear], second[clear]] = np.hypot(*step[clear].T) + 15
        lengths += lengths.T
        lengths[:count] += 1e5 * (lengths[:count] > 0)
        return points, shortest_path(lengths, "D", return_predecessors=True, indices=np.arange(count))[1]

    def _detours(self, source: int, target: int, lane: int) -> Iterator[Points]:
        """The shortest way round the nodes, for a link that no single curve can serve."""
        points, previous = self._roads
        way = [target]
        while way[-1] != source:
            way.append(previous[source, way[-1]] if previous[source, way[-1]] >= 0 else source)
        path = points[way[::-1]]
        # Detours take turns at three distances from a corner, so that they can be told apart.
        outward = np.zeros_like(path)
        outward[1:-1] = _CORNERS[(np.array(way[-2:0:-1], int) - len(self._centres)) % 4]
        yield _rounded(path + 3.0 * lane * outward)
        yield path


@lru_cache(maxsize=16)
def router_for(nodes: tuple[Node, ...]) -> Router:
    return Router(nodes)


def _rounded(path: Points, reach: float = 16.0) -> Points:
    pieces = [path[:1]]
    for before, corner, after in zip(path, path[1:], path[2:], strict=False):
        legs = np.array([before, after]) - corner
        start, end = corner + legs * np.minimum(reach / np.hypot(*legs.T), 0.5)[:, None]
        pieces.append(_BEZIER[::6] @ np.array([start, corner, corner, end]))
    return np.vstack([*pieces, path[-1:]])


def _measured(path: Points) -> tuple[Points, NDArray[np.complex128]]:
    """The distance along `path` to each of its points, and those as complex numbers."""
    points = np.ascontiguousarray(path, float).view(complex)[:, 0]
    along = np.zeros(points.size)
    np.abs(points[1:] - points[:-1]).cumsum(out=along[1:])
    return along, points


def _evenly(along: Points, points: NDArray[np.complex128], count: int, length: float) -> Points:
    """`count` points on the first `length` of a measured path."""
    return np.interp(np.arange(count) * (length / (count - 1)), along, points).view(float).reshape(-1, 2)


def resampled(path: Points, count: int) -> Points:
    along, points = _measured(path)
    return _evenly(along, points, count, along[-1])


def _spaced(path: Points, spacing: float) -> Points:
    along, points = _measured(path)
    return _evenly(along, points, int(along[-1] / spacing) + 3, along[-1])


def simplified(path: Points, angle: float) -> Points:
    """The ends of `path`, and a point wherever it has turned by another `angle`."""
    steps = np.ascontiguousarray(path[1:] - path[:-1]).view(complex)[:, 0]
    turned = np.abs(np.angle(steps[1:] * steps[:-1].conj())).cumsum() // angle
    keep = np.ones(len(path), bool)
    keep[2:-1] = turned[1:] > turned[:-1]
    return path[keep]


def with_head(path: Points, width: float) -> tuple[Points, Points]:
    """The shaft and the head of an arrow of this `width` along `path`."""
    along, points = _measured(path)
    size = min(7 + 1.3 * width, 0.7 * along[-1])
    shaft = _evenly(along, points, len(path), along[-1] - 0.85 * size)
    base = _evenly(along, points, 2, along[-1] - size)[1]
    step = path[-1] - base
    aside = np.array([step[1], -step[0]]) / max(size, 1e-9) * (2.8 + 0.85 * width)
    return shaft, np.array([path[-1], base + aside, base - aside])
