"""The nearest-neighbour estimator of Kraskov, Stögbauer and Grassberger (their first algorithm)."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import digamma

from infocore.errors import InputError
from infocore.information.continuous import CONSTANT, DETERMINISTIC, Continuous, varying
from infocore.information.estimator import Columns, Measure, Series, is_whole
from infocore.information.neighbours import neighbourhoods
from infocore.kernels import Floats, Ints, kernel
from infocore.work import cancel_byte, checkpoint

_JITTER = 1e-8  # In standard deviations: far above rounding, far below any instrument's resolution.
_TIES = (
    "Many values are equal, so the differential entropy has no lower bound and this value only reflects how the "
    "ties were broken. Use the binned estimator."
)


@dataclass(frozen=True)
class KSG(Continuous):
    """Information from the distance to each sample's `k`-th neighbour, in the maximum norm.

    Series are standardised, and equal values are parted by a tiny seeded jitter. Estimates scatter round the
    truth, so they can be negative.
    """

    name = "ksg"
    least_surrogates = 199
    k: int = 4

    def __post_init__(self) -> None:
        if not is_whole(self.k, 1, 1000):
            raise InputError(f"k cannot be {self.k!r}. Give a whole number of neighbours from 1 to 1000.")

    def prepare(self, values: Series, seed: int = 0) -> Series:
        scaled = super().prepare(values)
        if not _tied_share(scaled) or not scaled.any():
            return scaled
        return scaled + _JITTER * np.random.default_rng([seed, 1]).standard_normal(scaled.size)

    def entropy_offset(self, values: Columns) -> Measure:
        offset, caveat = super().entropy_offset(values)
        tied = max(_tied_share(Continuous.prepare(self, column), self.k) for column in values) > 0.001
        return Measure(offset, caveat or (_TIES if tied else ""))

    def local_entropy(self, x: Columns) -> Floats:
        """Kozachenko and Leonenko's estimate."""
        size = x[0].size
        if not (parts := varying(x)):
            return np.zeros(size)
        columns, ordered = self._stacked(parts)
        radii = neighbourhoods(columns, ordered, self.k, np.zeros((0, 2), np.int64), _stop())[0]
        checkpoint()
        return digamma(size) - digamma(self.k) + len(parts) * np.log(2 * radii)

    def local_information(self, x: Columns, y: Columns, given: Columns) -> Floats:
        return self._local(x, y, given)[0]

    def information(self, x: Columns, y: Columns, given: Columns) -> Measure:
        local, caveat = self._local(x, y, given)
        return Measure(float(local.mean()), caveat)

    def shifted_information(self, x: Series, y: Columns, given: Columns, shifts: range) -> Floats:
        question = self._question([x], y, given)
        values = np.zeros(len(shifts)) if question is None else _shifted(np.array(shifts), *question)
        checkpoint()
        return values

    def _local(self, x: Columns, y: Columns, given: Columns) -> tuple[Floats, str]:
        if (question := self._question(x, y, given)) is None:
            return np.zeros(x[0].size), CONSTANT
        local, fewest = _local_values(*question)
        checkpoint()
        # Where adding one side brings hardly any neighbour further away, it is a function of the other.
        return local, DETERMINISTIC if fewest < 1.5 * self.k + 1 and local.mean() > 1 else ""

    def _question(self, x: Columns, y: Columns, given: Columns) -> tuple[Any, ...] | None:
        """The arguments of `_local_values`, or None if a side is constant."""
        x, y, given = varying(x), varying(y), varying(given)
        if not x or not y:
            return None
        middle = len(x) + len(given)
        views = np.array([(0, middle), (len(x), middle + len(y)), (len(x), middle)])
        return *self._stacked([*x, *given, *y]), self.k, views, _stop(), _digamma_table(x[0].size.bit_length())

    def _stacked(self, columns: Columns) -> tuple[Floats, Floats]:
        if columns[0].size <= self.k:
            raise InputError(
                f"{columns[0].size} samples are too few for {self.k} neighbours. Give more samples or a smaller k."
            )
        stacked = np.array(columns)
        return stacked, np.sort(stacked)


def _stop() -> Ints:
    return np.frombuffer(cancel_byte(), np.uint8)


@kernel
def _local_values(
    columns: Floats, ordered: Floats, k: int, views: Ints, stop: Ints, psi: Floats
) -> tuple[Floats, float]:
    """Each sample's share, and the mean count of neighbours on the side that has fewer."""
    counts = neighbourhoods(columns, ordered, k, views, stop)[1]
    local = psi[k] + psi[counts[2]] - psi[counts[0]] - psi[counts[1]]
    return local, min(counts[0].mean(), counts[1].mean())


@kernel
def _shifted(shifts: Ints, columns: Floats, ordered: Floats, k: int, views: Ints, stop: Ints, psi: Floats) -> Floats:
    values, source = np.zeros(shifts.size), columns[0].copy()
    for index in range(shifts.size):
        if not stop[0]:
            cut = shifts[index] % source.size
            columns[0] = np.concatenate((source[cut:], source[:cut]))
            values[index] = _local_values(columns, ordered, k, views, stop, psi)[0].mean()
    return values


def _tied_share(values: Floats, others: int = 1) -> float:
    """Roughly, the share of values that equal at least so many `others`."""
    ordered = np.sort(values)
    return np.count_nonzero(ordered[others:] - ordered[:-others] < 1e-14) / values.size


@lru_cache(maxsize=4)
def _digamma_table(bits: int) -> Floats:
    return digamma(np.maximum(np.arange(2.0**bits), 1))
