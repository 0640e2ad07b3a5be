"""Borders of one value, or of the tensor's own elements. A negative width crops."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from minigraph.core import dtypes
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.inference import like_first
from minigraph.kernels.manipulation.taking import sum_by_source
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Backend, Ints, Shaped, Symbol, kernel

Width = TypeVar("Width", bound=int | None)


def _borders(axes: Ints, widths: Sequence[Width]) -> Iterator[tuple[int, Width, Width]]:
    if len(widths) != 2 * len(axes):
        raise ValueError(f"there must be {2 * len(axes)} paddings, but got {len(widths)}")
    return zip(axes, widths[::2], widths[1::2], strict=True)


def _padded(shape: Shape, axes: Ints, widths: MaybeInts) -> Shape:
    dims = list(shape)
    for axis, before, after in _borders(axes, widths):
        if dims[axis] == OPEN or before is None or after is None:
            dims[axis] = OPEN
        elif dims[axis] + before + after < 0:
            raise ValueError(f"paddings of {before} and {after} exceed the size {dims[axis]}")
        else:
            dims[axis] += before + after
    return tuple(dims)


def _bordered(xp: Backend, x: Array, axes: Ints, widths: Ints, value: np.generic) -> Array:
    source, target = [slice(None)] * x.ndim, [slice(None)] * x.ndim
    for axis, before, after in _borders(axes, widths):
        first, place = max(-before, 0), max(before, 0)
        count = max(x.shape[axis] - first + min(after, 0), 0)
        source[axis], target[axis] = slice(first, first + count), slice(place, place + count)
    out = xp.full(_padded(x.shape, axes, widths), value, dtype=x.dtype)
    out[tuple(target)] = x[tuple(source)]
    return out


def _infer_pad(x: Symbol, axes: Ints, widths: MaybeInts, value: complex | None) -> TensorType:
    if value is not None:
        dtypes.convert_number(value, x.dtype)
    return TensorType(x.dtype, _padded(x.shape, axes, widths))


@kernel(_infer_pad)
def pad(xp: Backend, x: Array, axes: Ints, widths: Ints, value: complex) -> Array:
    """`widths` has two for each of `axes`: before it, and after."""
    return _bordered(xp, x, axes, widths, dtypes.convert_number(value, dtypes.as_dtype(x.dtype)))


@kernel(like_first())
def pad_grad(xp: Backend, x: Shaped, out_grad: Array, axes: Ints, widths: Ints) -> Array:
    return _bordered(xp, out_grad, axes, tuple(-width for width in widths), x.dtype.type(0))


def _sources(size: int, before: int, after: int, mode: str) -> NDArray[np.int64]:
    """For each position of the padded axis, the one that it repeats."""
    positions = np.arange(-before, size + after)
    if mode == "reflect":
        positions = size - 1 - np.abs(size - 1 - np.abs(positions))
    return positions % size if mode == "circular" else np.clip(positions, 0, size - 1)


def _repeated(shape: Shape, axes: Ints, widths: MaybeInts, mode: str) -> Shape:
    if mode not in ("reflect", "replicate", "circular"):
        raise ValueError(
            f"mode must be 'constant', 'reflect', 'replicate' or 'circular', but is {mode!r}"
        )
    for axis, *both in _borders(axes, widths):
        if shape[axis] == 0:
            raise ValueError(f"there is nothing to repeat along axis {axis} of {list(shape)}")
        if mode == "reflect" and 0 < shape[axis] <= max(width or 0 for width in both):
            raise ValueError(f"a reflection must be shorter than the size {shape[axis]}: {both}")
    return _padded(shape, axes, widths)


@kernel(lambda x, *how: TensorType(x.dtype, _repeated(x.shape, *how)))
def repeat_borders(xp: Backend, x: Array, axes: Ints, widths: Ints, mode: str) -> Array:
    _repeated(x.shape, axes, widths, mode)
    for axis, before, after in _borders(axes, widths):
        if before or after:
            x = xp.take(x, xp.asarray(_sources(x.shape[axis], before, after, mode)), axis)
    return x


@kernel(like_first())
def repeat_borders_grad(
    xp: Backend, x: Shaped, out_grad: Array, axes: Ints, widths: Ints, mode: str
) -> Array:
    grad = widen(out_grad)
    for axis, before, after in _borders(axes, widths):
        if before or after:
            sources = _sources(x.shape[axis], before, after, mode)
            grad = sum_by_source(xp, [grad], sources, x.shape[axis], axis)
    return narrow(grad, x)
