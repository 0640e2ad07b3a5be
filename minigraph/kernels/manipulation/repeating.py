"""Repeating each slice along an axis in its place."""

import math

from minigraph.core import dtypes, shapes
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.indices import scatter_add
from minigraph.kernels.inference import like_first
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel


def _around(shape: Shape, axis: int) -> tuple[Shape, int, Shape]:
    if not shape:
        raise ValueError("a 0-D tensor has no axis to be repeated along")
    axis = shapes.normalize_axis(axis, len(shape))
    return shape[:axis], shape[axis], shape[axis + 1 :]


def _settled(total: int, promised: int) -> int:
    if promised < OPEN or not shapes.compatible((total,), (promised,)):
        raise ValueError(f"output_size is {promised}, but the repeats make {total}")
    return max(total, promised)


def _evenly(shape: Shape, times: int, axis: int, promised: int) -> Shape:
    if times < 1:
        raise ValueError(f"repeats must be positive, but is {times}")
    before, size, after = _around(shape, axis)
    return (*before, _settled(shapes.size((size, times)), promised), *after)


@kernel(lambda x, *how: TensorType(x.dtype, _evenly(x.shape, *how)))
def repeat(xp: Backend, x: Array, times: int, axis: int, promised: int) -> Array:
    """`promised` is the size that the axis must come to, or -1."""
    before, size, after = _around(x.shape, axis)
    copies = xp.broadcast_to(x.reshape((*before, size, 1, *after)), (*before, size, times, *after))
    return copies.reshape(_evenly(x.shape, times, axis, promised))


@kernel(like_first(dtypes.INEXACT))
def repeat_grad(xp: Backend, x: Shaped, out_grad: Array, times: int, axis: int) -> Array:
    before, size, after = _around(x.shape, axis)
    copies = canonical(xp, out_grad).reshape((*before, size, times, *after))
    return narrow(xp.sum(copies, axis=len(before) + 1), x)


def _require_a_count_each(counts: Shaped, size: int) -> None:
    if not shapes.compatible(counts.shape, (size,)):
        raise ValueError(f"repeats must have the shape [{size}], but has {list(counts.shape)}")


def _infer_each(x: Symbol, counts: Symbol, axis: int, promised: int) -> TensorType:
    dtypes.require(counts.dtype, dtypes.INDICES, "repeats")
    before, size, after = _around(x.shape, axis)
    _require_a_count_each(counts, size)
    return TensorType(x.dtype, (*before, _settled(OPEN, promised), *after))


def _sources(xp: Backend, counts: Array, total: int) -> Array:
    """For each position of the result, the one that it repeats."""
    ends = xp.cumsum(counts, dtype="int64")
    return xp.searchsorted(ends, xp.arange(total, dtype="int64"), side="right")


@kernel(_infer_each)
def repeat_each(xp: Backend, x: Array, counts: Array, axis: int, promised: int) -> Array:
    _require_a_count_each(counts, x.shape[axis])
    if xp.any(counts < 0).item():
        raise ValueError(f"repeats cannot be negative, but one is {xp.min(counts).item()}")
    total = _settled(xp.sum(counts, dtype="int64").item(), promised)
    return xp.take(x, _sources(xp, counts, total), axis)


@kernel(like_first(dtypes.INEXACT))
def repeat_each_grad(xp: Backend, x: Shaped, counts: Array, out_grad: Array, axis: int) -> Array:
    copies = xp.moveaxis(widen(out_grad), axis, 0)
    total, *others = copies.shape
    rows = copies.reshape((total, math.prod(others)))
    sums = scatter_add(xp, rows, _sources(xp, counts, total), counts.size)
    return narrow(xp.moveaxis(sums.reshape((counts.size, *others)), 0, axis), x)
