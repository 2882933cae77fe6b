"""When does the model fail? Rules over its forcings and stores, in the form of the `where` setting."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from infocore.analyses.missing_cache import cached
from infocore.analyses.missing_case import Case, brought, series
from infocore.analyses.results import described
from infocore.errors import InputError, unknown
from infocore.kernels import Flags, Floats
from infocore.regression.rule_search import Clause, Rule
from infocore.regression.rules import Finding, find_rules
from infocore.settings.missing import MissingSettings
from infocore.study import Study

FAILURES = ("too low", "too high")
MOST_VARIABLES = 100
_NUMBERS = ("probability", "frequency", "elsewhere", "information", "p", "virtual_events")


def failure_conditions(
    study: Study,
    variable: str | None = None,
    settings: MissingSettings | None = None,
    *,
    run: str | None = None,
) -> xr.Dataset:
    """The confirmed rules for one run (by default the first), over `rule`, which may be empty.

    `words` states each rule, and `condition` only its first half. `first` and `second` ("" if none) are its
    clauses. `probability` is that of the `failure` under it, with virtual events; `frequency` is the plain
    share of its `samples`, and `elsewhere` the share on the other steps. `p` allows for all the rules tried.
    """
    case = Case(study, variable, settings)
    run = run or next(iter(case.simulated))
    if run not in case.simulated:
        raise unknown(f"run with {case.label} called", run, case.simulated)
    steps = case.steps & np.isfinite(case.simulated[run])
    case.require(steps)
    names = _rule_variables(case, run)
    if problem := _search_problem(names):
        raise InputError(problem)
    # Each variable comes from the run that `where` will read it from, so that a rule selects its own steps.
    values = [series(study, name)[steps] for name in names]
    simulated, settings = case.simulated[run][steps], case.settings
    failures, virtual = (
        _failures(simulated, case.observed[steps], settings.tolerance),
        _virtual_failures(case, run, steps),
    )
    findings = cached(
        study,
        [*values, failures.astype(float), *([] if virtual is None else [virtual])],
        ("rules", len(names), settings.alpha, settings.seed),
        lambda: find_rules(values, failures, virtual=virtual, alpha=settings.alpha, seed=settings.seed),
    )
    conditions = [[*(_condition(clause, names) for clause in item.rule), ""] for item in findings]
    openings = [_condition_words(case, run, item.rule, names) for item in findings]
    texts = {
        "words": [f"{text}: {_failure_words(case, run, item)}." for text, item in zip(openings, findings, strict=True)],
        "condition": openings,
        "first": [pair[0] for pair in conditions],
        "second": [pair[1] for pair in conditions],
        "failure": [FAILURES[item.outcome] for item in findings],
    }
    columns = {name: np.array(column, str) for name, column in texts.items()}
    columns |= {name: np.array([getattr(item, name) for item in findings], float) for name in _NUMBERS}
    columns["samples"] = np.array([item.samples for item in findings], int)
    result = xr.Dataset(
        {name: ("rule", column) for name, column in columns.items()}, {"rule": np.arange(len(findings)) + 1}
    )
    facts = {"variable": case.variable, "label": case.label, "run": run, "run_label": case.run_label(run)}
    return described(result, settings, ("information",), **facts, scored=case.scored, steps=int(steps.sum()))


def compared_conditions(study: Study, variable: str | None, settings: MissingSettings) -> list[xr.Dataset]:
    """`failure_conditions` of each of the compared runs."""
    runs = _compared_runs(Case(study, variable, settings))
    return [failure_conditions(study, variable, settings, run=run) for run in runs]


def can_seek_conditions(study: Study, variable: str | None, settings: MissingSettings) -> bool:
    case = Case(study, variable, settings)
    return not any(_search_problem(_rule_variables(case, run)) for run in _compared_runs(case))


def _compared_runs(case: Case) -> list[str]:
    """Before and after, but for one that stands in for the truth."""
    runs = [str(run) for run in ("before", "after") if run in case.simulated and run != case.settings.virtual_run]
    return runs or [next(iter(case.simulated))]


def rule_conditions(result: xr.Dataset, rule: int) -> tuple[str, ...]:
    """The rule with this number, as a value for the `where` setting."""
    return tuple(filter(None, (result[name].sel(rule=rule).item() for name in ("first", "second"))))


def rule_sentences(result: xr.Dataset) -> list[str]:
    """Plain text: each rule, or that there is none."""
    return result["words"].values.tolist() or [
        f"No condition was confirmed under which the {result.attrs['run_label']} run is more often too "
        f"low or too high in {result.attrs['label']}."
    ]


def _rule_variables(case: Case, run: str) -> list[str]:
    """The forcings and the run's stores; where no store is declared, whatever has no role."""
    study = case.study
    outcomes = case.variable, brought(case.settings)
    roles = {str(name): study.variables[str(name)].role for name in study.runs[run].data_vars if name not in outcomes}
    role = "store" if "store" in roles.values() else None
    return sorted({*study.forcings, *(name for name in roles if roles[name] == role)})


def _search_problem(names: Sequence[str]) -> str:
    if not names:
        return "Conditions need forcings or stores to search. Name the forcings in the study."
    if len(names) > MOST_VARIABLES:
        return (
            f"There are {len(names)} forcings and stores to search, and the limit is {MOST_VARIABLES}. "
            "Read fewer variables."
        )
    return ""


def _failures(simulated: Floats, truth: Floats, tolerance: float) -> Flags:
    return np.array([simulated < truth - tolerance, simulated > truth + tolerance])


def _virtual_failures(case: Case, run: str, steps: Flags) -> Floats | None:
    """The failures that there would be if another run were the truth."""
    if (other := case.settings.virtual_run) is None:
        return None
    if other == run or other not in case.simulated:
        raise InputError(f"virtual_run cannot be {other!r}. Name a run other than {run} that simulates {case.label}.")
    truth = case.simulated[other][steps]
    return np.where(np.isnan(truth), np.nan, _failures(case.simulated[run][steps], truth, case.settings.tolerance))


def _number(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")


def _condition(clause: Clause, names: Sequence[str]) -> str:
    return f"{names[clause.variable]} {'>' if clause.above else '<='} {_number(clause.threshold)}"


def _condition_words(case: Case, run: str, rule: Rule, names: Sequence[str]) -> str:
    parts = []
    for index, above, threshold in rule:
        name = names[index]
        variable = case.study.variables[name]
        source = next(key for key, candidate in case.study.runs.items() if name in candidate.data_vars)
        same = np.array_equal(series(case.study, name), series(case.study, name, run), equal_nan=True)
        label = variable.label if same else f"{variable.label} ({case.run_label(source)})"
        amount = _number(threshold).replace("-", "−")
        parts.append(f"{label} {'above' if above else 'at most'} {amount} {variable.units}")
    return " and ".join(part.strip() for part in parts)


def _failure_words(case: Case, run: str, finding: Finding) -> str:
    tolerance, units = case.settings.tolerance, case.study.variables[case.variable].units
    margin = f" by more than {_number(tolerance)} {units}".rstrip() if tolerance else ""
    # Ten in ten would claim a certainty, and two equal figures would hide the difference.
    scale = 100 if round(10 * finding.probability) in (round(10 * finding.elsewhere), 10) else 10
    times = min(round(scale * finding.probability), scale - 1)
    return (
        f"{case.label} in the {case.run_label(run)} run is {FAILURES[finding.outcome]}{margin} "
        f"{times} times in {scale}, against {round(scale * finding.elsewhere)} otherwise"
    )
