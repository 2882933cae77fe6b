"""Smooth least-squares fits, for taking many conditions out of a series where bins could not hold them."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from infocore.information.continuous import standardised
from infocore.information.estimator import Columns
from infocore.kernels import Floats

_KNOTS = (0.1, 0.3, 0.5, 0.7, 0.9)
_MOST_PAIRED = 8
CURVE_TERMS = len(_KNOTS) + 1


def curve(values: Floats) -> Floats:
    """Centred rows that span the broken lines of `values` with knots at its quantiles. Gaps are zero."""
    known = ~np.isnan(values)
    rows = np.zeros((CURVE_TERMS, values.size))
    if known.any():
        scaled = standardised(values[known])[0]
        hinges = np.vstack([scaled, np.maximum(scaled - np.quantile(scaled, _KNOTS)[:, None], 0)])
        rows[:, known] = hinges - hinges.mean(axis=1, keepdims=True)
    return rows


def surface(columns: Columns) -> Floats:
    """Rows that span a curve of each column, and the products of pairs among the first few."""
    scaled = [standardised(column)[0] for column in columns[:_MOST_PAIRED]]
    products = [first * second for index, first in enumerate(scaled) for second in scaled[:index]]
    return np.vstack([*map(curve, columns), *(product - product.mean() for product in products)])


def solve(gram: Floats, moments: Floats, ridge: float | Floats) -> Floats:
    return cho_solve(cho_factor(gram + ridge * np.eye(len(gram)), check_finite=False), moments, check_finite=False)


def explained(rows: Floats, series: Floats) -> Floats:
    """The least-squares fit of each of the `series` (one a row) on the centred `rows`."""
    mean = series.mean(axis=1, keepdims=True)
    return solve(rows @ rows.T, rows @ (series - mean).T, 1e-6 * rows.shape[1]).T @ rows + mean
