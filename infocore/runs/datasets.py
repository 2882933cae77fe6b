"""A labelled dataset as a run. Values are touched only once it is known which are needed."""

import itertools
import math
import re
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from infocore.errors import InputError, listing
from infocore.runs import finishing, serials
from infocore.runs.numbers import without_gap_codes
from infocore.runs.reading import Reading
from infocore.runs.regular import Columns, grid_of, in_utc, on_grid
from infocore.runs.sites import choose_site, is_site_dimension, matching, names_site, site_labels
from infocore.runs.stamps import ABSENT, Stamps
from infocore.runs.time_cells import Time, from_count
from infocore.runs.time_columns import find_time
from infocore.runs.time_names import names_time, tells_time
from infocore.work import checkpoint

MOST_LAYERS = 30
_LAYER = re.compile(r"(?i).*(lev|lay|depth|soil|snow|height|band|tank|store|toto).*|n?z\w?")


def run_of_dataset(data: xr.Dataset, reading: Reading) -> xr.Dataset:
    data = data.rename({name: str(name) for name in data.variables if not isinstance(name, str)})
    along, clock = _time_dimension(data, reading)
    reading.check_size(data.sizes[along], 1)
    if data.sizes[along] == 0:
        raise InputError(f"{reading.name} has no time steps. Check that the run finished.")
    time = _time(data, along, clock, reading)
    if (time.stamps.ticks == ABSENT).any():
        raise InputError(
            f"{reading.name} has no regular time at step {(time.stamps.ticks == ABSENT).argmax() + 1} of "
            f"{listing(time.columns)}. Check that the run finished, or name another time with --time."
        )
    facts = {"stamp": _stamp(data, clock), "stride": time.stride}
    facts |= {key: data.attrs[key] for key in facts if key in data.attrs and "left_out" in data.attrs}
    names = _series_names(data, along, time, reading)
    rules = finishing.quality_rules(names, reading)
    chosen = finishing.wanted(names, reading)
    data = _one_site(data, chosen, along, reading)

    def where(row: int) -> str:
        return f"step {row + 1}"

    grid = grid_of(in_utc(time.stamps, time.ahead, reading), where, reading)
    columns, attributes = _columns(data, chosen, along, rules, reading)
    return finishing.finished(on_grid(columns, grid, where, reading), attributes, grid.axis, facts, reading)


def _is_dated(data: xr.Dataset, name: str) -> bool:
    variable = data.variables[name]
    counted = serials.SINCE.search(str(variable.attrs.get("units", ""))) is not None
    return counted or variable.dtype.kind == "M" or isinstance(data.indexes.get(name), xr.CFTimeIndex)


def _time_dimension(data: xr.Dataset, reading: Reading) -> tuple[str, str | None]:
    """The dimension of time and, if there is one, the variable that holds its dates."""
    lines = [str(name) for name, variable in data.variables.items() if variable.ndim == 1]
    for name in reading.options.time[:1]:
        if name in data.dims and name not in lines:
            return name, None
        if found := reading.find("time", name, lines):
            return str(data[found].dims[0]), found if _is_dated(data, found) else None
    if dated := [name for name in lines if _is_dated(data, name)]:
        clock = max(dated, key=lambda name: (data[name].size > 1, name.lower() == "time", name in data.dims))
        return str(data[clock].dims[0]), clock
    named = [str(name) for name in data.dims if names_time(str(name)) or name in ("t", "nt", "ntime")]
    named += [str(data[name].dims[0]) for name in lines if names_time(name)]
    if named or len(data.dims) == 1:
        return (named or [str(name) for name in data.dims])[0], None
    raise InputError(
        f"{reading.name} has no time dimension (it has {listing(data.dims) or 'no dimensions'}). "
        "Name it with --time, or give a file of time series."
    )


def _time(data: xr.Dataset, along: str, clock: str | None, reading: Reading) -> Time:
    if clock and isinstance(index := data.indexes.get(clock), xr.CFTimeIndex):
        return Time(Stamps.of(index), (clock,))
    if clock and data[clock].dtype.kind in "iuf":
        attrs = data[clock].attrs
        calendar = reading.options.calendar or str(attrs.get("calendar", "standard"))
        return Time(serials.from_elapsed(_floats(data[clock]), attrs["units"], calendar, reading), (clock,))
    lines = [str(name) for name, variable in data.variables.items() if variable.dims == (along,)]
    names = [clock] if clock else [n for n in lines if names_time(n) or n == along or n in reading.options.time]
    table = pd.DataFrame({name: _cells(data, name) for name in names})
    if (
        names == [along]
        and table[along].dtype.kind in "iu"
        and table[along].max() < 1e7
        and not reading.options.time_format
    ):
        return from_count(table[along])
    if not table.empty and (time := find_time(table, {n: str(data[n].attrs.get("units", "")) for n in names}, reading)):
        return time
    reading.notes.append(f"{along} has no dates, so its places count as steps.")
    return Time(Stamps(np.arange(data.sizes[along]), None))


def _cells(data: xr.Dataset, name: str) -> Any:
    if name in data.indexes and data[name].dtype.kind != "S":
        return data.indexes[name]
    return site_labels(data[name].values) if data[name].dtype.kind in "SO" else data[name].values


def _floats(variable: xr.DataArray) -> np.ndarray:
    return np.asarray(variable.values, np.float64)


def _stamp(data: xr.Dataset, clock: str | None) -> str | None:
    """Whether the times are the start or the end of their steps, going by the file's bounds."""
    bounds = data[clock].attrs.get("bounds") if clock else None
    if not isinstance(bounds, str) or bounds not in data.variables or data[bounds].shape != (data[clock].size, 2):
        return None
    last, (start, end) = data[clock][-1].values, data[bounds][-1].values
    return None if start == end else "end" if last == end else "start" if last == start else None


def _series_names(data: xr.Dataset, along: str, time: Time, reading: Reading) -> list[str]:
    bounds = {str(variable.attrs.get("bounds")) for variable in data.variables.values()}
    names = []
    for key, variable in data.data_vars.items():
        if (name := str(key)) in time.columns:
            continue
        if variable.dims.count(along) != 1:
            reading.left_out[name] = "does not vary in time"
        elif name in bounds or _is_dated(data, name) or re.fullmatch(r"time(_b(ou)?nds)?", name):
            reading.left_out[name] = "tells the time"
        elif variable.dtype.kind not in "biuf":
            reading.left_out[name] = "not numbers"
        elif variable.ndim == 1 and names_time(name) and tells_time(name, _floats(variable)):
            reading.left_out[name] = "tells the time"
        else:
            names.append(name)
    return names


def _labellings(data: xr.Dataset, dimension: str) -> list[list[str]]:
    """The ways to name the places along a dimension: its coordinate, its names and ids, else 0, 1, 2."""
    names = [
        str(name)
        for name, variable in data.variables.items()
        if variable.dims == (dimension,)
        and (name == dimension or variable.dtype.kind in "SUO" or names_site(str(name)))
    ]
    labellings = [site_labels(data[name].values) for name in sorted(names, key=lambda name: name != dimension)]
    distinct = [labels for labels in labellings if len(set(labels)) == len(labels)]
    return distinct or [[str(place) for place in range(data.sizes[dimension])]]


def _one_site(data: xr.Dataset, names: list[str], along: str, reading: Reading) -> xr.Dataset:
    """`data` at the selected places, without dimensions of length one. Any left are layers."""
    labels = {str(name): str(v.dims[0]) for name, v in data.variables.items() if v.ndim == 1 and v.dims != (along,)}
    dimensions = {str(name): str(name) for name in data.dims if name != along} | labels
    places = {name: 0 for name, size in data.sizes.items() if size == 1 and name != along}
    for key, value in reading.options.select.items():
        if name := reading.find("select", key, dimensions, "dimension"):
            known = _labellings(data, name) if name in data.dims else [site_labels(data[name].values)]
            places[dimensions[name]] = matching(name, value, known, reading)
    data = data.isel(places)
    has_plain = any(data[name].ndim == 1 for name in names)
    for dimension in dict.fromkeys(str(found) for name in names for found in data[name].dims if found != along):
        layered = _LAYER.fullmatch(dimension) and data.sizes[dimension] <= MOST_LAYERS
        if data.sizes[dimension] and (is_site_dimension(dimension) or not (has_plain or layered)):
            raise choose_site(dimension, _labellings(data, dimension)[0], reading)
    return data


def _columns(
    data: xr.Dataset, names: list[str], along: str, rules: dict[str, tuple[str, str, str]], reading: Reading
) -> tuple[Columns, finishing.Attributes]:
    layers = {name: {key: size for key, size in data[name].sizes.items() if key != along} for name in names}
    for name in names:
        if not 0 < (count := math.prod(layers[name].values())) <= MOST_LAYERS:
            first = next(iter(layers.pop(name)))
            reading.left_out[name] = f"{count:,} layers; choose one with --select {first}=VALUE"
    reading.check_size(data.sizes[along], sum(math.prod(sizes.values()) for sizes in layers.values()))
    columns, attributes = {}, {}
    for name, sizes in layers.items():
        checkpoint()
        variable = data[name].transpose(*sizes, along).load()
        for place in itertools.product(*map(range, sizes.values())):
            own = "_".join([name, *(str(number + 1) for number in place)])
            own = f"{own} (layer)" if place and own in data.variables else own
            columns[own] = without_gap_codes(_floats(variable[place]), own, reading)
            attributes[own] = dict(variable.attrs)
            if place:
                attributes[own]["long_name"] = f"{variable.attrs.get('long_name', name)}, layer {own[len(name) + 1 :]}"
            if name in rules:
                flags = data[rules[name][0]].isel(dict(zip(sizes, place, strict=True)), missing_dims="ignore")
                columns[own] = finishing.masked(columns[own], _floats(flags), rules[name], reading)
    return columns, attributes
