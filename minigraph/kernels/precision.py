"""The precision that kernels compute in: their operands', but float32 for the 16-bit floats."""

import math
from typing import Any

import numpy as np

from minigraph.tracing import Array, Backend

_BITS = {np.dtype(f"float{bits}"): np.dtype(f"int{bits}") for bits in (32, 64)}


def compute_dtype(dtype: np.dtype[np.generic]) -> np.dtype[Any]:
    return np.dtype(np.float32) if dtype.itemsize == 2 and dtype.kind != "i" else dtype


def widen(x: Array) -> Array:
    return x if x.dtype.itemsize != 2 else x.astype(compute_dtype(x.dtype), copy=False)


def narrow(result: Array, like: Array) -> Array:
    return result if result.dtype is like.dtype else result.astype(like.dtype, copy=False)


def scalar(number: complex, like: Array) -> Any:
    """`number` rounded to the compute dtype of `like`, before anything is derived from it."""
    dtype = compute_dtype(like.dtype)
    if is_integer(like):
        if not -math.inf < number.real < math.inf:
            raise ValueError(f"the value {number} does not fit in {like.dtype}")
        return np.uint64(int(number.real) % 2**64).astype(dtype)  # wraps, as the arithmetic does
    return dtype.type(number)


def is_integer(x: Array) -> bool:
    return x.dtype.kind in "iu"


def is_complex(x: Array) -> bool:
    return bool(x.dtype.kind == "c")


def conjugate(x: Array) -> Array:
    return x.conj() if is_complex(x) else x


def select(xp: Backend, condition: Array, x: Array) -> Array:
    """`x` where `condition` holds and 0 elsewhere. Multiplying by a mask would leak inf and nan."""
    if xp is np and x.shape == condition.shape and (bits := _BITS.get(x.dtype)):
        result = np.empty(x.shape, x.dtype)
        np.multiply(x.view(bits), condition, result.view(bits))  # np.where would branch
        return result
    return xp.where(condition, x, x.dtype.type(0))
