"""Lists of tensors that grow. Like any value, one never changes once it is made."""

import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate, islice, pairwise, zip_longest
from typing import TypeVar

from minigraph.core import dtypes, shapes
from minigraph.core.array_types import array_of, blank_array, element_of, is_array, joined
from minigraph.core.dtypes import DType
from minigraph.core.errors import lacking
from minigraph.core.types import OPEN, TensorType
from minigraph.kernels.inference import type_of_first
from minigraph.kernels.precision import narrow, widen
from minigraph.tracing import Array, Backend, Ints, Known, Shaped, Symbol, kernel

T = TypeVar("T")


class TensorArray:
    """The first `length` of `items`, so that an array and its extension can share them.

    In a gradient, None and whatever lies beyond the end stand for zeros.
    """

    def __init__(self, items: Sequence[Array | None] = ()) -> None:
        self._items, self.length = list(items), len(items)

    def __iter__(self) -> Iterator[Array | None]:
        return islice(self._items, self.length)

    def at(self, index: int) -> Array | None:
        return self._items[index] if index < self.length else None

    def replaced(self, index: int, item: Array | None) -> "TensorArray":
        if index != self.length or index != len(self._items):
            items = [*self, *[None] * (index + 1 - self.length)]
            items[index] = item
            return TensorArray(items)
        longer = TensorArray()
        longer._items, longer.length = self._items, index + 1
        self._items.append(item)
        return longer


def zeros_like(xp: Backend, x: Shaped) -> Array:
    return TensorArray() if isinstance(x, TensorArray) else xp.zeros(x.shape, x.dtype)


def total(terms: Sequence[Array | None]) -> Array | None:
    """From left to right, of tensors or of arrays of them."""
    present = [term for term in terms if term is not None]
    if present and isinstance(present[0], TensorArray):
        return TensorArray(list(map(total, zip_longest(*present))))
    return narrow(reduce(operator.add, map(widen, present)), present[0]) if present else None


def common_type(types: Sequence[TensorType]) -> TensorType:
    both: TensorType | None = types[0]
    for type in types[1:]:
        if (both := both and joined(both, type)) is None:
            raise TypeError(f"an array's elements may differ only in size: {types[0]} and {type}")
    assert both
    return both


def _require_array(array: Symbol) -> None:
    if not is_array(array.dtype):
        raise TypeError(f"expected a tensor array, but got {array.type}")


@kernel(blank_array)
def create(xp: Backend, dtype: DType) -> TensorArray:
    return TensorArray()


def _infer_write(array: Symbol, x: Symbol, index: int | None) -> TensorType:
    _require_array(array)
    return common_type([array.type, array_of(x.type)])


@kernel(_infer_write)
def write(xp: Backend, array: Array, x: Array, index: int) -> Array:
    if not 0 <= index <= array.length:
        error = ValueError(f"cannot write element {index} of an array of {array.length}")
        raise lacking("gaps in a tensor array", error) if index > 0 else error
    return array.replaced(index, x)


@kernel(lambda x, out_grad, index: [out_grad.type, x.type])
def write_grad(xp: Backend, x: Shaped, out_grad: Array, index: int) -> tuple[Array, Array]:
    if (own := out_grad.at(index)) is None:
        return out_grad, zeros_like(xp, x)
    return out_grad.replaced(index, None), own


@kernel(lambda array, index: element_of(array.type))
def read(xp: Backend, array: Array, index: int) -> Array:
    if not 0 <= index < array.length:
        raise ValueError(f"cannot read element {index} of an array of {array.length}")
    return array.at(index)


@kernel(lambda out_grad, index: array_of(out_grad.type))
def read_grad(xp: Backend, out_grad: Array, index: int) -> TensorArray:
    return TensorArray().replaced(index, out_grad)


def only_bound(bounds: Sequence[T]) -> T:
    if len(bounds) != 1:
        raise ValueError(f"an array has one axis, but got {len(bounds)} bounds")
    return bounds[0]


def _infer_part(array: Symbol, *bounds: Known) -> TensorType:
    _require_array(array)
    for each in bounds:
        only_bound(each)
    return array.type


def _position(array: TensorArray, index: int) -> int:
    """As in Paddle, one before the front is the first."""
    if index >= array.length or not array.length:
        raise ValueError(f"cannot read element {index} of an array of {array.length}")
    return max(index + array.length, 0) if index < 0 else index


@kernel(lambda array, starts: element_of(_infer_part(array, starts)))
def element(xp: Backend, array: Array, starts: Ints) -> Array:
    """A negative index counts from the end."""
    return array.at(_position(array, *starts))


@kernel(type_of_first)
def element_grad(xp: Backend, array: Shaped, out_grad: Array, starts: Ints) -> TensorArray:
    return TensorArray().replaced(_position(array, *starts), out_grad)


def _span(array: TensorArray, start: int, end: int) -> slice:
    """As in Python, but from -1 to the front is the last element."""
    first, stop, _ = slice(start, end).indices(array.length)
    return slice(first, None if (start, stop) == (-1, 0) else stop)


@kernel(_infer_part)
def part(xp: Backend, array: Array, starts: Ints, ends: Ints) -> TensorArray:
    return TensorArray([*array][_span(array, *starts, *ends)])


@kernel(type_of_first)
def part_grad(xp: Backend, array: Shaped, out_grad: Array, starts: Ints, ends: Ints) -> TensorArray:
    first = _span(array, *starts, *ends).start
    return TensorArray([*[None] * first, *out_grad])


@kernel(lambda array, index: _infer_part(array))
def without(xp: Backend, array: Array, index: int) -> TensorArray:
    if not -array.length <= index < array.length:
        raise ValueError(f"cannot remove element {index} of an array of {array.length}")
    items = [*array]
    del items[index]
    return TensorArray(items)


def _infer_length(array: Symbol) -> TensorType:
    _require_array(array)
    return TensorType(dtypes.int64, (1,))


@kernel(_infer_length, on_host=True)
def length(xp: Backend, array: Shaped) -> Array:
    return xp.asarray([array.length], dtype="int64")


def _infer_join(array: Symbol, axis: int, stacks: bool) -> list[TensorType]:
    dtype, shape = element_of(array.type)
    if not (shape or stacks):
        raise ValueError("0-D elements can be stacked, but not concatenated")
    dims = list(shapes.stacked([shape], axis) if stacks else shape)
    dims[shapes.normalize_axis(axis, len(dims))] = OPEN
    return [TensorType(dtype, tuple(dims)), TensorType(dtypes.int32, (OPEN,))]


@kernel(_infer_join)
def join(xp: Backend, array: Array, axis: int, stacks: bool) -> tuple[Array, Array]:
    """The whole, and each element's size along the axis, or 1 if it has no such axis."""
    if not (parts := list(array)):
        raise ValueError("the array is empty")
    whole = (xp.stack if stacks else xp.concatenate)(parts, axis=axis)
    return whole, xp.asarray([(*x.shape, 1)[axis % whole.ndim] for x in parts], dtype="int32")


@kernel(type_of_first)
def join_grad(xp: Backend, array: Array, out_grad: Array, axis: int, stacks: bool) -> TensorArray:
    before = (slice(None),) * (axis % out_grad.ndim)
    ends = accumulate((1 if stacks else part.shape[axis] for part in array), initial=0)
    spans = zip(array, pairwise(ends), strict=True)
    return TensorArray([out_grad[*before, a:b].reshape(part.shape) for part, (a, b) in spans])
