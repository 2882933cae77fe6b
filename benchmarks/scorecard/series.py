"""Series whose truth is known: independent ones that share a calendar, and coupled pairs."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import xarray as xr
from numpy.random import Generator
from scipy.signal import lfilter

from infocore.kernels import Floats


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


def season(rng: Generator, size: int, period: float = 365.25) -> Floats:
    """A skewed cycle of two harmonics, at nearly the same phase in every series."""
    angle = 2 * np.pi * np.arange(size) / period + rng.uniform(0, 0.5)
    return np.exp(np.sin(angle)) + 0.6 * np.sin(2 * angle + 1) - 1.27


def _sunshine(rng: Generator, size: int) -> Floats:
    """Hourly: zero at night, with longer and brighter days in summer."""
    hours = np.arange(size)
    height = 0.4 * np.sin(2 * np.pi * hours / 8766) - np.cos(2 * np.pi * hours / 24)
    return np.maximum(height, 0) * np.exp(0.3 * red(rng, size, 0.9))


def _warmth(rng: Generator, size: int) -> Floats:
    """Hourly: a daily cycle whose size follows the season, on top of the season."""
    year = season(rng, size, 8766)
    return 2 * year + (1.5 + 0.5 * year) * season(rng, size, 24) + red(rng, size, 0.95)


def _rain(rng: Generator, size: int, dry: Floats | float) -> Floats:
    return np.maximum(red(rng, size, 0.3) - dry, 0) ** 1.5


def _gappy(rng: Generator, size: int) -> Floats:
    """Seasonal, with scattered gaps, long outages, and every midwinter missing."""
    gaps = (rng.random(size) < 0.1) | (red(rng, size, 0.95) > 1.2) | (np.arange(size) % 365.25 < 40)
    return np.where(gaps, np.nan, season(rng, size) + red(rng, size, 0.7))


def _either(rng: Generator, size: int) -> Floats:
    return (_sunshine if rng.random() < 0.5 else _warmth)(rng, size)


DAILY = (1000, 3650, 10_000, 30_000)
NULL_CASES: dict[str, tuple[Callable[[Generator, int], Floats], str, tuple[int, ...]]] = {
    "white": (lambda rng, size: red(rng, size, 0), "D", DAILY),
    "strongly autocorrelated": (lambda rng, size: red(rng, size, 0.98), "D", DAILY),
    "seasonal in level": (lambda rng, size: 2 * season(rng, size) + red(rng, size, 0.6), "D", DAILY),
    "seasonal, with little noise": (
        lambda rng, size: 20 * season(rng, size) + red(rng, size, 0.6),
        "D",
        DAILY,
    ),
    "seasonal in spread": (lambda rng, size: np.exp(season(rng, size)) * red(rng, size, 0.3), "D", DAILY),
    "seasonal in the chance of rain": (
        lambda rng, size: _rain(rng, size, 0.7 - season(rng, size)),
        "D",
        DAILY,
    ),
    "trending": (lambda rng, size: 8 * np.linspace(0, 1, size) ** 2 + red(rng, size, 0.5), "D", DAILY),
    "70% zeros": (lambda rng, size: _rain(rng, size, 0.524), "D", DAILY),
    "gappy": (_gappy, "D", DAILY),
    "diurnal": (_either, "h", (10_000, 20_000, 30_000)),
    "hourly, shorter than a year": (_either, "h", (1000, 3000, 6000)),
}
"""For each kind: how to draw one series, its step, and the lengths of record to try."""


def independent(kind: str, rng: Generator, size: int, count: int) -> xr.Dataset:
    draw, step, _ = NULL_CASES[kind]
    return as_run({f"v{index}": draw(rng, size) for index in range(count)}, step)
