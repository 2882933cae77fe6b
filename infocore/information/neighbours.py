"""Exact neighbour distances and counts in the maximum norm.

The 16 points of a leaf lie close together, so they walk the tree as one, each in its own lane.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from infocore.information.lanes import WIDTH, any_below, apart, if_below, least, load, most, splat, store
from infocore.information.tree import build
from infocore.kernels import Floats, Ints, kernel
from infocore.work import checkpoint

_DEPTH = 64
_LEAVES_PER_CHECKPOINT = 1024


class Neighbourhoods:
    """Around each point, the largest open cube that leaves out its `k`-th neighbour.

    `radii` and counts are in the tree's order; `in_given_order` puts them back.
    """

    def __init__(self, columns: Floats, k: int) -> None:
        self._columns = columns
        self._tree = tree = build(columns)
        self._radii = np.empty(len(tree.points) * WIDTH)
        for first, last in self._batches():
            _find_radii(tree.points, tree.spans, tree.boxes, k, first, last, self._radii)
        self.radii = self._radii[: tree.order.size]

    def count(self, start: int, stop: int) -> Ints:
        """How many points, itself included, are in each point's cube along the axes from `start` to `stop`."""
        queries = self._tree.points
        counts = np.empty(self._radii.size)
        if stop - start == 1:
            _count_on_line(np.sort(self._columns[start]), queries, start, self._radii, counts)
        else:
            points, _, spans, boxes = build(self._columns[start:stop])
            for first, last in self._batches():
                _count(points, spans, boxes, queries, start, self._radii, first, last, counts)
        return counts[: self.radii.size].astype(np.intp)

    def in_given_order(self, values: Floats) -> Floats:
        restored = np.empty(values.size)
        restored[self._tree.order] = values
        return restored

    def _batches(self) -> Iterator[tuple[int, int]]:
        leaves = len(self._tree.points)
        for first in range(0, leaves, _LEAVES_PER_CHECKPOINT):
            checkpoint()
            yield first, min(first + _LEAVES_PER_CHECKPOINT, leaves)


@kernel
def _find_radii(points: Floats, spans: Ints, boxes: Floats, k: int, first: int, last: int, out: Floats) -> None:
    dimensions = points.shape[1]
    best = np.empty((k + 1, WIDTH))  # Each lane's smallest distances, rising. The first is to itself.
    stack = np.empty(_DEPTH, np.int64)
    for leaf in range(first, last):
        query = leaf * dimensions * WIDTH
        best[:] = np.inf
        # Going down to the leaf stacks the siblings on the way, so that the nearest come off first.
        node, depth = 0, 0
        while spans[node, 1] - spans[node, 0] > WIDTH:
            right = leaf * WIDTH >= spans[2 * node + 2, 0]
            stack[depth] = 2 * node + 2 - right
            node, depth = 2 * node + 1 + right, depth + 1
        stack[depth] = node
        while depth >= 0:
            node, depth = stack[depth], depth - 1
            if not any_below(_gap(points, query, boxes, node), load(best, k * WIDTH)):
                continue
            start, stop = spans[node, 0], spans[node, 1]
            if stop - start > WIDTH:
                right = start < leaf * WIDTH
                stack[depth + 1], stack[depth + 2] = 2 * node + 2 - right, 2 * node + 1 + right
                depth += 2
                continue
            for lane in range(stop - start):
                distance = _distance(points, query, points, start // WIDTH, lane)
                for rank in range(k + 1):
                    held = load(best, rank * WIDTH)
                    store(best, rank * WIDTH, least(held, distance))
                    distance = most(held, distance)
        store(out, leaf * WIDTH, load(best, k * WIDTH))


@kernel
def _count(
    points: Floats,
    spans: Ints,
    boxes: Floats,
    queries: Floats,
    first_axis: int,
    radii: Floats,
    first: int,
    last: int,
    out: Floats,
) -> None:
    stack = np.empty(_DEPTH, np.int64)
    stacked_radii = np.empty((_DEPTH, WIDTH))  # A lane that has counted a whole node has radius 0 below it.
    zero, one = splat(0.0), splat(1.0)
    for leaf in range(first, last):
        query = (leaf * queries.shape[1] + first_axis) * WIDTH
        total = zero
        stack[0], depth = 0, 0
        store(stacked_radii, 0, load(radii, leaf * WIDTH))
        while depth >= 0:
            node, radius = stack[depth], load(stacked_radii, depth * WIDTH)
            depth -= 1
            start, stop = spans[node, 0], spans[node, 1]
            reach = _reach(queries, query, boxes, node)
            total = if_below(reach, radius, total + splat(stop - start), total)
            radius = if_below(reach, radius, zero, radius)
            if not any_below(_gap(queries, query, boxes, node), radius):
                continue
            if stop - start > WIDTH:
                for child in range(2 * node + 1, 2 * node + 3):
                    depth += 1
                    stack[depth] = child
                    store(stacked_radii, depth * WIDTH, radius)
                continue
            for lane in range(stop - start):
                distance = _distance(queries, query, points, start // WIDTH, lane)
                total = if_below(distance, radius, total + one, total)
        store(out, leaf * WIDTH, total)


@kernel
def _count_on_line(ordered: Floats, queries: Floats, axis: int, radii: Floats, out: Floats) -> None:
    """Two bisections a point. They compare differences, as the distances did, so rounding cannot disagree."""
    below, above = np.empty(WIDTH, np.uint64), np.empty(WIDTH, np.uint64)
    for leaf in range(len(queries)):
        below[:], above[:] = 0, 0
        span = ordered.size
        while span > 1:
            half = np.uint64(span // 2)
            for lane in range(WIDTH):
                centre, radius = queries[leaf, axis, lane], radii[leaf * WIDTH + lane]
                below[lane] += half * np.uint64(centre - ordered[below[lane] + half] >= radius)
                above[lane] += half * np.uint64(ordered[above[lane] + half] - centre < radius)
            span -= span // 2
        for lane in range(WIDTH):
            inside = queries[leaf, axis, lane] - ordered[below[lane]] < radii[leaf * WIDTH + lane]
            out[leaf * WIDTH + lane] = max(np.int64(above[lane]) - np.int64(below[lane]) + inside, 0)


@kernel
def _distance(queries: Floats, query: int, points: Floats, leaf: int, lane: int) -> Any:
    """From each lane's point to one point."""
    distance = apart(load(queries, query), splat(points[np.uint64(leaf), 0, np.uint64(lane)]))
    for axis in range(1, points.shape[1]):
        other = splat(points[np.uint64(leaf), np.uint64(axis), np.uint64(lane)])
        distance = most(distance, apart(load(queries, query + axis * WIDTH), other))
    return distance


@kernel
def _gap(queries: Floats, query: int, boxes: Floats, node: int) -> Any:
    """From each lane's point to the nearest point of a node's box."""
    gap = splat(0.0)
    for axis in range(boxes.shape[1]):
        own = load(queries, query + axis * WIDTH)
        gap = most(gap, most(splat(boxes[node, axis, 0]) - own, own - splat(boxes[node, axis, 1])))
    return gap


@kernel
def _reach(queries: Floats, query: int, boxes: Floats, node: int) -> Any:
    """From each lane's point to the furthest point of a node's box."""
    reach = splat(0.0)
    for axis in range(boxes.shape[1]):
        own = load(queries, query + axis * WIDTH)
        reach = most(reach, most(own - splat(boxes[node, axis, 0]), splat(boxes[node, axis, 1]) - own))
    return reach
