"""Numbers and gaps as people write them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from infocore.errors import InputError, listing
from infocore.runs.options import ChoiceNeeded
from infocore.runs.reading import Reading
from infocore.runs.units import is_unit

GAP_WORDS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "None", "#N/A", "-", "--", "---")
_GAP = re.compile(r"(?i)[-–—.?*\s]*|-?nan|n[./]?[ad]\.?|<na>|nat|null|none|missing|#[\w/]+[!?]|#n/?[av]|-?inf")
_GROUPING = " '’\u00a0\u202f\u2009"
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eEdD][-+]?\d+)?\s?%?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {
    mark: str.maketrans({mark: ".", "d": "e", "D": "e", **dict.fromkeys(other + _GROUPING + "%")})
    for mark, other in (".,", ",.")
}
_SURE_CODES = np.array(
    [-999, -999.9, -999.99, -999.999, -6999, -7999, -8888, -9999, -9999.9, -9999.99, -9999.999, -99999]
    + [-99999.9, -99999.99, -999999, -9999999, -32767, -32768, -2147483647, -2147483648]
    + [sign * size for sign in (1, -1) for size in (1e20, 1e30, 1e33, 1e34, 1e35, 1e36, 9.96921e36, 3.40282e38)]
)
# These could be measurements, so they are gaps only where they stand far from every other value.
_DOUBTFUL_CODES = (-99.99, -99.9, -99, 999999, 99999, 9999.99, 9999.9, 9999, 999.99, 999.9, 999)


def tidy(cell: str) -> str:
    return cell.strip().replace("−", "-")


def is_gap(cell: str) -> bool:
    return _GAP.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell proves. 1,234 proves none, since its comma may group thousands."""
    proved = set()
    for cell in cells:
        fitting = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
        if len(fitting) == 1:
            proved.add(fitting[0])
    return proved


def numbers_in(column: pd.Series, reading: Reading) -> NDArray[np.float64] | None:
    """A column's values with NaN for gaps, or None if it holds text or dates."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan, copy=True)
    if column.dtype.kind != "O":
        return None
    codes, cells = pd.factorize(column)
    values = np.full(len(cells) + 1, np.nan)  # the last is for the code of an empty cell, -1
    texts = {}
    for place, cell in enumerate(cells.tolist()):
        if isinstance(cell, int | float | np.number):
            values[place] = cell
        elif not is_gap(text := tidy(str(cell))):
            texts[place] = text
    numerals = {place: text for place, text in texts.items() if is_number(text)}
    mark = _decimal_mark(list(numerals.values()), str(column.name), reading)
    for place, text in numerals.items():
        if _NUMBER[mark].fullmatch(text):
            values[place] = float(texts.pop(place).translate(_PLAIN[mark]))
    if texts:
        worded, counted = np.isin(codes, list(texts)), np.isfinite(values)
        mostly_text = worded.sum() > counted[codes].sum() and len(texts) >= counted.sum()
        meant_as_numbers = any(is_number(text) or _has_units(text) for text in list(texts.values())[:20])
        if mostly_text and not meant_as_numbers:
            return None
        _check_words(column, codes, texts, reading)
    return values[codes]


def _has_units(cell: str) -> bool:
    number, _, units = cell.partition(" ")
    return is_number(number) and is_unit(units)


def _decimal_mark(numerals: list[str], name: str, reading: Reading) -> str:
    proved = decimal_marks(numerals)
    if reading.options.decimal or len(proved) == 1:
        return reading.options.decimal or proved.pop()
    if proved:
        one, other = (next(text for text in numerals if decimal_marks([text]) == {mark}) for mark in ".,")
        raise InputError(f"{reading.name} has both {one} and {other} in {name}. Use one decimal mark.")
    doubtful = next((text for text in numerals if "," in text), None)
    if doubtful and not reading.decimal:
        raise ChoiceNeeded(
            f"{reading.name} has {doubtful} in {name}, where the comma may be a decimal mark or group "
            "thousands. Say which mark is the decimal one with --decimal , or --decimal .",
            f"What is the comma in {doubtful}?",
            {"A decimal mark": {"decimal": ","}, "It groups thousands": {"decimal": "."}},
        )
    return reading.decimal or "."


def _check_words(column: pd.Series, codes: NDArray[np.intp], texts: dict[int, str], reading: Reading) -> None:
    """Among numbers, a word such as Ice is a gap, but a spoilt number such as 1.2.3 is an error."""
    for place, text in texts.items():
        if re.search(r"\d", text):
            row = column.index[np.argmax(codes == place)]
            raise InputError(
                f"{reading.name} has {text[:40]!r} among the numbers of {column.name} ({reading.row} {row}). "
                "Leave only the number, or name the variables that you need with --read."
            )
    reading.notes.append(f"In {column.name}, these words are read as gaps: {listing(texts.values(), 4)}.")


def without_gap_codes(values: NDArray[np.float64], name: str, reading: Reading) -> NDArray[np.float64]:
    """`values` with NaN for -9999 and its kin, for fill values and for the codes in the options."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low > -99 and high < 999 and not reading.options.gaps:
        return values
    suspects = np.flatnonzero((values <= -999) | (values >= 1e19) | bool(reading.options.gaps))
    extreme = values[suspects]
    gaps = np.isinf(extreme)
    for code in (*_SURE_CODES, *reading.options.gaps):
        gaps |= _equals(extreme, code)
    if gaps.any():
        values = values.copy()
        values[suspects[gaps]] = np.nan
    ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    for code in _DOUBTFUL_CODES:
        if _equals(ends, code).any():
            rest = np.where(_equals(values, code), np.nan, values)
            low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
            if code < 0 <= low or (high > low and max(low - code, code - high) > 0.5 * (high - low) * (1 + (code > 0))):
                reading.notes.append(f"In {name}, {code} is read as a gap: it is far from all other values.")
                values, ends = rest, np.array([low, high])
    return values


def _equals(values: NDArray[np.float64], code: float) -> NDArray[np.bool_]:
    """Which values are `code`, also after a passage through single precision or six printed digits."""
    if abs(code) >= 1e20:
        return np.abs(values - code) <= abs(code) * 1e-4
    return (values == code) | (values == float(np.float32(code)))
