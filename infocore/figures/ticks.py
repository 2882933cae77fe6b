"""Round dates along an axis that counts steps, and so serves any calendar."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import count, takewhile
from typing import Any

import pandas as pd
import xarray as xr
from matplotlib.ticker import MaxNLocator

from infocore import timeaxis
from infocore.timeaxis import DAY

_MONTH = 30.44 * DAY
# The seconds between ticks, and how much of a date their labels need.
_SPACINGS = (
    *((seconds, 19) for seconds in (1, 5, 15)),
    *((60 * minutes, 16) for minutes in (1, 5, 15, 30, 60, 180, 360, 720)),
    *((DAY * days, 10) for days in (1, 2, 4, 7, 14)),
    *((_MONTH * months, 7) for months in (1, 2, 3, 6)),
    *((12 * _MONTH * years * 10**power, 4) for power in range(4) for years in (1, 2, 5)),
)


def time_title(time: xr.DataArray) -> str:
    return "Time" if timeaxis.has_dates(time) else "Step"


def time_ticks(time: xr.DataArray, first: int, last: int, letters: int = 52) -> dict[int, str]:
    """Labels for a few steps from `first` to `last`, on an axis with room for so many `letters`."""
    index = time.to_index()
    if not timeaxis.has_dates(time):
        places = MaxNLocator(letters // 11, integer=True).tick_values(index[first], index[last])
        steps = index.searchsorted(places[(places >= index[first]) & (places <= index[last])])
        return {int(step): f"{index[step]:,.10g}" for step in steps}
    span = (index[last] - index[first]).total_seconds()
    least = 0.9 * span / max(last - first, 1)
    fitting = (each for each in _SPACINGS if each[0] >= least and span / each[0] * (each[1] + 3) <= letters)
    spacing, length = next(fitting, _SPACINGS[-1])
    stamps = takewhile(lambda stamp: stamp <= index[last], _round_stamps(index[first], spacing))
    found = [int(pd.Index.searchsorted(index, stamp)) for stamp in stamps if stamp >= index[first]]
    return {step: str(index[step])[:length] for step in found} or {first: timeaxis.moment(index[first])}


def _round_stamps(start: Any, spacing: float) -> Iterator[Any]:
    midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
    if spacing < _MONTH:
        return (midnight + turn * timedelta(seconds=spacing) for turn in count())
    months = round(spacing / _MONTH)
    places = count(-(-(12 * start.year + start.month - 1) // months) * months, months)
    return (midnight.replace(year=place // 12, month=place % 12 + 1, day=1) for place in places)
