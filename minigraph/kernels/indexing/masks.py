"""Kernels of a mask. Where it decides a result's size, the host waits to learn that."""

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import ALL, INEXACT
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.indexing.places import Places
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.kernels.math.elementwise import unbroadcast
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel


def _infer_nonzero(x: Symbol) -> TensorType:
    if not x.ndim:
        raise ValueError("a 0-D tensor has no positions to list")
    return TensorType(dtypes.int64, (OPEN, x.ndim))


@kernel(_infer_nonzero)
def nonzero(xp: Backend, x: Array) -> Array:
    return xp.argwhere(widen(x) != 0)


def _covered(x: Symbol, mask: Symbol) -> Shape:
    dtypes.require(mask.dtype, (dtypes.bool_,), "the mask")
    return shapes.broadcast(x.shape, mask.shape)


def _infer_select(x: Symbol, mask: Symbol) -> TensorType:
    _covered(x, mask)
    return TensorType(x.dtype, (OPEN,))


def _chosen(xp: Backend, mask: Array, shape: Shape) -> Places:
    return Places(xp, (shapes.size(shape),), [xp.flatnonzero(xp.broadcast_to(mask, shape))])


@kernel(_infer_select)
def masked_select(xp: Backend, x: Array, mask: Array) -> Array:
    shape = shapes.broadcast(x.shape, mask.shape)
    return _chosen(xp, mask, shape).read(xp.broadcast_to(x, shape))


@kernel(like_first(INEXACT))
def masked_select_grad(xp: Backend, x: Shaped, mask: Array, out_grad: Array) -> Array:
    shape = shapes.broadcast(x.shape, mask.shape)
    spread = _chosen(xp, mask, shape).read_grad(widen(out_grad)).reshape(shape)
    return narrow(unbroadcast(xp, spread, x.shape), x)


def fitted(value: Shape, shape: Shape) -> Shape:
    """The shape from which a value broadcasts to `shape`. One element may have any rank."""
    if len(value) > len(shape) and set(value) <= {1, OPEN}:
        return ()
    pairs = zip(reversed(value), reversed(shape), strict=False)
    if len(value) > len(shape) or not all(m in (1, n, OPEN) or n == OPEN for m, n in pairs):
        raise ValueError(f"a value of shape {list(value)} does not broadcast to {list(shape)}")
    return value


def _infer_fill(x: Symbol, mask: Symbol, value: Symbol) -> TensorType:
    fitted(value.shape, shape := _covered(x, mask))
    return TensorType(same_dtype((x, value), ALL), shape)


@kernel(_infer_fill)
def masked_fill(xp: Backend, x: Array, mask: Array, value: Array) -> Array:
    value = value.reshape(fitted(value.shape, shapes.broadcast(x.shape, mask.shape)))
    return narrow(xp.where(mask, widen(value), widen(x)), x)
