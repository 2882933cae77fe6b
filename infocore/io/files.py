"""A study of loose files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from infocore.io.recipe import Recipe
from infocore.runs.options import ReadOptions, Source
from infocore.study.core import MAIN_RUNS

File = str | os.PathLike[str] | Source


def recipe_from_files(
    before: File | None,
    after: File | None = None,
    observed: File | None = None,
    forcings: Sequence[str] | None = None,
    **options: Any,
) -> Recipe:
    """The recipe of these files. The reading `options` apply to each, wherever it has what they name."""
    runs = {}
    for name, file in zip(MAIN_RUNS, (before, after, observed), strict=True):
        if file is not None:
            source = file if isinstance(file, Source) else Source(Path(file), ReadOptions())
            runs[name] = Source(source.path, source.options.updated(options), source.name)
    return Recipe(runs=runs, forcings=forcings, title=" and ".join(source.shown for source in runs.values()))
