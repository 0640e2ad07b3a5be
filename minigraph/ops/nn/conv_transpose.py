"""conv2d_transpose."""

from typing import Any

from minigraph.kernels.nn import convolution
from minigraph.kernels.nn.convolution import Settings
from minigraph.ops.nn.conv import SPELLINGS, settings
from minigraph.ops.nn.onnx_windows import channels_first, window_attributes
from minigraph.ops.nn.window_arguments import as_pair, as_size, with_channel_bias
from minigraph.ops.toolkit import (
    IntArray,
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
    to_onnx,
)


def _gradients(*args: object) -> Any:
    return convolution.conv2d_transpose_x_grad(*args), convolution.conv2d_transpose_filter_grad(
        *args
    )


@legacy_op("conv2d_transpose", "Output")
def legacy_conv2d_transpose(
    Input: Symbol,
    Filter: Symbol,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    output_padding: Ints = (),
    output_size: IntArray = (),
    padding_algorithm: str = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1),
    data_format: str = "NCHW",
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return convolution.conv2d_transpose(Input, Filter, how, output_size, output_padding)


@legacy_conv2d_transpose.gradient_op("Input", "Filter")
def _(
    Input: Symbol,
    Filter: Symbol,
    Output_GRAD: Symbol,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1),
    data_format: str = "NCHW",
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return _gradients(Input, Filter, Output_GRAD, how)


@pir_op(
    "pd_op.conv2d_transpose",
    api_order="x filter strides paddings output_padding output_size padding_algorithm groups "
    "dilations data_format",
)
def pir_conv2d_transpose(
    x: Symbol,
    filter: Symbol,
    output_size: IntArray = (),
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    output_padding: Ints = (),
    padding_algorithm: str = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1),
    data_format: str = "NCHW",
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return convolution.conv2d_transpose(x, filter, how, output_size, output_padding)


@pir_conv2d_transpose.gradient_op("x", "filter")
def _(
    x: Symbol,
    filter: Symbol,
    out_grad: Symbol,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1),
    data_format: str = "NCHW",
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return _gradients(x, filter, out_grad, how)


correspond(
    legacy_conv2d_transpose,
    pir_conv2d_transpose,
    x="Input",
    output_size="output_size",
    output_padding="output_padding",
    **SPELLINGS,
)
legacy_conv2d_transpose.stored(ignored={"is_test": None})
legacy_conv2d_transpose.checkpoint("the output may be padded", NewAttr("output_padding", []))
legacy_conv2d_transpose.checkpoint(
    "for oneDNN", NewAttr("force_fp32_output", False), NewAttr("mkldnn_data_type", "float32")
)


@api
def conv2d_transpose(
    x: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: object = 1,
    padding: object = 0,
    output_padding: object = 0,
    dilation: object = 1,
    groups: int = 1,
    output_size: object = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Any:
    """The adjoint of conv2d, for a `weight` of shape (channels, filters / groups, height, width).

    With a stride the result can have several sizes: `output_padding` or `output_size` picks one.
    """
    extra = as_pair("output_padding", output_padding)
    if output_size is not None and any(extra):
        raise ValueError("give output_size or output_padding, but not both")
    out = emit(
        pir_conv2d_transpose,
        x,
        weight,
        () if output_size is None else as_size(output_size),
        output_padding=extra if any(extra) else (),
        **settings(stride, padding, dilation, groups, data_format),
    )
    return named(with_channel_bias(out, bias, data_format), name)


@to_onnx(pir_conv2d_transpose)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    onnx.require(not onnx.fixed(op.output_size, "output size"), "it names its output size")
    onnx.require(op.padding_algorithm != "SAME", "ONNX means something else by SAME")
    extra = list(op.output_padding or (0, 0))
    is_short = all(n < stride for n, stride in zip(extra, op.strides, strict=True))
    onnx.require(is_short, "its output padding is as long as a stride")
    how = window_attributes(onnx, op, op.x, op.filter.shape[2:], op.dilations, must_fit=False)
    return channels_first(
        onnx,
        op.x,
        op.data_format,
        lambda x: onnx("ConvTranspose", x, op.filter, group=op.groups, output_padding=extra, **how),
    )
