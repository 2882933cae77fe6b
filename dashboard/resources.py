"""The files that come with the page: beside this package in a checkout, inside it in a wheel."""

import tomllib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from infocore.io.study_file import open_study
from infocore.study import Study

_HERE = Path(__file__).parent
_ROOT = _HERE if (_HERE / "assets").is_dir() else _HERE.parent
ASSETS = _ROOT / "assets"
_FIRST_SAMPLE = "leaf_river"


@cache
def sample_names() -> dict[str, str]:
    """The name of each sample's folder, which is also its name in an address, by its title."""
    files = sorted(_ROOT.glob("sample_runs/*/study.toml"), key=lambda f: (f.parent.name != _FIRST_SAMPLE, f))
    return {tomllib.loads(file.read_text("utf-8")).get("title", file.parent.name): file.parent.name for file in files}


@cache
def samples() -> dict[str, Callable[[], Study]]:
    """A way to open each sample, by its title. All tabs share a sample, and so its results."""
    return {title: cache(partial(open_study, _ROOT / "sample_runs" / name)) for title, name in sample_names().items()}
