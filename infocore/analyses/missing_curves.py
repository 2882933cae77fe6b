"""Missing information against what the benchmark is given, and in each part of the record.

Every curve has missing, low, high, improvable, captured, benchmark and samples over (run, its own dimension).
A point with too few steps is NaN.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
import xarray as xr

from infocore import timeaxis
from infocore.analyses.missing_case import LEAST_SCORED, Case, out_of_sample
from infocore.analyses.missing_scores import NATS, can_score, captured, scores, stacked, steps_by_run
from infocore.analyses.results import described
from infocore.errors import InputError
from infocore.kernels import Flags, Floats
from infocore.settings.missing import MissingSettings
from infocore.study import Study

SEASONS = ("DJF", "MAM", "JJA", "SON")
CLASSES = 5
MOST_WINDOWS = 40


def training_curve(
    study: Study,
    variable: str | None = None,
    settings: MissingSettings | None = None,
    *,
    sizes: Iterable[int] | None = None,
) -> xr.Dataset:
    """Against `size`, the number of steps that the benchmark is trained on, which ends at all there are.

    `in_sample` and `out_of_sample` are what the first run's benchmark captures on steps that it was and was
    not trained on, each with `_low` and `_high`. They meet where the benchmark has data enough.
    """
    case = Case(study, variable, settings)
    case.require(case.steps)
    whole = case.fits()
    first = next(iter(whole))
    full = whole[first].size
    wanted = (int(float(f"{full / 2**power:.2g}")) for power in range(1, 6)) if sizes is None else sizes
    smaller = sorted({size for size in wanted if LEAST_SCORED <= size < full})
    fits = [*(case.fits(size=size) for size in smaller), whole]
    curve = stacked(case, "size", [*smaller, full], [scores(case, out_of_sample(fit)) for fit in fits])
    steps = steps_by_run(case, out_of_sample(whole))[first]
    added = []
    for name in ("in_sample", "out_of_sample"):
        bands = np.transpose([_band(case, getattr(fit[first], name), steps) for fit in fits])
        for key, values in zip((name, f"{name}_low", f"{name}_high"), bands, strict=True):
            curve[key] = "size", values
            added.append(key)
    return _finished(case, curve, "size", "Training steps", added)


def memory_curve(study: Study, variable: str | None = None, settings: MissingSettings | None = None) -> xr.Dataset:
    """Against `memory`, the number of steps back that the benchmark sees. `duration` is that in words."""
    case = Case(study, variable, settings)
    memories = sorted({0, *(case.memory // 4**power for power in range(6))})
    columns = [scores(case, out_of_sample(case.fits(memory=memory))) for memory in memories]
    step = timeaxis.step_seconds(study.time)
    durations = [timeaxis.duration(memory, step) for memory in memories]
    curve = stacked(case, "memory", memories, columns).assign_coords(duration=("memory", durations))
    return _finished(case, curve, "memory", "Memory of the forcings")


def forcing_curve(study: Study, variable: str | None = None, settings: MissingSettings | None = None) -> xr.Dataset:
    """Against `left_out`, the forcing that the benchmark is denied; "" is none, and `label` names each.

    `loss`, from `loss_low` to `loss_high`, is the information that only that forcing gives the benchmark.
    """
    case = Case(study, variable, settings)
    whole = out_of_sample(case.fits())
    forcings = [case.forcings(run).keys() for run in whole]
    names = ["", *(name for name in study.forcings if all(name in used for used in forcings))]
    if len(names) < 3:
        raise InputError("Leaving a forcing out needs a benchmark on two forcings or more. Name another.")
    steps, columns = steps_by_run(case, whole), []
    for name in names:
        benchmarks = out_of_sample(case.fits(without=name or None))
        columns.append(scores(case, benchmarks))
        for run, score in columns[-1].items():
            score["loss"], score["loss_low"], score["loss_high"] = _band(case, whole[run], steps[run], benchmarks[run])
    labels = [study.variables[name].label if name else "None" for name in names]
    curve = stacked(case, "left_out", names, columns).assign_coords(label=("left_out", labels))
    return _finished(case, curve, "left_out", "Forcing left out", ("loss", "loss_low", "loss_high"))


def time_curve(study: Study, variable: str | None = None, settings: MissingSettings | None = None) -> xr.Dataset:
    """In overlapping windows, against `time`, their middle. `period` is each window as a setting."""
    case = Case(study, variable, settings)
    spans = windows(case)
    curve = _in_parts(case, "time", [(start + end) // 2 for start, end in spans], (inside(case, s) for s in spans))
    return _finished(case, dated(case, curve, spans), "time", "Time")


def season_curve(study: Study, variable: str | None = None, settings: MissingSettings | None = None) -> xr.Dataset:
    """Against `season`, whose names are those that the setting takes."""
    case = Case(study, variable, settings)
    curve = _in_parts(case, "season", SEASONS, [timeaxis.in_season(study.time, season) for season in SEASONS])
    return _finished(case, curve, "season", "Season")


def quantile_curve(study: Study, variable: str | None = None, settings: MissingSettings | None = None) -> xr.Dataset:
    """Within classes of the observed value, against `percentile`, their middle.

    `lower` and `upper` bound each class, and `label` gives its percentiles. Equal values share a class.
    """
    case = Case(study, variable, settings)
    case.require(case.steps)
    values = case.observed[case.steps]
    count = int(np.clip(values.size // (2 * LEAST_SCORED), 1, CLASSES))
    tops = np.unique(np.quantile(values, np.arange(1, count + 1) / count, method="inverted_cdf"))
    classes = np.searchsorted(tops, case.observed)
    edges = np.array([0, *(100 * np.mean(values <= top) for top in tops)])
    middles = list((edges[:-1] + edges[1:]) / 2)
    curve = _in_parts(case, "percentile", middles, (classes == index for index in range(tops.size)))
    curve = curve.assign_coords(
        lower=("percentile", [values.min(), *tops[:-1]]),
        upper=("percentile", tops),
        label=("percentile", [f"{low:.0f}–{high:.0f}%" for low, high in pairwise(edges)]),
    )
    return _finished(case, curve, "percentile", f"Percentile of observed {case.label}")


CURVES: dict[str, Callable[..., xr.Dataset]] = {
    "training": training_curve,
    "memory": memory_curve,
    "time": time_curve,
    "season": season_curve,
    "quantile": quantile_curve,
    "forcing": forcing_curve,
}


def possible_curves(study: Study, variable: str | None, settings: MissingSettings) -> list[xr.Dataset]:
    """Those of the `CURVES` that the study allows. A record without dates has no seasons, for one."""
    curves = []
    for curve in CURVES.values():
        with suppress(InputError):
            curves.append(curve(study, variable, settings))
    return curves


def windows(case: Case) -> list[tuple[int, int]]:
    """The first and last step of windows that cover the scored steps.

    A window is a year where the record has three, so that the seasons do not show; else a quarter of it.
    """
    case.require(case.steps)
    steps = np.flatnonzero(case.steps)
    span = int(steps[-1] - steps[0] + 1)
    year = timeaxis.cycles(case.study.time).year or np.inf
    width = max(year if span >= 3 * year else span / 4, 1.5 * LEAST_SCORED * span / steps.size, span / MOST_WINDOWS)
    width = min(round(width), span)
    count = min(4 * (span - width) // width + 1, MOST_WINDOWS)
    return [(start, start + width - 1) for start in np.linspace(steps[0], steps[-1] + 1 - width, count).astype(int)]


def inside(case: Case, span: tuple[int, int]) -> Flags:
    flags = np.zeros(case.steps.size, bool)
    flags[span[0] : span[1] + 1] = True
    return flags


def dated(case: Case, curve: xr.Dataset, spans: list[tuple[int, int]]) -> xr.Dataset:
    """`curve` with the steps along its `time` turned into times, and with each window's period."""
    time = case.study.time
    periods = [period_between(time, *span) for span in spans]
    return curve.assign_coords(time=time.values[curve["time"].values], period=("time", periods))


def period_between(time: xr.DataArray, first: int, last: int) -> str:
    """The `period` setting that holds just the steps from `first` to `last`."""
    index = time.to_index()
    period = f"{index[first]}:{index[last]}"
    return period.replace(" 00:00:00", "") if (timeaxis.cycles(time).day or 1) <= 1 else period


def _in_parts(case: Case, dimension: str, labels: Sequence[Any], parts: Iterable[Flags]) -> xr.Dataset:
    case.require(case.steps)
    benchmarks = case.benchmarks()
    return stacked(case, dimension, labels, [scores(case, benchmarks, part) for part in parts])


def _band(case: Case, predicted: Floats, steps: Flags, less: Floats | None = None) -> tuple[float, float, float]:
    """What `predicted` captures, beyond what `less` does, with its interval."""
    steps = steps & np.isfinite(predicted)
    if not can_score(case, steps):
        return np.nan, np.nan, np.nan
    estimate = captured(case, predicted, steps)
    if less is not None:
        estimate -= captured(case, less, steps)
    return estimate.value, *estimate.interval(1 - case.settings.alpha)


def _finished(case: Case, curve: xr.Dataset, dimension: str, title: str, nats: Iterable[str] = ()) -> xr.Dataset:
    curve[dimension].attrs["long_name"] = title
    facts = {"variable": case.variable, "label": case.label, "scored": case.scored, "dimension": dimension}
    return described(curve, case.settings, (*NATS, *nats), **facts)
