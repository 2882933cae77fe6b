"""Questions about a run's regular time axis, whether it holds dates, cftime dates or step numbers."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from infocore.errors import InputError, unknown

DAY = 86_400.0
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_INITIALS = "jfmamjjasond" * 2
_YEAR_DAYS = {"noleap": 365.0, "all_leap": 366.0, "360_day": 360.0}


@dataclass(frozen=True)
class Cycles:
    """The length of a day and of a year in steps. Both are None where the axis has no dates."""

    day: float | None = None
    year: float | None = None


def has_dates(time: xr.DataArray) -> bool:
    return isinstance(time.to_index(), pd.DatetimeIndex | xr.CFTimeIndex)


def step_seconds(time: xr.DataArray) -> float | None:
    """The mean length of a step, or None where the axis has no dates."""
    if not has_dates(time) or time.size < 2:
        return None
    index = time.to_index()
    return float((index[-1] - index[0]).total_seconds() / (index.size - 1))


def cycles(time: xr.DataArray) -> Cycles:
    step = step_seconds(time)
    if step is None:
        return Cycles()
    year = _YEAR_DAYS.get(getattr(time.to_index(), "calendar", ""), 365.25) * DAY / step
    # Months differ in length, but a year always has a whole number of them.
    return Cycles(day=DAY / step, year=year if step < 27 * DAY else float(max(round(year), 1)))


def duration(steps: float, step: float | None) -> str:
    """A number of steps of `step` seconds in words: "3 days", "90 minutes", "2 steps"."""
    amount, unit = steps, "step"
    if step is not None and step >= 27 * DAY:
        amount, unit = steps * round(step / (30.44 * DAY)), "month"
    elif step is not None:
        units = (("day", DAY), ("hour", 3600.0), ("minute", 60.0), ("second", 1.0))
        whole = (pair for pair in units if ((steps or 1) * step) % pair[1] == 0)
        unit, size = next(whole, units[-1])
        amount = steps * step / size
    return f"{amount:g} {unit}{'' if amount == 1 else 's'}"


def moment(stamp: object) -> str:
    """A stamp as text, without the time of day where that is midnight."""
    return str(stamp).removesuffix(" 00:00:00")


def in_period(time: xr.DataArray, period: str) -> NDArray[np.bool_]:
    """Which steps lie in "START:END". Both ends are included, and either may be left empty."""
    index = time.to_index()
    example = "1952-10-01:1955-09-30" if has_dates(time) else "100:2000"
    # A colon also separates hours from minutes; the one between the ends is followed by a year or by nothing.
    ends = re.split(r":(?=\s*(?:\d{4}|$))" if has_dates(time) else ":", period)
    start: str | float | None
    end: str | float | None
    try:
        start, end = (text.strip() or None for text in ends)
        if not has_dates(time):
            start, end = (None if text is None else float(text) for text in (start, end))
        span = index.slice_indexer(start, end)
    except (ValueError, TypeError, KeyError):
        raise InputError(f"The period {period!r} cannot be read. Write it like {example}.") from None
    inside = np.zeros(index.size, bool)
    inside[span] = True
    if not inside.any():
        raise InputError(
            f"The period {period} holds no step of the record, which runs from {moment(index[0])} to "
            f"{moment(index[-1])}. "
            "Choose a period inside it."
        )
    return inside


def season_months(season: str) -> tuple[int, ...]:
    """The months of a season written as initials ("DJF"), as a range ("oct-mar") or as one month ("jul")."""
    text = season.strip().lower()
    first, dash, last = (part.strip()[:3] for part in text.partition("-"))
    if first in MONTHS and (not dash or last in MONTHS):
        start = MONTHS.index(first)
        count = (MONTHS.index(last or first) - start) % 12 + 1
    elif 2 <= len(text) <= 12 and text in _INITIALS:
        start, count = _INITIALS.index(text), len(text)
    else:
        raise unknown("season", season, ["DJF", "MAM", "JJA", "SON", "oct-mar", "jul"])
    return tuple((start + offset) % 12 + 1 for offset in range(count))


def in_season(time: xr.DataArray, season: str) -> NDArray[np.bool_]:
    if not has_dates(time):
        raise InputError("A season needs dates, and this record has only step numbers. Add a time column.")
    return np.isin(time.dt.month.values, season_months(season))
