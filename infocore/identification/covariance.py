"""The full covariance of the errors of several observed series."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.signal import lfilter

from infocore.kernels import Floats, kernel

_REDUNDANT = 1e-10
"""An observation whose error is known to this share of its variance, from the others, adds nothing."""

_LEAST_ERROR = 1e-3
"""Errors are never taken as smaller than this share of the series' spread, or rounding would be a signal."""

_MOST_PERSISTENCE = 0.98


@dataclass(frozen=True)
class ErrorCovariance:
    """cov(e[s, i], e[t, j]) = scale[s, i] scale[t, j] correlation[i, j] exp(-|s - t| / memory).

    `scale` is over (step, variable), or over variables alone. `memory` is in steps.
    """

    scale: Floats
    correlation: Floats
    memory: float = 0.0

    @property
    def persistence(self) -> float:
        """The correlation between one step's error and the next."""
        return float(np.exp(-1.0 / self.memory)) if self.memory else 0.0

    @property
    def root(self) -> Floats:
        """The symmetric square root of the correlation, which exists even where that is singular."""
        variances, axes = np.linalg.eigh(self.correlation)
        return axes * np.sqrt(np.maximum(variances, 0.0)) @ axes.T

    def sample(self, rng: np.random.Generator, members: int, steps: int) -> Floats:
        """Errors with this covariance, over (member, step, variable)."""
        shocks = rng.standard_normal((members, steps, len(self.correlation))) @ self.root
        shocks[:, 1:] *= np.sqrt(1.0 - self.persistence**2)
        return self.scale * lfilter([1.0], [1.0, -self.persistence], shocks, axis=1)

    def whitened(self, residuals: Floats) -> Floats:
        """`residuals` over (..., step, variable), made independent with unit variance. Gaps become 0.

        The sum of squares of the result is r' R⁻¹ r over the values that are present.
        """
        scaled = np.ascontiguousarray((residuals / self.scale).reshape(-1, *residuals.shape[-2:]))
        return _innovations(scaled, self.correlation, self.persistence).reshape(residuals.shape)


@kernel
def _innovations(scaled: Floats, correlation: Floats, persistence: float) -> Floats:
    """A Kalman filter on the errors themselves: exact for any pattern of gaps, in linear time."""
    members, steps, count = scaled.shape
    result = np.zeros_like(scaled)
    expected, spread, gain = np.zeros((members, count)), correlation.copy(), np.empty(count)
    for step in range(steps):
        for variable in range(count):
            variance = spread[variable, variable]
            if np.isnan(scaled[0, step, variable]) or variance < _REDUNDANT:
                continue
            gain[:] = spread[variable]
            gain /= np.sqrt(variance)
            for member in range(members):
                surprise = (scaled[member, step, variable] - expected[member, variable]) / gain[variable]
                result[member, step, variable] = surprise
                for other in range(count):
                    expected[member, other] += gain[other] * surprise
            for row in range(count):
                for other in range(count):
                    spread[row, other] -= gain[row] * gain[other]
        expected *= persistence
        spread -= correlation
        spread *= persistence**2
        spread += correlation
    return result


def constant_scale(residuals: Floats, observed: Floats) -> Floats:
    """The root mean square of each variable's residuals."""
    return np.maximum(np.sqrt(np.nanmean(residuals**2, axis=0)), _LEAST_ERROR * np.nanstd(observed, axis=0))


def growing_scale(residuals: Floats, observed: Floats) -> Floats:
    """The most likely errors of the form a + b |simulated|, over (step, variable)."""
    scale = np.ones_like(residuals)
    for column, (residual, values) in enumerate(zip(residuals.T, observed.T, strict=True)):
        present = ~np.isnan(residual)
        size = np.abs(values - residual)[present]
        shape = _likeliest_shape(residual[present], size / (size.mean() or 1.0))
        level = np.sqrt(np.mean((residual[present] / shape) ** 2))
        scale[present, column] = np.maximum(level * shape, _LEAST_ERROR * np.nanstd(values))
    return scale


def _likeliest_shape(residual: Floats, size: Floats) -> Floats:
    def shape(growing: float) -> Floats:
        return 1.0 - growing + growing * size

    def surprise(growing: float) -> float:
        variance = np.mean((residual / shape(growing)) ** 2) + np.finfo(float).tiny
        return float(np.log(shape(growing)).mean() + 0.5 * np.log(variance))

    return shape(minimize_scalar(surprise, bounds=(0.0, 0.98), method="bounded", options={"xatol": 1e-7}).x)


def estimated_correlation(scaled: Floats) -> Floats:
    """The correlation between the columns, with gaps as zeros so that it is always a valid one."""
    filled = np.nan_to_num(scaled)
    size = np.linalg.norm(filled, axis=0)
    filled /= np.where(size > 0, size, 1.0)
    correlation = filled.T @ filled
    np.fill_diagonal(correlation, 1.0)
    return correlation


def estimated_memory(scaled: Floats) -> float:
    """The memory, in steps, that best explains each error from the last one present in its column."""
    pairs = []
    for column in scaled.T:
        steps = np.flatnonzero(~np.isnan(column))
        pairs.append((column[steps[:-1]], column[steps[1:]], np.diff(steps)))
    earlier, later, gaps = map(np.concatenate, zip(*pairs, strict=True))
    gap = np.median(gaps)

    def misfit(persistence: float) -> float:
        return float(np.sum((later - persistence ** (gaps / gap) * earlier) ** 2))

    best = minimize_scalar(misfit, bounds=(0.0, _MOST_PERSISTENCE), method="bounded", options={"xatol": 1e-7}).x
    return float(-gap / np.log(best)) if misfit(best) < misfit(0.0) else 0.0
