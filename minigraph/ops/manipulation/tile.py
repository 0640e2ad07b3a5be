"""tile."""

from minigraph.ir.common.history import Changed
from minigraph.ir.common.kinds import IntArray, IntsOrTensors
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import rearranging
from minigraph.ops.manipulation.integers import LIST_BEFORE_TENSOR, OVERRIDDEN_IS_UNREAD
from minigraph.tracing import Ints, Symbol


@op("tile", repeat_times="RepeatTimes|repeat_times_tensor[]|repeat_times")
def tile_op(x: Symbol, repeat_times: IntArray = ()) -> Symbol:
    return rearranging.tile(x, repeat_times)


@tile_op.grad("x")
def _(x: Symbol, out_grad: Symbol, repeat_times: Ints) -> Symbol:
    return rearranging.tile_grad(x, out_grad, repeat_times)


@export("paddle", method=True)
def tile(x: Operand, repeat_times: IntsOrTensors, name: str | None = None) -> Operand:
    """Copies of `x` side by side, so many along each axis. The last count is the last axis's."""
    return emit(tile_op, x, repeat_times, name=name)


@to_onnx(tile_op, ONNX_DTYPES, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.tile) -> Wire:
    times = onnx.fixed(op.repeat_times, "repeats")
    added = list(range(len(times) - op.x.ndim))
    x = onnx("Unsqueeze", op.x, added) if added else op.x
    return onnx("Tile", x, [1] * (op.x.ndim - len(times)) + list(times))


tile_op.record(
    Changed(
        (3, 1),
        "`tile` takes a count of 0",
        "paddle.tile(float32([1, 2]), [0])",
        before="AssertionError",
        after="float32 []",
    ),
    LIST_BEFORE_TENSOR,
    OVERRIDDEN_IS_UNREAD,
)
