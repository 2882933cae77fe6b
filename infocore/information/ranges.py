"""Counting neighbours along one or two axes, by their ranks, in time that does not grow with their number."""

from typing import NamedTuple

import numpy as np

from infocore.information.counts import grouped
from infocore.information.lanes import WIDTH, aligned, load, store
from infocore.kernels import Floats, Ints, kernel

_BITS = WIDTH.bit_length() - 1
_STEPS = np.triu(np.ones((WIDTH, WIDTH)), 1)  # Row i has a one in every lane after i.


class Line(NamedTuple):
    """Each point's rank on one axis, and the ranks from `low` to below `high` that lie within its radius."""

    rank: Ints
    low: Ints
    high: Ints


@kernel
def on_line(ordered: Floats, centres: Floats, radii: Floats) -> Line:
    """Bisects the `ordered` centres. It compares differences, as the distances did, so rounding cannot disagree."""
    size = ordered.size
    rank, low, high = np.zeros(size, np.uint32), np.zeros(size, np.uint32), np.zeros(size, np.uint32)
    # Many searches take each step together, so that none waits for the memory that it asked for.
    for start in range(0, size, 64):
        span = size
        points = range(np.uint64(start), np.uint64(min(start + 64, size)))
        while span > 1:
            half = np.uint32(span // 2)
            for point in points:
                centre, radius = centres[point], radii[point]
                rank[point] += half * (ordered[rank[point] + half] <= centre)
                low[point] += half * (centre - ordered[low[point] + half] >= radius)
                high[point] += half * (ordered[high[point] + half] - centre < radius)
            span -= span // 2
        for point in points:
            low[point] += centres[point] - ordered[low[point]] >= radii[point]
            high[point] = max(high[point] + 1, low[point])
    return Line(rank, low, high)


@kernel
def in_plane(first: Line, second: Line) -> Ints:
    """How many points lie within each point's radius on both axes.

    It passes along the first, tallying the points behind by their rank on the second. The tally has a row for
    each digit of a rank in base 16, so one point or one question touches few rows.
    """
    (rank, low, high), (other_rank, other_low, other_high) = first, second
    size = rank.size
    offsets = [0]
    while size >> _BITS * (len(offsets) - 1):
        offsets.append(offsets[-1] + ((size >> _BITS * len(offsets)) + 1) * WIDTH)
    starts, tally = np.array(offsets[:-1]), aligned(offsets[-1])
    tally[:] = 0
    points = grouped(rank, size)[0]
    ends = np.concatenate((low, high))
    counts = np.zeros(size, np.int64)
    passed = 0
    for end in grouped(ends, size + 1)[0]:
        while passed < size and rank[points[passed]] < ends[end]:
            digits = np.int64(other_rank[points[passed]])
            for start in starts:
                row = start + (digits & -WIDTH)
                store(tally, row, load(tally, row) + load(_STEPS, digits % WIDTH * WIDTH))
                digits >>= _BITS
            passed += 1
        closing = end >= size
        point = np.uint64(end - size * closing)
        below, above, between = np.int64(other_low[point]), np.int64(other_high[point]), 0.0
        for start in starts:
            between += tally[np.uint64(start + above)] - tally[np.uint64(start + below)]
            below, above = below >> _BITS, above >> _BITS
        counts[point] += (2 * closing - 1) * np.int64(between)
    return counts
