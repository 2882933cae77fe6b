"""How much of each change rests on the analyst's choices, and whether equally good runs differ as much."""

import dataclasses
from typing import Any

import numpy as np
import xarray as xr

from infocore.analyses.origins import PAIR
from infocore.analyses.results import described
from infocore.analyses.scope import DEFAULT_LAGS, Link, Scope
from infocore.analyses.transfers import Transfer, map_transfers
from infocore.errors import InputError
from infocore.information.binned import Binned, Discrete
from infocore.information.continuous import DETERMINISTIC
from infocore.information.gaussian import Gaussian
from infocore.information.ksg import KSG
from infocore.kernels import Floats
from infocore.settings.network import NetworkSettings
from infocore.study import Study
from infocore.work import checkpoint

ALTERNATIVE = "alternative"
"""Other runs whose names start with this are equally good runs of the unchanged model."""
_BLOCKS_PER_RECORD = (60, 24, 8)


def sensitivity(study: Study, settings: NetworkSettings | None = None) -> xr.Dataset:
    """Each link's change under other bins, estimators, lags and block lengths, over (source, target).

    `changes`, `lows` and `highs` are also over `choice`; the last two are NaN where a choice is not about the
    interval. `least` and `most` are the range of the change. `robust` marks the links whose change keeps its
    sign under every choice, and whose interval leaves out zero at every block length. `spread` is the furthest
    that an equally good run lies from before, and `beyond_spread` marks the changes that are larger.
    """
    scope = Scope(study, settings)
    if not set(PAIR) <= set(scope.runs):
        raise InputError("There is no change to examine. Give both runs, before and after.")
    base = map_transfers(
        scope, lambda transfer: (transfer.lag if transfer.lags else None, _change(transfer, None, True))
    )
    lags = {link: lag for link, (lag, _) in zip(scope.links, base, strict=True)}
    tables = {"as set": [change for _, change in base]}
    tables["next best lag"] = map_transfers(scope, _at_next_lag)
    choices = _choices(scope)
    for index, (name, choice) in enumerate(choices.items()):
        checkpoint("Trying other choices", index / len(choices))
        tables[name] = _changes_under(scope, choice, lags)

    changes, lows, highs = np.moveaxis(np.array(list(tables.values())), 2, 0)
    least, most = np.fmin.reduce(changes), np.fmax.reduce(changes)
    robust = ((least > 0) & (np.fmin.reduce(lows) > 0)) | ((most < 0) & (np.fmax.reduce(highs) < 0))
    spread = _spread(scope, lags)
    columns = {"change": changes[0], "least": least, "most": most, "robust": robust, "spread": spread}
    result = scope.over_links({**columns, "beyond_spread": np.abs(changes[0]) > spread})
    for name, table in (("changes", changes), ("lows", lows), ("highs", highs)):
        result[name] = (
            ("choice", "source", "target"),
            [scope.over_links({name: row})[name].values for row in table],
        )
    nats = ("change", "least", "most", "spread", "changes", "lows", "highs")
    return described(result.assign_coords(choice=list(tables)), scope.settings, nats, **scope.facts())


def _choices(scope: Scope) -> dict[str, dict[str, Any]]:
    settings, size = scope.settings, int(scope.steps.sum())
    choices: dict[str, dict[str, Any]] = {}
    if not isinstance(settings.estimator, Discrete):
        own = settings.estimator if isinstance(settings.estimator, Binned) else Binned()
        bins = own.sized(size, 3).bins or Binned().sized(size, 3).bins or 0
        for count in dict.fromkeys([max(round(bins / 1.5), 2), bins, round(bins * 1.5)]):
            choices[f"{count} bins"] = {"estimator": Binned(bins=count)}
        choices |= {"nearest neighbours": {"estimator": KSG()}, "Gaussian": {"estimator": Gaussian()}}
    longest = min(2 * max(settings.lags or DEFAULT_LAGS) + 1, 30)
    choices[f"lags up to {longest}"] = {"lags": range(longest + 1)}
    lengths = (max(size // count, 1) for count in _BLOCKS_PER_RECORD)
    return choices | {f"blocks of {length} steps": {"block": length} for length in lengths}


def _changes_under(scope: Scope, choice: dict[str, Any], lags: dict[Link, int | None]) -> list[tuple[float, ...]]:
    """Only one thing varies: unless the choice is of lags, each link keeps its lag."""
    other = Scope(scope.study, dataclasses.replace(scope.settings, **choice))

    def change(transfer: Transfer) -> tuple[float, ...]:
        return _change(transfer, None if "lags" in choice else lags[transfer.link], "block" in choice)

    return map_transfers(other, change)


def _change(transfer: Transfer, lag: int | None, with_interval: bool) -> tuple[float, ...]:
    if not transfer.lags or not set(PAIR) <= set(transfer.runs):
        return np.nan, np.nan, np.nan
    lag = transfer.lag if lag is None else lag
    if transfer.caveat(lag) == DETERMINISTIC:
        return np.nan, np.nan, np.nan
    if not with_interval:
        return transfer.value("after", lag) - transfer.value("before", lag), np.nan, np.nan
    change = transfer.estimate("after", lag) - transfer.estimate("before", lag)
    return change.value, *change.interval()


def _at_next_lag(transfer: Transfer) -> tuple[float, ...]:
    """The change at the runner-up lag, if that has half the information. One with less is no choice."""
    if len(transfer.lags) < 2:
        return np.nan, np.nan, np.nan
    second, best = sorted(transfer.lags, key=transfer.strength)[-2:]
    return (
        _change(transfer, second, False) if 2 * transfer.strength(second) >= transfer.strength(best) else (np.nan,) * 3
    )


def _spread(scope: Scope, lags: dict[Link, int | None]) -> Floats:
    others = [name for name in scope.study.runs if name.startswith(ALTERNATIVE)]
    if not others:
        return np.full(len(lags), np.nan)
    among = Scope(scope.study, scope.settings, runs=["before", *others])

    def furthest(transfer: Transfer) -> float:
        lag = lags.get(transfer.link)
        if lag is None or lag not in transfer.lags or transfer.runs[0] != "before":
            return np.nan
        first, *rest = (transfer.value(run, lag) for run in transfer.runs)
        return max((abs(value - first) for value in rest), default=np.nan)

    found = dict(zip(among.links, map_transfers(among, furthest), strict=True))
    return np.array([found.get(link, np.nan) for link in scope.links])
