"""How well the calibrated parameters are known, with and without the correlation of the errors."""

from dataclasses import dataclass, replace

import numpy as np

from infocore.identification.calibration import Calibration
from infocore.identification.covariance import ErrorCovariance
from infocore.identification.problem import UNIFORM_INFORMATION, Problem, sensitivity
from infocore.identification.ranking import residual_errors
from infocore.kernels import Floats
from infocore.work import checkpoint

_BATCHES, _DRAWS = 20, 50


@dataclass(frozen=True)
class Uncertainty:
    """Standard errors of the parameters, to first order, as shares of their ranges."""

    errors: ErrorCovariance
    correlated: Floats
    independent: Floats
    """What errors of the same size would have given, had they been taken as independent."""


def parameter_uncertainty(problem: Problem, calibration: Calibration, seed: int = 0) -> Uncertainty:
    """Pass errors like the residuals through the linearised calibration.

    This holds even where calibration weighted the errors otherwise, as the mean squared error does.
    """
    position, count = calibration.position, len(calibration.position)
    slopes = sensitivity(problem.misfit(calibration.covariance), position).reshape(count, -1)
    prior = UNIFORM_INFORMATION * np.eye(count)
    response = np.linalg.inv(slopes @ slopes.T + prior)

    def spread(errors: ErrorCovariance) -> Floats:
        rng, pulls = np.random.default_rng(seed), []
        for _ in range(_BATCHES):
            checkpoint()
            drawn = errors.sample(rng, _DRAWS, len(problem.observed))
            drawn[:, np.isnan(problem.observed)] = np.nan
            pulls.append(calibration.covariance.whitened(drawn).reshape(_DRAWS, -1) @ slopes.T)
        pull = np.vstack(pulls)
        return np.sqrt(np.diag(response @ (pull.T @ pull / len(pull) + prior) @ response))

    errors = residual_errors(problem, position)
    independent = residual_errors(replace(problem, correlation=0.0, memory=0.0), position)
    return Uncertainty(errors, spread(errors), spread(independent))
