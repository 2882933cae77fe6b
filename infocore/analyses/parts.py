"""Cutting a record into seasons, windows, regimes or time scales."""

import dataclasses
from typing import NamedTuple

import numpy as np

from infocore import timeaxis
from infocore.analyses.scope import LEAST_SAMPLES, Link, Scope
from infocore.errors import InputError, unknown
from infocore.kernels import Flags
from infocore.settings.network import NetworkSettings
from infocore.study import Study

SPLITS = ("season", "window", "regime", "step")
_SEASONS = ("DJF", "MAM", "JJA", "SON")
_REGIMES = {"low": ("<= 50%",), "high": ("> 50%", "<= 90%"), "extreme": ("> 90%",)}
_MOST_SCALES = 5


class _Part(NamedTuple):
    name: str
    within: Flags
    step: int


def split(whole: Scope, by: str, only: Link | None) -> dict[str, Scope]:
    """The parts that can be analysed. The others are named in the notes of `whole`."""
    study, settings = whole.study, whole.settings
    chosen = settings.steps(study.runs.values())
    parts = _parts(whole, by, chosen)
    counts = [int((part.within & chosen).sum()) // part.step for part in parts]
    fewest = min((count for count in counts if count >= LEAST_SAMPLES), default=LEAST_SAMPLES)
    estimator = settings.estimator.sized(fewest, 2 + settings.history)
    scopes = {}
    for part in parts:
        try:
            own = dataclasses.replace(settings, estimator=estimator, merge=part.step)
            scopes[part.name] = Scope(study, own, only=only, within=part.within)
        except InputError as error:
            whole.notes.append(f"{part.name} is left out. {error}")
    if len(scopes) < 2:
        raise InputError(f"Fewer than two parts by {by} can be analysed. Give a longer record or widen the filters.")
    return scopes


def _parts(whole: Scope, by: str, chosen: Flags) -> list[_Part]:
    kind, _, detail = (text.strip() for text in by.partition(":"))
    study, step = whole.study, whole.settings.merge
    if kind == "season":
        return [_Part(season, timeaxis.in_season(study.time, season), step) for season in _SEASONS]
    if kind == "window":
        return _windows(study, chosen, detail, step)
    if kind == "step":
        return [_Part(name, chosen, size) for name, size in _scales(study, chosen)]
    if kind != "regime":
        raise unknown("way to split the record", kind, SPLITS)
    if detail not in study.variables:
        raise InputError(f"Name the variable whose regimes to use, as in 'regime:{whole.variables[-1]}'.")
    rules = {name: NetworkSettings(where=[f"{detail} {end}" for end in ends]) for name, ends in _REGIMES.items()}
    return [_Part(name, rule.steps(study.runs.values()), step) for name, rule in rules.items()]


def _windows(study: Study, chosen: Flags, detail: str, step: int) -> list[_Part]:
    """Half-overlapping windows: by default a fifth of the record, in whole years if it has three or more."""
    first, last = np.flatnonzero(chosen)[[0, -1]]
    span, year = last + 1 - first, timeaxis.cycles(study.time).year
    length = round(max(round(span / 5 / year), 1) * year) if year and span >= 2.9 * year else span // 5
    if detail:
        if not detail.isdecimal() or not max(LEAST_SAMPLES, span // 200) <= int(detail) < span:
            raise InputError(
                f"A window is {max(LEAST_SAMPLES, span // 200)} to {span - 1} steps long, as in 'window:{length}'."
            )
        length = int(detail)
    index, steps = study.time.to_index(), np.arange(chosen.size)
    starts = first + np.arange(2 * (span - length) // length + 1) * length // 2
    return [
        _Part(
            f"{timeaxis.moment(index[start])} to {timeaxis.moment(index[start + length - 1])}",
            (steps >= start) & (steps < start + length),
            step,
        )
        for start in starts
    ]


def _scales(study: Study, chosen: Flags) -> list[tuple[str, int]]:
    """Ever coarser steps that leave enough samples. Below a day, they divide it."""
    seconds, day = timeaxis.step_seconds(study.time), round(timeaxis.cycles(study.time).day or 1) or 1
    sizes = {
        1,
        *(day // parts for parts in (8, 4) if day % parts == 0),
        *(day * days for days in (1, 2, 4, 7, 14)),
    }
    kept = [size for size in sorted(sizes) if np.count_nonzero(chosen) // size >= 3 * LEAST_SAMPLES]
    return [(timeaxis.duration(size, seconds), size) for size in kept[:_MOST_SCALES]]
