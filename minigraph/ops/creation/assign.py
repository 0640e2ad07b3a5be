"""assign, its constant form, and detach."""

from typing import Any

import numpy as np

from minigraph.core import dtypes
from minigraph.core.array_types import innermost
from minigraph.ir.context import default_main_program, rewrite
from minigraph.kernels.creation import filling
from minigraph.kernels.math import unary
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    Build,
    DType,
    Ints,
    Link,
    Numbers,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
    to_legacy,
    to_onnx,
)


@legacy_op("assign")
def legacy_assign(X: Symbol) -> Any:
    return unary.identity(X)


@legacy_assign.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    return {"X": build(legacy_assign, op.Out_GRAD)}


@pir_op("pd_op.assign")
def pir_assign(x: Symbol) -> Any:
    return unary.identity(x)


@pir_assign.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    return {"x": build(pir_assign, op.out_grad)}


correspond(legacy_assign, pir_assign, x="X")


@legacy_op("share_data", differentiable=False)
def legacy_share_data(X: Symbol) -> Any:
    return unary.identity(X)


@pir_op("pd_op.share_data_", differentiable=False)
def pir_share_data(x: Symbol) -> Any:
    return unary.identity(x)


correspond(legacy_share_data, pir_share_data, x="X")

_VALUE_LISTS = (
    "values",
    "bool_values",
    "int32_values",
    "int64_values",
    "fp32_values",
    "fp64_values",
)


@legacy_op("assign_value", differentiable=False, api_order=f"shape dtype {'|'.join(_VALUE_LISTS)}")
def legacy_assign_value(
    *,
    shape: Ints,
    dtype: DType,
    values: Numbers = (),
    bool_values: Numbers = (),
    int32_values: Numbers = (),
    int64_values: Numbers = (),
    fp32_values: Numbers = (),
    fp64_values: Numbers = (),
) -> Any:
    """Paddle 3 has one list of values, and Paddle 2 one for each dtype."""
    given = values or bool_values or int32_values or int64_values or fp32_values or fp64_values
    return filling.constant(shape, given, dtype)


@pir_op("pd_op.assign_value", differentiable=False, api_order="shape dtype values place")
def pir_assign_value(*, shape: Ints, dtype: DType, values: Numbers) -> Any:
    return filling.constant(shape, values, dtype)


def _first_list(op: OpView) -> Any:
    return next(filter(None, (getattr(op, name) for name in _VALUE_LISTS)), ())


correspond(
    legacy_assign_value,
    pir_assign_value,
    shape="shape",
    dtype="dtype",
    values=Link(_VALUE_LISTS, _first_list, lambda build, values: {"values": values}),
)


legacy_assign_value.stored(
    wide="int64_values fp64_values",
    integers="bool_values int32_values int64_values",
    ignored={"values": None},  # Paddle 2.6 lacks it
)
legacy_assign_value.version_elsewhere = 1
pir_assign_value.stored(wide="values", ignored={"place": "any"})


def storable_constant(build: Build, shape: Ints, dtype: DType, numbers: Numbers) -> Any:
    """Paddle 2.6 has lists for five dtypes, and any other is cast from one of them."""
    if dtype in dtypes.COMPLEXES:
        raise NotImplementedError("a .pdmodel cannot hold complex values")
    widest = dtypes.float32 if dtype.is_inexact else dtypes.int32
    held = dtype if dtype.bits >= 32 or dtype is dtypes.bool_ else widest
    values = [dtypes.convert_number(number, dtype).item() for number in numbers]
    name = f"{held.name.replace('float', 'fp')}_values"
    result = build(legacy_assign_value, shape=shape, dtype=held, **{name: values})
    return result if held is dtype else build("cast", result, held, dtype)


legacy_assign_value.saved_as(
    lambda build, op: storable_constant(build, op.shape, op.dtype, _first_list(op))
)


@pir_op("pd_op.assign_value_", differentiable=False, api_order="output shape dtype values place")
def pir_assign_value_over(output: Symbol, *, shape: Ints, dtype: DType, values: Numbers) -> Any:
    """What Paddle's `assign` of an array saves. `output` only lends its memory."""
    return filling.constant(shape, values, dtype)


pir_assign_value_over.stored(wide="values", ignored={"place": "any"})
to_legacy(pir_assign_value_over)(
    lambda build, op: build(legacy_assign_value, op.shape, op.dtype, op.values)
)


@pir_op("pd_op.full_int_array", differentiable=False, api_order="value dtype place")
def pir_full_int_array(*, value: Ints, dtype: DType = dtypes.int64) -> Any:
    dtypes.require(dtype, dtypes.INDICES, "dtype")
    return filling.constant((len(value),), value, dtype)


pir_full_int_array.stored(wide="value", ignored={"place": "any"})


@to_legacy(pir_full_int_array)
def _(build: Build, op: OpView) -> Any:
    return build(legacy_assign_value, shape=(len(op.value),), dtype=op.dtype, values=op.value)


def constant(array: object) -> Any:
    """A NumPy array, or what NumPy makes one of, as a tensor of the program."""
    values = np.asarray(array)
    if values.dtype.kind in "OUS":
        raise TypeError(f"expected a tensor, or an array or list of numbers, but got {array!r}")
    dtype = dtypes.as_dtype(values.dtype)
    if dtype is dtypes.bfloat16:
        values = values.view(dtype.numpy).astype(np.float32)
    return emit(pir_assign_value, values.shape, dtype, values.reshape(-1).tolist())


@api
def assign(x: object, output: Operand | None = None) -> Any:
    """A copy of a tensor, an array or a number. `output` means the copy from now on."""
    if isinstance(x, Operand):
        copy = emit(pir_assign, x)
    else:
        copy = constant([x] if isinstance(x, int | float | complex) else x)
    return copy if output is None else overwrite(require_tensor(output, "output"), copy)


def overwrite(target: Operand, fresh: Operand) -> Operand:
    """Make `target` stand for `fresh`, which the last op has just made."""
    own = default_main_program().resolve(target)
    if own.symbol is not None and innermost(own.dtype) is not innermost(fresh.dtype):
        raise TypeError(f"cannot write a {fresh.dtype} value to {own.name!r}, which is {own.dtype}")
    rewrite(own, fresh)
    return target


@api
def detach(x: Operand) -> Any:
    """The value of `x`, through which no gradient flows."""
    return emit(pir_share_data, x)


for _op in (pir_assign, pir_share_data):
    to_onnx(_op, ONNX_DTYPES)(lambda onnx, op: op.x)
to_onnx(pir_full_int_array, ONNX_DTYPES)(lambda onnx, op: onnx.constant(op.value, op.dtype))


@to_onnx(pir_assign_value, ONNX_DTYPES)
@to_onnx(pir_assign_value_over, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    return onnx.constant(filling.constant.compute(np, op.shape, op.values, op.dtype), op.dtype)
