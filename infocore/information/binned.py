"""The estimators that count: symbols as they are, and numbers in bins."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from infocore.errors import InputError
from infocore.information import bins as binning
from infocore.information import counts
from infocore.information.estimator import Columns, Estimator, Measure, Series, is_whole
from infocore.information.shifted_counts import MOST_LEVELS, shifted_information
from infocore.kernels import Floats, Ints
from infocore.work import checkpoint

SAMPLES_PER_CELL = 12
MOST_DEFAULT_BINS = 12
MOST_BINS = 10_000


class Counting(Estimator):
    """Plug-in estimates from series whose prepared form is integer codes."""

    def local_entropy(self, x: Columns) -> Floats:
        return counts.surprise(counts.joint(x))

    def local_information(self, x: Columns, y: Columns, given: Columns) -> Floats:
        return np.sum([sign * counts.surprise(cells) for sign, cells in counts.terms(x, y, given)], axis=0)

    def information(self, x: Columns, y: Columns, given: Columns) -> Measure:
        return Measure(counts.information(x, y, given))

    def shifted_information(self, x: Series, y: Columns, given: Columns, shifts: range) -> Floats:
        source = counts.joint([x])
        if source.levels > MOST_LEVELS:
            return super().shifted_information(x, y, given, shifts)
        return shifted_information(source, y, given, shifts)

    def left_out_information(self, x: Columns, y: Columns, given: Columns, blocks: Ints) -> Floats:
        terms = counts.terms(x, y, given)
        return np.sum([sign * counts.left_out_entropy(*cells, blocks) for sign, cells in terms], axis=0)

    def entropy_shortfall(self, x: Columns) -> float:
        """Miller and Madow's first-order term."""
        codes = counts.joint(x).codes
        return (np.count_nonzero(np.bincount(codes)) - 1) / (2 * codes.size)


@dataclass(frozen=True)
class Discrete(Counting):
    """For series that are already symbols: whole numbers, flags or texts."""

    name = "discrete"

    @property
    def takes_increments(self) -> bool:
        return False

    def prepare(self, values: Series, seed: int = 0) -> Series:
        if values.dtype.kind == "i":
            return values
        if values.dtype.kind in "buf":
            codes = binning.whole_numbers(values.astype(np.float64, copy=False))
            if codes.size:
                return codes
        symbols, codes = np.unique(values, return_inverse=True)
        if values.dtype.kind == "f" and symbols.size > max(values.size / 2, 20):
            raise InputError(
                f"The discrete estimator counts symbols, but a series has {symbols.size} different numbers in "
                f"{values.size} samples. Use the binned or the KSG estimator for measurements."
            )
        return codes


@dataclass(frozen=True)
class Binned(Counting):
    """Counts in bins.

    `edges` is "quantile" (each series' own; equal values stay together), "width" (equal widths over each
    series' range) or the cuts themselves, where a value on a cut goes to the bin above. Without `bins`,
    their number follows the sample size.
    """

    name = "binned"
    bins: int | None = None
    edges: str | Sequence[float] = "quantile"

    def __post_init__(self) -> None:
        if self.bins is not None and not is_whole(self.bins, 2, MOST_BINS):
            raise InputError(
                f"bins cannot be {self.bins!r}. Give a whole number from 2 to {MOST_BINS}, or give cuts as edges."
            )
        if isinstance(self.edges, str):
            if self.edges not in ("quantile", "width"):
                raise InputError(f"edges cannot be {self.edges!r}. Give 'quantile', 'width' or the cuts.")
            return
        cuts = np.ravel(self.edges).astype(float)
        if not (0 < cuts.size < MOST_BINS and np.all(cuts[1:] > cuts[:-1]) and not np.isnan(cuts[0])):
            raise InputError(f"edges cannot be {self.edges!r}. Give numbers that rise, such as 0.1 1 10.")
        if self.bins is not None:
            raise InputError("The edges already fix the number of bins. Give bins or edges, not both.")
        object.__setattr__(self, "edges", tuple(cuts.tolist()))

    def sized(self, samples: int, dimensions: int) -> Self:
        if self.bins or not isinstance(self.edges, str):
            return self
        bins = int((samples / SAMPLES_PER_CELL) ** (1 / dimensions) + 1e-9)
        return dataclasses.replace(self, bins=min(max(bins, 2), MOST_DEFAULT_BINS))

    @property
    def takes_increments(self) -> bool:
        return isinstance(self.edges, str)

    @property
    def takes_many_conditions(self) -> bool:
        return not self.takes_increments

    def prepare(self, values: Series, seed: int = 0) -> Series:
        values = values.astype(np.float64, copy=False)
        bins = self.sized(values.size, 1).bins or 0
        if self.edges == "quantile":
            cuts = binning.quantile_cuts(np.sort(values), bins)
        elif self.edges == "width":
            cuts = binning.width_cuts(values, bins)
        else:
            cuts = np.array(self.edges)
        return binning.digitise(values, cuts)

    def left_out_afresh(self, unprepared: Sequence[Columns], blocks: Ints) -> Floats | None:
        """Quantiles move with the sample, and on a nearly deterministic link that is most of the error."""
        if self.edges != "quantile":
            return None
        bins = self.sized(blocks.size, sum(map(len, unprepared))).bins or 0
        cuts = [[binning.left_out_cuts(part, np.argsort(part), blocks, bins) for part in side] for side in unprepared]
        values = np.empty(int(blocks.max()) + 1)
        for block in range(values.size):
            checkpoint()
            sides = (
                [binning.digitise_others(part, each[block], blocks, block) for part, each in zip(*side, strict=True)]
                for side in zip(unprepared, cuts, strict=True)
            )
            values[block] = counts.information(*sides)
        return values
