"""square, reciprocal, rsqrt, expm1 and erf."""

from minigraph.core.errors import require_default
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.kernels.math import pointwise as k
from minigraph.ops.math.pointwise import (
    FLOATS_OF_INTEGERS,
    as_float,
    pointwise_op,
    reads_integers_as_floats,
)

square_op = pointwise_op("square", k.square, k.square_grad, "x")
reciprocal_op = pointwise_op("reciprocal", k.reciprocal, k.reciprocal_grad, "out")
rsqrt_op = pointwise_op("rsqrt", k.rsqrt, k.rsqrt_grad, "out")
expm1_op = pointwise_op("expm1", k.expm1, k.expm1_grad, "x")
erf_op = pointwise_op("erf", k.erf, k.erf_grad, "x")
reads_integers_as_floats(expm1_op)


@export("paddle", method=True)
def square(x: Operand, name: str | None = None) -> Operand:
    """x * x."""
    return emit(square_op, x, name=name)


@export("paddle", method=True)
def reciprocal(x: Operand, name: str | None = None) -> Operand:
    """1 / x. Integers give float32."""
    return emit(reciprocal_op, as_float(x), name=name)


@export("paddle", method=True)
def rsqrt(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """1 / sqrt(x). Integers give float32."""
    require_default("out", out, None)
    return emit(rsqrt_op, as_float(x), name=name)


@export("paddle", method=True)
def expm1(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """exp(x) - 1, which stays precise near 0. Integers give float32."""
    require_default("out", out, None)
    return emit(expm1_op, as_float(x), name=name)


@export("paddle", method=True)
def erf(x: Operand, name: str | None = None) -> Operand:
    """The error function. Integers give float32."""
    return emit(erf_op, as_float(x), name=name)


same_in_onnx(reciprocal_op, "Reciprocal")
same_in_onnx(erf_op, "Erf")


@to_onnx(square_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.square) -> Wire:
    return onnx("Mul", op.x, op.x)


@to_onnx(rsqrt_op)
def _(onnx: OnnxBuilder, op: Pir.rsqrt) -> Wire:
    return onnx("Reciprocal", onnx("Sqrt", op.x))


@to_onnx(expm1_op)
def _(onnx: OnnxBuilder, op: Pir.expm1) -> Wire:
    """tanh(x / 2) * (exp(x) + 1), in which nothing cancels."""
    return onnx("Mul", onnx("Tanh", onnx("Mul", op.x, 0.5)), onnx("Add", onnx("Exp", op.x), 1))


for _op in (reciprocal_op, rsqrt_op, erf_op):
    _op.record(FLOATS_OF_INTEGERS)
