"""Stretching several tensors to one shape."""

from collections.abc import Sequence
from functools import reduce

from minigraph.core import dtypes, shapes
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.math.elementwise import unbroadcast
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Arrays, Backend, Results, Shaped, Symbol, kernel


def _stretched(xp: Backend, parts: Arrays, shape: Shape) -> Results:
    results = tuple(xp.broadcast_to(part, shape) for part in parts)
    return results if len(results) > 1 else results[0]


def _common_shape(parts: Sequence[Shaped]) -> Shape:
    return reduce(shapes.broadcast, (part.shape for part in parts))


def _infer_broadcast(parts: list[Symbol]) -> list[TensorType]:
    return [TensorType(same_dtype(parts, dtypes.ALL), _common_shape(parts))] * len(parts)


@kernel(_infer_broadcast)
def broadcast(xp: Backend, parts: Arrays) -> Results:
    return _stretched(xp, parts, _common_shape(parts))


def _infer_grids(vectors: list[Symbol]) -> list[TensorType]:
    dtype = same_dtype(vectors, dtypes.ALL)
    for vector in (vector for vector in vectors if vector.ndim > 1):
        raise ValueError(f"each input must be 0-D or 1-D, but one is {vector.type}")
    return [TensorType(dtype, tuple(shapes.size(v.shape) for v in vectors))] * len(vectors)


def _along(axis: int, size: int, rank: int) -> Shape:
    return tuple(size if each == axis else 1 for each in range(rank))


@kernel(_infer_grids)
def meshgrid(xp: Backend, vectors: Arrays) -> Results:
    lines = [v.reshape(_along(axis, v.size, len(vectors))) for axis, v in enumerate(vectors)]
    return _stretched(xp, lines, tuple(vector.size for vector in vectors))


@kernel(lambda vector, grid_grad, axis: vector.type, dtypes=dtypes.INEXACT)
def meshgrid_grad(xp: Backend, vector: Shaped, grid_grad: Array, axis: int) -> Array:
    line = _along(axis, grid_grad.shape[axis], grid_grad.ndim)
    return narrow(unbroadcast(xp, widen(grid_grad), line), vector).reshape(vector.shape)
