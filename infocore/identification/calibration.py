"""Calibration: the best parameters, and others that the data cannot tell from them."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import differential_evolution

from infocore.identification.covariance import ErrorCovariance, constant_scale
from infocore.identification.problem import Problem, descend
from infocore.kernels import Floats
from infocore.work import checkpoint

EQUALLY_GOOD = 0.02
"""A parameter set is as good as the best if its cost is within this share of the best's."""

_GENERATIONS = 200
_REWEIGHTINGS, _SETTLED = 30, 1e-4
_DIRECTIONS, _HALVINGS = 64, 12


@dataclass(frozen=True)
class Calibration:
    position: Floats
    covariance: ErrorCovariance
    """The errors under which `position` is the best."""


def calibrate(problem: Problem, seed: int = 0) -> Calibration:
    """Minimise r' R⁻¹ r by differential evolution, then by least squares.

    With one variable and no stated errors this is the mean squared error. With several, R is estimated
    again from the residuals between descents, so no variable counts for more because of its units.
    """
    memory = problem.memory or 0.0
    scale = problem.stated_or(np.nanstd(problem.observed, axis=0))
    position = _evolve(problem, ErrorCovariance(scale, np.eye(len(problem.names)), memory), seed)
    for _ in range(_REWEIGHTINGS if len(problem.names) > 1 else 1):
        scale = problem.stated_or(constant_scale(problem.residuals(position), problem.observed))
        covariance = problem.covariance(position, scale, memory)
        last, position = position, descend(problem.misfit(covariance), position, len(position), 1e-10)[0]
        if np.abs(position - last).max() < _SETTLED:
            break
    return Calibration(position, covariance)


def _evolve(problem: Problem, covariance: ErrorCovariance, seed: int) -> Floats:
    misfit, failures = problem.misfit(covariance), list[Exception]()

    def cost(positions: Floats) -> Floats:
        try:
            return np.square(misfit(positions.T)).sum(axis=(1, 2))
        except ValueError as error:
            failures.append(error)
            raise

    try:
        return differential_evolution(
            cost,
            [(0.0, 1.0)] * len(problem.model.parameters),
            popsize=10,
            maxiter=_GENERATIONS,
            tol=0.01,
            atol=1e-6 * problem.observed.size,
            recombination=0.9,
            rng=seed,
            polish=False,
            vectorized=True,
            updating="deferred",
            callback=lambda _, convergence: checkpoint("Calibrating", min(convergence, 1.0)),
        ).x
    except RuntimeError:
        # scipy puts its own error in place of any ValueError, and the user needs the model's.
        if failures:
            raise failures[0] from failures[0].__cause__
        raise


def equally_good(problem: Problem, best: Calibration, count: int, seed: int = 0) -> Floats:
    """`count` positions whose cost is within `EQUALLY_GOOD` of the best's, as far apart as were found."""
    misfit, rng = problem.misfit(best.covariance), np.random.default_rng(seed)
    limit = (1.0 + EQUALLY_GOOD) * np.square(misfit(best.position[None])).sum()
    # Directions are drawn along the valleys of the cost, where a step can go furthest.
    information = problem.informations(best.position, best.covariance).sum(axis=0)
    valleys = np.linalg.cholesky(np.linalg.inv(information + np.eye(len(information))))
    directions = rng.standard_normal((_DIRECTIONS, len(valleys))) @ valleys.T
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    edge = np.tile(best.position, (_DIRECTIONS, 1))
    for halving in range(_HALVINGS):
        further = np.clip(edge + directions / 2**halving, 0.0, 1.0)
        good = np.square(misfit(further)).sum(axis=(1, 2)) <= limit
        edge[good] = further[good]
    chosen = best.position[None]
    for _ in range(count):
        nearest = np.linalg.norm(edge[:, None] - chosen, axis=2).min(axis=1)
        chosen = np.vstack([chosen, edge[nearest.argmax()]])
    return chosen[1:]
