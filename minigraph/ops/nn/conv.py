"""conv2d and conv3d. depthwise_conv2d is conv2d under the name that picks Paddle's kernel."""

from minigraph.core.dtypes import FLOATS, bfloat16
from minigraph.ir.common.history import Changed, Checkpoint, Departure, Fault, NewAttr, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit, named
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import convolution
from minigraph.kernels.nn.convolution import Settings
from minigraph.kernels.nn.windows import require_images
from minigraph.ops.arguments import IntsLike
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.nn.onnx_windows import channels_first, window_attributes
from minigraph.ops.nn.window_arguments import (
    Padding,
    Row,
    as_padding,
    as_sizes,
    channels_of,
    with_channel_bias,
)
from minigraph.tracing import Ints, Symbol


def _convolve(input: Symbol, filter: Symbol, *, how: Settings) -> Symbol:
    require_images(input.shape, 2, how.data_format)
    return convolution.convolve(input, filter, how)


def _gradients(
    input: Symbol, filter: Symbol, out_grad: Symbol, how: Settings
) -> tuple[Symbol, ...]:
    args = input, filter, out_grad, how
    return convolution.convolve_x_grad(*args), convolution.convolve_filter_grad(*args)


conv2d_op = op("conv2d", dtypes=FLOATS, legacy=LegacyForm(outputs="Output", ignores=IS_TEST))(
    _convolve
)
depthwise_conv2d_op = op(
    "depthwise_conv2d",
    dtypes=FLOATS,
    legacy=LegacyForm(outputs="Output", order="dilations groups", ignores=IS_TEST),
    api_order="input filter strides paddings padding_algorithm groups dilations data_format",
)(_convolve)


@op("conv3d", dtypes=FLOATS, legacy=LegacyForm(outputs="Output", ignores=IS_TEST))
def conv3d_op(
    input: Symbol,
    filter: Symbol,
    *,
    strides: Ints = (1, 1, 1),
    paddings: Ints = (0, 0, 0),
    padding_algorithm: str = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1, 1),
    data_format: str = "NCDHW",
) -> Symbol:
    require_images(input.shape, 3, data_format, last="NDHWC")
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    return convolution.convolve(input, filter, how)


for _op in (conv2d_op, depthwise_conv2d_op, conv3d_op):
    _op.grad("input", "filter", order=Settings._fields)(_gradients)
    _op.record(Checkpoint("a gradient may accumulate in place", NewAttr("use_addto", False)))


def settings(
    count: int, stride: object, padding: object, dilation: object, groups: int, data_format: str
) -> dict[str, object]:
    """The attributes for the arguments of an API function on `count` axes."""
    paddings, algorithm = as_padding(padding, data_format, count)
    strides, dilations = as_sizes("stride", stride, count), as_sizes("dilation", dilation, count)
    return Settings(strides, paddings, algorithm, dilations, groups, data_format)._asdict()


@export("nn.functional")
def conv1d(
    x: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: IntsLike = 1,
    padding: Padding = 0,
    dilation: IntsLike = 1,
    groups: int = 1,
    data_format: str = "NCL",
    name: str | None = None,
) -> Operand:
    """Correlate `x` with a `weight` of shape (filters, channels / groups, length)."""
    row = Row(data_format)
    how = row.pair("stride", stride), row.padding(padding), row.pair("dilation", dilation), groups
    return row.line(conv2d(row.image(x), Row().image(weight), bias, *how, row.data_format), name)


@export("nn.functional")
def conv2d(
    x: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: IntsLike = 1,
    padding: Padding = 0,
    dilation: IntsLike = 1,
    groups: int = 1,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """Correlate `x` with a `weight` of shape (filters, channels / groups, height, width)."""
    is_depthwise = channels_of(x, data_format) == groups != 1
    definition = depthwise_conv2d_op if is_depthwise else conv2d_op
    out = emit(definition, x, weight, **settings(2, stride, padding, dilation, groups, data_format))
    return named(with_channel_bias(out, bias, data_format), name)


@export("nn.functional")
def conv3d(
    x: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: IntsLike = 1,
    padding: Padding = 0,
    dilation: IntsLike = 1,
    groups: int = 1,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Operand:
    """Correlate `x` with a `weight` of shape (filters, channels / groups, depth, height, width)."""
    out = emit(conv3d_op, x, weight, **settings(3, stride, padding, dilation, groups, data_format))
    return named(with_channel_bias(out, bias, data_format), name)


def onnx_conv(
    onnx: OnnxBuilder, op: "Pir.conv2d | Pir.fused_conv2d_add_act", bias: Wire | None = None
) -> Wire:
    how = window_attributes(onnx, op, op.input, op.filter.shape[2:], op.dilations)
    return channels_first(
        onnx,
        op.input,
        op.data_format,
        lambda x: onnx("Conv", x, op.filter, bias, group=op.groups, **how),
    )


@to_onnx(conv2d_op)
@to_onnx(depthwise_conv2d_op)
@to_onnx(conv3d_op)
def _(onnx: OnnxBuilder, op: Pir.conv2d) -> Wire:
    return onnx_conv(onnx, op)


conv2d_op.record(
    Changed(
        (3, 1),
        "Convolution and pooling may take or give an empty tensor",
        "F.conv2d(float32(counting(0, 1, 1, 5)), float32([[[[2]]]]))",
        before="ValueError",
        after="float32 0x1x1x5 []",
    )
)
_HISTORY = (
    Changed(
        (3, 0),
        "A convolution's input may have an open number of channels",
        "legacy_op('conv2d', 'Output', Input=float32([[[[3]]]], is_open=True), "
        "Filter=float32([[[[2]]]]))",
        before="ValueError",
        after="float32 1x1x1x1 [6]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says="input's channels is -1"),),
    ),
    Fault(
        "A convolution of bfloat16 gives float32",
        "F.conv2d(bfloat16([[[[3]]]]), bfloat16([[[[2]]]]))",
        paddle2="NotImplementedError",
        paddle3="float32 1x1x1x1 [6]",
        minigraph="bfloat16 1x1x1x1 [6]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.data_type is bfloat16,
                kind="forward",
                says="it is float32",
                since=(3, 0),
            ),
        ),
    ),
    Fault(
        "A convolution of an image without channels has none either, whatever its filters",
        "F.conv2d(float32(counting(1, 0, 1, 1)), float32(counting(2, 0, 1, 1)))",
        paddle2="ValueError",
        paddle3="float32 1x0x1x1 []",
        minigraph="float32 1x2x1x1 [0, 0]",
        shows=(Symptom("differs", lambda op: not op.Filter.shape[1], kind="forward"),),
    ),
    Departure(
        "A convolution may have no filters",
        "F.conv2d(float32([[[[3]]]]), float32(counting(0, 1, 1, 1)))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x0x1x1 []",
        shows=(Symptom("refuses", lambda op: not len(op.Filter), says="size of filter at axis 0"),),
    ),
)
for _op in (conv2d_op, depthwise_conv2d_op, conv3d_op):
    _op.record(*_HISTORY)
