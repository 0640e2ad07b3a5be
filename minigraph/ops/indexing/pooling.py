"""send_u_recv and segment_pool, with which graph networks pool rows."""

from typing import Annotated

from minigraph.core import dtypes
from minigraph.ir.common.history import CaseView, Departure, Fault, Symptom
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.indexing import pooling
from minigraph.ops.indexing.onnx_scatter import scatter_rows
from minigraph.ops.manipulation.integers import OPEN_FOR_ONE
from minigraph.tracing import Symbol

_REDUCTIONS = {"SUM": "add", "MEAN": "mean", "MAX": "amax", "MIN": "amin"}


@op(
    "send_u_recv",
    "out dst_count",
    legacy=LegacyForm("graph_send_recv", "Out Dst_count"),
    dtypes=pooling.send.dtypes,
    api_order="x src_index dst_index reduce_op out_size",
    src_index="Src_index",
    dst_index="Dst_index",
    out_size=Spelled("Out_size|out_size", (0,)),
)
def send_u_recv_op(
    x: Symbol,
    src_index: Symbol,
    dst_index: Symbol,
    out_size: Annotated[IntArray, Wide()] = (0,),
    *,
    reduce_op: str = "SUM",
) -> tuple[Symbol, ...]:
    return pooling.send(x, src_index, dst_index, out_size, reduce_op)


@send_u_recv_op.grad("x")
def _(x: Symbol, src_index: Symbol, dst_index: Symbol, out_grad: Symbol, reduce_op: str) -> Symbol:
    return pooling.send_grad(x, src_index, dst_index, out_grad, reduce_op)


@export("geometric")
def send_u_recv(
    x: Operand,
    src_index: Operand,
    dst_index: Operand,
    reduce_op: str = "sum",
    out_size: int | Operand | None = None,
    name: str | None = None,
) -> Operand:
    """Each edge sends its source's row of `x`, and each node pools what it receives.

    There are `out_size` nodes if that is positive, and otherwise as many as `x` has rows.
    """
    if reduce_op not in ("sum", "mean", "max", "min"):
        raise ValueError(f"reduce_op must be sum, mean, max or min, but is {reduce_op!r}")
    count = 0 if out_size is None else out_size
    return emit(send_u_recv_op, x, src_index, dst_index, count, reduce_op.upper(), name=name)[0]


@op("segment_pool", "out summed_ids", dtypes=pooling.segments.dtypes)
def segment_pool_op(x: Symbol, segment_ids: Symbol, *, pooltype: str = "SUM") -> tuple[Symbol, ...]:
    return pooling.segments(x, segment_ids, pooltype)


@segment_pool_op.grad("x")
def _(x: Symbol, segment_ids: Symbol, out_grad: Symbol, pooltype: str) -> Symbol:
    return pooling.segments_grad(x, segment_ids, out_grad, pooltype)


@export("geometric")
def segment_sum(data: Operand, segment_ids: Operand, name: str | None = None) -> Operand:
    """For each id up to the last, the sum of the rows that have it. The ids must ascend."""
    return emit(segment_pool_op, data, segment_ids, "SUM", name=name)[0]


@export("geometric")
def segment_mean(data: Operand, segment_ids: Operand, name: str | None = None) -> Operand:
    """As `segment_sum`, with the mean. A segment without rows gives 0."""
    return emit(segment_pool_op, data, segment_ids, "MEAN", name=name)[0]


@export("geometric")
def segment_max(data: Operand, segment_ids: Operand, name: str | None = None) -> Operand:
    """As `segment_sum`, with the maximum. A segment without rows gives 0."""
    return emit(segment_pool_op, data, segment_ids, "MAX", name=name)[0]


@export("geometric")
def segment_min(data: Operand, segment_ids: Operand, name: str | None = None) -> Operand:
    """As `segment_sum`, with the minimum. A segment without rows gives 0."""
    return emit(segment_pool_op, data, segment_ids, "MIN", name=name)[0]


def _pooled(
    onnx: OnnxBuilder, x: Operand, rows: Wire, targets: Wire, count: Wire, how: str
) -> tuple[Wire, None]:
    sizes = onnx("Concat", count, onnx("Shape", x, start=1), axis=0)
    zeros = onnx("Expand", 0, sizes)
    return scatter_rows(onnx, x.dtype, zeros, [targets], rows, _REDUCTIONS[how], False), None


@to_onnx(send_u_recv_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.send_u_recv) -> tuple[Wire, None]:
    sources, targets = (onnx("Reshape", index, [-1]) for index in (op.src_index, op.dst_index))
    size = onnx.ints(op.out_size)
    count = onnx("Where", onnx("Greater", size, [0]), size, onnx("Shape", op.x, end=1))
    return _pooled(onnx, op.x, onnx("Gather", op.x, sources), targets, count, op.reduce_op)


@to_onnx(segment_pool_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.segment_pool) -> tuple[Wire, None]:
    ids = onnx("Reshape", onnx.cast(op.segment_ids, dtypes.int64), [-1])
    count = onnx("Add", onnx("Gather", ids, [-1]), [1])
    return _pooled(onnx, op.x, op.x, ids, count, op.pooltype)


def _has_a_nan_to_compare(op: CaseView) -> bool:
    is_extreme = bool({"MAX", "MIN", "amax", "amin"} & set(map(str, op.arguments.values())))
    return is_extreme and any((x != x).any() for x in op.arrays)


NAN_ALWAYS_WINS = Departure(
    "A nan makes the extreme of a pooled row or a scattered element nan, wherever it comes",
    "paddle.geometric.segment_max(float32([1, nan, nan, 1]), int64([0, 0, 1, 1]))",
    paddle2="float32 [nan, 1]",
    paddle3="float32 [nan, 1]",
    minigraph="float32 [nan, nan]",
    shows=(Symptom("differs", _has_a_nan_to_compare),),
)
send_u_recv_op.record(
    OPEN_FOR_ONE,
    NAN_ALWAYS_WINS,
    Departure(
        "`graph_send_recv` counts each node's messages for any reduction, and not only for a mean",
        "legacy_op('graph_send_recv', 'Out Dst_count', X=float32([1, 2]), Src_index=int64([0]), "
        "Dst_index=int64([1]))[1]",
        paddle2="None",
        paddle3="None",
        minigraph="int32 [0, 1]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.reduce_op != "MEAN" or not (op.Src_index.size and op.X.size),
                results="Dst_count",
            ),
        ),
    ),
)
segment_pool_op.record(
    NAN_ALWAYS_WINS,
    Departure(
        "`segment_pool` gives the segments' lengths, which Paddle does only for a mean on a GPU",
        "legacy_op('segment_pool', 'Out SummedIds', X=float32([5]), SegmentIds=int64([1]))[1]",
        paddle2="None",
        paddle3="None",
        minigraph="float32 2x1 [0, 1]",
        shows=(Symptom("differs", results="SummedIds"),),
    ),
    Fault(
        "`segment_pool` of no rows has no result",
        "paddle.geometric.segment_sum(float32([]), int64([]))",
        paddle2="None",
        paddle3="crash",
        minigraph="float32 []",
        shows=(Symptom("differs crashes", lambda op: not op.X.size),),
    ),
)
