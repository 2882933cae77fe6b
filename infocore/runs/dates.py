"""Dates and times of day written as text, in any usual order and any calendar."""

import re
from collections.abc import Sequence
from itertools import repeat

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from infocore.errors import InputError
from infocore.runs.options import ChoiceNeeded
from infocore.runs.reading import Reading
from infocore.runs.stamps import ABSENT, DAY, HOUR, SECOND, Integers, Stamps, step_of

_MONTH_NAMES = (
    "jan ene|feb fév fev|mar mär mrz|apr avr abr|may mai|jun juin|jul juil|aug aoû ago|"
    "sep set|oct okt out|nov|dec dez déc dic"
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_FILLERS = re.compile(
    r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th|t|z)(?![a-z])|\b(of|de)\b|[年月日]"
)
ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5}
ZONE_HOURS |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10}
_CLOCK = re.compile(
    r"(?i)[ T_]?(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*"
    rf"({'|'.join(ZONE_HOURS)})?\s*(?:([-+])(\d\d?):?(\d\d)?)?"
)
_ROWS_AT_ONCE = 50_000
_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
_Fields = tuple[str, int, int, int, int]  # the orders that are possible, three numbers, and ticks into the day


def month_number(name: str) -> int | None:
    name = name.strip().lower()
    return _MONTHS.get(name[:4], _MONTHS.get(name[:3]))


def _fields(date: str) -> _Fields | None:
    text = _FILLERS.sub(" ", date).strip(" ,'_")
    if not re.fullmatch(r"[^\W_]+(?:(?:[-/._, ]|[.,] )[^\W_]+){0,3}\.?", text) or len(text) > 40:
        return None
    parts = re.findall(r"[0-9]+|[^\W\d_]+", text.lower())
    if len(parts) == 2 and len(parts[0]) == 8 and len(parts[1]) in (2, 4, 6) and "." not in text:
        parts = ["".join(parts)]
    if len(parts) == 1:
        return _compact(parts[0])
    named = [place for place, part in enumerate(parts) if not part.isdecimal()]
    numbers = [int(part) if part.isdecimal() else month_number(part) for part in parts]
    values = [number for number in numbers if number is not None and number < 10_000]
    long = [place for place, part in enumerate(parts) if part.isdecimal() and len(part) > 2]
    if len(values) < len(parts) or len(named) > 1 or (len(parts) == 2 and not named and re.search("[., ]", text)):
        return None
    if len(parts) == 2 and (long in ([0], [1]) or named == [0]):
        year, month = values if long == [0] else values[::-1]
        return ("ymd" if long else "YMD", year, month, 1, 0) if 1 <= month <= 12 else None
    if len(parts) == 4 and long == [0]:
        return "ymd", values[0], values[1], values[2], values[3] * HOUR
    if len(parts) != 3 or long not in ([], [0], [2]):
        return None
    orders = [
        order
        for order in _ORDERS
        if all(order[place] == "y" for place in long) and all(order[place] == "m" for place in named)
    ]
    possible = " ".join(orders) if long else " ".join(orders).upper()  # capitals mark a year of two digits
    return (possible, values[0], values[1], values[2], 0) if orders else None


def _compact(digits: str) -> _Fields | None:
    if not (digits.isdecimal() and len(digits) in (8, 10, 12, 14)):
        return None
    month, day, hour, minute, second = (int(digits[at : at + 2] or 0) for at in range(4, 14, 2))
    return "ymd", int(digits[:4]), month, day, ((hour * 60 + minute) * 60 + second) * SECOND


def _clock(text: str) -> tuple[int, int] | None:
    """The ticks since midnight, and those by which the zone is ahead of UTC (ABSENT if it is not stated)."""
    if not text:
        return 0, ABSENT
    if not (match := _CLOCK.fullmatch(text)):
        return None
    hour, minute, second, half, zone, sign, zone_hours, zone_minutes = match.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    seconds = float((second or "0").replace(",", "."))
    if int(hour) > 24 or int(minute) > 59 or seconds > 60:
        return None
    ahead = ZONE_HOURS[zone.upper()] * HOUR if zone else ABSENT
    if sign:
        ahead = int(f"{sign}1") * (int(zone_hours) * 60 + int(zone_minutes or 0)) * 60 * SECOND
    return hours * HOUR + round((int(minute) * 60 + seconds) * SECOND), ahead


def _cut(text: str) -> int:
    """Where the time of day begins."""
    return max(colon - 2, 0) if (colon := text.find(":")) >= 0 else len(text)


def is_clock(text: str) -> bool:
    return bool(text) and _clock(text) is not None


def is_date(text: str) -> bool:
    cut = _cut(text)
    return _fields(text[:cut]) is not None and _clock(text[cut:]) is not None


def _factorized(texts: Sequence[str]) -> tuple[Integers, list[str]]:
    codes, distinct = pd.factorize(np.array(texts, object))
    return codes, distinct.tolist()


def clock_ticks(texts: Sequence[str]) -> tuple[Integers, Integers]:
    """Ticks since midnight (ABSENT where there is no time of day) and zone offsets, as `_clock` has them."""
    codes, distinct = _factorized(texts)
    clocks = np.array([_clock(text.strip()) or (ABSENT, ABSENT) for text in distinct], np.int64)
    return clocks[codes, 0], clocks[codes, 1]


def parse_dates(texts: Sequence[str], reading: Reading) -> tuple[Stamps, Integers]:
    """The stamps (ABSENT where there is none) and their zone offsets.

    A long record has few distinct dates and few distinct times of day, so each is parsed only once.
    """
    dates: dict[str, int] = {}
    clocks: dict[str, int] = {}
    date_codes, clock_codes = np.empty((2, len(texts)), np.int32)
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        part = texts[rows]
        colons = np.fromiter(map(str.find, part, repeat(":")), np.int64, len(part))
        alike = colons.min() == colons.max() >= 0  # as where a program wrote them
        cuts = [_cut(part[0])] * len(part) if alike else list(map(_cut, part))
        date_codes[rows] = _coded([text[:cut] for text, cut in zip(part, cuts, strict=True)], dates)
        clock_codes[rows] = _coded([text[cut:] for text, cut in zip(part, cuts, strict=True)], clocks)
    days = _days(list(dates), reading)
    ticks, ahead = clock_ticks(list(clocks))
    return days.take(date_codes).later(ticks[clock_codes]), ahead[clock_codes]


def _coded(texts: Sequence[str], known: dict[str, int]) -> Integers:
    """Each text's number in `known`, to which new ones are added."""
    codes, distinct = _factorized(texts)
    return np.array([known.setdefault(text, len(known)) for text in distinct])[codes]


def _days(dates: list[str], reading: Reading) -> Stamps:
    fields = [_fields(date) or ("", 0, 0, 0, 0) for date in dates]
    possible = np.array([field[0] for field in fields])
    numbers = np.array([field[1:] for field in fields], np.int64)
    # A date that allows one order only, such as an ISO date among others, keeps that order.
    open_ = np.strings.str_len(possible) > 3
    if not open_.any():
        return _in_order(possible, numbers, "ymd", reading)
    example = dates[int(open_.argmax())].strip()
    orders = [order for order in _ORDERS if order in possible[open_.argmax()].lower()]
    said = reading.options.time_format or {True: "dmy", False: "mdy", None: ""}[reading.options.day_first]
    readings = {
        order: _in_order(possible, numbers, order, Reading(reading.name, reading.options))
        for order in ([said] if said in orders else orders)
    }
    return _in_order(possible, numbers, _settled(readings, example, reading), reading)


def _in_order(possible: np.ndarray, numbers: Integers, order: str, reading: Reading) -> Stamps:
    own = np.where(np.strings.str_len(possible) > 3, order, np.strings.lower(possible))
    rows = np.arange(own.size)
    year, month, day = (numbers[rows, np.strings.find(own, letter)] for letter in "ymd")
    if (short := np.strings.isupper(possible)).any():
        year[short] = with_century(year[short], reading)
    return from_parts(year, month, day, reading).later(numbers[:, 3])


def with_century(years: Integers, reading: Reading) -> Integers:
    """The years as one unbroken stretch, which ends between 1941 and 2040."""
    distinct = np.unique(years)
    last = distinct[np.diff(distinct, append=distinct[0] + 100).argmax()]
    full = (2000 if last <= 40 else 1900) + last - (last - years) % 100
    reading.notes.append(f"Years of two digits are read as {full.min()} to {full.max()}.")
    return full


def _settled(readings: dict[str, Stamps], example: str, reading: Reading) -> str:
    """The only order in which the dates exist or, failing that, in which they follow each other."""
    wrong = {order: int((stamps.ticks == ABSENT).sum()) for order, stamps in readings.items()}
    orders = [order for order in readings if wrong[order] == min(wrong.values())]
    if all(np.array_equal(readings[order].ticks, readings[orders[0]].ticks) for order in orders):
        return orders[0]
    filled = {order: _filled(readings[order]) for order in orders}
    second, best = sorted(orders, key=filled.__getitem__)[-2:]
    if filled[best] > 0.7 and filled[second] < 0.3:
        reading.notes.append(f"Dates such as {example} are read {_ORDERS[best].lower()}: only so are they regular.")
        return best
    options = {"dmy": {"day_first": True}, "mdy": {"day_first": False}, "ymd": {"time_format": "ymd"}}
    raise ChoiceNeeded(
        f"In {reading.name}, day and month cannot be told apart in dates such as {example}. Say which comes "
        "first with --day-first or --month-first (day_first = true or false in a study file).",
        f"How are dates such as {example} written?",
        {_ORDERS[order]: options[order] for order in orders},
    )


def _filled(stamps: Stamps) -> float:
    """The share of the steps between the first stamp and the last that have one."""
    ticks = np.unique(stamps.ticks[stamps.ticks != ABSENT])
    if ticks.size < 2:
        return 0.0
    step = step_of(Stamps(ticks, stamps.calendar))
    return float(ticks.size / (np.ptp(ticks) / SECOND / step.seconds + 1))


def from_parts(year: ArrayLike, month: ArrayLike, day: ArrayLike, reading: Reading) -> Stamps:
    """Midnight of each date, ABSENT where there is no such date. A 30 February means the 360-day calendar."""
    year, month, day = np.broadcast_arrays(year, month, day)
    valid = (year >= 0) & (year < 10_000) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    years, months, days = (np.where(valid, part, 1).astype(np.int64) for part in (year, month, day))
    valid &= (years == year) & (months == month) & (days == day)
    calendar = reading.options.calendar or "standard"
    if not reading.options.calendar and days.max() == 30 and ((months == 2) & (days == 30)).any():
        calendar = "360_day"
        reading.notes.append("The calendar is taken to have 360 days, because February has 30.")
    stamps = Stamps.of_months((years - 1970) * 12 + months - 1, (days - 1) * DAY, calendar)
    return Stamps(np.where(valid, stamps.ticks, ABSENT), calendar)


def parse_date(text: str, option: str, calendar: str, reading: Reading) -> int:
    """The ticks of one date that the user gave for an `option`."""
    own = Reading(reading.name, reading.options.updated({"calendar": calendar}))
    ticks = int(parse_dates([text], own)[0].ticks[0]) if re.match(r"\d{4}", text) else ABSENT
    if ticks == ABSENT:
        raise InputError(f"{option} cannot be {text!r}. Write a date like 1952-10-01 or 1952-10-01 06:00.")
    return ticks
