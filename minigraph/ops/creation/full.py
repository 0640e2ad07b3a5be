"""Tensors filled with one value."""

from typing import Any

from minigraph.core import dtypes
from minigraph.ir.common import kinds
from minigraph.kernels.creation import filling
from minigraph.ops.creation.assign import overwrite, pir_assign_value
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    Build,
    DType,
    IntArray,
    Ints,
    NewAttr,
    NewInput,
    OnnxBuilder,
    Operand,
    OpView,
    Scalar,
    Symbol,
    Symbols,
    alternatives,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_one_shape,
    require_tensor,
    to_legacy,
    to_onnx,
    to_pir,
)


def parse_number(text: str) -> complex:
    """An int first, since a double cannot hold every int64."""
    for number in (int, float, complex):
        try:
            return number(text)
        except ValueError:
            continue
    raise ValueError(f"{text!r} is not a number")


@legacy_op(
    "fill_constant",
    differentiable=False,
    api_order="ShapeTensor|ShapeTensorList|shape ValueTensor|str_value|value dtype",
)
def legacy_fill_constant(
    ValueTensor: Symbol | None = None,
    ShapeTensor: Symbol | None = None,
    ShapeTensorList: Symbols = (),
    *,
    shape: Ints = (),
    dtype: DType = dtypes.float32,
    value: complex = 0.0,
    str_value: str = "",
) -> Any:
    fill = ValueTensor or (parse_number(str_value) if str_value else value)
    return filling.full(ShapeTensor or ShapeTensorList or shape, fill, dtype)


@pir_op("pd_op.full", differentiable=False, api_order="shape value dtype place")
def pir_full(*, shape: Ints, value: complex, dtype: DType = dtypes.float32) -> Any:
    return filling.full(shape, value, dtype)


@pir_op("pd_op.full_with_tensor", differentiable=False)
def pir_full_with_tensor(value: Scalar, shape: IntArray, *, dtype: DType = dtypes.float32) -> Any:
    return filling.full(shape, value, dtype)


_shape = alternatives(legacy_fill_constant, "ShapeTensor|ShapeTensorList|shape")


def _op_for(shape: object, value: object) -> Any:
    is_static = isinstance(shape, tuple) and not isinstance(value, Operand)
    return pir_full if is_static else pir_full_with_tensor


@to_pir(legacy_fill_constant)
def _(build: Build, op: OpView) -> Any:
    shape, value = _shape.read(op), op.ValueTensor
    if value is None:
        value = parse_number(op.str_value) if op.str_value else op.value
    return build(_op_for(shape, value), shape=shape, value=value, dtype=op.dtype)


@to_legacy(pir_full)
@to_legacy(pir_full_with_tensor)
def _(build: Build, op: OpView) -> Any:
    fill = {"ValueTensor" if isinstance(op.value, Operand) else "value": op.value}
    return build(legacy_fill_constant, **_shape.write(build, op.shape), **fill, dtype=op.dtype)


legacy_fill_constant.stored(wide="shape")
legacy_fill_constant.checkpoint("the value may be a tensor", NewInput("ValueTensor"))
legacy_fill_constant.checkpoint("the place may be chosen", NewAttr("place_type", -1))
pir_full.stored(wide="shape value", ignored={"place": "any"})


def as_text(op: OpView) -> dict[str, Any]:
    """A legacy op's `value` and `str_value`, as a file holds them: only the text is exact."""
    number = parse_number(op.str_value) if op.str_value else op.value
    if isinstance(number, complex):
        raise NotImplementedError(f"a .pdmodel cannot hold the complex value {number}")
    rounded = dtypes.convert_number(number, dtypes.float32).item()
    return {"value": rounded, "str_value": repr(+number)}


@legacy_fill_constant.saved_as
def _(build: Build, op: OpView) -> Any:
    """Paddle reads even the text through a double, which cannot hold every int64."""
    args = vars(op) | as_text(op)
    number = parse_number(args["str_value"])
    if op.ValueTensor is None and op.dtype is dtypes.int64 and abs(number) > 2**53:
        args["ValueTensor"] = build("assign_value", (1,), op.dtype, int64_values=[int(number.real)])
    return build(legacy_fill_constant, **args)


@pir_full.saved_as
def _(build: Build, op: OpView) -> Any:
    """The file's `value` is a double, which cannot hold every int64."""
    if op.dtype is not dtypes.int64 or abs(op.value) <= 2**53:
        return None
    exact = build(pir_assign_value, (1,), op.dtype, (int(op.value),))
    return build(pir_full_with_tensor, exact, op.shape, op.dtype)


@legacy_op("fill_any_like", differentiable=False)
def legacy_fill_any_like(X: Symbol, *, value: Scalar = 0.0, dtype: DType | None = None) -> Any:
    return filling.full_like(X, value, dtype or X.dtype)


@pir_op("pd_op.full_like", differentiable=False, api_order="x value dtype place")
def pir_full_like(x: Symbol, value: Scalar, *, dtype: DType | None = None) -> Any:
    return filling.full_like(x, value, dtype or x.dtype)


correspond(legacy_fill_any_like, pir_full_like, x="X", value="value", dtype="dtype")
pir_full_like.stored(ignored={"place": "any"})


def _fill_value(value: object) -> Any:
    if isinstance(value, str):
        return parse_number(value)
    return kinds.accept("the fill value", kinds.scalar, value)


@api
def full(shape: object, fill_value: object, dtype: object = None, name: str | None = None) -> Any:
    """A tensor of `shape` filled with `fill_value`. Either may be, or hold, a tensor."""
    dims, value = kinds.accept("shape", kinds.int_array, shape), _fill_value(fill_value)
    if dtype is None and isinstance(value, bool | complex):
        dtype = dtypes.of_number(value)
    return emit(
        _op_for(dims, value), shape=dims, value=value, dtype=dtypes.or_default(dtype), name=name
    )


@api
def fill_constant(
    shape: object,
    dtype: object,
    value: object,
    force_cpu: bool = False,
    out: Operand | None = None,
    name: str | None = None,
) -> Any:
    """`full` in its older spelling. `force_cpu` changes nothing: the plan chooses places."""
    filled = full(shape, value, dtypes.as_dtype(dtype), name)
    return filled if out is None else overwrite(require_tensor(out, "out"), filled)


@api
def full_like(x: Operand, fill_value: object, dtype: object = None, name: str | None = None) -> Any:
    """A tensor with the shape of `x`, and its dtype unless another is named."""
    return emit(pir_full_like, x, _fill_value(fill_value), dtype=dtype, name=name)


@api
def zeros(shape: object, dtype: object = None, name: str | None = None) -> Any:
    require_one_shape(shape, dtype)
    return full(shape, 0, dtype, name)


@api
def ones(shape: object, dtype: object = None, name: str | None = None) -> Any:
    require_one_shape(shape, dtype)
    return full(shape, 1, dtype, name)


@api
def zeros_like(x: Operand, dtype: object = None, name: str | None = None) -> Any:
    return full_like(x, 0, dtype, name)


@api
def ones_like(x: Operand, dtype: object = None, name: str | None = None) -> Any:
    return full_like(x, 1, dtype, name)


@to_onnx(pir_full, ONNX_DTYPES)
@to_onnx(pir_full_with_tensor, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    return onnx("Expand", onnx.scalar(op.value, op.dtype), onnx.ints(op.shape))


@to_onnx(pir_full_like, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    return onnx("Expand", onnx.scalar(op.value, op.dtype or op.x.dtype), onnx("Shape", op.x))
