"""A DataFrame or a Dataset as a run."""

from typing import TypeAlias

import pandas as pd
import xarray as xr

from infocore.errors import InputError
from infocore.runs.datasets import run_of_dataset
from infocore.runs.frames import run_of_frame
from infocore.runs.options import ReadOptions
from infocore.runs.reading import Reading, left_out_of, notes_of

RunLike: TypeAlias = xr.Dataset | pd.DataFrame


def as_run(data: RunLike, name: str, options: ReadOptions | None = None) -> xr.Dataset:
    """The run in `data`. A run stays as it is, and keeps the record of how it was read."""
    reading = Reading(name, options or ReadOptions())
    run = _converted(data, reading)
    reading.check_matched()
    return run


def _converted(data: RunLike, reading: Reading) -> xr.Dataset:
    if isinstance(data, pd.DataFrame):
        return run_of_frame(data, reading)
    if not isinstance(data, xr.Dataset):
        raise InputError(
            f"{reading.name} is a {type(data).__name__}, not a run. Give a Dataset or a DataFrame, such as "
            "infocore.read_run(path) returns."
        )
    if "file" not in data.attrs or "left_out" not in data.attrs:
        return run_of_dataset(data, reading)
    reading.name, reading.left_out = data.attrs["file"], left_out_of(data)
    run = run_of_dataset(data, reading)
    return run.assign_attrs(notes="\n".join(dict.fromkeys(notes_of(data) + notes_of(run))))
