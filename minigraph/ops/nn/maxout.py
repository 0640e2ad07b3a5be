"""maxout."""

import numpy as np

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import rectifiers as k
from minigraph.ops.manipulation.integers import FAR
from minigraph.ops.nn.layouts import TAKES_OPEN_CHANNELS
from minigraph.tracing import Symbol


@op("maxout", dtypes=FLOATS)
def maxout_op(x: Symbol, *, groups: int, axis: int = 1) -> Symbol:
    return k.maxout(x, groups, axis)


@maxout_op.grad("x")
def _(x: Symbol, out_grad: Symbol, groups: int, axis: int) -> Symbol:
    return k.maxout_grad(x, out_grad, groups, axis)


@export("nn.functional")
def maxout(x: Operand, groups: int, axis: int = 1, name: str | None = None) -> Operand:
    """The greatest of each run of `groups` channels. Of equals, the first gets the gradient."""
    return emit(maxout_op, x, groups, axis, name=name)


@to_onnx(maxout_op)
def _(onnx: OnnxBuilder, op: Pir.maxout) -> Wire:
    rivals = (onnx("Slice", op.x, [n], [FAR], [op.axis], [op.groups]) for n in range(op.groups))
    return onnx("Max", *rivals)


maxout_op.record(
    TAKES_OPEN_CHANNELS,
    Fault(
        "`maxout` may lose a nan, and gives no less than the least finite float32",
        "F.maxout(float32([[[[nan, 1, -inf, -inf]]]]), 2, 3)",
        paddle2="float32 1x1x1x2 [1, -3.4028235e+38]",
        paddle3="float32 1x1x1x2 [1, -3.4028235e+38]",
        minigraph="float32 1x1x1x2 [nan, -inf]",
        shows=(Symptom("differs", lambda op: not (np.finfo(np.float32).min <= op.X).all()),),
    ),
)
