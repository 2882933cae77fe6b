"""Telling whether a stored result still holds.

A site's stamp covers the bytes of its files, and is known without reading them as runs. Its fingerprint covers its
own values. A site whose stamp changed is read again, but analysed again only if its fingerprint changed too, so that
a change to one site in a file of many costs one analysis.
"""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from infocore.errors import InputError
from infocore.io.recipe import Recipe
from infocore.io.study_file import study_toml
from infocore.study import Study
from infocore.version import __version__


class Stamps:
    """Hashes each file once, however many sites it holds."""

    def __init__(self) -> None:
        self._hashes: dict[tuple[Path, int, int], str] = {}

    def of(self, recipe: Recipe, folder: Path) -> str:
        files = [self._hash(Path(source.path)) for source in recipe.runs.values()]
        return _digest([study_toml(recipe, folder), files, recipe.network.plain(), recipe.missing.plain()])

    def _hash(self, path: Path) -> str:
        try:
            status = path.stat()
            if not path.is_file():
                raise InputError(f"{path} is not a file. Name the file that holds the run.")
            if (key := (path, status.st_size, status.st_mtime_ns)) not in self._hashes:
                with path.open("rb") as stream:
                    self._hashes[key] = hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
        return self._hashes[key]


def fingerprint(study: Study) -> str:
    """A hash of all that the study's results rest on."""
    values = {
        run: {str(name): hashlib.sha256(np.ascontiguousarray(data[name].values).data).hexdigest() for name in data}
        for run, data in study.runs.items()
    }
    time = study.time.values  # regular, so its ends and its length say all
    return _digest(
        [
            values,
            [repr(time[0]), repr(time[-1]), time.size],
            {name: asdict(variable) for name, variable in study.variables.items()},
            [study.forcings, study.links, study.calibration, study.remove_cycles],
            [study.network.plain(), study.missing.plain()],
        ]
    )


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps([__version__, facts]).encode()).hexdigest()
