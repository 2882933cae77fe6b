"""Finding the table among the first rows of a text file or a sheet: names, units and first values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from infocore.runs.dates import is_clock, is_date
from infocore.runs.frames import distinct_names
from infocore.runs.numbers import is_gap, is_number
from infocore.runs.time_names import names_time
from infocore.runs.units import is_unit

Row = Sequence[str]
COMMENT = re.compile(r"(#(?!N/?[AV]\b|[\w/]+[!?])|%|//|!)+\s*")
# What loggers and agencies put below the names: column formats, statistics and date patterns.
_BELOW_NAMES = re.compile(r"(?i)\d+[sdn]|avg|smp|tot|ts|rn|[-=_]+|[ymdh]{2,4}([-/.: ][ymdhs]{2,4})+|units?:?")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    units: dict[str, str]
    first: int  # the first row of values
    header: int | None
    unused_header: int | None = None  # a row that looks like a header, but does not fit the values


@lru_cache(maxsize=4096)
def _kind(cell: str) -> str:
    if is_gap(cell):
        return "gap"
    if is_number(cell):
        return "number"
    return "date" if is_date(cell) else "clock" if is_clock(cell) else "text"


def _is_comment(row: Row) -> bool:
    return bool(row) and COMMENT.match(row[0]) is not None


def find_layout(rows: Sequence[Row]) -> Layout | None:
    """The layout of these rows of stripped cells, or None if they hold no table."""
    filled = [number for number, row in enumerate(rows) if any(row) and not _is_comment(row)]
    numeric = [number for number in filled if any(_kind(cell) in ("number", "date") for cell in rows[number])]
    if not numeric:
        return None
    # Whatever comes first, the later rows are values, and show what a row of values is like.
    later = [rows[number] for number in numeric[len(numeric) // 2 :]]
    later = later[:: len(later) // 50 + 1]
    width = max(Counter(map(len, later)).items(), key=lambda pair: pair[::-1])[0]
    kinds = [_column_kind([row[place] for row in later if place < len(row)]) for place in range(width)]
    fits = cache(lambda at: _holds_values(rows[filled[at]], kinds))
    places = range(len(filled))
    if (earliest := next(filter(fits, places), None)) is None:
        return None
    start = next((at for at in places if all(map(fits, places[at : at + 3]))), earliest)
    # Spoilt or empty rows among the first values do not make those part of the heading.
    headings = [at for at in range(start) if _is_heading(rows[filled[at]], kinds)]
    start = headings[-1] + 1 if headings else earliest
    while start and not headings and _all_gaps(rows[filled[start - 1]], width):
        start -= 1
    while not fits(start) and (len(rows[filled[start]]) == 1 < width or "--" in rows[filled[start]][0]):
        start += 1  # past a rule under the names
    return _with_header(rows, filled[start], kinds)


def _column_kind(cells: list[str]) -> str:
    counts = Counter(kind for kind in map(_kind, cells) if kind != "gap")
    return counts.most_common(1)[0][0] if counts else "gap"


def _all_gaps(row: Row, width: int) -> bool:
    return len(row) == width and all(map(is_gap, row)) and any(cell.isalpha() for cell in row)


def _holds_values(row: Row, kinds: list[str]) -> bool:
    own = [_kind(cell) for cell in row]
    if "date" in kinds:
        return own[kinds.index("date") :][:1] == ["date"]
    pairs = [found for found, kind in zip(own, kinds, strict=False) if kind == "number"]
    whole = len(pairs) == kinds.count("number") and (sum(map(bool, row)) > 1 or len(pairs) == 1)
    return whole and "number" in pairs and not _is_heading(row, kinds)


def _is_heading(row: Row, kinds: list[str]) -> bool:
    """Whether a row starts with a word where a value belongs, or leaves the place of the date empty."""
    own = [_kind(cell) for cell, kind in zip(row, kinds, strict=False) if kind in ("number", "date", "gap")]
    filled = [kind for kind in own if kind != "gap"]
    if "date" in kinds:
        in_place = row[kinds.index("date") :][:1]
        dated = any(cell[:1].isdigit() or is_date(cell) for cell in in_place)
        return bool(filled) and not (dated and ("number" in filled or "text" not in filled))
    return filled[:1] == ["text"]


def _with_header(rows: Sequence[Row], first: int, kinds: list[str]) -> Layout:
    above = [number for number in range(first) if any(rows[number])][::-1]
    plain = [number for number in above if not _is_comment(rows[number])]
    # A commented header counts only if it stands right above the values.
    candidates = {number: _fitted(rows[number], kinds) for number in plain[:6] + above[:3]}
    full = [(number, cells) for number, cells in candidates.items() if cells and _is_full(cells, kinds)]
    named = [(number, cells) for number, cells in full if not _is_below_names(cells)]
    if len(named) > 1 and not named[0][1][0] and _starts_with_time(named[1][1]):
        named.pop(0)  # units that are not known here, under the real names
    header, names = (named or full[-1:])[0] if full else (None, [])
    names = distinct_names(names + [""] * (len(kinds) - len(names)))
    below = [cells for number, cells in sorted(candidates.items()) if header is not None and number > header]
    units = next((cells for cells in below if cells and _may_be_units(cells)), [])
    stated = {
        name: (cell[1:-1] if _is_bracketed(cell) else cell)
        for name, cell in zip(names, units, strict=False)
        if not _BELOW_NAMES.fullmatch(cell)
    }
    unused = next((n for n in plain[:1] if header is None and sum(_kind(c) == "text" for c in rows[n]) > 1), None)
    return Layout(names, stated, first, header, unused)


def _fitted(row: Row, kinds: list[str]) -> list[str] | None:
    """A row above the values as a cell for each of their columns, if it can be that."""
    cells = list(row)
    if _is_comment(cells):
        cells[0] = COMMENT.sub("", cells[0], count=1)
        cells = cells[1:] if not cells[0] and len(cells) > len(kinds) else cells
        if cells[0].endswith(":") or ": " in cells[0]:
            return None
    spare = 0
    while spare < len(kinds) and kinds[-1 - spare] == "gap":
        spare += 1
    missing = len(kinds) - spare - len(cells)
    if missing == 1 and kinds[:2] == ["date", "clock"]:
        return [cells[0], "", *cells[1:]]
    timeless = not any(map(names_time, cells)) and len(cells) > 1 and kinds[-1] != "text"
    if missing == 1 and (timeless or (kinds[1:2] == ["date"] and names_time(cells[0]))):
        return ["", *cells]  # R leaves the column of row names without a heading
    return cells if missing <= 0 or all(kind == "text" for kind in kinds[len(cells) :]) else None


def _is_full(cells: list[str], kinds: list[str]) -> bool:
    """Whether the cells could name the columns, unlike a title, which leaves most of them empty."""
    named = [cell for cell, kind in zip(cells, kinds, strict=False) if kind == "number"]
    worded = any(_kind(cell) == "text" for cell in cells) or ("date" in kinds and all(named))
    return worded and sum(map(bool, named)) > len(named) / 2 - (not named)


def _starts_with_time(names: list[str]) -> bool:
    return names_time(names[0]) and all(names) and len(set(names)) == len(names)


def _is_bracketed(cell: str) -> bool:
    return cell[:1] + cell[-1:] in ("[]", "()")


def _is_units(cell: str) -> bool:
    return _is_bracketed(cell) or (
        not names_time(cell) and (is_unit(cell) or re.fullmatch(r"\S{1,6}/\S{1,8}", cell) is not None)
    )


def _may_be_units(cells: list[str]) -> bool:
    return not cells[0] or any(map(_is_units, cells))


def _is_below_names(cells: list[str]) -> bool:
    marks = [_is_units(cell) or _BELOW_NAMES.fullmatch(cell) is not None for cell in cells if cell]
    return sum(marks) >= len(marks) / 2
