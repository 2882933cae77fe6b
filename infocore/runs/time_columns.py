"""Finding a table's time axis among its columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infocore.errors import InputError
from infocore.runs import dates, serials
from infocore.runs.names import split_units, words
from infocore.runs.numbers import is_gap, is_number
from infocore.runs.reading import Reading
from infocore.runs.serials import Floats, ticks_of
from infocore.runs.stamps import ABSENT, DAY, HOUR, SECOND, Integers, Stamps

_PARTS = {
    "year": "year years yr yyyy yy y jahr annee année ano año",
    "month": "month mnth mon mo mm m monat mois mes",
    "day": "day dy dd da d dom tag jour dia día",
    "doy": "doy dayofyear jday julianday julian yday jd ddoy",
    "hour": "hour hr hh h hhmm hourminute hrmin time stunde heure hora uhrzeit zeit",
    "minute": "minute min mi mn mm",
    "second": "second sec ss",
}
_DATE_NAME = re.compile(
    r"(local|utc|obs|valid|start|end|matlab|excel|serial|unix|dec|decimal|iso)?"
    r"(dates?|times?|datetime|timestamp|datum|fecha|zeit|datenum|epoch|yyyymm\w*|yearmonth|year)"
    r"(start|begin|end|utc|local|lst|num|serial)?"
)
_COUNT_NAME = re.compile(r"(time|n|i)?steps?|elapsed\w*|index|record|row|(day|hour|minute|second|month)s?")
_CLM_CLOCKS = ("mcdate", "mcsec", "mdcur", "mscur")
UNNAMED = re.compile(r"column \d+|Unnamed: \d+")


@dataclass(frozen=True)
class Time:
    stamps: Stamps
    columns: tuple[str, ...] = ()
    ahead: Integers | None = None  # each stamp's zone offset, ABSENT where it is not stated


def _key(name: str) -> str:
    return "".join(words(name))


def names_time(name: str) -> bool:
    """Whether a column of this name tells the time, whatever it holds."""
    key = _key(name)
    part = len(key) > 3 and any(key in names.split() for names in _PARTS.values())
    return (
        part or key in ("doy", "yr", *_CLM_CLOCKS) or any(p.fullmatch(key) for p in (_DATE_NAME, _COUNT_NAME))
    )


def _floats(column: pd.Series) -> Floats:
    if column.dtype.kind == "O":
        column = pd.to_numeric(column.astype(str).str.replace(",", "."), errors="coerce")
    return (
        column.to_numpy(np.float64, na_value=np.nan)
        if column.dtype.kind in "iuf"
        else np.full(len(column), np.nan)
    )


def _texts(column: pd.Series) -> list[str]:
    return column.astype(str).to_numpy(object, na_value="").tolist()


def _sample(column: pd.Series) -> list[str]:
    """Some of a text column's cells, from all along it."""
    if column.dtype.kind != "O":
        return []
    cells = (text.strip() for text in _texts(column.iloc[:: max(len(column) // 25, 1)]))
    return [cell for cell in cells if not is_gap(cell)]


def _holds_dates(column: pd.Series) -> bool:
    cells = _sample(column)
    found = sum(dates.is_date(cell) and not is_number(cell) for cell in cells)
    return column.dtype.kind == "M" or found > len(cells) / 2


def _holds_clocks(column: pd.Series) -> bool:
    cells = _sample(column)
    return column.dtype.kind == "m" or sum(map(dates.is_clock, cells)) > len(cells) / 2


def _repeats(stamps: Stamps) -> bool:
    ticks = stamps.ticks[stamps.ticks != ABSENT]
    return not (ticks[1:] > ticks[:-1]).all() and pd.unique(ticks).size < ticks.size


def counts_evenly(values: Floats) -> bool:
    """Whether values rise as a clock does: by one amount, give or take rounding and skipped steps."""
    rises = np.abs(np.diff(values[np.isfinite(values)][:1000]))
    usual = np.median(rises) if rises.size > 1 else 0
    one_way = np.unique(np.sign(np.diff(values[np.isfinite(values)][:1000]))).size == 1
    return bool(one_way and usual > 0 and np.mean(np.abs(rises - usual) < 0.05 * usual) > 0.8)


def find_time(table: pd.DataFrame, units: Mapping[str, str], reading: Reading) -> Time | None:
    """The table's time: as the options name it, else dates, else their parts, else a count of steps."""
    if named := [
        found for name in reading.options.time if (found := reading.find("time", name, table, "column"))
    ]:
        return _as_named(table, named, units, reading)
    # The start of a step is preferred to its end, and a column that is called time to one that is not.
    names = sorted(table, key=lambda name: (not names_time(name), "end" in words(name)))
    for name in names:
        if _holds_dates(table[name]) and (names_time(name) or table[name].iloc[0] != table[name].iloc[-1]):
            return _with_clock(_from_dates(table[name], reading), table, reading)
    numeric = [name for name in names if _DATE_NAME.fullmatch(_key(name)) and _key(name) != "year"]
    numeric += [name for name in names if serials.SINCE.search(f"{name} {units.get(name, '')}")]
    for name in numeric:
        if time := _from_numbers(table[name], units, reading):
            return _with_clock(time, table, reading)
    if time := _from_parts(table, _named_parts(table), reading) or _from_leading_columns(
        table, units, reading
    ):
        return time
    return _from_count(table, names, reading)


def _as_named(table: pd.DataFrame, names: list[str], units: Mapping[str, str], reading: Reading) -> Time:
    first = table[names[0]]
    time = _from_dates(first, reading) if _holds_dates(first) else None
    if time is None and (len(names) == 1 or np.fmax.reduce(_floats(first)) >= 10_000 or _sample(first)):
        time = _from_numbers(first, units, reading)
    if time is not None:
        return _with_clock(
            time, table, reading, dict(zip(("hour", "minute", "second"), names[1:], strict=False))
        )
    if len(names) == 1:
        return _counted(first)
    by_day_of_year = np.fmax.reduce(_floats(table[names[1]])) > 12
    parts = [part for part in _PARTS if part not in (("month", "day") if by_day_of_year else ("doy",))]
    return _from_parts(table, dict(zip(parts, names, strict=False)), reading, sure=True) or _counted(first)


def _from_dates(column: pd.Series, reading: Reading) -> Time:
    if column.dtype.kind == "M":
        index = pd.DatetimeIndex(column)
        wall, utc = (
            Stamps.of(index.tz_localize(None)),
            Stamps.of(index.tz_convert(None) if index.tz else index),
        )
        return Time(wall, (str(column.name),), wall.ticks - utc.ticks if index.tz else None)
    if "%" in (reading.options.time_format or ""):
        return _from_format(column, reading)
    stamps, ahead = dates.parse_dates(_texts(column), reading)
    return Time(stamps, (str(column.name),), ahead)


def _from_format(column: pd.Series, reading: Reading) -> Time:
    form = str(reading.options.time_format)
    texts = column.astype(str).str.strip().str.removesuffix(".0")
    try:
        parsed = pd.to_datetime(texts, format=form, errors="coerce", utc="%z" in form)
    except (ValueError, re.error) as error:
        raise InputError(f"time_format cannot be {form!r}: {error}. Write it like %d.%m.%Y %H:%M.") from None
    return _from_dates(parsed, reading)


def _from_numbers(column: pd.Series, units: Mapping[str, str], reading: Reading) -> Time | None:
    name, values, form = str(column.name), _floats(column), reading.options.time_format or ""
    if "%" in form:
        return _from_format(column, reading)
    if np.isfinite(values).sum() < 2:
        return None
    if serials.SINCE.search(since := f"{name} {units.get(name, '')}"):
        return Time(
            serials.from_elapsed(values, since, reading.options.calendar or "standard", reading), (name,)
        )
    if form not in serials.SERIALS and (stamps := serials.from_digits(values, reading)):
        return Time(stamps, (name,))
    elapsed = units.get(name) or split_units(name)[1]
    kind = form if form in serials.SERIALS else serials.serial_kind(values)
    if kind and (kind == form or not elapsed or _key(name) != "time" or kind == "matlab"):
        reading.notes.append(f"{name} is read as serial times of the kind {kind}.")
        return Time(serials.from_serials(values, kind), (name,))
    years = np.fmin.reduce(values) >= 1800 and np.fmax.reduce(values) <= 2200
    if years and ((values % 1 > 0).any() or "year" in _key(name) or "date" in _key(name)):
        return Time(serials.from_decimal_years(values, reading), (name,))
    return None


def _named_parts(table: pd.DataFrame) -> dict[str, str]:
    parts: dict[str, str] = {}
    for part, spellings in _PARTS.items():
        free = [name for name in table if name not in parts.values()]
        if found := [name for spelling in spellings.split() for name in free if _key(name) == spelling]:
            parts[part] = found[0]
    return parts


def _from_parts(
    table: pd.DataFrame, parts: dict[str, str], reading: Reading, sure: bool = False
) -> Time | None:
    """The time in columns of year, then month and day or day of the year, then the time of day."""
    values = {
        part: _floats(table[name]) for part, name in parts.items() if part in ("year", "month", "day", "doy")
    }
    if "month" in parts and (months := _sample(table[parts["month"]])) and not is_number(months[0]):
        values["month"] = np.array(
            [dates.month_number(text) or np.nan for text in _texts(table[parts["month"]])]
        )
    # A short name such as Y or D may be a variable's.
    values = {
        part: found
        for part, found in values.items()
        if len(parts[part]) > 1 or sure or (np.nan_to_num(found) % 1 == 0).all()
    }
    if (
        "year" not in values
        or not np.isfinite(values["year"]).any()
        or (len(values) == 1 and len(parts["year"]) == 1)
    ):
        return None
    year = values["year"]
    if _key(parts["year"]) == "yy" and np.isfinite(year).all() and year.max() < 100:
        year = dates.with_century(year.astype(np.int64), reading).astype(float)
    if "month" in values and ("day" in values or "doy" not in values):
        used = [part for part in ("year", "month", "day") if part in values]
        stamps = dates.from_parts(year, values["month"], values.get("day", 1), reading)
    elif day := next((part for part in ("doy", "day") if part in values), None):
        used, stamps = ["year", day], serials.from_day_of_year(np.floor(year), values[day], reading)
    else:
        used, stamps = ["year"], serials.from_decimal_years(year, reading)
    clock = {part: parts[part] for part in ("hour", "minute", "second") if part in parts}
    return _with_clock(
        Time(stamps, tuple(parts[part] for part in used)), table, reading, clock if sure else None
    )


def _with_clock(
    time: Time, table: pd.DataFrame, reading: Reading, named: dict[str, str] | None = None
) -> Time:
    """`time` with the time of day and the zone from further columns, if it has only dates."""
    rest = table.drop(columns=list(time.columns))
    stamps, used, ahead = time.stamps, list(time.columns), time.ahead
    parts = named or _named_parts(rest)
    if not named and _repeats(stamps) and (clocks := [name for name in rest if _holds_clocks(rest[name])]):
        parts["hour"] = parts["hour"] if parts.get("hour") in clocks else clocks[0]
    only_dates = not (stamps.ticks[stamps.ticks != ABSENT] % DAY).any()
    for part, unit in (("hour", HOUR), ("minute", 60 * SECOND), ("second", SECOND)):
        if part not in parts or not (only_dates or named):
            continue
        column = rest[parts[part]]
        fixed = part == "hour" and len(parts[part]) > 1 and column.nunique() == 1
        if not (named or fixed or _repeats(stamps)):
            continue
        if _holds_clocks(column):
            ticks, ahead = dates.clock_ticks([text.removeprefix("0 days ") for text in _texts(column)])
        else:
            ticks = _ticks_into_day(_floats(column), unit, parts[part])
        if named or (ticks != ABSENT).mean() > 0.9:
            stamps = stamps.later(ticks)
            used.append(parts[part])
    if zone := next((name for name in rest if _key(name) in ("tzcd", "tz", "timezone")), None):
        ahead = ticks_of(rest[zone].map(dates.ZONE_HOURS).to_numpy(float), HOUR)
    return Time(stamps, tuple(used), ahead)


def _ticks_into_day(values: Floats, unit: int, name: str) -> Integers:
    high = np.fmax.reduce(values)
    if unit == HOUR and high > 24 and len(name) > 1:
        as_digits = high <= 2400 and np.fmax.reduce(values % 100) < 60
        values = values // 100 + values % 100 / 60 if as_digits else np.full(values.size, np.nan)
    elif unit == HOUR and 0 < high < 1:  # a spreadsheet's fraction of a day
        unit = DAY
    return ticks_of(np.where((values >= 0) & (values <= DAY / unit), values, np.nan), unit)


def _from_leading_columns(table: pd.DataFrame, units: Mapping[str, str], reading: Reading) -> Time | None:
    """The time in the first columns, whose names say nothing, going by their values alone."""
    names = list(table)[:7]
    values = [_floats(table[name]) for name in names]

    def within(place: int, low: int, high: int) -> bool:
        found = values[place][np.isfinite(values[place])] if 0 <= place < len(names) else np.empty(0)
        return bool(found.size and low <= found.min() and found.max() <= high and not (found % 1).any())

    for at in range(min(len(names), 3)):
        if (
            (within(at, 1500, 2500)
            and np.median(np.diff(values[at])) == 0)
            or (within(at, 1500, 2500)
            and within(at + 1, 1, 12))
        ):
            if (
                at == 2
                and within(0, 1, 31)
                and within(1, 1, 31)
                and not (within(3, 1, 12) and within(4, 1, 31))
            ):
                joined = table[names[:3]].dropna().astype(float).astype(int).astype(str).agg("/".join, axis=1)
                return Time(
                    dates.parse_dates(_texts(joined.reindex(table.index)), reading)[0], tuple(names[:3])
                )
            kinds = ["year", "month", "day"] if within(at + 1, 1, 12) else ["year", "doy"]
            kinds = kinds if len(kinds) == 2 or within(at + 2, 1, 31) else kinds[:2]
            if within(at + 1, 0, 367):
                time = _from_parts(table, dict(zip(kinds, names[at:], strict=False)), reading, sure=True)
                for extra in ("hour", "minute"):
                    if time and _repeats(time.stamps) and at + len(kinds) < len(names):
                        kinds.append(extra)
                        time = _from_parts(
                            table, dict(zip(kinds, names[at:], strict=False)), reading, sure=True
                        )
                return time
        ticking = at == 0 and counts_evenly(values[0]) and (UNNAMED.fullmatch(names[0]) or values[0][0] > 6e5)
        dated = np.fmin.reduce(values[at]) > 1.5e7 and np.ptp(np.nan_to_num(values[at])) > 0
        if ticking or (dated and serials.from_digits(values[at], reading)):
            time = _from_numbers(table[names[at]], units, reading)
            return time and _with_clock(time, table, reading)
    return None


def _from_count(table: pd.DataFrame, names: list[str], reading: Reading) -> Time | None:
    """Step numbers from a column of steps or of elapsed time."""
    for name in names:
        values, key = _floats(table[name]), _key(name)
        perhaps = key == "t" or (name == table.columns[0] and UNNAMED.fullmatch(name))
        certain = _DATE_NAME.fullmatch(key) or key in ("step", "timestep")
        if certain or (
            (names_time(name) or perhaps)
            and counts_evenly(values)
            and not _repeats(_counted(table[name]).stamps)
        ):
            if np.isfinite(values).any() or not _holds_clocks(table[name]):
                return _counted(table[name])
    return None


def _counted(column: pd.Series) -> Time:
    values = _floats(column) if column.dtype.kind != "m" else column.dt.total_seconds().to_numpy()
    rises = np.diff(np.unique(values[np.isfinite(values)]))
    if rises.size:
        # The mean of the single steps is free of the rounding of any one of them.
        least = np.quantile(rises, 0.1, method="lower")
        values = values / rises[(rises < 1.5 * least) & (rises > least / 1.5)].mean()
        first = np.fmin.reduce(values)
        values = values - first + np.rint(first)
        values[np.abs(values - np.rint(values)) > 0.25] = np.nan
    return Time(Stamps(ticks_of(values, 1), None), (str(column.name),))
