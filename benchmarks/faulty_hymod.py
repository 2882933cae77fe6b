"""HyMod with one planted fault at a time, for experiments whose true answer is known.

`FAULTS[name].model` takes HyMod's parameters and records its variables, so a run of it can stand for the
river while HyMod plays the imperfect model.
"""

from dataclasses import dataclass, replace
from typing import Any

import numba
import numpy as np

from infocore.kernels import Floats
from infocore.models import Model
from infocore.models.hymod import HYMOD, runoff_fraction
from infocore.models.interface import Values

INTENSITY, STRESS, WET_SPLIT, QUICK_POWER, SLOW_POWER = range(5)


@dataclass(frozen=True)
class Fault:
    model: Model
    process: str
    """The process of HyMod that is wrong."""
    changed: tuple[str, ...]
    """The variables of the network whose rule, given their parents and their own past, is different.

    What a tank keeps tells the next one what it released, so a changed release changes both rules.
    """


def _faulty_step(fault: int) -> Any:
    @numba.njit(nogil=True)
    def release(content: float, rate: float, typical: float, faulty: bool) -> float:
        """A linear tank, or one whose odds of release grow with the root of its content."""
        odds = rate * np.sqrt(content / typical) if faulty else rate
        return content * odds / (1.0 - rate + odds)

    @numba.njit(nogil=True)
    def step(forcings: Floats, stores: Floats, parameters: Floats, rules: Floats) -> Values:
        rain, potential = forcings
        soil, quick_1, quick_2, quick_3, slow = stores
        capacity, exponent, split, slow_rate, quick_rate = parameters
        most = capacity / (exponent + 1.0)
        runoff = rain * runoff_fraction(rain, soil, capacity, exponent)
        if fault == INTENSITY:
            runoff += (rain - runoff) * 0.5 * rain / (rain + 60.0)
        if fault == WET_SPLIT:
            split *= 0.3 + 0.7 * min(soil / most, 1.0) ** 2
        soil += rain - runoff
        wetness = soil / most
        evaporation = min(potential * (min(wetness / 0.5, 1.0) if fault == STRESS else wetness), soil)
        to_quick = split * runoff
        to_slow = runoff - to_quick
        out_1 = release(quick_1 + to_quick, quick_rate, 8.0, fault == QUICK_POWER)
        out_2 = release(quick_2 + out_1, quick_rate, 8.0, fault == QUICK_POWER)
        out_3 = release(quick_3 + out_2, quick_rate, 8.0, fault == QUICK_POWER)
        out_slow = release(slow + to_slow, slow_rate, 10.0, fault == SLOW_POWER)
        quick = (quick_1 + to_quick - out_1, quick_2 + out_1 - out_2, quick_3 + out_2 - out_3)
        return (
            (soil - evaporation, quick[0], quick[1], quick[2], slow + to_slow - out_slow),
            (evaporation, runoff, to_quick, to_slow, out_1, out_2, out_3, out_slow, out_3 + out_slow),
        )

    return step


def _fault(kind: int, process: str, *changed: str) -> Fault:
    return Fault(replace(HYMOD, name=f"HyMod with faulty {process}", step=_faulty_step(kind)), process, changed)


FAULTS = {
    "infiltration depends on intensity": _fault(INTENSITY, "infiltration", "soil", "quick_1", "slow"),
    "evaporation is stressed only when dry": _fault(STRESS, "evaporation", "soil"),
    "the split depends on wetness": _fault(WET_SPLIT, "split", "quick_1", "slow"),
    "nonlinear quick tanks": _fault(QUICK_POWER, "quick release", "quick_1", "quick_2", "quick_3", "streamflow"),
    "a nonlinear slow tank": _fault(SLOW_POWER, "slow release", "slow", "streamflow"),
}


def plausible_parameters(rng: np.random.Generator) -> Floats:
    """HyMod parameters of a humid basin in which every process matters."""
    return rng.uniform([200.0, 0.3, 0.5, 0.01, 0.35], [500.0, 1.0, 0.85, 0.05, 0.6])
