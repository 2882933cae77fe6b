"""A study: runs on one time axis, with what is known of their variables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import xarray as xr

from infocore.settings.network import NetworkSettings


@dataclass(frozen=True, kw_only=True)
class Variable:
    label: str = ""
    units: str = ""
    role: str | None = None  # "forcing", "store", "flux", or None where nobody has said


class Study:
    def __init__(
        self,
        *,
        before: xr.Dataset | None = None,
        after: xr.Dataset | None = None,
        observed: xr.Dataset | None = None,
        forcings: Iterable[str] = (),
        links: Iterable[tuple[str, str]] | None = None,
        calibration: str | None = None,
        variables: Mapping[str, Variable] | None = None,
        title: str = "",
        description: str = "",
        network: NetworkSettings | None = None,
    ) -> None:
        given = {"before": before, "after": after, "observed": observed}
        runs = {name: run for name, run in given.items() if run is not None}
        self.runs: dict[str, xr.Dataset] = dict(zip(runs, xr.align(*runs.values()), strict=True))
        self.time = next(iter(self.runs.values()))["time"]
        self.forcings = tuple(forcings)
        self.links = None if links is None else tuple(links)
        self.calibration = calibration
        self.title = title
        self.description = description
        self.network = network or NetworkSettings()
        self.variables = {
            str(name): (variables or {}).get(
                str(name), Variable(label=str(name), role="forcing" if name in self.forcings else None)
            )
            for run in self.runs.values()
            for name in run.data_vars
        }
