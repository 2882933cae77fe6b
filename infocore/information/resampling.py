"""Intervals from leaving out one block of time after another.

A bootstrap would repeat rows, which neighbours read as ties and bins read as structure.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from infocore.errors import InputError
from infocore.information.estimator import Estimator
from infocore.information.samples import as_columns, gather
from infocore.kernels import Floats, Ints

BLOCKS = 12
MOST_BLOCKS = 24
LEAST_WHOLE_YEARS = 8


@dataclass(frozen=True)
class Estimate:
    """A value, and what it becomes as each block is left out. `a - b` is their paired difference.

    `chance` holds the surrogates' values where their mean was subtracted, since that mean is uncertain too.
    """

    value: float
    left_out: Floats
    chance: Floats = field(default_factory=lambda: np.zeros(1))

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.value - other.value, self.left_out - other.left_out, self.chance - other.chance)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.value + other.value, self.left_out + other.left_out, self.chance + other.chance)

    @property
    def error(self) -> float:
        """The standard error; NaN with fewer than two blocks."""
        if self.left_out.size < 2:
            return np.nan
        spread = self.left_out.var() * (self.left_out.size - 1)
        return float(np.sqrt(spread + self.chance.var() / max(self.chance.size - 1, 1)))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        reach = float(stdtrit(self.left_out.size - 1, (1 + level) / 2)) * self.error
        return self.value - reach, self.value + reach

    @property
    def p(self) -> float:
        """The two-sided p-value of a true value of zero."""
        if abs(self.value) < 1e-12:
            return 1.0
        score = abs(self.value) / np.maximum(self.error, 1e-12)
        return float(2 * stdtr(self.left_out.size - 1, -score))


def time_blocks(steps: Ints, year: float | None, length: int | None = None) -> Ints:
    """A block, numbered from 0, for each of the rising `steps`, such that blocks are alike in season.

    A long record is cut into whole years. A shorter one is cut into pieces that are dealt to the blocks in
    turn, so that each block samples the whole year; blocks of one season would count the seasons as noise.
    With a `length`, pieces have that many steps.
    """
    elapsed = steps - steps[0]
    years = (elapsed[-1] + 1) / year if year else 0.0
    if length:
        labels = elapsed // length % MOST_BLOCKS
    elif year and years >= LEAST_WHOLE_YEARS:
        whole = int(years + 0.5)
        labels = np.minimum(elapsed // year, whole - 1).astype(np.int64) * min(whole, MOST_BLOCKS) // whole
    else:
        pieces = min((3, 4, 5), key=lambda count: round(_seasonal_imbalance(years, count), 1))
        labels = np.arange(steps.size) * (BLOCKS * pieces) // steps.size % BLOCKS
    return renumbered(labels)


def renumbered(blocks: Ints) -> Ints:
    """The same blocks, numbered from 0 with none missing."""
    return (np.cumsum(np.bincount(blocks) > 0) - 1)[blocks]


def _seasonal_imbalance(years: float, pieces: int) -> float:
    """How much of the first two annual harmonics survives in so many evenly spaced pieces of a record."""
    phases = 2j * np.pi * np.arange(pieces) * years / pieces
    return float(abs(np.exp(phases).mean()) + abs(np.exp(2 * phases).mean()) / 2)


def information_estimate(
    x: ArrayLike, y: ArrayLike, given: ArrayLike | None = None, *, blocks: ArrayLike, estimator: Estimator
) -> Estimate:
    """I(x; y | given) without its first-order bias. `blocks` labels each row; rows with gaps are dropped."""
    samples = gather({"x": as_columns(x), "y": as_columns(y), "given": as_columns(given)}, estimator)
    estimator, (first, second, third) = samples.estimator, samples.sides
    short = [estimator.entropy_shortfall(side) for side in ([*first, *third], [*second, *third])]
    bias = estimator.entropy_shortfall([*first, *second, *third]) - sum(short)
    bias += estimator.entropy_shortfall(third) if third else 0.0
    left_out = estimator.left_out_information(first, second, third, _labels(blocks, samples.rows))
    return Estimate(estimator.information(first, second, third).value - bias, left_out - bias)


def entropy_estimate(x: ArrayLike, *, blocks: ArrayLike, estimator: Estimator) -> Estimate:
    """The entropy of x without its first-order bias. `blocks` labels each row."""
    samples = gather({"x": as_columns(x)}, estimator)
    (columns,) = samples.sides
    local = samples.estimator.local_entropy(columns) + samples.entropy_offset().value
    local += samples.estimator.entropy_shortfall(columns)
    labels = _labels(blocks, samples.rows)
    left_out = (local.sum() - np.bincount(labels, local)) / (local.size - np.bincount(labels))
    return Estimate(float(local.mean()), left_out)


def _labels(blocks: ArrayLike, rows: Ints | slice) -> Ints:
    names, labels = np.unique(np.asarray(blocks)[rows], return_inverse=True)
    if names.size < 2:
        raise InputError("An interval needs samples in at least two blocks of time. Use a longer period.")
    return labels
