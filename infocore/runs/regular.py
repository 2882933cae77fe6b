"""Stamped rows on a regular axis: sorted, free of jitter and repeats, with gaps for skipped steps."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from infocore.errors import InputError, listing
from infocore.runs.dates import parse_date
from infocore.runs.options import ChoiceNeeded
from infocore.runs.reading import MOST_STEPS, Reading
from infocore.runs.stamps import ABSENT, DAY, HOUR, SECOND, Integers, Stamps, Step, month_starts, step_of

Columns = dict[str, NDArray[np.float64]]
_MINUTES = (1, 2, 3, 5, 6, 10, 12, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720, 1440)
_USUAL_STEPS = np.array(_MINUTES) * 60 * SECOND
JITTER = 0.05  # of a step


@dataclass(frozen=True)
class Grid:
    """A regular axis, and the place on it of each row."""

    axis: Stamps
    places: Integers


def parse_step(text: str, option: str) -> Step:
    if match := re.fullmatch(r"(?i)([1-9]\d{0,3})?\s*(month|year)s?", text.strip()):
        return Step(int(match[1] or 1) * (12 if match[2].lower() == "year" else 1), monthly=True)
    try:
        amount, unit = re.findall(r"^([\d.]*)\s*([A-Za-z]+)$", text.strip())[0]
        size = pd.Timedelta(f"{amount or 1}{'D' if unit == 'd' else unit}") // pd.Timedelta(1, "us")
    except (ValueError, IndexError, OverflowError):
        size = 0
    if not size > 0:
        raise InputError(f"{option} cannot be {text!r}. Write a length such as 30min, 6h, 1D or 1month.")
    return Step(size)


def in_utc(stamps: Stamps, ahead: Integers | None, reading: Reading) -> Stamps:
    """Stamps within a day in UTC, where their zone is known. Daily and longer steps keep their local date."""
    zone = reading.options.time_zone
    stated = ahead is not None and (ahead != ABSENT).any()
    if stamps.calendar is None or not (zone or stated) or np.ptp(stamps.ticks % DAY) == 0:
        return stamps
    if ahead is None or not stated:
        ahead = _offsets(stamps, str(zone), reading)
    elif (ahead == ABSENT).any():
        raise InputError(f"{reading.name} gives a known time zone for some times only. Give it for all or none.")
    if ahead.any():
        reading.notes.append("Times are converted to UTC. Give a run in local time its time_zone, to match.")
    return Stamps(stamps.ticks - ahead, stamps.calendar)


def _offsets(stamps: Stamps, zone: str, reading: Reading) -> Integers:
    wall = pd.DatetimeIndex(stamps.in_calendar("standard").index())
    try:
        # When clocks go back, an hour's stamps come twice: first in summer time.
        utc = wall.tz_localize(zone, ambiguous=~wall.duplicated()).tz_convert(None)
    except (ValueError, KeyError, OSError) as error:
        raise InputError(
            f"The times of {reading.name} cannot be in the zone {zone!r}: {str(error).split('. ')[0]}. "
            'Give a name such as "Europe/Berlin", or a fixed offset such as "+01:00".'
        ) from None
    return Stamps.of(wall).ticks - Stamps.of(utc).ticks


def grid_of(stamps: Stamps, where: Callable[[int], str], reading: Reading) -> Grid:
    """The regular axis that the stamps lie on. `where` says where a row is in the file."""
    ticks = stamps.ticks
    distinct = ticks if (ticks[1:] > ticks[:-1]).all() else np.unique(ticks)
    if distinct.size < 2:
        return Grid(Stamps(distinct, stamps.calendar), np.zeros(ticks.size, np.int64))
    if stamps.calendar is None:
        return _dated(_placed(stamps, distinct[0], 1, reading), reading)
    step = step_of(Stamps(distinct, stamps.calendar))
    if step.monthly:
        return _monthly(stamps, reading)
    worst = []
    for size in _likely_steps(distinct):
        origin, off = _origin(ticks, size)
        if off.max() <= max(JITTER * size, min(SECOND, size / 4)):
            if off.max() > SECOND:
                reading.notes.append(f"Times are rounded by up to {off.max() / SECOND:.0f} s.")
            return _without_leap_days(_placed(stamps, origin, size, reading), reading)
        worst.append((size, int((off > JITTER * size).argmax())))
    size, row = worst[0]
    raise InputError(
        f"{reading.name} has steps of {Step(size)}, but {stamps.text(row)} ({where(row)}) lies between "
        "two of them. Correct that time, or save the record with one regular step."
    )


def _likely_steps(distinct: Integers) -> list[int]:
    """The usual distance between stamps; then a shorter one, in case most steps are skipped."""
    distances = np.diff(distinct)
    steps = []
    for size in np.quantile(distances[:: distances.size // 10_000 + 1], [0.5, 0.1], method="lower"):
        usual = _USUAL_STEPS[np.abs(_USUAL_STEPS - size).argmin()]
        unit = DAY if size > 2 * DAY - HOUR - 1 else SECOND if size > 2 * SECOND else 1000
        near = usual if abs(usual - size) <= 2 * JITTER * usual else max(round(size / unit), 1) * unit
        steps += [int(size)] if (distances % size == 0).all() and size % SECOND == 0 else [int(near)]
    # Half of the distances may be two steps long, and then all of them may still be whole steps.
    return sorted(set(steps), reverse=True)


def _origin(ticks: Integers, size: int) -> tuple[int, Integers]:
    """The roundest instant that the steps can start from, and how far each stamp is from a step."""
    off = (ticks - ticks[ticks.size // 2] + size // 2) % size - size // 2
    middle = int(np.median(off[:: off.size // 10_000 + 1]))
    origin, play = (
        int(ticks[ticks.size // 2]) + middle,
        max(min(np.ptp(off), JITTER * size), min(SECOND - 1, size / 100)),
    )
    rounded = ((origin + unit // 2) // unit * unit for unit in (DAY, HOUR, 60 * SECOND, SECOND, 1000, 1))
    round_origin = next(instant for instant in rounded if abs(instant - origin) <= play)
    off -= round_origin - origin + middle
    return round_origin, np.abs(off, out=off)


def _placed(stamps: Stamps, origin: int, size: int, reading: Reading) -> Grid:
    places = (stamps.ticks - (origin - size // 2)) // size
    first = int(places.min())
    places -= first
    count = _checked_count(stamps, places, reading)
    return Grid(Stamps(np.arange(first, first + count) * size + origin, stamps.calendar), places)


def _checked_count(stamps: Stamps, places: Integers, reading: Reading) -> int:
    count = int(places.max()) + 1
    if count > MOST_STEPS or count > max(1000 * places.size, 100_000):
        raise InputError(
            f"The {places.size:,} times of {reading.name}, from {stamps.text(int(places.argmin()))} to "
            f"{stamps.text(int(places.argmax()))}, imply {count:,} steps. The limit is {MOST_STEPS:,}, "
            "of which 1 in 1,000 must have a row. Look for a mistyped time, or save a shorter period."
        )
    return count


def _monthly(stamps: Stamps, reading: Reading) -> Grid:
    calendar, (months, into_month) = str(stamps.calendar), stamps.months()
    size = int(np.gcd.reduce(months - months.min()))
    places = (months - months.min()) // size
    every = months.min() + np.arange(_checked_count(stamps, places, reading)) * size
    ticks = np.minimum(month_starts(every, calendar) + into_month.max(), month_starts(every + 1, calendar) - DAY)
    ticks[places] = stamps.ticks
    return Grid(Stamps(ticks, calendar), places)


def _without_leap_days(grid: Grid, reading: Reading) -> Grid:
    """The grid in the no-leap calendar, if that is asked for or just the leap days are skipped."""
    count, asked = grid.axis.ticks.size, reading.options.calendar
    if grid.axis.calendar != "standard" or asked == "standard" or (count <= grid.places.size and not asked):
        return grid
    moved = grid.axis.in_calendar(asked or "noleap")
    kept, present = moved.ticks != ABSENT, np.bincount(grid.places, minlength=count) > 0
    if asked and (asked != "noleap" or (present & ~kept).any()):
        raise InputError(f"The dates of {reading.name} are not those of the {asked} calendar. Leave that option out.")
    if not asked:
        if np.unique(grid.axis.ticks[~kept] // DAY).size < 2 or (kept != present).any():
            return grid
        reading.notes.append("The calendar is taken to have no leap days, because just those are absent.")
    return Grid(moved.take(kept), (np.cumsum(kept) - 1)[grid.places])


def _dated(grid: Grid, reading: Reading) -> Grid:
    """A grid of step numbers with the dates that the options give it, if they do."""
    options = reading.options
    if not (options.start or options.step):
        return grid
    if not (options.start and options.step):
        raise InputError(f"{reading.name} has no dates. To give it some, set both --start and --step.")
    calendar, step = options.calendar or "standard", parse_step(options.step, "step")
    start, counts = parse_date(options.start, "start", calendar, reading), np.arange(grid.axis.ticks.size)
    if counts.size * step.seconds > 1e5 * 365 * 86_400:
        raise InputError(f"With steps of {options.step}, {reading.name} would last over 100,000 years. Check --step.")
    if step.monthly:
        ticks = month_starts(Stamps(np.array([start]), calendar).months()[0] + counts * step.size, calendar)
    else:
        ticks = start + counts * step.size
    return Grid(Stamps(ticks, calendar), grid.places)


def on_grid(columns: Columns, grid: Grid, where: Callable[[int], str], reading: Reading) -> Columns:
    """The columns with one value for each step of the grid."""
    count, places = grid.axis.ticks.size, grid.places
    reading.check_size(count, len(columns))
    if count == places.size and (places[1:] > places[:-1]).all():
        return columns
    rows = np.bincount(places, minlength=count)
    if skipped := int((rows == 0).sum()):
        reading.notes.append(f"{skipped:,} of {count:,} steps have no row, and are gaps.")
    result = {}
    for name in list(columns):
        values = columns.pop(name)
        if rows.max() > 1:
            groups = pd.Series(values).groupby(places)
            clashes = groups.max() > groups.min()
            if clashes.any() and not reading.options.repeats:
                raise _repeated(grid, int(clashes.idxmax()), where, reading)
            values = groups.transform(reading.options.repeats or "first").to_numpy()
        result[name] = np.full(count, np.nan)
        result[name][places] = values
    if rows.max() > 1:
        reading.notes.append(f"{(rows > 1).sum():,} times come more than once, and each is kept once.")
    return result


def _repeated(grid: Grid, place: int, where: Callable[[int], str], reading: Reading) -> ChoiceNeeded:
    rows = np.flatnonzero(grid.places == place)
    return ChoiceNeeded(
        f"{reading.name} has {rows.size} rows for {grid.axis.text(place)} with different values "
        f"({listing(map(where, rows[:3]))}). Keep one row per time step, name all time columns with "
        "--time, or set --repeats to first, last or mean.",
        f"{grid.axis.text(place)} comes more than once. Which values count?",
        {f"The {rule}": {"repeats": rule} for rule in ("first", "last", "mean")},
    )
