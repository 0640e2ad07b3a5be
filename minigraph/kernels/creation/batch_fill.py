"""A filled tensor that takes one of its sizes from another."""

from minigraph.core import shapes
from minigraph.core.dtypes import DType, convert_number
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.tracing import Array, Backend, Ints, Shaped, Symbol, kernel


def _shape(like: Shape, shape: Ints, source: int, target: int) -> Shape:
    for name, axis, dims in (("input_dim_idx", source, like), ("output_dim_idx", target, shape)):
        if not 0 <= axis < len(dims):
            raise ValueError(f"{name} is {axis}, which is no axis of the shape {list(dims)}")
    size = None if like[source] == OPEN else like[source]
    return shapes.declared([*shape[:target], size, *shape[target + 1 :]])


def _infer(
    like: Symbol, shape: Ints, source: int, target: int, value: complex, dtype: DType
) -> TensorType:
    convert_number(value, dtype)
    return TensorType(dtype, _shape(like.shape, shape, source, target))


@kernel(_infer)
def full_batch_size_like(
    xp: Backend, like: Shaped, shape: Ints, source: int, target: int, value: complex, dtype: DType
) -> Array:
    """`shape`, but along the axis `target` as long as `like` is along `source`."""
    dims = _shape(like.shape, shape, source, target)
    return xp.full(dims, convert_number(value, dtype), dtype=dtype.numpy)
