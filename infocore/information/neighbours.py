"""Exact neighbour distances and counts in the maximum norm.

The 16 points of a leaf lie close together, so they walk the tree as one, each in its own lane.
"""

from typing import Any

import numpy as np

from infocore.information.lanes import WIDTH, aligned, any_below, apart, if_below, least, load, most, splat, store
from infocore.information.ranges import in_plane, on_line
from infocore.information.tree import Tree, build
from infocore.kernels import Floats, Ints, kernel

_DEPTH = 64


@kernel
def neighbourhoods(columns: Floats, ordered: Floats, k: int, views: Ints, stop: Ints) -> tuple[Floats, Ints]:
    """Each point's distance to its `k`-th neighbour, and how many points, itself included, lie nearer than that
    in each view.

    `ordered` is the `columns`, each sorted. A view is the axes from its first number to below its second. Once
    `stop` is set, the result is meaningless.
    """
    size = columns.shape[1]
    tree = build(columns)
    padded = _find_radii(tree, k, stop)
    radii = padded[:size]
    axes = [axis for axis in range(len(columns)) if _in_narrow_view(views, axis)]
    lines = [on_line(ordered[axis], columns[axis][tree.order], radii) for axis in axes]
    counts = np.empty((len(views), size), np.int32)
    for view in range(len(views)):
        first, last = views[view]
        if last == first:
            found = np.full(size, size)
        elif last == first + 1:
            found = lines[axes.index(first)].high.astype(np.int64) - lines[axes.index(first)].low
        elif last == first + 2:
            found = in_plane(lines[axes.index(first)], lines[axes.index(first + 1)])
        else:
            found = _count(build(columns[first:last]), tree.points, first, padded, stop).astype(np.int64)
        for place in range(size):
            counts[view, tree.order[place]] = found[place]
    in_given_order = np.empty(size)
    in_given_order[tree.order] = radii
    return in_given_order, counts


@kernel
def _in_narrow_view(views: Ints, axis: int) -> bool:
    return bool(((views[:, 0] <= axis) & (axis < views[:, 1]) & (views[:, 1] - views[:, 0] <= 2)).any())


@kernel
def _find_radii(tree: Tree, k: int, stop: Ints) -> Floats:
    points, _, spans, boxes = tree
    out = np.zeros(len(points) * WIDTH)
    dimensions = points.shape[1]
    distances = aligned(WIDTH * WIDTH)
    best = aligned((k // 5 + 1) * 5 * WIDTH)  # Each lane's smallest distances, rising. The first is to itself.
    stack = np.empty(_DEPTH, np.int64)
    for leaf in range(len(points)):
        if stop[0]:
            break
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
            start, end = spans[node, 0], spans[node, 1]
            if end - start > WIDTH:
                right = start < leaf * WIDTH
                stack[depth + 1], stack[depth + 2] = 2 * node + 2 - right, 2 * node + 1 + right
                depth += 2
                continue
            _measure(points, query, points, start // WIDTH, distances)
            for rank in range(0, k + 1, 5):
                _keep_least(best, rank, distances, end - start)
        store(out, leaf * WIDTH, load(best, k * WIDTH))
    return out


@kernel
def _count(tree: Tree, queries: Floats, first_axis: int, radii: Floats, stop: Ints) -> Floats:
    points, _, spans, boxes = tree
    out = np.zeros(radii.size)
    stack = np.empty(_DEPTH, np.int64)
    distances = aligned(WIDTH * WIDTH)
    stacked_radii = aligned(_DEPTH * WIDTH)  # A lane that has counted a whole node has radius 0 below it.
    zero, one = splat(0.0), splat(1.0)
    for leaf in range(len(points)):
        if stop[0]:
            break
        query = (leaf * queries.shape[1] + first_axis) * WIDTH
        total = zero
        stack[0], depth = 0, 0
        store(stacked_radii, 0, load(radii, leaf * WIDTH))
        while depth >= 0:
            node, radius = stack[depth], load(stacked_radii, depth * WIDTH)
            depth -= 1
            start, end = spans[node, 0], spans[node, 1]
            reach = _reach(queries, query, boxes, node)
            total = if_below(reach, radius, total + splat(end - start), total)
            radius = if_below(reach, radius, zero, radius)
            if not any_below(_gap(queries, query, boxes, node), radius):
                continue
            if end - start > WIDTH:
                for child in range(2 * node + 1, 2 * node + 3):
                    depth += 1
                    stack[depth] = child
                    store(stacked_radii, depth * WIDTH, radius)
                continue
            _measure(queries, query, points, start // WIDTH, distances)
            for index in range(end - start):
                total = if_below(load(distances, index * WIDTH), radius, total + one, total)
        store(out, leaf * WIDTH, total)
    return out


@kernel
def _keep_least(best: Floats, first: int, distances: Floats, count: int) -> None:
    """Merge so many `distances` into five ranks of `best`, held in registers. What falls off the end stays in
    `distances`, for the next five."""
    a, b, c = load(best, first * WIDTH), load(best, (first + 1) * WIDTH), load(best, (first + 2) * WIDTH)
    d, e = load(best, (first + 3) * WIDTH), load(best, (first + 4) * WIDTH)
    for index in range(count):
        new = load(distances, index * WIDTH)
        a, new = least(a, new), most(a, new)
        b, new = least(b, new), most(b, new)
        c, new = least(c, new), most(c, new)
        d, new = least(d, new), most(d, new)
        e, new = least(e, new), most(e, new)
        store(distances, index * WIDTH, new)
    for rank, held in enumerate((a, b, c, d, e)):
        store(best, (first + rank) * WIDTH, held)


@kernel
def _measure(queries: Floats, query: int, points: Floats, leaf: int, distances: Floats) -> None:
    """From each lane's point to each point of a leaf. Two axes at a time halve the passes over `distances`."""
    last = points.shape[1] - 1
    for axis in range(0, last + 1, 2):
        other = min(axis + 1, last)
        first, second = load(queries, query + axis * WIDTH), load(queries, query + other * WIDTH)
        for index in range(WIDTH):
            distance = most(
                apart(first, splat(points[np.uint64(leaf), np.uint64(axis), index])),
                apart(second, splat(points[np.uint64(leaf), np.uint64(other), index])),
            )
            store(distances, index * WIDTH, most(distance, load(distances, index * WIDTH)) if axis else distance)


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
