"""Between real numbers and whole *levels*, which stay floats. A scale is the top level's value.

An `axis` of -1 means one scale for the whole tensor, and any other one for each index along it.
The order of the steps is Paddle's, since a last bit can decide between two levels.
"""

from math import prod

from minigraph.core import dtypes
from minigraph.core.dtypes import FLOATS, bfloat16, float16, float32, int8
from minigraph.core.types import OPEN, TensorType
from minigraph.kernels.math.rounding import round_away
from minigraph.kernels.precision import compute_dtype, narrow, scalar, widen
from minigraph.tracing import Array, Arrays, Backend, Symbol, kernel

QUANTIZABLE = (float16, bfloat16, float32)
WHOLE_TENSOR = -1
TO_EVEN, AWAY_FROM_ZERO = 0, 1
"""The values of `round_type`. Only the first reaches the level below minus the top one."""
NEGLIGIBLE, NUDGE = 1e-30, 1e-6
"""A scale that is negligible is nudged before it divides."""


def top_level(bit_length: int) -> int:
    if not 1 <= bit_length <= 16:
        raise ValueError(f"bit_length must be from 1 to 16, but is {bit_length}")
    return (1 << bit_length - 1) - 1


def require_rounding(round_type: int) -> None:
    if round_type not in (TO_EVEN, AWAY_FROM_ZERO):
        raise ValueError(f"round_type must be 0 or 1, but is {round_type}")


def scale_count(x: Symbol, axis: int) -> int:
    if not WHOLE_TENSOR <= axis < x.ndim:
        raise ValueError(f"{x.type} has no axis {axis} to quantize along")
    return 1 if axis == WHOLE_TENSOR else x.shape[axis]


def require_scales(scale: Symbol, count: int, what: str = "the scale") -> None:
    dtypes.require(scale.dtype, FLOATS, what)
    if OPEN not in (count, *scale.shape) and prod(scale.shape) != count:
        raise ValueError(f"{what} must have {count} element(s), but is {scale.type}")


def _along(scale: Array, x: Array, axis: int) -> Array:
    """In the dtype and the shape in which it meets `x`."""
    shape = () if axis == WHOLE_TENSOR else (x.shape[axis],) + (1,) * (x.ndim - axis - 1)
    return scale.astype(compute_dtype(x.dtype), copy=False).reshape(shape)


def _levels(xp: Backend, x: Array, scale: Array, top: int, round_type: int) -> Array:
    gain = top * (1 / xp.where(scale <= NEGLIGIBLE, scale + NUDGE, scale))
    if round_type == TO_EVEN:
        return xp.clip(xp.rint(gain * x), -top - 1, top)
    return round_away(xp, gain * xp.where(x < -scale, -scale, xp.minimum(x, scale)))


def _infer_quantized(x: Symbol, scale: Symbol, axis: int, top: int, round_type: int) -> TensorType:
    require_rounding(round_type)
    require_scales(scale, scale_count(x, axis))
    return x.type


@kernel(_infer_quantized, dtypes=QUANTIZABLE)
def quantize(xp: Backend, x: Array, scale: Array, axis: int, top: int, round_type: int) -> Array:
    return narrow(_levels(xp, widen(x), _along(scale, x, axis), top, round_type), x)


@kernel(_infer_quantized, dtypes=QUANTIZABLE)
def snap(xp: Backend, x: Array, scale: Array, axis: int, top: int, round_type: int) -> Array:
    """The value of the nearest level."""
    scale = _along(scale, x, axis)
    return narrow(_levels(xp, widen(x), scale, top, round_type) * scale / top, x)


def _infer_dequantized(x: Symbol, scales: list[Symbol], axis: int, top: float) -> TensorType:
    first, *others = scales
    require_scales(first, scale_count(x, axis))
    for other in others:
        require_scales(other, 1, "the second scale")
    return TensorType(first.dtype, x.shape)


@kernel(_infer_dequantized, dtypes=(int8, *FLOATS))
def dequantize(xp: Backend, x: Array, scales: Arrays, axis: int, top: float) -> Array:
    """In the first scale's dtype. Any further scale is for the whole tensor."""
    first, *others = scales
    values = x.astype(compute_dtype(first.dtype), copy=False)
    values = values * _along(first, values, axis)
    for other in others:
        values = values * _along(other, values, WHOLE_TENSOR)
    return narrow(values / scalar(top, first), first)
