"""The Study class."""

import copy
import dataclasses
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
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
    as_variable,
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
        self._hold({name: without_cycles(run, self.remove_cycles) for name, run in runs.items()}, calibration)
        self.title = title
        self.description = description
        self.network = network or NetworkSettings()
        self.missing = missing or MissingSettings()
        self.sources = dict(sources or {})
        self._stamps = {run: _stamp(source) for run, source in self.sources.items()}
        self._inputs: dict[str, tuple[str, str]] = {}

    @classmethod
    def restored(cls, runs: Runs, facts: Mapping[str, Any]) -> Self:
        """The study that had these `runs` and `facts()`. The runs are not read afresh, so no value changes."""
        study = cls.__new__(cls)
        study.variables = {name: as_variable(known) for name, known in facts["variables"].items()}
        _check_aligned(runs, study.variables)
        study.forcings = tuple(resolved(name, list(study.variables), "forcings") for name in facts["forcings"])
        study.links = None if facts["links"] is None else checked_links(facts["links"], study.variables)
        study.remove_cycles = names(facts["remove_cycles"])
        study._hold(runs, facts["calibration"])
        study.title, study.description = str(facts["title"]), str(facts["description"])
        study.notes = list(map(str, facts["notes"]))
        study.left_out = {run: dict(lost) for run, lost in facts["left_out"].items()}
        study.network = NetworkSettings().updated(facts["network"])
        study.missing = MissingSettings().updated(facts["missing"])
        study.sources = {}
        study._inputs = {run: (str(known["file"]), str(known["sha256"])) for run, known in facts["inputs"].items()}
        return study

    def facts(self) -> dict[str, Any]:
        """All but the runs, as JSON can hold it."""
        plain = ("title", "description", "forcings", "links", "calibration", "remove_cycles", "notes", "left_out")
        return {name: getattr(self, name) for name in plain} | {
            "variables": {name: dataclasses.asdict(known) for name, known in self.variables.items()},
            "network": self.network.plain(),
            "missing": self.missing.plain(),
            "inputs": {run: {"file": file, "sha256": digest} for run, (file, digest) in self.inputs().items()},
        }

    def inputs(self) -> dict[str, tuple[str, str]]:
        """For each run that came from a file, the file's name and its SHA-256."""
        for run, source in self.sources.items():
            if run not in self._inputs:
                self._inputs[run] = source.shown, _digest(source, self._stamps[run])
        return self._inputs

    def _hold(self, runs: Runs, calibration: str | None) -> None:
        self.runs = {name: self._stamped(run) for name, run in runs.items()}
        self.time = next(iter(self.runs.values()))["time"]
        self.run_labels = {name: name for name in MAIN_RUNS}
        self._whole: Self | None = None
        self.calibration = calibration
        if calibration is not None:
            timeaxis.in_period(self.time, calibration)

    @property
    def whole(self) -> Self:
        """The study as it was made, before any `comparing`."""
        return self._whole or self

    @property
    def pair(self) -> tuple[str, str]:
        """The runs of the `whole` study that are in the places of before and after."""
        return self.run_labels["before"], self.run_labels["after"]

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
        own = self.whole.runs
        for name in (before, after):
            if name not in own:
                raise unknown("run", name, own)
        study = copy.copy(self)
        study._whole = self.whole
        rest = {
            name: run
            for name, run in own.items()
            if name == "observed" or name not in ("before", "after", before, after)
        }
        study.runs = {"before": own[before], "after": own[after], **rest}
        study.run_labels = {"before": before, "after": after, "observed": "observed"}
        return study

    def __repr__(self) -> str:
        index = self.time.to_index()
        return (
            f"<Study of {listing(self.runs)}: {index.size:,} steps from {index[0]} to {index[-1]}; "
            f"variables {listing(self.variables)}; forcings {listing(self.forcings) or 'none'}>"
        )

    def _repr_html_(self) -> str:
        from infocore.study.display import study_html

        return study_html(self)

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


def _check_aligned(runs: Runs, variables: Mapping[str, Variable]) -> None:
    indexes = [run.indexes["time"] for run in runs.values()]
    series = [variable for run in runs.values() for variable in run.data_vars.values()]
    if not (
        runs.keys() & set(MAIN_RUNS)
        and all(index.equals(indexes[0]) for index in indexes)
        and indexes[0].is_monotonic_increasing
        and all(variable.dims == ("time",) and variable.dtype == float for variable in series)
        and set(names_in(*runs.values())) == variables.keys()
    ):
        raise ValueError("its runs are not series of its variables on one time axis")


def _stamp(source: Source) -> tuple[int, int] | None:
    """What tells whether a file has changed."""
    try:
        status = Path(source.path).expanduser().stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _digest(source: Source, stamp: tuple[int, int] | None) -> str:
    """The hash of a file that is no longer the one that was read would vouch for the wrong data."""
    if stamp is None or _stamp(source) != stamp:
        return "unknown: the file was changed or removed after it was read"
    with Path(source.path).expanduser().open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
