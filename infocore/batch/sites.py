"""The sites of a batch."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from infocore.batch.attributes import file_attributes
from infocore.batch.dimension import Axis, site_axes
from infocore.batch.names import STUDY_FILE, folder_names, places, study_names
from infocore.errors import InputError, listing
from infocore.io.recipe import Recipe
from infocore.io.study_file import read_recipe

MOST_SITES = 20_000


@dataclass(frozen=True, kw_only=True)
class Site:
    name: str
    folder: str
    recipe: Recipe | None = None
    problem: str = ""  # why it has no recipe
    skipped: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Plan:
    sites: list[Site]
    attributes: list[pd.DataFrame] = field(default_factory=list)  # each with a row for each site, in order
    notes: list[str] = field(default_factory=list)


def plan_of_studies(
    studies: Iterable[str | os.PathLike[str]], over: str | None, adjust: Callable[[Recipe], Recipe]
) -> Plan:
    """A site for each study file or, if the only one has runs of many sites, for each of those."""
    paths = (Path(os.path.abspath(study)) for study in studies)  # noqa: PTH100  (a link keeps its own name)
    files = list(dict.fromkeys(path if path.suffix.lower() == ".toml" else path / STUDY_FILE for path in paths))
    if not files:
        raise InputError("A batch needs sites. Give study files, or files that have a site dimension.")
    if over and len(files) > 1:
        raise InputError("--over takes one study, whose runs hold all the sites. Run a batch for each study.")
    _check_count(len(files))
    names, sites = study_names(files), []
    for file, name, folder in zip(files, names, folder_names(names), strict=True):
        try:
            recipe = adjust(read_recipe(file))
            sites.append(Site(name=name, folder=folder, recipe=replace(recipe, title=recipe.title or name)))
        except InputError as error:
            sites.append(Site(name=name, folder=folder, problem=str(error)))
    if len(sites) == 1 and (only := sites[0].recipe) and (axes := site_axes(only, over)):
        return _split(only, axes)
    return Plan(sites)


def plan_of_files(recipe: Recipe, over: str | None) -> Plan:
    """A site for each place along the site dimension of the recipe's runs."""
    if axes := site_axes(recipe, over):
        return _split(recipe, axes)
    recipe.build()  # which names any fault in the files
    raise InputError(
        f"No site dimension is found in {listing(source.shown for source in recipe.runs.values())}. "
        "Name it with --over, or use `infocore report` for one site."
    )


def _check_count(count: int) -> None:
    if count > MOST_SITES:
        raise InputError(f"There are {count:,} sites, and a batch takes at most {MOST_SITES:,}. Split them up.")


def _split(recipe: Recipe, axes: dict[str, Axis]) -> Plan:
    """The model's runs say which sites there are. A site may lack observations, but not a run of the model."""
    _check_count(max(len(axis.labels) for axis in axes.values()))
    files = {run: source.shown for run, source in recipe.runs.items()}
    leading = [run for run in ("before", "after") if run in axes] or list(axes)[:1]
    names: list[str] = []
    for labels in (axes[run].labels for run in leading):
        names += [label for label, place in zip(labels, places(labels, names), strict=True) if place is None]
    found = {run: places(names, axis.labels) for run, axis in axes.items()}
    notes = [f"{files[run]} has no site dimension, so every site uses it." for run in files if run not in axes]
    for run, axis in axes.items():
        if not (shared := sum(found[run][row] is not None for row in range(len(axes[leading[0]].labels)))):
            raise InputError(
                f"{files[run]} shares no site with {files[leading[0]]}: it has {listing(axis.labels, 3)}, against "
                f"{listing(names, 3)}. Name a variable that labels the sites in both with --over."
            )
        if run not in leading and shared < len(axis.labels):
            notes.append(f"{len(axis.labels) - shared:,} of the sites in {files[run]} are not in the model's runs.")
    if len(axes) > 1 and not any(axis.labelled for axis in axes.values()):
        notes.append("The files do not name their sites, so these are paired by their order.")

    def site(row: int, name: str, folder: str) -> Site:
        own, skipped = replace(recipe, title=name), []
        for run, axis in axes.items():
            if (place := found[run][row]) is not None:
                own = own.with_options(run, {"select": {axis.name: axis.labels[place]}})
            elif run in leading:
                return Site(name=name, folder=folder, problem=f"{files[run]} does not have this site. Add it there.")
            else:
                own = own.without(run)
                skipped.append(f"{files[run]} does not have this site, so the run {run} is left out.")
        return Site(name=name, folder=folder, recipe=own, skipped=tuple(skipped))

    sites = [site(row, *named) for row, named in enumerate(zip(names, folder_names(names), strict=True))]
    attributes = [file_attributes(recipe.runs[run], axis.name).reindex(found[run]) for run, axis in axes.items()]
    return Plan(sites, attributes, notes)
