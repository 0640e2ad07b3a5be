"""Kernels that rearrange elements, or describe their arrangement, without changing any."""

from collections.abc import Callable
from functools import lru_cache

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import DType
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.tracing import (
    Array,
    Arrays,
    Backend,
    Ints,
    KernelDecorator,
    Known,
    Shaped,
    Symbol,
    kernel,
)

# Working out a shape takes many times as long as making the view.
_reshaped, _unsqueezed = map(lru_cache(maxsize=1024), (shapes.reshaped, shapes.unsqueezed))


def _view(new_shape: Callable[..., Shape]) -> KernelDecorator[Symbol]:
    return kernel(
        lambda x, *how: TensorType(x.dtype, new_shape(x.shape, *how)), fold=lambda x, *how: x.known
    )


@_view(shapes.reshaped)
def reshape(xp: Backend, x: Array, shape: Ints) -> Array:
    return x.reshape(_reshaped(x.shape, shape))


@_view(shapes.unsqueezed)
def unsqueeze(xp: Backend, x: Array, axes: Ints) -> Array:
    return x.reshape(_unsqueezed(x.shape, axes))


@_view(shapes.squeezed)
def squeeze(xp: Backend, x: Array, axes: Ints) -> Array:
    return x.reshape(shapes.squeezed(x.shape, axes))


@_view(shapes.flattened)
def flatten(xp: Backend, x: Array, start_axis: int, stop_axis: int) -> Array:
    return x.reshape(shapes.flattened(x.shape, start_axis, stop_axis))


def _matrix(shape: Shape, axis: int) -> Shape:
    if not 0 <= axis <= len(shape):
        raise ValueError(f"axis {axis} is out of range; it must be in [0, {len(shape)}]")
    return (shapes.size(shape[:axis]), shapes.size(shape[axis:])) if shape else (1,)


@_view(_matrix)
def flatten_to_matrix(xp: Backend, x: Array, axis: int) -> Array:
    return x.reshape(_matrix(x.shape, axis))


@kernel(like_first())
def restore_shape(xp: Backend, x: Shaped, out_grad: Array) -> Array:
    """The gradient of every view of `x`."""
    return out_grad.reshape(x.shape)


@kernel(lambda x: TensorType(x.dtype, (0, *x.shape)))
def xshape(xp: Backend, x: Shaped) -> Array:
    """An empty tensor that remembers the shape of `x`, behind a leading 0."""
    return xp.empty((0, *x.shape), dtype=x.dtype)


@kernel(lambda xshape, out_grad: TensorType(out_grad.dtype, xshape.shape[1:]))
def restore_xshape(xp: Backend, xshape: Shaped, out_grad: Array) -> Array:
    return out_grad.reshape(xshape.shape[1:])


def _fold_shape(x: Symbol, dtype: DType) -> Known:
    return tuple(None if dim == OPEN else dim for dim in x.shape)


@kernel(lambda x, dtype: TensorType(dtype, (x.ndim,)), fold=_fold_shape, on_host=True)
def shape_of(xp: Backend, x: Shaped, dtype: DType) -> Array:
    return xp.asarray(x.shape, dtype=dtype.numpy)


def _fold_count(x: Symbol) -> Known | None:
    return None if (count := shapes.size(x.shape)) == OPEN else (count,)


@kernel(lambda x: TensorType(dtypes.int64, ()), fold=_fold_count, on_host=True)
def count_of(xp: Backend, x: Shaped) -> Array:
    return xp.asarray(shapes.size(x.shape), dtype="int64")


def _infer_stack(parts: list[Symbol], axis: int) -> TensorType:
    dtype = same_dtype(parts, dtypes.ALL)
    return TensorType(dtype, shapes.stacked([part.shape for part in parts], axis))


def _fold_stack(parts: list[Symbol], axis: int) -> Known | None:
    if any(part.shape for part in parts) or not any(part.known for part in parts):
        return None
    return tuple(part.known[0] if part.known else None for part in parts)


@kernel(_infer_stack, fold=_fold_stack)
def stack(xp: Backend, parts: Arrays, axis: int) -> Array:
    return xp.stack(parts, axis=axis)


def _infer_slab(stacked: Symbol, axis: int, index: int) -> TensorType:
    axis = shapes.normalize_axis(axis, stacked.ndim)
    return TensorType(stacked.dtype, stacked.shape[:axis] + stacked.shape[axis + 1 :])


@kernel(_infer_slab)
def slab(xp: Backend, stacked: Array, axis: int, index: int) -> Array:
    """One of the tensors that were stacked."""
    return xp.moveaxis(stacked, axis, 0)[index].copy()
