"""When a link carries its information: by season, window, regime and time scale, and step by step."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import chdtrc, ndtri, stdtr

from infocore.analyses.comparison import compare
from infocore.analyses.curves import of_link
from infocore.analyses.parts import split
from infocore.analyses.results import described
from infocore.analyses.scope import Link, Scope
from infocore.analyses.transfers import Transfer, map_transfers
from infocore.information.resampling import Estimate
from infocore.settings.network import NetworkSettings
from infocore.study import Study
from infocore.work import checkpoint, map_parallel


def networks_by(study: Study, by: str, settings: NetworkSettings | None = None) -> xr.Dataset:
    """`compare_networks` for each `part` of the record, over (part, source, target).

    `by` is "season", "window" (or "window:STEPS"), "regime:VARIABLE" (its lower half, its top tenth and what
    lies between) or "step" (ever coarser time steps). All parts use the same number of bins.
    """
    whole = Scope(study, settings)
    scopes = split(whole, by, None)
    results = []
    for index, scope in enumerate(scopes.values()):
        checkpoint(f"Networks by {by}", index / len(scopes))
        result = compare(scope).drop_vars(["label", "role"])
        blanks = {name: {"b": False, "U": ""}.get(each.dtype.kind, np.nan) for name, each in result.data_vars.items()}
        results.append(result.reindex(source=whole.variables, target=whole.variables, fill_value=blanks))
    joined = xr.concat(results, pd.Index(list(scopes), name="part", dtype=object))
    return described(joined.assign_coords(whole.coordinates("source")), whole.settings, (), by=by, **whole.facts())


def link_by(study: Study, source: str, target: str, by: str, settings: NetworkSettings | None = None) -> xr.Dataset:
    """One link's `information`, `low` and `high` over (run, part). `by` is as for `networks_by`.

    `steady_p` tests, for each run, that the link is the same in all parts that do not overlap: with windows,
    that it is stationary.
    """
    link = Link(source, target)
    whole = Scope(study, settings, only=link)
    runs = of_link(whole, lambda transfer: transfer.runs)
    scopes = split(whole, by, link)
    found = map_parallel(lambda scope: map_transfers(scope, _estimates)[0], scopes.values(), f"The link by {by}")
    estimates = [[each.get(run) for each, _, _ in found] for run in runs]
    table = np.array([[(each.value, *each.interval()) if each else [np.nan] * 3 for each in row] for row in estimates])
    apart = _apart(list(scopes.values())) if by != "step" else []
    result = xr.Dataset(
        {
            **{name: (("run", "part"), table[..., index]) for index, name in enumerate(("information", "low", "high"))},
            "lag": ("part", [lag for _, lag, _ in found]),
            "samples": ("part", [samples for _, _, samples in found]),
            "steady_p": ("run", [_steady_p([row[index] for index in apart]) for row in estimates]),
        },
        {"run": runs, "part": list(scopes)},
    )
    facts = {"by": by, "source": source, "target": target, **whole.facts()}
    return described(result, whole.settings, ("information", "low", "high"), **facts)


def local_transfer(study: Study, source: str, target: str, settings: NetworkSettings | None = None) -> xr.Dataset:
    """A link's `local` transfer entropy over (run, time), beside the target's `series`. Its mean is the link's."""
    scope = Scope(study, settings, only=Link(source, target))

    def along_time(transfer: Transfer) -> xr.Dataset:
        local = np.full((len(transfer.runs), scope.time.size), np.nan)
        local[:, transfer.frame.rows[transfer.lag]] = [transfer.local(run, transfer.lag) for run in transfer.runs]
        variable = study.variables[target]
        series = [scope.values[run][target] for run in transfer.runs]
        return xr.Dataset(
            {
                "local": (("run", "time"), local),
                "series": (("run", "time"), series, {"long_name": variable.label, "units": variable.units}),
            },
            {"run": transfer.runs, "time": scope.time},
            {"lag": transfer.lag},
        )

    return described(
        of_link(scope, along_time), scope.settings, ("local",), source=source, target=target, **scope.facts()
    )


def _estimates(transfer: Transfer) -> tuple[dict[str, Estimate], float, int]:
    if not transfer.lags:
        return {}, np.nan, transfer.frame.most_samples
    return (
        {run: transfer.estimate(run, transfer.lag) for run in transfer.runs},
        transfer.lag,
        transfer.samples,
    )


def _apart(scopes: list[Scope]) -> list[int]:
    """As many of the parts as share no step."""
    taken, chosen = np.zeros_like(scopes[0].steps), []
    for index, scope in enumerate(scopes):
        if not (taken & scope.steps).any():
            taken |= scope.steps
            chosen.append(index)
    return chosen


def _steady_p(estimates: list[Estimate | None]) -> float:
    """Cochran's test that the estimates share one value, allowing for their errors being estimates too."""
    known = [each for each in estimates if each and each.error > 0]
    if len(known) < 2:
        return np.nan
    values, errors, freedom = np.transpose([(each.value, each.error, each.left_out.size - 1) for each in known])
    scores = np.abs(values - np.average(values, weights=errors**-2)) / errors
    return float(chdtrc(len(known) - 1, np.sum(ndtri(stdtr(freedom, -scores)) ** 2)))
