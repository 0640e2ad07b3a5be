"""Shape arithmetic, for static shapes with open dimensions and for concrete ones alike.

An axis or a size of `None` comes from a tensor, whose value is not known until it runs.
"""

import math
from collections.abc import Sequence
from itertools import zip_longest

from minigraph.core.types import OPEN, Shape

MaybeInts = Sequence[int | None]


def size(shape: Sequence[int]) -> int:
    if 0 in shape:
        return 0
    return OPEN if OPEN in shape else math.prod(shape)


def compatible(a: Shape, b: Shape) -> bool:
    """Whether the two can be the same shape at run time."""
    return a == b or (
        len(a) == len(b) and all(m == n or OPEN in (m, n) for m, n in zip(a, b, strict=True))
    )


def common(shapes: Sequence[Shape]) -> Shape:
    """The one shape that all of `shapes` must be."""
    merged = shapes[0]
    for shape in shapes[1:]:
        if not compatible(merged, shape):
            raise ValueError(f"shapes must be equal, but got {list(merged)} and {list(shape)}")
        merged = tuple(map(max, merged, shape))
    return merged


def broadcast(a: Shape, b: Shape) -> Shape:
    if a == b:
        return a
    dims = []
    for m, n in zip_longest(reversed(a), reversed(b), fillvalue=1):
        if m == 1 or n == 1:
            dims.append(m * n)
        elif m == n or OPEN in (m, n):
            dims.append(max(m, n))
        else:
            raise ValueError(f"shapes {list(a)} and {list(b)} do not broadcast")
    return tuple(reversed(dims))


def normalize_axis(axis: int, rank: int) -> int:
    """`axis` counted from the front. A 0-D tensor answers to 0 and -1, as in Paddle."""
    bound = max(rank, 1)
    if not -bound <= axis < bound:
        raise ValueError(f"axis {axis} is out of range; it must be in [{-bound}, {bound - 1}]")
    return axis % bound


def declared(dims: MaybeInts) -> Shape:
    """The shape of a tensor to be created."""
    if any(dim is not None and dim < 0 for dim in dims):
        raise ValueError(f"the shape {list(dims)} has a negative size")
    return tuple(OPEN if dim is None else dim for dim in dims)


def reduction_axes(axes: Sequence[int], rank: int) -> tuple[int, ...]:
    """The axes to reduce, ascending. No axes means all of them."""
    if not axes:
        return tuple(range(rank))
    normalized = {normalize_axis(axis, rank) for axis in axes}
    if len(normalized) < len(axes):
        raise ValueError(f"the axes {list(axes)} name an axis twice")
    return tuple(axis for axis in range(rank) if axis in normalized)


def reduced(shape: Shape, axes: MaybeInts, keepdim: bool) -> Shape:
    if not axes:
        return (1,) * len(shape) if keepdim else ()
    known = [axis for axis in axes if axis is not None]
    chosen = reduction_axes(known, len(shape))
    if len(known) < len(axes):
        return (OPEN,) * (len(shape) if keepdim else _rank_without(shape, axes))
    if keepdim:
        return tuple(1 if axis in chosen else dim for axis, dim in enumerate(shape))
    return tuple(dim for axis, dim in enumerate(shape) if axis not in chosen)


def unsqueezed(shape: Shape, axes: MaybeInts) -> Shape:
    """Each axis counts in the result of the ones before it, unlike NumPy's `expand_dims`."""
    dims = list(shape)
    for axis in axes:
        if axis is None:
            dims = [OPEN] * (len(dims) + 1)
        else:
            dims.insert(normalize_axis(axis, len(dims) + 1), 1)
    return tuple(dims)


def squeezed(shape: Shape, axes: MaybeInts) -> Shape:
    """A named axis whose size is not 1 stays; an open one is taken to be 1."""
    if not axes:
        return tuple(dim for dim in shape if dim != 1)
    named = {normalize_axis(axis, len(shape)) for axis in axes if axis is not None}
    if None in axes:
        return (OPEN,) * _rank_without(shape, axes)
    return tuple(dim for axis, dim in enumerate(shape) if axis not in named or dim not in (1, OPEN))


def _rank_without(shape: Shape, axes: MaybeInts) -> int:
    if len(axes) > max(len(shape), 1):
        raise ValueError(f"got {len(axes)} axes for a tensor of shape {list(shape)}")
    return max(len(shape) - len(axes), 0)


def flattened(shape: Shape, start_axis: int, stop_axis: int) -> Shape:
    start, stop = normalize_axis(start_axis, len(shape)), normalize_axis(stop_axis, len(shape))
    if start > stop:
        raise ValueError(f"start_axis {start_axis} comes after stop_axis {stop_axis}")
    return (*shape[:start], size(shape[start : stop + 1]), *shape[stop + 1 :])


def reshaped(shape: Shape, target: MaybeInts) -> Shape:
    """Resolve a reshape target, in which -1 is inferred and 0 copies the input's dimension."""
    impossible = ValueError(f"cannot reshape {list(shape)} to {list(target)}")
    if target.count(-1) > 1 or any(dim is not None and dim < -1 for dim in target):
        raise ValueError(f"{impossible}: only one size may be negative, and it must be -1")

    # For an empty input Paddle reads a 0 as a size, so long as that leaves -1 something to mean.
    zeros = target.count(0)
    literal = 0 in shape and (-1 not in target or zeros == shape.count(0))
    copied = [] if literal else [axis for axis, dim in enumerate(target) if dim == 0]
    if copied and copied[-1] >= len(shape):
        raise ValueError(f"{impossible}: the 0 at axis {copied[-1]} has no dimension to copy")
    dims = [shape[i] if i in copied else OPEN if n is None else n for i, n in enumerate(target)]

    if -1 not in target:
        if OPEN not in (size(shape), size(dims)) and size(shape) != size(dims):
            raise impossible
        return tuple(dims)
    have = size([n for i, n in enumerate(shape) if i not in copied and not (literal and n == 0)])
    taken = size([OPEN if dim is None else dim for dim in target if dim not in (0, -1)])
    if OPEN not in (have, taken):
        if have % taken:
            raise impossible
        dims[target.index(-1)] = have // taken
    return tuple(dims)


def stacked(shapes: Sequence[Shape], axis: int) -> Shape:
    dims = list(common(shapes))
    dims.insert(normalize_axis(axis, len(dims) + 1), len(shapes))
    return tuple(dims)


def matrix_product(x: Shape, y: Shape, transpose_x: bool, transpose_y: bool) -> Shape:
    """NumPy's `matmul`, after transposing the last two axes where asked. Vectors ignore that."""
    if not x or not y:
        raise ValueError(f"operands need a dimension, but the shapes are {list(x)} and {list(y)}")
    *rows, x_inner = x[-2:][::-1] if transpose_x else x[-2:]
    y_inner, *columns = y[-2:][::-1] if transpose_y else y[-2:]
    if not compatible((x_inner,), (y_inner,)):
        raise ValueError(
            f"inner sizes differ: {x_inner} in x of shape {list(x)}, "
            f"{y_inner} in y of shape {list(y)}"
        )
    return (*broadcast(x[:-2], y[:-2]), *rows, *columns)


def as_matrix(shape: Shape, row_dims: int) -> Shape:
    """The matrix whose rows are the first `row_dims` dimensions and whose columns are the rest."""
    if not 0 < row_dims < len(shape):
        raise ValueError(f"cannot split the shape {list(shape)} after {row_dims} dimensions")
    return size(shape[:row_dims]), size(shape[row_dims:])
