"""Finding the scales of a tensor, from itself or from those that came before it."""

from minigraph.core import dtypes
from minigraph.core.types import TensorType
from minigraph.kernels.precision import compute_dtype, narrow, scalar, widen
from minigraph.kernels.quantization.levels import QUANTIZABLE, require_scales, scale_count
from minigraph.tracing import Array, Arrays, Backend, Shaped, Symbol, kernel


@kernel(lambda x, axis: TensorType(x.dtype, (scale_count(x, axis),)), dtypes=QUANTIZABLE)
def abs_max(xp: Backend, x: Array, axis: int) -> Array:
    """A vector of scales. That of no elements is 0."""
    count = x.shape[axis] if axis >= 0 else 1
    if not x.size:
        return xp.zeros((count,), x.dtype)
    others = tuple(each for each in range(x.ndim) if each != axis)
    return narrow(xp.max(xp.abs(widen(x)), others).reshape(count), x)


@kernel(lambda like: TensorType(like.dtype, (0,)))
def unset(xp: Backend, like: Shaped) -> Array:
    """For a statistic that Paddle does not set. It is empty, so nothing can take it for a scale."""
    return xp.zeros((0,), like.dtype)


def _like(number: Array, peak: Array) -> Array:
    return number.astype(compute_dtype(peak.dtype), copy=False).reshape(1)


def _infer_average(peak: Symbol, accum: Symbol, state: Symbol, rate: float) -> list[TensorType]:
    require_scales(accum, 1, "the accumulator")
    require_scales(state, 1, "the state")
    return [peak.type] * 3


@kernel(_infer_average)
def moving_average(xp: Backend, peak: Array, accum: Array, state: Array, rate: float) -> Arrays:
    """The average of the peaks so far, and what it is the ratio of: their weight and their sum."""
    weight = _like(state, peak) * scalar(rate, peak) + 1
    total = _like(accum, peak) * scalar(rate, peak) + widen(peak)
    return tuple(narrow(each, peak) for each in (total / weight, weight, total))


def _infer_window(peak: Symbol, last: Symbol, step: Symbol, size: int) -> list[TensorType]:
    require_scales(last, 1)
    dtypes.require(step.dtype, (dtypes.int64,), "the step")
    if size < 1:
        raise ValueError(f"window_size must be positive, but is {size}")
    return [peak.type, TensorType(peak.dtype, (size,))]


@kernel(_infer_window)
def running_max(xp: Backend, peak: Array, last: Array, step: Array, size: int) -> Arrays:
    """The larger scale, and a window of zeros in which this step's place has the peak."""
    is_now = xp.arange(size) == step.reshape(1) % size
    window = xp.where(is_now, widen(peak), scalar(0, peak))
    return narrow(xp.maximum(widen(peak), _like(last, peak)), peak), narrow(window, peak)
