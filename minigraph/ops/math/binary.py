"""Elementwise arithmetic and comparisons.

A legacy op's `axis` says where the operand of lower rank starts among the other's dimensions.
PIR always aligns the trailing ones, so the rule pads that operand with dimensions of size 1.
"""

from collections.abc import Callable
from typing import Any

from minigraph.core import dtypes
from minigraph.core.errors import lacking
from minigraph.kernels.manipulation import layout
from minigraph.kernels.math import elementwise as k
from minigraph.ops.manipulation.views import pir_unsqueeze
from minigraph.ops.math.cast import cast_if_needed
from minigraph.ops.math.promotion import is_number, promoted
from minigraph.ops.toolkit import (
    ONNX_NUMBERS,
    Build,
    Change,
    ModifyAttr,
    NewAttr,
    OnnxBuilder,
    Operand,
    OpView,
    PirOp,
    Symbol,
    api,
    emit,
    legacy_op,
    named,
    pir_op,
    same_in_onnx,
    to_legacy,
    to_onnx,
    to_pir,
)
from minigraph.tracing import Kernel

_UNVERSIONED = ("elementwise_max", "elementwise_min", "elementwise_mod", "elementwise_floordiv")


def _trailing_dims(x_rank: int, y_rank: int, axis: int) -> int:
    """How many dimensions of the longer operand come after those of the shorter one."""
    spare = abs(x_rank - y_rank)
    if axis == -1 or not min(x_rank, y_rank):
        return 0
    if not 0 <= axis <= spare:
        raise ValueError(f"axis must be -1, or 0 to {spare} for these ranks, but is {axis}")
    return spare - axis


def _aligned(X: Symbol, Y: Symbol, axis: int) -> tuple[Symbol, Symbol]:
    if X.dtype is not Y.dtype and {X.dtype, Y.dtype} & {*dtypes.COMPLEXES}:
        error = TypeError(f"inputs must have one dtype, but got {X.dtype} and {Y.dtype}")
        raise lacking("promotion to complex inside a legacy op", error)
    if not (trailing := _trailing_dims(X.ndim, Y.ndim, axis)):
        return X, Y
    if X.ndim < Y.ndim:
        return layout.unsqueeze(X, (-1,) * trailing), Y
    return X, layout.unsqueeze(Y, (-1,) * trailing)


def _padded_in_pir(build: Build, op: OpView) -> list[Any]:
    """The rule's side of `_aligned`, kept apart from it so that comparing the IRs tests both."""
    if op.axis == -1:
        return [op.X, op.Y]
    rank = max(op.X.ndim, op.Y.ndim)
    return [
        build(pir_unsqueeze, operand, range(operand.ndim, rank - op.axis))
        if 0 < operand.ndim < rank - op.axis
        else operand
        for operand in (op.X, op.Y)
    ]


def _define(
    legacy_name: str, pir_name: str, forward: Kernel, gradients: tuple[Kernel, Kernel] | None = None
) -> PirOp:
    @legacy_op(legacy_name, differentiable=gradients is not None, legacy_only="axis")
    def legacy(X: Symbol, Y: Symbol, *, axis: int = -1) -> Any:
        return forward(*_aligned(X, Y, axis))

    @pir_op(f"pd_op.{pir_name}", differentiable=gradients is not None)
    def pir(x: Symbol, y: Symbol) -> Any:
        return forward(x, y)

    is_extremum = pir_name in ("maximum", "minimum")
    changes = [Change((3, 1), "nan is passed on, and a tie shares the gradient")] * is_extremum
    legacy.stored(changes=changes)
    if legacy_name in _UNVERSIONED:
        legacy.version_elsewhere = 1
    elif legacy_name.startswith("elementwise_"):
        legacy.checkpoint("for oneDNN", NewAttr("Scale_y", 1.0))
    else:
        legacy.checkpoint("the result stays on its device", ModifyAttr("force_cpu", False))
    pir.stored(changes=changes)
    to_pir(legacy)(lambda build, op: build(pir, *_padded_in_pir(build, op)))
    to_legacy(pir)(lambda build, op: build(legacy, op.x, op.y))
    if gradients is None:
        return pir

    @legacy.gradient_op("X", "Y")
    def legacy_grad(X: Symbol, Y: Symbol, Out_GRAD: Symbol, *, axis: int = -1) -> Any:
        aligned = _aligned(X, Y, axis)
        grads = [gradient(*aligned, Out_GRAD) for gradient in gradients]
        return tuple(
            grad if padded is operand else layout.restore_shape(operand, grad)
            for operand, padded, grad in zip((X, Y), aligned, grads, strict=True)
        )

    @pir.gradient_op("x", "y")
    def pir_grad(x: Symbol, y: Symbol, out_grad: Symbol) -> Any:
        return tuple(gradient(x, y, out_grad) for gradient in gradients)

    @to_pir(legacy_grad)
    def _(build: Build, op: OpView) -> Any:
        aligned = _padded_in_pir(build, op)
        grads = build(pir_grad, *aligned, op.Out_GRAD)
        return tuple(
            grad if padded is operand else build(pir_unsqueeze.grad_op, operand, grad)
            for operand, padded, grad in zip((op.X, op.Y), aligned, grads, strict=True)
        )

    to_legacy(pir_grad)(lambda build, op: build(legacy_grad, op.x, op.y, op.out_grad))
    return pir


def _function(op: PirOp, doc: str) -> Callable[..., Any]:
    def function(x: Operand, y: Operand, name: str | None = None) -> Any:
        return named(emit(op, *promoted(x, y)), name, suffix="")

    function.__name__ = function.__qualname__ = op.name.removeprefix("pd_op.")
    function.__doc__ = doc
    return api(function)


def _comparison(name: str, symbol: str) -> Callable[..., Any]:
    return _function(_define(name, name, getattr(k, name)), f"x {symbol} y, as bool.")


add = _function(_define("elementwise_add", "add", k.add, k.add_grads), "x + y.")
subtract = _function(_define("elementwise_sub", "subtract", k.subtract, k.subtract_grads), "x - y.")
multiply = _function(_define("elementwise_mul", "multiply", k.multiply, k.multiply_grads), "x * y.")
remainder = _function(
    _define("elementwise_mod", "remainder", k.remainder, k.remainder_grads),
    "x % y, with the sign of y.",
)
maximum = _function(
    _define("elementwise_max", "maximum", k.maximum, k.maximum_grads),
    "The larger of x and y, or nan. A tie shares the gradient.",
)
minimum = _function(
    _define("elementwise_min", "minimum", k.minimum, k.minimum_grads),
    "The smaller of x and y, or nan. A tie shares the gradient.",
)
floor_divide = _function(
    _define("elementwise_floordiv", "floor_divide", k.floor_divide), "x // y, rounded down."
)
pir_elementwise_pow = _define(
    "elementwise_pow", "elementwise_pow", k.elementwise_pow, k.elementwise_pow_grads
)
pir_divide = _define("elementwise_div", "divide", k.divide, k.divide_grads)

equal = _comparison("equal", "==")
not_equal = _comparison("not_equal", "!=")
less_than = _comparison("less_than", "<")
less_equal = _comparison("less_equal", "<=")
greater_than = _comparison("greater_than", ">")
greater_equal = _comparison("greater_equal", ">=")


@api
def divide(x: Operand, y: Operand, name: str | None = None) -> Any:
    """x / y. The op truncates integers, so this function makes floats of them first."""
    if not (is_number(x) or is_number(y)):
        x, y = promoted(x, y)
        if x.dtype is dtypes.bool_:  # Paddle leaves these as they are
            return named(emit(pir_divide, x, y), name, suffix="")
    floats = [
        cast_if_needed(v, dtypes.or_default(None))
        if isinstance(v, Operand) and not v.dtype.is_inexact
        else v
        for v in (x, y)
    ]
    return named(emit(pir_divide, *promoted(*floats)), name, suffix="")


# Integers are left out of Div, where a zero would kill the process, and out of Pow.
for _name, _type in {"divide": "Div", "elementwise_pow": "Pow"}.items():
    same_in_onnx(PirOp.named(f"pd_op.{_name}"), _type)
for _name, _type in {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "maximum": "Max",
    "minimum": "Min",
    "equal": "Equal",
    "less_than": "Less",
    "less_equal": "LessOrEqual",
    "greater_than": "Greater",
    "greater_equal": "GreaterOrEqual",
}.items():
    same_in_onnx(PirOp.named(f"pd_op.{_name}"), _type, ONNX_NUMBERS)


@to_onnx(PirOp.named("pd_op.not_equal"), ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    return onnx("Not", onnx("Equal", op.x, op.y))
