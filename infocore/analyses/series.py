"""A variable's level in each run, and each run's skill against its observations."""

import numpy as np
import xarray as xr

from infocore import timeaxis
from infocore.analyses.missing import kge, nse
from infocore.analyses.scope import RUNS
from infocore.kernels import Flags, Floats
from infocore.study import Study

MEASURES = ("mean", "peak", "nse", "kge", "bias")


def series_of(study: Study, variable: str) -> dict[str, Floats]:
    """The variable in each of the compared runs that has it."""
    return {run: study.runs[run].variables[variable].values for run in RUNS if variable in study.runs.get(run, ())}


def series_skill(study: Study, variable: str, steps: Flags) -> xr.Dataset:
    """The `samples` and `MEASURES` over (part, run), on those `steps` at which every run has a value.

    The calibration period is a part of its own, since a model is flattered there.
    """
    series = series_of(study, variable)
    steps = steps & ~np.any([np.isnan(values) for values in series.values()], axis=0)
    parts = {"all": steps}
    if study.calibration and "observed" in series:
        fitted = timeaxis.in_period(study.time, study.calibration)
        parts = {"outside calibration": steps & ~fitted, "calibration": steps & fitted}
    parts = {part: chosen for part, chosen in parts.items() if chosen.any()}
    table = np.full((len(parts), len(series), len(MEASURES)), np.nan)
    for rows, chosen in zip(table, parts.values(), strict=True):
        kept = {run: values[chosen] for run, values in series.items()}
        observed = kept.get("observed")
        for row, (run, values) in zip(rows, kept.items(), strict=True):
            row[:2] = values.mean(), values.max()
            if observed is not None and run != "observed":
                row[4] = values.mean() - observed.mean()
                if np.ptp(observed) > 0:
                    row[2:4] = nse(values, observed), kge(values, observed)
    return xr.Dataset(
        {
            "samples": ("part", np.array([np.count_nonzero(chosen) for chosen in parts.values()], int)),
            **{name: (("part", "run"), table[..., index]) for index, name in enumerate(MEASURES)},
        },
        {"part": np.array(list(parts), str), "run": list(series)},
        {"variable": variable, "units": study.variables[variable].units},
    )
