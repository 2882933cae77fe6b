"""The names that people give to columns of time."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from infocore.runs.names import letters

PARTS = {
    "year": "year years yr yyyy yy y jahr annee année ano año",
    "month": "month mnth mon mo mm m monat mois mes",
    "day": "day dy dd da d dom tag jour dia día",
    "doy": "doy dayofyear jday julianday julian yday jd ddoy",
    "hour": "hour hr hh h hhmm hourminute hrmin time stunde heure hora uhrzeit zeit",
    "minute": "minute min mi mn mm",
    "second": "second sec ss",
}
# Shorter spellings, such as H or min, are as often the names of variables.
_SURE_PARTS = {name for names in PARTS.values() for name in names.split() if len(name) > 3} | {"doy", "yr"}
_DATE = re.compile(
    r"(local|utc|obs|valid|start|end|matlab|excel|serial|unix|dec|decimal|iso)?"
    r"(dates?|times?|datetime|timestamp|datum|fecha|zeit|datenum|yyyymm\w*|yearmonth|year)"
    r"(start|begin|end|utc|local|lst|num|serial)?"
)
_COUNT = re.compile(
    r"(time|n|i)?steps?|elapsed\w*|index|record|row|(day|hour|minute|second|month)s?|m[cds](date|sec|cur)"
)
_UNNAMED = re.compile(r"column \d+|Unnamed: \d+")


def names_date(name: str) -> bool:
    return _DATE.fullmatch(letters(name)) is not None


def names_time(name: str) -> bool:
    """Whether this is a name for the time, a part of it or a count of steps."""
    return names_date(name) or letters(name) in _SURE_PARTS or _COUNT.fullmatch(letters(name)) is not None


def is_unnamed(name: str) -> bool:
    return _UNNAMED.fullmatch(name) is not None


def named_parts(names: Iterable[str]) -> dict[str, str]:
    """The name that seems to hold each part of the time."""
    free = {letters(name): name for name in reversed(list(names))}
    parts = {}
    for part, spellings in PARTS.items():
        if found := next((spelling for spelling in spellings.split() if spelling in free), None):
            parts[part] = free.pop(found)
    return parts


def tells_time(name: str, values: NDArray[np.float64]) -> bool:
    """Whether a series beside the time axis only tells the time again: by its name, and by ticking."""
    if not names_time(name):
        return False
    rises = np.diff(values[:1000].clip(-1e300, 1e300))
    return name == "time" or int(np.sum(rises < 0)) <= max(rises.size / 10, 1) or np.unique(rises).size <= 4
