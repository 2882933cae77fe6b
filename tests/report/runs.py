"""Small runs with a planted change: afterwards, the soil no longer feeds the flow."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

NAMES = ("rain", "soil", "flow")
AWKWARD = ("<img src=x onerror=alert(1)>", "$$x$$", "=1+1", "Débit (m³/s)")


def run(gain, steps=900, seed=0, names=NAMES):
    """A chain of variables, each fed by the one before. `gain` scales the last link."""
    noise = np.random.default_rng(seed).normal(size=(len(names), steps))
    series = [noise[0]]
    for place, own in enumerate(noise[1:], start=2):
        weight = gain if place == len(names) else 1.0
        series.append(lfilter([0, weight], [1, -0.3], series[-1]) + 0.4 * own)
    time = pd.date_range("2001-01-01", periods=steps, name="time")
    return pd.DataFrame(dict(zip(names, series, strict=True)), time)


def write_pair(folder, **options):
    paths = folder / "before.csv", folder / "after.csv"
    for path, gain in zip(paths, (1.0, 0.0), strict=True):
        run(gain, **options).to_csv(path)
    return paths
