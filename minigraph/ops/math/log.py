"""log."""

from minigraph.core.errors import require_default
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.exports import export
from minigraph.ir.onnx_rules import same_in_onnx
from minigraph.kernels.math import pointwise as k
from minigraph.ops.math.pointwise import as_float, pointwise_op

log_op = pointwise_op("log", k.log, k.log_grad, "x")
same_in_onnx(log_op, "Log")


@export("paddle", method=True)
def log(x: Operand, name: str | None = None, *, out: None = None) -> Operand:
    """The natural logarithm: -inf at 0, and nan for a negative real. Integers give float32."""
    require_default("out", out, None)
    return emit(log_op, as_float(x), name=name)
