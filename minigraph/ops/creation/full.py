"""Tensors filled with one value."""

from typing import Annotated

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import (
    CaseView,
    Changed,
    Checkpoint,
    Departure,
    Fault,
    NewAttr,
    NewInput,
    Symptom,
)
from minigraph.ir.common.kinds import IntArray, Scalar, Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import ANY_DEVICE, PLACE, Wide, WideInts, WideShape
from minigraph.ir.context import emit
from minigraph.ir.correspondence import alternatives
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import PirOp, pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.creation import filling
from minigraph.ops.arguments import (
    DTypeLike,
    IntsLike,
    ScalarLike,
    overridden,
    require_one_shape,
    require_tensor,
)
from minigraph.ops.creation.assign import overwrite, pir_assign_value
from minigraph.tracing import Symbol, by_value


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
    ignores={**ANY_DEVICE, "place_type": -1},
)
def legacy_fill_constant(
    ValueTensor: Symbol | None = None,
    ShapeTensor: Symbol | None = None,
    ShapeTensorList: Symbols = (),
    *,
    shape: WideInts = (),
    dtype: DType = dtypes.float32,
    value: complex = 0.0,
    str_value: str = "",
) -> Symbol:
    fill = ValueTensor or (parse_number(str_value) if str_value else value)
    return filling.full(overridden(shape, ShapeTensor, ShapeTensorList), by_value(fill), dtype)


@pir_op("pd_op.full", differentiable=False, api_order="shape value dtype place", ignores=PLACE)
def pir_full(
    *, shape: WideShape, value: Annotated[complex, Wide()], dtype: DType = dtypes.float32
) -> Symbol:
    return filling.full(shape, value, dtype)


@pir_op("pd_op.full_with_tensor", differentiable=False)
def pir_full_with_tensor(
    value: Scalar, shape: IntArray, *, dtype: DType = dtypes.float32
) -> Symbol:
    return filling.full(shape, value, dtype)


_shape = alternatives(legacy_fill_constant, "ShapeTensor|ShapeTensorList|shape")


def _number(op: Legacy.fill_constant | CaseView) -> complex:
    return parse_number(op.str_value) if op.str_value else op.value


def _op_for(shape: object, value: object) -> PirOp[..., Symbol]:
    is_static = isinstance(shape, tuple) and not isinstance(value, Operand)
    return pir_full if is_static else pir_full_with_tensor


@to_pir(legacy_fill_constant, pir_full, pir_full_with_tensor)
def _(build: Build, op: Legacy.fill_constant) -> Operand:
    shape = _shape.read(op)
    value = _number(op) if op.ValueTensor is None else op.ValueTensor
    return build(_op_for(shape, value), shape=shape, value=value, dtype=op.dtype)


@to_legacy(pir_full)
@to_legacy(pir_full_with_tensor)
def _(build: Build, op: Pir.full | Pir.full_with_tensor) -> Operand:
    fill = {"ValueTensor" if isinstance(op.value, Operand) else "value": op.value}
    return build(legacy_fill_constant, **_shape.write(build, op.shape), **fill, dtype=op.dtype)


def _fills_with_a_huge_int(op: CaseView) -> bool:
    return any(x.dtype.name == "int64" and (abs(x.astype(float)) >= 2**53).any() for x in op.arrays)


INT64_THROUGH_A_FLOAT = Fault(
    "An int64 in `full`, `full_like` or `assign` passes through a float",
    "paddle.full([1], 2**53 + 1, 'int64')",
    paddle2="int64 [9007199254740992]",
    paddle3="int64 [9007199254740992]",
    minigraph="int64 [9007199254740993]",
    shows=(Symptom("differs", _fills_with_a_huge_int),),
)
IGNORED_TEXT = Fault(
    "Translation to PIR ignores `str_value`",
    "legacy `fill_constant` of float64, with `value=0.9, str_value='0.9'`",
    paddle2="float64 [0.9]",
    paddle3="float64 [0.8999999761581421]",
    minigraph="float64 [0.9]",
    shows=(
        Symptom(
            "differs",
            lambda op: (
                op.str_value
                and _number(op) != dtypes.convert_number(op.value.real, dtypes.float32).item()
            ),
            routes="pir_translated",
        ),
    ),
)

legacy_fill_constant.record(
    Checkpoint("the value may be a tensor", NewInput("ValueTensor")),
    Checkpoint("the place may be chosen", NewAttr("place_type", -1)),
    Changed(
        (3, 0),
        "`full` of a bool is bool",
        "paddle.full([2], True)",
        before="float32 [1, 1]",
        after="bool [True, True]",
    ),
    INT64_THROUGH_A_FLOAT,
    IGNORED_TEXT,
    Fault(
        "With a tensor in its shape, `full` narrows its value to float32",
        "paddle.full(int32([1]), 1.1, 'float64')",
        paddle2="float64 [1.1]",
        paddle3="float64 [1.100000023841858]",
        minigraph="float64 [1.1]",
    ),
    Fault(
        "A complex128 in `full` passes through a complex64",
        "paddle.full([1], 0.1 + 2j, 'complex128')",
        paddle2="TypeError",
        paddle3="complex128 [(0.10000000149011612+2j)]",
        minigraph="complex128 [(0.1+2j)]",
        shows=(
            Symptom(
                "differs",
                lambda op: isinstance(_number(op), complex),
                within=dtypes.complex64,
                since=(3, 0),
            ),
        ),
    ),
    Fault(
        "Translation to PIR refuses a `fill_constant` whose sizes mix 0-D and 1-D tensors",
        "legacy_op('fill_constant', ShapeTensorList=[int32([1]), int32(2)], value=1.0, dtype=5)",
        paddle2="float32 1x2 [1, 1]",
        paddle3="ValueError",
        minigraph="float32 1x2 [1, 1]",
        shows=(
            Symptom(
                "refuses",
                lambda op: len({size.ndim for size in op.ShapeTensorList}) > 1,
                routes="pir_translated",
                says="is expected to be equal",
            ),
        ),
    ),
    Departure(
        "The `str_value` of a `fill_constant` may be complex",
        "legacy_op('fill_constant', shape=[1], str_value='(1+2j)', dtype=24)",
        paddle2="complex128 [0j]",
        paddle3="complex128 [0j]",
        minigraph="complex128 [(1+2j)]",
        shows=(Symptom("differs", lambda op: "j" in op.str_value, routes="legacy"),),
    ),
    Departure(
        "A fill value may be a string in PIR too",
        "paddle.full([1], '0.5', 'float64')",
        paddle2="float64 [0.5]",
        paddle3="TypeError",
        minigraph="float64 [0.5]",
    ),
)


@legacy_fill_constant.saved_as
def _(build: Build, op: Legacy.fill_constant) -> Operand:
    """Paddle reads even the text through a double, which cannot hold every int64."""
    if isinstance(number := _number(op), complex):
        raise NotImplementedError(f"a .pdmodel cannot hold the complex value {number}")
    rounded = dtypes.convert_number(number, dtypes.float32).item()
    is_whole = not op.dtype.is_inexact and float(number).is_integer()
    text = repr(int(number) if is_whole else +number)  # OpenVINO reads an integer as digits
    args = vars(op) | {"value": rounded, "str_value": text}  # only the text is exact
    if op.ValueTensor is None and op.dtype is dtypes.int64 and abs(number) > 2**53:
        args["ValueTensor"] = build("assign_value", (1,), op.dtype, int64_values=[int(number)])
    return build(legacy_fill_constant, **args)


@pir_full.saved_as
def _(build: Build, op: Pir.full) -> Operand | None:
    """The file's `value` is a double, which cannot hold every int64."""
    if op.dtype is not dtypes.int64 or abs(op.value) <= 2**53:
        return None
    exact = build(pir_assign_value, (1,), op.dtype, (int(op.value.real),))
    return build(pir_full_with_tensor, exact, op.shape, op.dtype)


@op(
    "full_like",
    legacy="fill_any_like",
    differentiable=False,
    api_order="x value dtype place",
    ignores=PLACE,
    value=Spelled("value", 0.0),
)
def full_like_op(x: Symbol, value: Scalar, *, dtype: DType | None = None) -> Symbol:
    return filling.full_like(x, value, dtype or x.dtype)


ANY_NUMBER_AS_A_BOOL = Departure(
    "`full_like` makes a bool of any number, as `full` does",
    "paddle.full_like(bool_([0]), 2)",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="bool [True]",
    shows=(Symptom("refuses", says="out of range for target type, current kernel type is b,"),),
)
full_like_op.record(INT64_THROUGH_A_FLOAT, ANY_NUMBER_AS_A_BOOL)


def _fill_value(value: object) -> complex | Operand:
    if isinstance(value, str):
        return parse_number(value)
    return kinds.accept("the fill value", kinds.scalar, value)


@export("paddle")
def full(
    shape: IntsLike,
    fill_value: ScalarLike | str,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Operand:
    """A tensor of `shape` filled with `fill_value`. Either may be, or hold, a tensor."""
    dims, value = kinds.accept("shape", kinds.int_array, shape), _fill_value(fill_value)
    if dtype is None and isinstance(value, bool | complex):
        dtype = dtypes.of_number(value)
    return emit(
        _op_for(dims, value), shape=dims, value=value, dtype=dtypes.or_default(dtype), name=name
    )


@export("tensor")
def fill_constant(
    shape: IntsLike,
    dtype: DTypeLike,
    value: ScalarLike | str,
    force_cpu: bool = False,
    out: Operand | None = None,
    name: str | None = None,
) -> Operand:
    """`full` in its older spelling. `force_cpu` changes nothing: the plan chooses places."""
    filled = full(shape, value, dtypes.as_dtype(dtype), name)
    return filled if out is None else overwrite(require_tensor(out, "out"), filled)


@export("paddle")
def full_like(
    x: Operand,
    fill_value: ScalarLike | str,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Operand:
    """A tensor with the shape of `x`, and its dtype unless another is named."""
    return emit(full_like_op, x, _fill_value(fill_value), dtype=dtype, name=name)


@export("paddle")
def zeros(shape: IntsLike, dtype: DTypeLike | None = None, name: str | None = None) -> Operand:
    require_one_shape(shape, dtype)
    return full(shape, 0, dtype, name)


@export("paddle")
def ones(shape: IntsLike, dtype: DTypeLike | None = None, name: str | None = None) -> Operand:
    require_one_shape(shape, dtype)
    return full(shape, 1, dtype, name)


@export("paddle")
def zeros_like(x: Operand, dtype: DTypeLike | None = None, name: str | None = None) -> Operand:
    return full_like(x, 0, dtype, name)


@export("paddle")
def ones_like(x: Operand, dtype: DTypeLike | None = None, name: str | None = None) -> Operand:
    return full_like(x, 1, dtype, name)


@to_onnx(pir_full, ONNX_DTYPES)
@to_onnx(pir_full_with_tensor, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.full | Pir.full_with_tensor) -> Wire:
    return onnx("Expand", onnx.scalar(op.value, op.dtype), onnx.ints(op.shape))


@to_onnx(full_like_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.full_like) -> Wire:
    return onnx("Expand", onnx.scalar(op.value, op.dtype or op.x.dtype), onnx("Shape", op.x))
