"""A study in plain values: which files, read how, and what is known of their variables."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from infocore.errors import InputError, listing
from infocore.io.runs import read_source
from infocore.runs.options import ChoiceNeeded, Source
from infocore.settings.missing import MissingSettings
from infocore.settings.network import NetworkSettings
from infocore.study import Study, Variable
from infocore.study.core import MAIN_RUNS
from infocore.study.roles import suggested_forcings, with_observations_apart
from infocore.study.variables import Runs
from infocore.work import checkpoint


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """All that a study file holds. Edit it with `dataclasses.replace` and `with_options`, then `build` it.

    `runs` has any of before, after and observed, and other runs under their own names. `forcings=None`
    takes the roles that the files declare or, failing that, the suggested forcings.
    """

    runs: Mapping[str, Source]
    forcings: Sequence[str] | None = None
    links: Sequence[tuple[str, str]] | None = None
    calibration: str | None = None
    variables: Mapping[str, Variable] = field(default_factory=dict)
    remove_cycles: Sequence[str] = ()
    title: str = ""
    description: str = ""
    network: NetworkSettings = field(default_factory=NetworkSettings)
    missing: MissingSettings = field(default_factory=MissingSettings)

    @classmethod
    def of(cls, study: Study) -> Self:
        """The recipe that builds `study` again from its files, with nothing left to suggestion."""
        if not study.sources:
            raise InputError("This study was not read from files. Save its runs, and open them as a study.")
        variables = {
            name: Variable(
                label="" if variable.label == name else variable.label,
                units=variable.units,
                role=None if variable.role == "forcing" else variable.role,
            )
            for name, variable in study.variables.items()
        }
        same = (
            "forcings",
            "links",
            "calibration",
            "remove_cycles",
            "title",
            "description",
            "network",
            "missing",
        )
        return cls(runs=study.sources, variables=variables, **{key: getattr(study, key) for key in same})

    def with_options(self, run: str, options: Mapping[str, Any]) -> Self:
        """This recipe with further reading options for one run, such as a choice of a `ChoiceNeeded`."""
        source = dataclasses.replace(self.runs[run], options=self.runs[run].options.updated(options))
        return dataclasses.replace(self, runs={**self.runs, run: source})

    def without(self, run: str) -> Self:
        return dataclasses.replace(self, runs={name: source for name, source in self.runs.items() if name != run})

    def build(self) -> Study:
        spoken_of = {
            *(self.forcings or ()),
            *self.variables,
            *(end for link in self.links or () for end in link),
        }
        runs = with_observations_apart(self._read(), keep=spoken_of)
        study = self._study(runs, self.forcings)
        if self.forcings is None and not study.forcings:
            settled = {name for name, variable in study.variables.items() if variable.role}
            settled |= {target for _, target in study.links or ()}
            if suggested := [name for name in suggested_forcings(study.runs) if name not in settled]:
                study = self._study(runs, suggested)
                study.notes.append(f"Taken as forcings, going by their names: {listing(suggested)}.")
        return study

    def _read(self) -> Runs:
        runs: Runs = {}
        readings = []
        for name, source in self.runs.items():
            checkpoint(f"Reading {source.shown}", len(runs) / len(self.runs))
            try:
                runs[name], reading = read_source(source)
            except ChoiceNeeded as choice:
                choice.run = name
                raise
            readings.append(reading)
        for reading in readings:
            for (option, key), error in reading.unmatched.items():
                asked = (other for other in readings if key in (getattr(other.options, option) or ()))
                if all((option, key) in other.unmatched for other in asked):
                    raise error
        return runs

    def _study(self, runs: Runs, forcings: Sequence[str] | None) -> Study:
        plain = {key.name: getattr(self, key.name) for key in dataclasses.fields(self)}
        plain["sources"] = plain.pop("runs")
        plain |= {name: runs.get(name) for name in MAIN_RUNS} | {"forcings": forcings}
        return Study(other_runs={name: run for name, run in runs.items() if name not in MAIN_RUNS}, **plain)
