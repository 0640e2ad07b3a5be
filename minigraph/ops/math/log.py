"""The logarithms, and logit."""

import math
from typing import Annotated

from minigraph.core.errors import require_default
from minigraph.ir.common.history import CaseView, Changed, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.releases import EVER
from minigraph.ir.common.storage import Wide, survives_narrowing
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.kernels.math import pointwise as k
from minigraph.ops.math.pointwise import (
    FLOATS_OF_INTEGERS,
    as_float,
    pointwise_op,
    reads_integers_as_floats,
)
from minigraph.tracing import Symbol

log_op = pointwise_op("log", k.log, k.log_grad, "x")
log1p_op = pointwise_op("log1p", k.log1p, k.log1p_grad, "x")
log2_op = pointwise_op("log2", k.log2, k.log2_grad, "x")
log10_op = pointwise_op("log10", k.log10, k.log10_grad, "x")
reads_integers_as_floats(log_op, log1p_op, log2_op, log10_op)


@op("logit", dtypes=k.logit.dtypes)
def logit_op(x: Symbol, *, eps: Annotated[float, Wide(since=4)] = 1e-6) -> Symbol:
    return k.logit(x, eps)


@logit_op.grad("x")
def _(x: Symbol, out_grad: Symbol, *, eps: float) -> Symbol:
    return k.logit_grad(x, out_grad, eps)


@export("paddle", method=True)
def log(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The natural logarithm: -inf at 0, and nan for a negative real. Integers give float32."""
    require_default("out", out, None)
    return emit(log_op, as_float(x), name=name)


@export("paddle", method=True)
def log1p(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """log(1 + x), which stays precise near 0. Integers give float32."""
    require_default("out", out, None)
    return emit(log1p_op, as_float(x), name=name)


@export("paddle", method=True)
def log2(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The logarithm to base 2. Integers give float32."""
    require_default("out", out, None)
    return emit(log2_op, as_float(x), name=name)


@export("paddle", method=True)
def log10(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The logarithm to base 10. Integers give float32."""
    require_default("out", out, None)
    return emit(log10_op, as_float(x), name=name)


@export("paddle", method=True)
def logit(x: Operand, eps: float | None = None, name: str | None = None) -> Operand:
    """log(x / (1 - x)), with x first clipped to [eps, 1 - eps] if `eps` is given."""
    return emit(logit_op, as_float(x), 0.0 if eps is None else eps, name=name)


same_in_onnx(log_op, "Log")


@to_onnx(log1p_op)
def _(onnx: OnnxBuilder, op: Pir.log1p) -> Wire:
    """Corrected for what rounding added to 1 + x, except at -1 and inf."""
    total = onnx("Add", op.x, 1)
    excess = onnx("Div", onnx("Sub", onnx("Sub", total, 1), op.x), total)
    return onnx("Sub", onnx("Log", total), onnx("Where", onnx("IsNaN", excess), 0, excess))


@to_onnx(log2_op)
def _(onnx: OnnxBuilder, op: Pir.log2) -> Wire:
    return onnx("Div", onnx("Log", op.x), math.log(2))


@to_onnx(log10_op)
def _(onnx: OnnxBuilder, op: Pir.log10) -> Wire:
    return onnx("Div", onnx("Log", op.x), math.log(10))


@to_onnx(logit_op)
def _(onnx: OnnxBuilder, op: Pir.logit) -> Wire:
    onnx.require(op.x.dtype.bits > 16 or not op.eps, "a float16 is too coarse for 1 - eps")
    p = onnx("Max", onnx("Min", op.x, 1 - op.eps), op.eps) if op.eps else op.x
    return onnx("Log", onnx("Div", p, onnx("Sub", 1, p)))


def _lies_on_a_narrowed_bound(op: CaseView) -> bool:
    return not survives_narrowing(op.eps, op.data_type) and op.eps in op.X


logit_op.record(
    FLOATS_OF_INTEGERS,
    Changed(
        (3, 3),
        "In PIR, `logit` keeps a float64 `eps`",
        "paddle.logit(float64([0]), 0.1)",
        before="float64 [-2.197224560779374]",
        after="float64 [-2.197224577336219]",
        shows=(
            Symptom("differs", _lies_on_a_narrowed_bound, kind="gradient"),
            Symptom(
                "differs",
                _lies_on_a_narrowed_bound,
                kind="gradient",
                routes="pir_translated",
                until=EVER,
            ),
        ),
    ),
    Changed(
        (3, 1),
        "Without `eps`, the gradient of `logit` is nan outside [0, 1]",
        "grad(paddle.logit(float32([2])))",
        before="float32 [0]",
        after="float32 [nan]",
        shows=(
            Symptom(
                "differs",
                lambda op: not op.eps and ((op.X < 0) | (op.X > 1)).any(),
                kind="gradient",
            ),
        ),
    ),
)
