"""Reading and replacing the arrays that a kernel computes with."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minigraph.core import dtypes
from minigraph.kernels.control.tensor_arrays import TensorArray
from minigraph.tracing import AnyKernel, Passing
from tools.mutants.sites import Call

Array = NDArray[Any]
Rewrite = Callable[[list[Array]], Iterable[Array]]


def results_of(held: object) -> list[Array]:
    """Those of a tuple, or of a tensor array, come one by one."""
    if isinstance(held, tuple | list | TensorArray):
        return [array for item in held if item is not None for array in results_of(item)]
    return [np.asarray(held)]


def _mapped(change: Callable[[Array], Array], held: Any) -> Any:
    if isinstance(held, tuple | list | TensorArray):
        return type(held)([None if item is None else _mapped(change, item) for item in held])
    return np.asarray(change(np.asarray(held)))


def with_results(result: object, arrays: Iterable[Array]) -> Any:
    supply = iter(arrays)
    return _mapped(lambda _: next(supply), result)


def is_float(array: Array) -> bool:
    return dtypes.as_dtype(array.dtype) in dtypes.FLOATS


def floats_in(kernel: AnyKernel, call: Call) -> list[Array]:
    """The real floating-point operands, without those of which only the shape is read."""
    found: list[Any] = []
    for arg, passing in zip(call.args[1:], kernel.passing, strict=True):
        found += [arg] if passing is Passing.ARRAY else arg if passing is Passing.ARRAYS else []
    return [array for array in results_of(found) if is_float(array)]


def with_floats(kernel: AnyKernel, call: Call, floats: Iterable[Array]) -> Call:
    """`call` with these in place of `floats_in` it."""
    supply = iter(floats)

    def replaced(arg: Any, passing: Passing) -> Any:
        if passing not in (Passing.ARRAY, Passing.ARRAYS):
            return arg
        return _mapped(lambda array: next(supply) if is_float(array) else array, arg)

    return Call((call.args[0], *map(replaced, call.args[1:], kernel.passing)), {})
