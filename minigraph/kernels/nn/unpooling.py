"""Putting pooled values back at the positions from which they came."""

from minigraph.core import dtypes, shapes
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.indices import require_within
from minigraph.kernels.inference import like_first
from minigraph.kernels.nn.pooling import across_planes
from minigraph.kernels.nn.windows import require_sizes
from minigraph.kernels.precision import narrow, select, widen
from minigraph.tracing import Array, Backend, Ints, Shaped, Symbol, kernel

DTYPES = (*dtypes.FLOATS, dtypes.int64)


def _last_writers(xp: Backend, targets: Array, pixels: Array) -> Array:
    """For each of `pixels`, the last place at which `targets` names it, or else their number."""
    order = xp.argsort(targets, kind="stable")
    in_order = xp.take(targets, order, axis=0)
    first, stop = (xp.searchsorted(in_order, pixels, side=side) for side in ("left", "right"))
    nobody = xp.full((1,), targets.size, order.dtype)
    return xp.take(xp.concatenate([nobody, order]), xp.where(first < stop, stop, 0), axis=0)


def _shape(x: Shape, indices: Shape, size: MaybeInts) -> Shape:
    if not shapes.compatible(x, indices):
        raise ValueError(f"the indices must have the shape {list(x)}, not {list(indices)}")
    require_sizes("output_size", size, len(x) - 2)
    return *x[:2], *(length or OPEN for length in size)


def _infer(x: Symbol, indices: Symbol, size: MaybeInts) -> TensorType:
    dtypes.require(indices.dtype, dtypes.INDICES, "the indices")
    return TensorType(x.dtype, _shape(x.shape, indices.shape, size))


@kernel(_infer, dtypes=DTYPES)
def unpool(xp: Backend, x: Array, indices: Array, size: Ints) -> Array:
    """Zeros but at the indices, which count a channel's pixels. Of equal ones, the last wins."""
    shape = _shape(x.shape, indices.shape, size)
    require_within(xp, indices, 0, shapes.size(size))
    pixels = xp.arange(shapes.size(shape), dtype="int64")
    writers = _last_writers(xp, across_planes(xp, indices, shape), pixels)
    values = xp.concatenate([x.reshape(-1), xp.zeros((1,), x.dtype)])
    return xp.take(values, writers, axis=0).reshape(shape)


@kernel(like_first(DTYPES))
def unpool_grad(xp: Backend, x: Shaped, indices: Array, out_grad: Array) -> Array:
    targets = across_planes(xp, indices, out_grad.shape)
    has_won = _last_writers(xp, targets, targets) == xp.arange(targets.size, dtype="int64")
    shares = xp.take(widen(out_grad).reshape(-1), targets, axis=0)
    return narrow(select(xp, has_won, shares).reshape(x.shape), x)
