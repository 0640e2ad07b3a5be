"""Kernels that write whole slices of one axis, which a list of indices names."""

from minigraph.core import shapes
from minigraph.core.dtypes import ALL, INEXACT
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.indexing.places import Places, require_indices, require_shape
from minigraph.kernels.indices import from_the_front
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.kernels.manipulation.lookup import index_shape
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel


def _slabs(xp: Backend, x: Shaped, index: Array) -> Places:
    return Places(xp, x.shape, [from_the_front(xp, index.reshape(-1), x.shape[0])])


def _require_rows(x: Shape, index: Shape, updates: Shape) -> None:
    """Spare rows of `updates` are not read."""
    if not x:
        raise ValueError("a 0-D tensor has no rows to scatter to")
    listed = index_shape(index)
    has_enough = listed and updates and (updates[0] == OPEN or updates[0] >= listed[0])
    require_shape("updates", updates, (*(updates[:1] if has_enough else listed), *x[1:]))


def _infer_scatter(x: Symbol, index: Symbol, updates: Symbol, overwrite: bool) -> TensorType:
    require_indices(index)
    _require_rows(x.shape, index.shape, updates.shape)
    return TensorType(same_dtype((x, updates), ALL), x.shape)


@kernel(_infer_scatter)
def scatter(xp: Backend, x: Array, index: Array, updates: Array, overwrite: bool) -> Array:
    _require_rows(x.shape, index.shape, updates.shape)
    places, rows = _slabs(xp, x, index), updates[: index.size] if index.ndim else updates
    return places.assigned(x, rows) if overwrite else places.merged(x, rows, xp.add, False)


@kernel(lambda out_grad, index, updates, overwrite: (out_grad.type, updates.type), dtypes=INEXACT)
def scatter_grad(
    xp: Backend, out_grad: Array, index: Array, updates: Shaped, overwrite: bool
) -> tuple[Array, ...]:
    places = _slabs(xp, out_grad, index)
    rows = places.assigned_grad(out_grad) if overwrite else places.read(out_grad)
    if index.ndim and updates.shape[0] > index.size:
        spare = xp.zeros((updates.shape[0] - index.size, *rows.shape[1:]), rows.dtype)
        rows = xp.concatenate([rows, spare])
    return places.cleared(out_grad), rows.reshape(updates.shape)


def _require_addends(x: Shape, index: Shape, addends: Shape, axis: int) -> None:
    if not x or len(index) != 1:
        raise ValueError(
            f"x must have an axis and index be 1-D, but the shapes are {list(x)} and {list(index)}"
        )
    axis = shapes.normalize_axis(axis, len(x))
    require_shape("the value", addends, (*x[:axis], *index, *x[axis + 1 :]))


def _infer_index_add(x: Symbol, index: Symbol, addends: Symbol, axis: int) -> TensorType:
    require_indices(index)
    _require_addends(x.shape, index.shape, addends.shape, axis)
    return TensorType(same_dtype((x, addends), ALL), x.shape)


@kernel(_infer_index_add)
def index_add(xp: Backend, x: Array, index: Array, addends: Array, axis: int) -> Array:
    _require_addends(x.shape, index.shape, addends.shape, axis)
    x, addends = (xp.moveaxis(each, axis, 0) for each in (x, addends))
    return xp.moveaxis(_slabs(xp, x, index).merged(x, addends, xp.add), 0, axis)


@kernel(like_first(INEXACT))
def addends_grad(xp: Backend, addends: Shaped, index: Array, out_grad: Array, axis: int) -> Array:
    return xp.take(out_grad, from_the_front(xp, index, out_grad.shape[axis]), axis=axis)
