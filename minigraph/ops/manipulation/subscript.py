"""`x[...]` and iteration, by slice, strided_slice and unsqueeze, and then by tensors."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import TypeGuard

import numpy as np

from minigraph.core import dtypes
from minigraph.core.array_types import is_array
from minigraph.core.errors import lacking, unsupported
from minigraph.core.types import OPEN
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.transaction import api
from minigraph.ir.context import emit
from minigraph.ops.creation.assign import constant
from minigraph.ops.indexing.advanced import Selection, is_mask
from minigraph.ops.manipulation.integers import FAR, integer
from minigraph.ops.manipulation.slice import slice_op
from minigraph.ops.manipulation.strided_slice import pir_strided_slice
from minigraph.ops.manipulation.views import unsqueeze
from minigraph.ops.math.binary import add

Bound = int | Operand


def _is_single(part: object) -> bool:
    """Whether it picks one element of an axis, and removes that axis."""
    if isinstance(part, Operand):
        return not part.ndim and not is_mask(part)
    return isinstance(part, Integral)


def _is_advanced(part: object) -> TypeGuard[Operand]:
    return isinstance(part, Operand) and not _is_single(part)


def _span(part: object) -> int:
    """How many axes of the tensor it indexes."""
    if isinstance(part, Operand) and is_mask(part):
        return part.ndim
    return int(part is not None and part is not ...)


def _checked(part: object) -> object:
    """A list, an array or a bool becomes a tensor."""
    if isinstance(part, list | tuple | range | bool | np.bool_ | np.ndarray):
        array = np.asarray(part)
        part = constant(array if array.size or array.dtype == bool else array.astype(np.int64))
    if isinstance(part, Operand):
        is_valid = is_mask(part) or part.dtype in dtypes.INDICES
    else:
        is_valid = part is None or part is ... or isinstance(part, slice | Integral)
    if not is_valid:
        raise TypeError(
            "an index must be an int, a slice, None, ..., or a tensor or list of int32, int64 or "
            f"bool, but got {part!r}"
        )
    return part


def spelled_out(key: object, rank: int) -> list[object]:
    """Parts that span every axis, and the Nones among them."""
    parts = list(map(_checked, key if isinstance(key, tuple) else [key]))
    ellipses = [position for position, part in enumerate(parts) if part is ...]
    if len(ellipses) > 1:
        raise IndexError("an index can have only one ellipsis")
    if (count := sum(map(_span, parts))) > rank:
        raise IndexError(f"got {count} indices for a tensor with {rank} dimension(s)")
    at = ellipses[0] if ellipses else len(parts)
    return [*parts[:at], *[slice(None)] * (rank - count), *parts[at + 1 :]]


def split(parts: Sequence[object]) -> tuple[list[object], dict[int, Operand]]:
    """A basic subscript, and the tensors that then index its result, by their first axis there.

    As in Paddle, and unlike NumPy, an int is basic even among tensors.
    """
    basic, tensors = list[object](), dict[int, Operand]()
    for part in parts:
        if not _is_advanced(part):
            basic.append(part)
            continue
        axis = sum(not _is_single(each) for each in basic)
        tensors[axis] = part if part.ndim else unsqueeze(part, 0)
        basic += [slice(None)] * _span(part) if part.ndim else [None]  # a 0-D mask adds an axis
    return basic, tensors


def _range(part: slice) -> tuple[Bound, Bound, int]:
    if isinstance(part.step, Operand):
        raise unsupported("a tensor for a slice's step", "use strided_slice")
    step = 1 if part.step is None else integer("a slice's step", part.step)
    first, last = (FAR, -FAR) if step < 0 else (0, FAR)
    start = first if part.start is None else integer("a slice's start", part.start)
    end = last if part.stop is None else integer("a slice's end", part.stop)
    return start, end, step


def _element(part: object, axis: int, size: int) -> tuple[Bound, Bound]:
    if isinstance(index := integer("an index", part), Operand):
        return index, add(index, 1)
    if size != OPEN and not -size <= index < size:
        raise IndexError(f"the index {index} is out of range for axis {axis}, of size {size}")
    return index, index + 1 or FAR


def basic_slices(
    x: Operand, parts: Sequence[object]
) -> tuple[dict[int, tuple[Bound, ...]], list[int], list[int]]:
    """Each axis's start, end and step; the axes that go; and those that a new one comes before."""
    bounds: dict[int, tuple[Bound, ...]] = {}
    dropped, added, axis = [], [], 0
    for part in parts:
        if part is None:
            added.append(axis)
            continue
        if _is_single(part):
            bounds[axis] = (*_element(part, axis, x.shape[axis]), 1)
            dropped.append(axis)
        elif isinstance(part, slice):
            bounds[axis] = _range(part)
        axis += 1
    return bounds, dropped, added


def sliced(x: Operand, parts: Sequence[object]) -> Operand:
    """By a basic subscript."""
    plain: dict[int, tuple[Bound, ...]] = {}
    strided: dict[int, tuple[Bound, ...]] = {}
    dropped = []
    for axis, part in enumerate(part for part in parts if part is not None):
        if _is_single(part):
            plain[axis] = _element(part, axis, x.shape[axis])
            dropped.append(axis)
        elif isinstance(part, slice):
            *bounds, step = _range(part)
            if step != 1:
                strided[axis] = (*bounds, step)
            elif part.start is not None or part.stop is not None:
                plain[axis] = tuple(bounds)

    if strided:
        x = emit(pir_strided_slice, x, *zip(*strided.values(), strict=True), axes=list(strided))
    if plain:
        starts, ends = zip(*plain.values(), strict=True)
        x = emit(slice_op, x, starts, ends, axes=list(plain), decrease_axis=dropped)
    remaining = [part for part in parts if not _is_single(part)]
    if added := [axis for axis, part in enumerate(remaining) if part is None]:
        x = unsqueeze(x, added)
    return x


@api
def getitem(x: Operand, key: object) -> Operand:
    """NumPy's indexing, in which a 0-D tensor of ints counts as an int."""
    if is_array(x.dtype):
        error = TypeError("a tensor array has no subscripts; use array_read and array_write")
        raise lacking("subscripts of a tensor array", error)
    basic, tensors = split(spelled_out(key, x.ndim))
    part = sliced(x, basic)
    return Selection(part, tensors).read() if tensors else part


def iterate(x: Operand) -> Iterator[Operand]:
    """Without this, Python would try x[0], x[1] and so on, for ever if the size is open."""
    if not x.ndim or x.shape[0] == OPEN:
        raise TypeError(f"cannot iterate over {x!r}: it has no first dimension of a fixed size")
    return (getitem(x, index) for index in range(x.shape[0]))


def contains(x: Operand, item: object) -> bool:
    raise TypeError(f"{x!r} has no elements until its program runs, so `in` cannot search it")
