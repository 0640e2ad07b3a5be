"""The logical ops."""

from typing import Any

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.kernels.math import logic
from minigraph.ops.math.promotion import promoted
from minigraph.ops.toolkit import (
    Operand,
    PirOp,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    same_in_onnx,
)
from minigraph.tracing import Kernel


def _connective(name: str, forward: Kernel) -> PirOp:
    @legacy_op(name, differentiable=False)
    def legacy(X: Symbol, Y: Symbol) -> Any:
        return forward(X, Y)

    @pir_op(f"pd_op.{name}", differentiable=False)
    def pir(x: Symbol, y: Symbol) -> Any:
        return forward(x, y)

    correspond(legacy, pir, x="X", y="Y")
    return pir


pir_logical_and = _connective("logical_and", logic.logical_and)
pir_logical_or = _connective("logical_or", logic.logical_or)
pir_logical_xor = _connective("logical_xor", logic.logical_xor)


@api
def logical_and(x: Operand, y: Operand, name: str | None = None, *, out: None = None) -> Any:
    """Where neither x nor y is 0, as bool."""
    require_default("out", out, None)
    return emit(pir_logical_and, *promoted(x, y), name=name)


@api
def logical_or(x: Operand, y: Operand, name: str | None = None, *, out: None = None) -> Any:
    """Where x or y is not 0, as bool."""
    require_default("out", out, None)
    return emit(pir_logical_or, *promoted(x, y), name=name)


@api
def logical_xor(x: Operand, y: Operand, name: str | None = None, *, out: None = None) -> Any:
    """Where just one of x and y is 0, as bool."""
    require_default("out", out, None)
    return emit(pir_logical_xor, *promoted(x, y), name=name)


@legacy_op("logical_not", differentiable=False)
def legacy_logical_not(X: Symbol) -> Any:
    return logic.logical_not(X)


@pir_op("pd_op.logical_not", differentiable=False)
def pir_logical_not(x: Symbol) -> Any:
    return logic.logical_not(x)


correspond(legacy_logical_not, pir_logical_not, x="X")


@api
def logical_not(x: Operand, name: str | None = None, *, out: None = None) -> Any:
    """Where x is 0, as bool."""
    require_default("out", out, None)
    return emit(pir_logical_not, x, name=name)


same_in_onnx(pir_logical_and, "And", (dtypes.bool_,))
same_in_onnx(pir_logical_or, "Or", (dtypes.bool_,))
same_in_onnx(pir_logical_xor, "Xor", (dtypes.bool_,))
same_in_onnx(pir_logical_not, "Not", (dtypes.bool_,))
