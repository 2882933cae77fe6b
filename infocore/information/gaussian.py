"""The linear estimator: exact for jointly Gaussian variables, blind to anything else."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from infocore.information.continuous import CONSTANT, DETERMINISTIC, Continuous, varying
from infocore.information.estimator import Columns, Measure, Series
from infocore.kernels import Floats

_RESOLUTION = 1e-12
"""A share of the variance below which rounding decides. It caps each dimension at 13.8 nats."""


@dataclass(frozen=True)
class Gaussian(Continuous):
    """Information from covariances. Its transfer entropy is half of Granger's causality."""

    name = "gaussian"

    def local_entropy(self, x: Columns) -> Floats:
        if not (parts := varying(x)):
            return np.zeros(x[0].size)
        centred = _centred(parts, x[0].size)
        variances, axes = np.linalg.eigh(centred @ centred.T / x[0].size)
        return _surprise(axes.T @ centred, variances)

    def local_information(self, x: Columns, y: Columns, given: Columns) -> Floats:
        before, after = _unexplained(x, y, given)
        return _surprise(before, np.ones(len(before))) - _surprise(after, (after * after).mean(axis=1))

    def information(self, x: Columns, y: Columns, given: Columns) -> Measure:
        if not varying(x) or not varying(y):
            return Measure(0.0, CONSTANT)
        after = _unexplained(x, y, given)[1]
        left = np.clip((after * after).mean(axis=1), _RESOLUTION, 1.0)
        return Measure(float(np.log(1 / left).sum() / 2), DETERMINISTIC if np.any(left <= _RESOLUTION) else "")

    def shifted_information(self, x: Series, y: Columns, given: Columns, shifts: range) -> Floats:
        """Every shift at once: the source's projections on the other series are cross-correlations."""
        source = x - x.mean()
        if not source.any():
            return np.zeros(len(shifts))
        conditions = _basis(_centred(given, x.size))
        axes = np.vstack([conditions, _basis(_beyond(_centred(y, x.size), conditions))])
        spectrum = fft.rfft(source / source.std()) * fft.rfft(axes).conj()
        shares = (fft.irfft(spectrum, x.size)[:, np.array(shifts) % x.size] / x.size) ** 2
        before = np.maximum(1 - shares[: len(conditions)].sum(axis=0), _RESOLUTION)
        return np.log(before / np.maximum(1 - shares.sum(axis=0), _RESOLUTION)) / 2


def _unexplained(x: Columns, y: Columns, given: Columns) -> tuple[Floats, Floats]:
    """The canonical parts of y that `given` leaves (variance 1), and what x then leaves of each."""
    size = x[0].size
    conditions = _basis(_centred(given, size))
    source, target = (_basis(_beyond(_centred(side, size), conditions)) for side in (x, y))
    shared = target @ source.T / size
    target = np.linalg.eigh(shared @ shared.T)[1].T @ target
    return target, _beyond(target, source)


def _centred(columns: Columns, size: int) -> Floats:
    rows = np.array(columns, dtype=float).reshape(len(columns), size)
    return rows - rows.mean(axis=1, keepdims=True)


def _basis(rows: Floats) -> Floats:
    """Uncorrelated rows of variance 1 that span the same space. Duplicates and constants drop out."""
    variances, axes = np.linalg.eigh(rows @ rows.T / rows.shape[1])
    kept = variances > _RESOLUTION
    return (axes[:, kept] / np.sqrt(variances[kept])).T @ rows


def _beyond(rows: Floats, basis: Floats) -> Floats:
    return rows - (rows @ basis.T / rows.shape[1]) @ basis


def _surprise(rows: Floats, variances: Floats) -> Floats:
    """Minus the log density of uncorrelated rows. An unresolved row counts as a typical one at the floor."""
    floored = np.maximum(variances, _RESOLUTION)[:, None]
    squares = np.where(floored > _RESOLUTION, rows * rows / floored, 1.0)
    return (np.log(2 * np.pi * floored) + squares).sum(axis=0) / 2
