"""Reading a run from a file, whose first bytes say which reader it needs."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import xarray as xr

from infocore.errors import InputError
from infocore.runs.convert import RunLike, as_run
from infocore.runs.options import ReadOptions, Source
from infocore.runs.reading import Reading

_UNREAD_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"%PDF": "a PDF document. Give the data as CSV or NetCDF",
    b"\x89PNG": "a picture. Give the data as CSV or NetCDF",
    b"GRIB": "a GRIB file. Convert it to NetCDF",
    b"PAR1": "a Parquet file. Save it as CSV, or give it in Python as a DataFrame",
    b"<": "a web page or XML, as a failed download often is. Give the data as CSV or NetCDF",
    b"{": "JSON. Give the data as CSV or NetCDF",
}


def read_run(source: str | os.PathLike[str] | RunLike, **options: Any) -> xr.Dataset:
    """The run in a NetCDF, text, Excel or MATLAB file, or in a DataFrame or a Dataset.

    Variables keep the file's names. The `options` are the fields of `ReadOptions`, such as
    `select={"hru": 3}` or `day_first=True`. The run's attributes say what was left out and what was assumed.
    """
    chosen = ReadOptions().updated(options)
    if not isinstance(source, str | os.PathLike):
        return as_run(source, f"The {type(source).__name__}", chosen)
    run, reading = read_source(Source(Path(source), chosen))
    reading.check_matched()
    return run


def read_source(source: Source) -> tuple[xr.Dataset, Reading]:
    """The run, with the record of its reading, in which options that matched nothing are left to judge."""
    path, reading = Path(source.path).expanduser(), Reading(source.shown, source.options)
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{source.name or path} is not a file. Name the file that holds the run.")
        with path.open("rb") as stream:
            start = stream.read(8)
    except OSError as error:
        raise InputError(f"{source.name or path} cannot be opened: {error.strerror}. Check the path.") from None
    return _reader(start, source.shown)(path, reading), reading


def _reader(start: bytes, name: str) -> Callable[[Path, Reading], xr.Dataset]:
    if not start:
        raise InputError(f"{name} is empty. Check that it was saved or copied in full.")
    for signature, advice in _UNREAD_FORMATS.items():
        if start.startswith(signature):
            raise InputError(f"{name} is {advice}.")
    if start.startswith((b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")):
        from infocore.io.netcdf import read_netcdf

        return read_netcdf
    if start.startswith(b"PK\x03\x04"):
        from infocore.io.excel import read_excel

        return read_excel
    if name.lower().endswith(".mat") or start.startswith((b"MATLAB 5", b"MATLAB 7")):
        from infocore.io.matlab import read_matlab

        return read_matlab
    from infocore.io.text import read_text

    return read_text
