"""From columns on a regular axis to the run: gap codes, quality flags, totals, spin-up, units and names."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from infocore.errors import InputError, listing
from infocore.runs.dates import parse_date
from infocore.runs.names import split_units
from infocore.runs.numbers import without_gap_codes
from infocore.runs.reading import Reading
from infocore.runs.regular import Columns, parse_step
from infocore.runs.stamps import Stamps, step_of

Attributes = Mapping[str, Mapping[str, Any]]
_FLAG = re.compile(r"(?i)(?:qc|flag)_(.+)|(.+?)[_ .](?:qc|fqc|qa|flag|qcflag|qc_flag|cd|quality|ssitc_test)(?:_.*)?")
_RULE = re.compile(r"(.*?)\s*(<=|>=|==|!=|<|>|=)\s*([^<>=]+)")
_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


def _flagged(name: str, names: Iterable[str]) -> str | None:
    """The variable whose quality flag `name` is, if it is one."""
    match = _FLAG.fullmatch(name)
    return next((other for other in names if split_units(other)[0] in match.groups()), None) if match else None


def quality_rules(names: list[str], reading: Reading) -> dict[str, tuple[str, str, str]]:
    """For each variable to be masked: its flag, a comparison and a limit."""
    rules: dict[str, tuple[str, str, str]] = {}
    for key, text in reading.options.quality.items():
        if not (rule := _RULE.fullmatch(text.strip())):
            raise InputError(f'The quality rule {text!r} cannot be read. Write it like "LE_QC <= 1".')
        if key == "*":
            flags = {name: flag for flag in names if (name := _flagged(flag, names))}
            if not flags:
                reading.find("quality", key, [], "quality flag for")
        elif name := reading.find("quality", key, names):
            own = next((flag for flag in names if _flagged(flag, [name])), f"{name}_QC")
            flag = reading.find("quality", rule[1] or own, names, "flag")
            if flag is None:
                # A model's file may have the variable, and only the observations its flag.
                reading.unmatched["quality", key] = reading.unmatched.pop(("quality", rule[1] or own))
            flags = {name: flag} if flag else {}
        else:
            flags = {}
        rules |= {name: (flag, rule[2], rule[3].strip()) for name, flag in flags.items()}
    return rules


def wanted(names: list[str], reading: Reading) -> list[str]:
    """The names that are to be variables: those asked for, else all but the quality flags."""
    if asked := reading.options.variables:
        chosen = {reading.find("variables", name, names) for name in asked}
        reading.left_out |= {name: "not asked for" for name in names if name not in chosen}
    else:
        flags = {name: variable for name in names if (variable := _flagged(name, names))}
        reading.left_out |= {name: f"the quality flag of {variable}" for name, variable in flags.items()}
    return [name for name in names if name not in reading.left_out]


def masked(
    values: NDArray[np.float64], flags: NDArray[Any], rule: tuple[str, str, str], reading: Reading
) -> NDArray[np.float64]:
    """`values` with gaps wherever the flag is absent or fails the rule."""
    flag, comparison, limit = rule
    allowed: list[Any] = [part.strip().strip("'\"") for part in limit.split(",")]
    try:
        if flags.dtype.kind == "f":
            allowed = [float(part) for part in allowed]
        elif comparison in _COMPARISONS:
            raise ValueError
    except ValueError:
        kind = "numbers" if flags.dtype.kind == "f" else "text, which takes == or !="
        raise InputError(f"The quality rule {' '.join(rule)} does not fit: {flag} holds {kind}.") from None
    if comparison in _COMPARISONS:
        passes = _COMPARISONS[comparison](flags, allowed[0])
    else:
        passes = np.isin(flags, allowed, invert=comparison == "!=")
    if flags.dtype.kind == "f":
        passes &= ~np.isnan(without_gap_codes(flags, flag, reading))
    reading.notes.append(f"{np.isfinite(values[~passes]).sum():,} values fail {' '.join(rule)}, and are gaps.")
    return np.where(passes, values, np.nan)


def finished(
    columns: Columns, attributes: Attributes, axis: Stamps, facts: Mapping[str, Any], reading: Reading
) -> xr.Dataset:
    """The run. `facts` are what alignment must know of the axis: its `stamp` and its `stride`."""
    options = reading.options
    attrs = {name: _described(name, attributes.get(name, {})) for name in columns}
    for key in options.accumulated:
        if name := reading.find("accumulated", key, columns):
            columns[name] = _per_step(columns[name], name, reading)
            attrs[name]["aggregate"] = "sum"
    for name, values in columns.items():
        if "aggregate" not in attrs[name] and _never_falls(values):
            reading.notes.append(f"{name} never falls. If it is a running total, say so with --accumulated.")
    for key, factor in options.scale.items():
        if name := reading.find("scale", key, columns):
            columns[name] = columns[name] * factor
    for option in ("units", "aggregate"):
        for key, value in getattr(options, option).items():
            if name := reading.find(option, key, columns):
                attrs[name][option] = value
    kept = slice(_spin_up_steps(axis, reading), None)
    for name in [name for name, values in columns.items() if np.isnan(values[kept]).all()]:
        reading.left_out[name] = "no values"
        del columns[name]
    _check_enough(columns, axis.take(kept), reading)
    series = {
        new: ("time", columns[old][kept], attrs[old] | ({"renamed_from": old} if old != new else {}))
        for old, new in _new_names(list(columns), reading).items()
    }
    run = xr.Dataset(series, {"time": axis.take(kept).index()})
    facts = {**facts, "stamp": options.stamp or facts["stamp"]}
    run.attrs = {key: value for key, value in facts.items() if value is not None}
    return reading.recorded_on(run)


def _described(name: str, known: Mapping[str, Any]) -> dict[str, str]:
    stem, units = split_units(name)
    attrs = {key: str(known[key]) for key in ("long_name", "units", "role", "label", "aggregate") if key in known}
    if re.search(r"time:\s*sum", str(known.get("cell_methods"))):
        attrs.setdefault("aggregate", "sum")
    return {"long_name": stem, **attrs, "units": attrs.get("units") or units}


def _never_falls(values: NDArray[np.float64]) -> bool:
    if values.size < 30 or (np.diff(values[:100]) < 0).any():
        return False
    rises = np.diff(values[~np.isnan(values)])
    return bool((rises >= 0).all() and (rises > 0).sum() >= 10)


def _per_step(total: NDArray[np.float64], name: str, reading: Reading) -> NDArray[np.float64]:
    """The amounts whose running total this is. Where the total starts again, the amount is a gap."""
    amounts = np.diff(total, prepend=np.nan)
    before = np.append(np.nan, total[:-1])
    against = amounts * np.sign(np.nansum(np.sign(amounts))) < 0
    # A total of signed amounts, such as evaporation with dew, may fall a little without starting again.
    restarts = against & (np.abs(total) < 0.5 * np.abs(before))
    if restarts.any():
        reading.notes.append(f"The running total {name} starts again {restarts.sum():,} times; each leaves a gap.")
    # Subtraction leaves rounding error, which would break the ties between equal amounts.
    largest = np.fmax.reduce(np.abs(total))
    digits = 12 - int(np.log10(largest)) if largest > 1e-200 else 0
    return np.where(restarts, np.nan, amounts.round(digits))


def _spin_up_steps(axis: Stamps, reading: Reading) -> int:
    text = (reading.options.spin_up or "0").strip()
    if text.isdecimal():
        count = int(text)
    elif axis.calendar is None or axis.ticks.size < 2:
        raise InputError(f"{reading.name} has no dates, so spin_up must be a number of steps, not {text!r}.")
    elif re.match(r"\d{4}-", text):
        count = int(np.searchsorted(axis.ticks, parse_date(text, "spin_up", axis.calendar, reading)))
    elif (length := parse_step(text, "spin_up")).monthly:
        months, into_month = axis.months()
        count = int(((months - months[0] - length.size) * 10**13 + into_month < into_month[0]).sum())
    else:
        count = int(np.ceil(length.seconds / step_of(axis).seconds))
    if count and count > axis.ticks.size - 2:
        raise InputError(f"A spin-up of {text} takes all {axis.ticks.size:,} steps of {reading.name}. Shorten it.")
    if count:
        reading.notes.append(f"The first {count:,} steps are dropped as spin-up.")
    return count


def _check_enough(columns: Columns, axis: Stamps, reading: Reading) -> None:
    if not columns and (asked := [error for (option, _), error in reading.unmatched.items() if option == "variables"]):
        raise asked[0]
    if not columns:
        reasons = listing((f"{name}: {why}" for name, why in reading.left_out.items()), 4)
        raise InputError(f"{reading.name} has no series of numbers ({reasons or 'only times'}). Check the file.")
    if axis.ticks.size < 2:
        raise InputError(f"{reading.name} has only one time step. Give a file that holds the whole record.")


def _new_names(names: list[str], reading: Reading) -> dict[str, str]:
    renames = {old: new for key, new in reading.options.rename.items() if (old := reading.find("rename", key, names))}
    if len(set(renames.values())) < len(renames) or {"time", ""} & set(renames.values()):
        raise InputError(f"In {reading.name}, rename must give each variable a name of its own, other than time.")
    for old, new in renames.items():
        if new in names and new not in renames:
            reading.left_out[new] = f"{old} is renamed to take its place"
    return {name: renames.get(name, name) for name in names if name in renames or name not in renames.values()}
