"""conv2d, and depthwise_conv2d, which is the same op under the name that picks Paddle's kernel."""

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
from minigraph.ops.arguments import IntsLike, require_tensor
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.nn.onnx_windows import channels_first, window_attributes
from minigraph.ops.nn.window_arguments import (
    Padding,
    as_padding,
    as_pair,
    channels_of,
    with_channel_bias,
)
from minigraph.tracing import Symbol


def _convolve(input: Symbol, filter: Symbol, *, how: Settings) -> Symbol:
    return convolution.conv2d(input, filter, how)


def _gradients(
    input: Symbol, filter: Symbol, out_grad: Symbol, how: Settings
) -> tuple[Symbol, ...]:
    args = input, filter, out_grad, how
    return convolution.conv2d_x_grad(*args), convolution.conv2d_filter_grad(*args)


conv2d_op = op("conv2d", dtypes=FLOATS, legacy=LegacyForm(outputs="Output", ignores=IS_TEST))(
    _convolve
)
depthwise_conv2d_op = op(
    "depthwise_conv2d",
    dtypes=FLOATS,
    legacy=LegacyForm(outputs="Output", order="dilations groups", ignores=IS_TEST),
    api_order="input filter strides paddings padding_algorithm groups dilations data_format",
)(_convolve)
for _op in (conv2d_op, depthwise_conv2d_op):
    _op.grad("input", "filter", order=Settings._fields)(_gradients)
    _op.record(Checkpoint("a gradient may accumulate in place", NewAttr("use_addto", False)))


def settings(
    stride: object, padding: object, dilation: object, groups: int, data_format: str
) -> dict[str, object]:
    """The attributes for an API function's arguments."""
    paddings, algorithm = as_padding(padding, data_format)
    strides, dilations = as_pair("stride", stride), as_pair("dilation", dilation)
    return Settings(strides, paddings, algorithm, dilations, groups, data_format)._asdict()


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
    is_depthwise = channels_of(require_tensor(x), data_format) == groups != 1
    definition = depthwise_conv2d_op if is_depthwise else conv2d_op
    out = emit(definition, x, weight, **settings(stride, padding, dilation, groups, data_format))
    return named(with_channel_bias(out, bias, data_format), name)


def onnx_conv2d(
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
def _(onnx: OnnxBuilder, op: Pir.conv2d) -> Wire:
    return onnx_conv2d(onnx, op)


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
conv2d_op.record(*_HISTORY)
depthwise_conv2d_op.record(*_HISTORY)
