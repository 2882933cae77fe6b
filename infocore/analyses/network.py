"""The process network of one run."""

from collections.abc import Iterable
from typing import Any

import xarray as xr

from infocore.analyses.comparison import compare
from infocore.analyses.scope import RUNS, Scope
from infocore.errors import InputError
from infocore.settings.network import NetworkSettings
from infocore.study import Study

_SHARED = (
    "lag",
    "significant",
    "samples",
    "effective_samples",
    "analysed",
    "estimator",
    "caveat",
    "unresolved",
)


def process_network(
    run: Any,
    settings: NetworkSettings | None = None,
    *,
    forcings: Iterable[str] | None = None,
    links: Iterable[tuple[str, str]] | None = None,
) -> xr.Dataset:
    """Transfer entropy along each link of a run, with its test, over (source, target).

    `run` is a Dataset, a DataFrame, or a study of one run. `information` is in nats, at the best `lag`, with
    its bias removed. `q` is `p` under false-discovery control.
    """
    if not isinstance(run, Study):
        run = Study(before=run, forcings=forcings, links=links)
    elif forcings or links is not None:
        raise InputError("A study has its own forcings and links. Give them when you make the study.")
    name, *others = (name for name in RUNS if name in run.runs)
    if others:
        raise InputError(f"This study has several runs. Use compare_networks, or pass one, such as study.{name}.")
    names = {name: "information", f"{name}_p": "p", f"{name}_q": "q"}
    return compare(Scope(run, settings))[[*names, *_SHARED]].rename(names)
