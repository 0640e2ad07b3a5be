"""Borders of one value. A negative width crops."""

from collections.abc import Iterator
from typing import Any

from minigraph.core import dtypes
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.inference import like_first
from minigraph.kernels.tracing import Array, Backend, Ints, Shaped, Tensor, kernel


def _borders(axes: Ints, widths: MaybeInts) -> Iterator[tuple[int, Any, Any]]:
    if len(widths) != 2 * len(axes):
        raise ValueError(f"there must be {2 * len(axes)} paddings, but got {len(widths)}")
    return zip(axes, widths[::2], widths[1::2], strict=True)


def _padded(shape: Shape, axes: Ints, widths: MaybeInts) -> Shape:
    dims = list(shape)
    for axis, before, after in _borders(axes, widths):
        if dims[axis] == OPEN or None in (before, after):
            dims[axis] = OPEN
        elif dims[axis] + before + after < 0:
            raise ValueError(f"paddings of {before} and {after} exceed the size {dims[axis]}")
        else:
            dims[axis] += before + after
    return tuple(dims)


def _bordered(xp: Backend, x: Array, axes: Ints, widths: Ints, value: Any) -> Array:
    source, target = [slice(None)] * x.ndim, [slice(None)] * x.ndim
    for axis, before, after in _borders(axes, widths):
        first, place = max(-before, 0), max(before, 0)
        count = max(x.shape[axis] - first + min(after, 0), 0)
        source[axis], target[axis] = slice(first, first + count), slice(place, place + count)
    out = xp.full(_padded(x.shape, axes, widths), value, dtype=x.dtype)
    out[tuple(target)] = x[tuple(source)]
    return out


def _infer_pad(x: Tensor, axes: Ints, widths: MaybeInts, value: complex | None) -> TensorType:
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
