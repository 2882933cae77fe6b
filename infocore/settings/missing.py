"""The settings of the missing-information analyses."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from infocore.information.binned import Binned
from infocore.information.catalogue import as_estimator
from infocore.information.estimator import Estimator
from infocore.settings.base import Settings, flag, names, probability, setting, whole

BENCHMARKS = ("networks", "paper", "linear")
PREDICTIONS = "predictions:"
PRIORS = ("bootstrap", "gaussian_process", "empirical")


@dataclass(frozen=True, eq=False)
class OwnRegressor:
    """A private, unfitted copy of the user's regressor, so that later changes to theirs alter no result."""

    regressor: Any

    def __str__(self) -> str:
        return " ".join(repr(self.regressor).split())


def _benchmark(value: Any) -> str | OwnRegressor:
    if isinstance(value, OwnRegressor):
        return value
    if hasattr(value, "fit") and hasattr(value, "predict"):
        from sklearn.base import clone

        return OwnRegressor(clone(value))
    brought = isinstance(value, str) and value.startswith(PREDICTIONS) and value != PREDICTIONS
    if not brought and value not in BENCHMARKS:
        raise ValueError
    return str(value)


def _priors(value: str | Iterable[str]) -> tuple[str, ...]:
    chosen = names(value.replace(",", " ").split() if isinstance(value, str) else value)
    if chosen != ("all",) and not set(chosen) <= set(PRIORS):
        raise ValueError
    return PRIORS if chosen == ("all",) else chosen


def _tolerance(value: Any) -> float:
    if not 0 <= float(value) < math.inf:
        raise ValueError
    return float(value)


@dataclass(frozen=True, kw_only=True)
class MissingSettings(Settings):
    variables: Sequence[str] | None = setting(
        None, names, "The variables to score. Default: all that are both observed and simulated."
    )
    estimator: Estimator = setting(
        Binned(bins=11), as_estimator, "The estimator: binned:bins=11, discrete, ksg:k=4 or gaussian."
    )
    benchmark: Any = setting(
        "networks",
        _benchmark,
        "The benchmark: networks, paper, linear, predictions:NAME for a column or a run of your own "
        "out-of-sample predictions, or (from Python) a scikit-learn regressor.",
    )
    memory: int | None = setting(
        None,
        whole(0, 1_000_000),
        "How far back the benchmark sees the forcings, a whole number of steps. Default: 128 days.",
    )
    score_calibration: bool = setting(
        False, flag, "Also score the steps on which the model was calibrated: true or false."
    )
    alpha: float = setting(0.05, probability, "Intervals have the level 1 - alpha, with alpha between 0 and 1.")
    priors: Sequence[str] = setting(
        (),
        _priors,
        "Data-only priors to set the model against: bootstrap, gaussian_process, empirical or all.",
    )
    tolerance: float = setting(
        0.0,
        _tolerance,
        "For conditions: the largest error that is no failure, 0 or more, in the variable's units.",
    )
    virtual_run: str | None = setting(
        None, str, "For conditions: a run that stands in for the truth in virtual events. Default: none."
    )
