"""The family of measures that mutual information belongs to."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from infocore.errors import InputError, unknown
from infocore.information.binned import Counting
from infocore.information.catalogue import as_estimator
from infocore.information.estimator import Estimator
from infocore.information.measures import DEFAULT
from infocore.information.samples import as_columns, gather
from infocore.kernels import Floats

DIVERGENCES: dict[str, Callable[[Floats], Floats]] = {
    "shannon": lambda u: xlogy(u, u),
    "chi-squared": lambda u: (u - 1) ** 2,
    "hellinger": lambda u: (np.sqrt(u) - 1) ** 2 / 2,
    "total-variation": lambda u: np.abs(u - 1) / 2,
    "jensen-shannon": lambda u: (xlogy(u, u) - (u + 1) * np.log((u + 1) / 2)) / 2,
}


def f_information(
    x: ArrayLike,
    y: ArrayLike,
    f: str | Callable[[Floats], Floats] = "shannon",
    estimator: Estimator | str = DEFAULT,
) -> float:
    """The mean of f(p(x, y) / p(x)p(y)) under independence: the f-divergence of the joint from the product.

    `f` is a name in `DIVERGENCES`, or a convex function of an array with f(1) = 0 that is defined at 0.
    "shannon" gives the mutual information, the only member that adds up over independent experiments.
    """
    if isinstance(f, str) and f not in DIVERGENCES:
        raise unknown("divergence", f, DIVERGENCES)
    function = DIVERGENCES[f] if isinstance(f, str) else f
    samples = gather({"x": as_columns(x), "y": as_columns(y), "given": []}, as_estimator(estimator))
    if not isinstance(samples.estimator, Counting):
        raise InputError("An f-divergence needs the probabilities of cells. Use the binned or discrete estimator.")
    ratios = np.exp(samples.estimator.local_information(*samples.sides))
    value = float(np.mean(function(ratios) / ratios))
    empty = 1 - float(np.mean(1 / ratios))  # What independence would put in the cells that no sample is in.
    if empty > 1e-12:
        with np.errstate(divide="ignore", invalid="ignore"):
            value += empty * float(function(np.zeros(1))[0])
    if np.isnan(value):
        raise InputError("f gave NaN. Define it for every ratio, 0 included (scipy.special.xlogy helps).")
    return value
