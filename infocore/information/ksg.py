"""The nearest-neighbour estimator of Kraskov, Stögbauer and Grassberger (their first algorithm)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import digamma

from infocore.errors import InputError
from infocore.information.continuous import CONSTANT, DETERMINISTIC, Continuous, varying
from infocore.information.estimator import Columns, Measure, Series, is_whole
from infocore.information.neighbours import Neighbourhoods
from infocore.kernels import Floats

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
        near = self._neighbourhoods(parts)
        return near.in_given_order(digamma(size) - digamma(self.k) + len(parts) * np.log(2 * near.radii))

    def local_information(self, x: Columns, y: Columns, given: Columns) -> Floats:
        return self._local(x, y, given)[0]

    def information(self, x: Columns, y: Columns, given: Columns) -> Measure:
        local, caveat = self._local(x, y, given)
        return Measure(float(local.mean()), caveat)

    def _local(self, x: Columns, y: Columns, given: Columns) -> tuple[Floats, str]:
        size = x[0].size
        x, y, given = varying(x), varying(y), varying(given)
        if not x or not y:
            return np.zeros(size), CONSTANT
        near = self._neighbourhoods([*x, *given, *y])
        middle = len(x) + len(given)
        with_x, with_y = near.count(0, middle), near.count(len(x), middle + len(y))
        alone = near.count(len(x), middle) if given else size
        psi = _digamma_table(size.bit_length())
        local = psi[self.k] + psi[alone] - psi[with_x] - psi[with_y]
        # Where adding one side to the other brings no sample's neighbours any further away, it is a function of it.
        ceiling = min(with_x.mean(), with_y.mean()) < 1.5 * self.k + 1 and local.mean() > 1
        return near.in_given_order(local), DETERMINISTIC if ceiling else ""

    def _neighbourhoods(self, columns: Columns) -> Neighbourhoods:
        if columns[0].size <= self.k:
            raise InputError(
                f"{columns[0].size} samples are too few for {self.k} neighbours. Give more samples or a smaller k."
            )
        return Neighbourhoods(np.array(columns), self.k)


def _tied_share(values: Floats, others: int = 1) -> float:
    """Roughly, the share of values that equal at least so many `others`."""
    ordered = np.sort(values)
    return np.count_nonzero(ordered[others:] - ordered[:-others] < 1e-14) / values.size


@lru_cache(maxsize=4)
def _digamma_table(bits: int) -> Floats:
    return digamma(np.maximum(np.arange(2.0**bits), 1))
