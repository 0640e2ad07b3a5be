"""Reversing and rotating the elements along axes."""

from collections.abc import Sequence

from minigraph.core import shapes
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import TensorType
from minigraph.tracing import Array, Backend, Ints, Symbol, kernel


def _counted_from_the_front(axes: Sequence[int], rank: int) -> list[int]:
    if axes and not rank:
        raise ValueError(f"a 0-D tensor has no axes, but got {list(axes)}")
    return [shapes.normalize_axis(axis, rank) for axis in axes]


def _infer_flip(x: Symbol, axes: Ints) -> TensorType:
    if len(set(_counted_from_the_front(axes, x.ndim))) < len(axes):
        raise ValueError(f"the axes {list(axes)} name an axis twice")
    return x.type


@kernel(_infer_flip)
def flip(xp: Backend, x: Array, axes: Ints) -> Array:
    return xp.flip(x, axes) if axes else x


def _infer_roll(x: Symbol, shifts: MaybeInts, axes: Ints) -> TensorType:
    _counted_from_the_front(axes, x.ndim)
    if len(shifts) != (count := len(axes) or 1):
        raise ValueError(f"the axes {list(axes)} need {count} shift(s), but got {len(shifts)}")
    return x.type


def _rolled(xp: Backend, x: Array, shifts: Ints, axes: Ints) -> Array:
    if not x.size:
        return x
    if not axes:
        return _rolled(xp, x.reshape(-1), shifts, (0,)).reshape(x.shape)
    for shift, axis in zip(shifts, axes, strict=True):
        x = xp.roll(x, shift % x.shape[axis], axis)
    return x


@kernel(_infer_roll)
def roll(xp: Backend, x: Array, shifts: Ints, axes: Ints) -> Array:
    """Without axes, it rotates the flattened tensor."""
    return _rolled(xp, x, shifts, axes)


@kernel(_infer_roll)
def roll_back(xp: Backend, x: Array, shifts: Ints, axes: Ints) -> Array:
    return _rolled(xp, x, tuple(-shift for shift in shifts), axes)
