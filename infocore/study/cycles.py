"""Anomalies: a run without its mean daily or seasonal cycle."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from infocore import timeaxis
from infocore.errors import InputError, unknown

CYCLES = ("daily", "seasonal")
WINDOW_DAYS = 31


def without_cycles(run: xr.Dataset, cycles: Sequence[str]) -> xr.Dataset:
    for cycle in cycles:
        if cycle not in CYCLES:
            raise unknown("cycle", cycle, CYCLES)
    if not cycles:
        return run
    lengths = timeaxis.cycles(run["time"])
    if lengths.day is None or lengths.year is None:
        raise InputError("Removing a cycle needs dates, and this record has only step numbers.")
    if "daily" in cycles and (lengths.day < 2 or lengths.day % 1):
        raise InputError("Removing the daily cycle needs steps that divide a day. Remove only the seasonal one.")
    if "seasonal" in cycles and run.sizes["time"] < 2 * int(lengths.year) - 1:
        raise InputError("Removing the seasonal cycle needs two years of data. Keep it, or give a longer record.")
    steps = np.arange(run.sizes["time"])
    per_day = round(lengths.day) if "daily" in cycles else 1
    if "seasonal" in cycles:
        seasons = round(lengths.year / max(lengths.day, 1))
        season = np.floor(steps / lengths.year * seasons + 0.5).astype(int) % seasons
        window, ends = max(round(WINDOW_DAYS * seasons / 365), 1), "wrap"
    else:
        # The daily cycle changes through the year, so it is that of the days around.
        season, window, ends = steps // per_day, WINDOW_DAYS, "constant"
    cell, shape = season * per_day + steps % per_day, (int(season.max()) + 1, per_day)
    anomalies = {
        name: series.values - _cell_means(series.values, cell, shape, window, ends)[cell]
        for name, series in run.data_vars.items()
    }
    return run.copy(data=anomalies)


def _cell_means(
    values: NDArray[np.float64], cell: NDArray[np.int_], shape: tuple[int, int], window: int, ends: str
) -> NDArray[np.float64]:
    """The mean in each (season, time of day), over a window of seasons."""
    from scipy.ndimage import convolve1d

    present = np.isfinite(values)

    def summed(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        sums = np.bincount(cell[present], weights, shape[0] * shape[1]).reshape(shape)
        return convolve1d(sums, np.ones(window | 1), axis=0, mode=ends).ravel()

    # Measured from one of its own values, a constant series stays exactly constant.
    origin = values[present][0] if present.any() else 0.0
    return origin + summed(values[present] - origin) / np.maximum(summed(np.ones(present.sum())), 1)
