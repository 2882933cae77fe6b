"""Paths from node to node that pass through no node and keep apart from each other."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

from infocore.figures.network.nodes import RING, Node, Points, boxes

_SAMPLES = 48
_SPACING = 6.0  # of the points of a path
_GAP = 3.0  # between an arrow's end and its node
_MARGIN = 8.0  # between an arrow and a node that it passes
_CELL = 7.0
_CELLS = 512
_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
# How far each of a curve's two control points stands aside, as a share of its length.
_ARCS = [(bend, bend) for size in (0, 0.08, 0.16, 0.26, 0.38, 0.55, 0.8) for bend in {size, -size}]
_BENDS = np.array(_ARCS + [(a * s, b * s) for a, b in ((0.3, 0), (0, 0.3), (0.2, -0.2)) for s in (1, -1)])
_T = np.linspace(0, 1, _SAMPLES)[:, None]
_BEZIER = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


class Router:
    """Routes one link after another. Earlier links get the straighter paths."""

    def __init__(self, nodes: list[Node]) -> None:
        self._index = {node.name: place for place, node in enumerate(nodes)}
        self._centres, halves = boxes(nodes)
        self._halves = halves + np.array([RING * node.ringed for node in nodes])[:, None]
        self._traffic = np.zeros((_CELLS, _CELLS))
        self._lane = 0

    def route(self, source: str, target: str) -> Points:
        ends = [self._index[source], self._index[target]]
        curves = self._curves(*self._centres[ends])
        crowding = self._traffic[self._cells(curves)] * ~self._inside(curves, ends, _GAP)
        costs = crowding.sum(1) / _SAMPLES * 5 + np.abs(_BENDS).sum(1) + 0.3 * np.abs(np.diff(_BENDS)[:, 0])
        others = np.delete(np.arange(len(self._centres)), ends)
        clear = np.flatnonzero(~self._inside(curves, self._near(curves, others), _MARGIN).any(1))
        best = (curves[index] for index in clear[np.argsort(costs[clear], kind="stable")])
        # Those checks were coarse. The last way of all hugs the corners, and is always clear.
        for way in chain(best, self._detours(*ends)):
            path = self._trimmed(way, *ends)
            if not self._inside(_spaced(path, 3.0), self._near(path[None], others), _GAP).any():
                break
        self._traffic[self._cells(resampled(path, 4 * _SAMPLES))] += 1
        return path

    def calmest(self, path: Points) -> Points:
        """The place near the middle of `path` with the least else around it, which is then taken."""
        places = resampled(path, _SAMPLES)[_SAMPLES // 5 : -_SAMPLES // 3]
        around = self._cells(places[:, None] + _CELL * np.mgrid[-1:2, -1:2].reshape(2, -1).T)
        off_centre = np.abs(np.linspace(-1.3, 0.7, len(places)))
        best = (self._traffic[around].sum(1) + 3 * off_centre).argmin()
        self._traffic[around[0][best], around[1][best]] += 20
        return places[best]

    @staticmethod
    def _curves(start: Points, end: Points) -> Points:
        step = end - start
        aside = np.array([step[1], -step[0]]) * min(1.0, 330 / np.hypot(*step))
        controls = np.tile(np.linspace(start, end, 4), (len(_BENDS), 1, 1))
        controls[:, 1:3] += _BENDS[..., None] * aside
        return _BEZIER @ controls

    @staticmethod
    def _cells(points: Points) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
        cells = np.rint(points / _CELL).astype(int) % _CELLS
        return cells[..., 0], cells[..., 1]

    def _near(self, curves: Points, nodes: NDArray[np.int_]) -> NDArray[np.int_]:
        centres, reach = self._centres[nodes], self._halves[nodes] + _MARGIN
        return nodes[((centres + reach > curves.min((0, 1))) & (centres - reach < curves.max((0, 1)))).all(1)]

    def _inside(self, points: Points, nodes: list[int] | NDArray[np.int_], margin: float) -> NDArray[np.bool_]:
        (x, y), (wide, high) = self._centres[nodes].T, self._halves[nodes].T + margin
        return ((np.abs(points[..., :1] - x) < wide) & (np.abs(points[..., 1:] - y) < high)).any(-1)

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

    def _detours(self, source: int, target: int) -> Iterator[Points]:
        """The shortest way round the nodes, for a link that no single curve can serve."""
        points, previous = self._roads
        way = [target]
        while way[-1] != source:
            way.append(previous[source, way[-1]] if previous[source, way[-1]] >= 0 else source)
        path = points[way[::-1]]
        # Detours take turns at three distances from a corner, so that they can be told apart.
        self._lane = (self._lane + 1) % 3
        outward = np.zeros_like(path)
        outward[1:-1] = _CORNERS[(np.array(way[-2:0:-1], int) - len(self._centres)) % 4]
        yield _rounded(path + 3.0 * self._lane * outward)
        yield path


def _rounded(path: Points, reach: float = 16.0) -> Points:
    pieces = [path[:1]]
    for before, corner, after in zip(path, path[1:], path[2:], strict=False):
        legs = np.array([before, after]) - corner
        start, end = corner + legs * np.minimum(reach / np.hypot(*legs.T), 0.5)[:, None]
        pieces.append(_BEZIER[::6] @ np.array([start, corner, corner, end]))
    return np.vstack([*pieces, path[-1:]])


def _distances(path: Points) -> Points:
    return np.r_[0, np.cumsum(np.hypot(*np.diff(path, axis=0).T))]


def _at(path: Points, distances: Points) -> Points:
    along = _distances(path)
    return np.c_[np.interp(distances, along, path[:, 0]), np.interp(distances, along, path[:, 1])]


def resampled(path: Points, count: int) -> Points:
    return _at(path, np.linspace(0, _distances(path)[-1], count))


def _spaced(path: Points, spacing: float) -> Points:
    return resampled(path, int(_distances(path)[-1] / spacing) + 3)


def with_head(path: Points, width: float) -> tuple[Points, Points]:
    """The shaft and the head of an arrow of this `width` along `path`."""
    length = _distances(path)[-1]
    size = min(7 + 1.3 * width, 0.7 * length)
    shaft = _at(path, np.linspace(0, length - 0.85 * size, len(path)))
    base = _at(path, np.array([length - size]))[0]
    step = path[-1] - base
    aside = np.array([step[1], -step[0]]) / max(size, 1e-9) * (2.8 + 0.85 * width)
    return shaft, np.array([path[-1], base + aside, base - aside])
