"""Activations that draw a random number for each element."""

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import TensorType
from minigraph.kernels.inference import like_first
from minigraph.kernels.nn.standardizing import statistics_dtype
from minigraph.kernels.philox import random_bits
from minigraph.kernels.precision import compute_dtype, narrow, scalar, widen
from minigraph.tracing import Array, Backend, Ints, Symbol, kernel


def _uniform(xp: Backend, like: Array, stream: Ints) -> Array:
    """Strictly between 0 and 1. Each is exact in float32, so all dtypes draw the same."""
    words = (random_bits(xp, stream, like.size) >> 9).astype(compute_dtype(like.dtype))
    return ((words + 0.5) * 2.0**-23).reshape(like.shape)


def _infer_rrelu(x: Symbol, lower: float, upper: float, *_: object) -> list[TensorType]:
    if not 0 <= lower <= upper <= 1:
        raise ValueError(f"0 <= lower <= upper <= 1 must hold, but they are {lower} and {upper}")
    return [x.type] * 2


def _sloped(xp: Backend, x: Array, slopes: Array) -> tuple[Array, Array]:
    wide = widen(x)
    slopes = xp.where(wide < 0, slopes, scalar(1, x))
    return narrow(wide * slopes, x), narrow(slopes, x)


@kernel(_infer_rrelu, dtypes=FLOATS)
def rrelu(xp: Backend, x: Array, lower: float, upper: float, stream: Ints) -> tuple[Array, Array]:
    """The result, and each element's slope."""
    least = scalar(lower, x)
    return _sloped(xp, x, _uniform(xp, x, stream) * (scalar(upper, x) - least) + least)


@kernel(_infer_rrelu, dtypes=FLOATS)
def rrelu_inference(xp: Backend, x: Array, lower: float, upper: float) -> tuple[Array, Array]:
    return _sloped(xp, x, (scalar(lower, x) + scalar(upper, x)) / 2)


def _infer_perturbed(x: Symbol, temperature: float, _: Ints) -> TensorType:
    if temperature <= 0:
        raise ValueError(f"the temperature must be positive, but is {temperature}")
    return TensorType(statistics_dtype(x), x.shape)


@kernel(_infer_perturbed, dtypes=FLOATS)
def perturbed(xp: Backend, x: Array, temperature: float, stream: Ints) -> Array:
    """`x` with Gumbel's noise, over the temperature. It stays wide, as a softmax follows."""
    return (widen(x) - xp.log(-xp.log(_uniform(xp, x, stream)))) / scalar(temperature, x)


@kernel(like_first(FLOATS))
def cooled(xp: Backend, x: Array, temperature: float) -> Array:
    return narrow(widen(x) / scalar(temperature, x), x)


@kernel(like_first(FLOATS))
def greatest_as_one(xp: Backend, x: Array, axis: int) -> Array:
    """1 for the first of the greatest along `axis`, and 0 for the others."""
    if not (x.ndim and x.size):
        return xp.full(x.shape, 1, x.dtype)
    axis = shapes.normalize_axis(axis, x.ndim)
    places = xp.arange(x.shape[axis]).reshape((-1,) + (1,) * (x.ndim - 1 - axis))
    return (xp.argmax(x, axis, keepdims=True) == places).astype(x.dtype)
