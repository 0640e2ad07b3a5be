"""Batch and layer normalisation, and their gradients.

A scale or a bias is optional, so it comes as a list of one array or none.
"""

from collections.abc import Sequence
from functools import lru_cache

from minigraph.core import dtypes, shapes
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.inference import type_of_first
from minigraph.kernels.nn.channels import around_channels
from minigraph.kernels.nn.standardizing import (
    ACROSS,
    ALONG,
    column,
    inverse_root,
    moments,
    require_dtypes,
    require_vectors,
    scaled,
    seen_as,
    statistics_dtype,
    through_moments,
)
from minigraph.kernels.precision import narrow, scalar, widen
from minigraph.tracing import Array, Arrays, Backend, Shaped, Symbol, kernel


@lru_cache(maxsize=1024)
def _by_channel(shape: Shape, data_format: str) -> Shape:
    if not 2 <= len(shape) <= 5:
        raise ValueError(f"the input must have 2 to 5 dimensions, but its shape is {list(shape)}")
    return around_channels(shape, data_format)


def _channel_type(x: Symbol, data_format: str, **vectors: Sequence[Symbol]) -> TensorType:
    """That of a number for each channel, which `vectors` must have."""
    dtype, channels = statistics_dtype(x), _by_channel(x.shape, data_format)[1]
    require_dtypes((dtype,), **vectors)
    require_vectors(channels, **vectors)
    return TensorType(dtype, (channels,))


def _infer_batch_moments(x: Symbol, data_format: str) -> list[TensorType]:
    return [_channel_type(x, data_format)] * 2


@kernel(_infer_batch_moments, dtypes=dtypes.FLOATS)
def batch_moments(xp: Backend, x: Array, data_format: str) -> tuple[Array, Array]:
    """Each channel's mean and variance."""
    mean, _, variance = moments(xp, seen_as(xp, x, _by_channel(x.shape, data_format)), ACROSS)
    return mean[0, :, 0], variance[0, :, 0]


def _infer_moving_average(x: Symbol, running: Symbol, latest: Symbol, _: object) -> TensorType:
    require_dtypes((latest.dtype,), running_statistics=[running])
    require_vectors(latest.shape[0], running_statistics=[running])
    return running.type


@kernel(_infer_moving_average)
def moving_average(xp: Backend, x: Shaped, running: Array, latest: Array, momentum: float) -> Array:
    """An empty batch `x` has no statistics, and changes nothing."""
    require_vectors(latest.size, running_statistics=[running])
    kept = scalar(momentum, running)
    return running * kept + latest * (1 - kept) if x.size else running


@kernel(type_of_first)
def inverse_std(xp: Backend, variance: Array, epsilon: float) -> Array:
    return inverse_root(xp, variance, epsilon)


def _infer_batch_norm(
    x: Symbol,
    mean: Symbol,
    inverse_std: Symbol,
    scale: list[Symbol],
    bias: list[Symbol],
    data_format: str,
) -> TensorType:
    _channel_type(x, data_format, mean=[mean], variance=[inverse_std], scale=scale, bias=bias)
    return x.type


@kernel(_infer_batch_norm, dtypes=dtypes.FLOATS)
def batch_norm(
    xp: Backend,
    x: Array,
    mean: Array,
    inverse_std: Array,
    scale: Arrays,
    bias: Arrays,
    data_format: str,
) -> Array:
    """Folded into one product and one sum, since each is a pass over all of `x`."""
    shape = _by_channel(x.shape, data_format)
    require_vectors(shape[1], mean=[mean], variance=[inverse_std], scale=scale, bias=bias)
    slope = widen(inverse_std) * widen(scale[0]) if scale else widen(inverse_std)
    offset = (widen(bias[0]) if bias else 0) - widen(mean) * slope
    result = widen(x).reshape(shape) * slope[:, None]
    result += offset[:, None]
    return narrow(result.reshape(x.shape), x)


@kernel(lambda x, out_grad, mean, *_: (x.type, mean.type, mean.type))
def batch_norm_grad(
    xp: Backend,
    x: Array,
    out_grad: Array,
    mean: Array,
    inverse_std: Array,
    scale: Arrays,
    data_format: str,
    moments_are_fixed: bool,
) -> tuple[Array, Array, Array]:
    """The gradients of `x`, the scale and the bias."""
    shape = _by_channel(x.shape, data_format)
    standard = (seen_as(xp, x, shape) - column(mean)) * column(inverse_std)
    gradient = seen_as(xp, out_grad, shape)
    inner = gradient if moments_are_fixed else through_moments(xp, gradient, standard, ACROSS)
    x_grad = narrow((inner * scaled(column(inverse_std), scale)).reshape(x.shape), x)
    return x_grad, xp.sum(gradient * standard, ACROSS), xp.sum(gradient, ACROSS)


@kernel(lambda: TensorType(dtypes.uint8, (OPEN,)))
def reserve_space(xp: Backend) -> Array:
    """Where cuDNN would keep notes for the gradient."""
    return xp.empty((0,), dtypes.uint8.numpy)


def _by_layer(shape: Shape, begin_axis: int) -> Shape:
    if not 0 < begin_axis < len(shape):
        raise ValueError(
            f"begin_norm_axis must be an axis of {list(shape)} after the first, but is {begin_axis}"
        )
    return shapes.size(shape[:begin_axis]), shapes.size(shape[begin_axis:]), 1


def _infer_layer_norm(
    x: Symbol, scale: list[Symbol], bias: list[Symbol], epsilon: float, begin_axis: int
) -> list[TensorType]:
    moment = TensorType(statistics_dtype(x), x.shape[:begin_axis])
    require_dtypes(tuple(dict.fromkeys([x.dtype, moment.dtype])), scale=scale, bias=bias)
    require_vectors(_by_layer(x.shape, begin_axis)[1], scale=scale, bias=bias)
    return [x.type, moment, moment]


@kernel(_infer_layer_norm, dtypes=dtypes.FLOATS)
def layer_norm(
    xp: Backend, x: Array, scale: Arrays, bias: Arrays, epsilon: float, begin_axis: int
) -> tuple[Array, Array, Array]:
    """The result, the means and the variances."""
    shape = _by_layer(x.shape, begin_axis)
    require_vectors(shape[1], scale=scale, bias=bias)
    mean, result, variance = moments(xp, seen_as(xp, x, shape), ALONG)
    result *= inverse_root(xp, variance, epsilon)
    if scale:
        result *= column(scale[0])
    if bias:
        result += column(bias[0])
    leading = x.shape[:begin_axis]
    return narrow(result.reshape(x.shape), x), mean.reshape(leading), variance.reshape(leading)


def _infer_layer_norm_grad(
    x: Symbol, _: Symbol, scale: list[Symbol], bias: list[Symbol], epsilon: float, begin_axis: int
) -> list[TensorType]:
    absent = TensorType(x.dtype, _by_layer(x.shape, begin_axis)[1:2])
    return [x.type, *(vector[0].type if vector else absent for vector in (scale, bias))]


@kernel(_infer_layer_norm_grad)
def layer_norm_grad(
    xp: Backend,
    x: Array,
    out_grad: Array,
    scale: Arrays,
    bias: Arrays,
    epsilon: float,
    begin_axis: int,
) -> tuple[Array, Array, Array]:
    """The gradients of `x`, the scale and the bias."""
    shape = _by_layer(x.shape, begin_axis)
    _, deviations, variance = moments(xp, seen_as(xp, x, shape), ALONG)
    inverse_std = inverse_root(xp, variance, epsilon)
    standard, gradient = deviations * inverse_std, seen_as(xp, out_grad, shape)
    x_grad = through_moments(xp, scaled(gradient, scale), standard, ALONG) * inverse_std
    return (
        narrow(x_grad.reshape(x.shape), x),
        narrow(xp.sum(gradient * standard, ACROSS), scale[0] if scale else x),
        narrow(xp.sum(gradient, ACROSS), bias[0] if bias else x),
    )
