"""System identification: curves that correct the model's rules, fitted so that it runs freely."""

from dataclasses import dataclass

import numpy as np

from infocore.identification.calibration import Calibration
from infocore.identification.covariance import ErrorCovariance, growing_scale
from infocore.identification.problem import Problem, descend
from infocore.kernels import Flags, Floats
from infocore.models.rules import AVAILABLE, FRACTION, INPUTS, KNOTS, MOST_INPUTS, Corrections
from infocore.models.simulation import trace_processes

_QUANTILES = np.linspace(0.05, 0.95, KNOTS)
PENALTY = 0.03
MIX = 0.5


@dataclass(frozen=True)
class Curves:
    """Where the knots lie, over (process, input, knot), and which of their values are `free` to be fitted."""

    knots: Floats
    free: Flags

    @property
    def size(self) -> int:
        return int(self.free.sum())

    def only(self, process: int) -> "Curves":
        return Curves(self.knots, self.free & (np.arange(len(self.free)) == process)[:, None, None])

    def corrections(self, coefficients: Floats) -> Corrections:
        """The curves with these values, over (..., coefficient), at their free knots."""
        values = np.zeros((*coefficients.shape[:-1], *self.free.shape))
        values[..., self.free] = coefficients
        return Corrections(self.knots, values)

    def terms(
        self,
        problem: Problem,
        errors: ErrorCovariance,
        positions: Floats,
        coefficients: Floats,
        penalty: float,
    ) -> Floats:
        """Over (member, term): the whitened residuals, then the pull of each coefficient toward zero."""
        whitened = errors.whitened(problem.residuals(positions, self.corrections(coefficients)))
        return np.hstack([whitened.reshape(len(whitened), -1), np.sqrt(penalty) * coefficients])


def place_knots(problem: Problem, position: Floats) -> Curves:
    """Knots at quantiles of each input, weighted by the amount moved, so that each has as much to learn from."""
    model = problem.model
    observed = np.flatnonzero(~np.isnan(problem.observed).all(axis=1))
    trace = trace_processes(model, problem.forcings, problem.parameters(position))[
        observed[0] : observed[-1] + 1
    ]
    knots = np.zeros((len(model.processes), MOST_INPUTS, KNOTS))
    for index, process in enumerate(model.processes):
        moved = np.maximum(trace[:, index, AVAILABLE] * trace[:, index, FRACTION], 0.0)
        if moved.any():
            inputs = trace[:, index, INPUTS : INPUTS + len(process.inputs)]
            quantiles = np.quantile(inputs, _QUANTILES, axis=0, weights=moved, method="inverted_cdf")
            knots[index, : len(process.inputs)] = quantiles.T
    return Curves(knots, np.broadcast_to(np.ptp(knots, axis=2, keepdims=True) > 0, knots.shape))


def learn_corrections(
    problem: Problem, calibration: Calibration, curves: Curves, ranking=None
) -> Corrections:
    """Fit all the curves together, with the parameters held at their calibrated values."""
    position, plain = calibration.position, calibration.covariance
    residuals = problem.residuals(position)
    growing = problem.stated_or(growing_scale(residuals, problem.observed))
    scale = ((1 - MIX) * plain.scale**-2 + MIX * growing**-2) ** -0.5
    errors = problem.covariance(position, scale, plain.memory)
    penalty = PENALTY * np.square(errors.whitened(residuals)).sum() / len(problem.names)

    def misfit(coefficients: Floats) -> Floats:
        return curves.terms(problem, errors, np.tile(position, (len(coefficients), 1)), coefficients, penalty)

    return curves.corrections(descend(misfit, np.zeros(curves.size), 0)[0])
