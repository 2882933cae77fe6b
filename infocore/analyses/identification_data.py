"""Between a labelled run and the arrays that a model takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr

from infocore import timeaxis
from infocore.errors import InputError, listing, unknown
from infocore.identification.problem import Problem
from infocore.kernels import Flags, Floats
from infocore.models import Model
from infocore.models.interface import Quantity
from infocore.runs.names import find_name
from infocore.runs.units import conversion, is_stated
from infocore.settings.identification import IdentificationSettings, stated_error

LEAST_OBSERVATIONS = 100


@dataclass(frozen=True, kw_only=True)
class Data:
    """What a run holds for a model, in the model's names and units."""

    model: Model
    time: xr.DataArray
    forcings: Floats
    observed: xr.Dataset
    """Every store or flux that was measured, whether or not it is fitted."""
    calibration: str
    periods: dict[str, Flags]

    def labelled(self, record: Floats) -> xr.Dataset:
        return labelled_run(self.model, self.time, self.forcings, record)


def labelled_run(model: Model, time: xr.DataArray, forcings: Floats, record: Floats) -> xr.Dataset:
    run, columns = xr.Dataset(coords={"time": time.values}), iter(np.hstack([forcings, record]).T)
    for role, group in (("forcing", model.forcings), ("store", model.stores), ("flux", model.fluxes)):
        for item in group:
            label = item.label or item.name
            attrs = {"long_name": label, "label": label, "units": item.units, "role": role}
            run[item.name] = "time", next(columns), attrs
    return run


def forcing_table(model: Model, run: xr.Dataset) -> Floats:
    """The forcings over (step, forcing). They must be complete, since every step builds on the last."""
    step = timeaxis.step_seconds(run["time"])
    if step and model.step_seconds and not np.isclose(step, model.step_seconds):
        raise InputError(
            f"{model.name} takes steps of {timeaxis.duration(1, model.step_seconds)}, and the data have "
            f"steps of {timeaxis.duration(1, step)}. Resample the data."
        )
    table = np.empty((run.sizes["time"], len(model.forcings)))
    for column, forcing in enumerate(model.forcings):
        values = _series(model, run, forcing)
        if values is None:
            raise InputError(
                f"{model.name} needs {forcing.name}, and the data have {listing(run.data_vars)}. "
                f"Say which it is with --rename OLD={forcing.name}."
            )
        for wrong, what in (
            (~np.isfinite(values), "missing"),
            (values < forcing.lower, f"below {forcing.lower:g}"),
        ):
            if wrong.any():
                raise InputError(
                    f"{forcing.name} is {what} at {wrong.sum():,} of {len(wrong):,} steps, first at "
                    f"{run.indexes['time'][wrong.argmax()]}. Fill those steps, or shorten the record."
                )
        table[:, column] = values
    return table


def _series(model: Model, run: xr.Dataset, quantity: Quantity) -> Floats | None:
    name = find_name(quantity.name, [str(name) for name in run.data_vars])
    if name is None:
        return None
    units = str(run[name].attrs.get("units", ""))
    if not (is_stated(units) and is_stated(quantity.units)):
        return run[name].values
    found = conversion(units, quantity.units, timeaxis.step_seconds(run["time"]))
    if found is None:
        raise InputError(f"{name} is in {units}, and {model.name} needs {quantity.units}. Convert it first.")
    return run[name].values * found[0] + found[1]


def prepared(model: Model, run: xr.Dataset, settings: IdentificationSettings) -> Data:
    if not model.parameters:
        raise InputError(f"{model.name} has no parameter to calibrate. Declare at least one.")
    time, forcings = run["time"], forcing_table(model, run)
    series = {variable.name: _series(model, run, variable) for variable in model.variables}
    observed = {name: ("time", values) for name, values in series.items() if values is not None}
    if not observed:
        raise InputError(
            f"The data hold no store or flux of {model.name}, only {listing(run.data_vars)}. "
            f"Say what was observed with --rename, such as --rename OLD={model.variables[-1].name}."
        )
    calibration = settings.period or ":".join(_stamp(time, step) for step in (0, time.size // 2))
    usable = settings.updated({"period": None}).steps([run]) & (np.arange(time.size) >= settings.warm_up)
    inside = timeaxis.in_period(time, calibration)
    return Data(
        model=model,
        time=time,
        forcings=forcings,
        observed=xr.Dataset(observed, {"time": time.values}),
        calibration=calibration,
        periods={"calibration": inside & usable, "evaluation": _evaluation(time, inside, settings) & usable},
    )


def _stamp(time: xr.DataArray, step: int) -> str:
    return str(time.to_index()[step]).split()[0]


def _evaluation(time: xr.DataArray, calibration: Flags, settings: IdentificationSettings) -> Flags:
    if settings.evaluate in (None, "others"):
        later = np.arange(time.size) > np.flatnonzero(calibration)[-1]
        return later if settings.evaluate is None and later.any() else ~calibration
    chosen = timeaxis.in_period(time, str(settings.evaluate))
    if (chosen & calibration).any():
        raise InputError(f"The evaluation period {settings.evaluate} overlaps calibration. Choose other steps.")
    return chosen


def fitting_problem(data: Data, settings: IdentificationSettings) -> Problem:
    """The record up to the last observation in calibration, with the observations outside it hidden."""
    known = [str(name) for name in data.observed.data_vars]
    _check_known(settings.observe, known)
    names = tuple(name for name in known if name in (settings.observe or known))
    observed = np.column_stack([data.observed[name].where(data.periods["calibration"]) for name in names])
    observed[~np.isfinite(observed)] = np.nan
    for name, values in zip(names, observed.T, strict=True):
        present = values[~np.isnan(values)]
        if len(present) < LEAST_OBSERVATIONS:
            raise InputError(
                f"{name} has {len(present)} values in {data.calibration} after the warm-up, and fitting "
                f"needs {LEAST_OBSERVATIONS}. Choose a longer period, or fit only other variables."
            )
        if np.ptp(present) == 0:
            raise InputError(f"{name} is constant in {data.calibration}. Choose another period or variable.")
    if isinstance(settings.correlation, float) and settings.correlation * (len(names) - 1) <= -1:
        raise InputError(f"{len(names)} errors cannot all have correlation {settings.correlation}. Raise it.")
    observed = observed[: np.flatnonzero(~np.isnan(observed).all(axis=1))[-1] + 1]
    errors = np.full_like(observed, np.nan)
    for name, relative, absolute in map(stated_error, settings.errors):
        _check_known([name], names)
        errors[:, names.index(name)] = relative * np.abs(observed[:, names.index(name)]) + absolute
    return Problem(
        model=data.model,
        forcings=data.forcings[: len(observed)],
        observed=observed,
        names=names,
        errors=errors,
        correlation=settings.correlation,
        memory=settings.memory,
    )


def _check_known(names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown("observed variable", name, known)
