"""Putting runs in the same units and on one time axis. The finer is aggregated; nothing is interpolated."""

from collections.abc import Mapping

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from infocore import timeaxis
from infocore.errors import InputError, listing
from infocore.runs.stamps import ABSENT, DAY, Integers, Stamps, Step, month_starts, step_of
from infocore.runs.units import conversion, is_depth, is_stated
from infocore.study.roles import sounds_like_water_flux
from infocore.study.variables import Runs, Variable, file_of, names_in


def aligned(runs: Runs, variables: Mapping[str, Variable], notes: list[str]) -> Runs:
    runs = _dated(runs, notes)
    first = next(iter(runs.values())).indexes["time"]
    same_stamps = all(_same_axis(run.indexes["time"], first) for run in runs.values())
    if not same_stamps or len({run.attrs.get("stamp") for run in runs.values()}) > 1:
        runs = _on_one_axis(runs, variables, notes)
    return {name: _converted(runs, name, variables, notes) for name in runs}


def _same_axis(one: xr.CFTimeIndex, other: xr.CFTimeIndex) -> bool:
    return getattr(one, "calendar", None) == getattr(other, "calendar", None) and one.equals(other)


def _dated(runs: Runs, notes: list[str]) -> Runs:
    """Runs that all have dates, or all have step numbers."""
    dated = next((name for name, run in runs.items() if timeaxis.has_dates(run["time"])), None)
    strides = {name: run.attrs["stride"] for name, run in runs.items() if "stride" in run.attrs}
    if dated is None and strides and not np.allclose(list(strides.values()), min(strides.values()), rtol=0.01, atol=0):
        counts = listing(f"{file_of(runs, name)} by {stride:g}" for name, stride in strides.items())
        raise InputError(
            f"The runs have no dates and count time differently: {counts}. Give each its start and step in a "
            "study file."
        )
    result = dict(runs)
    for name, run in runs.items():
        if dated is None or timeaxis.has_dates(run["time"]):
            continue
        if run.sizes["time"] != runs[dated].sizes["time"]:
            raise InputError(
                f"{file_of(runs, name)} has no time column, and its {run.sizes['time']:,} rows do not match "
                f"the {runs[dated].sizes['time']:,} steps of {file_of(runs, dated)}. Name the column with "
                "--time, or date the rows with --start and --step."
            )
        notes.append(f"{name} has no dates, so its rows are matched one by one with those of {dated}.")
        result[name] = run.assign_coords(time=runs[dated]["time"])
    return result


def _on_one_axis(runs: Runs, variables: Mapping[str, Variable], notes: list[str]) -> Runs:
    stamps = {name: Stamps.of(run.indexes["time"]) for name, run in runs.items()}
    steps = {name: step_of(stamps[name]) for name in runs}
    stamps = _at_starts(runs, stamps, steps, notes)
    calendars = {stamp.calendar for stamp in stamps.values()}
    calendar = calendars.pop() if len(calendars) == 1 else "standard"
    if len(calendars) > 1:
        notes.append(f"The calendars ({listing(sorted(map(str, calendars)))}) are matched by date.")
    coarsest = max(runs, key=lambda name: (steps[name].seconds, steps[name].monthly))
    step = steps[coarsest]
    for name in runs:
        _check_divides(runs, name, coarsest, steps, dated=calendar is not None)
    edges = _edges(runs, stamps, coarsest, step, calendar, notes)
    result = {}
    for name, run in runs.items():
        methods = {key: _method(runs, name, key, variables[key]) for key in names_in(run)}
        if steps[name] != step:
            notes.append(_aggregation_note(name, steps[name], step, methods))
        cells, needed = _cells(stamps[name], steps[name], edges, step)
        series = {
            key: (
                "time",
                _aggregated(run[key].values, cells, needed, methods[key]),
                run[key].attrs,
            )
            for key in names_in(run)
        }
        result[name] = xr.Dataset(series, attrs=run.attrs)
    time = edges.take(slice(-1)).index()
    if any(run.sizes["time"] * steps[name].seconds > (time.size + 1) * step.seconds for name, run in runs.items()):
        notes.append(f"Only the period that all runs share is kept: {edges.text(0)} to {edges.text(-2)}.")
    return {name: run.assign_coords(time=time) for name, run in result.items()}


def _at_starts(runs: Runs, stamps: dict[str, Stamps], steps: dict[str, Step], notes: list[str]) -> dict[str, Stamps]:
    """The stamps, with those that mark the end of their step moved to its start if the runs disagree."""
    said = {run.attrs.get("stamp") for run in runs.values()}
    one_step = len(set(steps.values())) == 1
    # Within a day, a stamp of unstated meaning is as often the end as the start, so it is taken as it stands.
    if one_step and (said == {"end"} or ("start" not in said and max(s.seconds for s in steps.values()) < 86_400)):
        return stamps
    moved = dict(stamps)
    for name, run in runs.items():
        own, step = stamps[name], steps[name]
        if run.attrs.get("stamp") == "end" and own.calendar:
            notes.append(f"{name} is stamped at the end of each step, so its times are moved back by {step}.")
            if step.monthly:
                last_months = Stamps(own.ticks - 1, own.calendar).months()[0]
                moved[name] = Stamps.of_months(last_months - step.size + 1, 0, own.calendar)
            else:
                moved[name] = Stamps(own.ticks - step.size, own.calendar)
    return moved


def _check_divides(runs: Runs, name: str, coarsest: str, steps: dict[str, Step], dated: bool) -> None:
    fine, coarse = steps[name], steps[coarsest]
    whole = DAY if coarse.monthly and not fine.monthly else coarse.size
    if whole % fine.size or (fine.monthly and not coarse.monthly) or (not dated and fine != coarse):
        raise InputError(
            f"The steps of {file_of(runs, name)} ({fine}) do not fit a whole number of times into those of "
            f"{file_of(runs, coarsest)} ({coarse}), and nothing is interpolated. Save both with one step."
        )


def _in_calendar(stamps: Stamps, step: Step, calendar: str | None) -> Integers:
    if calendar is None or stamps.calendar is None:
        return stamps.ticks
    if step.monthly:
        return month_starts(stamps.months()[0], calendar)
    return stamps.in_calendar(calendar).ticks


def _edges(
    runs: Runs, stamps: dict[str, Stamps], coarsest: str, step: Step, calendar: str | None, notes: list[str]
) -> Stamps:
    """Where the steps that all runs share begin, and where the last one ends."""
    ticks = {name: _in_calendar(own, step_of(own), calendar) for name, own in stamps.items()}
    spans = {name: own[own != ABSENT][[0, -1]] for name, own in ticks.items()}
    start, end = max(span[0] for span in spans.values()), min(span[1] for span in spans.values())
    origin = spans[coarsest][0]
    if step.monthly and calendar:
        months = Stamps(np.array([origin, start, end]), calendar).months()[0]
        month = months[0] if step.size < 12 or stamps[coarsest].months()[1][0] < DAY else months[0] // 12 * 12
        first, last = (months[1:] - month) // step.size
        edges = month_starts(month + np.arange(first, last + 2) * step.size, calendar)
    else:
        offsets = {name: (span[0] - origin) % step.size for name, span in spans.items()}
        same_step = [name for name in runs if step_of(stamps[name]) == step]
        if calendar and (len(same_step) < len(runs) or any(offsets.values())):
            # A stamp inside its step, such as noon, stands for the whole step.
            origin -= origin % min(step.size, DAY) if DAY % step.size == 0 or step.size % DAY == 0 else 0
            if any(offsets[name] for name in same_step):
                notes.append(f"The runs' stamps differ within a step of {step}; each counts for the step it is in.")
        first, last = (start - origin) // step.size, (end - origin) // step.size
        edges = origin + np.arange(first, last + 2) * step.size
    if edges.size < 3:
        periods = (f"{file_of(runs, name)} covers {own.text(0)} to {own.text(-1)}" for name, own in stamps.items())
        raise InputError(f"The runs do not overlap in time: {'; '.join(periods)}. Give runs of the same period.")
    return Stamps(edges, calendar)


def _cells(stamps: Stamps, own_step: Step, edges: Stamps, step: Step) -> tuple[Integers, Integers]:
    """The shared step that each stamp lies in (-1 for none), and how many stamps make each step whole."""
    ticks = _in_calendar(stamps, own_step, edges.calendar)
    count = edges.ticks.size - 1
    if step.monthly and not own_step.monthly and stamps.calendar:
        # A month is whole when it has all the days of the run's own calendar.
        own_edges = month_starts(edges.months()[0], stamps.calendar)
        cells = np.searchsorted(own_edges, stamps.ticks, "right") - 1
        needed = np.diff(own_edges) // own_step.size
    else:
        cells = np.searchsorted(edges.ticks, ticks, "right") - 1
        cells[1:][ticks[:-1] == ABSENT] = -1  # so that no lag reaches across a dropped day
        needed = np.full(count, step.size // own_step.size)
    return np.where(cells < count, cells, -1), needed


def _method(runs: Runs, run: str, name: str, variable: Variable) -> str:
    """Amounts per step are summed, a store is taken at the end of the step, and all else is averaged."""
    attrs = runs[run][name].attrs
    if "aggregate" in attrs:
        return attrs["aggregate"]
    if variable.role == "store":
        return "last"
    units = [variable.units, *(other[name].attrs["units"] for other in runs.values() if name in other)]
    is_rate_elsewhere = any(is_stated(text) and not is_depth(text) for text in units)
    flows = variable.role is not None or is_rate_elsewhere or sounds_like_water_flux(name)
    return "sum" if flows and is_depth(attrs["units"] or variable.units) else "mean"


def _aggregation_note(name: str, fine: Step, coarse: Step, methods: dict[str, str]) -> str:
    groups = {method: [key for key in methods if methods[key] == method] for method in methods.values()}
    how = "; ".join(f"the {method} of {listing(keys, 6)}" for method, keys in groups.items())
    return f"{name} is aggregated from steps of {fine} to {coarse}: {how}. A step that has a gap is a gap."


def _aggregated(values: NDArray[np.float64], cells: Integers, needed: Integers, method: str) -> NDArray[np.float64]:
    rows = np.flatnonzero((cells >= 0) & ~np.isnan(values))
    whole = np.bincount(cells[rows], minlength=needed.size) == needed
    if method == "last":
        result = np.zeros(needed.size)
        result[cells[rows]] = values[rows]
    else:
        result = np.bincount(cells[rows], values[rows], needed.size) / (needed if method == "mean" else 1)
    return np.where(whole, result, np.nan)


def _converted(runs: Runs, name: str, variables: Mapping[str, Variable], notes: list[str]) -> xr.Dataset:
    run = runs[name]
    for key in names_in(run):
        have, want = str(run[key].attrs.get("units", "")), variables[key].units
        if not is_stated(have) or have == want:
            continue
        change = conversion(have, want, _step_lengths(run["time"]))
        if change is None:
            raise InputError(
                f"{key} is in {have} in {file_of(runs, name)} but in {want} elsewhere in the study, and one "
                f'cannot be turned into the other. Give that run scale = {{ "{key}" = FACTOR }} and '
                f'units = {{ "{key}" = "{want}" }} in a study file, or rename one of the two.'
            )
        if np.any(change[0] != 1) or change[1]:
            notes.append(f"{key} in {name} is converted from {have} to {want}.")
            run = run.assign({key: run[key].copy(data=run[key].values * change[0] + change[1])})
    return run


def _step_lengths(time: xr.DataArray) -> NDArray[np.float64] | float | None:
    """The seconds in each step, which vary if steps are months."""
    stamps = Stamps.of(time.to_index())
    if stamps.calendar is None:
        return None
    step = step_of(stamps)
    if not step.monthly:
        return step.seconds
    months = stamps.months()[0]
    return (month_starts(months + step.size, stamps.calendar) - month_starts(months, stamps.calendar)) / 1e6
