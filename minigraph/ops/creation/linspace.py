"""linspace."""

from minigraph.core import dtypes
from minigraph.core.dtypes import DType, float64, int32
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed, Checkpoint, NewAttr, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import PLACE
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.creation import ranges
from minigraph.ops.arguments import DTypeLike, ScalarLike
from minigraph.ops.creation.full import full
from minigraph.ops.manipulation.integers import OPEN_FOR_ONE, integer
from minigraph.ops.math.cast import legacy_cast
from minigraph.tracing import Symbol, by_value


@op(
    "linspace",
    differentiable=False,
    dtypes=ranges.LINSPACE_DTYPES,
    api_order="start stop number dtype place",
    ignores=PLACE,
    number="Num",
)
def linspace_op(start: Symbol, stop: Symbol, number: Symbol, *, dtype: DType) -> Symbol:
    for name, bound in (("start", start), ("stop", stop)):
        dtypes.require(bound.dtype, ranges.LINSPACE_DTYPES, name)
    return ranges.linspace(by_value(start), by_value(stop), integer("num", number), dtype)


@export("paddle")
def linspace(
    start: ScalarLike,
    stop: ScalarLike,
    num: int | Operand,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Operand:
    """`num` evenly spaced numbers from `start` to `stop`, which are first converted to `dtype`."""
    chosen = dtypes.or_default(dtype)

    def as_tensor(what: str, arg: object, dtype: DType) -> Operand:
        given = kinds.accept(what, kinds.scalar, arg)
        return given if isinstance(given, Operand) else full([1], given, dtype)

    bounds = as_tensor("start", start, chosen), as_tensor("stop", stop, chosen)
    count = as_tensor("num", integer("num", num), int32)
    return emit(linspace_op, *bounds, count, chosen, name=name)


@to_onnx(linspace_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.linspace) -> Wire:
    onnx.require(op.dtype in ONNX_NUMBERS, f"its result is {op.dtype}")
    first, last = (onnx.cast(onnx.scalar(x, op.dtype), float64) for x in (op.start, op.stop))
    zero, one, two = (onnx.constant(number, float64) for number in range(3))
    count = onnx.scalar(op.number, float64)
    positions, steps = onnx("Range", zero, count, one), onnx("Sub", count, one)
    step = onnx("Div", onnx("Sub", last, first), onnx("Max", steps, one))
    forwards = onnx("Add", first, onnx("Mul", step, positions))
    backwards = onnx("Sub", last, onnx("Mul", step, onnx("Sub", steps, positions)))
    half = onnx("Max", onnx("Floor", onnx("Div", count, two)), one)
    return onnx.cast(onnx("Where", onnx("Less", positions, half), forwards, backwards), op.dtype)


_INT64_COUNT = Changed(
    (3, 0),
    "The `num` of `linspace` may be an int64 tensor",
    "paddle.linspace(0, 1, int64([3]))",
    before="TypeError",
    after="float32 [0, 0.5, 1]",
    shows=(Symptom("refuses", lambda op: op.Num.dtype.name == "int64"),),
)
linspace_op.record(
    Checkpoint("the dtype may be chosen", NewAttr("dtype", dtypes.float32)),
    _INT64_COUNT,
    OPEN_FOR_ONE,
    Changed(
        (3, 0),
        "`linspace` takes a `num` of 0",
        "paddle.linspace(0, 1, 0)",
        before="ValueError",
        after="float32 []",
    ),
)


@linspace_op.legacy.written_as(_INT64_COUNT)
def _(build: Build, op: Legacy.linspace) -> Operand | None:
    if op.Num.dtype is int32:
        return None
    count = build(legacy_cast, op.Num, op.Num.dtype, int32)
    return build(linspace_op.legacy, op.Start, op.Stop, count, op.dtype)
