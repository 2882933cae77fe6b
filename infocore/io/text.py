"""Delimited and whitespace-separated text."""

import re
from pathlib import Path
from typing import TextIO

import charset_normalizer
import pandas as pd
import xarray as xr

from infocore.errors import InputError
from infocore.io.layout import COMMENT, Layout, find_layout
from infocore.io.text_body import cells_of, ragged, read_body
from infocore.runs.frames import run_of_table
from infocore.runs.numbers import decimal_marks, is_number
from infocore.runs.reading import Reading
from infocore.runs.time_names import names_time

HEAD_BYTES = 1 << 20
HEAD_LINES = 1_000
SEPARATORS = ("\t", ";", "|", ",", " ")  # in the order of preference; a space stands for any whitespace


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
        table = read_body(stream, separator, rows, layout, reading)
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


def _table_in(lines: list[str], reading: Reading) -> tuple[str, list[list[str]], Layout]:
    """The separator that makes the best table of these lines, with its rows and their layout."""
    found = []
    last = [line for line in lines if line.strip()][-20:]
    for separator in SEPARATORS:
        if separator != " " and sum(separator in line for line in last) < len(last) / 4:
            continue
        rows = [cells_of(line.replace("−", "-"), separator) for line in lines]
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
            raise ragged(reading, layout.first + 1, len(rows[layout.first]), len(rows[line]))
        reading.notes.append(f"Line {line + 1} does not have a name for each column, so they are numbered.")
    return separator, rows, layout


def _is_jumble(cell: str) -> bool:
    parts = [part for part in re.split(r"[\s;|]+|,(?=.*[.,])|(?<=\.\d)\d*,", cell) if part]
    worded = re.search(r"[^\W\d_]{2}", cell) is not None
    return len(parts) > 1 and not worded and not is_number(cell) and any(map(is_number, parts))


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
                raise ragged(reading, number, count, needed)
