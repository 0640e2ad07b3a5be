"""Evenly spaced numbers."""

import math

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType, convert_number
from minigraph.core.types import OPEN, TensorType
from minigraph.kernels.math.unary import convert
from minigraph.kernels.precision import widen
from minigraph.tracing import Array, Backend, kernel

DTYPES = (*dtypes.INDICES, dtypes.float32, dtypes.float64)
LINSPACE_DTYPES = (*dtypes.INDICES, *dtypes.FLOATS)


def _count(start: float, end: float, step: float, dtype: DType) -> int:
    """As in Paddle, it is worked out in `dtype`, whose rounding may add a number."""
    first, last, stride = (convert_number(n, dtype) for n in (start, end, step))
    if not stride:
        raise ValueError(f"the step cannot be 0, as {step} is in {dtype}")
    if not dtype.is_inexact:
        return len(range(first, last, stride))
    with np.errstate(all="ignore"):
        steps = (last - first) / stride
    if not math.isfinite(steps):
        raise ValueError(f"the steps from {start} to {end} by {step} cannot be counted")
    return max(math.ceil(steps), 0)


def _infer(start: float | None, end: float | None, step: float | None, dtype: DType) -> TensorType:
    if start is None or end is None or step is None:
        return TensorType(dtype, (OPEN,))
    return TensorType(dtype, (_count(start, end, step, dtype),))


@kernel(_infer, dtypes=DTYPES)
def arange(xp: Backend, start: float, end: float, step: float, dtype: DType) -> Array:
    positions = xp.arange(_count(start, end, step, dtype), dtype=dtype.numpy)
    return positions * convert_number(step, dtype) + convert_number(start, dtype)


def _infer_linspace(
    start: float | None, stop: float | None, count: int | None, dtype: DType
) -> TensorType:
    if count is not None and count < 0:
        raise ValueError(f"num cannot be negative, but is {count}")
    return TensorType(dtype, (OPEN if count is None else count,))


@kernel(_infer_linspace, dtypes=LINSPACE_DTYPES)
def linspace(xp: Backend, start: float, stop: float, count: int, dtype: DType) -> Array:
    """Each half is counted from its own end, in float64. That decides how integers truncate."""
    _infer_linspace(start, stop, count, dtype)
    first, last = (widen(np.asarray(convert_number(n, dtype))) for n in (start, stop))
    span = last - first if dtype.is_inexact else int(last) - int(first)
    step = float(span) / (count - 1) if count > 1 else 0.0
    positions = xp.arange(count, dtype=np.float64)
    forwards, backwards = float(first) + step * positions, float(last) - step * positions[::-1]
    return convert(xp.where(positions < max(count // 2, 1), forwards, backwards), dtype)
