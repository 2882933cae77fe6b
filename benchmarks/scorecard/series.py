"""Series whose truth is known: independent ones that share a calendar, and coupled pairs."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import xarray as xr
from numpy.random import Generator
from scipy.signal import lfilter

from infocore.kernels import Floats

Draw = Callable[[Generator, int, int], Floats]


def as_run(columns: Mapping[str, Floats], step: str = "D") -> xr.Dataset:
    time = pd.date_range("1950-01-01", periods=len(next(iter(columns.values()))), freq=step)
    return xr.Dataset({name: ("time", values) for name, values in columns.items()}, {"time": time})


def red(rng: Generator, size: int, memory: float) -> Floats:
    """A first-order autoregression of variance 1."""
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal(size + 1000))[1000:]


def coupled(rng: Generator, size: int, gain: float, memory: float = 0.5) -> dict[str, Floats]:
    """x' = m x + noise and y' = m y + gain x + noise, with unit noise."""
    x = lfilter([1], [1, -memory], rng.standard_normal(size + 1000))
    y = lfilter([1], [1, -memory], gain * np.roll(x, 1) + rng.standard_normal(x.size))
    return {"x": x[1000:], "y": y[1000:]}


def season(size: int, index: int, period: float = 365.25) -> Floats:
    """A skewed cycle of two harmonics. Series of each `index` have it at nearly the same phase."""
    angle = 2 * np.pi * np.arange(size) / period + 0.15 * index
    return np.exp(np.sin(angle)) + 0.6 * np.sin(2 * angle + 1) - 1.27


def _seasonal(strength: float) -> Draw:
    return lambda rng, size, index: strength * season(size, index) + red(rng, size, 0.6)


def _spread(rng: Generator, size: int, index: int) -> Floats:
    return np.exp(season(size, index)) * red(rng, size, 0.3)


def _rain(rng: Generator, size: int, dry: Floats | float) -> Floats:
    return np.maximum(red(rng, size, 0.3) - dry, 0) ** 1.5


def _monsoon(rng: Generator, size: int, index: int) -> Floats:
    return _rain(rng, size, 0.7 - season(size, index))


def _trending(rng: Generator, size: int, index: int) -> Floats:
    return 8 * np.linspace(0, 1, size) ** (1 + index % 2) + red(rng, size, 0.5)


def _gappy(rng: Generator, size: int, index: int) -> Floats:
    """Seasonal, with scattered gaps, long outages, and every midwinter missing."""
    gaps = (rng.random(size) < 0.1) | (red(rng, size, 0.95) > 1.2) | (np.arange(size) % 365.25 < 40)
    return np.where(gaps, np.nan, season(size, index) + red(rng, size, 0.7))


def _hourly(rng: Generator, size: int, index: int) -> Floats:
    """By turns sunshine, with longer days in summer, and warmth, whose daily swing follows the season."""
    if index % 2:
        year = season(size, index, 8766)
        return 2 * year + (1.5 + 0.5 * year) * season(size, index, 24) + red(rng, size, 0.95)
    hours = np.arange(size)
    height = 0.4 * np.sin(2 * np.pi * hours / 8766) - np.cos(2 * np.pi * hours / 24)
    return np.maximum(height, 0) * np.exp(0.3 * red(rng, size, 0.9))


DAILY = (1000, 3650, 10_000, 30_000)
NULL_CASES: dict[str, tuple[Draw, str, tuple[int, ...]]] = {
    "white": (lambda rng, size, _: red(rng, size, 0), "D", DAILY),
    "strongly autocorrelated": (lambda rng, size, _: red(rng, size, 0.98), "D", DAILY),
    "seasonal in level": (_seasonal(2), "D", DAILY),
    "seasonal, with little noise": (_seasonal(20), "D", DAILY),
    "seasonal in spread": (_spread, "D", DAILY),
    "seasonal in the chance of rain": (_monsoon, "D", DAILY),
    "trending": (_trending, "D", DAILY),
    "70% zeros": (lambda rng, size, _: _rain(rng, size, 0.524), "D", DAILY),
    "gappy": (_gappy, "D", DAILY),
    "diurnal": (_hourly, "h", (10_000, 20_000, 30_000)),
    "hourly, shorter than a year": (_hourly, "h", (1000, 3000, 6000)),
}
"""For each kind: how to draw one series, its step, and the lengths of record to try."""


def independent(kind: str, rng: Generator, size: int, count: int) -> xr.Dataset:
    draw, step, _ = NULL_CASES[kind]
    return as_run({f"v{index}": draw(rng, size, index) for index in range(count)}, step)
