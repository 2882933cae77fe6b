"""What the estimators of continuous variables share: one scale, and entropies that depend on the units."""

import numpy as np

from infocore.information.estimator import Columns, Estimator, Measure, Series
from infocore.kernels import Floats, kernel

DETERMINISTIC = (
    "One side is all but a function of the other, so the true information has no bound and this value is only "
    "the estimator's ceiling. Use the binned estimator for deterministic links."
)
CONSTANT = "A series is constant, so it holds no information."


class Continuous(Estimator):
    """Works on series with mean 0 and variance 1. A constant series becomes zeros."""

    def prepare(self, values: Series, seed: int = 0) -> Series:
        return standardised(values.astype(np.float64, copy=False))[0]

    def entropy_offset(self, values: Columns) -> Measure:
        scaled, spreads = zip(*(standardised(column.astype(np.float64)) for column in values), strict=True)
        offset = float(sum(np.log(spread) for spread in spreads if spread))
        if not all(spreads):
            return Measure(offset, CONSTANT)
        flattest = np.linalg.eigvalsh(np.atleast_2d(np.corrcoef(scaled)))[0]
        return Measure(offset, DETERMINISTIC if flattest < 1e-12 else "")


def varying(columns: Columns) -> Columns:
    return [column for column in columns if column[0] or column.any()]


@kernel
def standardised(values: Floats) -> tuple[Floats, float]:
    """The values with mean 0 and variance 1, and their standard deviation."""
    reach = 0.0
    for value in values:
        reach = max(reach, abs(value - values[0]))
    if reach == 0:
        return np.zeros(values.size), 0.0
    # Scaled first, so that no square overflows or vanishes.
    scaled = (values - values[0]) / reach
    scaled -= scaled.mean()
    spread = np.sqrt((scaled * scaled).mean())
    return scaled / spread, spread * reach
