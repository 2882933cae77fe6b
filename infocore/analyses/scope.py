"""What a network analysis covers: its runs, steps, variables and links."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from infocore import timeaxis
from infocore.errors import InputError, listing, unknown
from infocore.information.significance import persistence
from infocore.kernels import Flags, Floats
from infocore.settings.network import NetworkSettings
from infocore.study import Study

RUNS = ("before", "after", "observed")
LEAST_SAMPLES = 50
MOST_VARIABLES = 200
DEFAULT_LAGS = (0, 1, 2, 3)
SLOW = 0.8
"""The persistence from which a variable of no declared role counts as a store."""


class Link(NamedTuple):
    source: str
    target: str


class Scope:
    """The study as the settings see it. `notes` says what was left out, and why.

    It can be narrowed to `only` one link and to the steps `within` a mask, and turned to other `runs`.
    """

    def __init__(
        self,
        study: Study,
        settings: NetworkSettings | None = None,
        *,
        only: Link | None = None,
        within: Flags | bool = True,
        runs: Iterable[str] = RUNS,
    ) -> None:
        if not isinstance(study, Study):
            raise InputError("This analysis takes a study. Make one with ic.Study(before=..., after=...).")
        self.study = study
        self.settings = settings = settings or study.network
        self.notes: list[str] = []
        self._roles: dict[str, str] = {}
        self.runs = [name for name in runs if name in study.runs]
        self.steps = self._merged(settings.steps(study.runs.values()) & within).all(axis=1)
        self.time = study.time[:: settings.merge][: self.steps.size]
        if (count := np.count_nonzero(self.steps)) < LEAST_SAMPLES:
            fix = "Widen the period, season or conditions." if count < self.steps.size else "Give a longer record."
            raise InputError(f"There are only {count} steps to analyse, and at least {LEAST_SAMPLES} are needed. {fix}")
        self.values: dict[str, dict[str, Floats]] = {run: {} for run in self.runs}
        self.variables = [name for name in self._wanted(only) if self._admit(name)]
        chosen = [only] if only else settings.only_links
        self.links = [link for link in self._candidates() if self.runs_of(link) and (not chosen or link in chosen)]
        if not self.links:
            raise InputError(" ".join(["There is no link to analyse.", *self.notes[:3], self._need()]))
        self.cycles = timeaxis.cycles(self.time)

    def runs_of(self, names: Iterable[str]) -> list[str]:
        """The runs that have all these variables."""
        return [run for run in self.runs if all(name in self.values[run] for name in names)]

    def directed(self, link: Link) -> bool:
        """Whether the link has a direction even within one step."""
        return link.source in self.study.forcings or self.study.links is not None

    def lags(self, link: Link) -> tuple[int, ...]:
        lags = tuple(self.settings.lags or DEFAULT_LAGS)
        return lags if self.directed(link) else tuple(lag for lag in lags if lag) or lags

    def seed(self, name: str) -> int:
        """Each variable draws by its name, so the order of columns does not matter and runs draw alike."""
        return self.settings.seed << 32 | zlib.crc32(name.encode())

    def role(self, name: str) -> str:
        """As declared, or else judged on the whole record, so that no filter and no choice of runs alters it."""
        if name not in self._roles:
            holders = (self.study.runs[run] for run in RUNS if run in self.study.runs)
            memory = (persistence(run.variables[name].values) for run in holders if name in run)
            declared = self.study.variables[name].role
            self._roles[name] = declared or ("store" if max(memory, default=0) >= SLOW else "flux")
        return self._roles[name]

    def coordinates(self, dimension: str) -> dict[str, Any]:
        labels = [self.study.variables[name].label or name for name in self.variables]
        return {
            dimension: self.variables,
            "label": (dimension, labels),
            "role": (dimension, [self.study.variables[name].role or "" for name in self.variables]),
        }

    def over_links(self, columns: dict[str, Sequence[Any] | Floats]) -> xr.Dataset:
        """Columns with one entry per link, spread over (source, target)."""
        place = {name: index for index, name in enumerate(self.variables)}
        at = tuple(np.array([[place[name] for name in link] for link in self.links]).T)
        matrices = {}
        for name, column in {"analysed": [True] * len(self.links), **columns}.items():
            entries = np.asarray(column)
            blank = {"b": False, "U": ""}.get(entries.dtype.kind, np.nan)
            matrix = np.full((len(place), len(place)), blank, float if blank is np.nan else entries.dtype)
            matrix[at] = entries
            matrices[name] = ("source", "target"), matrix
        return xr.Dataset(matrices, {**self.coordinates("source"), "target": self.variables})

    def facts(self) -> dict[str, Any]:
        """What every result says about its record."""
        step = timeaxis.step_seconds(self.time)
        return {"notes": "\n".join(self.notes), **({} if step is None else {"step_seconds": step})}

    def _wanted(self, only: Link | None) -> list[str]:
        known = self.study.variables
        ends = (end for link in self.settings.only_links or () for end in link)
        for name in (*(self.settings.variables or ()), *self.settings.given, *(only or ()), *ends):
            if name not in known:
                raise unknown("variable", name, known)
        linked = known if self.study.links is None else {name for link in self.study.links for name in link}
        chosen: Iterable[str] = linked if self.settings.variables is None else self.settings.variables
        if only and not self.settings.direct:
            chosen = only
        wanted = [name for name in known if name in chosen]
        if len(wanted) > MOST_VARIABLES:
            raise InputError(
                f"There are {len(wanted)} variables, and a network takes at most {MOST_VARIABLES}. "
                "Choose some with the setting 'variables'."
            )
        return wanted

    def _admit(self, name: str) -> bool:
        """Keep the variable in the runs where it varies. Returns whether any is left."""
        empty, constant = [], []
        for run in self.runs:
            values = self.series(run, name)
            if values is None:
                continue
            chosen = values[self.steps]
            if np.count_nonzero(~np.isnan(chosen)) < LEAST_SAMPLES:
                empty.append(run)
            elif np.nanmin(chosen) == np.nanmax(chosen):
                constant.append(run)
            if run not in empty:
                self.values[run][name] = values
        if empty:
            self.notes.append(f"{name} has fewer than {LEAST_SAMPLES} values in {listing(empty)}.")
        # Constant in one run and not in another is a finding: a process that was switched on or off.
        if constant and constant == self.runs_of([name]):
            self.notes.append(f"{name} is constant, so it carries no information.")
            for run in constant:
                del self.values[run][name]
        return bool(self.runs_of([name]))

    def series(self, run: str, name: str) -> Floats | None:
        """A variable of a run, analysed or not. Observations borrow the model's forcings if they have none."""
        lenders = ("before", "after") if run == "observed" and name in self.study.forcings else ()
        for holder in (run, *lenders):
            if holder in self.study.runs and name in self.study.runs[holder].data_vars:
                values = self.study.runs[holder].variables[name].values
                if self.settings.merge == 1:
                    return values
                merged = self._merged(values)
                return merged[:, -1].copy() if self.study.variables[name].role == "store" else merged.mean(axis=1)
        return None

    def _merged(self, values: NDArray[Any]) -> NDArray[Any]:
        """A row for each coarse step."""
        step = self.settings.merge
        return values[: values.size // step * step].reshape(-1, step)

    def _candidates(self) -> Iterable[Link]:
        if self.study.links is not None:
            return (Link(*link) for link in self.study.links if set(link) <= set(self.variables))
        targets = [name for name in self.variables if name not in self.study.forcings]
        return (Link(source, target) for source in self.variables for target in targets if source != target)

    def _need(self) -> str:
        if self.settings.only_links:
            return "Name links that the study has in the setting 'only_links'."
        if self.study.links is not None:
            return "Choose variables that vary and that include both ends of a declared link."
        return "At least two variables must vary in one run, and one of them must not be a forcing."
