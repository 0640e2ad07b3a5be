"""The circular and hyperbolic functions and their inverses. Integers give floats."""

import math

from minigraph.core.dtypes import INDICES, float32
from minigraph.core.errors import require_default
from minigraph.ir.common.history import Changed, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import RegularOp, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.kernels.math import trigonometry as k
from minigraph.ops.arguments import require_tensor
from minigraph.ops.creation.full import full_like
from minigraph.ops.math.binary import multiply
from minigraph.ops.math.pointwise import FLOATS_OF_INTEGERS, as_float, pointwise_op
from minigraph.tracing import BinaryKernel, Symbol, UnaryKernel


def _define(name: str, forward: UnaryKernel, gradient: BinaryKernel) -> RegularOp[..., Symbol]:
    definition = pointwise_op(name, forward, gradient, "x")
    definition.record(FLOATS_OF_INTEGERS)
    same_in_onnx(definition, name.capitalize())
    return definition


sin_op = _define("sin", k.sin, k.sin_grad)
cos_op = _define("cos", k.cos, k.cos_grad)
tan_op = _define("tan", k.tan, k.tan_grad)
asin_op = _define("asin", k.asin, k.asin_grad)
acos_op = _define("acos", k.acos, k.acos_grad)
atan_op = _define("atan", k.atan, k.atan_grad)
sinh_op = _define("sinh", k.sinh, k.sinh_grad)
cosh_op = _define("cosh", k.cosh, k.cosh_grad)
asinh_op = _define("asinh", k.asinh, k.asinh_grad)
acosh_op = _define("acosh", k.acosh, k.acosh_grad)
atanh_op = _define("atanh", k.atanh, k.atanh_grad)


@export("paddle", method=True)
def sin(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The sine of an angle in radians."""
    require_default("out", out, None)
    return emit(sin_op, as_float(x), name=name)


@export("paddle", method=True)
def cos(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The cosine of an angle in radians."""
    require_default("out", out, None)
    return emit(cos_op, as_float(x), name=name)


@export("paddle", method=True)
def tan(x: Operand, name: str | None = None) -> Operand:
    """The tangent of an angle in radians."""
    return emit(tan_op, as_float(x), name=name)


@export("paddle", method=True)
def asin(x: Operand, name: str | None = None) -> Operand:
    """The inverse sine, or nan for a real number outside [-1, 1]."""
    return emit(asin_op, as_float(x), name=name)


@export("paddle", method=True)
def acos(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The inverse cosine, or nan for a real number outside [-1, 1]."""
    require_default("out", out, None)
    return emit(acos_op, as_float(x), name=name)


@export("paddle", method=True)
def atan(x: Operand, name: str | None = None) -> Operand:
    """The inverse tangent."""
    return emit(atan_op, as_float(x), name=name)


@export("paddle", method=True)
def sinh(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The hyperbolic sine."""
    require_default("out", out, None)
    return emit(sinh_op, as_float(x), name=name)


@export("paddle", method=True)
def cosh(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The hyperbolic cosine."""
    require_default("out", out, None)
    return emit(cosh_op, as_float(x), name=name)


@export("paddle", method=True)
def asinh(x: Operand, name: str | None = None) -> Operand:
    """The inverse hyperbolic sine."""
    return emit(asinh_op, as_float(x), name=name)


@export("paddle", method=True)
def acosh(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The inverse hyperbolic cosine, or nan for a real number below 1."""
    require_default("out", out, None)
    return emit(acosh_op, as_float(x), name=name)


@export("paddle", method=True)
def atanh(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The inverse hyperbolic tangent, or nan for a real number outside [-1, 1]."""
    require_default("out", out, None)
    return emit(atanh_op, as_float(x), name=name)


@op("atan2", dtypes=k.atan2.dtypes, x="X1", y="X2")
def atan2_op(x: Symbol, y: Symbol) -> Symbol:
    return k.atan2(x, y)


@atan2_op.grad("x", "y")
def _(x: Symbol, y: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
    return k.atan2_grad(x, y, out_grad)


@export("paddle", method=True)
def atan2(x: Operand, y: Operand, name: str | None = None) -> Operand:
    """The angle of the point (y, x), from -pi to pi. The two broadcast; integers give float64."""
    if require_tensor(x).shape != require_tensor(y, "y").shape:  # the op takes one shape
        x, y = multiply(x, full_like(y, 1, x.dtype)), multiply(y, full_like(x, 1, y.dtype))
    return emit(atan2_op, x, y, name=name)


@to_onnx(atan2_op)
def _(onnx: OnnxBuilder, op: Pir.atan2) -> Wire:
    def has_a_minus(side: Operand) -> Wire:
        """Even -0.0 does."""
        return onnx("Less", onnx("Add", side, onnx("Reciprocal", side)), 0)

    is_origin = onnx("And", onnx("Equal", op.x, 0), onnx("Equal", op.y, 0))
    acute = onnx("Atan", onnx("Div", op.x, onnx("Where", is_origin, 1, op.y)))
    half_turn = onnx("Where", has_a_minus(op.x), -math.pi, math.pi)
    return onnx("Where", has_a_minus(op.y), onnx("Add", acute, half_turn), acute)


acosh_op.record(
    Fault(
        "Left of the imaginary axis, the gradient of a complex `acosh` has the wrong sign",
        "grad(paddle.acosh(complex64([-1.25])))",
        paddle2="complex64 [(1.3333334+0j)]",
        paddle3="complex64 [(1.3333334+0j)]",
        minigraph="complex64 [(-1.3333334+0j)]",
        shows=(Symptom("differs", lambda op: (op.X.real <= 0).any(), kind="gradient"),),
    )
)
atan2_op.record(
    Changed(
        (3, 0),
        "`atan2` broadcasts",
        "paddle.atan2(float32([0, 0]), float32([1]))",
        before="ValueError",
        after="float32 [0, 0]",
    ),
    Fault(
        "`atan2` of integers has a float32's precision",
        "paddle.atan2(int32([1]), int32([2]))",
        paddle2="float64 [0.46364760398864746]",
        paddle3="float64 [0.46364760398864746]",
        minigraph="float64 [0.4636476090008061]",
        shows=(Symptom("differs", lambda op: op.data_type in INDICES, within=float32),),
    ),
)
