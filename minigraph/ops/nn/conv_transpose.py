"""conv2d_transpose."""

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import Checkpoint, NewAttr
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit, named
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import convolution
from minigraph.kernels.nn.convolution import Settings
from minigraph.ops.arguments import IntsLike
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.nn.conv import settings
from minigraph.ops.nn.onnx_windows import channels_first, window_attributes
from minigraph.ops.nn.window_arguments import Padding, as_pair, as_size, with_channel_bias
from minigraph.tracing import Ints, Symbol


@op(
    "conv2d_transpose",
    dtypes=FLOATS,
    legacy=LegacyForm(outputs="Output", ignores=IS_TEST),
    api_order="x filter strides paddings output_padding output_size padding_algorithm groups "
    "dilations data_format",
    x="Input",
)
def conv2d_transpose_op(
    x: Symbol,
    filter: Symbol,
    output_size: IntArray = (),
    *,
    output_padding: Ints = (),
    how: Settings,
) -> Symbol:
    return convolution.conv2d_transpose(x, filter, how, output_size, output_padding)


@conv2d_transpose_op.grad("x", "filter")
def _(x: Symbol, filter: Symbol, out_grad: Symbol, how: Settings) -> tuple[Symbol, ...]:
    return (
        convolution.conv2d_transpose_x_grad(x, filter, out_grad, how),
        convolution.conv2d_transpose_filter_grad(x, filter, out_grad, how),
    )


conv2d_transpose_op.record(
    Checkpoint("the output may be padded", NewAttr("output_padding", [])),
    Checkpoint(
        "for oneDNN", NewAttr("force_fp32_output", False), NewAttr("mkldnn_data_type", "float32")
    ),
)


@export("nn.functional")
def conv2d_transpose(
    x: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: IntsLike = 1,
    padding: Padding = 0,
    output_padding: IntsLike = 0,
    dilation: IntsLike = 1,
    groups: int = 1,
    output_size: IntsLike | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """The adjoint of conv2d, for a `weight` of shape (channels, filters / groups, height, width).

    With a stride the result can have several sizes: `output_padding` or `output_size` picks one.
    """
    extra = as_pair("output_padding", output_padding)
    if output_size is not None and any(extra):
        raise ValueError("give output_size or output_padding, but not both")
    out = emit(
        conv2d_transpose_op,
        x,
        weight,
        () if output_size is None else as_size(output_size),
        output_padding=extra if any(extra) else (),
        **settings(stride, padding, dilation, groups, data_format),
    )
    return named(with_channel_bias(out, bias, data_format), name)


@to_onnx(conv2d_transpose_op)
def _(onnx: OnnxBuilder, op: Pir.conv2d_transpose) -> Wire:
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
