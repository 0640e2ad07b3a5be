"""Finding nan and inf, and the larger or smaller of two numbers where one may be nan."""

import math

from minigraph.core.dtypes import bfloat16, int64
from minigraph.ir.common.history import CaseView, Changed, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, RegularOp, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.kernels.math import elementwise, logic
from minigraph.ops.arguments import TensorLike
from minigraph.ops.math.promotion import promoted
from minigraph.tracing import BinaryKernel, Symbol, TernaryKernel, UnaryKernel


def _predicate(name: str, forward: UnaryKernel) -> RegularOp[..., Symbol]:
    @op(name, legacy=f"{name}_v2", differentiable=False, dtypes=forward.dtypes)
    def predicate(x: Symbol) -> Symbol:
        return forward(x)

    return predicate


isnan_op = _predicate("isnan", logic.isnan)
isinf_op = _predicate("isinf", logic.isinf)
isfinite_op = _predicate("isfinite", logic.isfinite)


@export("paddle", method=True)
def isnan(x: Operand, name: str | None = None) -> Operand:
    """Where x, or either part of a complex x, is nan."""
    return emit(isnan_op, x, name=name)


@export("paddle", method=True)
def isinf(x: Operand, name: str | None = None) -> Operand:
    """Where x, or either part of a complex x, is inf or -inf."""
    return emit(isinf_op, x, name=name)


@export("paddle", method=True)
def isfinite(x: Operand, name: str | None = None) -> Operand:
    """Where x is neither infinite nor nan."""
    return emit(isfinite_op, x, name=name)


same_in_onnx(isnan_op, "IsNaN")


@to_onnx(isinf_op)
def _(onnx: OnnxBuilder, op: Pir.isinf) -> Wire:
    return onnx("Equal", onnx("Abs", op.x), math.inf)  # IsInf takes no float16 before opset 20


@to_onnx(isfinite_op)
def _(onnx: OnnxBuilder, op: Pir.isfinite) -> Wire:
    return onnx("Less", onnx("Abs", op.x), math.inf)


isinf_op.record(
    Changed(
        (3, 3),
        "`isinf` no longer takes a bfloat16 nan for infinite",
        "paddle.isinf(bfloat16([nan]))",
        before="bool [True]",
        after="bool [False]",
        shows=(Symptom("differs", lambda op: op.data_type is bfloat16 and (op.X != op.X).any()),),
    )
)


def _outgrows_a_double(op: CaseView) -> bool:
    return op.data_type is int64 and any((abs(x) > 2**53).any() for x in (op.X, op.Y))


_THROUGH_A_FLOAT = Fault(
    "`fmax` and `fmin` pass an int64 through a float",
    "paddle.fmax(int64([2**53 + 1]), int64([0]))",
    paddle2="int64 [9007199254740992]",
    paddle3="int64 [9007199254740992]",
    minigraph="int64 [9007199254740993]",
    shows=(Symptom("differs", _outgrows_a_double),),
)


def _choice(
    name: str, forward: BinaryKernel, gradients: tuple[TernaryKernel, ...], prefers: str
) -> RegularOp[..., Symbol]:
    # Paddle's function writes `axis`, although the op no longer has one.
    form = LegacyForm(f"elementwise_{name}", fixes={"axis": -1})

    @op(name, legacy=form, dtypes=forward.dtypes)
    def choice(x: Symbol, y: Symbol) -> Symbol:
        return forward(x, y)

    @choice.grad("x", "y")
    def _(x: Symbol, y: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
        return tuple(gradient(x, y, out_grad) for gradient in gradients)

    @to_onnx(choice, ONNX_NUMBERS)
    def _(onnx: OnnxBuilder, op: Pir.fmax) -> Wire:
        takes_x = onnx(prefers, op.x, op.y)
        if op.y.dtype.is_inexact:
            takes_x = onnx("Or", takes_x, onnx("IsNaN", op.y))
        return onnx("Where", takes_x, op.x, op.y)

    choice.record(_THROUGH_A_FLOAT)
    return choice


fmax_op = _choice("fmax", elementwise.fmax, elementwise.fmax_grads, "GreaterOrEqual")
fmin_op = _choice("fmin", elementwise.fmin, elementwise.fmin_grads, "LessOrEqual")


@export("paddle", method=True)
def fmax(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """The larger of x and y, or the one that is not nan. At a tie, x gets the gradient."""
    return emit(fmax_op, *promoted(x, y), name=name)


@export("paddle", method=True)
def fmin(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """The smaller of x and y, or the one that is not nan. At a tie, x gets the gradient."""
    return emit(fmin_op, *promoted(x, y), name=name)
