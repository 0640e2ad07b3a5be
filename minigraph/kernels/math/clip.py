"""Confining a tensor's elements to an interval."""

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import FLOATS, INDICES, DType
from minigraph.core.types import TensorType
from minigraph.kernels.inference import type_of_first
from minigraph.kernels.precision import compute_dtype, narrow, select, widen
from minigraph.tracing import Array, Backend, Symbol, kernel


def rounded(bound: float, dtype: DType) -> np.integer | np.floating:
    if dtype in INDICES:  # a bound beyond the range confines nothing, so it must not wrap around
        limits = np.iinfo(dtype.numpy)
        bound = min(max(bound, limits.min), limits.max)
    wide = dtypes.as_dtype(compute_dtype(dtype.numpy))
    number: np.integer | np.floating = dtypes.convert_number(bound, wide)
    return number


def _interval(dtype: object, low: float, high: float) -> tuple[np.integer | np.floating, ...]:
    start, end = (rounded(bound, dtypes.as_dtype(dtype)) for bound in (low, high))
    if not start <= end:
        raise ValueError(f"min must be at most max, but they are {low} and {high}")
    return start, end


def _infer_clip(x: Symbol, low: float | None, high: float | None) -> TensorType:
    if low is not None and high is not None:
        _interval(x.dtype, low, high)
    return x.type


@kernel(_infer_clip, dtypes=INDICES + FLOATS)
def clip(xp: Backend, x: Array, min: float, max: float) -> Array:
    return narrow(xp.clip(widen(x), *_interval(x.dtype, min, max)), x)


@kernel(type_of_first)
def clip_grad(xp: Backend, x: Array, out_grad: Array, min: float, max: float) -> Array:
    wide, (start, end) = widen(x), _interval(x.dtype, min, max)
    if start == end:  # the result is constant
        return xp.zeros(x.shape, x.dtype)
    return narrow(select(xp, (wide >= start) & (wide <= end), widen(out_grad)), x)
