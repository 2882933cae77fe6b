"""Tests against circular shifts of the source, and control of false discoveries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control

from infocore.information.continuous import standardised
from infocore.information.estimator import Columns, Estimator, Series
from infocore.kernels import Floats, kernel

_STAGES = ((19, 0.35), (199, 0.1), (1999, 0.01))
"""Early stopping: so many surrogates, and the p-value above which no more are drawn.

The limits fall from stage to stage, so a final p of x or less implies one of x or less at the stage whose range
holds x. That keeps the p-value valid at every level.
"""


class Trial(NamedTuple):
    """I(source; target | given), on prepared series."""

    source: Series
    target: Columns
    given: Columns


class Outcome(NamedTuple):
    p: float
    smallest_p: float


class Surrogates:
    """A trial's values under circular shifts of its source."""

    def __init__(self, estimator: Estimator, trial: Trial) -> None:
        self.estimator, self.trial = estimator, trial
        self._drawn: dict[int, tuple[float, Floats]] = {}

    def draw(self, count: int = _STAGES[0][0]) -> tuple[float, Floats]:
        """The value without a shift, and at `count` shifts spread evenly on both sides."""
        if count not in self._drawn:
            stride, behind = self.trial.source.size // (count + 1), count // 2
            shifts = range(-behind * stride, (count + 1 - behind) * stride, stride)
            values = self.estimator.shifted_information(*self.trial, shifts)
            self._drawn[count] = (
                float(values[behind]),
                np.concatenate([values[:behind], values[behind + 1 :]]),
            )
        return self._drawn[count]


def shift_test(lags: Sequence[Surrogates], value: float, wanted: int, stop_early: bool) -> Outcome:
    """One test of the largest value over a link's `lags`, against the largest at each shift.

    Both the source's own `value` and its stand-in's must beat the surrogates. The first alone would pass on a
    shared calendar. The second alone would pass against the direction of a link, since a rank among
    neighbours knows a little of the future.

    There may be room for fewer surrogates than `wanted`: shifts closer than the number of lags repeat each other.
    """
    most = min(wanted, min(lag.trial.source.size for lag in lags) // len(lags) - 1)
    if most < 1:
        return Outcome(np.nan, np.nan)
    stages = [(count, limit) for count, limit in _STAGES if stop_early and 2 * count < most]
    for count, limit in [*stages, (most, 0.0)]:
        own, others = zip(*(lag.draw(count) for lag in lags), strict=True)
        exceeded = np.count_nonzero(np.max(others, axis=0) >= min(max(own), value) - 1e-12)
        p = (exceeded + 1) / (count + 1)
        if p > limit:
            break
    return Outcome(float(p), 1 / (most + 1))


def confirmed(outcome: Outcome, lags: Sequence[Surrogates]) -> Outcome:
    """The outcome if a second, short test passes too, and otherwise one with that test's p-value."""
    p, floor = shift_test(lags, np.inf, _STAGES[0][0], stop_early=False)
    return outcome._replace(p=max(p, outcome.p)) if p > floor else outcome


def q_values(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values. NaN is no test, and stays NaN."""
    q = np.full(p.shape, np.nan)
    tested = ~np.isnan(p)
    if tested.any():
        q[tested] = false_discovery_control(p[tested])
    return q


@kernel
def persistence(values: Floats) -> float:
    """The correlation of a series with itself one step later, leaving out gaps."""
    paired = ~(np.isnan(values[1:]) | np.isnan(values[:-1]))
    if paired.sum() < 3:
        return 0.0
    return (standardised(values[1:][paired])[0] * standardised(values[:-1][paired])[0]).mean()


def effective_samples(samples: int, first: float, second: float) -> int:
    """Bartlett's number of independent samples, for two series of these persistences."""
    shared = max(first * second, 0.0)
    return max(round(samples * (1 - shared) / (1 + shared)), 1)
