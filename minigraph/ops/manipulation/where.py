"""where. As in Paddle, the op takes one shape, and it is the function that broadcasts."""

from functools import reduce

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import require_default, unsupported
from minigraph.core.types import OPEN
from minigraph.ir.common.history import Changed, Symptom
from minigraph.ir.common.kinds import Predicate
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.onnx_rules import same_in_onnx
from minigraph.kernels.manipulation import selection
from minigraph.ops.arguments import TensorLike, require_tensor
from minigraph.ops.creation.full import full, full_like
from minigraph.ops.manipulation.expand import expand
from minigraph.ops.manipulation.shape import shape
from minigraph.ops.math.logic import logical_or
from minigraph.ops.math.promotion import is_number, promoted
from minigraph.tracing import Symbol


@op("where")
def where_op(condition: Predicate, x: Symbol, y: Symbol) -> Symbol:
    return selection.where(x, y, condition)


@where_op.grad("x", "y")
def _(condition: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
    return selection.where_grad(out_grad, condition)


@export("paddle", method=True)
def where(
    condition: Operand,
    x: TensorLike | None = None,
    y: TensorLike | None = None,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """x where `condition` holds, and y elsewhere. All three broadcast."""
    require_default("out", out, None)
    if x is None or y is None:
        raise unsupported("where without x and y", "give both")
    if isinstance(x, int | float) and is_number(y):
        x = full([], x, "int64" if isinstance(x, int) else None)
    operands = [require_tensor(condition, "condition"), *promoted(x, y)]
    if OPEN in condition.shape or any(operand.shape != condition.shape for operand in operands):
        whole = reduce(logical_or, (full_like(operand, False, "bool") for operand in operands))
        sizes = shape(whole) if OPEN in whole.shape else whole.shape
        operands = [expand(operand, sizes) for operand in operands]
    return emit(where_op, *operands, name=name)


same_in_onnx(where_op, "Where", (dtypes.bool_,))
where_op.record(
    Changed(
        (3, 2),
        "`where` takes a number in the other operand's dtype",
        "paddle.where(bool_([1, 0]), float32([1, 2]), 0)",
        before="ValueError",
        after="float32 [1, 0]",
    ),
    Changed(
        (3, 1),
        "`where` gives what it did not choose a gradient of 0, even of an inf or a nan",
        "grad(paddle.where(bool_([0]), float32([1]), float32([2])), [inf])",
        before="float32 [nan]; float32 [inf]",
        after="float32 [0]; float32 [inf]",
        shows=(
            Symptom(
                "differs", lambda op: not np.isfinite(op.cotangents["Out"]).all(), kind="gradient"
            ),
        ),
    ),
)
