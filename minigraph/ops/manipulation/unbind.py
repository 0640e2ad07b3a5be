"""unbind and unstack, which both take a tensor apart along an axis."""

from minigraph.core.types import OPEN
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import joining, layout
from minigraph.ops.arguments import require_tensor
from minigraph.ops.manipulation.integers import from_the_front
from minigraph.tracing import Symbol


@op("unbind", input="X")
def unbind_op(input: Symbol, *, axis: int = 0) -> list[Symbol]:
    return list(joining.unstack(input, axis, 0))


@op("unstack", legacy=LegacyForm(outputs="Y"))
def unstack_op(x: Symbol, *, axis: int = 0, num: int = 0) -> list[Symbol]:
    parts = list(joining.unstack(x, axis, num))
    if not num:
        raise ValueError(f"num must be {len(parts)}, the size of axis {axis}, but is 0")
    return parts


def _stacked(out_grad: Symbols, axis: int) -> Symbol:
    return layout.stack(out_grad, axis)


unbind_op.grad("input")(_stacked)
unstack_op.grad("x")(_stacked)


def _size(x: Operand, axis: int) -> int:
    return x.shape[from_the_front([axis], x.ndim)[0]] if x.ndim else OPEN


@export("paddle", method=True)
def unbind(input: Operand, axis: int = 0) -> list[Operand]:
    """The slices along an axis, whose size must be known before a run."""
    is_empty = _size(require_tensor(input, "input"), axis) == 0
    return [] if is_empty else emit(unbind_op, input, axis)


@export("paddle", method=True)
def unstack(x: Operand, axis: int = 0, num: int | None = None) -> list[Operand]:
    """The slices along an axis. If its size is open, `num` says how many there will be."""
    size = _size(require_tensor(x), axis)
    return [] if size == 0 and not num else emit(unstack_op, x, axis, num or max(size, 0))


def _in_onnx(onnx: OnnxBuilder, x: Operand, axis: int, count: int) -> list[Wire]:
    parts = onnx("Split", x, [1] * count, axis=axis, outputs=count)
    return [onnx("Squeeze", part, [axis]) for part in parts]


@to_onnx(unbind_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.unbind) -> list[Wire]:
    return _in_onnx(onnx, op.input, op.axis, op.input.shape[op.axis])


@to_onnx(unstack_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.unstack) -> list[Wire]:
    return _in_onnx(onnx, op.x, op.axis, op.num)
