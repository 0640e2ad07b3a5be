"""Scaling each channel: by a number of its own, or by the squares of its neighbours."""

from minigraph.core.dtypes import FLOATS
from minigraph.core.types import TensorType
from minigraph.kernels.inference import same_dtype, type_of_first
from minigraph.kernels.nn.channels import around_channels, require_images
from minigraph.kernels.nn.standardizing import ACROSS, column, require_vectors, seen_as
from minigraph.kernels.precision import narrow, scalar, widen
from minigraph.tracing import Array, Backend, Rule, Symbol, kernel


def _infer_affine(x: Symbol, scale: Symbol, bias: Symbol, data_format: str) -> TensorType:
    same_dtype((x, scale, bias), FLOATS)
    require_vectors(around_channels(x.shape, data_format)[1], scale=[scale], bias=[bias])
    return x.type


@kernel(Rule(_infer_affine, FLOATS))
def affine(xp: Backend, x: Array, scale: Array, bias: Array, data_format: str) -> Array:
    shape = around_channels(x.shape, data_format)
    require_vectors(shape[1], scale=[scale], bias=[bias])
    return narrow((widen(x).reshape(shape) * column(scale) + column(bias)).reshape(x.shape), x)


@kernel(lambda x, scale, *_: (x.type, scale.type, scale.type))
def affine_grad(
    xp: Backend, x: Array, scale: Array, out_grad: Array, data_format: str
) -> tuple[Array, Array, Array]:
    """The gradients of `x`, the scale and the bias."""
    shape = around_channels(x.shape, data_format)
    gradient = seen_as(xp, out_grad, shape)
    return (
        narrow((gradient * column(scale)).reshape(x.shape), x),
        narrow(xp.sum(gradient * seen_as(xp, x, shape), ACROSS), x),
        narrow(xp.sum(gradient, ACROSS), x),
    )


def _with_neighbours(xp: Backend, terms: Array, size: int) -> Array:
    """Each channel's sum over the `size` channels around it."""
    total = terms.copy()
    for distance in range(1, min(size // 2 + 1, terms.shape[1])):
        total[:, distance:] += terms[:, :-distance]
        total[:, :-distance] += terms[:, distance:]
    return total


def _divisor(xp: Backend, x: Array, size: int, k: float, alpha: float) -> Array:
    return _with_neighbours(xp, x * x, size) * scalar(alpha, x) + scalar(k, x)


def _infer_local_response(
    x: Symbol, size: int, k: float, alpha: float, beta: float, data_format: str
) -> list[TensorType]:
    require_images(x.shape)
    around_channels(x.shape, data_format)
    if size < 1 or size % 2 == 0:
        raise ValueError(f"n must be positive and odd, but is {size}")
    if min(k, alpha, beta) <= 0:
        raise ValueError(f"k, alpha and beta must be positive, but are {k}, {alpha} and {beta}")
    return [x.type] * 2


@kernel(_infer_local_response, dtypes=FLOATS)
def local_response(
    xp: Backend, x: Array, size: int, k: float, alpha: float, beta: float, data_format: str
) -> tuple[Array, Array]:
    """The result, and the number to whose power `beta` each element is divided."""
    wide = seen_as(xp, x, around_channels(x.shape, data_format))
    base = _divisor(xp, wide, size, k, alpha)
    result = wide * xp.power(base, -scalar(beta, x))
    return narrow(result.reshape(x.shape), x), narrow(base.reshape(x.shape), x)


@kernel(type_of_first)
def local_response_grad(
    xp: Backend,
    x: Array,
    out_grad: Array,
    size: int,
    k: float,
    alpha: float,
    beta: float,
    data_format: str,
) -> Array:
    shape = around_channels(x.shape, data_format)
    wide = seen_as(xp, x, shape)
    base = _divisor(xp, wide, size, k, alpha)
    direct = seen_as(xp, out_grad, shape) * xp.power(base, -scalar(beta, x))
    shared = _with_neighbours(xp, direct * wide / base, size)
    gradient = direct - shared * wide * (2 * scalar(alpha, x) * scalar(beta, x))
    return narrow(gradient.reshape(x.shape), x)
