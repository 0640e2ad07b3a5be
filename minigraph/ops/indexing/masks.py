"""nonzero and masked_select, whose results are as long as a mask has elements that hold."""

from typing import Literal, overload

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common.history import Changed
from minigraph.ir.common.kinds import Predicate
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.indexing import masks
from minigraph.ops.manipulation.slice import slice_op
from minigraph.tracing import Symbol


@op("nonzero", legacy="where_index", differentiable=False)
def nonzero_op(condition: Symbol) -> Symbol:
    return masks.nonzero(condition)


def positions_of(x: Operand) -> tuple[Operand, ...]:
    """For each axis, the positions on it of the elements that are not 0."""
    points = emit(nonzero_op, x)
    return tuple(
        emit(slice_op, points, [axis], [axis + 1], axes=[1], decrease_axis=[1])
        for axis in range(x.ndim)
    )


@overload
def nonzero(x: Operand, as_tuple: Literal[False] = False, *, out: None = None) -> Operand: ...
@overload
def nonzero(x: Operand, as_tuple: Literal[True], *, out: None = None) -> tuple[Operand, ...]: ...
@export("paddle", method=True)
def nonzero(
    x: Operand, as_tuple: bool = False, *, out: None = None
) -> Operand | tuple[Operand, ...]:
    """A row of positions for each element that is not 0, in order; or `as_tuple`, the columns."""
    require_default("out", out, None)
    return positions_of(x) if as_tuple else emit(nonzero_op, x)


@to_onnx(nonzero_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.nonzero) -> Wire:
    return onnx("Transpose", onnx("NonZero", onnx.cast(op.condition, dtypes.bool_)))


nonzero_op.record(
    Changed(
        (3, 1),
        "`nonzero` with `as_tuple` gives 1-D tensors",
        "paddle.nonzero(float32([0, 5, 1]), as_tuple=True)",
        before="int64 2x1 [1, 2]",
        after="int64 [1, 2]",
    )
)


@op("masked_select", legacy=LegacyForm(outputs="Y"))
def masked_select_op(x: Symbol, mask: Predicate) -> Symbol:
    return masks.masked_select(x, mask)


@masked_select_op.grad("x")
def _(x: Symbol, mask: Symbol, out_grad: Symbol) -> Symbol:
    return masks.masked_select_grad(x, mask, out_grad)


@export("paddle", method=True)
def masked_select(
    x: Operand, mask: Operand, name: str | None = None, *, out: None = None
) -> Operand:
    """The elements of `x` where `mask` holds, in order. The two broadcast."""
    require_default("out", out, None)
    return emit(masked_select_op, x, mask, name=name)


@to_onnx(masked_select_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.masked_select) -> Wire:
    pairs = (op.x, op.mask), (op.mask, op.x)
    whole = (onnx("Expand", each, onnx("Shape", other)) for each, other in pairs)
    return onnx("Compress", *(onnx("Reshape", each, [-1]) for each in whole), axis=0)
