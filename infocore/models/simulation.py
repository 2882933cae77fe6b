"""Running a model: one loop for numba steps and one for plain ones, with the same checks."""

import threading
import traceback
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import NumbaError, NumbaExperimentalFeatureWarning
from numba.extending import is_jitted
from numpy.typing import ArrayLike

from infocore.errors import InputError, listing
from infocore.kernels import Floats, Ints, kernel
from infocore.models.interface import Model
from infocore.models.rules import AVAILABLE, TRACE, WIDTH, Corrections, packed_rules

_ROW, _TABLE, _BLOCK = (types.Array(types.float64, rank, "C") for rank in (1, 2, 3))
_INDICES = types.Array(types.int64, 1, "C")
_compiling = threading.Lock()


def simulate(
    model: Model,
    forcings: ArrayLike,
    parameters: ArrayLike,
    corrections: Corrections | None = None,
    keep: Sequence[str] | None = None,
) -> Floats:
    """A free run over (step, variable), of the variables in `keep` or else of `model.variables`.

    `forcings` is over (step, forcing). With `parameters` over (member, parameter), the result has a
    leading axis of members.
    """
    ensemble = Ensemble(model, parameters, corrections)
    record = ensemble.advance(forcings, None if keep is None else [model.column(name) for name in keep])
    return record if np.ndim(parameters) == 2 else record[0]


def trace_processes(
    model: Model, forcings: Floats, parameters: Floats, corrections: Corrections | None = None
) -> Floats:
    """What each process was given in a free run, over (step, process, slot of the trace)."""
    ensemble = Ensemble(model, parameters, corrections)
    trace = np.empty((len(forcings), len(model.processes), WIDTH - TRACE))
    for step in range(len(forcings)):
        ensemble.rules[..., TRACE + AVAILABLE] = 0.0
        ensemble.advance(forcings[step : step + 1])
        trace[step] = ensemble.rules[0, :, TRACE:]
    return trace


def balance_errors(model: Model, forcings: Floats, parameters: Floats, record: Floats) -> dict[str, float]:
    """For each balance, the most that a run has ever gained or lost since its start."""
    names = [item.name for item in (*model.forcings, *model.variables)]
    series = dict(zip(names, np.column_stack([forcings, record]).T, strict=True))
    initial = store_levels(model, parameters[None], "initial")[0]
    errors = {}
    for balance in model.balances:
        net = sum(series[name] for name in balance.inflows) - sum(series[name] for name in balance.outflows)
        gained = sum(series[name] - initial[model.column(name)] for name in balance.stores)
        per_unit = balance.per_unit(parameters) if callable(balance.per_unit) else balance.per_unit
        errors[balance.name] = float(np.abs(np.cumsum(net) - per_unit * gained).max())
    return errors


def store_levels(model: Model, parameters: Floats, which: str) -> Floats:
    """The "initial", "lower" or "upper" level over (member, store)."""
    levels = np.empty((len(parameters), len(model.stores)))
    for position, store in enumerate(model.stores):
        level = getattr(store, which)
        try:
            levels[:, position] = level(parameters.T) if callable(level) else level
        except Exception as error:
            raise InputError(f"{model.name} cannot give the {which} level of {store.name!r}: {error!r}.") from error
    return levels


class Ensemble:
    """Copies of a model that step together. Their `stores` may be changed between calls of `advance`."""

    def __init__(self, model: Model, parameters: ArrayLike, corrections: Corrections | None = None) -> None:
        self.model = model
        self.parameters = _table(parameters, model.parameters, f"{model.name} takes the parameters")
        self.stores = store_levels(model, self.parameters, "initial")
        self.rules = packed_rules(corrections, len(self.parameters), len(model.processes))
        self.steps_done = 0

    def advance(self, forcings: ArrayLike, columns: Sequence[int] | None = None) -> Floats:
        """Step through `forcings`, and return these `columns` of the record over (member, step, variable)."""
        model = self.model
        table = _table(forcings, model.forcings, f"{model.name} takes the forcings")
        kept = np.array(range(len(model.variables)) if columns is None else columns, np.int64)
        record = np.empty((len(self.parameters), len(table), len(kept)))
        (self._advance_compiled if is_jitted(model.step) else self._advance_plain)(table, kept, record)
        self.steps_done += len(table)
        return record

    def _advance_compiled(self, forcings: Floats, kept: Ints, record: Floats) -> None:
        place = np.zeros(2, np.int64)
        try:
            with _compiling:
                loop = _compiled_loop(self.model.step)
            arrays = forcings, self.stores, self.parameters, self.rules
            failed = loop(self.model.step, *arrays, len(self.model.fluxes), kept, record, place)
        except NumbaError as error:
            result, raised = self._uncompiled(forcings, place)
            if raised is None:
                self._checked(result, 0, self.parameters[:1])
            cause = next(filter(str.strip, str(error).splitlines()[1:]), str(error))
            raise InputError(
                f"numba cannot compile the step of {self.model.name} ({cause.strip()}). It must return two "
                "tuples of floats. Remove its decorator to run it as plain NumPy."
            ) from error
        except Exception as error:
            raised = self._uncompiled(forcings, place)[1]
            raise self._raised(raised if type(raised) is type(error) else error, place[1]) from error
        if failed:
            member, step = place.tolist()
            result = self.model.step(forcings[step], self.stores[member], self.parameters[member], self.rules[member])
            self._checked(result, step, self.parameters[member : member + 1])

    def _uncompiled(self, forcings: Floats, place: Ints) -> tuple[Any, Any]:
        """What one step returns or raises in plain Python, which tells more of a fault than compiled code does."""
        member, step = place
        arguments = forcings[step], self.stores[member], self.parameters[member], self.rules[member : member + 1]
        try:
            with np.errstate(all="ignore"):
                return self.model.step.py_func(*arguments), None  # type: ignore[attr-defined]
        except Exception as error:
            return None, error

    def _advance_plain(self, forcings: Floats, kept: Ints, record: Floats) -> None:
        parameters = self.parameters.T.copy()
        parameters.flags.writeable = False
        with np.errstate(all="ignore"):
            for step, row in enumerate(forcings):
                try:
                    result = self.model.step(row, self.stores.T, parameters, self.rules)
                except Exception as error:
                    raise self._raised(error, step) from error
                values = self._checked(result, step, self.parameters)
                self.stores = values[:, : len(self.model.stores)]
                record[:, step] = values[:, kept]

    def _checked(self, result: Any, step: int, parameters: Floats) -> Floats:
        """What a step returned, over (member, variable)."""
        model = self.model
        groups: Any = result if isinstance(result, tuple | list) and len(result) == 2 else (None, None)
        for kind, group, declared in zip(("stores", "fluxes"), groups, (model.stores, model.fluxes), strict=True):
            if not (isinstance(group, tuple | list) or np.ndim(group)) or len(group) != len(declared):
                names = listing(item.name for item in declared)
                raise self._error(
                    step,
                    f"did not return its {kind} ({names}). Return two tuples: the stores, then the fluxes",
                )
        values = np.empty((len(parameters), len(model.variables)))
        for column, value in enumerate((*groups[0], *groups[1])):
            try:
                values[:, column] = value
            except (ValueError, TypeError):
                name = model.variables[column].name
                raise self._error(
                    step, f"returned the wrong shape for {name!r}. Return one number per member"
                ) from None
        if not np.isfinite(values).all():
            member, column = np.argwhere(~np.isfinite(values))[0]
            # A flux that fails takes its store along, so the first variable need not be the cause.
            names = listing(repr(model.variables[bad].name) for bad in np.flatnonzero(~np.isfinite(values[member])))
            pairs = zip(model.parameters, parameters[member], strict=True)
            used = listing(f"{item.name} = {value:.4g}" for item, value in pairs)
            raise self._error(
                step,
                f"returned {values[member, column]} for {names}, with {used}. Mend the rule or narrow the bounds",
            )
        return values

    def _raised(self, error: Exception, step: int) -> InputError:
        fix = "Mend its step function"
        if not is_jitted(self.model.step) and ("ambiguous" in str(error) or "scalar" in str(error)):
            fix = "A plain step gets arrays: use np.minimum, np.where and np.exp, or add @numba.njit"
        return self._error(step, f"raised {error!r}{_source_line(error)}. {fix}")

    def _error(self, step: int, what: str) -> InputError:
        return InputError(f"At step {self.steps_done + step + 1}, {self.model.name} {what}.")


def _source_line(error: Exception) -> str:
    """The line of the step that failed, which names the variable that it was working out."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    if not frames or not frames[0].line:
        return ""
    return f" in line {frames[0].lineno} of {Path(frames[0].filename).name}: {frames[0].line}"


def _table(values: ArrayLike, columns: Sequence[Any], expects: str) -> Floats:
    table = np.array(values, np.float64, order="C", ndmin=2)
    if table.ndim != 2 or table.shape[1] != len(columns):
        names = listing(column.name for column in columns)
        raise InputError(f"{expects} {names}, along the last axis, but the shape given is {np.shape(values)}.")
    return table


@cache
def _compiled_loop(step: Any) -> Callable[..., bool]:
    """`_loop` for this step. It is typed by the step's signature alone, which lets numba cache it on disk."""
    arguments = (_ROW, _ROW, _ROW, _TABLE)
    step.compile(arguments)
    with warnings.catch_warnings(action="ignore", category=NumbaExperimentalFeatureWarning):
        function = types.FunctionType(step.overloads[arguments].signature)
        signature = (function, _TABLE, _TABLE, _TABLE, _BLOCK, types.int64, _INDICES, _BLOCK, _INDICES)
        return _loop.compile(signature)  # type: ignore[attr-defined]


@kernel
def _loop(
    step: Any,
    forcings: Floats,
    stores: Floats,
    parameters: Floats,
    rules: Floats,
    fluxes: int,
    kept: Ints,
    record: Floats,
    place: Ints,
) -> bool:
    """Fill `record`. True if a step's result was unusable; `place` then holds its member and step."""
    count = stores.shape[1]
    forcing, values = np.empty(forcings.shape[1]), np.empty(count + fluxes)
    for member in range(len(stores)):
        own_stores, own_parameters, own_rules = stores[member], parameters[member], rules[member]
        for time in range(len(forcings)):
            place[0], place[1] = member, time
            for column in range(len(forcing)):
                forcing[column] = forcings[time, column]
            new_stores, new_fluxes = step(forcing, own_stores, own_parameters, own_rules)
            if len(new_stores) != count or len(new_fluxes) != fluxes:
                return True
            for column in range(count):
                values[column] = new_stores[column]
            for column in range(fluxes):
                values[count + column] = new_fluxes[column]
            for column in range(count + fluxes):
                if not np.isfinite(values[column]):
                    return True
            for column in range(count):
                own_stores[column] = values[column]
            for column in range(len(kept)):
                record[member, time, column] = values[kept[column]]
    return False
