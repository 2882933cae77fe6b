"""Where a change starts: which variables follow another rule after than before."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from infocore import timeaxis
from infocore.analyses.frames import Term, delayed
from infocore.analyses.parents import parents_of, thinned
from infocore.analyses.results import described
from infocore.analyses.scope import Scope
from infocore.errors import InputError, unknown
from infocore.information.bins import quantile_cuts
from infocore.information.rules import RuleComparison, compare_rules
from infocore.information.significance import q_values
from infocore.kernels import Floats, Ints
from infocore.settings.network import NetworkSettings
from infocore.study import Study
from infocore.work import map_parallel

PAIR = ("before", "after")
LEAST_ROWS = 200
LEAST_SCORE = 0.004
"""Noise on a variable's inputs alone gave scores up to about this in the scorecard's unchanged variables."""
LEAST_OVERLAP = 0.25
_MOST_TERMS = 6  # With more, weak parents give the run away and leave nothing to compare.
_BLOCKS = 24
_CURVE_POINTS = 10


class _Input(NamedTuple):
    variable: str
    label: str
    values: Floats


class _Rule(NamedTuple):
    """A variable and its inputs, with the rows of before followed by those of after."""

    target: Floats
    inputs: list[_Input]
    blocks: Ints
    comparison: RuleComparison

    @property
    def main_input(self) -> _Input:
        return self.inputs[self.comparison.main_input]


def locate_changes(study: Study, settings: NetworkSettings | None = None) -> xr.Dataset:
    """For each variable, whether its own rule changed, given its parents and its past.

    `score` is how much knowing the run helps to predict it on held-out steps (a log ratio of losses; higher is
    more changed). A variable that only inherits a change scores about zero, and a forcing, which has no rule,
    exactly zero. `parent` is the input with which the difference goes most.
    """
    scope = _scope(study, settings)
    names = [name for name in scope.variables if name not in study.forcings]
    parents = parents_of(scope, [name for name in names if len(scope.runs_of([name])) == len(PAIR)], _MOST_TERMS)
    rules = map_parallel(lambda name: _summary(_rule(scope, name, parents.get(name))), names, "Comparing rules")
    found = dict(zip(names, rules, strict=True))
    rows = [found.get(name, _Summary(score=0.0)) for name in scope.variables]
    table = {name: np.array(column) for name, column in zip(_Summary._fields, zip(*rows, strict=True), strict=True)}
    table["q"] = q_values(table["p"])
    sure = table["q"] <= scope.settings.alpha
    table["changed"] = sure & (table["score"] >= LEAST_SCORE)
    table["unresolved"] = np.array(
        [
            row.unresolved or ("" if changed else _doubt(row, differs))
            for row, differs, changed in zip(rows, sure, table["changed"], strict=True)
        ]
    )
    table["parents"] = np.array(
        [", ".join(dict.fromkeys(term.variable for term in parents.get(name, ()))) for name in scope.variables]
    )
    if study.links is None:
        scope.notes.append(
            "Parents were found from the data, at earlier steps. A variable that follows a changed one within the "
            "same step shares the blame; declare the model's links to tell them apart."
        )
    result = xr.Dataset({name: ("variable", column) for name, column in table.items()}, scope.coordinates("variable"))
    return described(result, scope.settings, (), **scope.facts())


def rule_curves(study: Study, variable: str, settings: NetworkSettings | None = None) -> xr.Dataset:
    """A variable's rule before and after, against the `input` with which their difference goes most.

    `value` is the mean over (run, point) of the variable, or of a store's increment, with the other inputs the
    same in both runs. `difference`, `low` and `high` are after less before, with a 95% band.
    """
    scope = _scope(study, settings)
    if variable in study.forcings:
        raise InputError(f"{variable} is a forcing, so it has no rule. Choose a store or a flux.")
    if variable not in scope.variables:
        raise unknown("analysed variable", variable, scope.variables)
    rule = _rule(scope, variable, parents_of(scope, [variable], _MOST_TERMS)[variable])
    if isinstance(rule, str):
        raise InputError(f"{variable} has no rule to draw. {rule}")
    stepwise = scope.role(variable) == "store"
    target = rule.target - rule.inputs[0].values * stepwise
    cause = rule.main_input
    groups = np.digitize(cause.values, quantile_cuts(np.sort(cause.values), _CURVE_POINTS))
    after = np.arange(target.size) >= target.size // 2
    points = []
    for group in range(groups.max() + 1):
        rows = np.flatnonzero(groups == group)
        difference = rule.comparison.difference(rows, rule.blocks)
        before = target[rows].mean() - difference.value * after[rows].mean()
        points.append((cause.values[rows].mean(), before, difference.value, *difference.interval()))
    position, before, change, low, high = np.transpose(points)
    result = xr.Dataset(
        {
            "value": (("run", "point"), [before, before + change]),
            **{name: ("point", each) for name, each in (("difference", change), ("low", low), ("high", high))},
        },
        {"run": list(PAIR), "input": ("point", position)},
    )
    known = study.variables
    label = f"{known[variable].label}{', change in a step' if stepwise else ''}"
    result["value"].attrs.update(long_name=label, units=known[variable].units)
    result["input"].attrs.update(long_name=cause.label, units=known[cause.variable].units)
    return described(result, scope.settings, (), variable=variable, parent=cause.variable, **scope.facts())


class _Summary(NamedTuple):
    score: float = np.nan
    p: float = np.nan
    overlap: float = np.nan
    samples: int = 0
    parent: str = ""
    unresolved: str = ""


def _summary(rule: _Rule | str) -> _Summary:
    if isinstance(rule, str):
        return _Summary(unresolved=rule)
    gain = rule.comparison.gain
    p = gain.p / 2 if gain.value > 0 else 1 - gain.p / 2
    return _Summary(gain.value, p, rule.comparison.overlap, rule.target.size // 2, rule.main_input.variable)


def _doubt(row: _Summary, differs: bool) -> str:
    if row.overlap < LEAST_OVERLAP:
        return "The two runs seldom meet the same inputs here, so their rules cannot be compared."
    return "Its rules differ, but by no more than noise on its inputs could cause." if differs else ""


def _scope(study: Study, settings: NetworkSettings | None) -> Scope:
    if isinstance(study, Study) and not set(PAIR) <= study.runs.keys():
        raise InputError("Locating a change needs two runs of the model. Give both before and after.")
    return Scope(study, settings, runs=PAIR)


def _rule(scope: Scope, name: str, parents: tuple[Term, ...] | None) -> _Rule | str:
    """The comparison of a variable's rules, or why there is none."""
    needed = [name, *(term.variable for term in parents or ())]
    if absent := [each for each in needed if any(scope.series(run, each) is None for run in PAIR)]:
        return f"Only one of the runs has {absent[0]}."
    inputs = _inputs(scope, name, parents or ())
    target = _both(scope, Term(name, 0))
    known = ~np.isnan(sum((each.values for each in inputs), target)).any(axis=0)
    rows = thinned(np.flatnonzero(scope.steps & known), scope.settings.seed)
    if rows.size < LEAST_ROWS:
        return f"Only {rows.size} steps have it and all its inputs in both runs, and it takes {LEAST_ROWS}."
    inputs = [each._replace(values=each.values[:, rows].ravel()) for each in inputs]
    blocks = np.tile(np.arange(rows.size) * 2 * _BLOCKS // rows.size % _BLOCKS, 2)
    run, target = np.repeat([-1.0, 1.0], rows.size), target[:, rows].ravel()
    comparison = compare_rules(target, [each.values for each in inputs], run, blocks, scope.seed(name))
    return _Rule(target, inputs, blocks, comparison)


def _inputs(scope: Scope, name: str, parents: tuple[Term, ...]) -> list[_Input]:
    """The variable's own past, then its parents. A store known at two steps enters as a level and an increment."""
    step = timeaxis.step_seconds(scope.time)
    inputs = []
    for term in (*(Term(name, lag) for lag in range(1, scope.settings.history + 1)), *parents):
        variable, values = scope.study.variables[term.variable], _both(scope, term)
        label, earlier = variable.label, term._replace(lag=term.lag + 1)
        if scope.role(term.variable) == "store" and earlier in parents:
            label, values = f"{label}, change in a step", values - _both(scope, earlier)
        when = f", {timeaxis.duration(term.lag, step)} earlier" if term.lag else ""
        inputs.append(_Input(term.variable, label + when, values))
    return inputs


def _both(scope: Scope, term: Term) -> Floats:
    return np.array([delayed(scope.series(run, term.variable), term.lag, np.nan) for run in PAIR])
