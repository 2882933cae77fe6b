"""Could the model do better with the same data?

The missing information is I(observed; benchmark) - I(observed; model), where the benchmark is a regression on
the model's forcings. No regression can hold more than the forcings do, so this is a lower bound.
"""

import numpy as np
import xarray as xr

from infocore.analyses.missing_case import Case, model_runs, scored_variables
from infocore.analyses.missing_scores import (
    NATS,
    UNSCORED,
    Score,
    can_score,
    score_blocks,
    scores,
    stacked,
    steps_by_run,
)
from infocore.analyses.results import described
from infocore.errors import InputError
from infocore.information.binned import Counting
from infocore.information.resampling import entropy_estimate
from infocore.kernels import Flags, Floats
from infocore.settings.missing import MissingSettings
from infocore.study import Study

_NO_BUDGET: Score = dict.fromkeys(("entropy", "nse", "kge", "bias", "benchmark_nse"), np.nan)


def missing_information(study: Study, settings: MissingSettings | None = None) -> xr.Dataset:
    """The information budget of each run and observed variable, over (run, variable).

    `entropy` is the sum of `captured` (by the run), `missing` (with its interval, `low` to `high`) and
    `unexplained`. `missing` is negative where the run beats the benchmark. Entropy is NaN unless the
    estimator counts, since a differential entropy depends on the units. `bias` is the mean error of the run.
    """
    settings = settings or study.missing
    budgets, problems = [], []
    for variable in scored_variables(study, settings):
        try:
            budgets.append(_budget(Case(study, variable, settings)))
        except InputError as error:
            problems.append(error)
    if not budgets:
        raise problems[0]
    runs = [run for run in model_runs(study, settings) if any(run in part["run"] for part in budgets)]
    whole = [part.drop_vars("run_label").reindex(run=runs, fill_value=UNSCORED) for part in budgets]
    result = xr.concat(whole, "variable")
    result["unexplained"] = result["entropy"] - result["benchmark"]
    return described(
        result.assign_coords(run_label=("run", [study.run_labels.get(run, run) for run in runs])),
        settings,
        (*NATS, "entropy", "unexplained"),
        level=1 - settings.alpha,
        notes="\n".join(str(problem) for problem in problems),
    )


def _budget(case: Case) -> xr.Dataset:
    case.require(case.steps)
    benchmarks = case.benchmarks()
    steps = steps_by_run(case, benchmarks)
    rows = {
        run: score | _entropy_and_skill(case, case.simulated[run], benchmarks[run], steps[run])
        for run, score in scores(case, benchmarks).items()
    }
    facts = {"label": case.label, "units": case.study.variables[case.variable].units, "scored": case.scored}
    budget = stacked(case, "variable", [case.variable], [rows])
    return budget.assign_coords({name: ("variable", [fact]) for name, fact in facts.items()})


def _entropy_and_skill(case: Case, simulated: Floats, benchmark: Floats, steps: Flags) -> Score:
    if not can_score(case, steps):
        return _NO_BUDGET
    observed, estimator, entropy = case.observed[steps], case.settings.estimator, np.nan
    if isinstance(estimator, Counting):
        # The bins must be those of the information, which has two dimensions.
        sized = estimator.sized(observed.size, 2)
        entropy = entropy_estimate(observed, blocks=score_blocks(case, observed.size), estimator=sized).value
    return {
        "entropy": entropy,
        "nse": nse(simulated[steps], observed),
        "kge": kge(simulated[steps], observed),
        "bias": float(np.mean(simulated[steps] - observed)),
        "benchmark_nse": nse(benchmark[steps], observed),
    }


def nse(simulated: Floats, observed: Floats) -> float:
    """The Nash-Sutcliffe efficiency."""
    return float(1 - np.mean((simulated - observed) ** 2) / observed.var())


def kge(simulated: Floats, observed: Floats) -> float:
    """The Kling-Gupta efficiency of 2009. NaN where the run is constant or the observations average zero."""
    if np.ptp(simulated) == 0 or abs(observed.mean()) < 1e-9 * observed.std():
        return np.nan
    terms = (
        np.corrcoef(simulated, observed)[0, 1],
        simulated.std() / observed.std(),
        simulated.mean() / observed.mean(),
    )
    return float(1 - np.linalg.norm(np.subtract(terms, 1)))
