"""Standardising each sample by groups of channels. An instance norm has a group for each."""

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.nn.channels import channel_axis, group_size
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
from minigraph.kernels.precision import narrow
from minigraph.tracing import Array, Arrays, Backend, Symbol, kernel


class _Grouping:
    """Two views of an input, with its channels first so that its layout changes no sum."""

    def __init__(self, shape: Shape, groups: int | None, data_format: str) -> None:
        self.axis = channel_axis(shape, data_format)
        self.batch, self.channels = shape[0], shape[self.axis]
        self.pixels = shape[1 : self.axis] + shape[self.axis + 1 :]
        self.groups = self.channels if groups is None else groups
        each = 1 if groups is None else group_size(self.channels, groups)
        area = shapes.size(self.pixels)
        self.by_channel = self.batch, self.channels, area
        self.by_group = shapes.size((self.batch, self.groups)), each, area

    def planes(self, xp: Backend, x: Array) -> Array:
        return seen_as(xp, xp.moveaxis(x, self.axis, 1), self.by_channel)

    def restored(self, xp: Backend, planes: Array, like: Array) -> Array:
        whole = planes.reshape(self.batch, self.channels, *self.pixels)
        return xp.moveaxis(narrow(whole, like), 1, self.axis)


def _require_affine(x: Symbol, channels: int, scale: list[Symbol], bias: list[Symbol]) -> None:
    require_dtypes(tuple(dict.fromkeys([x.dtype, statistics_dtype(x)])), scale=scale, bias=bias)
    require_vectors(channels, scale=scale, bias=bias)


def _normalized(
    xp: Backend, x: Array, scale: Arrays, bias: Arrays, epsilon: float, how: _Grouping
) -> tuple[Array, Array, Array]:
    require_vectors(how.channels, scale=scale, bias=bias)
    mean, deviations, variance = moments(xp, how.planes(xp, x).reshape(how.by_group), ALONG)
    standard = deviations * inverse_root(xp, variance, epsilon)
    result = scaled(standard.reshape(how.by_channel), scale)
    if bias:
        result += column(bias[0])
    return how.restored(xp, result, x), mean, variance


def _infer_group_norm(
    x: Symbol, scale: list[Symbol], bias: list[Symbol], _: float, groups: int, data_format: str
) -> list[TensorType]:
    how = _Grouping(x.shape, groups, data_format)
    _require_affine(x, how.channels, scale, bias)
    return [x.type, *[TensorType(statistics_dtype(x), (how.batch, groups))] * 2]


@kernel(_infer_group_norm, dtypes=FLOATS)
def group_norm(
    xp: Backend,
    x: Array,
    scale: Arrays,
    bias: Arrays,
    epsilon: float,
    groups: int,
    data_format: str,
) -> tuple[Array, Array, Array]:
    """The result, the means and the variances."""
    how = _Grouping(x.shape, groups, data_format)
    result, mean, variance = _normalized(xp, x, scale, bias, epsilon, how)
    return result, mean.reshape(how.batch, groups), variance.reshape(how.batch, groups)


def _infer_instance_norm(
    x: Symbol, scale: list[Symbol], bias: list[Symbol], _: float
) -> list[TensorType]:
    how = _Grouping(x.shape, None, "NCHW")
    _require_affine(x, how.channels, scale, bias)
    return [x.type, *[TensorType(statistics_dtype(x), how.by_group[:1])] * 2]


@kernel(_infer_instance_norm, dtypes=FLOATS)
def instance_norm(
    xp: Backend, x: Array, scale: Arrays, bias: Arrays, epsilon: float
) -> tuple[Array, Array, Array]:
    """The result, the means, and the inverses of the standard deviations."""
    how = _Grouping(x.shape, None, "NCHW")
    result, mean, variance = _normalized(xp, x, scale, bias, epsilon, how)
    return result, mean[:, 0, 0], inverse_root(xp, variance, epsilon)[:, 0, 0]


def _infer_gradients(
    x: Symbol,
    out_grad: Symbol,
    scale: list[Symbol],
    bias: list[Symbol],
    epsilon: float,
    groups: int | None,
    data_format: str,
) -> list[TensorType]:
    absent = TensorType(x.dtype, (x.shape[channel_axis(x.shape, data_format)],))
    return [x.type, *(vector[0].type if vector else absent for vector in (scale, bias))]


@kernel(_infer_gradients)
def group_norm_grad(
    xp: Backend,
    x: Array,
    out_grad: Array,
    scale: Arrays,
    bias: Arrays,
    epsilon: float,
    groups: int | None,
    data_format: str,
) -> tuple[Array, Array, Array]:
    """The gradients of `x`, the scale and the bias. No `groups` means one for each channel."""
    how = _Grouping(x.shape, groups, data_format)
    _, deviations, variance = moments(xp, how.planes(xp, x).reshape(how.by_group), ALONG)
    inverse_std = inverse_root(xp, variance, epsilon)
    standard, gradient = deviations * inverse_std, how.planes(xp, out_grad)
    inner = through_moments(xp, scaled(gradient, scale).reshape(how.by_group), standard, ALONG)
    scale_grad = xp.sum(gradient * standard.reshape(how.by_channel), ACROSS)
    return (
        how.restored(xp, inner * inverse_std, x),
        narrow(scale_grad, scale[0] if scale else x),
        narrow(xp.sum(gradient, ACROSS), bias[0] if bias else x),
    )
