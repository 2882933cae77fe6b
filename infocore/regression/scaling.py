"""The scales on which a regression works. Each is learnt from training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from infocore.kernels import Floats
from infocore.regression.features import Singles

_OFFSETS = (np.inf, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01)
_MOST_DEVIATIONS = 8.0


@dataclass(frozen=True)
class Warp:
    """Takes a series to zero mean, unit spread and little skew: a logarithm for flow, none for heat."""

    least: float
    offset: float
    mean: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, values: Floats, offsets: tuple[float, ...] = _OFFSETS) -> Self:
        """The least skewed of log(excess over the least value + offset × the mean excess)."""
        least = float(values.min())
        if least == values.max():
            return cls(least, np.inf)
        warps = [cls(least, offset * (values - least).mean()) for offset in offsets]
        best = min(warps, key=lambda warp: abs(_skew(warp.apply(values))))
        warped = best.apply(values)
        return cls(least, best.offset, float(warped.mean()), float(warped.std()))

    @classmethod
    def linear(cls, values: Floats) -> Self:
        return cls.of(values, (np.inf,))

    def apply(self, values: Floats) -> Floats:
        excess = values - self.least
        if np.isfinite(self.offset):
            # Below the least value seen, the logarithm continues as its mirror image.
            excess = np.sign(excess) * np.log1p(np.abs(excess) / self.offset)
        return (excess - self.mean) / self.spread

    def invert(self, warped: Floats) -> Floats:
        excess = warped * self.spread + self.mean
        if np.isfinite(self.offset):
            excess = np.sign(excess) * np.expm1(np.abs(excess)) * self.offset
        return excess + self.least


def _skew(values: Floats) -> float:
    centred = values - values.mean()
    return float(np.mean(centred * centred * centred) / centred.std() ** 3)


@dataclass(frozen=True)
class Standardiser:
    mean: Singles
    spread: Singles

    @classmethod
    def of(cls, features: Singles) -> Self:
        spread = features.std(axis=0, dtype=np.float64)
        mean = features.mean(axis=0, dtype=np.float64)
        return cls(mean.astype(np.float32), np.where(spread > 0, spread, np.inf).astype(np.float32))

    def apply(self, features: Singles) -> Singles:
        return np.clip((features - self.mean) / self.spread, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
