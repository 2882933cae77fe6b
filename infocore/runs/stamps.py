"""Time stamps as whole numbers, so that one piece of array arithmetic serves every calendar."""

from dataclasses import dataclass
from typing import Any

import cftime
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from infocore.timeaxis import duration, moment

Integers = NDArray[np.int64]
SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR
ABSENT = np.iinfo(np.int64).min  # which is also NaT
_EPOCH = "microseconds since 1970-01-01"
_MONTH_DAYS = {
    "noleap": [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31],
    "all_leap": [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31],
    "360_day": [30] * 12,
    "julian": [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31] * 4,
}
_MONTH_DAYS["julian"][25] = 29  # February 1972
_SYNONYMS = {"365_day": "noleap", "366_day": "all_leap", "no_leap": "noleap"}


def calendar_name(calendar: str) -> str:
    name = _SYNONYMS.get(calendar.lower(), calendar.lower())
    return name if name in _MONTH_DAYS else "standard"


def month_starts(months: Integers, calendar: str) -> Integers:
    """The ticks at which `months`, counted from January 1970, begin."""
    if calendar == "standard":
        return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) * DAY
    starts = np.cumsum([0, *_MONTH_DAYS[calendar]])
    rounds, month = np.divmod(months, starts.size - 1)
    return (rounds * starts[-1] + starts[month]) * DAY


@dataclass(frozen=True)
class Stamps:
    """Microseconds since 1970 in a calendar or, with no calendar, step numbers."""

    ticks: Integers
    calendar: str | None = "standard"

    @classmethod
    def of(cls, index: pd.Index) -> "Stamps":
        if isinstance(index, pd.DatetimeIndex):
            return cls(index.as_unit("us").to_numpy().view(np.int64))
        if isinstance(index, xr.CFTimeIndex):
            ticks = np.asarray(cftime.date2num(index.to_numpy(), _EPOCH, index.calendar), np.int64)
            return cls(ticks, calendar_name(index.calendar))
        return cls(index.to_numpy(np.int64), None)

    @classmethod
    def of_months(cls, months: Integers, into_month: ArrayLike, calendar: str) -> "Stamps":
        """Stamps some ticks into each month. A day that the calendar lacks is ABSENT."""
        ticks = month_starts(months, calendar) + np.asarray(into_month, np.int64)
        return cls(np.where(ticks < month_starts(months + 1, calendar), ticks, ABSENT), calendar)

    def months(self) -> tuple[Integers, Integers]:
        """Each stamp's month, counted from January 1970, and its ticks into that month."""
        assert self.calendar is not None
        if self.calendar == "standard":
            months = self.ticks.view("datetime64[us]").astype("datetime64[M]").astype(np.int64)
        else:
            starts = np.cumsum([0, *_MONTH_DAYS[self.calendar]])
            rounds, day = np.divmod(self.ticks // DAY, starts[-1])
            months = rounds * (starts.size - 1) + np.searchsorted(starts, day, "right") - 1
        return months, self.ticks - month_starts(months, self.calendar)

    def in_calendar(self, calendar: str) -> "Stamps":
        return self if calendar == self.calendar else Stamps.of_months(*self.months(), calendar)

    def later(self, ticks: Integers) -> "Stamps":
        absent = (self.ticks == ABSENT) | (ticks == ABSENT)
        return Stamps(np.where(absent, ABSENT, self.ticks + ticks), self.calendar)

    def take(self, rows: Any) -> "Stamps":
        return Stamps(self.ticks[rows], self.calendar)

    def index(self) -> pd.Index:
        if self.calendar is None:
            return pd.Index(self.ticks)
        if self.calendar == "standard":
            return pd.DatetimeIndex(self.ticks.view("datetime64[us]"))
        return xr.CFTimeIndex(cftime.num2date(self.ticks, _EPOCH, self.calendar))

    def text(self, row: int) -> str:
        if self.calendar is None:
            return f"step {self.ticks[row]}"
        return moment(self.take([row]).index()[0])


@dataclass(frozen=True)
class Step:
    """A regular step: a number of ticks, or of calendar months."""

    size: int
    monthly: bool = False

    @property
    def seconds(self) -> float:
        return self.size * 30.4375 * 86_400 if self.monthly else self.size / SECOND

    def __str__(self) -> str:
        if self.monthly:
            return f"{self.size} month{'s' * (self.size > 1)}"
        return duration(1, self.seconds) if self.size < 27 * DAY else f"{self.size / DAY:g} days"


def step_of(stamps: Stamps) -> Step:
    """The step of two or more sorted, distinct stamps: the commonest distance between neighbours."""
    distances = np.diff(stamps.ticks)
    monthly = stamps.calendar is not None and distances.min() >= 28 * DAY
    if monthly:
        months, into_month = stamps.months()
        into_next = month_starts(months + 1, str(stamps.calendar)) - stamps.ticks
        # Monthly stamps keep their place in the month; steps of 28 or 30 days drift through it.
        monthly = min(np.ptp(into_month), np.ptp(into_next)) <= 3 * DAY and np.diff(months).min() > 0
        distances = np.diff(months) if monthly else distances
    if (distances == distances[0]).all():
        return Step(int(distances[0]), bool(monthly))
    sizes, counts = np.unique(distances, return_counts=True)
    return Step(int(sizes[counts.argmax()]), bool(monthly))
