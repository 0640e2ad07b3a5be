"""Transposed convolutions. The depthwise op is conv2d_transpose under another name."""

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
from minigraph.kernels.nn.windows import nchw_shape, require_images, sweeps
from minigraph.ops.arguments import IntsLike, require_tensor
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.nn.conv import settings
from minigraph.ops.nn.onnx_windows import channels_first, window_attributes
from minigraph.ops.nn.window_arguments import (
    Padding,
    Row,
    as_size,
    as_sizes,
    channels_of,
    plane_format,
    with_channel_bias,
)
from minigraph.tracing import Ints, Symbol


def _transposed(
    x: Symbol,
    filter: Symbol,
    output_size: IntArray = (),
    *,
    output_padding: Ints = (),
    how: Settings,
) -> Symbol:
    require_images(x.shape, 2, how.data_format)
    return convolution.transposed(x, filter, how, output_size, output_padding)


def _gradients(x: Symbol, filter: Symbol, out_grad: Symbol, how: Settings) -> tuple[Symbol, ...]:
    args = x, filter, out_grad, how
    return convolution.transposed_x_grad(*args), convolution.transposed_filter_grad(*args)


conv2d_transpose_op, depthwise_conv2d_transpose_op = (
    op(
        name,
        dtypes=FLOATS,
        legacy=LegacyForm(outputs="Output", ignores=IS_TEST),
        api_order="x filter strides paddings output_padding output_size padding_algorithm groups "
        "dilations data_format",
        x="Input",
    )(_transposed)
    for name in ("conv2d_transpose", "depthwise_conv2d_transpose")
)


@op(
    "conv3d_transpose",
    dtypes=FLOATS,
    legacy=LegacyForm(outputs="Output", ignores={"is_test": None}),
    x="Input",
)
def conv3d_transpose_op(
    x: Symbol,
    filter: Symbol,
    *,
    strides: Ints = (1, 1, 1),
    paddings: Ints = (0, 0, 0),
    output_padding: Ints = (),
    output_size: Ints = (),
    padding_algorithm: str = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1, 1),
    data_format: str = "NCHW",
) -> Symbol:
    require_images(x.shape, 3, data_format)
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return convolution.transposed(x, filter, how, output_size, output_padding)


_OPS = conv2d_transpose_op, depthwise_conv2d_transpose_op, conv3d_transpose_op
for _op in _OPS:
    _op.grad("x", "filter")(_gradients)


def _is_padded_with_channels_last(op: CaseView) -> bool:
    """Paddle has a fast path for a stride and a dilation of 1, which was wrong for these."""
    if op.data_format != "NHWC" or op.Input.ndim != 4:
        return False
    sizes = nchw_shape(op.Input.shape, op.data_format)[2:], op.Filter.shape[2:]
    axes = sweeps(*sizes, op.strides, op.dilations, op.paddings, op.padding_algorithm)
    return all(axis.stride == axis.dilation == axis.before == axis.after == 1 for axis in axes)


_HISTORY = (
    Checkpoint("the output may be padded", NewAttr("output_padding", [])),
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
        "A transposed convolution multiplies an open number of filters by its groups",
        "grad(F.conv2d_transpose(float32(counting(1, 2, 1, 1)), "
        "float32(counting(2, 1, 1, 1), is_open=True), groups=2))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x2x1x1 [1, 4]; float32 2x1x1x1 [1, 4]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.has_open_sizes and op.groups > 1,
                kind="gradient",
                says="Only -1 can be used in shape",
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
for _op in _OPS:
    _op.record(*_HISTORY)
conv2d_transpose_op.record(
    Checkpoint(
        "for oneDNN", NewAttr("force_fp32_output", False), NewAttr("mkldnn_data_type", "float32")
    )
)


def _sizing(count: int, output_padding: object, output_size: object) -> dict[str, object]:
    extra = as_sizes("output_padding", output_padding, count)
    if output_size is not None and any(extra):
        raise ValueError("give output_size or output_padding, but not both")
    size = () if output_size is None else as_size(output_size, count)
    return {"output_size": size, "output_padding": extra if any(extra) else ()}


@export("nn.functional")
def conv1d_transpose(
    x: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: IntsLike = 1,
    padding: Padding = 0,
    output_padding: IntsLike = 0,
    groups: int = 1,
    dilation: IntsLike = 1,
    output_size: IntsLike | None = None,
    data_format: str = "NCL",
    name: str | None = None,
) -> Operand:
    """The adjoint of conv1d, for a `weight` of shape (channels, filters / groups, length)."""
    row = Row(data_format)
    image = conv2d_transpose(
        row.image(x),
        Row().image(weight),
        bias,
        row.pair("stride", stride),
        row.padding(padding),
        row.pair("output_padding", output_padding, height=0),
        row.pair("dilation", dilation),
        groups,
        None if output_size is None else row.pair("output_size", output_size),
        row.data_format,
    )
    return row.line(image, name)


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
    how = _sizing(2, output_padding, output_size)
    how |= settings(2, stride, padding, dilation, groups, data_format)
    has_one_each = list(require_tensor(weight, "weight").shape[1:2]) == [1]
    is_depthwise = channels_of(x, data_format) == groups != 1 and has_one_each
    definition = depthwise_conv2d_transpose_op if is_depthwise else conv2d_transpose_op
    return named(with_channel_bias(emit(definition, x, weight, **how), bias, data_format), name)


@export("nn.functional")
def conv3d_transpose(
    x: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: IntsLike = 1,
    padding: Padding = 0,
    output_padding: IntsLike = 0,
    groups: int = 1,
    dilation: IntsLike = 1,
    output_size: IntsLike | None = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Operand:
    """The adjoint of conv3d. It takes `groups` and `dilation` in the other order than in 2-D."""
    how = _sizing(3, output_padding, output_size)
    how |= settings(3, stride, padding, dilation, groups, data_format)
    out = emit(conv3d_transpose_op, x, weight, **how | {"data_format": plane_format(data_format)})
    return named(with_channel_bias(out, bias, data_format), name)


@to_onnx(conv2d_transpose_op)
@to_onnx(depthwise_conv2d_transpose_op)
@to_onnx(conv3d_transpose_op)
def _(onnx: OnnxBuilder, op: Pir.conv2d_transpose) -> Wire:
    """For a given output size, it is cut from the largest that the strides allow."""
    onnx.require(op.padding_algorithm != "SAME", "ONNX means something else by SAME")
    is_sized, count = isinstance(op.output_size, Operand) or op.output_size, len(op.strides)
    extra = [n - 1 for n in op.strides] if is_sized else list(op.output_padding or [0] * count)
    is_short = all(n < stride for n, stride in zip(extra, op.strides, strict=True))
    onnx.require(is_short, "its output padding is as long as a stride")
    how = window_attributes(onnx, op, op.x, op.filter.shape[2:], op.dilations, must_fit=False)

    def transposed(x: Wire) -> Wire:
        y: Wire = onnx("ConvTranspose", x, op.filter, group=op.groups, output_padding=extra, **how)
        if not is_sized:
            return y
        return onnx("Slice", y, [0] * count, onnx.ints(op.output_size), range(2, 2 + count))

    return channels_first(onnx, op.x, op.data_format, transposed)
