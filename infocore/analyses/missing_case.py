"""One observed variable of a study: the runs that simulate it, the steps to score, and its benchmark."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from infocore import timeaxis
from infocore.analyses.missing_cache import cached
from infocore.errors import InputError, listing, unknown
from infocore.kernels import Flags, Floats
from infocore.regression.benchmarks import (
    BENCHMARKS,
    PAPER_MEMORY,
    Predictions,
    cross_predict,
    from_regressor,
)
from infocore.regression.features import Singles
from infocore.regression.folds import Fold, purged_folds
from infocore.settings.missing import PREDICTIONS, MissingSettings, OwnRegressor
from infocore.study import Study

LEAST_SCORED = 100
LEAST_FITTED = 200
MEMORY_DAYS = 128
MOST_FEATURES = 2_000
MOST_VALUES = 500_000_000
_RAIN = re.compile(r"precip|rain|prcp|ppt|^(p|pr|tp)(_|$)", re.IGNORECASE)


def scored_variables(study: Study, settings: MissingSettings) -> list[str]:
    """The variables that are both observed and simulated, or those of them that the settings name."""
    if "observed" not in study.runs:
        raise InputError("Missing information needs observations. Add an observed run to the study.")
    runs = [study.runs[name] for name in model_runs(study, settings)]
    if not runs:
        raise InputError("Missing information needs a model run to score. Add one to the study as before.")
    observed = [str(name) for name in study.runs["observed"].data_vars if name not in study.forcings]
    shared = [name for name in observed if any(name in run.data_vars for run in runs)]
    if not shared:
        raise InputError(
            "Missing information needs a variable that is both observed and simulated and is no forcing. "
            f"Give one of the model's outputs the name of an observed one: {listing(observed) or 'add one'}."
        )
    for name in settings.variables or ():
        if name not in shared:
            raise unknown("observed and simulated variable", name, shared)
    return list(settings.variables or shared)


def model_runs(study: Study, settings: MissingSettings) -> list[str]:
    return [name for name in study.runs if name not in ("observed", brought(settings))]


def brought(settings: MissingSettings) -> str | None:
    """The name of the run or column that holds the user's own predictions."""
    text = settings.benchmark
    return text.removeprefix(PREDICTIONS) if isinstance(text, str) and text.startswith(PREDICTIONS) else None


def series(study: Study, name: str, run: str | None = None) -> Floats:
    """A variable from `run`, or else from the first run that has it."""
    runs = [study.runs[run], *study.runs.values()] if run else study.runs.values()
    return next(candidate[name].values for candidate in runs if name in candidate.data_vars)


class Case:
    """`variable` may be None where the study has one variable to score, or the first is wanted."""

    def __init__(self, study: Study, variable: str | None, settings: MissingSettings | None) -> None:
        self.study = study
        self.settings = settings = settings or study.missing
        chosen = settings.updated({"variables": variable}) if variable else settings
        self.variable = scored_variables(study, chosen)[0]
        self.label = study.variables[self.variable].label or self.variable
        self.observed: Floats = study.runs["observed"][self.variable].values
        self.simulated: dict[str, Floats] = {
            name: study.runs[name][self.variable].values
            for name in model_runs(study, settings)
            if self.variable in study.runs[name].data_vars
        }
        present = np.isfinite(self.observed)
        for name in self.simulated.keys() & {"before", "after"}:
            present &= np.isfinite(self.simulated[name])
        self.steps, self.scored = _scored_steps(study, settings, present)

    def run_label(self, run: str) -> str:
        return self.study.run_labels.get(run, run)

    def require(self, steps: Flags) -> None:
        """Refuse `steps` that are too few to score, or that hold nothing to explain."""
        if (count := int(steps.sum())) < LEAST_SCORED:
            raise InputError(
                f"{self.label} has {count} steps {self.scored} that pass the filters and have no gap, and "
                f"{LEAST_SCORED} are needed. Widen the filters or give a longer record."
            )
        if np.ptp(self.observed[steps]) == 0:
            raise InputError(
                f"The observed {self.label} is constant on the steps scored, so it holds no information. "
                "Choose another variable or period."
            )

    @property
    def memory(self) -> int:
        """How many steps back the benchmark sees."""
        if self.settings.memory is not None:
            return self.settings.memory
        return PAPER_MEMORY if self.settings.benchmark == "paper" else self._usual_memory

    @property
    def _usual_memory(self) -> int:
        # A long average in a short record only tells the date, and its purge leaves nothing to train on.
        steps = round(MEMORY_DAYS * (timeaxis.cycles(self.study.time).day or 1))
        return min(max(steps, 16), int(np.isfinite(self.observed).sum()) // 12)

    def forcings(self, run: str) -> dict[str, Floats]:
        """The forcings that drove `run` and that vary, by name, so that their order cannot matter."""
        given = {name: series(self.study, name, run) for name in sorted(self.study.forcings)}
        varying = {name: x for name, x in given.items() if np.fmax.reduce(x) > np.fmin.reduce(x)}
        if not varying:
            raise InputError(
                "Missing information needs forcings that vary, such as precipitation. Name them with "
                "forcings in the study file, or with --forcing."
            )
        if self.settings.benchmark == "paper":
            return {name: x for name, x in varying.items() if _RAIN.search(name)} or varying
        return varying

    def folds(self, inputs: list[Floats]) -> list[Fold]:
        """Folds of the steps that have an observation and all the `inputs`."""
        usable = np.logical_and.reduce(np.isfinite([self.observed, *inputs]))
        if (count := int(usable.sum())) < LEAST_FITTED:
            raise InputError(
                f"{self.label} is observed on {count} steps that have every forcing, and a benchmark needs "
                f"{LEAST_FITTED}. Give a longer record, or leave out a forcing that has many gaps."
            )
        folds = purged_folds(usable, max(self.memory, self._usual_memory))
        if min(fold.training.size for fold in folds) < LEAST_FITTED // 2:
            raise InputError(
                f"A memory of {self.memory} steps leaves too few of the {count} steps to train on. "
                "Choose a shorter memory or give a longer record."
            )
        return folds

    def benchmarks(self) -> dict[str, Floats]:
        """For each run, the out-of-sample predictions that it is set against."""
        if name := brought(self.settings):
            return dict.fromkeys(self.simulated, self._own_predictions(name))
        return out_of_sample(self.fits())

    def fits(
        self, *, size: int | None = None, memory: int | None = None, without: str | None = None
    ) -> dict[str, Predictions]:
        """For each run, the benchmark on its own forcings. Runs with the same forcings share one fit."""
        if brought(self.settings):
            raise InputError(
                "This curve refits the benchmark, which cannot be done with predictions that you bring. "
                "Choose the benchmark networks, paper or linear."
            )
        memory = self.memory if memory is None else memory
        return {run: self._fit(self.forcings(run), size, memory, without) for run in self.simulated}

    def _fit(self, forcings: dict[str, Floats], size: int | None, memory: int, without: str | None) -> Predictions:
        choice, seed = self.settings.benchmark, self.settings.seed

        def fit() -> Predictions:
            folds = self.folds(list(forcings.values()))
            benchmark = from_regressor(choice.regressor) if isinstance(choice, OwnRegressor) else BENCHMARKS[choice]
            kept = [values for name, values in forcings.items() if name != without]
            features = checked_features(benchmark.features, kept, memory)
            label = f"Fitting the benchmark of {self.label}"
            return cross_predict(benchmark, features, self.observed, folds, seed=seed, size=size, label=label)

        options = choice, seed, size, memory, self.memory, without
        return cached(self.study, [self.observed, *forcings.values()], options, fit)

    def _own_predictions(self, name: str) -> Floats:
        runs = self.study.runs
        if name in runs and name != "observed":
            if self.variable not in runs[name].data_vars:
                raise InputError(f"The run {name} has no {self.variable!r}. Give its predictions that name.")
            return runs[name][self.variable].values
        columns = [column for column in self.study.variables if column != self.variable]
        if name not in columns:
            raise unknown("run or column of predictions", name, [*model_runs(self.study, self.settings), *columns])
        if len([item for item in scored_variables(self.study, self.settings) if item != name]) > 1:
            raise InputError(f"The column {name!r} predicts one variable. Say which with the setting variables.")
        return series(self.study, name)


def out_of_sample(fits: Mapping[str, Predictions]) -> dict[str, Floats]:
    return {run: fit.out_of_sample for run, fit in fits.items()}


def checked_features(make: Callable[[Floats, int], Singles], forcings: list[Floats], memory: int) -> Singles:
    features, steps = len(forcings) * make(np.zeros((1, 1)), memory).size, forcings[0].size
    if features > MOST_FEATURES or features * steps > MOST_VALUES:
        raise InputError(
            f"The benchmark would have {features:,} features on {steps:,} steps, and the limits are "
            f"{MOST_FEATURES:,} features and {MOST_VALUES:,} values. Use fewer forcings or a shorter memory."
        )
    return make(np.array(forcings), memory)


def _scored_steps(study: Study, settings: MissingSettings, present: Flags) -> tuple[Flags, str]:
    """The steps to score, and where they lie in words."""
    steps = settings.steps(study.runs.values()) & present
    if not study.calibration:
        return steps, "in the record"
    calibration = timeaxis.in_period(study.time, study.calibration)
    outside = steps & ~calibration
    # A year or less before the calibration period is the model's spin-up, not a test of it.
    if (start := int(calibration.argmax())) <= (timeaxis.cycles(study.time).year or 365) + 1:
        outside[:start] = False
    if settings.score_calibration or not outside.any():
        return steps, "including the calibration period"
    return outside, "outside the calibration period"
