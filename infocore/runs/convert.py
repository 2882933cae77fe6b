"""A DataFrame or a Dataset as a run."""

import pandas as pd
import xarray as xr


def as_run(data: xr.Dataset | pd.DataFrame, name: str) -> xr.Dataset:
    run = data.rename_axis("time").to_xarray() if isinstance(data, pd.DataFrame) else data
    return run.astype(float, copy=False)
