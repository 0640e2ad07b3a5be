"""conv2d_transpose."""

from operator import ge

from minigraph.core.dtypes import FLOATS, bfloat16
from minigraph.ir.common.history import CaseView, Changed, Checkpoint, Fault, NewAttr, Symptom
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit, named
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import convolution
from minigraph.kernels.nn.convolution import Settings
from minigraph.kernels.nn.windows import nchw_shape, sweeps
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


def _is_padded_with_channels_last(op: CaseView) -> bool:
    """Paddle has a fast path for a stride and a dilation of 1, which was wrong for these."""
    if op.data_format != "NHWC":
        return False
    sizes = nchw_shape(op.Input.shape, op.data_format)[2:], op.Filter.shape[2:]
    axes = sweeps(*sizes, op.strides, op.dilations, op.paddings, op.padding_algorithm)
    return all(axis.stride == axis.dilation == axis.before == axis.after == 1 for axis in axes)


conv2d_transpose_op.record(
    Checkpoint("the output may be padded", NewAttr("output_padding", [])),
    Checkpoint(
        "for oneDNN", NewAttr("force_fp32_output", False), NewAttr("mkldnn_data_type", "float32")
    ),
    Changed(
        (3, 3),
        "The gradient of `conv2d_transpose` is right for NHWC with a padding and a stride of 1",
        "grad(F.conv2d_transpose(float32(counting(1, 3, 1, 1)), paddle.ones([1, 1, 3, 3]), "
        "padding=1, data_format='NHWC'))",
        before="float32 1x3x1x1 [5, 6, 5]",
        after="float32 1x3x1x1 [3, 6, 5]",
        shows=(Symptom("differs crashes", _is_padded_with_channels_last, kind="gradient"),),
    ),
    Fault(
        "`conv2d_transpose` fails on an output padding that its dilation allows and its stride not",
        "F.conv2d_transpose(float32([[[[3]]]]), float32([[[[2]]]]), output_padding=[0, 1], "
        "dilation=2)",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x1x2 [6, 0]",
        shows=(
            Symptom(
                "refuses",
                lambda op: any(map(ge, op.output_padding, op.strides)),
                says="and padding.* are inconsistent",
            ),
        ),
    ),
    Fault(
        "`conv2d_transpose` of bfloat16 picks a kernel that refuses to run outside inference",
        "F.conv2d_transpose(bfloat16([[[[3]]]]), bfloat16([[[[2]]]]))",
        paddle2="NotImplementedError",
        paddle3="ValueError",
        minigraph="bfloat16 1x1x1x1 [6]",
        shows=(Symptom("refuses", lambda op: op.data_type is bfloat16, says="only for inference"),),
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
