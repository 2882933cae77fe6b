"""One link's transfer entropy against the lag."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import xarray as xr

from infocore.analyses.results import described
from infocore.analyses.scope import Link, Scope
from infocore.analyses.transfers import Transfer, map_transfers, too_few
from infocore.errors import InputError
from infocore.settings.network import NetworkSettings
from infocore.study import Study
from infocore.work import map_parallel

Result = TypeVar("Result")


def lag_curves(study: Study, source: str, target: str, settings: NetworkSettings | None = None) -> xr.Dataset:
    """A link's `information` over (run, lag), with its 95% band and the `threshold` that chance reaches."""
    scope = Scope(study, settings, only=Link(source, target))
    return described(
        of_link(scope, _curves),
        scope.settings,
        ("information", "low", "high", "threshold"),
        source=source,
        target=target,
        **scope.facts(),
    )


def of_link(scope: Scope, function: Callable[[Transfer], Result]) -> Result:
    """`function` of the transfer along the only link of `scope`."""

    def checked(transfer: Transfer) -> Result:
        if not transfer.lags:
            raise InputError(f"{too_few(transfer.frame)} Fill gaps or widen the period.")
        return function(transfer)

    return map_transfers(scope, checked)[0]


def _curves(transfer: Transfer) -> xr.Dataset:
    def point(at: tuple[str, int]) -> tuple[float, ...]:
        estimate = transfer.estimate(*at)
        return estimate.value, *estimate.interval(), transfer.threshold(*at), transfer.frame.rows[at[1]].size

    points = map_parallel(point, [(run, lag) for run in transfer.runs for lag in transfer.lags])
    table = np.reshape(np.transpose(points), (-1, len(transfer.runs), len(transfer.lags)))
    names = ("information", "low", "high", "threshold", "samples")
    return xr.Dataset(
        {name: (("run", "lag"), values) for name, values in zip(names, table, strict=True)},
        {"run": transfer.runs, "lag": transfer.lags},
    )
