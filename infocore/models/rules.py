"""Rules that identification can correct without breaking a balance.

A process moves a fraction f of what is at hand. Its correction multiplies the odds of f by e^g, so the
fraction stays between 0 and 1, and g is a sum of piecewise-linear curves, one for each input.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.extending import overload

from infocore.kernels import Floats, kernel

KNOTS = 5
MOST_INPUTS = 3
LARGEST_CORRECTION = 3.0

# One process's row of `rules`: whether it is corrected, its curves, then a trace of its use in this step.
_ACTIVE, _KNOTS = 0, 1
_VALUES = _KNOTS + MOST_INPUTS * KNOTS
TRACE = _VALUES + MOST_INPUTS * KNOTS
AVAILABLE, FRACTION, INPUTS = range(3)
WIDTH = TRACE + INPUTS + MOST_INPUTS


@dataclass(frozen=True)
class Corrections:
    """The curves, over (process, input, knot). `values` may have a leading axis of ensemble members."""

    knots: Floats
    values: Floats


def packed_rules(corrections: Corrections | None, members: int, processes: int) -> Floats:
    """The `rules` argument of a step, over (member, process, slot)."""
    rules = np.zeros((members, processes, WIDTH))
    if corrections is not None:
        curves = corrections.values.reshape(*corrections.values.shape[:-2], MOST_INPUTS * KNOTS)
        rules[..., _ACTIVE] = curves.any(axis=-1)
        rules[..., _KNOTS:_VALUES] = corrections.knots.reshape(processes, MOST_INPUTS * KNOTS)
        rules[..., _VALUES:TRACE] = curves
    return rules


def transfer(rules: Floats, process: int, available: Any, fraction: Any, inputs: Sequence[Any]) -> Any:
    """The amount that a process moves: `fraction` of `available`, corrected by what has been learnt.

    `process` is its position among the model's processes, and `inputs` is the tuple of values that the
    correction may depend on. Works in plain and in numba steps.
    """
    arguments = np.empty((len(rules), 2 + len(inputs)))
    for position, value in enumerate((available, fraction, *inputs)):
        arguments[:, position] = value
    return _transfer_members(rules, process, arguments)


def _transfer_one(rules: Floats, process: int, available: Any, fraction: Any, inputs: Sequence[Any]) -> Any:
    if not 0 <= process < rules.shape[0] or len(inputs) > MOST_INPUTS:
        raise IndexError("transfer was given a process or an input that the model does not declare")
    # A process may serve several stores in a step. The trace keeps the use with the most at hand.
    if available > rules[process, TRACE + AVAILABLE]:
        rules[process, TRACE + AVAILABLE] = available
        rules[process, TRACE + FRACTION] = fraction
        for position in range(len(inputs)):
            rules[process, TRACE + INPUTS + position] = inputs[position]
    if not rules[process, _ACTIVE] or not 0.0 < fraction < 1.0:
        return available * fraction
    correction = 0.0
    for position in range(len(inputs)):
        knots, values = _KNOTS + position * KNOTS, _VALUES + position * KNOTS
        correction += rules[process, values]
        for knot in range(KNOTS - 1):
            left, right = rules[process, knots + knot], rules[process, knots + knot + 1]
            if inputs[position] <= left:
                break
            rise = rules[process, values + knot + 1] - rules[process, values + knot]
            correction += rise if inputs[position] >= right else rise * (inputs[position] - left) / (right - left)
    odds = fraction * np.exp(min(max(correction, -LARGEST_CORRECTION), LARGEST_CORRECTION))
    return available * (odds / (1.0 - fraction + odds))


# It allocates nothing, and without numba's reference counting a run of HyMod takes half the time.
_OPTIONS: Any = {"error_model": "numpy", "forceinline": True, "_nrt": False}


@overload(transfer, strict=False, jit_options=_OPTIONS)
def _compiled_transfer(rules: Any, process: Any, available: Any, fraction: Any, inputs: Any) -> Callable[..., Any]:
    return _transfer_one


@kernel
def _transfer_members(rules: Floats, process: int, arguments: Floats) -> Floats:
    moved = np.empty(len(rules))
    for member in range(len(rules)):
        row = arguments[member]
        moved[member] = transfer(rules[member], process, row[0], row[1], row[2:])
    return moved
