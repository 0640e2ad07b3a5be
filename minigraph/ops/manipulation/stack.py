"""stack, with which PIR also makes one operand of a list of axes or sizes."""

from typing import Any

from minigraph.core.array_types import is_array
from minigraph.kernels.manipulation import layout
from minigraph.ops.control.tensor_array import tensor_array_to_tensor
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    Symbols,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    to_onnx,
)


@legacy_op("stack", "Y")
def legacy_stack(X: Symbols, *, axis: int = 0) -> Any:
    return layout.stack(X, axis)


@legacy_stack.gradient_op("X")
def _(X: Symbols, Y_GRAD: Symbol, *, axis: int = 0) -> Any:
    return [layout.slab(Y_GRAD, axis, index) for index in range(len(X))]


@pir_op("pd_op.stack")
def pir_stack(x: Symbols, *, axis: int = 0) -> Any:
    return layout.stack(x, axis)


@pir_stack.gradient_op("x")
def _(x: Symbols, out_grad: Symbol, *, axis: int = 0) -> Any:
    return [layout.slab(out_grad, axis, index) for index in range(len(x))]


correspond(legacy_stack, pir_stack, x="X", axis="axis")


@api
def stack(x: object, axis: int = 0, name: str | None = None) -> Any:
    """Join tensors of one shape and dtype along a new axis."""
    if isinstance(x, Operand) and is_array(x.dtype):
        return tensor_array_to_tensor(x, axis, True, name)[0]
    if isinstance(x, Operand):
        raise TypeError(f"x must be a list of tensors or a tensor array, but got {x!r}")
    return emit(pir_stack, x, axis, name=name)


@to_onnx(pir_stack, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    return onnx("Concat", *(onnx("Unsqueeze", x, [op.axis]) for x in op.x), axis=op.axis)
