"""The options for reading files and making a study, shared by every command that takes files.

@click.command()
@study_options
def command(files, **options):
    study = study_from(files, options)
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from infocore.io.recipe import Recipe
    from infocore.study import Study

Command = TypeVar("Command", bound=Callable[..., Any])


def _pairs(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    if not all("=" in text for text in texts):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in texts)}


def _pair(flag: str, metavar: str, help: str) -> dict[str, Any]:
    return {"flags": flag, "metavar": metavar, "help": help, "multiple": True, "callback": _pairs}


def _many(flag: str, metavar: str, help: str) -> dict[str, Any]:
    return {"flags": flag, "metavar": metavar, "help": help, "multiple": True}


def _one(flag: str, metavar: str | None, help: str) -> dict[str, Any]:
    return {"flags": flag, "metavar": metavar, "help": help, "default": None}


# Each is named as its reading option, with `read_` in front so that no command's own option clashes.
_READING = {
    "select": _pair("--select", "NAME=VALUE", "Choose a site or member, such as hru=3."),
    "rename": _pair("--rename", "OLD=NEW", "Rename a variable, to match it across files."),
    "variables": _many("--read", "NAME", "Read only these variables."),
    "sheet": _one("--sheet", "NAME", "The sheet of a workbook."),
    "encoding": _one("--encoding", "NAME", "The encoding of a text file, such as cp1250."),
    "decimal": _one("--decimal", "MARK", "The decimal mark: . or ,"),
    "time": _many("--time", "NAME", "The time column, or each of its parts from the year down."),
    "time_format": _one("--time-format", "FORMAT", "Such as %d.%m.%y, or excel or matlab for serial days."),
    "day_first": _one("--day-first/--month-first", None, "How to read a date such as 01/02/2024."),
    "calendar": _one("--calendar", "NAME", "standard, noleap, all_leap, 360_day or julian."),
    "start": _one("--start", "DATE", "The time of the first row, in a file without dates."),
    "step": _one("--step", "LENGTH", "The time step, such as 1D or 30min, in a file without dates."),
    "repeats": _one("--repeats", "RULE", "Where a time repeats, keep the first, the last or the mean."),
    "gaps": _many("--gap", "NUMBER", "A further number that marks a gap."),
    "quality": _pair("--quality", "NAME=RULE", 'Keep only values whose flag passes, such as "LE=LE_QC<=1".'),
    "accumulated": _many("--accumulated", "NAME", "A running total, to be turned into amounts per step."),
    "spin_up": _one("--spin-up", "LENGTH", "Drop the start: a number of steps, 365D, or up to a date."),
}
_STUDY = {
    "observed": _one("--observed", "FILE", "Observations, to go with BEFORE [AFTER]."),
    "forcings": _many("--forcing", "NAME", "A variable that drives the model. Default: going by the names."),
    "remove_cycles": _many("--remove-cycle", "CYCLE", "Analyse anomalies from the daily or seasonal cycle."),
}


def _with_options(command: Command, options: Mapping[str, dict[str, Any]]) -> Command:
    for name, option in reversed(list(options.items())):
        rest = {key: value for key, value in option.items() if key != "flags"}
        command = click.option(option["flags"], f"read_{name}", **rest)(command)
    return command


def reading_options(command: Command) -> Command:
    """Add the options for reading one file. `read_options` collects them."""
    return _with_options(command, _READING)


def recipe_options(command: Command) -> Command:
    """Add the options for making a study. `with_given` applies them."""
    return _with_options(command, _STUDY | _READING)


def study_options(command: Command) -> Command:
    """Add the argument `files` and the options for making a study of them. `study_from` takes both."""
    files = click.argument("files", nargs=-1, type=Path, metavar="[STUDY | BEFORE [AFTER]]")
    return files(recipe_options(command))


def _given(options: Mapping[str, Any], names: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: options.get(f"read_{name}") for name in names}
    return {name: value for name, value in values.items() if value not in (None, (), {})}


def read_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords for `read_run` among a command's `options`."""
    return _given(options, _READING)


def recipe_from(files: Sequence[Path], options: Mapping[str, Any]) -> "Recipe | None":
    """The recipe of `STUDY | BEFORE [AFTER]` and a command's `options`, or None if no file is named."""
    from infocore.io.files import recipe_from_files
    from infocore.io.study_file import read_recipe

    observed = options.get("read_observed")
    studies = [file for file in files if is_study(file)]
    if len(files) > (1 if studies else 2):
        raise click.UsageError("Give one study file, or BEFORE [AFTER] with observations as --observed FILE.")
    if not files and observed is None:
        return None
    before, after = (*files, None, None)[:2]
    return with_given(read_recipe(studies[0]) if studies else recipe_from_files(before, after, observed), options)


def is_study(file: Path) -> bool:
    return file.suffix.lower() == ".toml" or file.is_dir()


def with_given(recipe: "Recipe", options: Mapping[str, Any]) -> "Recipe":
    """`recipe` with a command's `options` in place."""
    from infocore.runs.options import Source

    changes = _given(options, _STUDY)
    if observed := changes.pop("observed", None):
        changes["runs"] = {**recipe.runs, "observed": Source(Path(observed))}
    recipe = dataclasses.replace(recipe, **changes)
    for run in recipe.runs:
        recipe = recipe.with_options(run, read_options(options))
    return recipe


def study_from(files: Sequence[Path], options: Mapping[str, Any]) -> "Study":
    recipe = recipe_from(files, options)
    if recipe is None:
        raise click.UsageError("Give a study file, or BEFORE [AFTER] [--observed FILE].")
    return recipe.build()
