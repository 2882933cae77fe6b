"""Entropies from integer codes. No table is ever much larger than the number of samples."""

from typing import Any, NamedTuple

import numpy as np

from infocore.information.estimator import Columns
from infocore.kernels import Floats, Ints, kernel

SMALL_TABLE = 4096
_CHUNK = 1024
_INTEGERS = frozenset(map(np.dtype, (np.int8, np.uint8, np.int16, np.int32, np.int64)))
_N_LOG_N = np.arange(1024) * np.log(np.maximum(np.arange(1024), 1))


class Cells(NamedTuple):
    """Each sample's cell, from 0 to below `levels`. Some cells may be empty."""

    codes: Ints
    levels: int


def joint(columns: Columns, size: int = 0) -> Cells:
    """One code for each combination of the columns, in their lexical order. No columns make one cell."""
    cells = Cells(np.zeros(columns[0].size if columns else size, np.int64), 1)
    room = max(cells.codes.size, SMALL_TABLE)
    for column in columns:
        low, high = _bounds(column)
        levels = high - low + 1
        if levels > room:
            (column, levels), low = _occupied(column), 0
        _extend(cells.codes, column, low, levels)
        cells = Cells(cells.codes, cells.levels * levels)
        if cells.levels > room:
            cells = _occupied(cells.codes)
    return cells


def terms(x: Columns, y: Columns, given: Columns) -> list[tuple[int, Cells]]:
    """I(x; y | given) as four entropies: the sign of each, and its cells."""
    sides = ((1, [*given, *x]), (1, [*given, *y]), (-1, [*given, *x, *y]), (-1, given))
    return [(sign, joint(columns, x[0].size)) for sign, columns in sides]


def surprise(cells: Cells) -> Floats:
    return -np.log(np.bincount(cells.codes)[cells.codes] / cells.codes.size)


def information(x: Columns, y: Columns, given: Columns) -> float:
    """The plug-in I(x; y | given)."""
    size = x[0].size
    first, second, third = (side[0] if len(side) == 1 else joint(side, size).codes for side in (x, y, given))
    if not first.dtype == second.dtype == third.dtype:
        first, second, third = (codes.astype(np.int64, copy=False) for codes in (first, second, third))
    value = _dense_information(first, second, third)
    if value < 0:
        value = max(sum(sign * surprise(cells).mean() for sign, cells in terms(x, y, given)), 0.0)
    return float(value)


def quick_transfer(source: Any, target: Any, lag: Any) -> float:
    """The transfer entropy of two plain integer arrays, or -1 for anything else.

    On a thousand steps, the checks and lags of the general way take longer than the counting.
    """
    if (
        type(source) is type(target) is np.ndarray
        and source.dtype is target.dtype
        and source.dtype in _INTEGERS
        and source.ndim == target.ndim == 1
        and type(lag) is int
        and 0 < lag < source.size - 1 == target.size - 1
    ):
        return _dense_information(source[:-lag], target[lag:], target[lag - 1 : -1])
    return -1.0


@kernel
def left_out_entropy(codes: Ints, levels: int, blocks: Ints) -> Floats:
    """The entropy with each block left out in turn, by subtracting that block's counts."""
    total = np.zeros(levels, np.int64)
    for code in codes:
        total[code] += 1
    whole = 0.0
    for count in total:
        whole += n_log_n(count)
    order, starts = grouped(blocks, blocks.max() + 1)
    entropies = np.empty(starts.size - 1)
    inside = np.zeros(levels, np.int64)
    for block in range(entropies.size):
        rows = order[starts[block] : starts[block + 1]]
        for row in rows:
            inside[codes[row]] += 1
        rest = whole
        for row in rows:
            code = codes[row]
            if inside[code]:
                rest += n_log_n(total[code] - inside[code]) - n_log_n(total[code])
                inside[code] = 0
        kept = codes.size - rows.size
        entropies[block] = np.log(kept) - rest / kept
    return entropies


@kernel
def grouped(codes: Ints, levels: int) -> tuple[Ints, Ints]:
    """The rows in order of their code, and where each code's rows start."""
    starts = np.zeros(levels + 1, np.int64)
    for code in codes:
        starts[code + 1] += 1
    starts = np.cumsum(starts)
    place = starts[:-1].copy()
    order = np.empty(codes.size, np.int64)
    for row in range(codes.size):
        order[place[codes[row]]] = row
        place[codes[row]] += 1
    return order, starts


@kernel
def n_log_n(count: Any) -> float:
    return _N_LOG_N[count] if count < _N_LOG_N.size else count * np.log(count)


def _occupied(codes: Ints) -> Cells:
    values, compact = np.unique(codes, return_inverse=True)
    return Cells(compact, values.size)


@kernel
def _bounds(codes: Ints) -> tuple[int, int]:
    low = high = codes[0]
    for index in range(codes.size):
        low, high = min(low, codes[index]), max(high, codes[index])
    return np.int64(low), np.int64(high)  # type: ignore[return-value]


@kernel
def _extend(codes: Ints, column: Ints, low: int, levels: int) -> None:
    for index in range(codes.size):
        codes[index] = codes[index] * levels + (column[index] - low)


@kernel
def _dense_information(x: Ints, y: Ints, given: Ints) -> float:
    """I(x; y | given) from one table, or -1 where that table would be too large."""
    (x_low, x_high), (y_low, y_high), (z_low, z_high) = _bounds(x), _bounds(y), _bounds(given)
    cells = (float(x_high) - x_low + 1) * (float(y_high) - y_low + 1) * (float(z_high) - z_low + 1)
    if cells > min(max(4 * x.size, SMALL_TABLE), 2**31) or max(x_high, y_high, z_high, -x_low, -y_low, -z_low) > 2**31:
        return -1.0
    x_levels, y_levels, z_levels = x_high - x_low + 1, y_high - y_low + 1, z_high - z_low + 1
    table = np.zeros(z_levels * y_levels * x_levels, np.int32)
    first = (z_low * y_levels + y_low) * x_levels + x_low
    # Finding the cells vectorises and counting them cannot, so they are two loops.
    places = np.empty(_CHUNK, np.uint32)
    for start in range(0, x.size, _CHUNK):
        xs, ys, zs = x[start : start + _CHUNK], y[start : start + _CHUNK], given[start : start + _CHUNK]
        for row in range(xs.size):
            places[row] = (zs[row] * y_levels + ys[row]) * x_levels + xs[row] - first
        for row in range(xs.size):
            table[places[row]] += 1

    total = 0.0
    with_x = np.empty(x_levels, np.int64)
    for plane in table.reshape(z_levels, y_levels, x_levels):
        with_x[:] = 0
        for line in plane:
            with_y = 0
            for level in range(x_levels):
                total += n_log_n(line[level])
                with_x[level] += line[level]
                with_y += line[level]
            total -= n_log_n(with_y)
        for count in with_x:
            total -= n_log_n(count)
        total += n_log_n(with_x.sum())
    return max(total / x.size, 0.0)
