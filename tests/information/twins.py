"""Slow, plain versions of the kernels, written straight from the equations."""

from collections import Counter
from math import log

import numpy as np
from scipy.special import digamma


def entropy(*columns):
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    return -sum(count / len(rows) * log(count / len(rows)) for count in Counter(rows).values())


def information(x, y, given=()):
    return entropy(*x, *given) + entropy(*y, *given) - entropy(*x, *y, *given) - entropy(*given)


def distances(columns):
    points = np.array(columns)
    return np.abs(points[:, :, None] - points[:, None, :]).max(axis=0)


def local_ksg(x, y, given, k):
    radii = np.sort(distances([*x, *y, *given]), axis=1)[:, [k]]

    def inside(columns):
        return (distances(columns) < radii).sum(axis=1) if columns else len(radii)

    return digamma(k) + digamma(inside(given)) - digamma(inside([*x, *given])) - digamma(inside([*y, *given]))


def gaussian(x, y, given):
    def log_volume(columns):
        return np.linalg.slogdet(np.atleast_2d(np.cov(columns)))[1] if columns else 0.0

    joint = log_volume([*x, *y, *given])
    return (log_volume([*x, *given]) + log_volume([*y, *given]) - joint - log_volume(given)) / 2
