"""Delimited and whitespace-separated text."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import charset_normalizer
import pandas as pd
import xarray as xr

from infocore.errors import InputError
from infocore.io.layout import COMMENT, Layout, find_layout
from infocore.runs.frames import run_of_table
from infocore.runs.numbers import GAP_WORDS, decimal_marks, is_number, tidy
from infocore.runs.reading import Reading
from infocore.runs.time_names import names_time
from infocore.work import checkpoint

HEAD_BYTES = 1 << 20
HEAD_LINES = 1_000
CHUNK_CELLS = 1_000_000
SEPARATORS = ("\t", ";", "|", ",", " ")  # in the order of preference; a space stands for any whitespace
_WORD = re.compile(r'"[^"]*"|[^\s\[(]+(?:\s*(?:\[[^\]]*\]|\([^)]*\))\S*)?|\[[^\]]*\]|\([^)]*\)|\S+')
_MAY_BE_SKIPPED = re.compile(r"\n(?:[#%!/]| *\n)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


def read_text(path: Path, reading: Reading) -> xr.Dataset:
    encoding = reading.options.encoding or _encoding(path, reading)
    try:
        with path.open(encoding=encoding, errors="replace") as stream:
            lines = stream.read(HEAD_BYTES).removeprefix("\ufeff").split("\n")
            lines = lines[:-1] if stream.read(1) else lines
    except (LookupError, UnicodeError):
        raise InputError(f"{reading.name} cannot be read as {encoding!r}. Name an encoding such as cp1252.") from None
    separator, rows, layout = _table_in(lines[:HEAD_LINES], reading)
    marks = decimal_marks(cell for row in rows[layout.first :][:100] for cell in row)
    reading.decimal = marks.pop() if len(marks) == 1 else "." if separator == "," else None
    reading.row = "line"
    with path.open(encoding=encoding, errors="replace") as stream:
        table = _table(_Body(stream, layout.first, reading), separator, rows, layout, reading)
        # Some programs leave out the separators after a line's last value, and then do so often.
        short = sum(1 < len(row) < len(layout.names) and not COMMENT.match(row[0]) for row in rows[layout.first :])
        if separator == " " or short < 3:
            _check_whole_lines(stream, separator, table, reading)
    return run_of_table(table, layout.units, reading)


def _encoding(path: Path, reading: Reading) -> str:
    with path.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    # Ending at a line's end, on a multiple of four bytes, cuts no character in two.
    head = head[: (head.rfind(b"\n", 0, -4) + 4) // 4 * 4 or None] if len(head) == HEAD_BYTES else head
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    match = charset_normalizer.from_bytes(head, cp_isolation=encodings, threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise InputError(
            f"{reading.name} is not text, NetCDF, an Excel workbook or a MATLAB file. Save it as one of "
            "those or, if it is text, name its encoding with --encoding."
        )
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        cells = [word.strip('"') for word in _WORD.findall(line)]
        return line.split() if len(cells) == 1 and '"' not in line and line.lstrip()[:1] in "[(" else cells
    try:
        return [tidy(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return [line]


def _table_in(lines: list[str], reading: Reading) -> tuple[str, list[list[str]], Layout]:
    """The separator that makes the best table of these lines, with its rows and their layout."""
    found = []
    last = [line for line in lines if line.strip()][-20:]
    for separator in SEPARATORS:
        if separator != " " and sum(separator in line for line in last) < len(last) / 4:
            continue
        rows = [_cells(line.replace("−", "-"), separator) for line in lines]
        if layout := find_layout(rows):
            body = [row for row in rows[layout.first :][:50] if row and not COMMENT.match(row[0])]
            # With the wrong separator, some cells are several numbers run together.
            jumbled = sum(map(_is_jumble, (cell for row in body for cell in row))) > len(body) / 2
            found.append(((not jumbled, layout.header is not None), separator, rows, layout))
    if not found:
        raise InputError(f"{reading.name} has no table of numbers in its first {HEAD_LINES:,} lines. Check the file.")
    clean = [table for table in found if table[0][0]] or found
    # Whitespace also splits titles and dates, so it is chosen over a tab or a semicolon only by a jumble.
    best = clean[0] if clean[0][1] in "\t;|" else max(clean, key=lambda table: table[0])
    _, separator, rows, layout = best
    widest = max(map(len, rows[layout.first :]))
    if separator == " " and widest < len(layout.names):
        raise InputError(
            f"{reading.name} has {len(layout.names)} names above {widest} columns. Put quotes around names "
            "that hold spaces."
        )
    if (line := layout.unused_header) is not None:
        if any(map(names_time, rows[line])):
            raise _ragged(reading, layout.first + 1, len(rows[layout.first]), len(rows[line]))
        reading.notes.append(f"Line {line + 1} does not have a name for each column, so they are numbered.")
    return separator, rows, layout


def _is_jumble(cell: str) -> bool:
    parts = [part for part in re.split(r"[\s;|]+|,(?=.*[.,])|(?<=\.\d)\d*,", cell) if part]
    worded = re.search(r"[^\W\d_]{2}", cell) is not None
    return len(parts) > 1 and not worded and not is_number(cell) and any(map(is_number, parts))


def _ragged(reading: Reading, line: object, have: object, want: object) -> InputError:
    return InputError(
        f"{reading.name} has {have} cells on line {line}, where {want} are expected. Give every line one "
        "cell per column, with NA for a gap, and quote cells that hold the separator."
    )


class _Body(io.TextIOBase):
    """The text from the first row of values on, with comments blanked, as pandas is to see it."""

    def __init__(self, stream: TextIO, first: int, reading: Reading) -> None:
        for _ in range(first):
            stream.readline()
        self._stream, self._reading, self._line = stream, reading, first + 1
        self.blank_lines: list[int] = []
        self.unfinished_line = ""

    def read(self, size: int | None = -1) -> str:
        text = self._stream.read(size or -1) + self._stream.readline()
        if "\0" in text:
            raise InputError(f"{self._reading.name} is damaged: it has bytes that are not text. Save it again.")
        if text and not text.endswith("\n"):
            self.unfinished_line = text.rpartition("\n")[2].rstrip("\x1a")
            text = text.rstrip("\x1a") + "\n"
        if _MAY_BE_SKIPPED.search("\n" + text):
            lines = [line if line.strip(" ") and not COMMENT.match(line) else "" for line in text.split("\n")]
            self.blank_lines += [self._line + at for at, line in enumerate(lines[:-1]) if not line]
            text = "\n".join(lines)
        self._line += text.count("\n")
        return text.replace("−", "-")


def _table(body: _Body, separator: str, rows: list[list[str]], layout: Layout, reading: Reading) -> pd.DataFrame:
    values = [row for row in rows[layout.first :] if row and not COMMENT.match(row[0])]
    width = max(len(layout.names), *map(len, values))
    try:
        table = pd.concat(_chunks(body, separator, values[0], width, reading), ignore_index=True)
    except pd.errors.ParserError as error:
        if ragged := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise _ragged(reading, int(ragged[1]) + layout.first, ragged[2], len(layout.names)) from None
        raise InputError(f"{reading.name} is cut short, or has a quote that is never closed. Save it again.") from None
    table.index += layout.first + 1
    last = _cells(body.unfinished_line, separator)
    if last and last[0][:1].isdigit() and len(last) < min(map(len, values[:-1] or values)):
        raise InputError(f"{reading.name} is cut short in its last line, {table.index[-1]}. Copy or save it again.")
    surplus = table.iloc[:, len(layout.names) :].notna().any(axis=1)
    if surplus.any() and not str(table.at[surplus.idxmax(), 0])[:1].isalpha():
        raise _ragged(reading, surplus.idxmax(), f"over {len(layout.names)}", len(layout.names))
    table = table.iloc[:, : len(layout.names)].set_axis(layout.names, axis=1)
    if len(layout.names) > 1 and body.blank_lines:  # in a single column, a blank line is a gap
        blank = table.loc[table.index.intersection(body.blank_lines)].isna().all(axis=1)
        table = table.drop(blank.index[blank])
    return table


def _chunks(body: _Body, separator: str, first: list[str], width: int, reading: Reading) -> Iterator[pd.DataFrame]:
    decimal = reading.options.decimal or reading.decimal or "."
    with pd.read_csv(
        body,
        sep=r"\s+" if separator == " " else separator,
        decimal="." if decimal == separator else decimal,
        header=None,
        names=range(width),
        na_values=GAP_WORDS,
        keep_default_na=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        chunksize=min(CHUNK_CELLS // width + 1, 100_000),
    ) as chunks:
        count = 0
        for chunk in chunks:
            checkpoint()
            reading.check_size(count := count + len(chunk), width)
            # ISO dates are parsed at once, as they take ten times the memory while they are text.
            for place in (place for place, cell in enumerate(first) if _ISO.fullmatch(cell)):
                chunk[place] = _iso_dates(chunk[place], first[place])
            yield chunk


def _iso_dates(column: pd.Series, example: str) -> pd.Series:
    form = f"%Y-%m-%d{example[10:11]}%H:%M:%S"[: {10: 8, 16: 14, 19: 17}[len(example)]]
    try:
        return pd.to_datetime(column, format=form, cache=False)
    except ValueError:
        return column


def _check_whole_lines(stream: TextIO, separator: str, table: pd.DataFrame, reading: Reading) -> None:
    """A cell that leaves no trace would move the values after it to other columns."""
    numeric = [place for place, dtype in enumerate(table.dtypes, 1) if dtype.kind != "O"]
    needed = next((place for place in numeric[::-1] if table.iloc[:, place - 1].notna().any()), 1)
    suspects = set(table.index[table.iloc[:, needed - 1].isna()])
    stream.seek(0)
    for number, line in zip(range(1, max(suspects, default=0) + 1), stream, strict=False):
        if number in suspects and line.lstrip()[:1].isdigit():
            count = len(line.split()) if separator == " " else line.count(separator) + 1
            if 1 < count < needed:
                raise _ragged(reading, number, count, needed)
