"""A model, its data and what is known of their errors; and the least-squares fit that every stage uses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import least_squares

from infocore.identification.covariance import ErrorCovariance, estimated_correlation
from infocore.identification.gaussian import intersection_weights
from infocore.kernels import Floats
from infocore.models import Model, simulate
from infocore.models.rules import Corrections
from infocore.work import checkpoint

Misfit = Callable[[Floats], Floats]
"""From candidates over (member, unknown) to the terms, over (member, ...), whose squares are the cost."""

_NUDGE = 1e-6
UNIFORM_INFORMATION = 12.0  # one over the variance of a parameter that is uniform between its bounds


@dataclass(frozen=True, kw_only=True)
class Problem:
    """`forcings` and `observed` are over (step, variable). `observed` is NaN wherever it must not be used.

    Parameters are searched as positions: 0 at the lower bound and 1 at the upper.
    """

    model: Model
    forcings: Floats
    observed: Floats
    names: tuple[str, ...]
    errors: Floats | None = None
    """Stated standard errors, shaped like `observed`, with NaN for a variable that has none."""
    correlation: float | Literal["estimated", "unknown"] = "estimated"
    memory: float | None = None

    @property
    def first_step(self) -> int:
        """The first step that has an observation."""
        return int(np.isnan(self.observed).all(axis=1).argmin())

    def parameters(self, positions: Floats) -> Floats:
        lower, upper = np.array([(item.lower, item.upper) for item in self.model.parameters]).T
        return lower + positions * (upper - lower)

    def residuals(self, positions: Floats, corrections: Corrections | None = None) -> Floats:
        """Observed less simulated, over (member, step, variable) or, for one position, (step, variable)."""
        checkpoint()
        parameters = self.parameters(positions)
        return self.observed - simulate(self.model, self.forcings, parameters, corrections, self.names)

    def covariance(self, position: Floats, scale: Floats, memory: float) -> ErrorCovariance:
        """Errors of this `scale` and `memory`, with the correlation between variables that was asked for."""
        independent = np.eye(len(self.names))
        if self.correlation == "estimated":
            return ErrorCovariance(scale, estimated_correlation(self.residuals(position) / scale), memory)
        if self.correlation == "unknown":
            each = self.informations(position, ErrorCovariance(scale, independent, memory))
            weights = intersection_weights(each + UNIFORM_INFORMATION * np.eye(len(position)))
            return ErrorCovariance(scale / np.sqrt(weights), independent, memory)
        return ErrorCovariance(scale, independent + self.correlation * (1.0 - independent), memory)

    def stated_or(self, scale: Floats) -> Floats:
        """The stated errors where there are any, and else `scale`."""
        return scale if self.errors is None else np.where(np.isnan(self.errors), scale, self.errors)

    def misfit(self, covariance: ErrorCovariance) -> Misfit:
        return lambda positions: covariance.whitened(self.residuals(positions))

    def informations(self, position: Floats, covariance: ErrorCovariance) -> Floats:
        """What each variable adds to the Fisher information of the position, over (variable, row, column)."""
        slopes = sensitivity(self.misfit(covariance), position)
        return np.einsum("itv,jtv->vij", slopes, slopes)


def sensitivity(misfit: Misfit, point: Floats) -> Floats:
    """The derivative of the misfit, over (unknown, ...), from one ensemble run that keeps within bounds."""
    nudges = np.where(point > 0.5, -_NUDGE, _NUDGE)
    terms = misfit(np.vstack([point, point + np.diag(nudges)]))
    return ((terms[1:] - terms[0]).T / nudges).T


def descend(misfit: Misfit, start: Floats, positions: int, tolerance: float = 1e-6) -> tuple[Floats, float]:
    """The nearest minimum and its cost. The first `positions` unknowns stay between 0 and 1."""
    bounded = np.arange(len(start)) < positions
    found = least_squares(
        lambda point: misfit(point[None]).ravel(),
        start,
        lambda point: sensitivity(misfit, point).reshape(len(point), -1).T,
        bounds=(np.where(bounded, 0.0, -np.inf), np.where(bounded, 1.0, np.inf)),
        ftol=tolerance,
        max_nfev=60,
    )
    return found.x, 2.0 * found.cost
