"""A numba type for 16 floats side by side, which LLVM maps to whatever vector unit the processor has.

The neighbour searches take 16 samples at a time. Left to itself the compiler keeps such short loops in memory
and checks them for overlap on every pass; as one value they stay in registers. Kernels get `+` and `-` lane by
lane, and the functions below.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from infocore.kernels import Floats, kernel

WIDTH = 16

intrinsic: Any = extending.intrinsic  # Callers do not pass the first argument, which its own type denies.

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_ZEROS = ir.Constant(_VECTOR, [0.0] * WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@extending.register_model(_LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


@kernel
def aligned(size: int) -> Floats:
    """Room for so many floats that starts on a cache line. Vectors that straddle two are slow to read back."""
    room = np.empty(size + 8)
    start = -np.int64(room.ctypes.data) % 64 // 8
    return room[start : start + size]


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """The 16 floats from `start` on, counted through the memory of a C-contiguous array. Unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8, typ=_VECTOR)

    return _LANES(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.none(array, types.intp, _LANES), emit


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_ZEROS, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))

    return _LANES(types.float64), emit


@intrinsic
def any_below(typing: Any, left: Any, right: Any) -> Any:
    """Whether left < right in any lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", mask, mask.type(0))

    return types.boolean(_LANES, _LANES), emit


@intrinsic
def if_below(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """In each lane: `then` where left < right, else `otherwise`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return _LANES(_LANES, _LANES, _LANES, _LANES), emit


def _binary(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda context, builder, _, arguments: instruction(builder, *arguments)

    return intrinsic(typed)


def _apart(builder: Any, left: Any, right: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    magnitude = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fabs.v{WIDTH}f64")
    return builder.call(magnitude, [builder.fsub(left, right)])


def _as_operator(symbol: Any, function: Any) -> None:
    @extending.overload(symbol)
    def typed(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        return (lambda left, right: function(left, right)) if left == right == _LANES else None


apart = _binary(_apart)
least = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
most = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_as_operator(operator.add, _binary(lambda builder, a, b: builder.fadd(a, b)))
_as_operator(operator.sub, _binary(lambda builder, a, b: builder.fsub(a, b)))
