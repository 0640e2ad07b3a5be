"""A convolution that adds and activates each tile while that is still in the cache."""

from collections.abc import Callable
from functools import reduce

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.errors import unsupported_value
from minigraph.core.types import TensorType
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.math import pointwise, unary
from minigraph.kernels.nn import convolution
from minigraph.kernels.nn.convolution import Settings
from minigraph.kernels.nn.windows import from_nchw, nchw_shape, require_images, to_nchw
from minigraph.kernels.precision import scalar, widen
from minigraph.tracing import Array, Arrays, Backend, Rule, Symbol, kernel

_ACTIVATIONS: dict[str, Callable[[Backend, Array, float], Array]] = {
    "identity": lambda xp, tile, slope: tile,
    "relu": lambda xp, tile, slope: xp.fmax(tile, scalar(0, tile), out=tile),
    "sigmoid": lambda xp, tile, slope: pointwise.sigmoid.compute(xp, tile),
    "tanh": lambda xp, tile, slope: xp.tanh(tile, out=tile),
    "swish": lambda xp, tile, slope: pointwise.silu.compute(xp, tile),
    "leaky_relu": unary.leaky_relu.compute,
}


def _infer(
    x: Symbol,
    filter: Symbol,
    bias: list[Symbol],
    residual: list[Symbol],
    how: Settings,
    activation: str,
    slope: float,
) -> TensorType:
    if activation not in _ACTIVATIONS:
        raise unsupported_value("activation", activation, f"it must be one of {list(_ACTIVATIONS)}")
    require_images(x.shape, 2, how.data_format)
    same_dtype([x, *bias, *residual], FLOATS)
    result: TensorType = convolution.result_type(x, filter, how)
    channels = nchw_shape(result.shape, how.data_format)[1]
    for each in bias:
        if not shapes.compatible((shapes.size(each.shape),), (channels,)):
            raise ValueError(f"the bias needs {channels} element(s), but is {each.type}")
    return result._replace(shape=shapes.common([result.shape, *(r.shape for r in residual)]))


@kernel(Rule(_infer, FLOATS))
def conv2d_add_act(
    xp: Backend,
    x: Array,
    filter: Array,
    bias: Arrays,
    residual: Arrays,
    how: Settings,
    activation: str,
    slope: float,
) -> Array:
    """`bias` and `residual` hold one array or none."""
    sizes = convolution.from_image(x.shape, filter.shape, how)
    addends = [widen(each).reshape(1, sizes.filter_shape[0], 1, 1) for each in bias]
    addends += [to_nchw(xp, each, how.data_format) for each in residual]
    image, shape = to_nchw(xp, x, how.data_format), sizes.response_shape
    if any(shapes.broadcast(each.shape, shape) != shape for each in addends):
        # An open size of the convolution has turned out to be 1, which the unfused sum spreads.
        total = reduce(xp.add, addends, sizes.response(xp, image, filter))
        return from_nchw(_ACTIVATIONS[activation](xp, total, slope), x, how.data_format)
    spread = [sizes.grouped(xp.broadcast_to(each, shape)) for each in addends]

    def finish(tile: Array, where: tuple[slice, ...]) -> None:
        for addend in spread:
            xp.add(tile, addend[where], out=tile)
        if (activated := _ACTIVATIONS[activation](xp, tile, slope)) is not tile:
            tile[...] = activated

    return from_nchw(sizes.response(xp, image, filter, finish), x, how.data_format)
