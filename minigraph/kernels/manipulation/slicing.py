"""Slices, with Python's meaning: a negative bound counts from the end, and any is clamped."""

from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.folding import known_elements
from minigraph.kernels.inference import like_first
from minigraph.tracing import Array, Backend, Ints, Known, Shaped, Symbol, kernel

Key = tuple[slice | None, ...]
"""A slice for each axis, or None where a tensor has yet to supply a part of it."""


def slice_key(
    rank: int, axes: Ints, starts: Known, ends: Known, steps: Known, dropped: Ints, is_legacy: bool
) -> Key:
    for name, numbers in (("starts", starts), ("ends", ends), ("strides", steps)):
        if len(numbers) != len(axes):
            raise ValueError(f"got {len(numbers)} {name} for {len(axes)} axes")
    for named in (axes, dropped):
        if len(set(named).intersection(range(rank))) != len(named):
            raise ValueError(f"the axes {list(named)} must be distinct, and in [0, {rank})")
    if 0 in steps:
        raise ValueError("a stride cannot be 0")

    key: list[slice | None] = [slice(None)] * rank
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        if None in (start, end, step):
            key[axis] = None
            continue
        is_last_element = axis in dropped and (start, end) == (-1, 0) and step > 0  # i : i + 1
        runs_to_the_front = is_legacy and end == -1 and step < 0
        key[axis] = slice(start, None if is_last_element or runs_to_the_front else end, step)
    return tuple(key)


def selected(shape: Shape, key: Key) -> Shape:
    return tuple(
        OPEN if dim == OPEN or part is None else len(range(dim)[part])
        for dim, part in zip(shape, key, strict=True)
    )


def without(shape: Shape, dropped: Ints) -> Shape:
    for axis in dropped:
        if shape[axis] not in (1, OPEN):
            raise ValueError(
                f"axis {axis} is to be removed, so one element of it must be selected, not "
                f"{shape[axis]}" + ("" if shape[axis] else ": the index is out of range")
            )
    return tuple(dim for axis, dim in enumerate(shape) if axis not in dropped)


def _infer(
    x: Symbol, axes: Ints, starts: Known, ends: Known, steps: Known, dropped: Ints, is_legacy: bool
) -> TensorType:
    key = slice_key(x.ndim, axes, starts, ends, steps, dropped, is_legacy)
    return TensorType(x.dtype, without(selected(x.shape, key), dropped))


def _fold(
    x: Symbol, axes: Ints, starts: Known, ends: Known, steps: Known, dropped: Ints, is_legacy: bool
) -> Known | None:
    elements, key = (
        known_elements(x),
        slice_key(x.ndim, axes, starts, ends, steps, dropped, is_legacy),
    )
    return None if elements is None or None in key else tuple(elements[key])


@kernel(_infer, fold=_fold)
def sliced(
    xp: Backend,
    x: Array,
    axes: Ints,
    starts: Ints,
    ends: Ints,
    steps: Ints,
    dropped: Ints,
    is_legacy: bool,
) -> Array:
    """Then removes the `dropped` axes. If `is_legacy`, an end of -1 lies before the front."""
    part = x[slice_key(x.ndim, axes, starts, ends, steps, dropped, is_legacy)]
    return part.reshape(without(part.shape, dropped))


@kernel(like_first())
def sliced_grad(
    xp: Backend,
    x: Shaped,
    out_grad: Array,
    axes: Ints,
    starts: Ints,
    ends: Ints,
    steps: Ints,
    dropped: Ints,
    is_legacy: bool,
) -> Array:
    key = slice_key(x.ndim, axes, starts, ends, steps, dropped, is_legacy)
    grad = xp.zeros(x.shape, dtype=x.dtype)
    grad[key] = out_grad.reshape(selected(x.shape, key))
    return grad
