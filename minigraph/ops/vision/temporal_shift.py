"""temporal_shift."""

from minigraph.core.types import OPEN
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.vision import shuffling as k
from minigraph.tracing import Symbol


@op("temporal_shift")
def temporal_shift_op(
    x: Symbol, *, seg_num: int, shift_ratio: float = 0.25, data_format: str = "NCHW"
) -> Symbol:
    return k.temporal_shift(x, seg_num, shift_ratio, data_format, backwards=False)


@temporal_shift_op.grad("x")
def _(out_grad: Symbol, seg_num: int, shift_ratio: float, data_format: str) -> Symbol:
    return k.temporal_shift(out_grad, seg_num, shift_ratio, data_format, backwards=True)


@export("nn.functional")
def temporal_shift(
    x: Operand,
    seg_num: int,
    shift_ratio: float = 0.25,
    name: str | None = None,
    data_format: str = "NCHW",
) -> Operand:
    """In each clip of `seg_num` images, take some channels from the frames on either side.

    The first `shift_ratio` of them come from the frame before, and as many from the one after.
    Beyond the clip's ends are zeros.
    """
    return emit(temporal_shift_op, x, seg_num, shift_ratio, data_format, name=name)


@to_onnx(temporal_shift_op)
def _(onnx: OnnxBuilder, op: Pir.temporal_shift) -> Wire:
    axis = op.data_format.index("C")
    channels = op.x.shape[axis]
    onnx.require(channels != OPEN, "its number of channels is open")
    first, second = k.shifted_channels(channels, op.shift_ratio)
    sizes = onnx("Concat", [-1, op.seg_num], onnx("Shape", op.x, start=1), axis=0)
    padded = onnx("Pad", onnx("Reshape", op.x, sizes), [0, 1, 0, 0, 0] * 2)
    parts = [
        onnx("Slice", padded, [frame, start], [frame + op.seg_num, end], [1, axis + 1])
        for frame, start, end in ((0, 0, first), (2, first, second), (1, second, channels))
        if start < end
    ]
    return onnx("Reshape", onnx("Concat", *parts, axis=axis + 1), onnx("Shape", op.x))
