"""A k-d tree whose leaves each fill one vector of lanes."""

from typing import NamedTuple

import numpy as np

from infocore.information.lanes import WIDTH, aligned
from infocore.kernels import Floats, Ints, kernel


class Tree(NamedTuple):
    """Node 0 is the root, and the children of node i are 2i + 1 and 2i + 2.

    `points` is (leaf, dimension, lane), with the last leaf filled up by copies of its last point. `order` is
    the sample at each place. `spans` holds each node's first place and the one after its last, and `boxes`
    its (node, dimension, low or high) bounds. A node of at most WIDTH points is a leaf.
    """

    points: Floats
    order: Ints
    spans: Ints
    boxes: Floats


@kernel
def build(columns: Floats) -> Tree:
    """The tree of the points whose coordinates are the rows of `columns`."""
    dimensions, size = columns.shape
    leaves = -(-size // WIDTH)
    nodes = 1
    while nodes < 2 * leaves - 1:
        nodes = 2 * nodes + 1
    order = np.arange(size).astype(np.uint32)
    spans = np.zeros((nodes, 2), np.int64)
    boxes = np.empty((nodes, dimensions, 2))
    keys = np.empty(size)
    spans[0, 1] = size
    pending = [0]  # Depth first, so that a branch's points stay in the cache until it is done.
    while pending:
        node = pending.pop()
        first, last = spans[node, 0], spans[node, 1]
        if last - first <= WIDTH:
            continue
        axis = _widest(columns, order, first, last)
        for place in range(np.uint64(first), np.uint64(last)):
            keys[place] = columns[axis, order[place]]
        middle = first + (last - first + 2 * WIDTH - 1) // (2 * WIDTH) * WIDTH
        _select(keys, order, first, last, middle)
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = first, middle
        spans[2 * node + 2, 0], spans[2 * node + 2, 1] = middle, last
        pending.extend((2 * node + 2, 2 * node + 1))

    points = aligned(leaves * dimensions * WIDTH).reshape(leaves, dimensions, WIDTH)
    for leaf in range(leaves):
        for axis in range(dimensions):
            for lane in range(WIDTH):
                points[leaf, axis, lane] = columns[axis, order[min(leaf * WIDTH + lane, size - 1)]]
    _bound(points, spans, boxes)
    return Tree(points, order, spans, boxes)


@kernel
def _widest(columns: Floats, order: Ints, first: int, last: int) -> int:
    """The axis of most spread among a few of the points. Unlike the range, one outlier does not decide it."""
    step = max((last - first) // 16, 1)
    best, widest = 0, -1.0
    for axis in range(columns.shape[0]):
        spread, previous = 0.0, columns[axis, order[last - 1]]
        for place in range(first, last, step):
            value = columns[axis, order[np.uint64(place)]]
            spread += abs(value - previous)
            previous = value
        if spread > widest:
            best, widest = axis, spread
    return best


@kernel
def _select(keys: Floats, order: Ints, first: int, last: int, middle: int) -> None:
    """Rearrange both arrays so that no key before `middle` is above one from `middle` on."""
    state = np.uint64(last)
    while first < middle < last:
        # Scattered picks keep sorted and periodic series from making this quadratic.
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        count = np.uint64(last - first)
        a = keys[first + np.int64(((state >> np.uint64(32)) * count) >> np.uint64(32))]
        b = keys[first + np.int64(((state & np.uint64(0xFFFFFFFF)) * count) >> np.uint64(32))]
        pivot = max(min(a, b), min(max(a, b), keys[middle]))
        split = _partition(keys, order, first, last, pivot)
        if split == first:
            split = _partition(keys, order, first, last, np.nextafter(pivot, np.inf))
            if split >= middle:
                return
        if split <= middle:
            first = split
        else:
            last = split


@kernel
def _partition(keys: Floats, order: Ints, first: int, last: int, pivot: float) -> int:
    """Move the keys below `pivot` to the front, without a branch to mispredict. Returns where they end."""
    split = np.uint64(first)
    for place in range(np.uint64(first), np.uint64(last)):
        key, sample = keys[place], order[place]
        keys[place], order[place] = keys[split], order[split]
        keys[split], order[split] = key, sample
        split += np.uint64(key < pivot)
    return np.int64(split)  # type: ignore[return-value]


@kernel
def _bound(points: Floats, spans: Ints, boxes: Floats) -> None:
    for node in range(len(spans) - 1, -1, -1):
        count = spans[node, 1] - spans[node, 0]
        for axis in range(points.shape[1] if count else 0):
            if count > WIDTH:
                low = min(boxes[2 * node + 1, axis, 0], boxes[2 * node + 2, axis, 0])
                high = max(boxes[2 * node + 1, axis, 1], boxes[2 * node + 2, axis, 1])
            else:
                low, high = np.inf, -np.inf
                for lane in range(WIDTH):
                    value = points[spans[node, 0] // WIDTH, axis, lane]
                    low, high = min(low, value), max(high, value)
            boxes[node, axis, 0], boxes[node, axis, 1] = low, high
