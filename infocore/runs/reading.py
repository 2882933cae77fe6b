"""The record of one reading: what was asked for, what was left out and what was assumed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

import xarray as xr

from infocore.errors import InputError, unknown
from infocore.runs.names import find_name
from infocore.runs.options import ReadOptions

MOST_STEPS = 10_000_000
MOST_VALUES = 250_000_000


@dataclass
class Reading:
    name: str
    options: ReadOptions = field(default_factory=ReadOptions)
    row: str = "row"  # what the user calls a row of this file
    decimal: str | None = None  # the decimal mark that the file as a whole shows
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # One option may serve several files, so a name that this file lacks is not yet an error.
    unmatched: dict[tuple[str, str], InputError] = field(default_factory=dict)

    def find(self, option: str, name: str, known: Iterable[str], kind: str = "variable") -> str | None:
        """The one of the `known` names that `option` means by `name`, if any."""
        names = list(known)
        found = find_name(name, names)
        if found is None:
            error = InputError(f"{self.name}, {option}: {unknown(kind, name, names)}")
            self.unmatched.setdefault((option, name), error)
        return found

    def check_matched(self) -> None:
        if self.unmatched:
            raise next(iter(self.unmatched.values()))

    def check_size(self, steps: int, variables: int) -> None:
        if steps > MOST_STEPS or steps * variables > MOST_VALUES:
            raise InputError(
                f"{self.name} has {steps:,} steps of {variables:,} variables, past the limit of "
                f"{MOST_STEPS:,} steps or {MOST_VALUES:,} values. Read fewer variables with --read NAME, "
                "or save a shorter period."
            )

    def recorded_on(self, run: xr.Dataset) -> xr.Dataset:
        """`run` with this record in its attributes, as text, so that it can still be saved as NetCDF."""
        return run.assign_attrs(file=self.name, left_out=json.dumps(self.left_out), notes="\n".join(self.notes))


def left_out_of(run: xr.Dataset) -> dict[str, str]:
    return json.loads(run.attrs.get("left_out", "{}"))


def notes_of(run: xr.Dataset) -> list[str]:
    return run.attrs.get("notes", "").splitlines()
