"""What was read: each variable's role, units, gaps and range, and all that was left out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from infocore import timeaxis
from infocore.study.core import Study
from infocore.study.roles import same_in_both, suggested_forcings
from infocore.study.variables import names_in

BARS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One variable of one run. `remark` says what the user should check, if anything."""

    run: str
    name: str
    label: str
    role: str
    units: str
    gaps: int
    least: float
    most: float
    sparkline: str
    remark: str


@dataclass(frozen=True, kw_only=True)
class Inventory:
    period: str
    entries: list[Entry]
    left_out: list[tuple[str, str, str]]  # run, name, reason
    notes: list[str]


def inventory(study: Study, width: int = 24) -> Inventory:
    """What `study` holds, with sparklines of `width` characters."""
    suggested = suggested_forcings(study.runs)
    entries = []
    for run_name, run in study.runs.items():
        for name in names_in(run):
            values, variable = run[name].values, study.variables[name]
            least, most = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
            entry = Entry(
                run=run_name,
                name=name,
                label=variable.label,
                role=variable.role or "",
                units=variable.units,
                gaps=int(np.isnan(values).sum()),
                least=least,
                most=most,
                sparkline=sparkline(values, width),
                remark="constant" if least == most else _remark(study, name, name in suggested),
            )
            entries.append(entry)
    index = study.time.to_index()
    first, last = (timeaxis.moment(index[end]) for end in (0, -1))
    step = timeaxis.step_seconds(study.time)
    length = f"of {timeaxis.duration(1, step)}" if step else "without dates"
    return Inventory(
        period=f"{index.size:,} steps {length}, from {first} to {last}",
        entries=entries,
        left_out=[(run, name, why) for run, lost in study.left_out.items() for name, why in lost.items()],
        notes=list(study.notes),
    )


def _remark(study: Study, name: str, suggested: bool) -> str:
    if study.variables[name].role is None and suggested:
        return "a forcing?"
    if len(study.runs) > 1 and sum(name in run.data_vars for run in study.runs.values()) == 1:
        return "in no other run"
    return "same in both runs" if same_in_both(study.runs, name) else ""


def sparkline(values: NDArray[np.float64], width: int) -> str:
    """The means of `width` stretches as bars, with a blank where a stretch is all gaps."""
    present = ~np.isnan(values)
    starts = np.linspace(0, values.size, min(width, values.size), endpoint=False).astype(int)
    counts = np.add.reduceat(present, starts, dtype=int)
    if not present.any():
        return " " * starts.size
    means = np.add.reduceat(np.where(present, values - values[present][0], 0), starts) / np.maximum(counts, 1)
    low, span = means[counts > 0].min(), np.ptp(means[counts > 0]) or 1.0
    heights = np.rint((means - low) / span * (len(BARS) - 1)).astype(int)
    return "".join(BARS[height] if count else " " for height, count in zip(heights, counts, strict=True))
