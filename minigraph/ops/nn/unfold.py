"""unfold."""

from minigraph.core.dtypes import FLOATS, int64
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import unfolding
from minigraph.kernels.nn.unfolding import Windows
from minigraph.ops.arguments import IntsLike
from minigraph.ops.nn.window_arguments import as_pair
from minigraph.tracing import Symbol


@op("unfold", dtypes=FLOATS, legacy=LegacyForm(outputs="Y"))
def unfold_op(x: Symbol, *, how: Windows) -> Symbol:
    return unfolding.unfold(x, how)


@unfold_op.grad("x")
def _(x: Symbol, out_grad: Symbol, how: Windows) -> Symbol:
    return unfolding.unfold_grad(x, out_grad, how)


@export("nn.functional")
def unfold(
    x: Operand,
    kernel_sizes: IntsLike,
    strides: IntsLike = 1,
    paddings: IntsLike = 0,
    dilations: IntsLike = 1,
    name: str | None = None,
) -> Operand:
    """A column for each window of an NCHW image, which holds its pixels channel by channel.

    `paddings` is one size, a height and a width, or the top, left, bottom and right.
    """
    is_each = isinstance(paddings, list | tuple) and len(paddings) == 4
    sides = (
        kinds.accept("paddings", kinds.ints, paddings)
        if is_each
        else as_pair("paddings", paddings) * 2
    )
    sizes, steps = as_pair("kernel_sizes", kernel_sizes), as_pair("strides", strides)
    return emit(unfold_op, x, sizes, steps, sides, as_pair("dilations", dilations), name=name)


@to_onnx(unfold_op)
def _(onnx: OnnxBuilder, op: Pir.unfold) -> Wire:
    """A gather along each axis makes two of it: the tap's, and the stop's."""
    top, left, bottom, right = op.paddings
    patches = padded = onnx("Pad", op.x, [0, 0, top, left, 0, 0, bottom, right])
    axes = zip((2, 3), op.kernel_sizes, op.strides, op.dilations, strict=True)
    for axis, taps, stride, dilation in reversed(list(axes)):
        length = onnx("Gather", onnx("Shape", padded), onnx.constant(axis, int64))
        end = onnx("Sub", length, onnx.constant((taps - 1) * dilation, int64))
        starts = onnx("Range", onnx.constant(0, int64), end, onnx.constant(stride, int64))
        offsets = onnx.constant([[tap * dilation] for tap in range(taps)], int64)
        patches = onnx("Gather", patches, onnx("Add", offsets, starts), axis=axis)
    by_tap = onnx("Transpose", patches, perm=[0, 1, 2, 4, 3, 5])
    rows = onnx("Mul", onnx("Shape", op.x, end=2), [1, op.kernel_sizes[0] * op.kernel_sizes[1]])
    return onnx("Reshape", by_tap, onnx("Concat", rows, [-1], axis=0))
