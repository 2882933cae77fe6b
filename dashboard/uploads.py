"""One tab's uploaded files, in a private folder that goes when nothing holds them any more."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path, PureWindowsPath

from infocore.errors import InputError
from infocore.io.files import recipe_from_files
from infocore.io.recipe import Recipe
from infocore.io.study_file import uploaded_recipe
from infocore.io.workspace import ENDING
from infocore.runs.options import Source
from infocore.study.core import MAIN_RUNS

MOST_BYTES = 1_000_000_000
MOST_FILES = 50
TOO_LARGE = (
    f"Uploads are limited to {MOST_BYTES // 10**6:,} MB and {MOST_FILES} files together. "
    "Open larger files with infocore serve BEFORE AFTER, which reads them in place."
)
_HINTS = {
    "observed": r"obs|gauge|gage|measured",
    "before": r"before|prior|base|old|control",
    "after": r"after|posterior|new",
}


class Uploads:
    """`files` maps the names that the user knows to our copies. The browser never chooses a path."""

    def __init__(self) -> None:
        self.files: dict[str, Path] = {}
        self._made = 0

    @cached_property
    def _folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="infocore-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def write(self, name: str, content: bytes, first: bool) -> None:
        """Add a piece to a file. The `first` piece begins it anew."""
        name = PureWindowsPath(name).name
        if first and name in self.files:
            self.files.pop(name).unlink()
        stored = sum(path.stat().st_size for path in self.files.values())
        if stored + len(content) > MOST_BYTES or len(self.files) + first > MOST_FILES:
            if name in self.files:
                self.files.pop(name).unlink()
            raise InputError(TOO_LARGE)
        if first:
            ending = "".join(re.findall(r"(?:\.[A-Za-z0-9]{1,8}){1,2}$", name))
            self._made += 1
            self.files[name] = self._folder / f"{self._made}{ending}"
        if name in self.files:
            with self.files[name].open("ab") as file:
                file.write(content)

    @property
    def study_file(self) -> str | None:
        return next((name for name in reversed(self.files) if name.lower().endswith(".toml")), None)

    @property
    def workspace(self) -> str | None:
        """The latest file, if it is a workspace, which needs no other."""
        return next((name for name in list(self.files)[-1:] if name.lower().endswith(ENDING)), None)

    def likely_runs(self, settled: Mapping[str, str]) -> dict[str, str]:
        """A file for each run: those `settled`, then by what a name says, then in order."""
        runs = dict(settled)
        for hints in (_HINTS, dict.fromkeys(MAIN_RUNS, "")):
            for run, hint in hints.items():
                free = (name for name in self.files if name not in runs.values())
                if run not in runs and (name := next((n for n in free if re.search(hint, n.lower())), None)):
                    runs[run] = name
        return runs

    def recipe(self, runs: Mapping[str, str]) -> Recipe:
        """The uploaded study file's recipe, or else that of the file chosen for each of the `runs`."""
        if self.study_file:
            return uploaded_recipe(self.study_file, self.files)
        sources = (Source(self.files[runs[run]], name=runs[run]) if run in runs else None for run in MAIN_RUNS)
        before, after, observed = sources
        return recipe_from_files(before, after, observed)
