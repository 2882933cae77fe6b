"""A small run with known values, and the means to save it in many ways."""

import numpy as np
import pandas as pd

import infocore as ic


def table(steps=60, step="D", start="2001-01-20", seed=0):
    rng = np.random.default_rng(seed)
    rain = (rng.gamma(0.5, 8, steps) * (rng.random(steps) < 0.6)).round(2)
    flow = (np.convolve(rain, 0.7 ** np.arange(12))[:steps] + rng.random(steps)).round(3)
    temp = rng.normal(2, 9, steps).round(1)
    index = pd.date_range(start, periods=steps, freq=step, name="date")
    return pd.DataFrame({"rain": rain, "flow": flow, "temp": temp}, index)


def saved(folder, text, name="run.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def read(folder, text, **options):
    return ic.read_run(saved(folder, text), **options)


def assert_same(run, truth):
    assert list(run.data_vars) == list(truth.columns)
    assert list(run.indexes["time"]) == list(truth.index)
    for name in truth:
        assert run[name].dtype == np.float64
        np.testing.assert_allclose(run[name], truth[name], rtol=1e-12)
