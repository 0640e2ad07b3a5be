"""Diagonals of matrices, and the triangles that they bound. A positive offset lies above."""

import math

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.inference import like_first
from minigraph.kernels.precision import narrow, select, widen
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel


def _require_matrices(x: Shaped) -> None:
    if len(x.shape) < 2:
        raise ValueError(f"the input needs 2 or more axes, but its shape is {list(x.shape)}")


def _infer_triangle(x: Symbol, offset: int, is_lower: bool) -> TensorType:
    _require_matrices(x)
    return x.type


@kernel(_infer_triangle)
def triangle(xp: Backend, x: Array, offset: int, is_lower: bool) -> Array:
    """The diagonal at `offset` and one side of it, with zeros on the other."""
    rows, columns = x.shape[-2:]
    offsets = xp.arange(columns) - xp.arange(rows)[:, None]
    return narrow(select(xp, offsets <= offset if is_lower else offsets >= offset, widen(x)), x)


def _length(rows: int, columns: int, offset: int) -> int:
    if OPEN in (rows, columns):
        return OPEN
    return max(min(rows + min(offset, 0), columns - max(offset, 0)), 0)


def _split(x: Shaped, axis1: int, axis2: int) -> tuple[Shape, int, int]:
    """The sizes of the other axes, and the numbers of rows and of columns."""
    _require_matrices(x)
    first, second = (shapes.normalize_axis(axis, len(x.shape)) for axis in (axis1, axis2))
    if first == second:
        raise ValueError(f"axis1 and axis2 must differ, but are {axis1} and {axis2}")
    others = tuple(size for axis, size in enumerate(x.shape) if axis not in (first, second))
    return others, x.shape[first], x.shape[second]


def _infer_diagonal(x: Symbol, offset: int, axis1: int, axis2: int) -> TensorType:
    others, rows, columns = _split(x, axis1, axis2)
    return TensorType(x.dtype, (*others, _length(rows, columns, offset)))


@kernel(_infer_diagonal)
def diagonal(xp: Backend, x: Array, offset: int, axis1: int, axis2: int) -> Array:
    return xp.diagonal(x, offset, axis1, axis2).copy()


def _embedded(
    xp: Backend, values: Array, rows: int, columns: int, offset: int, rest: np.generic
) -> Array:
    """Matrices with the last axis of `values` on a diagonal."""
    *others, count = values.shape
    flat = xp.full((*others, rows * columns), rest, dtype=values.dtype)
    start = offset if offset >= 0 else -offset * columns
    flat[..., start : start + count * (columns + 1) : columns + 1] = values
    return flat.reshape((*others, rows, columns))


@kernel(like_first())
def diagonal_grad(
    xp: Backend, x: Shaped, out_grad: Array, offset: int, axis1: int, axis2: int
) -> Array:
    _, rows, columns = _split(x, axis1, axis2)
    matrices = _embedded(xp, out_grad, rows, columns, offset, x.dtype.type(0))
    return xp.moveaxis(matrices, (-2, -1), (axis1, axis2))


def _infer_matrix(vector: Symbol, offset: int, rest: float) -> TensorType:
    if vector.ndim > 1:
        raise ValueError(f"the input must be a vector or a matrix, but is {vector.type}")
    dtypes.convert_number(rest, vector.dtype)
    count = shapes.size(vector.shape)
    return TensorType(vector.dtype, (OPEN if count == OPEN else count + abs(offset),) * 2)


@kernel(_infer_matrix)
def matrix_around(xp: Backend, vector: Array, offset: int, rest: float) -> Array:
    """The smallest square matrix that has `vector` on this diagonal."""
    size = math.prod(vector.shape) + abs(offset)
    fill = dtypes.convert_number(rest, dtypes.as_dtype(vector.dtype))
    return _embedded(xp, vector.reshape(-1), size, size, offset, fill)
