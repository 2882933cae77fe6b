"""Finding a table's time axis among its columns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from infocore.runs import dates, serials
from infocore.runs import time_cells as cells
from infocore.runs.names import letters, words
from infocore.runs.numbers import is_number
from infocore.runs.reading import Reading
from infocore.runs.serials import Floats, ticks_of
from infocore.runs.stamps import ABSENT, DAY, HOUR, SECOND, Integers, Stamps
from infocore.runs.time_cells import Time
from infocore.runs.time_names import is_unnamed, named_parts, names_date, names_time

_CLOCK_PARTS = {"hour": HOUR, "minute": 60 * SECOND, "second": SECOND}
Units = Mapping[str, str]


def find_time(table: pd.DataFrame, units: Units, reading: Reading) -> Time | None:
    """The table's time: as the options name it, else dates, else their parts, else a count of steps."""
    asked = (reading.find("time", name, table, "column") for name in reading.options.time)
    if named := [name for name in asked if name]:
        return _as_named(table, named, units, reading)
    time = _from_date_column(table, units, reading) or _from_parts(table, named_parts(table), reading)
    if time:
        return _with_clock(time, table, reading)
    return _from_leading_parts(table, reading) or _from_leading_numbers(table, reading) or _from_counter(table)


def _as_named(table: pd.DataFrame, names: list[str], units: Units, reading: Reading) -> Time:
    first, time = table[names[0]], None
    if cells.holds_dates(first):
        time = cells.from_dates(first, reading)
    elif len(names) == 1 or not np.fmax.reduce(cells.floats(first)) < 10_000:
        time = cells.from_numbers(first, units.get(names[0], ""), reading)
    elif (month := np.fmax.reduce(cells.floats(table[names[1]]))) > 12:
        time = _from_parts(table, dict(zip(("year", "doy"), names, strict=False)), reading)
    elif month > 0 or cells.sample(table[names[1]]):
        time = _from_parts(table, dict(zip(("year", "month", "day"), names, strict=False)), reading)
    if time is None:
        return cells.from_count(first)
    return _with_clock(time, table, reading, names[len(time.columns) :])


def _from_date_column(table: pd.DataFrame, units: Units, reading: Reading) -> Time | None:
    # The start of a step is preferred to its end, and a column that is called time to one that is not.
    names = sorted(table, key=lambda name: (not names_time(name), "end" in words(name)))
    for name in names:
        column = table[name]
        if cells.holds_dates(column) and (names_time(name) or column.nunique() > 1):
            return cells.from_dates(column, reading)
    for name in names:
        dated = names_date(name) and letters(name) != "year"
        counted = serials.SINCE.search(f"{name} {units.get(name, '')}")
        if (dated or counted) and (time := cells.from_numbers(table[name], units.get(name, ""), reading)):
            return time
    return None


def _from_parts(table: pd.DataFrame, parts: Mapping[str, str], reading: Reading) -> Time | None:
    """The dates in a column of years, with months and days or with days of the year."""
    values = {}
    for part in parts.keys() - _CLOCK_PARTS.keys():
        column = table[parts[part]]
        found = cells.floats(column)
        if part == "month" and not all(map(is_number, cells.sample(column)[:1])):
            found = np.array([dates.month_number(text) or np.nan for text in cells.texts(column)])
        # Y or D is a variable unless it holds whole numbers.
        if np.isfinite(found).any() and not (letters(parts[part]) in ("y", "m", "d") and (found % 1 > 0).any()):
            values[part] = found
    if "year" not in values or (letters(parts["year"]) == "y" and not {"month", "day"} <= values.keys()):
        return None
    year = values["year"]
    if letters(parts["year"]) == "yy" and (year < 100).all():
        year = dates.with_century(year.astype(np.int64), reading).astype(float)
    used: list[str]
    if "month" in values and ("day" in values or "doy" not in values):
        used = [part for part in ("year", "month", "day") if part in values]
        stamps = dates.from_parts(year, values["month"], values.get("day", 1), reading)
    elif day := next((part for part in ("doy", "day") if part in values), None):
        used, stamps = ["year", day], serials.from_day_of_year(np.floor(year), values[day], reading)
    else:
        used, stamps = ["year"], serials.from_decimal_years(year, reading)
    return Time(stamps, tuple(parts[part] for part in used))


def _repeats(stamps: Stamps) -> bool:
    ticks = stamps.ticks[stamps.ticks != ABSENT]
    return not (ticks[1:] > ticks[:-1]).all() and pd.unique(ticks).size < ticks.size


def _with_clock(time: Time, table: pd.DataFrame, reading: Reading, named: list[str] | None = None) -> Time:
    """`time` with the zone and the time of day: from the `named` columns, else from those that it needs."""
    rest = table.drop(columns=list(time.columns))
    if zone := next((name for name in rest if letters(name) in ("tzcd", "tz", "timezone")), None):
        time = Time(time.stamps, time.columns, ticks_of(rest[zone].map(dates.ZONE_HOURS).to_numpy(float), HOUR))
    if named:
        for name, unit in zip(named, _CLOCK_PARTS.values(), strict=False):
            time = _later(time, table[name], unit)
        return time
    if (time.stamps.ticks[time.stamps.ticks != ABSENT] % DAY).any():
        return time
    parts = named_parts(rest)
    if (clocks := [name for name in rest if cells.holds_clocks(rest[name])]) and _repeats(time.stamps):
        parts["hour"] = min(clocks, key=lambda name: name != parts.get("hour"))
    for part, unit in _CLOCK_PARTS.items():
        if part in parts:
            name = parts[part]
            fixed = part == "hour" and len(name) > 1 and rest[name].nunique() == 1
            finer = _later(time, rest[name], unit) if fixed or _repeats(time.stamps) else time
            if (finer.stamps.ticks != ABSENT).sum() > 0.9 * (time.stamps.ticks != ABSENT).sum():
                time = finer
    return time


def _later(time: Time, column: pd.Series, unit: int) -> Time:
    ahead = time.ahead
    if column.dtype.kind == "m":
        ticks = ticks_of(cells.floats(column), SECOND)
    elif cells.holds_clocks(column):
        ticks, offsets = dates.clock_ticks(cells.texts(column))
        ahead = offsets if (offsets != ABSENT).any() else ahead
    else:
        ticks = _ticks_into_day(cells.floats(column), unit)
    return Time(time.stamps.later(ticks), (*time.columns, str(column.name)), ahead)


def _ticks_into_day(values: Floats, unit: int) -> Integers:
    high = np.fmax.reduce(values)
    if unit == HOUR and high > 24:
        is_hhmm = high <= 2400 and np.fmax.reduce(values % 100) < 60 and not (values % 1 > 0).any()
        values = values // 100 + values % 100 / 60 if is_hhmm else np.full(values.size, np.nan)
    elif unit == HOUR and 0 < high < 1:  # a spreadsheet's fraction of a day
        unit = DAY
    return ticks_of(np.where((values >= 0) & (values <= DAY / unit), values, np.nan), unit)


def _from_leading_parts(table: pd.DataFrame, reading: Reading) -> Time | None:
    """Year, month and day in the first columns, whose names say nothing, going by their values alone."""
    names = list(table)[:7]

    def within(place: int, low: int, high: int) -> bool:
        found = cells.floats(table[names[place]]) if place < len(names) else np.empty(0)
        found = found[np.isfinite(found)]
        return bool(found.size and low <= found.min() and found.max() <= high and not (found % 1).any())

    at = next((place for place in range(3) if within(place, 1500, 2500)), None)
    if at is None or table[names[at]].nunique() > len(table) / 2:
        return None
    if within(at + 1, 1, 12) and within(at + 2, 1, 31):
        time = _from_parts(table, dict(zip(("year", "month", "day"), names[at:], strict=False)), reading)
    elif at == 2 and within(0, 1, 31) and within(1, 1, 31):
        parts = zip(*(cells.floats(table[name]) for name in names[:3]), strict=True)
        written = ["/".join(f"{part:.0f}" for part in date) for date in parts]
        time = Time(dates.parse_dates(written, reading)[0], tuple(names[:3]))
    elif within(at + 1, 0, 367):
        second = "month" if within(at + 1, 1, 12) else "doy"
        time = _from_parts(table, {"year": names[at], second: names[at + 1]}, reading)
    else:
        return None
    for unit in (HOUR, 60 * SECOND):
        if time and _repeats(time.stamps) and within(following := names.index(time.columns[-1]) + 1, 0, 2400):
            time = _later(time, table[names[following]], unit)
    return time


def _from_leading_numbers(table: pd.DataFrame, reading: Reading) -> Time | None:
    """YYYYMMDD or serial days in one of the first columns, whatever it is called."""
    for place, name in enumerate(list(table)[:3]):
        values = cells.floats(table[name])
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        serial = place == 0 and (is_unnamed(name) or low > 6e5) and cells.counts_evenly(values)
        digits = 1.5e7 < low < high and serials.from_digits(values, reading)
        if (serial or digits) and (time := cells.from_numbers(table[name], "", reading)):
            return _with_clock(time, table, reading)
    return None


def _from_counter(table: pd.DataFrame) -> Time | None:
    for name in sorted(table, key=lambda name: not names_time(name)):
        column = table[name]
        if names_date(name) or letters(name) in ("step", "timestep"):
            if column.dtype.kind == "m" or not cells.holds_clocks(column):
                return cells.from_count(column)
        elif names_time(name) or letters(name) == "t" or (name == table.columns[0] and is_unnamed(name)):
            values = cells.floats(column)
            if cells.counts_evenly(values) and (not is_unnamed(name) or not (values % 1).any()):
                return cells.from_count(column)
    return None
