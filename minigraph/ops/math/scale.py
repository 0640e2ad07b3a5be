"""scale."""

from collections.abc import Callable
from typing import Any

from minigraph.kernels.math import unary
from minigraph.ops.nn.activation import activate
from minigraph.ops.toolkit import (
    ONNX_NUMBERS,
    Build,
    OnnxBuilder,
    Operand,
    OpView,
    Scalar,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    named,
    pir_op,
    require_real,
    survives_narrowing,
    to_onnx,
)


def _scale(x: Symbol, factor: Scalar, bias: float, bias_after_scale: bool) -> Any:
    require_real(scale=factor)  # the gradient scales by it too, and would need its conjugate
    return unary.scale(x, factor, bias, bias_after_scale)


@legacy_op("scale", api_order="X ScaleTensor|scale BiasTensor|bias bias_after_scale")
def legacy_scale(
    X: Symbol,
    ScaleTensor: Symbol | None = None,
    *,
    scale: float = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
) -> Any:
    return _scale(X, ScaleTensor or scale, bias, bias_after_scale)


@legacy_scale.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    return {"X": build(legacy_scale, op.Out_GRAD, op.ScaleTensor, scale=op.scale)}


@pir_op("pd_op.scale")
def pir_scale(
    x: Symbol, scale: Scalar = 1.0, *, bias: float = 0.0, bias_after_scale: bool = True
) -> Any:
    return _scale(x, scale, bias, bias_after_scale)


@pir_scale.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    return {"x": build(pir_scale, op.out_grad, op.scale)}


correspond(
    legacy_scale,
    pir_scale,
    x="X",
    scale="ScaleTensor|scale",
    bias="bias",
    bias_after_scale="bias_after_scale",
)


def _in_steps(x: Any, op: OpView, times: Callable[[Any], Any], plus: Callable[[Any], Any]) -> Any:
    """The kernel's steps as ops, for numbers that a file's float32 attributes would change."""
    steps = [times, plus] if op.bias else [times]
    for step in steps if op.bias_after_scale else reversed(steps):
        x = step(x)
    return x


@legacy_scale.saved_as
def _(build: Build, op: OpView) -> Any:
    dtype = op.X.dtype
    if survives_narrowing(op.scale, dtype) and survives_narrowing(op.bias, dtype):
        return None

    def constant(number: float) -> Any:
        return build("fill_constant", dtype=dtype, str_value=repr(number))

    def times(x: Any) -> Any:
        if op.ScaleTensor is not None:
            return build(legacy_scale, x, op.ScaleTensor)
        return x if op.scale == 1 else build("elementwise_mul", x, constant(op.scale))

    return _in_steps(op.X, op, times, lambda x: build("elementwise_add", x, constant(op.bias)))


@pir_scale.saved_as
def _(build: Build, op: OpView) -> Any:
    if survives_narrowing(op.bias, op.x.dtype):
        return None
    bias = build("pd_op.assign_value", (), op.x.dtype, (op.bias,))
    return _in_steps(
        op.x, op, lambda x: build(pir_scale, x, op.scale), lambda x: build("pd_op.add", x, bias)
    )


@api
def scale(
    x: Operand,
    scale: float | Operand = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Any:
    """scale * x + bias, or scale * (x + bias). Both numbers take the dtype of `x`."""
    return named(activate(emit(pir_scale, x, scale, bias, bias_after_scale), act), name)


@to_onnx(pir_scale, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    def times(x: Any) -> Any:
        if isinstance(op.scale, Operand):
            return onnx("Mul", x, onnx.scalar(op.scale, op.x.dtype))
        return x if op.scale == 1 else onnx("Mul", x, op.scale)

    return _in_steps(op.x, op, times, lambda x: onnx("Add", x, op.bias))
