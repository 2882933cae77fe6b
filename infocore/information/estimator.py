"""The interface that every estimator has."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from infocore.kernels import Floats, Ints
from infocore.work import checkpoint

Series = NDArray[Any]
Columns = Sequence[Series]
"""The parts of one vector-valued argument: prepared series of one length, without gaps."""


class EstimateWarning(UserWarning):
    """An estimate is finite but does not mean what it seems to, as with a deterministic link."""


class Measure(NamedTuple):
    """A value in nats, with the reason, if there is one, not to take it at face value."""

    value: float
    caveat: str = ""


@dataclass(frozen=True)
class Estimator(ABC):
    """Turns samples into information. Each series goes through `prepare` once, and is then used many times.

    A new estimator needs `prepare` and the two local methods. The rest may be overridden for speed.
    """

    name: ClassVar[str]
    least_surrogates: ClassVar[int] = 999
    """The fewest surrogates that a network takes by default."""

    def sized(self, samples: int, dimensions: int) -> Self:
        """This estimator with whatever follows the size of the problem settled."""
        return self

    @property
    def takes_increments(self) -> bool:
        """Whether differences between values may stand in for the values."""
        return True

    @property
    def takes_many_conditions(self) -> bool:
        """Whether it stays sharp when it conditions on several variables at once."""
        return True

    @abstractmethod
    def prepare(self, values: Series, seed: int = 0) -> Series:
        """A series without gaps, in the form that the other methods take. Order is kept."""

    @abstractmethod
    def local_entropy(self, x: Columns) -> Floats:
        """Each sample's surprise. Their mean is the entropy of the prepared series."""

    @abstractmethod
    def local_information(self, x: Columns, y: Columns, given: Columns) -> Floats:
        """Each sample's share of I(x; y | given), which is their mean."""

    def entropy_offset(self, values: Columns) -> Measure:
        """What `prepare` takes away from the entropy of the unprepared `values`."""
        return Measure(0.0)

    def information(self, x: Columns, y: Columns, given: Columns) -> Measure:
        return Measure(float(self.local_information(x, y, given).mean()))

    def shifted_information(self, x: Series, y: Columns, given: Columns, shifts: range) -> Floats:
        """I(x; y | given) with x[t + shift] in place of x[t], wrapping round, for each shift."""
        values = np.empty(len(shifts))
        for index, shift in enumerate(shifts):
            checkpoint()
            values[index] = self.information([np.roll(x, -shift)], y, given).value
        return values

    def left_out_information(self, x: Columns, y: Columns, given: Columns, blocks: Ints) -> Floats:
        """I(x; y | given) with each of the blocks 0, 1, 2 ... left out in turn."""
        values = np.empty(int(blocks.max()) + 1)
        for block in range(values.size):
            checkpoint()
            kept = blocks != block
            values[block] = self.information(*([part[kept] for part in side] for side in (x, y, given))).value
        return values

    def left_out_afresh(self, unprepared: Sequence[Columns], blocks: Ints) -> Floats | None:
        """The same from the unprepared x, y and given, where what `prepare` takes from the sample adds to the
        error. None where it does not."""
        return None

    def entropy_shortfall(self, x: Columns) -> float:
        """How far the entropy is expected to read low on this many independent samples."""
        return 0.0

    def __str__(self) -> str:
        """The text that `as_estimator` reads."""
        values = {field: getattr(self, field.name) for field in dataclasses.fields(self)}
        options = ",".join(
            f"{field.name}={' '.join(map(repr, value)) if isinstance(value, tuple) else value}"
            for field, value in values.items()
            if value != field.default
        )
        return f"{self.name}:{options}" if options else self.name


def is_whole(value: object, least: int, most: int) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and least <= int(value) <= most
