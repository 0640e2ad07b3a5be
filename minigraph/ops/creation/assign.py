"""assign, its constant form, and detach."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from minigraph.core import dtypes
from minigraph.core.array_types import innermost
from minigraph.core.dtypes import DType
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.history import Changed, Departure, Fault, OtherVersion, Symptom
from minigraph.ir.common.kinds import Numbers
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import PLACE, Mark, WideInts, WideNumbers
from minigraph.ir.common.substitutes import Slot, substitute
from minigraph.ir.context import default_main_program, emit, rewrite
from minigraph.ir.correspondence import Link, correspond
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, LegacyBackward, Pir, PirBackward
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy
from minigraph.kernels.creation import filling
from minigraph.kernels.math import unary
from minigraph.ops.arguments import TensorLike, require_tensor
from minigraph.tracing import Ints, Symbol


@op("assign")
def assign_op(x: Symbol) -> Symbol:
    return unary.identity(x)


@assign_op.legacy.gradient
def _(build: Build, op: LegacyBackward.assign) -> Gradients:
    return {"X": build(assign_op.legacy, op.Out_GRAD)}


@assign_op.gradient
def _(build: Build, op: PirBackward.assign) -> Gradients:
    return {"x": build(assign_op, op.out_grad)}


assign_op.record(
    Departure(
        "A gradient passes through `assign` into a constant `output`, as in 3.0 to 3.2",
        "grad(paddle.assign(float32([5, 7]), paddle.zeros([2])))",
        paddle2="nothing",
        paddle3="None",
        minigraph="float32 [1, 2]",
    )
)


@op("share_data_", differentiable=False)
def share_data_op(x: Symbol) -> Symbol:
    return unary.identity(x)


_LIST_OF = {
    dtypes.bool_: "bool_values",
    dtypes.int32: "int32_values",
    dtypes.int64: "int64_values",
    dtypes.float32: "fp32_values",
    dtypes.float64: "fp64_values",
}
_VALUE_LISTS = ("values", *_LIST_OF.values())


@legacy_op("assign_value", differentiable=False, api_order=f"shape dtype {'|'.join(_VALUE_LISTS)}")
def legacy_assign_value(
    *,
    shape: Ints,
    dtype: DType,
    values: Annotated[Numbers, Mark.UNSAVED] = (),
    bool_values: Annotated[Numbers, Mark.INTEGERS] = (),
    int32_values: Annotated[Numbers, Mark.INTEGERS] = (),
    int64_values: Annotated[WideNumbers, Mark.INTEGERS] = (),
    fp32_values: Numbers = (),
    fp64_values: WideNumbers = (),
) -> Symbol:
    """Paddle 3 has one list of values, and Paddle 2 one for each dtype."""
    if any(n.imag or n.real % 1 for n in (*bool_values, *int32_values, *int64_values)):
        raise ValueError("bool_values, int32_values and int64_values must hold whole numbers")
    lists = bool_values, int32_values, int64_values, fp32_values, fp64_values
    own = dict(zip(_LIST_OF, lists, strict=True)).get(dtype)
    return filling.constant(shape, own or values, dtype)


@pir_op(
    "pd_op.assign_value", differentiable=False, api_order="shape dtype values place", ignores=PLACE
)
def pir_assign_value(*, shape: Ints, dtype: DType, values: WideNumbers) -> Symbol:
    return filling.constant(shape, values, dtype)


def _numbers(op: Legacy.assign_value) -> Numbers:
    return getattr(op, _LIST_OF.get(op.dtype, "values")) or op.values


correspond(
    legacy_assign_value,
    pir_assign_value,
    shape="shape",
    dtype="dtype",
    values=Link(_VALUE_LISTS, _numbers, lambda build, values: {"values": values}),
)


_NO_VALUES = "should have attribute `.*_values`"

legacy_assign_value.record(
    OtherVersion(1),
    Changed(
        (3, 0),
        "`assign` keeps float64",
        "paddle.assign(np.float64([0.1]))",
        before="float32 [0.1]",
        after="float64 [0.1]",
    ),
    Departure(
        "`assign` takes an array of any dtype",
        "paddle.assign(np.int8([1, 2]))",
        paddle2="TypeError",
        paddle3="TypeError",
        minigraph="int8 [1, 2]",
    ),
    Changed(
        (3, 0),
        "The legacy `assign_value` takes `values` of any dtype",
        "legacy_op('assign_value', shape=[1], dtype=5, values=[1.5])",
        before="RuntimeError",
        after="float32 [1.5]",
        shows=(Symptom("refuses", lambda op: op.values, says="memory's size is 0"),),
    ),
    Departure(
        "The legacy `assign_value` keeps its list for each dtype, as in Paddle 2",
        "legacy_op('assign_value', shape=[1], dtype=5, fp32_values=[1.5])",
        paddle2="float32 [1.5]",
        paddle3="ValueError",
        minigraph="float32 [1.5]",
        shows=(
            Symptom(
                "refuses",
                lambda op: not op.values and 0 not in op.shape,
                routes="pir_translated",
                says=_NO_VALUES,
            ),
            Symptom(
                "differs refuses",
                lambda op: op.values and op.arguments.get(_LIST_OF.get(op.data_type, "")),
                routes="pir_translated",
            ),
        ),
    ),
    Fault(
        "Translation to PIR refuses an empty `assign_value`",
        "legacy_op('assign_value', shape=[0], dtype=5, values=[])",
        paddle2="float32 []",
        paddle3="ValueError",
        minigraph="float32 []",
        shows=(
            Symptom("refuses", lambda op: 0 in op.shape, routes="pir_translated", says=_NO_VALUES),
        ),
    ),
    Departure(
        "The `assign_value` op makes a fraction True, as `cast` does",
        "legacy_op('assign_value', shape=[1], dtype=0, values=[0.5])",
        paddle2="RuntimeError",
        paddle3="bool [False]",
        minigraph="bool [True]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.data_type is dtypes.bool_ and any(0 < abs(n) < 1 for n in op.values),
            ),
        ),
    ),
)


def storable_constant(build: Build, shape: Ints, dtype: DType, numbers: Numbers) -> Operand:
    """Paddle 2.6 has lists for five dtypes, and any other is cast from one of them."""
    if dtype in dtypes.COMPLEXES:
        raise NotImplementedError("a .pdmodel cannot hold complex values")
    widest = dtypes.float32 if dtype.is_inexact else dtypes.int32
    held = dtype if dtype.bits >= 32 or dtype is dtypes.bool_ else widest
    values = [dtypes.convert_number(number, dtype).item() for number in numbers]
    result = build(legacy_assign_value, shape=shape, dtype=held, **{_LIST_OF[held]: values})
    return result if held is dtype else build("cast", result, held, dtype)


@legacy_assign_value.saved_as
def _(build: Build, op: Legacy.assign_value) -> Operand:
    return storable_constant(build, op.shape, op.dtype, _numbers(op))


@pir_assign_value.saved_as
def _(build: Build, op: Pir.assign_value) -> Operand | None:
    """Paddle would make a fraction False."""
    if op.dtype is not dtypes.bool_ or all(number in (0, 1) for number in op.values):
        return None
    return build(pir_assign_value, op.shape, op.dtype, tuple(map(bool, op.values)))


@pir_op(
    "pd_op.assign_value_",
    differentiable=False,
    api_order="output shape dtype values place",
    ignores=PLACE,
)
def pir_assign_value_over(
    output: Symbol, *, shape: Ints, dtype: DType, values: WideNumbers
) -> Symbol:
    """What Paddle's `assign` of an array saves. `output` only lends its memory."""
    return filling.constant(shape, values, dtype)


@to_legacy(pir_assign_value_over, legacy_assign_value)
def _(build: Build, op: Pir.assign_value_) -> Operand:
    return build(legacy_assign_value, op.shape, op.dtype, op.values)


@substitute("pd_op.assign_out_")
def _(build: Build, x: Slot, output: Slot) -> Operand:
    """What Paddle's `assign(x, output)` saves. The reader gives `output` the copy from then on."""
    return build(assign_op, x)


@pir_op("pd_op.full_int_array", differentiable=False, api_order="value dtype place", ignores=PLACE)
def pir_full_int_array(*, value: WideInts, dtype: DType = dtypes.int64) -> Symbol:
    dtypes.require(dtype, dtypes.INDICES, "dtype")
    return filling.constant((len(value),), value, dtype)


@to_legacy(pir_full_int_array, legacy_assign_value)
def _(build: Build, op: Pir.full_int_array) -> Operand:
    return build(legacy_assign_value, shape=(len(op.value),), dtype=op.dtype, values=op.value)


def constant(array: object) -> Operand:
    """A NumPy array, or what NumPy makes one of, as a tensor of the program."""
    values = np.asarray(array)
    if values.dtype.kind in "OUS":
        raise TypeError(f"expected a tensor, or an array or list of numbers, but got {array!r}")
    dtype = dtypes.as_dtype(values.dtype)
    if dtype is dtypes.bfloat16:
        values = values.view(dtype.numpy).astype(np.float32)
    return emit(pir_assign_value, values.shape, dtype, values.reshape(-1).tolist())


@export("paddle")
def assign(x: TensorLike | Sequence[object], output: Operand | None = None) -> Operand:
    """A copy of a tensor, an array or a number. `output` means the copy from now on."""
    if isinstance(x, Operand):
        copy = emit(assign_op, x)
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


@export(method=True)
def detach(x: Operand) -> Operand:
    """The value of `x`, through which no gradient flows."""
    return emit(share_data_op, x)


@to_onnx(assign_op, ONNX_DTYPES)
@to_onnx(share_data_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.assign | Pir.share_data_) -> Wire:
    return op.x


@to_onnx(pir_full_int_array, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.full_int_array) -> Wire:
    return onnx.constant(op.value, op.dtype)


@to_onnx(pir_assign_value, ONNX_DTYPES)
@to_onnx(pir_assign_value_over, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.assign_value | Pir.assign_value_) -> Wire:
    return onnx.constant(filling.constant.compute(np, op.shape, op.values, op.dtype), op.dtype)
