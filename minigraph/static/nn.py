"""Layers that create their own parameters, and control flow."""

import math
from collections.abc import Sequence

from minigraph.core import dtypes, shapes
from minigraph.core.errors import require_default
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ir.common.transaction import api
from minigraph.ir.context import emit, named
from minigraph.nn import functional
from minigraph.nn.initializer import Constant, Normal
from minigraph.ops.arguments import IntsLike, require_tensor
from minigraph.ops.math.add_n import add_n
from minigraph.ops.math.binary import add
from minigraph.ops.math.matmul import flat_matmul_op
from minigraph.ops.nn.activation import activate
from minigraph.ops.nn.batch_norm import normalized_batch
from minigraph.ops.nn.window_arguments import Padding, as_pair, channels_of
from minigraph.static.control_flow import cond, while_loop
from minigraph.static.inputs import ParamAttr, layer_parameter
from minigraph.utils import unique_name

__all__ = ["batch_norm", "cond", "conv2d", "fc", "while_loop"]


@api
def fc(
    x: Operand | Sequence[Operand],
    size: int,
    num_flatten_dims: int = 1,
    weight_attr: object = None,
    bias_attr: object = None,
    activation: str | None = None,
    name: str | None = None,
) -> Operand:
    """activation(x @ weight + bias), where the dimensions from `num_flatten_dims` on are features.

    Given a list of tensors it has a weight for each, and adds the products. `bias_attr=False`
    leaves the bias out.
    """
    inputs = operands_in(kinds.accept("x", kinds.tensors, x))
    attrs = weight_attr if isinstance(weight_attr, list) else [weight_attr] * len(inputs)
    if len(attrs) != len(inputs):
        raise ValueError(f"got {len(attrs)} weight attributes for {len(inputs)} inputs")
    layer = name or unique_name.generate("fc")

    def product(features: Operand, attr: object) -> Operand:
        leading = features.ndim - 1 if num_flatten_dims == -1 else num_flatten_dims
        _, width = shapes.as_matrix(tuple(features.shape), leading)
        if width == OPEN:
            raise ValueError(
                f"the features need a size, but x has the shape {list(features.shape)}"
            )
        weight = layer_parameter(layer, [width, size], features.dtype, attr)
        return emit(flat_matmul_op, features, weight, x_num_col_dims=leading)

    products = [product(features, attr) for features, attr in zip(inputs, attrs, strict=True)]
    out = products[0] if len(products) == 1 else add_n(products)
    if (bias := _bias(layer, size, out.dtype, bias_attr)) is not None:
        out = add(out, bias)
    return named(activate(out, activation), layer)


@api
def conv2d(
    input: Operand,
    num_filters: int,
    filter_size: IntsLike,
    stride: IntsLike = 1,
    padding: Padding = 0,
    dilation: IntsLike = 1,
    groups: int | None = None,
    param_attr: object = None,
    bias_attr: object = None,
    use_cudnn: bool = True,
    act: str | None = None,
    name: str | None = None,
    data_format: str = "NCHW",
) -> Operand:
    """act(conv2d(input, weight) + bias). The weight starts as He's normal numbers."""
    channels = _sized(channels_of(require_tensor(input, "input"), data_format), input)
    groups = 1 if groups is None else kinds.accept("groups", kinds.integer, groups)
    if groups < 1 or channels % groups:
        raise ValueError(f"groups must divide the {channels} channel(s), but is {groups}")
    window, layer = as_pair("filter_size", filter_size), name or unique_name.generate("conv2d")
    start = Normal(std=math.sqrt(2 / max(channels * math.prod(window), 1)))
    shape = [num_filters, channels // groups, *window]
    weight = layer_parameter(layer, shape, input.dtype, param_attr, default_initializer=start)
    bias = _bias(layer, num_filters, input.dtype, bias_attr)
    out = functional.conv2d(input, weight, bias, stride, padding, dilation, groups, data_format)
    return named(activate(out, act), layer)


@api
def batch_norm(
    input: Operand,
    act: str | None = None,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-05,
    param_attr: object = None,
    bias_attr: object = None,
    data_layout: str = "NCHW",
    in_place: bool = False,
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    use_global_stats: bool = False,
) -> Operand:
    """act(batch_norm(input)), whose running statistics are parameters that no optimizer trains."""
    require_default("in_place", in_place, False)
    shape = require_tensor(input, "input").shape
    if len(shape) < 2:
        raise ValueError(f"input needs a batch and channels, but its shape is {list(shape)}")
    channels = _sized(shape[-1 if data_layout == "NHWC" else 1], input)
    dtype = dtypes.float64 if input.dtype is dtypes.float64 else dtypes.float32
    layer = name or unique_name.generate("batch_norm")

    def vector(attr: object, start: float) -> Operand:
        return layer_parameter(layer, [channels], dtype, attr, default_initializer=Constant(start))

    scale, bias = vector(param_attr, 1), _bias(layer, channels, dtype, bias_attr)
    out = normalized_batch(
        input,
        vector(ParamAttr(moving_mean_name, trainable=False), 0),
        vector(ParamAttr(moving_variance_name, trainable=False), 1),
        scale,
        bias,
        is_test=is_test,
        momentum=momentum,
        epsilon=epsilon,
        data_format=data_layout,
        use_global_stats=use_global_stats,
        trainable_statistics=False,
    )
    return named(activate(out, act), layer)


def _bias(layer: str, size: int, dtype: object, attr: object) -> Operand | None:
    if attr is False:
        return None
    return layer_parameter(layer, [size], dtype, None if attr is True else attr, is_bias=True)


def _sized(channels: int, x: Operand) -> int:
    if channels == OPEN:
        raise ValueError(f"the channels need a size, but the input has the shape {list(x.shape)}")
    return channels
