"""The time in one column, whether its cells are dates, text or numbers."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infocore.errors import InputError
from infocore.runs import dates, serials
from infocore.runs.names import letters, split_units
from infocore.runs.numbers import is_gap, is_number
from infocore.runs.reading import Reading
from infocore.runs.serials import Floats, ticks_of
from infocore.runs.stamps import Integers, Stamps


@dataclass(frozen=True)
class Time:
    stamps: Stamps
    columns: tuple[str, ...] = ()
    ahead: Integers | None = None  # each stamp's zone offset, ABSENT where it is not stated
    stride: float | None = None  # where there are no dates, how far the column counts in a step


def floats(column: pd.Series) -> Floats:
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy()
    if column.dtype.kind == "O":
        column = pd.to_numeric(column.astype(str).str.replace(",", "."), errors="coerce")
    if column.dtype.kind not in "iuf":
        return np.full(len(column), np.nan)
    values = column.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.abs(values) < 1e19, values, np.nan)


def texts(column: pd.Series) -> list[str]:
    return column.astype(str).to_numpy(object, na_value="").tolist()


def sample(column: pd.Series) -> list[str]:
    """Some of a text column's cells, from all along it."""
    if column.dtype.kind != "O":
        return []
    cells = (text.strip() for text in texts(column.iloc[:: max(len(column) // 25, 1)]))
    return [cell for cell in cells if not is_gap(cell)]


def holds_dates(column: pd.Series) -> bool:
    cells = sample(column)
    found = sum(dates.is_date(cell) and not is_number(cell) for cell in cells)
    return column.dtype.kind == "M" or found > len(cells) / 2


def holds_clocks(column: pd.Series) -> bool:
    cells = sample(column)
    return column.dtype.kind == "m" or sum(map(dates.is_clock, cells)) > len(cells) / 2


def counts_evenly(values: Floats) -> bool:
    """Whether values run as a clock does: by one amount, give or take rounding and skipped steps."""
    rises = np.diff(values[np.isfinite(values)])
    if rises.size < 2 or not ((rises > 0).all() or (rises < 0).all()):
        return False
    return bool(np.mean(np.abs(rises / np.median(rises[:1000]) - 1) < 0.05) > 0.8)


def from_dates(column: pd.Series, reading: Reading) -> Time:
    if column.dtype.kind == "M":
        index = pd.DatetimeIndex(column)
        wall = Stamps.of(index.tz_localize(None))
        ahead = wall.ticks - Stamps.of(index.tz_convert(None)).ticks if index.tz else None
        return Time(wall, (str(column.name),), ahead)
    if "%" in (reading.options.time_format or ""):
        return _from_format(column, reading)
    stamps, ahead = dates.parse_dates(texts(column), reading)
    return Time(stamps, (str(column.name),), ahead)


def _from_format(column: pd.Series, reading: Reading) -> Time:
    form = str(reading.options.time_format)
    cells = column.astype(str).str.strip().str.removesuffix(".0")
    try:
        parsed = pd.to_datetime(cells, format=form, errors="coerce", utc="%z" in form)
    except (ValueError, re.error) as error:
        raise InputError(f"time_format cannot be {form!r}: {error}. Write it like %d.%m.%Y %H:%M.") from None
    return from_dates(parsed, reading)


def from_numbers(column: pd.Series, units: str, reading: Reading) -> Time | None:
    """The dates that a column of numbers stands for, if it stands for any."""
    name, values, form = str(column.name), floats(column), reading.options.time_format or ""
    if "%" in form:
        return _from_format(column, reading)
    if np.isfinite(values).sum() < 2 or column.dtype.kind == "m":
        return None
    if serials.SINCE.search(since := f"{name} {units}"):
        calendar = reading.options.calendar or "standard"
        return Time(serials.from_elapsed(values, since, calendar, reading), (name,))
    if form in serials.SERIALS:
        return Time(serials.from_serials(values, form), (name,))
    if stamps := serials.from_digits(values, reading) or serials.from_short_digits(values, reading):
        return Time(stamps, (name,))
    kind, is_elapsed = (
        serials.serial_kind(values),
        letters(name) == "time" and (units or split_units(name)[1]),
    )
    if kind and not (kind == "excel" and is_elapsed):
        reading.notes.append(f"{name} is read as serial times of the kind {kind}.")
        return Time(serials.from_serials(values, kind), (name,))
    could_be_years = np.fmin.reduce(values) >= 1800 and np.fmax.reduce(values) <= 2200
    if could_be_years and ((values % 1 > 0).any() or re.search("year|date", letters(name))):
        return Time(serials.from_decimal_years(values, reading), (name,))
    return None


def from_count(column: pd.Series) -> Time:
    """Step numbers from a column of steps or of elapsed time."""
    values, stride = floats(column), 1.0
    rises = np.diff(np.unique(values[np.isfinite(values)]))
    if rises.size:
        # The mean of the single steps is free of the rounding of any one of them.
        least = np.quantile(rises, 0.1, method="lower")
        stride = max(float(rises[np.abs(rises - least) <= least / 2].mean()), 1e-12)
        first = np.fmin.reduce(values)
        values = (values - first) / stride + np.floor(first / stride + 0.25)
        values[np.abs(values - np.rint(values)) > 0.25] = np.nan
    return Time(Stamps(ticks_of(values, 1), None), (str(column.name),), stride=stride)
