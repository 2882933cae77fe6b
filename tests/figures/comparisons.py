"""Comparisons with chosen links and random values, shaped as `compare_networks` gives them."""

import json

import numpy as np
import xarray as xr


def comparison_of(names, links=None, forcings=(), seed=0):
    random = np.random.default_rng(seed)
    pairs = [(source, target) for source in names for target in names]
    chosen = [s != t and t not in forcings and (links is None or (s, t) in links) for s, t in pairs]
    analysed = np.reshape(chosen, (len(names), len(names)))
    before, after = np.where(analysed, random.exponential(0.15, (2, *analysed.shape)), np.nan)
    change, absent = after - before, np.full(analysed.shape, np.nan)
    values = {
        "analysed": analysed,
        "before": before,
        "after": after,
        "observed": absent,
        "before_q": np.exp(-60 * before),
        "after_q": np.exp(-60 * after),
        "observed_q": absent,
        "significant": np.fmax(before, after) > 0.05,
        "lag": np.where(analysed, 1.0, np.nan),
        "samples": np.where(analysed, 1000.0, np.nan),
        "change": change,
        "low": change - 0.06,
        "high": change + 0.06,
        "changed": np.abs(change) > 0.06,
        "verdict": np.full(analysed.shape, ""),
        "unresolved": np.full(analysed.shape, ""),
    }
    roles = ["forcing" if name in forcings else ("store", "flux")[i % 2] for i, name in enumerate(names)]
    return xr.Dataset(
        {name: (("source", "target"), value) for name, value in values.items()},
        {"source": names, "target": names, "label": ("source", names), "role": ("source", roles)},
        {"settings": json.dumps({"alpha": 0.05}), "step_seconds": 86400.0, "notes": ""},
    )
