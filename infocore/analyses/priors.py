"""The information that a model adds to a prior which knows only the forcings."""

import numpy as np
import xarray as xr

from infocore.analyses.missing_cache import cached
from infocore.analyses.missing_case import LEAST_SCORED, Case, checked_features
from infocore.analyses.missing_curves import dated, inside, windows
from infocore.analyses.missing_scores import Score, score_blocks, stacked, steps_by_run
from infocore.analyses.missing_words import rounded
from infocore.analyses.results import described
from infocore.information.resampling import Estimate
from infocore.kernels import Flags, Floats
from infocore.regression.features import compact_features
from infocore.regression.priors import LEVEL, PriorFit, cross_prior
from infocore.settings.missing import PRIORS, MissingSettings
from infocore.study import Study

PRIOR_LABELS = dict(zip(PRIORS, ("Bootstrapped networks", "Gaussian process", "Empirical densities"), strict=True))
_MEASURES = ("divergence", "gain")
_NATS = tuple(f"{name}{end}" for name in _MEASURES for end in ("", "_low", "_high"))


def model_information(study: Study, variable: str | None = None, settings: MissingSettings | None = None) -> xr.Dataset:
    """In total, over (run, prior), for the priors in the settings or else all three.

    `divergence` is the mean Kullback-Leibler divergence of the posterior from the prior. It is above zero
    even for a useless model, so `gain` checks it: the mean rise in the log density of what was observed.
    Each has `_low` and `_high`. `coverage` is the share of observations inside the prior's 90% interval.
    """
    case = Case(study, variable, settings)
    fits = _fits(case)
    return _finished(case, stacked(case, "prior", list(fits), [_scores(case, fit) for fit in fits.values()]))


def model_information_curve(
    study: Study, variable: str | None = None, settings: MissingSettings | None = None
) -> xr.Dataset:
    """The same in overlapping windows, over (run, prior, time). `period` is each window as a setting."""
    case = Case(study, variable, settings)
    spans, fits = windows(case), _fits(case)
    middles = [(start + end) // 2 for start, end in spans]
    curves = [
        stacked(case, "time", middles, [_scores(case, fit, inside(case, span)) for span in spans]).expand_dims(
            prior=[name], axis=1
        )
        for name, fit in fits.items()
    ]
    return _finished(case, dated(case, xr.concat(curves, "prior"), spans))


def prior_series(study: Study, variable: str | None = None, settings: MissingSettings | None = None) -> xr.Dataset:
    """Step by step, over (run, prior, time): the prior's low, median and high; divergence and gain."""
    case = Case(study, variable, settings)
    fits = _fits(case)
    values = np.array(
        [[[*fit[run].quantiles, fit[run].divergence, fit[run].gain] for fit in fits.values()] for run in case.simulated]
    )
    values[..., ~case.steps] = np.nan
    names = ("low", "median", "high", *_MEASURES)
    series = {name: (("run", "prior", "time"), values[:, :, index]) for index, name in enumerate(names)}
    return _finished(
        case,
        xr.Dataset(series, {"run": list(case.simulated), "prior": list(fits), "time": study.time.values}),
    )


def prior_verdict(result: xr.Dataset, run: str | None = None, prior: str | None = None) -> str:
    """One sentence of plain text on a result of `model_information`. Default: its first row."""
    row = result.sel(run=run or result["run"].values[0], prior=prior or result["prior"].values[0])
    opening = f"{row['prior_label'].item()} as prior: the {row['run_label'].item()} run"
    if np.isnan(row["gain"]):
        return f"{opening} has too few steps to be judged."
    gain, low, high = (rounded(float(row[name])) for name in ("gain", "gain_low", "gain_high"))
    support = "bear out" if row["gain_low"] > 0 else "do not confirm"
    return (
        f"{opening} moves it by {float(row['divergence']):.2f} nats, and the observations of "
        f"{result.attrs['label']} {support} a gain: {gain} nats ({low} to {high})."
    )


def prior_verdicts(result: xr.Dataset) -> list[str]:
    return [prior_verdict(result, run, prior) for prior in result["prior"].values for run in result["run"].values]


def _fits(case: Case) -> dict[str, dict[str, PriorFit]]:
    case.require(case.steps)
    return {name: {run: _fit(case, name, run) for run in case.simulated} for name in case.settings.priors or PRIORS}


def _fit(case: Case, name: str, run: str) -> PriorFit:
    forcings, simulated, seed = list(case.forcings(run).values()), case.simulated[run], case.settings.seed

    def fit() -> PriorFit:
        folds = case.folds([*forcings, simulated])
        features = checked_features(compact_features, forcings, case.memory)
        label = f"Fitting the prior: {PRIOR_LABELS[name]}, {case.run_label(run)}"
        return cross_prior(name, features, case.observed, simulated, folds, seed=seed, label=label)

    return cached(case.study, [case.observed, simulated, *forcings], (name, seed, case.memory), fit)


def _scores(case: Case, fits: dict[str, PriorFit], within: Flags | None = None) -> dict[str, Score]:
    steps = steps_by_run(case, {run: fit.gain for run, fit in fits.items()}, within)
    return {run: _score(case, fit, steps[run]) for run, fit in fits.items()}


def _score(case: Case, fit: PriorFit, steps: Flags) -> Score:
    samples = int(steps.sum())
    if samples < LEAST_SCORED:
        return {**dict.fromkeys((*_NATS, "coverage"), np.nan), "samples": samples}
    values = [number for name in _MEASURES for number in _mean(case, getattr(fit, name)[steps])]
    low, _, high = fit.quantiles[:, steps]
    coverage = np.mean((low <= case.observed[steps]) & (case.observed[steps] <= high))
    return {**dict(zip(_NATS, values, strict=True)), "coverage": coverage, "samples": samples}


def _mean(case: Case, values: Floats) -> tuple[float, float, float]:
    blocks = score_blocks(case, values.size)
    left_out = (values.sum() - np.bincount(blocks, values)) / (values.size - np.bincount(blocks))
    return float(values.mean()), *Estimate(float(values.mean()), left_out).interval(1 - case.settings.alpha)


def _finished(case: Case, result: xr.Dataset) -> xr.Dataset:
    labels = [PRIOR_LABELS[name] for name in result["prior"].values]
    facts = {"variable": case.variable, "label": case.label, "scored": case.scored, "prior_level": LEVEL}
    nats = tuple(name for name in _NATS if name in result)
    return described(result.assign_coords(prior_label=("prior", labels)), case.settings, nats, **facts)
