"""Writing an identification to a folder, in which study.toml describes a whole study at every instant."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import xarray as xr

from infocore.analyses.identification import Identification
from infocore.errors import InputError, listing
from infocore.io import identified_model
from infocore.io.atomic import replacing
from infocore.io.netcdf import NETCDF_LOCK
from infocore.io.recipe import Recipe
from infocore.io.study_file import study_toml
from infocore.runs.options import ReadOptions, Source
from infocore.study import Study

STUDY = "study.toml"
_STAGING = ".identifying-"


def write_identification(
    result: Identification, folder: str | os.PathLike[str], extras: Mapping[str, bytes] | None = None
) -> Path:
    """Write the study, the model, the tables and any `extras`, and return the path of the study file.

    An earlier identification in `folder` is replaced. Any other file is left alone.
    """
    folder = Path(folder).resolve()
    home = next(place for place in (folder, *folder.parents) if place.exists())
    staging = Path(tempfile.mkdtemp(dir=home, prefix=_STAGING), "study")
    try:
        staging.mkdir()
        _write(result, staging, extras or {})
        if home == folder:
            _check_free(folder, [file.name for file in staging.iterdir()])
            _take_over(result.study, staging, folder)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            staging.rename(folder)
    finally:
        if not _refers_to(folder / STUDY, staging.parent.name):
            shutil.rmtree(staging.parent)
    return folder / STUDY


def identification_files(result: Identification, extras: Mapping[str, bytes]) -> dict[str, bytes]:
    """What `write_identification` writes, by name."""
    with tempfile.TemporaryDirectory(prefix="infocore-") as folder:
        _write(result, Path(folder), extras)
        return {file.name: file.read_bytes() for file in sorted(Path(folder).iterdir())}


def _refers_to(file: Path, name: str) -> bool:
    return file.is_file() and name.encode() in file.read_bytes()


def _check_free(folder: Path, names: list[str]) -> None:
    taken = sorted(name for name in names if (folder / name).exists())
    if taken and not ((folder / identified_model.FILE).exists() or _refers_to(folder / STUDY, _STAGING)):
        raise InputError(f"{folder} already has {listing(taken)}, which identify did not write. Choose another folder.")


def _write(result: Identification, folder: Path, extras: Mapping[str, bytes]) -> None:
    for name, run in result.study.runs.items():
        if name == "observed":
            run.to_dataframe().to_csv(folder / _file(name), lineterminator="\n")
        else:
            with NETCDF_LOCK:
                run.to_netcdf(folder / _file(name), encoding={key: {"zlib": True} for key in run.data_vars})
    rules = result.rules.to_dataframe().dropna().reset_index()
    tables = {
        "skill": result.skill.to_dataframe().reset_index()[["stage", "period", "mse", "variable", "nse", "samples"]],
        "processes": result.processes.to_dataframe().reset_index(),
        "parameters": result.parameters.to_dataframe().reset_index(),
        "rules": rules[["process", "label", "level", "original", "corrected"]].rename(columns={"label": "input"}),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
    for name, content in extras.items():
        (folder / name).write_bytes(content)
    identified_model.save_model(result.model, folder / identified_model.FILE)
    _write_study_file(result.study, folder, folder)


def _take_over(study: Study, staging: Path, folder: Path) -> None:
    """Point the study file at the staged runs while the earlier ones are replaced, and then back."""
    _write_study_file(study, staging, folder)
    for file in sorted(set(staging.iterdir()) - {staging / STUDY}):
        with replacing(folder / file.name) as temporary:
            shutil.copyfile(file, temporary)
    _write_study_file(study, folder, folder)


def _write_study_file(study: Study, runs: Path, folder: Path) -> None:
    index = study.time.to_index()
    dates = ReadOptions().updated({"calendar": index.calendar} if isinstance(index, xr.CFTimeIndex) else {})
    recipe = Recipe(
        runs={name: Source(runs / _file(name), dates if name == "observed" else ReadOptions()) for name in study.runs},
        forcings=study.forcings,
        links=study.links,
        calibration=study.calibration,
        variables=study.variables,
        title=study.title,
        description=study.description,
    )
    with replacing(folder / STUDY) as temporary:
        temporary.write_text(study_toml(recipe, folder), "utf-8")


def _file(run: str) -> str:
    return "observed.csv" if run == "observed" else f"{run}.nc"
