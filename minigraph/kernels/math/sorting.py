"""Sorting along an axis, and searching what is sorted. A nan is the largest; ties keep order."""

import numpy as np

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS, INDICES, INTEGERS, DType, convert_number, int64, require
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.inference import like_first
from minigraph.kernels.precision import compute_dtype, widen
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel


def _with_an_axis(x: Array) -> Array:
    return x if x.ndim else x.reshape(1)


def _order(xp: Backend, x: Array, axis: int, descending: bool) -> Array:
    if not descending:
        return xp.argsort(widen(x), axis, kind="stable")
    # Negating the keys instead would misplace nan, unsigned numbers and the least integer.
    from_the_end = xp.argsort(xp.flip(widen(x), axis), axis, kind="stable")
    return x.shape[axis] - 1 - xp.flip(from_the_end, axis)


def _first_in_order(
    xp: Backend, x: Array, count: int | None, axis: int, descending: bool
) -> tuple[Array, Array]:
    lanes, axis = _with_an_axis(x), shapes.normalize_axis(axis, x.ndim)
    indices = _order(xp, lanes, axis, descending)[(slice(None),) * axis + (slice(count),)]
    shape = indices.shape if x.ndim else ()
    return xp.take_along_axis(lanes, indices, axis).reshape(shape), indices.reshape(shape)


def _infer_sort(x: Symbol, axis: int, descending: bool) -> tuple[TensorType, TensorType]:
    shapes.normalize_axis(axis, x.ndim)
    return x.type, TensorType(int64, x.shape)


@kernel(_infer_sort, dtypes=INTEGERS + FLOATS)
def sort(xp: Backend, x: Array, axis: int, descending: bool) -> tuple[Array, Array]:
    return _first_in_order(xp, x, None, axis, descending)


def _top_shape(shape: Shape, k: int | None, axis: int) -> Shape:
    axis = shapes.normalize_axis(axis, len(shape))
    size = shape[axis] if shape else 1
    if k is not None and k < 1:
        raise ValueError(f"k must be at least 1, but is {k}")
    if k is not None and size != OPEN and k > size:
        raise ValueError(f"k is {k}, but axis {axis} has only {size} element(s)")
    return (*shape[:axis], OPEN if k is None else k, *shape[axis + 1 :]) if shape else ()


def _infer_top(x: Symbol, k: int | None, axis: int, largest: bool) -> tuple[TensorType, TensorType]:
    shape = _top_shape(x.shape, k, axis)
    return TensorType(x.dtype, shape), TensorType(int64, shape)


@kernel(_infer_top, dtypes=INDICES + FLOATS)
def top(xp: Backend, x: Array, k: int, axis: int, largest: bool) -> tuple[Array, Array]:
    _top_shape(x.shape, k, axis)
    return _first_in_order(xp, x, k, axis, largest)


@kernel(like_first(FLOATS))
def unsort(xp: Backend, x: Shaped, indices: Array, out_grad: Array, axis: int) -> Array:
    """Each element back in the place that it had in `x`, with 0 in the others."""
    spread = xp.zeros(x.shape or (1,), x.dtype)
    xp.put_along_axis(spread, _with_an_axis(indices), _with_an_axis(out_grad), axis)
    return spread.reshape(x.shape)


def _require_rows(rows: Shape, values: Shape) -> None:
    if not rows or (len(rows) > 1 and not shapes.compatible(rows[:-1], values[:-1])):
        raise ValueError(
            "the sorted sequence must be 1-D, or have the values' shape but for the last axis; "
            f"the shapes are {list(rows)} and {list(values)}"
        )


def _infer_search(rows: Symbol, values: Symbol, right: bool, dtype: DType) -> TensorType:
    require(values.dtype, INDICES + FLOATS, "the tensor of values")
    _require_rows(rows.shape, values.shape)
    convert_number(rows.shape[-1], dtype)  # raises if the last place does not fit
    return TensorType(dtype, values.shape)


@kernel(_infer_search, dtypes=INDICES + FLOATS)
def search(xp: Backend, rows: Array, values: Array, right: bool, dtype: DType) -> Array:
    """How many of its row lie before each value. All are bisected at once, a bit at a time."""
    _require_rows(rows.shape, values.shape)
    common = np.result_type(compute_dtype(rows.dtype), compute_dtype(values.dtype))
    rows, size = rows.astype(common, copy=False), rows.shape[-1]
    sought = (values if rows.ndim > 1 else values.reshape(-1)).astype(common, copy=False)
    passed = xp.zeros(sought.shape, "int64")
    for bit in reversed(range(size.bit_length())):
        further = xp.minimum(passed + (1 << bit), size)
        met = xp.take_along_axis(rows, further - 1, -1)
        passed = xp.where(met > sought if right else met >= sought, passed, further)
    return passed.astype(dtype.numpy, copy=False).reshape(values.shape)
