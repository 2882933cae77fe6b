"""Excel workbooks."""

import itertools
import zipfile
import zlib
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
import xarray as xr

from infocore.errors import InputError, listing
from infocore.io.layout import COMMENT, Layout, find_layout
from infocore.runs.frames import run_of_table
from infocore.runs.numbers import decimal_marks, tidy
from infocore.runs.options import ChoiceNeeded
from infocore.runs.reading import Reading
from infocore.work import checkpoint

HEAD_ROWS = 300
MOST_CELLS = 20_000_000
MOST_UNPACKED_BYTES = 1_000_000_000


def read_excel(path: Path, reading: Reading) -> xr.Dataset:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise _too_large(reading)
        # Given a stream, openpyxl does not judge the file by its name.
        with path.open("rb") as stream:
            sheet, layout = _chosen_sheet(openpyxl.load_workbook(stream, read_only=True, data_only=True), reading)
            table = _table(sheet, layout, reading)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, KeyError, ValueError, TypeError, SyntaxError, EOFError):
        raise InputError(
            f"{reading.name} is cut short, or is an archive but not an Excel workbook. Unpack it, or save it "
            "again as .xlsx or CSV."
        ) from None
    return run_of_table(table, layout.units, reading)


def _too_large(reading: Reading) -> InputError:
    return InputError(f"{reading.name} is past the limit for a workbook, {MOST_CELLS:,} cells or 1 GB. Save it as CSV.")


def _layout(sheet: Any) -> Layout | None:
    sheet.reset_dimensions()  # which some programs record wrongly
    head = list(itertools.islice(sheet.iter_rows(values_only=True), HEAD_ROWS))
    rows = [["" if cell is None else tidy(str(cell)) for cell in row] for row in head]
    width = max((place for row in rows for place, cell in enumerate(row, 1) if cell), default=0)
    return find_layout([(row + [""] * width)[:width] for row in rows])


def _chosen_sheet(book: Any, reading: Reading) -> tuple[Any, Layout]:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if (asked := reading.options.sheet) is not None:
        if (found := reading.find("sheet", asked, sheets, "sheet")) is None:
            raise reading.unmatched["sheet", asked]
        sheets = {found: sheets[found]}
    layouts = {title: layout for title, sheet in sheets.items() if (layout := _layout(sheet))}
    # A sheet of notes may hold a few numbers, but has no row of names above them.
    layouts = {title: layout for title, layout in layouts.items() if layout.header is not None} or layouts
    if not layouts:
        raise InputError(f"{reading.name} has no table of numbers in {listing(sheets)}. Check the file.")
    if len(layouts) > 1:
        raise ChoiceNeeded(
            f"{reading.name} has tables in several sheets ({listing(layouts)}). Choose one with --sheet.",
            "Which sheet?",
            {title: {"sheet": title} for title in layouts},
        )
    [(title, layout)] = layouts.items()
    reading.left_out |= {f"sheet {other}": "holds no table" for other in sheets if other != title}
    return sheets[title], layout


def _table(sheet: Any, layout: Layout, reading: Reading) -> pd.DataFrame:
    rows, width = {}, len(layout.names)
    for number, row in enumerate(
        sheet.iter_rows(min_row=layout.first + 1, max_col=width, values_only=True), layout.first + 1
    ):
        if number % 1000 == 0:
            checkpoint()
        if number * width > MOST_CELLS:
            raise _too_large(reading)
        if not (isinstance(row[0], str) and COMMENT.match(row[0])):
            rows[number] = row
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=layout.names)
    marks = decimal_marks(
        cell for row in itertools.islice(rows.values(), HEAD_ROWS) for cell in row if isinstance(cell, str)
    )
    reading.decimal = marks.pop() if len(marks) == 1 else None
    return table.loc[: table.last_valid_index()]
