"""How two sources share what they tell about one target."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from infocore.analyses.curves import of_link
from infocore.analyses.frames import delayed, future_of
from infocore.analyses.results import described
from infocore.analyses.scope import LEAST_SAMPLES, Link, Scope
from infocore.errors import InputError
from infocore.information.resampling import Estimate, information_estimate, time_blocks
from infocore.settings.network import NetworkSettings
from infocore.study import Study

PARTS = ("redundant", "unique_first", "unique_second", "synergistic", "total")


def decompose(study: Study, sources: Sequence[str], target: str, settings: NetworkSettings | None = None) -> xr.Dataset:
    """The transfer from two `sources` together, split into parts: `information`, `low`, `high` over (run, part).

    The redundant part is the smaller of their two transfers, so the weaker source has no unique part. The
    synergistic part is what only both together tell. Each source is taken at its link's lag.
    """
    if isinstance(sources, str) or len({*sources, target}) != 3 or len(sources) != 2:
        raise InputError("Give two different sources and a third variable as the target.")
    scopes = [Scope(study, settings, only=Link(source, target)) for source in sources]
    lags, held = zip(*(of_link(scope, lambda each: (each.lag, each.runs)) for scope in scopes), strict=True)
    scope, runs = scopes[0], [run for run in held[0] if run in held[1]]
    terms = [
        *zip(sources, lags, strict=True),
        *((target, lag) for lag in range(1, scope.settings.history + 1)),
    ]
    tables = [
        np.column_stack(
            [
                future_of(scope, run, target),
                *(delayed(scope.series(run, name), lag, np.nan) for name, lag in terms),
            ]
        )
        for run in runs
    ]
    rows = np.flatnonzero(scope.steps & ~np.isnan(tables).any(axis=(0, 2))) if runs else np.zeros(0, int)
    if rows.size < LEAST_SAMPLES:
        raise InputError(f"Only {rows.size} steps have all three variables, and it takes {LEAST_SAMPLES}.")
    estimator = scope.settings.estimator.sized(rows.size, 1 + len(terms))
    blocks = time_blocks(rows, scope.cycles.year, scope.settings.block)

    def parts(table: np.ndarray) -> list[Estimate]:
        first, second, both = (
            information_estimate(table[:, columns], table[:, 0], table[:, 3:], blocks=blocks, estimator=estimator)
            for columns in ([1], [2], [1, 2])
        )
        weaker, stronger = sorted((first, second), key=lambda each: each.value)
        return [weaker, first - weaker, second - weaker, both - stronger, both]

    values = np.array([[(part.value, *part.interval()) for part in parts(table[rows])] for table in tables])
    names = ("information", "low", "high")
    result = xr.Dataset(
        {name: (("run", "part"), values[..., index]) for index, name in enumerate(names)},
        {"run": runs, "part": list(PARTS)},
    )
    facts = {
        "first": sources[0],
        "second": sources[1],
        "target": target,
        "lags": list(lags),
        "samples": rows.size,
    }
    return described(result, scope.settings, names, **facts, **scope.facts())
