"""flip and roll."""

from collections.abc import Sequence
from numbers import Integral
from typing import Annotated

from minigraph.ir.common.history import Checkpoint, NewInput
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide, WideInts
from minigraph.ir.context import emit
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import reordering
from minigraph.ops.arguments import IntsLike
from minigraph.ops.manipulation.integers import FAR, as_one_tensor
from minigraph.tracing import Ints, Symbol


def _listed(axis: int | Sequence[int]) -> object:
    return [axis] if isinstance(axis, Integral) else axis


@op("flip")
def flip_op(x: Symbol, *, axis: Ints) -> Symbol:
    return reordering.flip(x, axis)


@flip_op.grad("x")
def _(out_grad: Symbol, axis: Ints) -> Symbol:
    return reordering.flip(out_grad, axis)


@export("paddle", method=True, also=["reverse"])
def flip(x: Operand, axis: int | Sequence[int], name: str | None = None) -> Operand:
    """`x` backwards along these axes."""
    return emit(flip_op, x, _listed(axis), name=name)


@to_onnx(flip_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.flip) -> Wire:
    if not op.axis:
        return op.x
    back = [-1] * len(op.axis)
    return onnx("Slice", op.x, back, [-(2**63)] * len(back), op.axis, back)


flip_op.record(Checkpoint("`dims` is renamed `axis`"))


@op("roll", shifts=Spelled("ShiftsTensor|shifts", prepare=as_one_tensor))
def roll_op(x: Symbol, shifts: Annotated[IntArray, Wide()] = (), *, axis: WideInts = ()) -> Symbol:
    return reordering.roll(x, shifts, axis)


@roll_op.grad("x")
def _(out_grad: Symbol, shifts: Ints, axis: Ints) -> Symbol:
    return reordering.roll_back(out_grad, shifts, axis)


@export("paddle", method=True)
def roll(
    x: Operand, shifts: IntsLike, axis: int | Sequence[int] | None = None, name: str | None = None
) -> Operand:
    """What leaves an axis at its end comes back at its front. Without axes, `x` counts as flat."""
    return emit(roll_op, x, shifts, () if axis is None else _listed(axis), name=name)


@to_onnx(roll_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.roll) -> Wire:
    rolled, shifts = op.x if op.axis else onnx("Reshape", op.x, [-1]), onnx.ints(op.shifts)
    sizes = onnx("Max", onnx("Gather", onnx("Shape", rolled), op.axis or [0]), [1])
    cuts = onnx("Mod", onnx("Neg", shifts), sizes)
    for position, axis in enumerate(op.axis or [0]):
        cut = onnx("Gather", cuts, [position])
        head, tail = (onnx("Slice", rolled, *ends, [axis]) for ends in (([0], cut), (cut, [FAR])))
        rolled = onnx("Concat", tail, head, axis=axis)
    return rolled if op.axis else onnx("Reshape", rolled, onnx("Shape", op.x))


roll_op.record(
    Checkpoint("`dims` is renamed `axis`"),
    Checkpoint("the shifts may be a tensor", NewInput("ShiftsTensor")),
)
