"""pow, with a number for its exponent. With a tensor it is one of the binary ops."""

from typing import Any

from minigraph.core import dtypes
from minigraph.core.dtypes import INDICES
from minigraph.kernels.math import unary
from minigraph.ops.manipulation.views import pir_reshape
from minigraph.ops.math.binary import pir_elementwise_pow
from minigraph.ops.math.cast import pir_cast
from minigraph.ops.math.promotion import is_number, promoted, with_number
from minigraph.ops.toolkit import (
    Build,
    Operand,
    OpView,
    Symbol,
    api,
    emit,
    legacy_op,
    pir_op,
    survives_narrowing,
    to_legacy,
    to_onnx,
    to_pir,
)


@legacy_op("pow", api_order="X FactorTensor|factor")
def legacy_pow(X: Symbol, FactorTensor: Symbol | None = None, *, factor: complex = 1.0) -> Any:
    return unary.pow_scalar(X, FactorTensor or factor)


@legacy_pow.gradient_op("X")
def legacy_pow_grad(
    X: Symbol, Out_GRAD: Symbol, FactorTensor: Symbol | None = None, *, factor: complex = 1.0
) -> Any:
    return unary.pow_scalar_grad(X, Out_GRAD, FactorTensor or factor)


@pir_op("pd_op.pow")
def pir_pow(x: Symbol, *, y: complex = 1.0) -> Any:
    return unary.pow_scalar(x, y)


@pir_pow.gradient_op("x")
def pir_pow_grad(x: Symbol, out_grad: Symbol, *, y: complex = 1.0) -> Any:
    return unary.pow_scalar_grad(x, out_grad, y)


def _with_factor_tensor(build: Build, op: OpView, elementwise: Any, *rest: Operand) -> Any:
    """PIR's pow has no such operand. Its binary op stands in, at pow's own precision."""
    dtype = op.X.dtype
    wide = dtypes.float32 if dtype in (dtypes.float16, dtypes.bfloat16) else dtype

    def cast(value: Any, to: dtypes.DType) -> Any:
        return value if value.dtype is to else build(pir_cast, value, to)

    factor = build(pir_reshape, build("pd_op.share_data_", op.FactorTensor), ())
    result = build(elementwise, *(cast(value, wide) for value in (op.X, factor, *rest)))
    return cast(result[0] if rest else result, dtype)


@to_pir(legacy_pow)
def _(build: Build, op: OpView) -> Any:
    if op.FactorTensor is None:
        return build(pir_pow, op.X, y=op.factor)
    return _with_factor_tensor(build, op, pir_elementwise_pow)


@to_pir(legacy_pow_grad)
def _(build: Build, op: OpView) -> Any:
    if op.FactorTensor is None:
        return build(pir_pow_grad, op.X, op.Out_GRAD, y=op.factor)
    return _with_factor_tensor(build, op, pir_elementwise_pow.grad_op, op.Out_GRAD)


to_legacy(pir_pow)(lambda build, op: build(legacy_pow, op.x, factor=op.y))
to_legacy(pir_pow_grad)(lambda build, op: build(legacy_pow_grad, op.x, op.out_grad, factor=op.y))


# A file holds the exponent as a float32, and a tensor holds any other.
@legacy_pow.saved_as
def _(build: Build, op: OpView) -> Any:
    if op.FactorTensor is not None:
        return build(legacy_pow, op.X, op.FactorTensor)
    if survives_narrowing(op.factor, op.X.dtype) or isinstance(op.factor, complex):
        return None
    exponent = build("fill_constant", dtype=op.X.dtype, str_value=repr(op.factor))
    return build("elementwise_pow", op.X, exponent)


@pir_pow.saved_as
def _(build: Build, op: OpView) -> Any:
    if survives_narrowing(op.y, op.x.dtype):
        return None
    return build(pir_elementwise_pow, op.x, build("pd_op.assign_value", (), op.x.dtype, (op.y,)))


@api
def pow(x: Operand, y: complex | Operand, name: str | None = None) -> Any:
    """x ** y. A negative power of an integer truncates."""
    if isinstance(x, Operand) and x.dtype in INDICES and isinstance(y, float) and y.is_integer():
        y = int(y) if y >= 0 else y  # as in Paddle, the result keeps the dtype where it can
    return power(x, y, name)


@api
def power(x: Operand, y: complex | Operand, name: str | None = None) -> Any:
    """The operator, in which any float makes floats of integers."""
    if isinstance(x, Operand) and is_number(y):
        return emit(pir_pow, *with_number(x, y), name=name)
    return emit(pir_elementwise_pow, *promoted(x, y), name=name)


to_onnx(pir_pow)(lambda onnx, op: onnx("Pow", op.x, op.y))
