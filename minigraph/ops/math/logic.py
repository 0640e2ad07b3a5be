"""The logical ops."""

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import RegularOp, op
from minigraph.ir.exports import export
from minigraph.ir.onnx_rules import same_in_onnx
from minigraph.kernels.math import logic
from minigraph.ops.math.promotion import promoted
from minigraph.tracing import BinaryKernel, Symbol


def _connective(name: str, forward: BinaryKernel) -> RegularOp[..., Symbol]:
    @op(name, differentiable=False, dtypes=forward.dtypes)
    def connective(x: Symbol, y: Symbol) -> Symbol:
        return forward(x, y)

    return connective


logical_and_op = _connective("logical_and", logic.logical_and)
logical_or_op = _connective("logical_or", logic.logical_or)
logical_xor_op = _connective("logical_xor", logic.logical_xor)


@export("paddle", method=True)
def logical_and(x: Operand, y: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """Where neither x nor y is 0, as bool."""
    require_default("out", out, None)
    return emit(logical_and_op, *promoted(x, y), name=name)


@export("paddle", method=True)
def logical_or(x: Operand, y: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """Where x or y is not 0, as bool."""
    require_default("out", out, None)
    return emit(logical_or_op, *promoted(x, y), name=name)


@export("paddle", method=True)
def logical_xor(x: Operand, y: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """Where just one of x and y is 0, as bool."""
    require_default("out", out, None)
    return emit(logical_xor_op, *promoted(x, y), name=name)


@op("logical_not", differentiable=False)
def logical_not_op(x: Symbol) -> Symbol:
    return logic.logical_not(x)


@export("paddle", method=True)
def logical_not(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """Where x is 0, as bool."""
    require_default("out", out, None)
    return emit(logical_not_op, x, name=name)


same_in_onnx(logical_and_op, "And", (dtypes.bool_,))
same_in_onnx(logical_or_op, "Or", (dtypes.bool_,))
same_in_onnx(logical_xor_op, "Xor", (dtypes.bool_,))
same_in_onnx(logical_not_op, "Not", (dtypes.bool_,))
