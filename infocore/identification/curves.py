"""The curves that correct a model's rules: where their knots lie, and which are fitted."""

from dataclasses import dataclass

import numpy as np

from infocore.identification.problem import Problem
from infocore.kernels import Flags, Floats
from infocore.models.rules import AVAILABLE, FRACTION, INPUTS, KNOTS, MOST_INPUTS, Corrections
from infocore.models.simulation import trace_processes

_QUANTILES = np.linspace(0.05, 0.95, KNOTS)


@dataclass(frozen=True)
class Curves:
    """Both are over (process, input, knot). The values at the `free` knots are the coefficients."""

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


def place_knots(problem: Problem, position: Floats) -> Curves:
    """Knots at quantiles of each input, weighted by the amount moved, so that all have as much to learn."""
    model = problem.model
    trace = trace_processes(model, problem.forcings, problem.parameters(position))[problem.first_step :]
    knots = np.zeros((len(model.processes), MOST_INPUTS, KNOTS))
    for index, process in enumerate(model.processes):
        moved = np.maximum(trace[:, index, AVAILABLE] * trace[:, index, FRACTION], 0.0)
        if moved.any():
            inputs = trace[:, index, INPUTS : INPUTS + len(process.inputs)]
            quantiles = np.quantile(inputs, _QUANTILES, axis=0, weights=moved, method="inverted_cdf")
            knots[index, : len(process.inputs)] = quantiles.T
    return Curves(knots, np.broadcast_to(np.ptp(knots, axis=2, keepdims=True) > 0, knots.shape))
