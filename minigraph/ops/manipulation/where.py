"""where. As in Paddle, the op takes one shape, and it is the function that broadcasts."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import overload

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.errors import require_default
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
from minigraph.ops.creation.full import full, full_like_op
from minigraph.ops.indexing.masks import positions_of
from minigraph.ops.manipulation.expand import expand_op
from minigraph.ops.manipulation.shape import pir_shape64
from minigraph.ops.math.logic import logical_or_op
from minigraph.ops.math.promotion import is_number, promoted
from minigraph.tracing import Symbol


@op("where")
def where_op(condition: Predicate, x: Symbol, y: Symbol) -> Symbol:
    return selection.where(x, y, condition)


@where_op.grad("x", "y")
def _(condition: Symbol, out_grad: Symbol) -> tuple[Symbol, ...]:
    return selection.where_grad(out_grad, condition)


def in_one_shape(build: Callable[..., Operand], operands: Sequence[Operand]) -> list[Operand]:
    """Each broadcast against the others, by PIR ops. `build` is a rule's, or `emit`."""
    shape = reduce(shapes.broadcast, (each.type.shape for each in operands))
    if OPEN not in shape:
        return [each if each.shape == shape else build(expand_op, each, shape) for each in operands]
    blanks = [build(full_like_op, each, False, dtypes.bool_) for each in operands if each.ndim]
    sizes = build(pir_shape64, reduce(partial(build, logical_or_op), blanks))
    return [build(expand_op, each, sizes) for each in operands]


@overload
def where(condition: Operand, *, name: str | None = None) -> tuple[Operand, ...]: ...
@overload
def where(
    condition: Operand, x: TensorLike, y: TensorLike, name: str | None = None, *, out: None = None
) -> Operand: ...
@export("paddle", method=True)
def where(
    condition: Operand,
    x: TensorLike | None = None,
    y: TensorLike | None = None,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand | tuple[Operand, ...]:
    """x where `condition` holds, and y elsewhere. All three broadcast.

    Without x and y it is `nonzero(condition, as_tuple=True)`.
    """
    require_default("out", out, None)
    if x is None and y is None:
        return positions_of(condition)
    if x is None or y is None:
        raise ValueError("give both x and y, or neither")
    if isinstance(x, int | float) and is_number(y):
        x = full([], x, "int64" if isinstance(x, int) else None)
    operands = [require_tensor(condition, "condition"), *promoted(x, y)]
    return emit(where_op, *in_one_shape(emit, operands), name=name)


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
