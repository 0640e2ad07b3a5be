"""Reading and replacing the arrays that a kernel computes with."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minigraph.core import dtypes
from minigraph.ir.common.definition import as_tuple
from minigraph.kernels.tracing import Kernel, Passing
from tools.mutants.sites import Call

Array = NDArray[Any]
Rewrite = Callable[[list[Array]], Iterable[Array]]


def results_of(result: object) -> list[Array]:
    return [np.asarray(array) for array in as_tuple(result)]


def is_float(array: Array) -> bool:
    return dtypes.as_dtype(array.dtype) in dtypes.FLOATS


def floats_in(kernel: Kernel, call: Call) -> list[Array]:
    """The real floating-point operands, without those of which only the shape is read."""
    found: list[Any] = []
    for arg, passing in zip(call.args[1:], kernel.passing, strict=True):
        found += [arg] if passing is Passing.ARRAY else arg if passing is Passing.ARRAYS else []
    return [array for array in map(np.asarray, found) if is_float(array)]


def with_floats(kernel: Kernel, call: Call, floats: Iterable[Array]) -> Call:
    """`call` with these in place of `floats_in` it."""
    supply = iter(floats)

    def replaced(arg: Any, passing: Passing) -> Any:
        if passing is Passing.ARRAYS:
            return tuple(replaced(item, Passing.ARRAY) for item in arg)
        return np.asarray(next(supply)) if passing is Passing.ARRAY and is_float(arg) else arg

    return Call((call.args[0], *map(replaced, call.args[1:], kernel.passing)), {})
