"""Elementwise arithmetic and comparisons.

A legacy op's `axis` says where the operand of lower rank starts among the other's dimensions.
PIR always aligns the trailing ones, so the rule pads that operand with dimensions of size 1.
"""

from collections.abc import Mapping

from minigraph.core import dtypes
from minigraph.core.errors import lacking
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Checkpoint, Entry, ModifyAttr, NewAttr, OtherVersion
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.releases import ClientFault
from minigraph.ir.common.storage import ANY_DEVICE
from minigraph.ir.context import emit, named
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.legacy.graph import as_variable
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, same_in_onnx, to_onnx
from minigraph.ir.pir import PirOp, pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.manipulation import layout
from minigraph.kernels.math import elementwise as k
from minigraph.ops.arguments import TensorLike
from minigraph.ops.manipulation.views import pir_unsqueeze, pir_unsqueeze_grad
from minigraph.ops.math.binary_history import DIFFERENCES
from minigraph.ops.math.cast import cast_if_needed
from minigraph.ops.math.promotion import is_number, promoted
from minigraph.tracing import BinaryKernel, Symbol, TernaryKernel

_NO_SCALARS_IN_LITE = ClientFault("Paddle-Lite cannot fill or broadcast a 0-D tensor")


def _trailing_dims(x_rank: int, y_rank: int, axis: int) -> int:
    """How many dimensions of the longer operand come after those of the shorter one."""
    shorter, longer = sorted((x_rank, y_rank))
    last = max(longer - max(shorter, 1), 0)  # even a 0-D operand must start at a dimension
    if not -1 <= axis <= last:
        raise ValueError(f"axis must be -1, or 0 to {last} for these ranks, but is {axis}")
    return last - axis if shorter and axis != -1 else 0


def _aligned(X: Symbol, Y: Symbol, axis: int) -> tuple[Symbol, Symbol]:
    if X.dtype is not Y.dtype and {X.dtype, Y.dtype} & {*dtypes.COMPLEXES}:
        error = TypeError(f"inputs must have one dtype, but got {X.dtype} and {Y.dtype}")
        raise lacking("promotion to complex inside a legacy op", error)
    if not (trailing := _trailing_dims(X.ndim, Y.ndim, axis)):
        return X, Y
    if X.ndim < Y.ndim:
        return layout.unsqueeze(X, (-1,) * trailing), Y
    return X, layout.unsqueeze(Y, (-1,) * trailing)


def _padded_in_pir(build: Build, x: Operand, y: Operand, axis: int) -> list[Operand]:
    """The rule's side of `_aligned`, kept apart from it so that comparing the IRs tests both."""
    if axis == -1:
        return [x, y]
    rank = max(x.ndim, y.ndim)
    return [
        build(pir_unsqueeze, operand, range(operand.ndim, rank - axis))
        if 0 < operand.ndim < rank - axis
        else operand
        for operand in (x, y)
    ]


def _as_vector(build: Build, x: Operand, other: Operand) -> Operand:
    """A 0-D constant with the shape [1], where `other` gives the result a rank anyway."""
    maker = as_variable(x).producer
    if x.ndim or not other.ndim or not maker or maker.type != "fill_constant" or maker.reads():
        return x
    return build("fill_constant", **maker.args | {"shape": (1,)})


def _define(
    legacy_name: str,
    pir_name: str,
    forward: BinaryKernel,
    gradients: tuple[TernaryKernel, TernaryKernel] | None,
    version: Entry,
    ignores: Mapping[str, object] | None = None,
) -> PirOp[..., Symbol]:
    @legacy_op(
        legacy_name,
        differentiable=bool(gradients),
        dtypes=forward.dtypes,
        legacy_only="axis",
        ignores=ignores or {},
    )
    def legacy(X: Symbol, Y: Symbol, *, axis: int = -1) -> Symbol:
        return forward(*_aligned(X, Y, axis))

    @pir_op(f"pd_op.{pir_name}", differentiable=bool(gradients))
    def pir(x: Symbol, y: Symbol) -> Symbol:
        return forward(x, y)

    legacy.record(version, *DIFFERENCES[legacy_name])

    @to_pir(legacy, pir)
    def _(build: Build, op: Legacy.elementwise_add) -> Operand:
        return build(pir, *_padded_in_pir(build, op.X, op.Y, op.axis))

    @to_legacy(pir)
    def _(build: Build, op: Pir.add) -> Operand:
        return build(legacy, op.x, op.y)

    @legacy.written_as(_NO_SCALARS_IN_LITE)
    def _(build: Build, op: Legacy.elementwise_add) -> Operand | None:
        x, y = _as_vector(build, op.X, op.Y), _as_vector(build, op.Y, op.X)
        return None if x is op.X and y is op.Y else build(legacy, x, y)

    if gradients is None:
        return pir

    @legacy.gradient_op("X", "Y")
    def legacy_grad(
        X: Symbol, Y: Symbol, Out_GRAD: Symbol, *, axis: int = -1
    ) -> tuple[Symbol, ...]:
        aligned = _aligned(X, Y, axis)
        grads = [gradient(*aligned, Out_GRAD) for gradient in gradients]
        return tuple(
            grad if padded is operand else layout.restore_shape(operand, grad)
            for operand, padded, grad in zip((X, Y), aligned, grads, strict=True)
        )

    @pir.gradient_op("x", "y")
    def pir_grad(x: Symbol, y: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
        return tuple(gradient(x, y, out_grad) for gradient in gradients)

    @to_pir(legacy_grad)
    def _(build: Build, op: Legacy.elementwise_add_grad) -> tuple[Operand, ...]:
        aligned = _padded_in_pir(build, op.X, op.Y, op.axis)
        grads = build(pir_grad, *aligned, op.Out_GRAD)
        return tuple(
            grad if padded is operand else build(pir_unsqueeze_grad, operand, grad)
            for operand, padded, grad in zip((op.X, op.Y), aligned, grads, strict=True)
        )

    @to_legacy(pir_grad)
    def _(build: Build, op: Pir.add_grad) -> tuple[Operand, ...]:
        return build(legacy_grad, op.x, op.y, op.out_grad)

    return pir


def _comparison(name: str, forward: BinaryKernel) -> PirOp[..., Symbol]:
    stays = Checkpoint("the result stays on its device", ModifyAttr("force_cpu", False))
    return _define(name, name, forward, None, stays, ANY_DEVICE)


_SCALED = Checkpoint("for oneDNN", NewAttr("Scale_y", 1.0))
_UNSCALED = OtherVersion(1)

pir_add = _define("elementwise_add", "add", k.add, k.add_grads, _SCALED)
pir_subtract = _define("elementwise_sub", "subtract", k.subtract, k.subtract_grads, _SCALED)
pir_multiply = _define("elementwise_mul", "multiply", k.multiply, k.multiply_grads, _SCALED)
pir_divide = _define("elementwise_div", "divide", k.divide, k.divide_grads, _SCALED)
pir_floor_divide = _define("elementwise_floordiv", "floor_divide", k.floor_divide, None, _UNSCALED)
pir_remainder = _define("elementwise_mod", "remainder", k.remainder, k.remainder_grads, _UNSCALED)
pir_maximum = _define("elementwise_max", "maximum", k.maximum, k.maximum_grads, _UNSCALED)
pir_minimum = _define("elementwise_min", "minimum", k.minimum, k.minimum_grads, _UNSCALED)
pir_elementwise_pow = _define(
    "elementwise_pow", "elementwise_pow", k.elementwise_pow, k.elementwise_pow_grads, _SCALED
)
pir_equal = _comparison("equal", k.equal)
pir_not_equal = _comparison("not_equal", k.not_equal)
pir_less_than = _comparison("less_than", k.less_than)
pir_less_equal = _comparison("less_equal", k.less_equal)
pir_greater_than = _comparison("greater_than", k.greater_than)
pir_greater_equal = _comparison("greater_equal", k.greater_equal)


def _binary(op: PirOp[..., Symbol], x: TensorLike, y: TensorLike, name: str | None) -> Operand:
    return named(emit(op, *promoted(x, y)), name, suffix="")


@export("paddle", method=True)
def add(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x + y."""
    return _binary(pir_add, x, y, name)


@export("paddle", method=True)
def subtract(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x - y."""
    return _binary(pir_subtract, x, y, name)


@export("paddle", method=True)
def multiply(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x * y."""
    return _binary(pir_multiply, x, y, name)


@export("paddle", method=True)
def divide(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x / y. The op truncates integers, so this function makes floats of them first."""
    if not (is_number(x) or is_number(y)):
        x, y = promoted(x, y)
        if x.dtype is dtypes.bool_:  # Paddle leaves these as they are
            return _binary(pir_divide, x, y, name)
    x, y = (
        cast_if_needed(v, dtypes.or_default(None))
        if isinstance(v, Operand) and not v.dtype.is_inexact
        else v
        for v in (x, y)
    )
    return _binary(pir_divide, x, y, name)


@export("paddle", method=True)
def floor_divide(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x // y, rounded down."""
    return _binary(pir_floor_divide, x, y, name)


@export("paddle", method=True, also=("mod", "floor_mod"))
def remainder(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x % y, with the sign of y."""
    return _binary(pir_remainder, x, y, name)


@export("paddle", method=True)
def maximum(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """The larger of x and y, or nan. A tie shares the gradient."""
    return _binary(pir_maximum, x, y, name)


@export("paddle", method=True)
def minimum(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """The smaller of x and y, or nan. A tie shares the gradient."""
    return _binary(pir_minimum, x, y, name)


@export("paddle", method=True)
def equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x == y, as bool."""
    return _binary(pir_equal, x, y, name)


@export("paddle", method=True)
def not_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x != y, as bool."""
    return _binary(pir_not_equal, x, y, name)


@export("paddle", method=True)
def less_than(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x < y, as bool."""
    return _binary(pir_less_than, x, y, name)


@export("paddle", method=True)
def less_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x <= y, as bool."""
    return _binary(pir_less_equal, x, y, name)


@export("paddle", method=True)
def greater_than(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x > y, as bool."""
    return _binary(pir_greater_than, x, y, name)


@export("paddle", method=True)
def greater_equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Operand:
    """x >= y, as bool."""
    return _binary(pir_greater_equal, x, y, name)


# The runtime raises integers to a power by way of doubles.
same_in_onnx(pir_elementwise_pow, "Pow")
same_in_onnx(pir_add, "Add", ONNX_NUMBERS)
same_in_onnx(pir_subtract, "Sub", ONNX_NUMBERS)
same_in_onnx(pir_multiply, "Mul", ONNX_NUMBERS)
same_in_onnx(pir_maximum, "Max", ONNX_NUMBERS)
same_in_onnx(pir_minimum, "Min", ONNX_NUMBERS)
same_in_onnx(pir_equal, "Equal", ONNX_NUMBERS)
same_in_onnx(pir_less_than, "Less", ONNX_NUMBERS)
same_in_onnx(pir_less_equal, "LessOrEqual", ONNX_NUMBERS)
same_in_onnx(pir_greater_than, "Greater", ONNX_NUMBERS)
same_in_onnx(pir_greater_equal, "GreaterOrEqual", ONNX_NUMBERS)


@to_onnx(pir_not_equal, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.not_equal) -> Wire:
    return onnx("Not", onnx("Equal", op.x, op.y))
