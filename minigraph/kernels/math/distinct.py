"""The distinct elements of a tensor, or its distinct slices along an axis."""

import math

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS, INDICES, DType, require
from minigraph.core.types import OPEN, TensorType
from minigraph.kernels.precision import widen
from minigraph.tracing import Array, Backend, Ints, Symbol, kernel


def _ranks(xp: Backend, columns: Array) -> Array:
    """For each element, how many distinct ones in its column are less. No two nans are alike."""
    order = xp.argsort(columns, 0, kind="stable")
    ascending = xp.take_along_axis(columns, order, 0)
    rises, ranks = xp.zeros(columns.shape, "int64"), xp.empty(columns.shape, "int64")
    rises[1:] = ascending[1:] != ascending[:-1]
    xp.put_along_axis(ranks, order, xp.cumsum(rises, 0), 0)
    return ranks


def _row_ranks(xp: Backend, rows: Array) -> Array:
    """In dictionary order. Each round joins neighbouring columns, which halves their number."""
    if not rows.size:
        return xp.zeros(rows.shape[:1], "int64")
    ranks = _ranks(xp, rows)
    while ranks.shape[1] > 1:
        keys = ranks[:, ::2] * len(rows)
        paired = ranks.shape[1] // 2
        keys[:, :paired] = keys[:, :paired] + ranks[:, 1::2]
        ranks = _ranks(xp, keys)
    return ranks[:, 0]


def _infer_distinct(x: Symbol, axes: Ints, dtype: DType, ascending: bool) -> list[TensorType]:
    require(dtype, INDICES, "the dtype of the indices")
    if len(axes) > min(x.ndim, 1):
        raise ValueError(f"cannot take slices along the axes {list(axes)} of {x.type}")
    shape = list(x.shape) if axes else [shapes.size(x.shape)]
    axis = shapes.normalize_axis(axes[0], x.ndim) if axes else 0
    count, shape[axis] = shape[axis], OPEN
    indices = [TensorType(dtype, (size,)) for size in (OPEN, count, OPEN)]
    return [TensorType(x.dtype, tuple(shape)), *indices]


@kernel(_infer_distinct, dtypes=INDICES + FLOATS)
def distinct(xp: Backend, x: Array, axes: Ints, dtype: DType, ascending: bool) -> list[Array]:
    """Them, where each first occurs, which of them each of `x` is, and how often each occurs.

    Unless `ascending`, they come in the order in which they first occur.
    """
    items, axis = (x, axes[0]) if axes else (x.reshape(-1), 0)
    rows = xp.moveaxis(widen(items), axis, 0)
    ranks = _row_ranks(xp, rows.reshape(len(rows), math.prod(rows.shape[1:])))
    _, firsts, counts = xp.unique(ranks, return_index=True, return_counts=True)
    if not ascending:
        order = xp.argsort(firsts)
        firsts, counts = xp.take(firsts, order), xp.take(counts, order)
        ranks = xp.take(xp.argsort(order), ranks)
    indices = (each.astype(dtype.numpy, copy=False) for each in (firsts, ranks, counts))
    return [xp.take(items, firsts, axis), *indices]
