"""Kernels that take a tensor of indices. One that is out of range is an error on every device."""

import math

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import INDICES, INEXACT
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.folding import known_elements
from minigraph.kernels.indices import from_the_front, require_within, scatter_add
from minigraph.kernels.inference import like_first
from minigraph.kernels.precision import narrow, select, widen
from minigraph.tracing import Array, Backend, Known, Shaped, Symbol, kernel

NO_PADDING = -1


def index_shape(shape: Shape) -> Shape:
    if len(shape) > 2 or shape[1:] not in ((), (1,), (OPEN,)):
        raise ValueError(f"index must be 0-D, 1-D or one column, but its shape is {list(shape)}")
    return shape[:1]


def _gathered(shape: Shape, index: Shape, axis: int | None) -> Shape:
    if not shape:
        raise ValueError("a 0-D tensor has no axis to gather along")
    if axis is None:
        return (OPEN,) * (len(shape) - 1 + len(index_shape(index)))
    axis = shapes.normalize_axis(axis, len(shape))
    return (*shape[:axis], *index_shape(index), *shape[axis + 1 :])


def _infer_gather(x: Symbol, index: Symbol, axis: int | None) -> TensorType:
    dtypes.require(index.dtype, INDICES, "index")
    return TensorType(x.dtype, _gathered(x.shape, index.shape, axis))


def _fold_gather(x: Symbol, index: Symbol, axis: int | None) -> Known | None:
    elements = known_elements(x)
    if elements is None or index.known is None or axis is None or OPEN in index.shape:
        return None
    valid = range(-len(elements), len(elements))
    return tuple(elements[i] for i in index.known) if all(i in valid for i in index.known) else None


def _positions(xp: Backend, x: Shaped, index: Array, axis: int) -> Array:
    _gathered(x.shape, index.shape, axis)
    return from_the_front(xp, index.reshape(-1), x.shape[axis])


@kernel(_infer_gather, fold=_fold_gather)
def gather(xp: Backend, x: Array, index: Array, axis: int) -> Array:
    taken = xp.take(x, _positions(xp, x, index, axis), axis=axis)
    return taken.reshape(_gathered(x.shape, index.shape, axis))


@kernel(like_first(INEXACT))
def gather_grad(xp: Backend, x: Shaped, index: Array, out_grad: Array, axis: int) -> Array:
    positions = _positions(xp, x, index, axis)
    taken = widen(out_grad).reshape(_gathered(x.shape, positions.shape, axis))
    rows = xp.moveaxis(taken, axis, 0)
    rest, size = rows.shape[1:], x.shape[axis]
    sums = scatter_add(xp, rows.reshape(positions.size, math.prod(rest)), positions, size)
    return narrow(xp.moveaxis(sums.reshape(size, *rest), 0, axis), x)


def _infer_embedding(table: Symbol, ids: Symbol, padding: int) -> TensorType:
    dtypes.require(ids.dtype, INDICES, "the tensor of ids")
    if table.ndim != 2:
        raise ValueError(f"the table must be 2-D, but its shape is {list(table.shape)}")
    if not -(2**63) <= padding < 2**63:
        raise ValueError(f"padding_idx {padding} does not fit in int64")
    return TensorType(table.dtype, (*ids.shape, table.shape[1]))


def _rows(xp: Backend, table: Shaped, ids: Array, padding: int) -> Array:
    """The row for each id, and -1 for the padding, which need not be in the table."""
    ids = ids.reshape(-1).astype("int64", copy=False)
    if padding == NO_PADDING:
        require_within(xp, ids, 0, table.shape[0])
        return ids
    require_within(xp, select(xp, ids != padding, ids), 0, table.shape[0])
    return xp.where(ids == padding, -1, ids)


@kernel(_infer_embedding)
def embedding(xp: Backend, table: Array, ids: Array, padding: int) -> Array:
    rows = _rows(xp, table, ids, padding)
    found = xp.take(table, rows, axis=0)
    if padding != NO_PADDING:
        found = narrow(select(xp, rows[:, None] >= 0, widen(found)), table)
    return found.reshape(*ids.shape, table.shape[1])


@kernel(like_first(INEXACT))
def embedding_grad(xp: Backend, table: Shaped, ids: Array, out_grad: Array, padding: int) -> Array:
    height, width = table.shape
    grads = widen(out_grad).reshape(ids.size, width)
    return narrow(scatter_add(xp, grads, _rows(xp, table, ids, padding), height), table)


def _with_classes(shape: Shape, classes: int | None) -> Shape:
    if classes is not None and classes < 1:
        raise ValueError(f"the number of classes must be positive, but is {classes}")
    return (*shape, classes or OPEN)


def _infer_one_hot(x: Symbol, classes: int | None) -> TensorType:
    return TensorType(dtypes.float32, _with_classes(x.shape, classes))


@kernel(_infer_one_hot, dtypes=INDICES)
def one_hot(xp: Backend, x: Array, classes: int) -> Array:
    shape, column = _with_classes(x.shape, classes), x.reshape(x.size, 1).astype("int64")
    require_within(xp, column, 0, classes)
    every = xp.arange(classes if x.size else 0, dtype="int64")
    return (column == every).astype("float32").reshape(shape)
