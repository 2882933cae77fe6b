"""The files that come with the page."""

import tomllib
from collections.abc import Callable
from functools import cache, partial

from infocore.io.study_file import open_study
from infocore.shipped import SHIPPED
from infocore.study import Study

ASSETS = SHIPPED / "assets"
_FIRST_SAMPLE = "leaf_river"


@cache
def sample_names() -> dict[str, str]:
    """The name of each sample's folder, which is also its name in an address, by its title."""
    files = sorted(SHIPPED.glob("sample_runs/*/study.toml"), key=lambda f: (f.parent.name != _FIRST_SAMPLE, f))
    return {tomllib.loads(file.read_text("utf-8")).get("title", file.parent.name): file.parent.name for file in files}


@cache
def samples() -> dict[str, Callable[[], Study]]:
    """A way to open each sample, by its title. All tabs share a sample, and so its results."""
    return {title: cache(partial(open_study, SHIPPED / "sample_runs" / name)) for title, name in sample_names().items()}
