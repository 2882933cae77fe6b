"""From the arrays that users give to prepared, gap-free columns."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from infocore.errors import InputError
from infocore.information.binned import Discrete
from infocore.information.estimator import Columns, Estimator, Measure, Series
from infocore.kernels import Flags, Ints

Lags = Sequence[tuple[str, Sequence[int]]]
"""For each side of a question: the argument that it takes, and at which lags."""


class Samples(NamedTuple):
    """The `sides` of one question. `rows` says which of the `size` given rows they stand for."""

    estimator: Estimator
    sides: list[Columns]
    rows: Ints | slice
    size: int
    given: Mapping[str, Columns]

    def entropy_offset(self) -> Measure:
        columns = [column[self.rows] for columns in self.given.values() for column in columns]
        return self.estimator.entropy_offset(columns)


def as_columns(values: ArrayLike | None) -> list[Series]:
    """A series, or a table with one row per sample, as contiguous columns. Masked values become NaN."""
    if values is None:
        return []
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("The rows differ in length. For several realisations, pass pooled=True.") from None
    if array.dtype.kind == "O":
        array = _from_objects(array)
    if array.ndim == 1:
        return [np.ascontiguousarray(array)]
    if array.ndim != 2 or not 0 < array.shape[1] <= array.shape[0]:
        raise InputError(
            f"An argument has the shape {array.shape}. Give a series, or a table with one row per sample and one "
            "column per variable. For several realisations, pass pooled=True."
        )
    return list(np.ascontiguousarray(array.T))


def gather(
    arguments: Mapping[str, Columns], estimator: Estimator, lags: Lags | None = None, age: Ints | None = None
) -> Samples:
    """Lag the arguments, drop the rows with a gap, and prepare each series once.

    Without `lags`, each argument is one side. `age` counts each row from the start of its realisation.
    """
    lags = lags or [(name, (0,)) for name in arguments]
    size = _common_size(arguments)
    reach = max(max(steps) for _, steps in lags)
    gaps = {name: _gaps(name, columns, estimator) for name, columns in arguments.items()}
    complete = age is None and all(flags is None for flags in gaps.values())
    rows: Ints | slice = slice(reach, size) if complete else _complete_rows(size, reach, lags, gaps, age)
    count = size - reach if isinstance(rows, slice) else rows.size
    if count < 2:
        raise InputError(f"Only {max(count, 0)} of {size} samples are left after lags and gaps. Give a longer record.")
    estimator = estimator.sized(count, sum(len(arguments[name]) * len(steps) for name, steps in lags))

    prepared: dict[str, list[Series]] = {}
    seed = 0
    for name, columns in arguments.items():
        used = None if isinstance(rows, slice) else _used(size, rows, name, lags)
        prepared[name] = [prepare_at(estimator, column, used, seed := seed + 1) for column in columns]
    sides: list[Columns] = [
        [column[_earlier(rows, lag)] for column in prepared[name] for lag in steps] for name, steps in lags
    ]
    return Samples(estimator, sides, rows, size, arguments)


def prepare_at(estimator: Estimator, values: Series, used: Flags | None, seed: int) -> Series:
    """The series prepared from its `used` values alone, which keep their places. The others become zero."""
    if used is None:
        return estimator.prepare(values, seed)
    part = estimator.prepare(values[used], seed)
    whole = np.zeros(values.size, part.dtype)
    whole[used] = part
    return whole


def _earlier(rows: Ints | slice, lag: int) -> Ints | slice:
    return slice(rows.start - lag, rows.stop - lag) if isinstance(rows, slice) else rows - lag


def _used(size: int, rows: Ints, argument: str, lags: Lags) -> Flags:
    used = np.zeros(size, bool)
    for lag in {lag for name, steps in lags if name == argument for lag in steps}:
        used[rows - lag] = True
    return used


def _common_size(arguments: Mapping[str, Columns]) -> int:
    sizes = {name: columns[0].size for name, columns in arguments.items() if columns}
    size, *others = set(sizes.values())
    if others:
        lengths = ", ".join(f"{name} has {size}" for name, size in sizes.items())
        raise InputError(f"The series differ in length: {lengths}. Give the same steps, with NaN for gaps.")
    return size


def _gaps(name: str, columns: Columns, estimator: Estimator) -> Flags | None:
    """The rows in which any column has a gap, or None if there are none."""
    gaps = None
    for column in columns:
        kind = column.dtype.kind
        if kind in "ibu":
            continue
        if kind == "f":
            if np.isfinite(column).all():
                continue
            if np.isinf(column).any():
                raise InputError(f"{name} holds an infinite value. Replace it with NaN to mark a gap.")
            missing = np.isnan(column)
        elif kind in "US" and isinstance(estimator, Discrete):
            missing = np.char.str_len(column) == 0
        else:
            raise InputError(f"{name} does not hold real numbers. For texts, use the discrete estimator.")
        gaps = missing if gaps is None else gaps | missing
    return gaps


def _complete_rows(size: int, reach: int, lags: Lags, gaps: Mapping[str, Flags | None], age: Ints | None) -> Ints:
    rows = np.arange(reach, size) if age is None else np.flatnonzero(age >= reach)
    for name, steps in lags:
        if (missing := gaps[name]) is not None:
            for lag in steps:
                rows = rows[~missing[rows - lag]]
    return rows


def _from_objects(array: Any) -> Series:
    """Numbers with None among them as floats, and texts with None or NaN among them with "" for those gaps."""
    if any(isinstance(item, str) for item in array.flat):
        return np.array([item if isinstance(item, str) else "" for item in array.flat]).reshape(array.shape)
    try:
        return array.astype(float)
    except (TypeError, ValueError):
        raise InputError("An argument holds neither numbers nor texts. Give numbers, with NaN for gaps.") from None
