"""What each run and its benchmark capture of the observations, on the same steps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from infocore import timeaxis
from infocore.analyses.missing_case import LEAST_SCORED, Case
from infocore.information.resampling import Estimate, information_estimate
from infocore.kernels import Flags, Floats, Ints
from infocore.regression.folds import equal_blocks

Score = dict[str, Any]

NATS = ("missing", "low", "high", "captured", "benchmark")
UNSCORED: Score = {**dict.fromkeys(NATS, np.nan), "improvable": False, "samples": 0}


def score_blocks(case: Case, rows: int) -> Ints:
    """Unbroken blocks of about half a year, since errors persist for months; at least 8 and at most 24."""
    half_year = (timeaxis.cycles(case.study.time).year or 365) / 2
    return equal_blocks(rows, int(np.clip(rows // half_year, 8, 24)))


def captured(case: Case, predicted: Floats, steps: Flags) -> Estimate:
    """The information that `predicted` holds about the observations on these steps."""
    blocks = score_blocks(case, int(steps.sum()))
    if np.ptp(predicted[steps]) == 0:
        return Estimate(0.0, np.zeros(blocks[-1] + 1))
    return information_estimate(
        case.observed[steps], predicted[steps], blocks=blocks, estimator=case.settings.estimator
    )


def can_score(case: Case, steps: Flags) -> bool:
    return bool(steps.sum() >= LEAST_SCORED and np.ptp(case.observed[steps]) > 0)


def steps_by_run(case: Case, benchmarks: Mapping[str, Floats], within: Flags | None = None) -> dict[str, Flags]:
    """Before and after are scored on the same steps, and a further run on those of them that it has."""
    shared = case.steps.copy() if within is None else case.steps & within
    for run in benchmarks.keys() & {"before", "after"}:
        shared &= np.isfinite(benchmarks[run])
    if within is None:
        case.require(shared)
    return {run: shared & np.isfinite(benchmarks[run]) & np.isfinite(case.simulated[run]) for run in benchmarks}


def scores(case: Case, benchmarks: Mapping[str, Floats], within: Flags | None = None) -> dict[str, Score]:
    """Each run's score. Too few steps are an error, unless they are only those `within` a part."""
    steps = steps_by_run(case, benchmarks, within)
    return {run: _score(case, case.simulated[run], benchmarks[run], steps[run]) for run in benchmarks}


def _score(case: Case, simulated: Floats, benchmark: Floats, steps: Flags) -> Score:
    samples = int(steps.sum())
    if not can_score(case, steps):
        return {**UNSCORED, "samples": samples}
    by_model, by_benchmark = captured(case, simulated, steps), captured(case, benchmark, steps)
    missing, level = by_benchmark - by_model, 1 - case.settings.alpha
    low, high = missing.interval(level)
    # Where slow observations owe nothing to the forcings, a fit to the other folds errs away from each
    # fold's own level. That pattern counts as information, so the benchmark must also rank the steps rightly.
    improvable = low > 0 and (
        rank_correlation(case.observed[steps], benchmark[steps], score_blocks(case, samples)).interval(level)[0] > 0
    )
    return {
        "missing": missing.value,
        "low": low,
        "high": high,
        "captured": by_model.value,
        "benchmark": by_benchmark.value,
        "improvable": bool(improvable),
        "samples": samples,
    }


def rank_correlation(x: Floats, y: Floats, blocks: Ints) -> Estimate:
    """Spearman's correlation."""
    x, y = _centred_ranks(x), _centred_ranks(y)
    sums = np.array([np.bincount(blocks, term) for term in (np.ones(x.size), x, y, x * x, y * y, x * y)])
    total = sums.sum(axis=1, keepdims=True)
    count, *rest = np.hstack([total, total - sums])
    mean_x, mean_y, square_x, square_y, product = np.array(rest) / count
    with np.errstate(invalid="ignore", divide="ignore"):
        values = (product - mean_x * mean_y) / np.sqrt((square_x - mean_x**2) * (square_y - mean_y**2))
    return Estimate(float(values[0]), values[1:])


def _centred_ranks(values: Floats) -> Floats:
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[position] / values.size - 0.5


def stacked(case: Case, dimension: str, labels: Sequence[Any], columns: Sequence[Mapping[str, Score]]) -> xr.Dataset:
    """The runs' scores at each of the `labels`, over (run, dimension)."""
    runs = list(case.simulated)
    names = columns[0][runs[0]]
    return xr.Dataset(
        {name: (("run", dimension), [[column[run][name] for column in columns] for run in runs]) for name in names},
        {"run": runs, "run_label": ("run", [case.run_label(run) for run in runs]), dimension: list(labels)},
    )
