"""Finding the dimension along which a run's file holds its sites."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

import xarray as xr

from infocore.errors import InputError, listing
from infocore.io.netcdf import NETCDF_LOCK
from infocore.io.recipe import Recipe
from infocore.io.runs import read_source
from infocore.runs.options import Source
from infocore.runs.sites import SiteNeeded, site_labels

_MEMBERS = re.compile(r"member|^ens|reali[sz]ation|scenario", re.IGNORECASE)


class Axis(NamedTuple):
    name: str  # what `select` calls it
    labels: list[str]

    @property
    def labelled(self) -> bool:
        return self.labels != _counted(len(self.labels))


def site_axes(recipe: Recipe, over: str | None) -> dict[str, Axis]:
    """The sites of each run that has several. `over` is their dimension, or a variable that labels them."""
    found = {run: _axis(source, over) for run, source in recipe.runs.items()}
    axes = {run: axis for run, axis in found.items() if axis}
    files = {run: source.shown for run, source in recipe.runs.items()}
    if over and over not in (axis.name for axis in axes.values()):
        hint = f"The sites lie along {listing({axis.name for axis in axes.values()})}." if axes else "Check the name."
        raise InputError(f"There is no dimension or label {over!r} in {listing(files.values())}. {hint}")
    for run in (run for run in files if run not in axes and axes):
        read_source(recipe.runs[run])  # which names a fault that hid its sites
        first, axis = next(iter(axes.items()))
        # The members of an ensemble share one gauge, but basins do not.
        if not over and not _MEMBERS.search(axis.name):
            raise InputError(
                f"{files[run]} has one site, and {files[first]} has {len(axis.labels):,} along {axis.name}. "
                f"Give it the same sites or, if all are to use this one, say --over {axis.name}."
            )
    unlabelled = [run for run, axis in axes.items() if not axis.labelled]
    # Places that count from 0 would pass for the ids of another file, and pair each site with its neighbour.
    if unlabelled and any(axis.labels != axes[unlabelled[0]].labels for axis in axes.values()):
        raise InputError(
            f"{files[unlabelled[0]]} does not name its sites, and the other files name theirs or have another "
            "number of them, so they cannot be paired. Give each file a variable of the sites' names or ids."
        )
    return axes


@contextmanager
def opened(source: Source) -> Iterator[xr.Dataset]:
    """The variables of a NetCDF file, unread. Any other file has none."""
    with NETCDF_LOCK, ExitStack() as stack:
        data = xr.Dataset()
        with suppress(OSError, ValueError):
            file = xr.open_dataset(source.path.absolute(), engine="netcdf4", decode_times=False, decode_timedelta=False)
            data = stack.enter_context(file)
        try:
            yield data
        except (OSError, RuntimeError) as error:
            raise InputError(f"{source.shown} is cut short or damaged ({error}). Copy or save it again.") from None


def _axis(source: Source, over: str | None) -> Axis | None:
    axis = _asked(source)
    if over and (axis is None or axis.name != over):
        axis = _named(source, over) or axis
    if axis is None:
        return None
    if repeated := [label for label, count in Counter(axis.labels).items() if count > 1]:
        raise InputError(f"{source.shown} has {axis.name} {listing(repeated, 3)} more than once. Use another label.")
    first = replace(source, options=source.options.updated({"select": {axis.name: axis.labels[0]}}))
    if other := _asked(first):
        raise InputError(
            f"{source.shown} has series along both {axis.name} and {other.name}, and a batch goes over one of them. "
            f"Fix the other, as with --select {other.name}={other.labels[0]}, or choose the variables with --read."
        )
    return axis


def _asked(source: Source) -> Axis | None:
    """The sites among which reading the file asks for a choice."""
    try:
        read_source(source)
    except SiteNeeded as choice:
        return Axis(choice.dimension, choice.labels)
    except InputError:
        pass  # It may be one site's fault, and is reported with each site that it concerns.
    return None


def _named(source: Source, name: str) -> Axis | None:
    with opened(source) as data:
        if name in data.variables and data[name].ndim == 1 and data[name].size:
            return Axis(name, site_labels(data[name].values))
        return Axis(name, _counted(data.sizes[name])) if data.sizes.get(name) else None


def _counted(count: int) -> list[str]:
    return [str(place) for place in range(count)]
