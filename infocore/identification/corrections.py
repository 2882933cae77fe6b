"""System identification: fitting all the corrections together, to improve the free run."""

import numpy as np

from infocore.identification.calibration import Calibration
from infocore.identification.covariance import ErrorCovariance, constant_scale, growing_scale
from infocore.identification.curves import Curves
from infocore.identification.problem import Problem, descend
from infocore.kernels import Floats
from infocore.models.rules import KNOTS, Corrections

# What a unit of log odds must earn, as a share of one variable's error. Bends are what overfits.
_SIZE_PENALTY = 0.001
_BEND_PENALTY = 0.1


def learn_corrections(problem: Problem, calibration: Calibration, curves: Curves) -> Corrections:
    """The parameters keep their calibrated values, so the corrections are all that the two runs differ by."""
    position = calibration.position
    errors = _tempered_errors(problem, calibration)
    error = np.sqrt(np.square(errors.whitened(problem.residuals(position))).sum() / len(problem.names))

    def misfit(coefficients: Floats) -> Floats:
        members = len(coefficients)
        residuals = problem.residuals(np.tile(position, (members, 1)), curves.corrections(coefficients))
        rises = np.diff(coefficients.reshape(members, -1, KNOTS))
        terms = (
            errors.whitened(residuals) / error,
            _SIZE_PENALTY**0.5 * coefficients,
            _BEND_PENALTY**0.5 * rises,
        )
        return np.hstack([term.reshape(members, -1) for term in terms])

    return curves.corrections(descend(misfit, np.zeros(curves.size), 0, tolerance=1e-8)[0])


def _tempered_errors(problem: Problem, calibration: Calibration) -> ErrorCovariance:
    """Weights between equal ones and those of errors that grow with the value.

    Equal weights would teach the rules only the few largest events; the others would neglect them.
    """
    residuals = problem.residuals(calibration.position)
    root = np.sqrt(growing_scale(residuals, problem.observed))
    root *= np.sqrt(np.nanmean((residuals / root) ** 2, axis=0)) + np.finfo(float).eps
    scale = ((constant_scale(residuals, problem.observed) ** -2 + root**-2) / 2) ** -0.5
    return problem.covariance(calibration.position, problem.stated_or(scale), calibration.covariance.memory)
