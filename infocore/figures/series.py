"""Series of any length, thinned to what a plot can show without losing a peak. The page and the figure share this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from infocore import timeaxis
from infocore.analyses.series import series_of
from infocore.errors import InputError
from infocore.figures.palette import RUN_COLOURS
from infocore.figures.style import fitted, inches, new_figure, styled, top_legend
from infocore.figures.ticks import time_ticks, time_title
from infocore.kernels import Flags, Floats
from infocore.settings.base import Settings
from infocore.study import Study

# The width and the opacity of each run, from back to front. A dash could miss a peak, so width tells them apart.
LOOKS = {"observed": (3.2, 0.55), "before": (1.9, 0.85), "after": (1.05, 1.0)}
_MEANS = 100  # of an averaged track, in the span that is drawn


class Track(NamedTuple):
    """One plot of a stack, with a series for each run."""

    title: str
    units: str
    values: Mapping[str, Floats]
    averaged: bool = False

    def thinned(self, run: str, first: int, last: int, stretches: int) -> tuple[Floats, Floats]:
        """The places and the values of a run's points from step `first` to step `last`."""
        values = self.values[run][first : last + 1]
        places, kept = means(values, _MEANS) if self.averaged else peaks(values, stretches)
        return places + first, kept


@dataclass(frozen=True, eq=False)
class Stack:
    """Tracks along one time axis."""

    time: xr.DataArray
    tracks: Sequence[Track]
    analysed: Flags

    @property
    def runs(self) -> list[str]:
        return [run for run in RUN_COLOURS if any(run in track.values for track in self.tracks)]

    def ends(self, span: str | None) -> tuple[int, int]:
        """The first and the last step of a period, or of all that was analysed if it holds fewer than two."""
        try:
            inside = timeaxis.in_period(self.time, span) if span else self.analysed
        except InputError:
            inside = self.analysed
        inside = inside if np.count_nonzero(inside) > 1 else self.analysed
        return int(inside.argmax()), inside.size - 1 - int(inside[::-1].argmax())


def variable_stack(study: Study, names: Sequence[str], settings: Settings) -> Stack:
    tracks = [Track(study.variables[name].label, study.variables[name].units, series_of(study, name)) for name in names]
    return Stack(study.time, tracks, settings.steps(study.runs.values()))


def local_stack(local: xr.Dataset) -> Stack:
    """The result of `local_transfer`: the target's series, each step's share, and their means."""
    series, shares = (dict(zip(local["run"].values, local[name].values, strict=True)) for name in ("series", "local"))
    tracks = (
        Track(local["series"].attrs["long_name"], local["series"].attrs["units"], series),
        Track("Local transfer entropy of each step", "nats", shares),
        Track("Its mean over each hundredth of the span", "nats", shares, averaged=True),
    )
    return Stack(local["time"], tracks, ~np.isnan(local["local"].values).all(0))


def _in_rows(values: Floats, count: int) -> Floats:
    """`values` in at most `count` rows of one length, with NaN to fill the last."""
    length = max(-(-values.size // count), 1)
    return np.append(values, np.full(-values.size % length, np.nan)).reshape(-1, length)


def peaks(values: Floats, stretches: int) -> tuple[Floats, Floats]:
    """The lowest and the highest step of each stretch, in their order. A stretch of gaps stays a gap."""
    if values.size <= 2 * stretches:
        return np.arange(values.size, dtype=float), values
    rows = _in_rows(values, stretches)
    extremes = [(rows == pick.reduce(rows, axis=1)[:, None]).argmax(1) for pick in (np.fmin, np.fmax)]
    steps = np.unique(np.add(extremes, np.arange(len(rows)) * rows.shape[1]))
    return steps.astype(float), values[steps]


def means(values: Floats, stretches: int) -> tuple[Floats, Floats]:
    """The middle and the mean of each stretch."""
    rows = _in_rows(values, stretches)
    starts, counts = np.arange(len(rows)) * rows.shape[1], np.count_nonzero(~np.isnan(rows), axis=1)
    middles = (starts + np.minimum(starts + rows.shape[1], values.size) - 1) / 2
    return middles, np.nansum(rows, axis=1) / np.where(counts, counts, np.nan)


def lone(values: Floats) -> Floats:
    """The values between two gaps, which no line would show."""
    gaps = np.r_[True, np.isnan(values), True]
    return np.where(gaps[:-2] & gaps[2:], values, np.nan)


@styled()
def stack_figure(stack: Stack, span: str | None, run_labels: Mapping[str, str], width: str = "double") -> Figure:
    first, last = stack.ends(span)
    figure = new_figure(width, (0.7 + 1.15 * len(stack.tracks)) / inches(width))
    panels = figure.subplots(len(stack.tracks), sharex=True, squeeze=False)[:, 0]
    lines = {}
    for axes, track in zip(panels, stack.tracks, strict=True):
        for run in (run for run in LOOKS if run in track.values):
            x, y = track.thinned(run, first, last, round(200 * inches(width)))
            look: dict[str, Any] = {"color": RUN_COLOURS[run], "alpha": LOOKS[run][1]}
            (lines[run],) = axes.plot(x, y, lw=0.5 * LOOKS[run][0], **look)
            axes.plot(x, lone(y), "o", ms=0.9 + 0.5 * LOOKS[run][0], mew=0, **look)
        axes.set(title=fitted(track.title, width), ylabel=fitted(track.units or "Value", 18))
    ticks = time_ticks(stack.time, first, last, round(13 * inches(width)))
    panels[-1].set_xticks(list(ticks), list(ticks.values()))
    panels[-1].set(xlim=(first, last), xlabel=time_title(stack.time))
    figure.align_ylabels()
    top_legend(figure, {run_labels[run]: lines[run] for run in stack.runs})
    return figure
