"""Kernels whose index lists points: its last axis holds a position on each leading axis of x."""

from minigraph.core.dtypes import ALL, INEXACT
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.indexing.places import Places, require_indices, require_shape
from minigraph.kernels.indices import from_the_front
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel


def _at_points(shape: Shape, index: Shape) -> Shape:
    if not index or not 0 <= index[-1] <= len(shape):
        raise ValueError(
            f"the last size of index must be fixed, and at most x's rank of {len(shape)}, "
            f"but its shape is {list(index)}"
        )
    return (*index[:-1], *shape[index[-1] :])


def _places(xp: Backend, x: Shaped, index: Array) -> Places:
    _at_points(x.shape, index.shape)
    if not index.shape[-1]:  # each point names the whole
        return Places(xp, (1, *x.shape), [xp.zeros(index.shape[:-1], "int64")])
    sizes = enumerate(x.shape[: index.shape[-1]])
    return Places(xp, x.shape, [from_the_front(xp, index[..., n], size) for n, size in sizes])


def _infer_gather(x: Symbol, index: Symbol) -> TensorType:
    require_indices(index)
    return TensorType(x.dtype, _at_points(x.shape, index.shape))


@kernel(_infer_gather)
def gather_nd(xp: Backend, x: Array, index: Array) -> Array:
    return _places(xp, x, index).read(x)


@kernel(like_first(INEXACT))
def gather_nd_grad(xp: Backend, x: Shaped, index: Array, out_grad: Array) -> Array:
    return _places(xp, x, index).read_grad(out_grad).reshape(x.shape)


def _infer_scatter(x: Symbol, index: Symbol, updates: Symbol) -> TensorType:
    require_indices(index)
    require_shape("updates", updates.shape, _at_points(x.shape, index.shape))
    return TensorType(same_dtype((x, updates), ALL), x.shape)


@kernel(_infer_scatter)
def scatter_nd_add(xp: Backend, x: Array, index: Array, updates: Array) -> Array:
    places = _places(xp, x, index)
    require_shape("updates", updates.shape, places.shape)
    return places.merged(x, updates, xp.add).reshape(x.shape)


@kernel(like_first(INEXACT))
def updates_grad(xp: Backend, updates: Shaped, index: Array, out_grad: Array) -> Array:
    return _places(xp, out_grad, index).read(out_grad)
