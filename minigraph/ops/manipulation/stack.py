"""stack, with which PIR also makes one operand of a list of axes or sizes."""

from collections.abc import Sequence

from minigraph.core.array_types import is_array
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import layout
from minigraph.ops.control.tensor_array import tensor_array_to_tensor
from minigraph.tracing import Symbol


@op("stack", legacy=LegacyForm(outputs="Y"))
def stack_op(x: Symbols, *, axis: int = 0) -> Symbol:
    return layout.stack(x, axis)


@stack_op.grad("x")
def _(x: Symbols, out_grad: Symbol, axis: int) -> list[Symbol]:
    return [layout.slab(out_grad, axis, index) for index in range(len(x))]


@export("paddle")
def stack(x: Operand | Sequence[Operand], axis: int = 0, name: str | None = None) -> Operand:
    """Join tensors of one shape and dtype along a new axis."""
    if isinstance(x, Operand) and is_array(x.dtype):
        return tensor_array_to_tensor(x, axis, True, name)[0]
    if isinstance(x, Operand):
        raise TypeError(f"x must be a list of tensors or a tensor array, but got {x!r}")
    return emit(stack_op, x, axis, name=name)


@to_onnx(stack_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.stack) -> Wire:
    return onnx("Concat", *(onnx("Unsqueeze", x, [op.axis]) for x in op.x), axis=op.axis)
