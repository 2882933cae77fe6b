"""The rows of values in a text file, parsed by pandas in blocks, on all cores."""

import csv
import io
import re
import threading
from collections.abc import Iterator
from typing import NamedTuple, TextIO

import numpy as np
import pandas as pd

from infocore.errors import InputError
from infocore.io.layout import COMMENT, Layout
from infocore.runs.numbers import GAP_WORDS, tidy
from infocore.runs.reading import Reading
from infocore.runs.stamps import ABSENT, DAY, SECOND, Stamps
from infocore.work import checkpoint, map_parallel, thread_count

BLOCK_CHARACTERS = 1 << 21
_WORD = re.compile(r'"[^"]*"|[^\s\[(]+(?:\s*(?:\[[^\]]*\]|\([^)]*\))\S*)?|\[[^\]]*\]|\([^)]*\)|\S+')
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")
_SKIPPED_STARTS = np.frombuffer(b"#%!/ \n", np.uint8)


class _Block(NamedTuple):
    """Whole lines, with comments blanked, as pandas is to see them. `line` is the number of the first."""

    content: bytes
    line: int


def cells_of(line: str, separator: str) -> list[str]:
    if separator == " ":
        cells = [word.strip('"') for word in _WORD.findall(line)]
        return line.split() if len(cells) == 1 and '"' not in line and line.lstrip()[:1] in "[(" else cells
    try:
        return [tidy(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return [line]


def ragged(reading: Reading, line: object, have: object, want: object) -> InputError:
    return InputError(
        f"{reading.name} has {have} cells on line {line}, where {want} are expected. Give every line one "
        "cell per column, with NA for a gap, and quote cells that hold the separator."
    )


def read_body(stream: TextIO, separator: str, rows: list[list[str]], layout: Layout, reading: Reading) -> pd.DataFrame:
    """The table below the heading, indexed by line number. `rows` are the cells of the file's first lines."""
    values = [row for row in rows[layout.first :] if row and not COMMENT.match(row[0])]
    body = _Body(stream, separator, values, layout, reading)
    parts = sorted(part for parts in map_parallel(body.parse_blocks, range(thread_count())) for part in parts)
    table = pd.concat([part for _, part in parts], ignore_index=True)
    del parts
    table.index += layout.first + 1
    last = cells_of(body.unfinished_line, separator)
    if last and last[0][:1].isdigit() and len(last) < min(map(len, values[:-1] or values)):
        raise InputError(f"{reading.name} is cut short in its last line, {table.index[-1]}. Copy or save it again.")
    surplus = table.iloc[:, len(layout.names) :].notna().any(axis=1)
    if surplus.any() and not str(table.at[surplus.idxmax(), 0])[:1].isalpha():
        raise ragged(reading, surplus.idxmax(), f"over {len(layout.names)}", len(layout.names))
    table = table.iloc[:, : len(layout.names)].set_axis(layout.names, axis=1)
    if len(layout.names) > 1 and body.blank_lines:  # in a single column, a blank line is a gap
        blank = table.loc[table.index.intersection(body.blank_lines)].isna().all(axis=1)
        table = table.drop(blank.index[blank])
    return table


class _Body:
    def __init__(
        self, stream: TextIO, separator: str, values: list[list[str]], layout: Layout, reading: Reading
    ) -> None:
        self._separator, self._layout, self._reading = separator, layout, reading
        self._width = max(len(layout.names), *map(len, values))
        self._iso = {place: cell for place, cell in enumerate(values[0]) if _ISO.fullmatch(cell)}
        self._blocks, self._turn = self._read(stream), threading.Lock()
        self.blank_lines: list[int] = []
        self.unfinished_line = ""

    def parse_blocks(self, _: int) -> list[tuple[int, pd.DataFrame]]:
        """Take block after block until none is left. Each comes back with its line number."""
        parts: list[tuple[int, pd.DataFrame]] = []
        while True:
            checkpoint()
            with self._turn:
                block = next(self._blocks, None)
            if block is None:
                return parts
            try:
                parts.append((block.line, self._parse(block)))
            except InputError:
                with self._turn:
                    self._blocks = iter(())
                raise

    def _read(self, stream: TextIO) -> Iterator[_Block]:
        line = self._layout.first + 1
        for _ in range(self._layout.first):
            stream.readline()
        while text := stream.read(BLOCK_CHARACTERS) + stream.readline():
            if '"' in text and text.count('"') % 2:  # a quoted cell may hold a line's end
                text += _to_closing_quote(stream)
            if "\0" in text:
                raise InputError(f"{self._reading.name} is damaged: it has bytes that are not text. Save it again.")
            if not text.endswith("\n"):
                self.unfinished_line = text.rpartition("\n")[2].rstrip("\x1a")
                text = text.rstrip("\x1a") + "\n"
            content = text.replace("−", "-").encode()
            octets = np.frombuffer(content, np.uint8)
            starts = np.append(0, np.flatnonzero(octets == ord("\n"))[:-1] + 1)
            if np.isin(octets[starts], _SKIPPED_STARTS).any():
                lines = [
                    each if each.strip(" ") and not COMMENT.match(each) else "" for each in content.decode().split("\n")
                ]
                self.blank_lines += [line + at for at, each in enumerate(lines[:-1]) if not each]
                content = "\n".join(lines).encode()
            self._reading.check_size(line - self._layout.first - 1 + starts.size, self._width)
            yield _Block(content, line)
            line += starts.size

    def _parse(self, block: _Block) -> pd.DataFrame:
        # ISO dates never become Python texts, which take ten times the memory.
        part = self._frame(block, dict.fromkeys(self._iso, "S20"))
        for place, example in self._iso.items():
            if (dates := _iso_dates(part[place].to_numpy(), example)) is None:
                return self._frame(block, {})
            part[place] = dates
        return part

    def _frame(self, block: _Block, types: dict[int, str]) -> pd.DataFrame:
        reading, separator, wanted = self._reading, self._separator, len(self._layout.names)
        decimal = reading.options.decimal or reading.decimal or "."
        # pandas would take the surplus of a first line for an index, and move every column.
        if (
            count := len(cells_of(io.BytesIO(block.content).readline().decode().rstrip("\n"), separator))
        ) > self._width:
            raise ragged(reading, block.line, count, wanted)
        try:
            return pd.read_csv(
                io.BytesIO(block.content),
                sep=r"\s+" if separator == " " else separator,
                decimal="." if decimal == separator else decimal,
                header=None,
                names=range(self._width),
                dtype=types or None,
                na_values=GAP_WORDS,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
                raise ragged(reading, int(found[1]) + block.line - 1, found[2], wanted) from None
            raise InputError(
                f"{reading.name} is cut short, or has a quote that is never closed. Save it again."
            ) from None


def _to_closing_quote(stream: TextIO) -> str:
    """The lines up to the one that closes an open quote, or a thousand if it was only a stray mark."""
    lines = [stream.readline()]
    while lines[-1] and lines[-1].count('"') % 2 == 0 and len(lines) < 1000:
        lines.append(stream.readline())
    return "".join(lines)


def _iso_dates(cells: np.ndarray, example: str) -> np.ndarray | None:
    """The dates, if every cell is a real one, written just like the example.

    NumPy's own cast from bytes ends the process on a date that does not exist.
    """
    octets = np.ascontiguousarray(cells, "S20").view(np.uint8).reshape(-1, 20).T.copy()
    digits = octets - ord("0")
    for place, mark in enumerate(example + "\0"):
        if (digits[place] > 9 if mark.isdigit() else octets[place] != ord(mark)).any():
            return None
    digits[len(example) :] = 0
    century, year, month, day, hour, minute, second = (
        10 * digits[place].astype(np.int64) + digits[place + 1] for place in (0, 2, 5, 8, 11, 14, 17)
    )
    if not ((month >= 1) & (month <= 12) & (day >= 1) & (hour < 24) & (minute < 60) & (second < 60)).all():
        return None
    into_month = (day - 1) * DAY + ((hour * 60 + minute) * 60 + second) * SECOND
    ticks = Stamps.of_months((100 * century + year - 1970) * 12 + month - 1, into_month, "standard").ticks
    return None if (ticks == ABSENT).any() else ticks.view("datetime64[us]")
