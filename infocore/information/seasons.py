"""A source's stand-in: the same values and the same weather, without its season, time of day or trend.

Two series that only share a calendar would pass a test against shifts of the source itself. Ranked among the
values near it in the calendar, the source looks alike at all times, so any of its shifts is a fair surrogate.
"""

from typing import NamedTuple

import numpy as np

from infocore.information.estimator import Series
from infocore.information.significance import persistence
from infocore.kernels import Floats, Ints, kernel

_SEASON_DAYS = 15  # Either side of a day of the year.
_LEAST_DAYS = 4  # Fewer than these cannot show a daily cycle.
_MOST_TIMES_OF_DAY = 48
_TREND_CELLS = 30  # Either side of a moment.
_LEAST_TREND_STEPS = 15
_MOST_MEMORY = 0.98


class Window(NamedTuple):
    """Samples are neighbours if they are in one group and their cells, on a ring, are within `reach`."""

    group: Ints
    cell: Ints
    cells: int
    reach: int


class Calendar:
    """The neighbourhoods of the rising `steps` of a record whose `day` and `year` have so many steps."""

    def __init__(self, steps: Ints, day: float | None, year: float | None) -> None:
        length = int(steps[-1] - steps[0]) + 1
        day, year = day or 0.0, year or 0.0
        daily = day >= 2 and length >= _LEAST_DAYS * day
        # Within one year the season is a trend, and a window of a month follows it.
        seasonal = year >= 2 and (daily or length >= min(year, 2 * _SEASON_DAYS * day))
        trend = _trend(steps, year / 2 if seasonal else length / 10)
        season = [_season(steps, day if daily else 1.0, year)] if seasonal else []
        # A steep cycle, such as the light at dawn, shows even within a window. A narrower one takes what is left.
        self._windows = [*season, trend, *(window._replace(reach=window.reach // 2) for window in season)]
        removed = ["time of day"] * daily + ["season"] * (seasonal and length >= year) + ["trend"]
        self.null = f"circular shifts of the source, ranked to remove its {_in_words(removed)}"
        if not year:
            self.null += " (with no dates, a season cannot be told)"
        elif length < year:
            self.null += " (the record is shorter than a year, so its season counts as a trend)"

    def stand_in(self, values: Series, prepared: Series, seed: int) -> Series:
        """The `prepared` values, rearranged into the order of the calendar ranks of `values`."""
        rng = np.random.default_rng([seed, 2])
        order = _rank_order(values, rng)
        for window in self._windows:
            order = np.argsort(neighbour_ranks(order, *window, rng.random(values.size)))
        rearranged = np.empty_like(prepared)
        rearranged[order] = np.sort(prepared)
        return rearranged


def _rank_order(values: Series, rng: np.random.Generator) -> Ints:
    """The samples in rising order, with ties broken by noise that has as much memory as the series.

    Broken by position, they would put the calendar back. So would white noise: sunshine would have memory by
    day and none by night.
    """
    order = np.argsort(values)
    rises = np.diff(values[order]) > 0
    if rises.all():
        return order
    ranks = np.empty(values.size)
    ranks[order] = np.concatenate([[0], np.cumsum(rises)])
    noise = red_noise(rng.standard_normal(values.size), min(max(persistence(ranks), 0.0), _MOST_MEMORY))
    return np.argsort(ranks + noise / (4 * np.abs(noise).max()))


@kernel
def red_noise(shocks: Floats, memory: float) -> Floats:
    noise = shocks.copy()
    for step in range(1, noise.size):
        noise[step] = memory * noise[step - 1] + np.sqrt(1 - memory**2) * shocks[step]
    return noise


def _season(steps: Ints, day: float, year: float) -> Window:
    times = min(round(day), _MOST_TIMES_OF_DAY)
    cells = min(round(year), 365)
    group = ((steps + 0.5) % day * (times / day)).astype(np.int64)
    cell = ((steps - steps[0] + 0.5) % year * (cells / year)).astype(np.int64)
    return Window(group, cell, cells, _SEASON_DAYS * cells // 365)


def _trend(steps: Ints, reach: float) -> Window:
    reach = max(reach, _LEAST_TREND_STEPS)
    width = max(reach / _TREND_CELLS, 1.0)
    cell = ((steps - steps[0]) / width).astype(np.int64)
    cells = round(reach / width)
    # Spare cells keep the record's two ends apart on the ring.
    return Window(np.zeros_like(cell), cell, int(cell[-1]) + 1 + 2 * cells, cells)


def _in_words(things: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(things[:-1]), things[-1]]))


@kernel
def neighbour_ranks(order: Ints, group: Ints, cell: Ints, cells: int, reach: int, noise: Floats) -> Floats:
    """Each sample's rank among its neighbours, spread over 0 to 1 by `noise`. `order` lists them, rising."""
    width = cells + 2 * reach
    seen = np.zeros((group.max() + 1) * width, np.int32)  # With `reach` spare cells at each end of a ring.
    ranks = np.empty(order.size)
    for sample in order:
        ring = group[sample] * width
        ranks[sample] = _on_ring(seen, ring, cell[sample], cells, reach) + noise[sample]
        start = np.uint64(ring + cell[sample])
        for offset in range(np.uint64(2 * reach + 1)):
            seen[start + offset] += 1
    for sample in range(order.size):
        ranks[sample] /= _on_ring(seen, group[sample] * width, cell[sample], cells, reach)
    return ranks


@kernel
def _on_ring(seen: Ints, ring: int, cell: int, cells: int, reach: int) -> int:
    count = seen[ring + reach + cell]
    if cell < reach:
        count += seen[ring + reach + cell + cells]
    if cell >= cells - reach:
        count += seen[ring + reach + cell - cells]
    return count
