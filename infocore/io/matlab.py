"""MATLAB .mat files: vectors, matrices and the fields of structs."""

import math
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.io
import xarray as xr

from infocore.errors import InputError
from infocore.runs.datasets import MOST_LAYERS
from infocore.runs.frames import distinct_names, run_of_table
from infocore.runs.reading import Reading
from infocore.runs.time_names import names_time

_DATE_VECTOR = ("year", "month", "day", "hour", "minute", "second")


def read_matlab(path: Path, reading: Reading) -> xr.Dataset:
    fields = dict(_fields(_load(path, reading)))
    arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray) and value.size > 1}
    arrays = {name: value for name, value in arrays.items() if value.ndim <= 2 and value.dtype.kind in "biufUO"}
    if not arrays:
        raise InputError(
            f"{reading.name} has no vectors of numbers. Save tables as structs (table2struct with "
            "ToScalar) and "
            "datetimes as datenum."
        )
    lengths = Counter(max(value.shape) for value in arrays.values())
    timed = [max(value.shape) for name, value in arrays.items() if names_time(name.rpartition(".")[2])]
    steps = max(timed or lengths, key=lambda length: length * lengths[length])
    columns: list[tuple[str, np.ndarray]] = []
    leaves = Counter(name.rpartition(".")[2] for name in fields)
    for name in fields:
        if name not in arrays or steps not in arrays[name].shape:
            reading.left_out[name] = f"not a series of {steps:,} numbers"
        elif arrays[name].size > MOST_LAYERS * steps and len(arrays) > 1:
            reading.left_out[name] = f"a matrix of {arrays[name].size // steps:,} series"
        else:
            leaf = name.rpartition(".")[2]
            columns += _columns(leaf if leaves[leaf] == 1 or names_time(leaf) else name, arrays[name], steps)
    table = pd.DataFrame(dict(zip(distinct_names([name for name, _ in columns]), (v for _, v in columns), strict=True)))
    table.index += 1
    return run_of_table(table, {}, reading)


def _load(path: Path, reading: Reading) -> dict[str, Any]:
    try:
        with path.open("rb") as stream:
            shapes = [shape for _, shape, _ in scipy.io.whosmat(stream)]
            longest = max((max(shape, default=1) for shape in shapes), default=1) or 1
            reading.check_size(longest, sum(map(math.prod, shapes)) // longest)
            return scipy.io.loadmat(stream, simplify_cells=True)
    except NotImplementedError:
        raise InputError(f"{reading.name} is in MATLAB's format 7.3. Save it with save(..., '-v7').") from None
    except InputError:
        raise
    except (scipy.io.matlab.MatReadError, OSError, ValueError, TypeError, IndexError, zlib.error):
        raise InputError(
            f"{reading.name} is cut short, or holds objects that only MATLAB reads. Save it again with plain "
            "arrays, and datetimes as datenum."
        ) from None


def _fields(struct: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in struct.items():
        if isinstance(value, Mapping):
            yield from _fields(value, f"{prefix}{name}.")
        elif not name.startswith("__"):
            yield prefix + name, value


def _columns(name: str, array: np.ndarray, steps: int) -> list[tuple[str, np.ndarray]]:
    array = array.astype(str) if array.dtype.kind == "O" else array
    if array.ndim == 1:
        return [(name, array)]
    series = array.T if array.shape[0] == steps else array
    if (names_time(name) or name.lower() == "datevec") and 3 <= len(series) <= len(_DATE_VECTOR):
        return list(zip(_DATE_VECTOR, series, strict=False))
    return [(f"{name}_{number}", values) for number, values in enumerate(series, 1)]
