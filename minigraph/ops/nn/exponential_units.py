"""elu, celu and selu: straight above 0, and an exponential below."""

import numpy as np

from minigraph.core.dtypes import FLOATS, float16, float32
from minigraph.ir.common.history import Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn.smooth_activations import exponential_unit, exponential_unit_grad
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.tracing import Symbol


@op("elu", dtypes=FLOATS, legacy=LegacyForm(ignores=IS_TEST))
def elu_op(x: Symbol, *, alpha: float = 1.0) -> Symbol:
    return exponential_unit(x, alpha, 1, 1)


@elu_op.grad("x")
def _(x: Symbol, out_grad: Symbol, alpha: float) -> Symbol:
    return exponential_unit_grad(x, out_grad, alpha, 1, 1)


@export("nn.functional")
def elu(x: Operand, alpha: float = 1.0, name: str | None = None) -> Operand:
    """x above 0, and alpha * (exp(x) - 1) below. The gradient at 0 is alpha."""
    return emit(elu_op, x, alpha, name=name)


@op("celu", dtypes=FLOATS)
def celu_op(x: Symbol, *, alpha: float = 1.0) -> Symbol:
    if not alpha:
        raise ValueError("alpha cannot be 0")
    return exponential_unit(x, alpha, alpha, 1)


@celu_op.grad("x")
def _(x: Symbol, out_grad: Symbol, alpha: float) -> Symbol:
    return exponential_unit_grad(x, out_grad, alpha, alpha, 1)


@export("nn.functional")
def celu(x: Operand, alpha: float = 1.0, name: str | None = None) -> Operand:
    """x above 0, and alpha * (exp(x / alpha) - 1) below, so that the slope has no jump."""
    if alpha == 0:
        raise ZeroDivisionError("alpha cannot be 0")  # the error that Paddle's callers expect
    return emit(celu_op, x, alpha, name=name)


_SCALE, _ALPHA = 1.0507009873554805, 1.6732632423543772


@op("selu", dtypes=FLOATS)
def selu_op(x: Symbol, *, scale: float = _SCALE, alpha: float = _ALPHA) -> Symbol:
    return exponential_unit(x, alpha, 1, scale)


@selu_op.grad("x")
def _(x: Symbol, out_grad: Symbol, scale: float, alpha: float) -> Symbol:
    return exponential_unit_grad(x, out_grad, alpha, 1, scale)


@export("nn.functional")
def selu(
    x: Operand, scale: float = _SCALE, alpha: float = _ALPHA, name: str | None = None
) -> Operand:
    """scale * elu(x, alpha). The defaults keep a mean of 0 and a variance of 1."""
    if scale <= 1 or alpha < 0:
        raise ValueError(f"scale must exceed 1 and alpha be at least 0, not {scale} and {alpha}")
    return emit(selu_op, x, scale, alpha, name=name)


@to_onnx(elu_op)
def _(onnx: OnnxBuilder, op: Pir.elu) -> Wire:
    return onnx("Elu", op.x, alpha=float(op.alpha))


@to_onnx(celu_op, (float16, float32))
def _(onnx: OnnxBuilder, op: Pir.celu) -> Wire:
    curved = onnx("Celu", onnx.cast(op.x, float32), alpha=float(op.alpha))  # takes nothing else
    return curved if op.x.dtype is float32 else onnx.cast(curved, op.x.dtype)


@to_onnx(selu_op)
def _(onnx: OnnxBuilder, op: Pir.selu) -> Wire:
    return onnx("Selu", op.x, alpha=float(op.alpha), gamma=float(op.scale))


_KEEPS_SMALL_RESULTS = Departure(
    "`elu`, `celu` and `selu` keep their digits just below 0, where Paddle's exp(x) - 1 cancels",
    "F.elu(float32([-1e-10])) < 0",
    paddle2="bool [False]",
    paddle3="bool [False]",
    minigraph="bool [True]",
    # The error is absolute, so it shows only if most results are small.
    shows=(Symptom("differs", lambda op: 0 < np.median(abs(op.X)) < 0.01, kind="forward"),),
)
elu_op.record(_KEEPS_SMALL_RESULTS)
celu_op.record(
    _KEEPS_SMALL_RESULTS,
    Fault(
        "The gradient of `celu` is nan where exp(x / alpha) overflows",
        "grad(F.celu(float32([100])))",
        paddle2="float32 [nan]",
        paddle3="float32 [nan]",
        minigraph="float32 [1]",
        shows=(
            Symptom(
                "differs",
                lambda op: (op.X / op.alpha > np.log(np.finfo(op.X.dtype).max)).any(),
                kind="gradient",
            ),
        ),
    ),
)
selu_op.record(
    _KEEPS_SMALL_RESULTS,
    Departure(
        "The gradient of `selu` at a nan is nan, as that of `elu` is",
        "grad(F.selu(float32([nan]), 2.0, 1.0))",
        paddle2="float32 [2]",
        paddle3="float32 [2]",
        minigraph="float32 [nan]",
        shows=(Symptom("differs", lambda op: np.isnan(op.X).any(), kind="gradient"),),
    ),
)
