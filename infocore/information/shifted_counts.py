"""Plug-in information at many evenly spaced shifts of the source, all counted at once.

Each source value becomes a row of half-bytes with a one at its level. These rows are laid out so that the values
which one sample meets under successive shifts lie side by side. Counting a cell of the target under every
shift is then a sum of contiguous bytes, which the processor does 32 or 64 at a time.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from infocore.information.counts import Cells, grouped, joint
from infocore.information.estimator import Columns
from infocore.kernels import Floats, Ints, kernel
from infocore.work import checkpoint

MOST_LEVELS = 48
"""Past this many levels of the source, counting each shift by itself is quicker."""

_WIDTH = 2048  # Bytes summed side by side: the counters then stay in the fastest cache.
_ROWS_PER_BYTE = 248  # A byte counts to 255, and rows are added eight at a time.

Bytes = NDArray[np.uint8]


def shifted_information(source: Cells, y: Columns, given: Columns, shifts: range) -> Floats:
    size = source.codes.size
    order, starts = grouped(*joint([*given, *y]))
    condition = joint(given, size).codes
    span = -(-size // shifts.step) + len(shifts)
    pairs = (source.levels + 1) // 2
    layout = _lay_out(source.codes, pairs, shifts.start % size, shifts.step, span)
    places = _places(order, shifts.step, span, pairs)
    starts = np.unique(starts)
    cell_condition = condition[order[starts[:-1]]]
    table = _n_log_n_table(size.bit_length())

    values = np.empty(len(shifts))
    batch = _WIDTH // (2 * pairs)
    for first in range(0, values.size, batch):
        checkpoint()
        part = values[first : first + batch]
        _sum_cells(layout[first * pairs :], places, starts, cell_condition, 2 * pairs, table, part)
    return np.maximum(values / size, 0.0)


@lru_cache(maxsize=4)
def _n_log_n_table(bits: int) -> Floats:
    counts = np.arange(2.0**bits)
    return xlogy(counts, counts)


@kernel
def _lay_out(codes: Ints, pairs: int, first: int, stride: int, span: int) -> Bytes:
    """At [phase, j]: a byte for each pair of levels, for sample first + phase + j * stride, wrapping round."""
    layout = np.zeros(stride * span * pairs, np.uint8)
    for phase in range(stride):
        row = (first + phase) % codes.size
        for j in range(span):
            code = codes[np.uint64(row)]
            layout[np.uint64((phase * span + j) * pairs + (code >> 1))] = 1 << 4 * (code & 1)
            row += stride
            while row >= codes.size:
                row -= codes.size
    return layout


@kernel
def _places(rows: Ints, stride: int, span: int, pairs: int) -> Ints:
    """Where in the layout each row's first shift lies."""
    places = np.empty(rows.size, np.int64)
    for index in range(rows.size):
        j = np.int64((rows[index] + 0.5) * (1.0 / stride))
        places[index] = ((rows[index] - j * stride) * span + j) * pairs
    return places


@kernel
def _sum_cells(
    layout: Bytes, places: Ints, starts: Ints, condition: Ints, levels: int, table: Floats, out: Floats
) -> None:
    """Samples times information, for as many shifts as `out` holds. Cells of one condition are adjacent."""
    width = out.size * levels
    paired = np.empty(width // 2, np.uint16)
    recent = paired.view(np.uint8)
    in_cell = np.zeros(width, np.uint32)
    in_condition = np.zeros(width, np.uint32)
    total = np.zeros(width)
    fixed, condition_size = 0.0, 0
    for cell in range(condition.size):
        for first in range(starts[cell], starts[cell + 1], _ROWS_PER_BYTE):
            _add_rows(layout, places[first : min(first + _ROWS_PER_BYTE, starts[cell + 1])], paired)
            for lane in range(width):
                in_cell[lane] += recent[lane]
        for lane in range(width):
            total[lane] += table[in_cell[lane]]
        for lane in range(width):
            in_condition[lane] += in_cell[lane]
            in_cell[lane] = 0
        fixed -= table[starts[cell + 1] - starts[cell]]
        condition_size += starts[cell + 1] - starts[cell]
        if cell + 1 == condition.size or condition[cell + 1] != condition[cell]:
            for lane in range(width):
                total[lane] -= table[in_condition[lane]]
                in_condition[lane] = 0
            fixed += table[condition_size]
            condition_size = 0
    for shift in range(out.size):
        out[shift] = fixed
        for level in range(levels):
            out[shift] += total[shift * levels + level]


@kernel
def _add_rows(layout: Bytes, places: Ints, sums: NDArray[np.uint16]) -> None:
    sums[:] = 0
    eights = places.size - places.size % 8
    for row in range(0, eights, 8):
        a, b = np.uint64(places[row]), np.uint64(places[row + 1])
        c, d = np.uint64(places[row + 2]), np.uint64(places[row + 3])
        e, f = np.uint64(places[row + 4]), np.uint64(places[row + 5])
        g, h = np.uint64(places[row + 6]), np.uint64(places[row + 7])
        # Unsigned indices spare the check for negative ones, which would stop the loop from vectorising.
        for i in range(np.uint64(sums.size)):
            first = layout[a + i] + layout[b + i] + layout[c + i] + layout[d + i]
            sums[i] += _widened(np.uint8(first + layout[e + i] + layout[f + i] + layout[g + i] + layout[h + i]))
    for row in range(eights, places.size):
        a = np.uint64(places[row])
        for i in range(np.uint64(sums.size)):
            sums[i] += _widened(layout[a + i])


@kernel
def _widened(halves: np.uint8) -> np.uint16:
    """A byte for each half of this one."""
    return np.uint16((halves | np.uint16(halves) << 4) & 0x0F0F)
