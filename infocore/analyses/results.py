"""What every result says about itself."""

import json
from typing import Any

import xarray as xr

from infocore.analyses.display import show_results_as_tables
from infocore.settings.base import Settings
from infocore.version import __version__


def described(result: xr.Dataset, settings: Settings, nats: tuple[str, ...], **facts: Any) -> xr.Dataset:
    """`result` with its settings, the version, further `facts`, and units on the variables in `nats`."""
    show_results_as_tables()
    for name in nats:
        result[name].attrs["units"] = "nats"
    result.attrs.update(settings=json.dumps(settings.plain()), infocore_version=__version__, **facts)
    return result
