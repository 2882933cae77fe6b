"""What is known of a study's variables: their names across runs, labels, units, roles and links."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import xarray as xr

from infocore.errors import InputError, listing, unknown
from infocore.runs.names import find_name
from infocore.runs.units import is_stated

ROLES = ("forcing", "store", "flux")
Runs = dict[str, xr.Dataset]


@dataclass(frozen=True, kw_only=True)
class Variable:
    label: str = ""
    units: str = ""
    role: str | None = None  # one of ROLES, or None where nobody has said

    def __post_init__(self) -> None:
        if self.role is not None and self.role not in ROLES:
            raise unknown("role", self.role, ROLES)
        if not (isinstance(self.label, str) and isinstance(self.units, str)):
            raise InputError('A variable\'s label and units are text. Write them in quotes, as units = "mm".')


def as_variable(value: Variable | Mapping[str, Any]) -> Variable:
    if isinstance(value, Variable):
        return value
    if not isinstance(value, Mapping):
        raise InputError(f'A variable cannot be described by {value!r}. Write {{ label = "…", role = "store" }}.')
    known = [field.name for field in dataclasses.fields(Variable)]
    for key in value:
        if key not in known:
            raise unknown("variable key", key, known)
    return Variable(**value)


def as_link(link: str | Sequence[str]) -> tuple[str, str]:
    ends = [end.strip() for end in link.replace("→", "->").split("->")] if isinstance(link, str) else link
    if not isinstance(ends, list | tuple) or len(ends) != 2 or not all(ends):
        raise InputError(f'The link {link!r} cannot be read. Write it like "rain -> soil".')
    return str(ends[0]), str(ends[1])


def names_in(*runs: xr.Dataset) -> list[str]:
    return list(dict.fromkeys(str(name) for run in runs for name in run.data_vars))


def file_of(runs: Runs, name: str) -> str:
    """How to speak of a run in a message."""
    return f"{name} ({file})" if (file := runs[name].attrs.get("file")) not in (None, name) else name


def with_matched_names(runs: Runs, notes: list[str]) -> Runs:
    """The runs, with names that differ only in case or units spelt as in the first run that has them."""
    matched: Runs = {}
    for run_name, run in runs.items():
        known, own = names_in(*matched.values()), names_in(run)
        pairs = {name: find_name(name, known) for name in own if name not in known}
        renames = {name: match for name, match in pairs.items() if match and find_name(match, own) == name}
        notes += [f"{old} in {run_name} is taken to be {new}." for old, new in renames.items()]
        matched[run_name] = run.rename_vars(renames)
    return matched


def check_shared(runs: Runs, forcings: Iterable[str]) -> None:
    """Every run must have something to be compared by, unless it only supplies forcings."""
    for name, run in runs.items():
        others = {other: runs[other] for other in runs if other != name}
        if name in ("before", "after") and {"before", "after"} <= runs.keys():
            others = {other: runs[other] for other in ("before", "after") if other != name}
        own, theirs = names_in(run), names_in(*others.values())
        supplies_forcings = "observed" in (name, *others) and set(forcings) & set(names_in(runs["observed"]))
        if others and not set(own) & set(theirs) and not supplies_forcings:
            raise InputError(
                f"{file_of(runs, name)} shares no variable with {listing(file_of(runs, o) for o in others)}: "
                f"it has {listing(own, 6)}, against {listing(theirs, 6)}. "
                "Match the names with --rename OLD=NEW, or with rename in the study file."
            )


def resolved(name: str, known: Sequence[str], use: str) -> str:
    if (found := find_name(name, known)) is None:
        raise InputError(f"In {use}: {unknown('variable', name, known)}")
    return found


def described_variables(
    runs: Runs, declared: Mapping[str, Variable | Mapping[str, Any]], forcings: Sequence[str] | None
) -> dict[str, Variable]:
    """Every variable, from what the user `declared` and else from the runs' attributes."""
    names = names_in(*runs.values())
    said = {resolved(name, names, "variables"): as_variable(value) for name, value in declared.items()}
    variables = {}
    for name in names:
        own = said.get(name, Variable())
        attrs = [run[name].attrs for run in runs.values() if name in run.data_vars]
        role = next((found["role"] for found in attrs if found.get("role") in ROLES), None)
        if forcings is not None and name in forcings:
            if own.role not in (None, "forcing"):
                raise InputError(f"{name} is both a forcing and a {own.role}. Give it one role.")
            role = "forcing"
        elif forcings is not None and role == "forcing":
            role = None
        units = (str(found.get("units", "")) for found in attrs)
        variables[name] = Variable(
            label=own.label or next((str(found["label"]) for found in attrs if "label" in found), name),
            units=own.units or next(filter(is_stated, units), ""),
            role=own.role or role,
        )
    return variables


def checked_links(
    links: Iterable[str | Sequence[str]], variables: Mapping[str, Variable]
) -> tuple[tuple[str, str], ...]:
    checked = []
    for ends in map(as_link, links):
        source, target = (resolved(end, list(variables), "links") for end in ends)
        if source == target:
            raise InputError(f"Remove the link {source} -> {target}: a variable's own past is always allowed for.")
        if variables[target].role == "forcing":
            raise InputError(
                f"The link {source} -> {target} leads into a forcing. Remove the link, or change the role."
            )
        checked.append((source, target))
    return tuple(dict.fromkeys(checked))
