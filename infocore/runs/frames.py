"""A table as a run."""

import dataclasses
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from infocore.errors import InputError
from infocore.runs import finishing
from infocore.runs.names import words
from infocore.runs.numbers import is_gap, numbers_in, without_gap_codes
from infocore.runs.reading import Reading
from infocore.runs.regular import Columns, grid_of, in_utc, on_grid
from infocore.runs.sites import choose_site, matching, names_site, site_labels
from infocore.runs.stamps import ABSENT, Stamps
from infocore.runs.time_cells import Time
from infocore.runs.time_columns import find_time
from infocore.runs.time_names import is_unnamed, names_time, tells_time

MOST_FOOTER_ROWS = 10
_SUMMARY = re.compile(r"(?i)\s*(total|sum|mean|average|min|max)\b")


def distinct_names(names: list[str]) -> list[str]:
    """Column names with a number for each empty one, and for each that comes again."""
    result: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = " ".join(name.split()) or f"column {number}"
        while name in result:
            name = f"{name} (column {number})"
        result[name] = None
    return list(result)


def run_of_table(table: pd.DataFrame, units: Mapping[str, str], reading: Reading) -> xr.Dataset:
    """The run in a table with distinct text names, whose index numbers its rows as the user sees them."""
    reading.check_size(*table.shape)
    table = _selected(_without_repeated_headers(table), reading)
    if table.empty:
        raise InputError(f"{reading.name} has no rows of values. Check the file.")
    if time := find_time(table, units, reading):
        table, time = _timed_rows(table, time, reading)
    else:
        reading.notes.append("No time column is found, so rows count as steps. Name one with --time.")
        while len(table) > 1 and _SUMMARY.match(str(table.iat[-1, 0])):
            reading.notes.append(f"The summary in {reading.row} {table.index[-1]} is skipped.")
            table = table.iloc[:-1]
        time = Time(Stamps(np.arange(len(table)), None))

    def where(row: int) -> str:
        return f"{reading.row} {table.index[row]}"

    stamps = in_utc(time.stamps, time.ahead, reading)
    rest = table.drop(columns=list(time.columns))
    _check_one_site(rest, stamps, reading)
    grid = grid_of(stamps, where, reading)
    columns = on_grid(_columns(_spread(rest, reading), reading), grid, where, reading)
    ends = {"start", "end"} & set(words(time.columns[0]) if time.columns else ())
    attributes = {name: {"units": text} for name, text in units.items()}
    facts = {"stamp": min(ends, default=None), "stride": time.stride}
    return finishing.finished(columns, attributes, grid.axis, facts, reading)


def _without_repeated_headers(table: pd.DataFrame) -> pd.DataFrame:
    """Files joined end to end have their header again in the middle."""
    if not all(dtype.kind == "O" for dtype in table.dtypes.iloc[:2]) or table.shape[1] < 2:
        return table
    return table[~(table.iloc[:, :2] == list(table.columns[:2])).all(axis=1)]


def _selected(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    for key, value in reading.options.select.items():
        if name := reading.find("select", key, table, "column"):
            distinct = table[name].dropna().unique()
            table = table[table[name] == distinct[matching(name, value, [site_labels(distinct)], reading)]]
            table = table.drop(columns=name)
    return table


def _timed_rows(table: pd.DataFrame, time: Time, reading: Reading) -> tuple[pd.DataFrame, Time]:
    """The rows that have a time. Only empty rows and a footer may lack one."""
    timed = time.stamps.ticks != ABSENT
    if timed.all():
        return table, time
    last = timed.size - 1 - timed[::-1].argmax() if timed.any() else timed.size
    untimed = np.flatnonzero(~timed)
    filled = untimed[table.iloc[untimed].notna().any(axis=1).to_numpy()]
    for row in filled:
        cells = [str(cell).strip() for cell in table.iloc[row][list(time.columns)].dropna()]
        footer = row > last and (filled > last).sum() <= MOST_FOOTER_ROWS and not " ".join(cells)[:1].isdigit()
        if not footer and not all(is_gap(str(cell).strip()) for cell in table.iloc[row]):
            raise InputError(
                f"{reading.name} has {' '.join(cells)[:40]!r} in {time.columns[0]} ({reading.row} "
                f"{table.index[row]}), which is not a regular time. Correct it, or set --time, "
                "--time-format or --calendar."
            )
    if not timed.any():
        raise InputError(f"{reading.name} has no times in {time.columns[0]}. Fill that column, or remove it.")
    if (footer_rows := filled[filled > last]).size:
        reading.notes.append(f"The footer from {reading.row} {table.index[footer_rows[0]]} on is skipped.")
    ahead = None if time.ahead is None else time.ahead[timed]
    return table[timed], dataclasses.replace(time, stamps=time.stamps.take(timed), ahead=ahead)


def _check_one_site(table: pd.DataFrame, stamps: Stamps, reading: Reading) -> None:
    """Ask for a choice if the rows are those of several sites or members."""
    ticks = stamps.ticks
    times = ticks.size if (ticks[1:] > ticks[:-1]).all() else pd.unique(ticks).size
    for name in table:
        named = names_site(name)
        if _names_variables(name) or not (named or (times < 0.67 * ticks.size and table[name].dtype.kind != "f")):
            continue
        codes, distinct = pd.factorize(table[name])
        if not 1 < len(distinct) <= ticks.size / 2:
            continue
        in_blocks = np.count_nonzero(np.diff(codes)) < len(distinct)
        tells_apart = times < ticks.size and not pd.MultiIndex.from_arrays([ticks, codes]).has_duplicates
        if tells_apart or (named and (in_blocks or times < 0.67 * ticks.size)):
            raise choose_site(name, site_labels(distinct), reading)


def _names_variables(name: str) -> bool:
    return name.lower() in ("variable", "var", "parameter", "name", "element")


def _spread(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """A long table, with a column of variables' names and one of values, with a column for each variable."""
    key = next((name for name in table if _names_variables(name) and table[name].dtype.kind == "O"), None)
    value = next((name for name in table if name.lower() == "value"), None)
    if key is None or value is None:
        return table
    names = table[key].dropna().unique()
    reading.check_size(len(table), len(names))
    return pd.DataFrame({str(name): table[value].where(table[key] == name) for name in names})


def _columns(table: pd.DataFrame, reading: Reading) -> Columns:
    names = list(table)
    columns = {}
    for name in finishing.wanted(names, reading):
        values = numbers_in(table[name], reading)
        if names_time(name) if values is None else tells_time(name, values):
            reading.left_out[name] = "tells the time"
        elif values is None:
            reading.left_out[name] = f"text, such as {str(table[name].dropna().iloc[0])[:30]!r}"
        elif names_site(name) and values.min() == values.max():
            reading.left_out[name] = "names the site"
        elif is_unnamed(name) and np.isnan(values).all():
            continue  # a separator at the end of each line
        elif is_unnamed(name) and name == names[0] and _numbers_rows(values) and len(names) > 1:
            reading.left_out[name] = "numbers the rows"
        else:
            columns[name] = without_gap_codes(values, name, reading)
    for name, rule in finishing.quality_rules(names, reading).items():
        if name in columns:
            flags = numbers_in(table[rule[0]], reading)
            flags = table[rule[0]].fillna("").astype(str).str.strip().to_numpy(str) if flags is None else flags
            columns[name] = finishing.masked(columns[name], flags, rule, reading)
    return columns


def _numbers_rows(values: np.ndarray) -> bool:
    return bool((values[1:] == values[:-1] + 1).all())


def run_of_frame(frame: pd.DataFrame, reading: Reading) -> xr.Dataset:
    """The run in a DataFrame, whose time may be its index."""
    if isinstance(frame.index, pd.PeriodIndex):
        frame = frame.to_timestamp()
    index = frame.index
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    table = frame.set_axis(distinct_names(names), axis=1)
    if index.dtype.kind not in "iu" or index.name is not None:
        levels = [str(name or "time") for name in index.names]
        table = table.reset_index(names=levels, allow_duplicates=True)
    elif not any(map(names_time, table)) and not any(dtype.kind in "MO" for dtype in table.dtypes):
        # Rows that were filtered away leave holes in the index, and no lag may reach across those.
        table = table.reset_index(names="step") if index.is_unique else table
    table = table.set_axis(distinct_names(list(table)), axis=1).reset_index(drop=True)
    return run_of_table(table, {}, reading)
