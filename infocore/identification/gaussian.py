"""Exact results for linear Gaussian problems: updating, fusing and judging a residual."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from infocore.errors import InputError
from infocore.kernels import Floats


@dataclass(frozen=True)
class Distances:
    """How a residual r sits in its covariance R, whose eigenvalues are λ²."""

    mahalanobis: float
    """r' R⁻¹ r. Its expected value is the number of observations."""
    canonical: float
    """The square root of the sum of λ²."""
    eigenvalue_ratio: float
    """The largest λ over the smallest. Where it is large, small departures count heavily against a model."""


def error_covariance(
    errors: ArrayLike, times: ArrayLike = (0.0,), memory: float = 0.0, correlation: ArrayLike | None = None
) -> Floats:
    """The covariance of variables with these `errors`, each observed at all `times`, ordered time by time.

    Errors are correlated in time as exp(-|Δt| / memory), and between variables by `correlation`.
    """
    if not memory >= 0:
        raise InputError(f"The memory cannot be {memory}. Give a time of 0 or more.")
    errors = np.atleast_1d(np.asarray(errors, float))
    between = np.eye(len(errors)) if correlation is None else _covariance(correlation, len(errors))
    apart = np.abs(np.subtract.outer(times, times))
    return np.kron(np.exp(-apart / memory) if memory else np.eye(len(apart)), between * np.outer(errors, errors))


def gaussian_update(
    mean: ArrayLike, covariance: ArrayLike, operator: ArrayLike, observed: ArrayLike, errors: ArrayLike
) -> tuple[Floats, Floats]:
    """The mean and covariance of x after observing `operator` x, with error covariance `errors`.

    NaN in `observed` is a gap. Observations that repeat others add nothing.
    """
    mean, observed = np.atleast_1d(np.asarray(mean, float), np.asarray(observed, float))
    covariance, errors = _covariance(covariance, len(mean)), _covariance(errors, len(observed))
    operator = np.atleast_2d(np.asarray(operator, float))
    if operator.shape != (len(observed), len(mean)):
        raise InputError(f"The operator needs {len(observed)} rows, one per observation, and {len(mean)} columns.")
    present = ~np.isnan(observed)
    operator, errors = operator[present], errors[np.ix_(present, present)]
    gain = covariance @ operator.T @ inverse(operator @ covariance @ operator.T + errors)
    kept = np.eye(len(mean)) - gain @ operator
    return mean + gain @ (observed[present] - operator @ mean), kept @ covariance @ kept.T + gain @ errors @ gain.T


def covariance_intersection(means: Sequence[ArrayLike], covariances: Sequence[ArrayLike]) -> tuple[Floats, Floats]:
    """Fuse estimates of one quantity so that the result is safe whatever the correlation between them."""
    centres = [np.atleast_1d(np.asarray(mean, float)) for mean in means]
    if not centres or len(centres) != len(covariances) or len({len(centre) for centre in centres}) > 1:
        raise InputError("Give one covariance for each mean, and means of one length.")
    matrices = np.array([_covariance(covariance, len(centres[0])) for covariance in covariances])
    if np.linalg.eigvalsh(matrices).min() <= 0:
        raise InputError("Covariance intersection needs covariances with no direction of zero variance.")
    informations = np.linalg.inv(matrices)
    weighted = intersection_weights(informations)[:, None, None] * informations
    covariance = np.linalg.inv(weighted.sum(axis=0))
    return covariance @ np.einsum("kij,kj->i", weighted, centres), covariance


def intersection_weights(informations: Floats) -> Floats:
    """The weights, summing to 1, on these positive definite inverse covariances that leave least volume."""

    def volume(weights: Floats) -> tuple[float, Floats]:
        total = np.tensordot(weights, informations, 1)
        return -np.linalg.slogdet(total)[1], -np.einsum("ij,kji->k", np.linalg.inv(total), informations)

    count = len(informations)
    whole = {"type": "eq", "fun": lambda weights: weights.sum() - 1.0}
    found = minimize(volume, np.full(count, 1 / count), jac=True, bounds=[(1e-9, 1)] * count, constraints=whole)
    return found.x / found.x.sum()


def residual_distances(residual: ArrayLike, covariance: ArrayLike) -> Distances:
    """A residual's Mahalanobis distance, and its covariance's canonical distance and eigenvalue ratio."""
    residual = np.atleast_1d(np.asarray(residual, float))
    present = ~np.isnan(residual)
    if not present.any():
        raise InputError("The residual holds only gaps. Give at least one value.")
    matrix = _covariance(covariance, len(residual))[np.ix_(present, present)]
    variances = np.linalg.eigvalsh(matrix)
    return Distances(
        mahalanobis=float(residual[present] @ inverse(matrix) @ residual[present]),
        canonical=float(np.sqrt(np.trace(matrix))),
        eigenvalue_ratio=float(np.sqrt(variances[-1] / variances[0])) if variances[0] > 0 else np.inf,
    )


def inverse(covariance: Floats) -> Floats:
    """A generalised inverse, taken on the correlations so that units do not decide what counts as zero."""
    size = np.sqrt(np.diag(covariance))
    size = np.where(size > 0, size, 1.0)
    sizes = np.outer(size, size)
    return np.linalg.pinv(covariance / sizes, rtol=1e-12, hermitian=True) / sizes


def _covariance(values: ArrayLike, size: int) -> Floats:
    matrix = np.atleast_2d(np.asarray(values, float))
    if matrix.shape != (size, size) or not np.isfinite(matrix).all():
        raise InputError(f"A covariance here must be a finite {size} × {size} matrix, not one of shape {matrix.shape}.")
    tolerance = 1e-9 * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > tolerance or np.linalg.eigvalsh(matrix)[0] < -tolerance:
        raise InputError("A covariance must be symmetric, with no negative eigenvalue. Check its correlations.")
    return matrix
