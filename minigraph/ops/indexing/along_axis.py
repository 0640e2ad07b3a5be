"""take_along_axis, put_along_axis and index_sample, which have an index for each element."""

from collections.abc import Sequence

import numpy as np

from minigraph.core import shapes
from minigraph.core.errors import require_default
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.indexing import along_axis
from minigraph.ops.arguments import TensorLike, require_tensor
from minigraph.ops.creation.assign import constant
from minigraph.ops.indexing.onnx_scatter import Scatter
from minigraph.ops.manipulation.arithmetic import Integer
from minigraph.ops.manipulation.expand import expand
from minigraph.ops.manipulation.shape import shape
from minigraph.ops.math.binary import maximum
from minigraph.ops.math.cast import cast_if_needed
from minigraph.tracing import Symbol

_RESULT = LegacyForm(outputs="Result")


@op("take_along_axis", legacy=_RESULT, arr="Input", indices="Index", axis="Axis")
def take_op(arr: Symbol, indices: Symbol, *, axis: int) -> Symbol:
    return along_axis.take(arr, indices, axis)


@take_op.grad("arr")
def _(arr: Symbol, indices: Symbol, out_grad: Symbol, axis: int) -> Symbol:
    return along_axis.take_grad(arr, indices, out_grad, axis)


@op(
    "put_along_axis",
    legacy=_RESULT,
    dtypes=along_axis.put.dtypes,
    arr="Input",
    indices="Index",
    values="Value",
    axis="Axis",
    reduce="Reduce",
    include_self="Include_self",
)
def put_op(
    arr: Symbol,
    indices: Symbol,
    values: Symbol,
    *,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
) -> Symbol:
    return along_axis.put(arr, indices, values, axis, reduce, include_self)


@put_op.grad("arr", "values")
def _(
    arr: Symbol,
    indices: Symbol,
    values: Symbol,
    out_grad: Symbol,
    axis: int,
    reduce: str,
    include_self: bool,
) -> tuple[Symbol, ...]:
    return along_axis.put_grad(arr, indices, values, out_grad, axis, reduce, include_self)


@op("index_sample")
def index_sample_op(x: Symbol, index: Symbol) -> Symbol:
    return along_axis.sample(x, index)


@index_sample_op.grad("x")
def _(x: Symbol, index: Symbol, out_grad: Symbol) -> Symbol:
    return along_axis.take_grad(x, index, out_grad, 1)


def _axis_of_both(arr: Operand, indices: Operand, axis: int) -> int:
    if require_tensor(arr, "arr").ndim != require_tensor(indices, "indices").ndim:
        raise ValueError(
            f"arr and indices must have one rank, but are {arr.type} and {indices.type}"
        )
    return shapes.normalize_axis(kinds.accept("axis", kinds.integer, axis), arr.ndim)


def _size(x: Operand, axis: int) -> Integer:
    return shape(x)[axis] if x.shape[axis] == OPEN else x.shape[axis]


def _grown(x: Operand, other: Operand, axis: int) -> Operand:
    """`x` broadcast against `other` on every axis but one."""

    def size(at: int) -> Integer:
        if at == axis or x.shape[at] not in (1, OPEN) or other.shape[at] == 1:
            return -1
        if x.shape[at] == 1 or other.shape[at] != OPEN:
            return _size(other, at)
        return maximum(shape(x)[at], shape(other)[at])

    sizes = list(map(size, range(x.ndim)))
    is_whole = all(isinstance(size, int) and size == -1 for size in sizes)
    return x if is_whole else expand(x, sizes)


def _require_broadcastable(arr: Operand, indices: Operand, axis: int) -> None:
    shapes.broadcast(*((*x.shape[:axis], 1, *x.shape[axis + 1 :]) for x in (arr, indices)))


@export("paddle", method=True)
def take_along_axis(
    arr: Operand, indices: Operand, axis: int, broadcast: bool = True, *, out: None = None
) -> Operand:
    """For each index, the element at its own position, but with the index in place along `axis`.

    On the other axes the two broadcast. Without `broadcast`, `indices` may be smaller.
    """
    require_default("out", out, None)
    axis = _axis_of_both(arr, indices, axis)
    if broadcast:
        _require_broadcastable(arr, indices, axis)
        arr, indices = _grown(arr, indices, axis), _grown(indices, arr, axis)
    return emit(take_op, arr, indices, axis)


@export("paddle", method=True)
def put_along_axis(
    arr: Operand,
    indices: Operand,
    values: TensorLike | Sequence[object],
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Operand:
    """`arr`, with `values` in the places that `take_along_axis` reads.

    A place's values, and with `include_self` what was there, are reduced by "add", "mul", "mean",
    "amax" or "amin". "assign" keeps the last.
    """
    axis = _axis_of_both(arr, indices, axis)
    if broadcast:
        _require_broadcastable(arr, indices, axis)
        indices = _grown(indices, arr, axis)
    is_given = isinstance(values, Operand)
    if not isinstance(values, Operand):
        values = cast_if_needed(constant(np.asarray(values)), arr.dtype)
    if (broadcast or not is_given) and (OPEN in indices.shape or values.shape != indices.shape):
        values = expand(values, [_size(indices, at) for at in range(indices.ndim)])
    return emit(put_op, arr, indices, values, axis, reduce, include_self)


@export("paddle", method=True)
def index_sample(x: Operand, index: Operand) -> Operand:
    """From each row of the matrix `x`, the elements that the same row of `index` names."""
    return emit(index_sample_op, x, index)


@to_onnx(take_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.take_along_axis) -> Wire:
    return onnx("GatherElements", op.arr, op.indices, axis=op.axis)


@to_onnx(index_sample_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.index_sample) -> Wire:
    return onnx("GatherElements", op.x, op.index, axis=1)


@to_onnx(put_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.put_along_axis) -> Wire:
    values = onnx("Slice", op.values, [0] * op.arr.ndim, onnx("Shape", op.indices))
    scatter = Scatter(onnx, op.arr.dtype, op.indices, op.axis)
    return scatter(op.arr, values, op.reduce, op.include_self)
