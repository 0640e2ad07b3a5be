"""A PIR file's matmul of two dtypes, as a layer with float32 weights has for a float16 input."""

from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Departure
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Pir
from minigraph.ops.math.cast import pir_cast
from minigraph.ops.math.matmul import matmul_op

_IN_THE_SECOND_DTYPE = Departure(
    "`matmul` promotes two dtypes, where Paddle computes in the second",
    "paddle.matmul(float64([[2]]), float32([[3]]))",
    paddle2="ValueError",
    paddle3="float32 1x1 [6]",
    minigraph="float64 1x1 [6]",
)
matmul_op.record(_IN_THE_SECOND_DTYPE)


@matmul_op.read_as(_IN_THE_SECOND_DTYPE)
def _(build: Build, op: Pir.matmul) -> Operand | None:
    if op.x.dtype is op.y.dtype:
        return None
    return build(matmul_op, **vars(op) | {"x": build(pir_cast, op.x, op.y.dtype)})
