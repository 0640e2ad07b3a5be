"""Activations that are straight between thresholds."""

from typing import Annotated

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.building import Build
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Mark
from minigraph.ir.context import emit
from minigraph.ir.correspondence import correspond
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.kernels.nn import thresholds as k
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.tracing import Symbol


@op("hardtanh", dtypes=FLOATS, legacy=LegacyForm("brelu", ignores=IS_TEST))
def hardtanh_op(x: Symbol, *, t_min: float = 0.0, t_max: float = 24.0) -> Symbol:
    return k.hard_tanh(x, t_min, t_max)


@hardtanh_op.grad("x")
def _(x: Symbol, out_grad: Symbol, t_min: float, t_max: float) -> Symbol:
    return k.hard_tanh_grad(x, out_grad, t_min, t_max)


@export("nn.functional")
def hardtanh(x: Operand, min: float = -1.0, max: float = 1.0, name: str | None = None) -> Operand:
    """x confined to [min, max]. The gradient at either end is 0."""
    return emit(hardtanh_op, x, min, max, name=name)


@op("hardshrink", dtypes=FLOATS, legacy="hard_shrink")
def hardshrink_op(x: Symbol, *, threshold: float = 0.5) -> Symbol:
    return k.hard_shrink(x, threshold)


@hardshrink_op.grad("x")
def _(x: Symbol, out_grad: Symbol, threshold: float) -> Symbol:
    return k.hard_shrink_grad(x, out_grad, threshold)


@export("nn.functional")
def hardshrink(x: Operand, threshold: float = 0.5, name: str | None = None) -> Operand:
    """0 where |x| is below the threshold, and x elsewhere."""
    return emit(hardshrink_op, x, threshold, name=name)


@op("softshrink", dtypes=FLOATS, threshold="lambda")
def softshrink_op(x: Symbol, *, threshold: float = 0.5) -> Symbol:
    if threshold < 0:
        raise ValueError(f"the threshold cannot be negative, but is {threshold}")
    return k.soft_shrink(x, threshold)


@softshrink_op.grad("x")
def _(x: Symbol, out_grad: Symbol, threshold: float) -> Symbol:
    return k.soft_shrink_grad(x, out_grad, threshold)


@export("nn.functional")
def softshrink(x: Operand, threshold: float = 0.5, name: str | None = None) -> Operand:
    """x moved towards 0 by the threshold, but not past it."""
    return emit(softshrink_op, x, threshold, name=name)


@legacy_op("thresholded_relu", dtypes=FLOATS, ignores=IS_TEST)
def legacy_thresholded_relu(
    X: Symbol, *, threshold: float = 1.0, value: Annotated[float, Mark.UNSAVED] = 0.0
) -> Symbol:
    return k.thresholded_relu(X, threshold, value)


@legacy_thresholded_relu.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol, *, threshold: float = 1.0) -> Symbol:
    return k.thresholded_relu_grad(X, Out_GRAD, threshold)


@pir_op("pd_op.thresholded_relu")
def pir_thresholded_relu(x: Symbol, *, threshold: float = 1.0, value: float = 0.0) -> Symbol:
    return k.thresholded_relu(x, threshold, value)


@pir_thresholded_relu.gradient_op("x")
def _(x: Symbol, out_grad: Symbol, *, threshold: float = 1.0) -> Symbol:
    return k.thresholded_relu_grad(x, out_grad, threshold)


correspond(
    legacy_thresholded_relu, pir_thresholded_relu, x="X", threshold="threshold", value="value"
)


@legacy_thresholded_relu.saved_as
def _(build: Build, op: Legacy.thresholded_relu) -> Operand | None:
    """Paddle 2's op has no `value`, and would silently give 0."""
    if op.value == 0:
        return None
    in_pir = in_pir_terms(build)
    bound = in_pir("pd_op.full", (), op.threshold, op.X.dtype)
    floor = in_pir("pd_op.full_like", op.X, op.value, op.X.dtype)
    return in_pir("pd_op.where", in_pir("pd_op.less_equal", op.X, bound), floor, op.X)


@export("nn.functional")
def thresholded_relu(
    x: Operand, threshold: float = 1.0, value: float = 0.0, name: str | None = None
) -> Operand:
    """x where it exceeds the threshold, and `value` elsewhere."""
    return emit(pir_thresholded_relu, x, threshold, value, name=name)


@to_onnx(hardtanh_op)
def _(onnx: OnnxBuilder, op: Pir.hardtanh) -> Wire:
    return onnx("Clip", op.x, op.t_min, op.t_max)


@to_onnx(hardshrink_op)
def _(onnx: OnnxBuilder, op: Pir.hardshrink) -> Wire:
    return onnx("Where", onnx("Less", onnx("Abs", op.x), op.threshold), 0, op.x)


@to_onnx(softshrink_op)
def _(onnx: OnnxBuilder, op: Pir.softshrink) -> Wire:
    return onnx("Sub", op.x, onnx("Clip", op.x, -op.threshold, op.threshold))


@to_onnx(pir_thresholded_relu)
def _(onnx: OnnxBuilder, op: Pir.thresholded_relu) -> Wire:
    return onnx("Where", onnx("LessOrEqual", op.x, op.threshold), op.value, op.x)
