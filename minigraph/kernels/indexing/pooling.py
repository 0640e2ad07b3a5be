"""Rows pooled by a target that each has: a graph's messages, and segments. No rows give 0."""

import math

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import FLOATS, INDICES
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.deferred_checks import any_fault
from minigraph.kernels.indexing.places import require_indices
from minigraph.kernels.indices import Groups, require_within, scatter_add
from minigraph.kernels.inference import like_first
from minigraph.kernels.manipulation.lookup import index_shape
from minigraph.kernels.precision import is_integer, narrow, select, widen
from minigraph.tracing import Array, Backend, Ints, Known, Symbol, kernel

_UFUNCS = {"SUM": "add", "MEAN": "add", "MAX": "maximum", "MIN": "minimum"}


def _matrix(x: Array) -> Array:
    return widen(x).reshape(x.shape[0], math.prod(x.shape[1:]))


def _pooled(xp: Backend, rows: Array, groups: Groups, how: str) -> Array:
    pooled = groups.combined(rows, getattr(xp, _UFUNCS[how]))
    if how != "MEAN":
        return pooled
    terms = xp.maximum(groups.sizes, 1)[:, None].astype(rows.dtype)
    return xp.sign(pooled) * (abs(pooled) // terms) if is_integer(rows) else pooled / terms


def _rows_grad(xp: Backend, rows: Array, targets: Array, out_grad: Array, how: str) -> Array:
    """As in Paddle, each row that ties for an extreme gets the whole gradient."""
    grads = xp.take(_matrix(out_grad), targets, axis=0)
    if how == "SUM":
        return grads
    groups = Groups(xp, targets, out_grad.shape[0])
    if how == "MEAN":
        return grads / xp.take(groups.sizes, targets, axis=0)[:, None].astype(grads.dtype)
    return select(xp, rows == xp.take(_pooled(xp, rows, groups, how), targets, axis=0), grads)


def _require_pooling(x: Symbol, how: str, *indices: Symbol) -> None:
    if how not in _UFUNCS:
        raise ValueError(f"the reduction must be one of {', '.join(_UFUNCS)}, but is {how!r}")
    for index in indices:
        require_indices(index)
    if not all(each.ndim for each in (x, *indices)):
        raise ValueError("the data and the indices must each have an axis")


def _require_one_length(what: str, first: Shape, second: Shape) -> None:
    if not shapes.compatible(first[:1], index_shape(second)):
        raise ValueError(f"{what} must have one length, but have {first[0]} and {second[0]}")


def _positions(xp: Backend, index: Array, size: int) -> Array:
    require_within(xp, index, 0, size)
    return index.reshape(-1).astype("int64", copy=False)


def _receivers(x: Shape, src: Shape, dst: Shape, out_size: Known) -> int:
    _require_one_length("src_index and dst_index", index_shape(src), dst)
    if len(out_size) != 1:
        raise ValueError(f"out_size must be one number, but is {len(out_size)}")
    return OPEN if out_size[0] is None else out_size[0] if out_size[0] > 0 else x[0]


def _infer_send(
    x: Symbol, src: Symbol, dst: Symbol, out_size: Known, how: str
) -> tuple[TensorType, ...]:
    _require_pooling(x, how, src, dst)
    count = _receivers(x.shape, src.shape, dst.shape, out_size)
    return TensorType(x.dtype, (count, *x.shape[1:])), TensorType(dtypes.int32, (count,))


@kernel(_infer_send, dtypes=INDICES + FLOATS)
def send(
    xp: Backend, x: Array, src: Array, dst: Array, out_size: Ints, how: str
) -> tuple[Array, ...]:
    """What each node receives, and how many messages."""
    count = _receivers(x.shape, src.shape, dst.shape, out_size)
    messages = xp.take(_matrix(x), _positions(xp, src, x.shape[0]), axis=0)
    groups = Groups(xp, _positions(xp, dst, count), count)
    received = narrow(_pooled(xp, messages, groups, how), x)
    return received.reshape(count, *x.shape[1:]), groups.sizes.astype("int32")


@kernel(like_first(FLOATS))
def send_grad(xp: Backend, x: Array, src: Array, dst: Array, out_grad: Array, how: str) -> Array:
    sources, targets = _positions(xp, src, x.shape[0]), _positions(xp, dst, out_grad.shape[0])
    grads = _rows_grad(xp, xp.take(_matrix(x), sources, axis=0), targets, out_grad, how)
    return narrow(scatter_add(xp, grads, sources, x.shape[0]), x).reshape(x.shape)


def _infer_segments(x: Symbol, ids: Symbol, how: str) -> tuple[TensorType, ...]:
    _require_pooling(x, how, ids)
    _require_one_length("the data and segment_ids", x.shape, ids.shape)
    return TensorType(x.dtype, (OPEN, *x.shape[1:])), TensorType(x.dtype, (OPEN, 1))


@kernel(_infer_segments, dtypes=INDICES + FLOATS)
def segments(xp: Backend, x: Array, ids: Array, how: str) -> tuple[Array, ...]:
    """A row for each segment up to the last id, and a column of their lengths."""
    _require_one_length("the data and segment_ids", x.shape, ids.shape)
    ids = ids.reshape(-1)
    if any_fault(xp, ids[1:] < ids[:-1]):
        raise ValueError("segment_ids must be in ascending order")
    count = max(int(ids[-1]), 0) + 1 if ids.size else 0
    groups = Groups(xp, _positions(xp, ids, count), count)
    pooled = narrow(_pooled(xp, _matrix(x), groups, how), x)
    lengths = groups.sizes[:, None].astype(widen(pooled).dtype)
    return pooled.reshape(count, *x.shape[1:]), narrow(lengths, x)


@kernel(like_first(FLOATS))
def segments_grad(xp: Backend, x: Array, ids: Array, out_grad: Array, how: str) -> Array:
    targets = _positions(xp, ids, out_grad.shape[0])
    return narrow(_rows_grad(xp, _matrix(x), targets, out_grad, how), x).reshape(x.shape)
