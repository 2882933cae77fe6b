"""The study file, study.toml: reading it and writing it."""

import dataclasses
import os
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import tomli_w

from infocore.errors import InputError, listing, unknown
from infocore.io.recipe import Recipe
from infocore.io.workspace import is_workspace, read_study
from infocore.runs.options import ReadOptions, Source
from infocore.settings.base import Settings
from infocore.settings.missing import MissingSettings
from infocore.settings.network import NetworkSettings
from infocore.study import Study
from infocore.study.core import MAIN_RUNS
from infocore.study.variables import as_link, as_variable

FORMAT = 1
NO_FILE = Path()  # the path of a run that is held in memory
MOST_BYTES = 10_000_000
_RUN = (str | dict, "a path in quotes, or a table with a path")
_TEXT = (str, "text in quotes")
_LIST = (list, "a list in square brackets")
_TABLE = (dict, "a table")
_KEYS: dict[str, tuple[Any, str]] = {
    "format": (int, "a whole number"),
    **dict.fromkeys(MAIN_RUNS, _RUN),
    **dict.fromkeys(("title", "description", "calibration"), _TEXT),
    **dict.fromkeys(("forcings", "links", "remove_cycles"), _LIST),
    **dict.fromkeys(("variables", "other_runs", "network", "missing"), _TABLE),
}
Locate = Callable[[str, ReadOptions], Source]


def open_study(path: str | os.PathLike[str]) -> Study:
    """The study that a study file describes, or that a workspace holds. A folder stands for its study.toml."""
    return read_study(path) if is_workspace(path) else read_recipe(path).build()


def read_recipe(path: str | os.PathLike[str]) -> Recipe:
    file = Path(path, "study.toml") if Path(path).is_dir() else Path(path)
    return _read(file, file.name, lambda text, options: Source(file.absolute().parent / text, options))


def uploaded_recipe(name: str, uploads: Mapping[str, Path]) -> Recipe:
    """The recipe in the upload called `name`. Its runs are sought among the `uploads` and nowhere else."""
    spellings: dict[str, str] = {}

    def locate(text: str, options: ReadOptions) -> Source:
        file = PureWindowsPath(text).name  # which splits at either kind of slash
        if file not in uploads:
            raise InputError(f"It needs {file}, which is not among {listing(uploads)}. Upload them together.")
        if spellings.setdefault(file, text) != text:
            raise InputError(f"Uploads have no folders, so {spellings[file]} and {text} clash. Rename one.")
        return Source(uploads[file], options, file)

    return _read(uploads[name], name, locate)


def _read(file: Path, name: str, locate: Locate) -> Recipe:
    try:
        with file.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise InputError(f"A study file may have {MOST_BYTES:,} bytes at most. Is this a run?")
        return _recipe(tomllib.loads(content.decode("utf-8-sig")), locate)
    except OSError as error:
        raise InputError(f"{file} cannot be opened: {error.strerror}. Check the path.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not a study file, which is TOML saved as UTF-8: {error}.") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _recipe(values: dict[str, Any], locate: Locate) -> Recipe:
    if isinstance(values.get("format"), int) and values["format"] > FORMAT:
        raise InputError(f"This version reads format = {FORMAT}, not {values['format']!r}. Upgrade infocore.")
    for key, value in values.items():
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
        if not isinstance(value, _KEYS[key][0]):
            raise InputError(f"{key} cannot be {value!r}. It takes {_KEYS[key][1]}.")
    if values.get("format") != FORMAT:
        raise InputError(f"The format is not stated. Put format = {FORMAT} on the first line.")
    others = values.get("other_runs", {})
    if taken := others.keys() & set(MAIN_RUNS):
        raise InputError(f"{min(taken)} cannot be in [other_runs]. Move it above the first table.")
    runs = {name: values[name] for name in MAIN_RUNS if name in values} | others
    return Recipe(
        runs={name: _source(name, value, locate) for name, value in runs.items()},
        forcings=tuple(map(str, values["forcings"])) if "forcings" in values else None,
        links=tuple(map(as_link, values["links"])) if "links" in values else None,
        variables={name: as_variable(value) for name, value in values.get("variables", {}).items()},
        remove_cycles=tuple(values.get("remove_cycles", ())),
        network=NetworkSettings().updated(values.get("network", {})),
        missing=MissingSettings().updated(values.get("missing", {})),
        **{key: values[key] for key in ("title", "description", "calibration") if key in values},
    )


def _source(name: str, value: Any, locate: Locate) -> Source:
    options = dict(value) if isinstance(value, dict) else {"path": value}
    path = options.pop("path", None)
    if not isinstance(path, str) or "\0" in path:
        raise InputError(f'The run {name} has no path. Write {name} = "FILE" or {name} = {{ path = "FILE" }}.')
    return locate(path, ReadOptions().updated(options))


def study_toml(study: Study | Recipe, folder: str | os.PathLike[str] | None = None) -> str:
    """The text of a study file to be saved in `folder` or, without one, beside the runs' files."""
    recipe = Recipe.of(study) if isinstance(study, Study) else study
    if any(source.path == NO_FILE for source in recipe.runs.values()):
        raise InputError("This study was not read from files, so no study file can name them. Save a workspace.")
    runs = {name: _plain_source(source, folder) for name, source in recipe.runs.items()}
    variables = {name: _filled(dataclasses.asdict(known)) for name, known in recipe.variables.items()}
    values = {
        "format": FORMAT,
        "title": recipe.title,
        "description": recipe.description,
        **{name: runs.pop(name) for name in MAIN_RUNS if name in runs},
        "forcings": None if recipe.forcings is None else list(recipe.forcings),
        "links": None if recipe.links is None else [_plain_link(*link) for link in recipe.links],
        "calibration": recipe.calibration,
        "remove_cycles": list(recipe.remove_cycles) or None,
        "variables": _filled(variables),
        "other_runs": runs,
        "network": _changed(recipe.network),
        "missing": _changed(recipe.missing),
    }
    return tomli_w.dumps(_filled(values))


def _filled(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, "", {})}


def _plain_source(source: Source, folder: str | os.PathLike[str] | None) -> str | dict[str, Any]:
    path = source.shown if folder is None else Path(os.path.relpath(source.path, folder)).as_posix()
    return {"path": path, **options} if (options := source.options.plain()) else path


def _plain_link(source: str, target: str) -> str | list[str]:
    holds_arrow = any(arrow in source + target for arrow in ("->", "→"))
    return [source, target] if holds_arrow else f"{source} -> {target}"


def _changed(settings: Settings) -> dict[str, Any]:
    defaults = type(settings)().plain()
    return {key: value for key, value in settings.plain().items() if value != defaults.get(key)}
