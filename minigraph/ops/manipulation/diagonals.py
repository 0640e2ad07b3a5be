"""diagonal, and diag, which also makes a matrix of a vector."""

from minigraph.core import dtypes, shapes
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import diagonals, layout
from minigraph.ops.arguments import require_tensor
from minigraph.ops.manipulation.integers import FAR
from minigraph.ops.manipulation.views import flatten
from minigraph.tracing import Symbol


@op("diagonal", x="Input")
def diagonal_op(x: Symbol, *, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Symbol:
    return diagonals.diagonal(x, offset, axis1, axis2)


@diagonal_op.grad("x")
def _(x: Symbol, out_grad: Symbol, offset: int, axis1: int, axis2: int) -> Symbol:
    return diagonals.diagonal_grad(x, out_grad, offset, axis1, axis2)


@export("paddle", method=True)
def diagonal(
    x: Operand, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None
) -> Operand:
    """A diagonal of the matrices along two axes, as the last axis of the result."""
    return emit(diagonal_op, x, offset, axis1, axis2, name=name)


@op("diag", legacy="diag_v2")
def diag_op(x: Symbol, *, offset: int = 0, padding_value: float = 0.0) -> Symbol:
    if x.ndim == 2:
        return diagonals.diagonal(x, offset, 0, 1)
    return diagonals.matrix_around(x, offset, padding_value)


@diag_op.grad("x")
def _(x: Symbol, out_grad: Symbol, offset: int) -> Symbol:
    if x.ndim == 2:
        return diagonals.diagonal_grad(x, out_grad, offset, 0, 1)
    return layout.restore_shape(x, diagonals.diagonal(out_grad, offset, 0, 1))


@export("paddle", method=True)
def diag(x: Operand, offset: int = 0, padding_value: float = 0, name: str | None = None) -> Operand:
    """A diagonal of a matrix; or a square matrix with a vector there, and the padding elsewhere."""
    return emit(diag_op, x, offset, padding_value, name=name)


@export("paddle", method=True)
def diagflat(x: Operand, offset: int = 0, name: str | None = None) -> Operand:
    """A square matrix with all the elements of `x` on a diagonal."""
    return diag(x if require_tensor(x).ndim <= 1 else flatten(x), offset, name=name)


def _diagonal_in_onnx(onnx: OnnxBuilder, x: Operand, offset: int, *axes: int) -> Wire:
    """Cropped to a square that starts with it, it is every (size + 1)th element."""
    pair = [shapes.normalize_axis(axis, x.ndim) for axis in axes]
    others = [axis for axis in range(x.ndim) if axis not in pair]
    matrices = onnx("Transpose", x, perm=others + pair)
    corner = onnx("Slice", matrices, [max(-offset, 0), max(offset, 0)], [FAR, FAR], [-2, -1])
    rows, columns = (onnx("Gather", onnx("Shape", corner), [axis]) for axis in (-2, -1))
    count = onnx("Mul", rows, columns)
    sizes = onnx("Concat", onnx("Shape", corner, end=-2), count, axis=0)
    end = onnx("Mul", onnx("Min", rows, columns), columns)
    flat = onnx("Reshape", corner, sizes, allowzero=1)
    return onnx("Slice", flat, [0], end, [-1], onnx("Add", columns, [1]))


@to_onnx(diagonal_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.diagonal) -> Wire:
    return _diagonal_in_onnx(onnx, op.x, op.offset, op.axis1, op.axis2)


@to_onnx(diag_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.diag) -> Wire:
    if op.x.ndim == 2:
        return _diagonal_in_onnx(onnx, op.x, op.offset, 0, 1)
    vector = onnx("Reshape", op.x, [-1])
    # As a row, the vector starts in the diagonal's first column.
    row = onnx("Pad", vector, [max(op.offset, 0), max(-op.offset, 0)])
    blank = onnx("ConstantOfShape", onnx("Tile", onnx("Shape", row), [2]))
    is_on_it = onnx.cast(onnx("EyeLike", blank, k=op.offset), dtypes.bool_)
    return onnx("Where", is_on_it, row, onnx.scalar(op.padding_value, op.x.dtype))
