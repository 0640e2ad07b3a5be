"""gather_nd and scatter_nd_add, whose index lists points on the leading axes."""

from minigraph.core import dtypes
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.indexing import points
from minigraph.ops.arguments import IntsLike, require_tensor
from minigraph.ops.creation.full import zeros
from minigraph.ops.indexing.negative_indices import has_a_negative_index, without_negatives
from minigraph.ops.indexing.onnx_scatter import columns_of, scatter_rows
from minigraph.tracing import Symbol


@op("gather_nd")
def gather_nd_op(x: Symbol, index: Symbol) -> Symbol:
    return points.gather_nd(x, index)


@gather_nd_op.grad("x")
def _(x: Symbol, index: Symbol, out_grad: Symbol) -> Symbol:
    return points.gather_nd_grad(x, index, out_grad)


@export("paddle", method=True)
def gather_nd(x: Operand, index: Operand, name: str | None = None) -> Operand:
    """The part of `x` at each point. The last axis of `index` holds a point's positions."""
    return emit(gather_nd_op, x, index, name=name)


@to_onnx(gather_nd_op, ONNX_DTYPES, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.gather_nd) -> Wire:
    return onnx("GatherND", op.x, onnx.cast(op.index, dtypes.int64))


_GATHERS_FROM_THE_END = Changed(
    (3, 0),
    "`gather_nd` counts a negative position from the end",
    "paddle.gather_nd(float32([1, 2, 3]), int64([[-1]]))",
    before="ValueError",
    after="float32 [3]",
    shows=(Symptom("refuses", has_a_negative_index, says="must be greater than 0|index_value"),),
)
gather_nd_op.record(_GATHERS_FROM_THE_END)


@gather_nd_op.legacy.written_as(_GATHERS_FROM_THE_END)
def _(build: Build, op: Legacy.gather_nd) -> Operand | None:
    index = without_negatives(build, op.Index, op.X, range(op.Index.shape[-1]))
    return None if index is None else build(gather_nd_op.legacy, op.X, index)


@op("scatter_nd_add")
def scatter_nd_add_op(x: Symbol, index: Symbol, updates: Symbol) -> Symbol:
    return points.scatter_nd_add(x, index, updates)


@scatter_nd_add_op.grad("x", "updates")
def _(index: Symbol, updates: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
    return out_grad, points.updates_grad(updates, index, out_grad)


@export("paddle", method=True)
def scatter_nd_add(
    x: Operand, index: Operand, updates: Operand, name: str | None = None
) -> Operand:
    """`x`, with each of `updates` added at its point, as `gather_nd` names them."""
    return emit(scatter_nd_add_op, x, index, updates, name=name)


@export("paddle", method=True)
def scatter_nd(
    index: Operand, updates: Operand, shape: IntsLike, name: str | None = None
) -> Operand:
    """`scatter_nd_add` to zeros of that shape."""
    dtype = require_tensor(updates, "updates").dtype
    return scatter_nd_add(zeros(shape, dtype), index, updates, name)


@to_onnx(scatter_nd_add_op, ONNX_DTYPES, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.scatter_nd_add) -> Wire:
    onnx.require(depth := op.index.shape[-1], "its points have no positions")
    subscripts = columns_of(onnx, op.index, depth)
    return scatter_rows(onnx, op.x.dtype, op.x, subscripts, op.updates, "add")


_ADDS_FROM_THE_END = Changed(
    (3, 0),
    "`scatter_nd_add` counts a negative position from the end",
    "paddle.scatter_nd_add(float32([1, 2]), int64([[-1]]), float32([5]))",
    before="IndexError",
    after="float32 [1, 7]",
    shows=(Symptom("refuses", has_a_negative_index, says="index is out of bounds"),),
)
scatter_nd_add_op.record(_ADDS_FROM_THE_END)


@scatter_nd_add_op.legacy.written_as(_ADDS_FROM_THE_END)
def _(build: Build, op: Legacy.scatter_nd_add) -> Operand | None:
    index = without_negatives(build, op.Index, op.X, range(op.Index.shape[-1]))
    return None if index is None else build(scatter_nd_add_op.legacy, op.X, index, op.Updates)
