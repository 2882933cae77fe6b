"""How every numba kernel is compiled, and the array types that kernels take."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function`: serial, free of the GIL and cached on disk.

    Never `parallel=True`: numba's own threading aborts the process when two browser tabs call it at once.
    """
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))
