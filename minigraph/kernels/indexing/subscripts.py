"""Assignment through a tensor of indices for each leading axis. A mask stands for several."""

from collections.abc import Sequence
from functools import reduce

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import ALL, INDICES, INEXACT
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.indexing.masks import fitted
from minigraph.kernels.indexing.places import Places
from minigraph.kernels.indices import from_the_front
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.math.elementwise import unbroadcast
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Arrays, Backend, Shaped, Symbol, kernel


def _selected(shape: Shape, indices: Sequence[Symbol]) -> Shape:
    listed = list[Shape]()
    for index in indices:
        dtypes.require(index.dtype, (dtypes.bool_, *INDICES), "an index")
        if not index.ndim:
            raise ValueError("an index must have an axis, but one is 0-D")
        listed += [(OPEN,)] * index.ndim if index.dtype is dtypes.bool_ else [index.shape]
    if not 0 < len(listed) <= len(shape):
        raise ValueError(f"got indices for {len(listed)} axes of a tensor that has {len(shape)}")
    return (*reduce(shapes.broadcast, listed), *shape[len(listed) :])


def _places(xp: Backend, x: Shaped, indices: Arrays) -> Places | None:
    """None if a mask selects nothing. The other shapes then need not suit it."""
    columns = list[Array]()
    for index in indices:
        columns += xp.nonzero(index) if index.dtype.kind == "b" else [index]
        if index.dtype.kind == "b" and not columns[-1].size:
            return None
    pairs = zip(columns, x.shape, strict=False)
    return Places(xp, x.shape, [from_the_front(xp, column, size) for column, size in pairs])


def _infer(x: Symbol, indices: Sequence[Symbol], value: Symbol, accumulate: bool) -> TensorType:
    fitted(value.shape, _selected(x.shape, indices))
    return TensorType(same_dtype((x, value), ALL), x.shape)


@kernel(_infer)
def index_put(xp: Backend, x: Array, indices: Arrays, value: Array, accumulate: bool) -> Array:
    if (places := _places(xp, x, indices)) is None:
        return x
    values = xp.broadcast_to(value.reshape(fitted(value.shape, places.shape)), places.shape)
    return places.merged(x, values, xp.add) if accumulate else places.assigned(x, values)


@kernel(lambda out_grad, indices, value, accumulate: (out_grad.type, value.type), dtypes=INEXACT)
def index_put_grad(
    xp: Backend, out_grad: Array, indices: Arrays, value: Shaped, accumulate: bool
) -> tuple[Array, ...]:
    if (places := _places(xp, out_grad, indices)) is None:
        return out_grad, xp.zeros(value.shape, value.dtype)
    grads = places.read(out_grad) if accumulate else places.assigned_grad(out_grad)
    of_value = unbroadcast(xp, widen(grads), fitted(value.shape, places.shape))
    of_x = out_grad if accumulate else places.cleared(out_grad)
    return of_x, narrow(of_value, value).reshape(value.shape)
