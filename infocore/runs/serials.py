"""Times written as numbers: YYYYMMDD, serial days, decimal years, and "days since" a date."""

import re

import cftime
import numpy as np
from numpy.typing import NDArray

from infocore.errors import InputError
from infocore.runs.dates import from_parts, with_century
from infocore.runs.reading import Reading
from infocore.runs.stamps import ABSENT, DAY, HOUR, SECOND, Integers, Stamps, calendar_name, month_starts

Floats = NDArray[np.float64]
# For each count: the ticks in its unit, its value at the start of 1970, and the values that suggest it.
SERIALS = {
    "excel": (DAY, 25_569, (10_000, 80_000)),
    "matlab": (DAY, 719_529, (620_000, 810_000)),
    "unix": (SECOND, 0, (1e8, 5e9)),
    "unix_ms": (SECOND // 1000, 0, (1e11, 5e12)),
}
SINCE = re.compile(r"(?i)([a-z]+)\s+since\s+(\d[^\])]*)")
_UNIT_TICKS = {
    "d": DAY,
    "h": HOUR,
    "min": 60 * SECOND,
    "s": SECOND,
    "mil": 1000,
    "ms": 1000,
    "mic": 1,
    "n": 1e-3,
}


def ticks_of(amounts: Floats, unit: float) -> Integers:
    """`amounts` of a unit as ticks, ABSENT where there is none or it is beyond any calendar."""
    usable = np.abs(amounts) < 1e18 / unit
    return np.where(usable, np.rint(np.where(usable, amounts, 0) * unit).astype(np.int64), ABSENT)


def from_serials(values: Floats, kind: str) -> Stamps:
    unit, epoch, _ = SERIALS[kind]
    return Stamps(ticks_of(values - epoch, unit))


def serial_kind(values: Floats) -> str | None:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return next((kind for kind, (*_, span) in SERIALS.items() if span[0] <= low and high <= span[1]), None)


def from_day_of_year(year: Floats, day: Floats, reading: Reading) -> Stamps:
    """Day 1 is 1 January. The first instant of a year may also be written as the day after the last one."""
    start, end = from_parts(year, 1, 1, reading), from_parts(year + 1, 1, 1, reading)
    first = 0 if np.fmin.reduce(day) < 1 else 1
    stamps = start.later(ticks_of(np.where(day >= 0, day - first, np.nan), DAY))
    return Stamps(np.where(stamps.ticks <= end.ticks, stamps.ticks, ABSENT), stamps.calendar)


def from_decimal_years(values: Floats, reading: Reading) -> Stamps:
    years, share = np.divmod(values, 1)
    rises = np.diff(np.unique(values[np.isfinite(values)]))
    if rises.size and 0.07 < np.median(rises) < 0.095:  # twelfths of a year, which are months
        return from_parts(years, np.floor(share * 12 + 0.1) + 1, 1, reading)
    start, end = from_parts(years, 1, 1, reading), from_parts(years + 1, 1, 1, reading)
    return start.later(ticks_of(share * (end.ticks - start.ticks.astype(float)), 1))


def from_digits(values: Floats, reading: Reading) -> Stamps | None:
    """The stamps of YYYYMM, YYYYDDD or YYYYMMDD[HH[MM[SS]]], if nearly all the values are such."""
    usable = (values >= 1e5) & (values < 1e14) & (values == np.floor(values))
    if usable.sum() < 0.9 * np.isfinite(values).sum() or not usable.any():
        return None
    whole = np.where(usable, values, 0).astype(np.int64)
    digits = len(str(whole[usable][usable.sum() // 2]))
    if digits == 7:
        stamps = from_day_of_year(whole.astype(float) // 1000, whole.astype(float) % 1000, reading)
    elif digits % 2:
        return None
    else:
        whole = (whole * 100 + 1) * 10**6 if digits == 6 else whole * 10 ** (14 - digits)
        dates, clock = np.divmod(whole, 10**6)
        distinct, codes = np.unique(dates, return_inverse=True)
        stamps = from_parts(distinct // 10**4, distinct // 100 % 100, distinct % 100, reading).take(codes)
        seconds = clock // 10**4 * 3600 + clock // 100 % 100 * 60 + clock % 100
        stamps = stamps.later(np.where((seconds <= 86_400) & (clock % 10**4 < 6000), seconds * SECOND, ABSENT))
    plausible = usable & (stamps.ticks != ABSENT) & (stamps.ticks < 530 * 365 * DAY)
    return (
        Stamps(np.where(usable, stamps.ticks, ABSENT), stamps.calendar)
        if plausible.sum() >= 0.9 * usable.sum()
        else None
    )


def from_short_digits(values: Floats, reading: Reading) -> Stamps | None:
    """The stamps of YYMMDD, if all the values are such and, unlike a count, leap at a month's end."""
    present = np.isfinite(values)
    whole = np.where(present & (values > 0) & (values < 1e6) & (values % 1 == 0), values, 0).astype(np.int64)
    month, day = whole // 100 % 100, whole % 100
    fits = (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    rises = np.diff(np.unique(whole[present]))
    if not fits[present].all() or rises.size < 2 or rises.min() > 10 or rises.max() < 60:
        return None
    year = np.full(values.size, -1)
    year[present] = with_century(whole[present] // 10_000, reading)
    return from_parts(year, month, day, reading)


def from_elapsed(values: Floats, units: str, calendar: str, reading: Reading) -> Stamps:
    """The stamps of `values` in `units` such as "days since 2000-01-01"."""
    unit, origin = SINCE.findall(units)[0]
    unit, own = unit.lower(), calendar_name(calendar)
    months = {"month": 1, "year": 12}.get(unit.removesuffix("s"))
    size = next((ticks for start, ticks in _UNIT_TICKS.items() if unit.startswith(start)), None)
    try:
        if size is None and months is None:
            raise ValueError(f"{unit} is not a unit of time")
        # Counting from the first value lets cftime cross the calendar reform between it and the origin.
        base = 0.0 if size is None else np.floor(np.nan_to_num(np.fmin.reduce(values)) * size / DAY)
        date = cftime.num2date(base, f"days since {origin.strip()}", calendar.lower() if own == "standard" else own)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(
            f"The time of {reading.name}, in {units!r} and the {calendar} calendar, cannot be read: {error}. "
            'Give it units such as "days since 2000-01-01".'
        ) from None
    month = (date.year - 1970) * 12 + date.month - 1
    if size is None:
        counts = ticks_of(np.floor(values * (months or 1) + 0.01), DAY * 31)
        starts = month_starts(month + np.where(counts == ABSENT, 0, counts // (DAY * 31)), own)
        return Stamps(np.where(counts == ABSENT, ABSENT, starts), own)
    into_month = (((date.day - 1) * 24 + date.hour) * 3600 + date.minute * 60 + date.second) * SECOND
    first = Stamps.of_months(np.array([month]), into_month + date.microsecond, own)
    return first.later(ticks_of(values - base * DAY / size, size))
