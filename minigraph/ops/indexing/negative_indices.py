"""Before Paddle 3.0, few ops count a negative index from the end, so a file does it for them."""

from collections.abc import Sequence

from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView
from minigraph.ir.common.operand import Operand
from minigraph.ops.creation.assign import pir_assign_value
from minigraph.ops.manipulation.arithmetic import Arithmetic, Integer
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.provenance import may_be_empty, may_be_negative


def has_a_negative_index(op: CaseView) -> bool:
    return bool(((op.Ids if "Ids" in op.arguments else op.Index) < 0).any())


def counted_from_the_front(build: Build, index: Operand, size: Integer) -> Operand:
    """`size` is that of the axis, or broadcasts against an index into several."""
    pir, dtype = in_pir_terms(build), index.dtype
    if isinstance(size, int):
        size = pir("pd_op.full", (), size, dtype)
    elif size.ndim and not index.ndim:
        size = pir("pd_op.reshape", size, ())
    if size.dtype is not dtype:
        size = pir("pd_op.cast", size, dtype)
    # Paddle 2 cannot broadcast to an empty tensor, so a list that may be one gets a spare row.
    if needs_a_row := may_be_empty(index) and min(index.shape[1:], default=1) > 0:
        index = pir("pd_op.concat", [index, pir("pd_op.full", (1, *index.shape[1:]), 0, dtype)])
    is_negative = pir("pd_op.less_than", index, pir("pd_op.full", (), 0, dtype))
    offset = pir("pd_op.multiply", pir("pd_op.cast", is_negative, dtype), size)
    positions = pir("pd_op.add", index, offset)
    return pir("pd_op.slice", positions, [0], [-1], axes=[0]) if needs_a_row else positions


def without_negatives(
    build: Build, index: Operand, x: Operand, axes: Sequence[int]
) -> Operand | None:
    """An index into these adjacent axes of `x`, or None if it cannot be negative."""
    if not axes or not may_be_negative(index):
        return None
    if len(axes) == 1:
        return counted_from_the_front(build, index, Arithmetic(build).size(x, axes[0] % x.ndim))
    pir, known = in_pir_terms(build), [x.shape[axis] for axis in axes]
    if OPEN in known:
        sizes = pir("pd_op.slice", pir("pd_op.shape", x), [axes[0]], [axes[-1] + 1], axes=[0])
    else:
        sizes = pir(pir_assign_value, [len(known)], index.dtype, known)
    return counted_from_the_front(build, index, sizes)
