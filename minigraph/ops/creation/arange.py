"""arange, which is also how Paddle exports `for i in range(n)` where n is a tensor."""

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Departure, Symptom
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import PLACE
from minigraph.ir.context import emit
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.creation import ranges
from minigraph.kernels.inference import same_dtype
from minigraph.ops.arguments import DTypeLike, ScalarLike
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.cast import cast_if_needed
from minigraph.ops.provenance import may_be_negative
from minigraph.tracing import Symbol, by_value


@legacy_op("range", differentiable=False, dtypes=ranges.DTYPES)
def legacy_range(Start: Symbol, End: Symbol, Step: Symbol) -> Symbol:
    same_dtype([Start, End, Step], ranges.DTYPES)
    return ranges.arange(by_value(Start), by_value(End), by_value(Step), Start.dtype)


@pir_op("pd_op.arange", differentiable=False, api_order="start end step dtype place", ignores=PLACE)
def pir_arange(
    start: Scalar, end: Scalar, step: Scalar, *, dtype: DType = dtypes.float64
) -> Symbol:
    return ranges.arange(start, end, step, dtype)


@to_pir(legacy_range, pir_arange)
def _(build: Build, op: Legacy.range) -> Operand:
    return build(pir_arange, op.Start, op.End, op.Step, op.Start.dtype)


@to_legacy(pir_arange)
def _(build: Build, op: Pir.arange) -> Operand:
    def as_tensor(bound: float | Operand) -> Operand:
        if not isinstance(bound, Operand):
            return build("fill_constant", shape=(1,), dtype=op.dtype, value=bound)
        return bound if bound.dtype is op.dtype else build("cast", bound, bound.dtype, op.dtype)

    return build(legacy_range, *map(as_tensor, (op.start, op.end, op.step)))


def _leads_away(op: CaseView) -> bool:
    return bool((op.End.item() - op.Start.item()) * op.Step.item() < 0)


_EMPTY_IF_INVERTED = Changed(
    (3, 0),
    "`arange` is empty if its step leads away from its end",
    "paddle.arange(3, 1)",
    before="ValueError",
    after="int64 []",
    shows=(Symptom("refuses", _leads_away, says="The step should be"),),
)
legacy_range.record(
    _EMPTY_IF_INVERTED,
    Departure(
        "`arange` multiplies its step, where Paddle's CPU kernel adds it up and drifts",
        "paddle.arange(0, 1000, 0.1, 'float32')[-1]",
        paddle2="float32 999.8029",
        paddle3="float32 999.8029",
        minigraph="float32 999.9",
    ),
)


@legacy_range.written_as(_EMPTY_IF_INVERTED)
def _(build: Build, op: Legacy.range) -> Operand | None:
    start, end, step = ((x.symbol.known or [None])[0] for x in (op.Start, op.End, op.Step))
    if step is not None and start is not None:
        if end is not None and (end - start) * step >= 0:
            return None
        if start <= 0 < step and not may_be_negative(op.End):
            return None
    in_pir = in_pir_terms(build)
    first, last, stride = (in_pir("pd_op.reshape", x, (1,)) for x in (op.Start, op.End, op.Step))
    ascends = build("greater_than", stride, in_pir("pd_op.full", (1,), 0, stride.dtype))
    leads_away = build("logical_xor", ascends, build("less_than", first, last))
    return build(legacy_range, op.Start, in_pir("pd_op.where", leads_away, first, last), op.Step)


@export("paddle")
def arange(
    start: ScalarLike = 0,
    end: ScalarLike | None = None,
    step: ScalarLike = 1,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Operand:
    """From `start` up to but without `end`, or from 0 to a lone bound. Any may be a tensor.

    Each is first converted to `dtype`, which by default is int64 if all are integers.
    """
    given = {"start": 0, "end": start} if end is None else {"start": start, "end": end}
    bounds = [kinds.accept(n, kinds.scalar, x) for n, x in (given | {"step": step}).items()]
    are_whole = all(
        not x.dtype.is_inexact if isinstance(x, Operand) else isinstance(x, int) for x in bounds
    )
    chosen = dtypes.int64 if dtype is None and are_whole else dtypes.or_default(dtype)
    bounds = [cast_if_needed(x, chosen) if isinstance(x, Operand) else x for x in bounds]
    return emit(pir_arange, *bounds, chosen, name=name)


@to_onnx(pir_arange, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.arange) -> Wire:
    onnx.require(op.dtype in dtypes.INDICES, "engines round a range of floats in their own ways")
    return onnx("Range", *(onnx.scalar(x, op.dtype) for x in (op.start, op.end, op.step)))
