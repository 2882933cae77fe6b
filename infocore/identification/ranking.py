"""Which process to rewrite: the error that each one's correction alone removes, and whether noise could."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from infocore.identification.covariance import ErrorCovariance, estimated_memory, growing_scale
from infocore.identification.curves import Curves
from infocore.identification.problem import Problem, descend, sensitivity
from infocore.kernels import Flags, Floats
from infocore.work import map_parallel

LEVEL = 0.05
_GAUSSIAN_LEVEL = 0.01  # stricter where it stands alone, because real errors have heavier tails
_SURROGATES = 1999
_BLOCK, _LEAST_BLOCKS = 30, 30
_ROUNDS = 2


@dataclass(frozen=True)
class Ranking:
    """In the order of the model's processes. The p-values allow for having tried every process."""

    removed: Floats
    """The share of the error that the process's curves remove, beyond what the parameters alone can."""
    gaussian_p: Floats
    """How often Gaussian noise would let any process remove as much."""
    sign_p: Floats
    """How often the residuals, with their signs flipped block by block, favour any process as clearly."""

    @property
    def p(self) -> Floats:
        return np.maximum(self.gaussian_p, self.sign_p)

    @property
    def stands_out(self) -> Flags:
        return self.p <= LEVEL

    @property
    def correctable(self) -> bool:
        """Whether there is more to learn than noise. The errors may show that without blaming one process."""
        return bool((self.stands_out | (self.gaussian_p <= _GAUSSIAN_LEVEL)).any())


def residual_errors(problem: Problem, position: Floats) -> ErrorCovariance:
    """The errors as the residuals show them, growing with the value and persistent, unless stated."""
    residuals = problem.residuals(position)
    scale = problem.stated_or(growing_scale(residuals, problem.observed))
    memory = estimated_memory(residuals / scale) if problem.memory is None else problem.memory
    return problem.covariance(position, scale, memory)


def rank_processes(problem: Problem, position: Floats, curves: Curves, seed: int = 0) -> Ranking:
    """Refit each process's curves with the parameters, against the parameters alone.

    The error is r' R⁻¹ r. A plain squared error would rest on a few floods, whose noise any process can fit.
    """
    processes = range(len(curves.free))
    if not processes:
        return Ranking(*np.empty((3, 0)))
    for _ in range(_ROUNDS):
        errors = residual_errors(problem, position)
        position, baseline = descend(problem.misfit(errors), position, len(position))
    alone = [curves.only(process) for process in processes]
    fits = map_parallel(lambda own: _refit(problem, errors, position, own), alone, "Ranking the processes")
    costs, scores = zip(*fits, strict=True)
    # Errors have a floor, so a model that is right but for rounding costs about 0, with nothing to remove.
    samples = np.count_nonzero(errors.whitened(problem.residuals(position)))
    removed = np.maximum(baseline - np.array(costs), 0.0) / max(baseline, 0.01 * samples, 1e-12)
    chance = chdtrc([max(own.size, 1) for own in alone], removed * samples)
    return Ranking(removed, np.minimum(chance * len(processes), 1.0), _sign_flip_test(scores, seed))


def _refit(problem: Problem, errors: ErrorCovariance, position: Floats, curves: Curves) -> tuple[float, Floats]:
    """The least cost with these curves, and their scores over (observed step, coefficient).

    The scores, summed over steps and squared, are the fall in cost to first order.
    """
    count, size = len(position), problem.observed.size

    def misfit(points: Floats) -> Floats:
        residuals = problem.residuals(points[:, :count], curves.corrections(points[:, count:]))
        # The coefficients are terms too: a correction to the log odds is expected to be about 1.
        return np.hstack([errors.whitened(residuals).reshape(len(points), size), points[:, count:]])

    start = np.concatenate([position, np.zeros(curves.size)])
    # With the parameters first, the later columns of Q span what only the curves can do.
    directions = np.linalg.qr(sensitivity(misfit, start).T)[0][:size, count:]
    scores = (directions * misfit(start[None])[0, :size, None]).reshape(*problem.observed.shape, curves.size)
    observed = ~np.isnan(problem.observed).all(axis=1)
    return descend(misfit, start, count, tolerance=1e-4)[1], scores.sum(axis=1)[observed]


def _sign_flip_test(scores: tuple[Floats, ...], seed: int) -> Floats:
    steps = len(scores[0])
    starts = np.arange(0, steps, np.clip(steps // _LEAST_BLOCKS, 1, _BLOCK))
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (_SURROGATES + 1, len(starts)))
    signs[0] = 1.0
    falls = np.array([np.square(signs @ np.add.reduceat(score, starts)).sum(axis=1) for score in scores])
    as_large = np.array([np.searchsorted(np.sort(-row), -row, side="right") for row in falls])
    return (as_large.min(axis=0) <= as_large[:, :1]).mean(axis=1)
