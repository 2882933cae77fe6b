"""What a model declares, so that it can be run, calibrated, assimilated and identified."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from infocore.errors import InputError, unknown
from infocore.kernels import Floats
from infocore.models.rules import MOST_INPUTS

Level = float | Callable[[Floats], Any]
"""A number, or a function of the parameters."""

Values = tuple[tuple[float, ...], tuple[float, ...]]


@dataclass(frozen=True)
class Quantity:
    name: str
    label: str = ""
    units: str = ""


@dataclass(frozen=True)
class Forcing(Quantity):
    """Drives the model. A value below `lower` is refused."""

    _: KW_ONLY
    lower: float = -math.inf


@dataclass(frozen=True)
class Flux(Quantity):
    """Anything that a step works out and does not carry over.

    `parents` are the variables that, at this step or the one before, and with the variable's own last
    value, fix it. They are the model's links. A variable with no link is recorded but not drawn.
    """

    _: KW_ONLY
    parents: Sequence[str] = ()


@dataclass(frozen=True)
class Store(Quantity):
    """Carried from step to step, and recorded at the end of each. `parents` are as for a flux.

    Assimilation takes a step to be wrong by `noise` times the store plus `noise_floor` (one standard
    deviation), and keeps the store between `lower` and `upper`.
    """

    _: KW_ONLY
    parents: Sequence[str] = ()
    initial: Level = 0.0
    lower: Level = 0.0
    upper: Level = math.inf
    noise: float = 0.1
    noise_floor: float = 0.0


@dataclass(frozen=True)
class Parameter:
    name: str
    lower: float
    upper: float
    units: str = ""


@dataclass(frozen=True)
class Process:
    """A rule that identification may correct: the calls of `transfer` with this process's position.

    `inputs` name, in order, the values that those calls pass, and `share` says what the fraction is.
    """

    name: str
    inputs: Sequence[str]
    share: str = "Fraction moved"


@dataclass(frozen=True, kw_only=True)
class Balance:
    """In every step, the `stores` together gain the `inflows` less the `outflows`.

    `per_unit` is the amount in one unit of the stores, where their units are not those of the flows.
    """

    name: str
    inflows: Sequence[str]
    outflows: Sequence[str]
    stores: Sequence[str] = ()
    per_unit: Level = 1.0


@dataclass(frozen=True, kw_only=True)
class Model:
    """A model: its names, and `step(forcings, stores, parameters, rules) -> (stores, fluxes)`.

    Values come and go in the order declared here. A numba step gets numbers. A plain step gets NumPy
    arrays with one value for each member of an ensemble, and so must work element by element.
    `step_seconds` is the length of step that the model is written for, if it matters.
    """

    name: str
    step: Callable[..., Any]
    forcings: Sequence[Forcing]
    stores: Sequence[Store]
    fluxes: Sequence[Flux]
    parameters: Sequence[Parameter]
    processes: Sequence[Process] = ()
    balances: Sequence[Balance] = ()
    step_seconds: float | None = None

    def __post_init__(self) -> None:
        names = [item.name for item in (*self.forcings, *self.variables)]
        for group in (names, [item.name for item in self.parameters], [item.name for item in self.processes]):
            if repeated := [name for name, count in Counter(group).items() if count > 1]:
                raise InputError(f"{self.name} declares {repeated[0]!r} twice. Give each its own name.")
        named = [parent for parent, _ in self.links]
        named += [name for item in self.balances for name in (*item.inflows, *item.outflows, *item.stores)]
        for name in named:
            if name not in names:
                raise unknown(f"{self.name} variable", name, names)
        for parameter in self.parameters:
            if not -math.inf < parameter.lower < parameter.upper < math.inf:
                raise InputError(f"The parameter {parameter.name!r} needs finite bounds, the lower first.")
        for process in self.processes:
            if not 1 <= len(process.inputs) <= MOST_INPUTS:
                raise InputError(f"The process {process.name!r} needs a list of 1 to {MOST_INPUTS} inputs.")

    @property
    def variables(self) -> tuple[Store | Flux, ...]:
        """What a run records: the stores, then the fluxes."""
        return (*self.stores, *self.fluxes)

    @property
    def links(self) -> tuple[tuple[str, str], ...]:
        return tuple((parent, variable.name) for variable in self.variables for parent in variable.parents)

    def column(self, name: str) -> int:
        """Where a store or flux lies along the last axis of a simulation."""
        names = [variable.name for variable in self.variables]
        if name not in names:
            raise unknown(f"{self.name} store or flux", name, names)
        return names.index(name)
