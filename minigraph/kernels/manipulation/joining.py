"""Joining tensors along an axis that they have, and cutting one apart."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from minigraph.core import dtypes, shapes
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.folding import known_elements
from minigraph.kernels.inference import same_dtype
from minigraph.tracing import Array, Arrays, Backend, Ints, Known, Results, Shaped, Symbol, kernel

_MOST_PARTS = 2**14


def _resized(shape: Shape, axis: int | None, size: int) -> Shape:
    if not shape:
        raise ValueError("a 0-D tensor has no axis to be joined or split along")
    if axis is None:
        return (OPEN,) * len(shape)
    axis = shapes.normalize_axis(axis, len(shape))
    return (*shape[:axis], size, *shape[axis + 1 :])


def _joined(parts: Sequence[Shaped], axis: int | None) -> Shape:
    first = parts[0].shape
    others = [_resized(part.shape, axis, OPEN) for part in parts]
    try:
        shape = shapes.common(others)
    except ValueError:
        listed = ", ".join(str(list(part.shape)) for part in parts)
        raise ValueError(f"the shapes may differ only along the axis, but are {listed}") from None
    sizes = [OPEN] if axis is None else [part.shape[axis % len(first)] for part in parts]
    return _resized(shape, axis, OPEN if OPEN in sizes else sum(sizes))


def _infer_concat(parts: list[Symbol], axis: int | None) -> TensorType:
    return TensorType(same_dtype(parts, dtypes.ALL), _joined(parts, axis))


def _fold_concat(parts: list[Symbol], axis: int | None) -> Known | None:
    elements = known_elements(*parts)
    return None if elements is None or axis is None else tuple(elements)


@kernel(_infer_concat, fold=_fold_concat)
def concat(xp: Backend, parts: Arrays, axis: int) -> Array:
    _joined(parts, axis)
    return xp.concatenate(parts, axis=axis)


def _cut(x: Array, axis: int, sizes: Sequence[int]) -> Results:
    before = (slice(None),) * (axis % x.ndim)
    parts = [x[*before, start:stop] for start, stop in pairwise(accumulate(sizes, initial=0))]
    return tuple(parts) if len(parts) > 1 else parts[0]


@kernel(lambda parts, out_grad, axis: [part.type for part in parts])
def concat_grad(xp: Backend, parts: Arrays, out_grad: Array, axis: int) -> Results:
    return _cut(out_grad, axis, [part.shape[axis] for part in parts])


def _part_count(count: int) -> int:
    if not 0 < count <= _MOST_PARTS:
        raise ValueError(f"there must be 1 to {_MOST_PARTS} parts, not {count}")
    return count


def _sizes(shape: Shape, sections: MaybeInts, count: int, axis: int | None) -> list[int]:
    _part_count(count or len(sections))
    _resized(shape, axis, 0)
    whole = OPEN if axis is None else shape[axis]
    if count:
        if whole != OPEN and whole % count:
            raise ValueError(f"cannot split a size of {whole} into {count} equal parts")
        return [OPEN if whole == OPEN else whole // count] * count

    if sections.count(-1) > 1 or any(size is not None and size < -1 for size in sections):
        raise ValueError(f"of the sections {list(sections)} only one may be negative, as -1")
    sizes = [OPEN if size is None else size for size in sections]
    if whole == OPEN or None in sections:
        return sizes
    rest = whole - sum(size for size in sizes if size != -1)
    if rest < 0 or (rest and -1 not in sizes):
        raise ValueError(f"the sections {sizes} do not add up to the size {whole}")
    return [rest if size == -1 else size for size in sizes]


def _infer_split(x: Symbol, sections: MaybeInts, count: int, axis: int | None) -> list[TensorType]:
    sizes = _sizes(x.shape, sections, count, axis)
    return [TensorType(x.dtype, _resized(x.shape, axis, size)) for size in sizes]


@kernel(_infer_split)
def split(xp: Backend, x: Array, sections: Ints, count: int, axis: int) -> Results:
    """Into `count` equal parts or, if that is 0, into `sections`, where -1 takes the rest."""
    return _cut(x, axis, _sizes(x.shape, sections, count, axis))


def _slices(shape: Shape, axis: int, count: int) -> list[Shape]:
    _resized(shape, axis, 0)
    size, rest = shape[axis], list(shape)
    if size == OPEN and not count:
        raise ValueError(f"axis {axis} of {list(shape)} is open, so its slices cannot be counted")
    if count and size not in (count, OPEN):
        raise ValueError(f"num is {count}, but axis {axis} has the size {size}")
    del rest[axis]
    return [tuple(rest)] * _part_count(count or size)


@kernel(lambda x, *how: [TensorType(x.dtype, shape) for shape in _slices(x.shape, *how)])
def unstack(xp: Backend, x: Array, axis: int, count: int) -> Results:
    """Each slice along the axis. A `count` of 0 leaves their number to its size."""
    stacked = xp.moveaxis(x, axis, 0)
    parts = [stacked[index, ...] for index in range(len(_slices(x.shape, axis, count)))]
    return tuple(parts) if len(parts) > 1 else parts[0]
