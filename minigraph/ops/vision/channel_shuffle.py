"""channel_shuffle, and the older shuffle_channel, which has only one layout."""

from minigraph.core.dtypes import float64
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.vision import shuffling as k
from minigraph.ops.nn.layouts import TAKES_OPEN_CHANNELS
from minigraph.ops.nn.onnx_windows import channels_first
from minigraph.tracing import Symbol


@op("channel_shuffle")
def channel_shuffle_op(x: Symbol, *, groups: int, data_format: str = "NCHW") -> Symbol:
    return k.channel_shuffle(x, groups, data_format, undo=False)


@channel_shuffle_op.grad("x")
def _(out_grad: Symbol, groups: int, data_format: str) -> Symbol:
    return k.channel_shuffle(out_grad, groups, data_format, undo=True)


@op("shuffle_channel")
def shuffle_channel_op(x: Symbol, *, group: int = 1) -> Symbol:
    return k.channel_shuffle(x, group, "NCHW", undo=False)


@shuffle_channel_op.grad("x")
def _(out_grad: Symbol, group: int) -> Symbol:
    return k.channel_shuffle(out_grad, group, "NCHW", undo=True)


@export("nn.functional")
def channel_shuffle(
    x: Operand, groups: int, data_format: str = "NCHW", name: str | None = None
) -> Operand:
    """The first channel of each group, then the second of each, and so on."""
    return emit(channel_shuffle_op, x, groups, data_format, name=name)


def shuffled_in_onnx(onnx: OnnxBuilder, x: Wire, groups: int) -> Wire:
    """`x` has its channels first."""
    sizes = onnx("Concat", [0, groups, -1], onnx("Shape", x, start=2), axis=0)
    swapped = onnx("Transpose", onnx("Reshape", x, sizes), perm=[0, 2, 1, 3, 4])
    return onnx("Reshape", swapped, onnx("Shape", x))


@to_onnx(channel_shuffle_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.channel_shuffle) -> Wire:
    return channels_first(
        onnx, op.x, op.data_format, lambda x: shuffled_in_onnx(onnx, x, op.groups)
    )


@to_onnx(shuffle_channel_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.shuffle_channel) -> Wire:
    return shuffled_in_onnx(onnx, op.x, op.group)


channel_shuffle_op.record(TAKES_OPEN_CHANNELS)

_HALF_OF_EACH_PLANE = Fault(
    "A float64 `shuffle_channel` copies only half of each channel",
    "legacy_op('shuffle_channel', X=float64(counting(1, 1, 1, 2)))",
    paddle2="varies",
    paddle3="varies",
    minigraph="float64 1x1x1x2 [1, 2]",
    shows=(Symptom("differs", lambda op: op.data_type is float64),),
)
shuffle_channel_op.record(
    _HALF_OF_EACH_PLANE,
    Fault(
        "The gradient of `shuffle_channel` shuffles again, where it should undo that",
        "grad(legacy_op('shuffle_channel', X=float32(counting(1, 6, 1, 1)), group=2))",
        paddle2="float32 1x6x1x1 [1, 4, 2, 5, 3, 6]",
        paddle3="float32 1x6x1x1 [1, 4, 2, 5, 3, 6]",
        minigraph="float32 1x6x1x1 [1, 3, 5, 2, 4, 6]",
        shows=(Symptom("differs", lambda op: op.group**2 != op.X.shape[1], kind="gradient"),),
    ),
)


@shuffle_channel_op.written_as(_HALF_OF_EACH_PLANE)
def _(build: Build, op: Pir.shuffle_channel) -> Operand | None:
    return build(channel_shuffle_op, op.x, groups=op.group) if op.x.dtype is float64 else None


@shuffle_channel_op.legacy.written_as(_HALF_OF_EACH_PLANE)
def _(build: Build, op: Legacy.shuffle_channel) -> Operand | None:
    return (
        build(channel_shuffle_op.legacy, op.X, groups=op.group) if op.X.dtype is float64 else None
    )


@shuffle_channel_op.miscomputed(_HALF_OF_EACH_PLANE)
def _(op: Pir.shuffle_channel) -> bool:
    return op.x.dtype is float64


@shuffle_channel_op.legacy.miscomputed(_HALF_OF_EACH_PLANE)
def _(op: Legacy.shuffle_channel) -> bool:
    return op.X.dtype is float64
