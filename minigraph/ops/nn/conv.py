"""conv2d, and depthwise_conv2d, which is the same op under the name that picks Paddle's kernel."""

from typing import Any

from minigraph.kernels.nn import convolution
from minigraph.kernels.nn.convolution import Settings
from minigraph.ops.nn.onnx_windows import channels_first, window_attributes
from minigraph.ops.nn.window_arguments import as_padding, as_pair, channels_of, with_channel_bias
from minigraph.ops.toolkit import (
    Ints,
    NewAttr,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    named,
    pir_op,
    require_tensor,
    to_onnx,
)

SPELLINGS = {name: name for name in Settings._fields} | {"filter": "Filter"}


def _gradients(*args: object) -> Any:
    return convolution.conv2d_x_grad(*args), convolution.conv2d_filter_grad(*args)


@legacy_op("conv2d", "Output")
def legacy_conv2d(
    Input: Symbol,
    Filter: Symbol,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    dilations: Ints = (1, 1),
    groups: int = 1,
    data_format: str = "NCHW",
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return convolution.conv2d(Input, Filter, how)


@legacy_conv2d.gradient_op("Input", "Filter")
def legacy_conv2d_grad(
    Input: Symbol,
    Filter: Symbol,
    Output_GRAD: Symbol,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    dilations: Ints = (1, 1),
    groups: int = 1,
    data_format: str = "NCHW",
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return _gradients(Input, Filter, Output_GRAD, how)


@pir_op("pd_op.conv2d")
def pir_conv2d(
    input: Symbol,
    filter: Symbol,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    dilations: Ints = (1, 1),
    groups: int = 1,
    data_format: str = "NCHW",
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return convolution.conv2d(input, filter, how)


@pir_conv2d.gradient_op("input", "filter")
def pir_conv2d_grad(
    input: Symbol,
    filter: Symbol,
    out_grad: Symbol,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    dilations: Ints = (1, 1),
    groups: int = 1,
    data_format: str = "NCHW",
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return _gradients(input, filter, out_grad, how)


correspond(legacy_conv2d, pir_conv2d, input="Input", **SPELLINGS)

legacy_depthwise_conv2d = legacy_op(
    "depthwise_conv2d",
    "Output",
    api_order="Input Filter strides paddings padding_algorithm groups dilations data_format",
)(legacy_conv2d.lower)
legacy_depthwise_conv2d.gradient_op("Input", "Filter")(legacy_conv2d_grad.lower)


@pir_op("pd_op.depthwise_conv2d")
def pir_depthwise_conv2d(
    input: Symbol,
    filter: Symbol,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1),
    data_format: str = "NCHW",
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return convolution.conv2d(input, filter, how)


pir_depthwise_conv2d.gradient_op("input", "filter")(pir_conv2d_grad.lower)
correspond(legacy_depthwise_conv2d, pir_depthwise_conv2d, input="Input", **SPELLINGS)
for _op in (legacy_conv2d, legacy_depthwise_conv2d):
    _op.stored(ignored={"is_test": None})
    _op.checkpoint("a gradient may accumulate in place", NewAttr("use_addto", False))


def settings(
    stride: object, padding: object, dilation: object, groups: int, data_format: str
) -> dict[str, Any]:
    """The attributes for an API function's arguments."""
    paddings, algorithm = as_padding(padding, data_format)
    strides, dilations = as_pair("stride", stride), as_pair("dilation", dilation)
    return Settings(strides, paddings, algorithm, dilations, groups, data_format)._asdict()


@api
def conv2d(
    x: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: object = 1,
    padding: object = 0,
    dilation: object = 1,
    groups: int = 1,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Any:
    """Correlate `x` with a `weight` of shape (filters, channels / groups, height, width)."""
    is_depthwise = channels_of(require_tensor(x), data_format) == groups != 1
    op = pir_depthwise_conv2d if is_depthwise else pir_conv2d
    out = emit(op, x, weight, **settings(stride, padding, dilation, groups, data_format))
    return named(with_channel_bias(out, bias, data_format), name)


def onnx_conv2d(onnx: OnnxBuilder, op: OpView, bias: Any = None) -> Any:
    how = window_attributes(onnx, op, op.input, op.filter.shape[2:], op.dilations)
    return channels_first(
        onnx,
        op.input,
        op.data_format,
        lambda x: onnx("Conv", x, op.filter, bias, group=op.groups, **how),
    )


to_onnx(pir_conv2d)(onnx_conv2d)
to_onnx(pir_depthwise_conv2d)(onnx_conv2d)
