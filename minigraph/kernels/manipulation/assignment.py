"""A copy of a tensor in which a slice has other values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from minigraph.core import dtypes, shapes
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.inference import same_dtype, type_of_first
from minigraph.kernels.manipulation.slicing import selected, slice_key, without
from minigraph.kernels.math.elementwise import unbroadcast
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Backend, Ints, Known, Shaped, Symbol, kernel


class Axes(NamedTuple):
    sliced: Ints
    dropped: Ints
    added: Ints
    """Each puts a size of 1 before that axis of the tensor, for the value to broadcast against."""

    def key(self, shape: Shape, *bounds: Sequence[Any]) -> tuple[Any, ...]:
        return slice_key(len(shape), self.sliced, *bounds, self.dropped, False)  # type: ignore[call-arg, arg-type]

    def target(self, shape: Shape, key: tuple[Any, ...], value: Shape) -> Shape:
        """The slice's shape as `value` sees it."""
        part, dims = selected(shape, key), list[int]()
        without(part, self.dropped)
        for axis, dim in enumerate(part):
            dims += [1] * self.added.count(axis) + [dim] * (axis not in self.dropped)
        dims += [1] * sum(axis >= len(part) for axis in self.added)
        dims = [1] * (len(value) - len(dims)) + dims
        pairs = zip(reversed(value), reversed(dims), strict=False)
        if not all(n in (1, m, OPEN) or m == OPEN for n, m in pairs):
            raise ValueError(f"a value of shape {list(value)} does not fit a slice of {dims}")
        return tuple(dims)


def _infer(
    x: Symbol, value: Symbol, starts: Known, ends: Known, steps: Known, axes: Axes
) -> TensorType:
    same_dtype([x, value], dtypes.ALL)
    axes.target(x.shape, axes.key(x.shape, starts, ends, steps), value.shape)
    return x.type


@kernel(_infer)
def set_value(
    xp: Backend, x: Array, value: Array, starts: Ints, ends: Ints, steps: Ints, axes: Axes
) -> Array:
    key, result = axes.key(x.shape, starts, ends, steps), x.copy()
    spread = xp.broadcast_to(value, axes.target(x.shape, key, value.shape))
    result[..., *key] = spread.reshape(selected(x.shape, key))
    return result


@kernel(type_of_first)
def kept_grad(
    xp: Backend, out_grad: Array, starts: Ints, ends: Ints, steps: Ints, axes: Axes
) -> Array:
    result = out_grad.copy()
    result[..., *axes.key(out_grad.shape, starts, ends, steps)] = 0
    return result


@kernel(type_of_first)
def value_grad(
    xp: Backend, value: Shaped, out_grad: Array, starts: Ints, ends: Ints, steps: Ints, axes: Axes
) -> Array:
    key = axes.key(out_grad.shape, starts, ends, steps)
    part = out_grad[..., *key].reshape(axes.target(out_grad.shape, key, value.shape))
    return narrow(unbroadcast(xp, widen(part), value.shape), value)


def require_one_element(x: Symbol) -> None:
    if shapes.size(x.shape) not in (1, OPEN):
        raise ValueError(f"x must have one element, but is {x.type}")
    dtypes.require(x.dtype, dtypes.INDICES + dtypes.FLOATS)
