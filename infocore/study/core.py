"""The Study class."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import xarray as xr

from infocore import timeaxis
from infocore.errors import InputError, listing, unknown
from infocore.runs.convert import RunLike, as_run
from infocore.runs.options import Source
from infocore.runs.reading import left_out_of, notes_of
from infocore.settings.base import names
from infocore.settings.missing import MissingSettings
from infocore.settings.network import NetworkSettings
from infocore.study.alignment import aligned
from infocore.study.cycles import without_cycles
from infocore.study.variables import (
    Runs,
    Variable,
    check_shared,
    checked_links,
    described_variables,
    names_in,
    resolved,
    with_matched_names,
)

MAIN_RUNS = ("before", "after", "observed")


class Study:
    """Runs of a model and observations, with matched names, in the same units and on one time axis.

    Any one run is enough. `forcings=None` takes the forcings from the variables' roles. `links=None` means
    all pairs. `notes` says what was done to make the runs comparable, and `left_out` what each run lost.
    """

    def __init__(
        self,
        *,
        before: RunLike | None = None,
        after: RunLike | None = None,
        observed: RunLike | None = None,
        other_runs: Mapping[str, RunLike] | None = None,
        forcings: Iterable[str] | None = None,
        links: Iterable[str | Sequence[str]] | None = None,
        calibration: str | None = None,
        variables: Mapping[str, Variable | Mapping[str, Any]] | None = None,
        remove_cycles: Iterable[str] = (),
        title: str = "",
        description: str = "",
        network: NetworkSettings | None = None,
        missing: MissingSettings | None = None,
        sources: Mapping[str, Source] | None = None,
    ) -> None:
        runs = _runs(dict(zip(MAIN_RUNS, (before, after, observed), strict=True)), other_runs or {})
        self.left_out = {name: left_out_of(run) for name, run in runs.items()}
        self.notes = [f"{name}: {note}" for name, run in runs.items() for note in notes_of(run)]
        runs = with_matched_names(runs, self.notes)
        known = names_in(*runs.values())
        named = None if forcings is None else [resolved(name, known, "forcings") for name in names(forcings)]
        self.variables = described_variables(runs, variables or {}, named)
        by_role = (name for name, variable in self.variables.items() if variable.role == "forcing")
        self.forcings = tuple(dict.fromkeys([*(named or ()), *by_role]))
        check_shared(runs, self.forcings)
        self.links = None if links is None else checked_links(links, self.variables)
        self.remove_cycles = names(remove_cycles)
        runs = aligned(runs, self.variables, self.notes)
        self.runs = {name: self._stamped(without_cycles(run, self.remove_cycles)) for name, run in runs.items()}
        self.time = next(iter(self.runs.values()))["time"]
        self.run_labels = {name: name for name in MAIN_RUNS}
        self._own_runs = self.runs
        self.calibration = calibration
        if calibration is not None:
            timeaxis.in_period(self.time, calibration)
        self.title = title
        self.description = description
        self.network = network or NetworkSettings()
        self.missing = missing or MissingSettings()
        self.sources = dict(sources or {})

    @property
    def before(self) -> xr.Dataset | None:
        return self.runs.get("before")

    @property
    def after(self) -> xr.Dataset | None:
        return self.runs.get("after")

    @property
    def observed(self) -> xr.Dataset | None:
        return self.runs.get("observed")

    def comparing(self, before: str, after: str) -> Self:
        """This study with two of its runs, named as when it was made, in the places of before and after."""
        for name in (before, after):
            if name not in self._own_runs:
                raise unknown("run", name, self._own_runs)
        study = copy.copy(self)
        rest = {
            name: run
            for name, run in self._own_runs.items()
            if name == "observed" or name not in ("before", "after", before, after)
        }
        study.runs = {"before": self._own_runs[before], "after": self._own_runs[after], **rest}
        study.run_labels = {"before": before, "after": after, "observed": "observed"}
        return study

    def __repr__(self) -> str:
        index = self.time.to_index()
        return (
            f"<Study of {listing(self.runs)}: {index.size:,} steps from {index[0]} to {index[-1]}; "
            f"variables {listing(self.variables)}; forcings {listing(self.forcings) or 'none'}>"
        )

    def _stamped(self, run: xr.Dataset) -> xr.Dataset:
        """`run` with what the study knows in its attributes, so that another study of it knows the same."""
        stamped = run.copy()
        stamped.attrs = {}
        for name in names_in(run):
            variable, attrs = self.variables[name], stamped[name].attrs
            attrs.pop("role", None)
            attrs.update(units=variable.units, label=variable.label)
            if variable.label != name or "long_name" not in attrs:
                attrs["long_name"] = variable.label
            if variable.role:
                attrs["role"] = variable.role
        return stamped


def _runs(main: Mapping[str, RunLike | None], others: Mapping[str, RunLike]) -> Runs:
    if taken := others.keys() & main.keys():
        raise InputError(f"other_runs cannot have a run called {min(taken)!r}. Give it another name.")
    runs = {name: as_run(run, name) for name, run in {**main, **others}.items() if run is not None}
    if not runs.keys() & main.keys():
        raise InputError("A study needs a run. Give at least one of before, after and observed.")
    return runs
