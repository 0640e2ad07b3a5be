"""Activations with no corner: softplus, those that are made of it, and relatives of tanh."""

from typing import Annotated

from minigraph.core.dtypes import FLOATS, INEXACT
from minigraph.ir.common.building import OpView
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.kernels.nn import smooth_activations as k
from minigraph.ops.math.pointwise import IS_TEST, pointwise_op
from minigraph.tracing import Symbol

_Double = Annotated[float, Wide(since=4)]


@op("softplus", dtypes=INEXACT, legacy=LegacyForm(ignores=IS_TEST))
def softplus_op(x: Symbol, *, beta: _Double = 1.0, threshold: _Double = 20.0) -> Symbol:
    return k.softplus(x, beta, threshold)


@softplus_op.grad("x")
def _(x: Symbol, out_grad: Symbol, beta: float, threshold: float) -> Symbol:
    return k.softplus_grad(x, out_grad, beta, threshold)


@export("nn.functional")
def softplus(
    x: Operand, beta: float = 1, threshold: float = 20, name: str | None = None
) -> Operand:
    """log(1 + exp(beta * x)) / beta, or x itself where beta * x exceeds the threshold."""
    return emit(softplus_op, x, beta, threshold, name=name)


@op("mish", dtypes=FLOATS, lambda_="threshold")
def mish_op(x: Symbol, *, lambda_: float = 20.0) -> Symbol:
    return k.mish(x, lambda_)


@mish_op.grad("x")
def _(x: Symbol, out_grad: Symbol, lambda_: float) -> Symbol:
    return k.mish_grad(x, out_grad, lambda_)


@export("nn.functional")
def mish(x: Operand, name: str | None = None) -> Operand:
    """x * tanh(softplus(x))."""
    return emit(mish_op, x, name=name)


logsigmoid_op = pointwise_op("logsigmoid", k.log_sigmoid, k.log_sigmoid_grad, "x")
softsign_op = pointwise_op("softsign", k.softsign, k.softsign_grad, "x")
tanh_shrink_op = pointwise_op("tanh_shrink", k.tanh_shrink, k.tanh_shrink_grad, "x")


@export("nn.functional")
def log_sigmoid(x: Operand, name: str | None = None) -> Operand:
    """log(sigmoid(x)), without overflow."""
    return emit(logsigmoid_op, x, name=name)


@export("nn.functional")
def softsign(x: Operand, name: str | None = None) -> Operand:
    """x / (1 + |x|)."""
    return emit(softsign_op, x, name=name)


@export("nn.functional")
def tanhshrink(x: Operand, name: str | None = None) -> Operand:
    """x - tanh(x)."""
    return emit(tanh_shrink_op, x, name=name)


@op("stanh", dtypes=INEXACT, legacy=LegacyForm(ignores=IS_TEST))
def stanh_op(x: Symbol, *, scale_a: float = 0.67, scale_b: float = 1.7159) -> Symbol:
    return k.scaled_tanh(x, scale_a, scale_b)


@stanh_op.grad("x")
def _(x: Symbol, out_grad: Symbol, scale_a: float, scale_b: float) -> Symbol:
    return k.scaled_tanh_grad(x, out_grad, scale_a, scale_b)


@export("paddle", method=True)
def stanh(
    x: Operand, scale_a: float = 0.67, scale_b: float = 1.7159, name: str | None = None
) -> Operand:
    """scale_b * tanh(scale_a * x)."""
    return emit(stanh_op, x, scale_a, scale_b, name=name)


same_in_onnx(softsign_op, "Softsign")


@to_onnx(softplus_op)
def _(onnx: OnnxBuilder, op: Pir.softplus) -> Wire:
    steep = op.x if op.beta == 1 else onnx("Mul", op.x, op.beta)
    curve = onnx("Softplus", steep)
    curve = curve if op.beta == 1 else onnx("Div", curve, op.beta)
    return onnx("Where", onnx("Greater", steep, op.threshold), op.x, curve)


@to_onnx(mish_op)
def _(onnx: OnnxBuilder, op: OpView) -> Wire:
    is_straight = onnx("Greater", op.x, getattr(op, "lambda"))
    gate = onnx("Tanh", onnx("Where", is_straight, op.x, onnx("Softplus", op.x)))
    return onnx("Mul", op.x, gate)


@to_onnx(logsigmoid_op)
def _(onnx: OnnxBuilder, op: Pir.logsigmoid) -> Wire:
    return onnx("Neg", onnx("Softplus", onnx("Neg", op.x)))


@to_onnx(tanh_shrink_op)
def _(onnx: OnnxBuilder, op: Pir.tanh_shrink) -> Wire:
    return onnx("Sub", op.x, onnx("Tanh", op.x))


@to_onnx(stanh_op)
def _(onnx: OnnxBuilder, op: Pir.stanh) -> Wire:
    return onnx("Mul", onnx("Tanh", onnx("Mul", op.x, op.scale_a)), op.scale_b)
