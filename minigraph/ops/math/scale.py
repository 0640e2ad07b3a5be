"""scale."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from minigraph.core.dtypes import float16
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.history import CaseView, Departure, Symptom
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import survives_narrowing
from minigraph.ir.context import emit, named
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, LegacyBackward, Pir, PirBackward
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.math import unary
from minigraph.ops.arguments import require_real
from minigraph.ops.nn.activation import activate
from minigraph.tracing import Symbol


@op(
    "scale",
    legacy=LegacyForm(api_order="X ScaleTensor|scale BiasTensor|bias bias_after_scale"),
    scale="ScaleTensor|scale",
)
def scale_op(
    x: Symbol, scale: Scalar = 1.0, *, bias: float = 0.0, bias_after_scale: bool = True
) -> Symbol:
    require_real(scale=scale)  # the gradient scales by it too, and would need its conjugate
    return unary.scale(x, scale, bias, bias_after_scale)


@scale_op.legacy.gradient
def _(build: Build, op: LegacyBackward.scale) -> Gradients:
    return {"X": build(scale_op.legacy, op.Out_GRAD, op.ScaleTensor, scale=op.scale)}


@scale_op.gradient
def _(build: Build, op: PirBackward.scale) -> Gradients:
    return {"x": build(scale_op, op.out_grad, op.scale)}


T = TypeVar("T")


def _in_steps(
    x: T, op: Legacy.scale | Pir.scale, times: Callable[[T], T], plus: Callable[[T], T]
) -> T:
    """The kernel's steps as ops, for numbers that a file's float32 attributes would change."""
    steps = [times, plus] if op.bias else [times]
    for step in steps if op.bias_after_scale else reversed(steps):
        x = step(x)
    return x


@scale_op.legacy.saved_as
def _(build: Build, op: Legacy.scale) -> Operand | None:
    dtype = op.X.dtype
    if survives_narrowing(op.scale, dtype) and survives_narrowing(op.bias, dtype):
        return None

    def constant(number: float) -> Operand:
        return build("fill_constant", dtype=dtype, str_value=repr(number))

    def times(x: Operand) -> Operand:
        if op.ScaleTensor is not None:
            return build(scale_op.legacy, x, op.ScaleTensor)
        return x if op.scale == 1 else build("elementwise_mul", x, constant(op.scale))

    return _in_steps(op.X, op, times, lambda x: build("elementwise_add", x, constant(op.bias)))


@scale_op.saved_as
def _(build: Build, op: Pir.scale) -> Operand | None:
    if survives_narrowing(op.bias, op.x.dtype):
        return None
    bias = build("pd_op.assign_value", (), op.x.dtype, (op.bias,))
    return _in_steps(
        op.x, op, lambda x: build(scale_op, x, op.scale), lambda x: build("pd_op.add", x, bias)
    )


@export("paddle", method=True)
def scale(
    x: Operand,
    scale: float | Operand = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Operand:
    """scale * x + bias, or scale * (x + bias). Both numbers take the dtype of `x`."""
    return named(activate(emit(scale_op, x, scale, bias, bias_after_scale), act), name)


@to_onnx(scale_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.scale) -> Wire:
    def times(x: Wire) -> Wire:
        if isinstance(op.scale, Operand):
            return onnx("Mul", x, onnx.scalar(op.scale, op.x.dtype))
        return x if op.scale == 1 else onnx("Mul", x, op.scale)

    start: Wire = op.x
    return _in_steps(start, op, times, lambda x: onnx("Add", x, op.bias))


def _overflows_midway(op: CaseView) -> bool:
    if op.data_type is not float16:
        return False
    x, factor = op.X.astype(float), op.scale if op.ScaleTensor is None else op.ScaleTensor.item()
    steps = factor, op.bias, x * factor if op.bias_after_scale else x + op.bias
    return any(np.any(np.abs(step) > float(np.finfo(np.float16).max)) for step in steps)


scale_op.record(
    Departure(
        "`scale` of float16 computes in float32",
        "paddle.scale(float16([40000]), 2.0, -60000.0)",
        paddle2="float16 [inf]",
        paddle3="float16 [inf]",
        minigraph="float16 [2e+04]",
        shows=(Symptom("differs", _overflows_midway),),
    )
)
