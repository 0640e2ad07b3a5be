"""Where CuPy computes something other than NumPy does."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike, NDArray

from minigraph.tracing import Array


def _floor_divide(x: Array, y: Array) -> Array:
    return np.floor(x / y) if np.result_type(x, y).kind == "f" else np.floor_divide(x, y)


def _remainder(x: Array, y: Array) -> Array:
    return x - _floor_divide(x, y) * y if np.result_type(x, y).kind == "f" else np.remainder(x, y)


def as_cupy_computes(name: str) -> Callable[..., Array]:
    differing = {"floor_divide": _floor_divide, "remainder": _remainder}
    return differing.get(name) or getattr(np, name)


def as_filled(number: NDArray[np.generic]) -> NDArray[np.generic]:
    """CuPy writes a number that equals 0 with a memset, which drops the sign of -0.0."""
    return np.zeros_like(number) if number == 0 else number


def sum_backwards(
    x: NDArray[np.generic],
    axis: int | tuple[int, ...] | None,
    dtype: DTypeLike | None,
    *,
    keepdims: bool,
) -> NDArray[np.generic]:
    return np.asarray(np.sum(np.flip(x, axis).copy(), axis, dtype, keepdims=keepdims))


def matmul_backwards(
    x: NDArray[np.generic], y: NDArray[np.generic], out: NDArray[np.generic] | None
) -> NDArray[np.generic]:
    return np.asarray(np.matmul(np.flip(x, -1).copy(), np.flip(y, max(y.ndim - 2, 0)).copy(), out))


def before_cast(data: NDArray[np.generic], dtype: np.dtype[np.generic]) -> NDArray[np.generic]:
    """CUDA clamps a negative float on its way to an unsigned type, where x86 wraps it."""
    return (
        np.where(np.less(data, 0), 0, data)
        if data.dtype.kind == "f" and dtype.kind == "u"
        else data
    )
