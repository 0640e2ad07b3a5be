"""`x[...]` and iteration, in terms of slice, strided_slice, gather and unsqueeze."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np

from minigraph.core import dtypes
from minigraph.core.array_types import is_array
from minigraph.core.errors import lacking, unsupported
from minigraph.core.types import OPEN
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.transaction import api
from minigraph.ir.context import emit
from minigraph.ops.manipulation.gather import gather
from minigraph.ops.manipulation.integers import FAR, integer
from minigraph.ops.manipulation.slice import slice_op
from minigraph.ops.manipulation.strided_slice import pir_strided_slice
from minigraph.ops.manipulation.views import unsqueeze
from minigraph.ops.math.binary import add

_FANCY = "advanced indexing"


Bound = int | Operand


def _is_single(part: object) -> bool:
    """Whether it picks one element of an axis, and removes that axis."""
    return part.ndim == 0 if isinstance(part, Operand) else isinstance(part, Integral)


def _require_supported(part: object) -> None:
    if isinstance(part, Operand):
        is_supported = part.dtype in dtypes.INDICES and part.ndim <= 1
    else:
        is_int = isinstance(part, Integral) and not isinstance(part, bool)
        is_supported = is_int or part is None or part is ... or isinstance(part, slice)
    if not is_supported:
        error = TypeError(
            "an index must be an int, a slice, None, ..., or a 0-D or 1-D tensor of int32 or "
            f"int64, but got {part!r}"
        )
        is_fancy = isinstance(part, Operand | list | tuple | range | bool | np.ndarray)
        raise lacking(_FANCY, error) if is_fancy else error


def _spelled_out(key: object, rank: int) -> list[object]:
    """One part for each axis, and the Nones among them."""
    parts = list(key) if isinstance(key, tuple) else [key]
    for part in parts:
        _require_supported(part)
    if sum(isinstance(part, Operand) and part.ndim for part in parts) > 1:
        raise lacking(_FANCY, NotImplementedError("only one index may be a 1-D tensor"))
    ellipses = [position for position, part in enumerate(parts) if part is ...]
    if len(ellipses) > 1:
        raise IndexError("an index can have only one ellipsis")
    count = sum(part is not None and part is not ... for part in parts)
    if count > rank:
        raise IndexError(f"got {count} indices for a tensor with {rank} dimension(s)")
    at = ellipses[0] if ellipses else len(parts)
    return [*parts[:at], *[slice(None)] * (rank - count), *parts[at + 1 :]]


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
    x: Operand, key: object
) -> tuple[dict[int, tuple[Bound, ...]], list[int], list[int]]:
    """Each axis's start, end and step; the axes that go; and those that a new one comes before."""
    bounds: dict[int, tuple[Bound, ...]] = {}
    dropped, added, axis = [], [], 0
    for part in _spelled_out(key, x.ndim):
        if part is None:
            added.append(axis)
            continue
        if _is_single(part):
            bounds[axis] = (*_element(part, axis, x.shape[axis]), 1)
            dropped.append(axis)
        elif isinstance(part, slice):
            bounds[axis] = _range(part)
        else:
            error = NotImplementedError(
                "cannot assign through a 1-D tensor; for one index use i[0]"
            )
            raise lacking(_FANCY, error)
        axis += 1
    return bounds, dropped, added


@api
def getitem(x: Operand, key: object) -> Operand:
    """NumPy's basic indexing. A 0-D tensor counts as an int, and a 1-D one gathers."""
    if is_array(x.dtype):
        error = TypeError("a tensor array has no subscripts; use array_read and array_write")
        raise lacking("subscripts of a tensor array", error)
    parts = _spelled_out(key, x.ndim)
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
    for axis, part in enumerate(remaining):
        if isinstance(part, Operand):
            x = gather(x, part, axis)
    return x


def iterate(x: Operand) -> Iterator[Operand]:
    """Without this, Python would try x[0], x[1] and so on, for ever if the size is open."""
    if not x.ndim or x.shape[0] == OPEN:
        raise TypeError(f"cannot iterate over {x!r}: it has no first dimension of a fixed size")
    return (getitem(x, index) for index in range(x.shape[0]))


def contains(x: Operand, item: object) -> bool:
    raise TypeError(f"{x!r} has no elements until its program runs, so `in` cannot search it")
