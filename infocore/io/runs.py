"""Reading a run from a file."""

import os
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from infocore.runs.convert import as_run
from infocore.runs.options import ReadOptions, Source
from infocore.runs.reading import Reading


def read_run(path: str | os.PathLike[str], **options: Any) -> xr.Dataset:
    return read_source(Source(Path(path), ReadOptions().updated(options)))[0]


def read_source(source: Source) -> tuple[xr.Dataset, Reading]:
    reading = Reading(source.shown, source.options)
    if Path(source.path).suffix == ".nc":
        return as_run(xr.load_dataset(source.path), source.shown), reading
    return as_run(pd.read_csv(source.path, index_col=0, parse_dates=True), source.shown), reading
