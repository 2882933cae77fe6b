"""Which process to rewrite: the error that each one's correction alone removes, and whether noise could."""

from dataclasses import dataclass

import numpy as np

from infocore.identification.corrections import Curves
from infocore.identification.covariance import ErrorCovariance, estimated_memory, growing_scale
from infocore.identification.problem import Misfit, Problem, descend, sensitivity
from infocore.kernels import Flags, Floats
from infocore.work import map_parallel

LEVEL = 0.05
_LEAST_REMOVED = 0.005
_PENALTY = 1.0  # a correction to the log odds is expected to be about 1
_SURROGATES = 1999
_BLOCK, _LEAST_BLOCKS = 30, 30


@dataclass(frozen=True)
class Ranking:
    """In the order of the model's processes."""

    removed: Floats
    """The share of the error that the process's curves remove, beyond what the parameters alone can."""
    p: Floats
    """How often noise would favour any process as clearly as the residuals favour this one."""

    @property
    def stands_out(self) -> Flags:
        return (self.p <= LEVEL) & (self.removed >= _LEAST_REMOVED)


def residual_errors(problem: Problem, position: Floats) -> ErrorCovariance:
    """The errors as the residuals show them: growing with the value, and persistent. What was stated is kept."""
    residuals = problem.residuals(position)
    scale = problem.stated_or(growing_scale(residuals, problem.observed))
    memory = estimated_memory(residuals / scale) if problem.memory is None else problem.memory
    return problem.covariance(position, scale, memory)


def rank_processes(problem: Problem, position: Floats, curves: Curves, seed: int = 0) -> Ranking:
    """Refit each process's curves with the parameters, against the parameters alone.

    The error is r' R⁻¹ r. A plain squared error would rest on a few floods, whose noise any process can fit.
    """
    count = len(position)
    for _ in range(2):
        errors = residual_errors(problem, position)
        position, baseline = descend(problem.misfit(errors), position, count)

    def refit(process: int) -> tuple[float, Floats]:
        own = curves.only(process)

        def misfit(points: Floats) -> Floats:
            return own.terms(problem, errors, points[:, :count], points[:, count:], _PENALTY)

        start = np.concatenate([position, np.zeros(own.size)])
        cost = descend(misfit, start, count, tolerance=1e-4)[1]
        return cost, _scores(misfit, start, count).reshape(*problem.observed.shape, own.size).sum(axis=1)

    costs, scores = zip(*map_parallel(refit, range(len(curves.free)), "Ranking the processes"), strict=True)
    # A model that fits to within rounding has no error left to remove.
    error = max(baseline, 1e-2 * np.count_nonzero(~np.isnan(problem.observed)))
    observed = ~np.isnan(problem.observed).all(axis=1)
    p = _sign_flip_test([score[observed] for score in scores], seed)
    return Ranking(np.maximum(baseline - np.array(costs), 0.0) / error, p)


def _scores(misfit: Misfit, start: Floats, count: int) -> Floats:
    """Over (residual, coefficient). Their sum, squared, is the fall in cost that the curves give to first order."""
    residuals = len(terms := misfit(start[None])[0]) - (len(start) - count)
    # With the parameters first, the later columns of Q span what only the curves can do.
    directions = np.linalg.qr(sensitivity(misfit, start).T)[0][:residuals, count:]
    return directions * terms[:residuals, None]


def _sign_flip_test(scores: list[Floats], seed: int) -> Floats:
    """A p-value for each process, corrected for trying them all, from flipping the residuals block by block."""
    steps = len(scores[0])
    starts = np.arange(0, steps, np.clip(steps // _LEAST_BLOCKS, 1, _BLOCK))
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (_SURROGATES + 1, len(starts)))
    signs[0] = 1.0
    falls = np.array([np.square(signs @ np.add.reduceat(score, starts)).sum(axis=1) for score in scores])
    as_large = np.array([np.searchsorted(np.sort(-row), -row, side="right") for row in falls])
    return (as_large.min(axis=0) <= as_large[:, :1]).mean(axis=1)
