"""The types of tensor arrays, and the type that two paths through a program have in common.

An array's type has a dtype of its own, which no ordinary kernel takes, and its elements' shape.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NoReturn

from minigraph.core.dtypes import Category, DType
from minigraph.core.types import OPEN, TensorType


@dataclass(frozen=True, eq=False, repr=False)
class ArrayDType(DType):
    element: DType
    is_blank: bool
    """Whether nothing can have been written yet, so that its elements have no rank."""

    @property
    def numpy(self) -> NoReturn:
        raise TypeError(f"a {self} cannot be used as a tensor; see tensor_array_to_tensor")

    @cached_property
    def is_inexact(self) -> bool:
        return self.element.is_inexact


@cache
def array_dtype(element: DType, is_blank: bool) -> ArrayDType:
    name = f"{'empty ' * is_blank}{element} array"
    short = element.short_name + ("[0]" if is_blank else "[]")
    return ArrayDType(name, short, element.code, Category.ARRAY, 0, element, is_blank)


def is_array(dtype: DType) -> bool:
    return isinstance(dtype, ArrayDType)


def innermost(dtype: DType) -> DType:
    while isinstance(dtype, ArrayDType):
        dtype = dtype.element
    return dtype


def blank_array(dtype: DType) -> TensorType:
    return TensorType(array_dtype(innermost(dtype), True), ())


def array_of(element: TensorType) -> TensorType:
    return TensorType(array_dtype(element.dtype, False), element.shape)


def element_of(array: TensorType) -> TensorType:
    if not isinstance(array.dtype, ArrayDType):
        raise TypeError(f"expected a tensor array, but got {array}")
    if array.dtype.is_blank:
        raise ValueError("nothing has been written to this array; before a loop, write one element")
    return TensorType(array.dtype.element, array.shape)


def joined(a: TensorType, b: TensorType) -> TensorType | None:
    """Open where their sizes differ, or None if their dtypes or ranks do."""
    if isinstance(a.dtype, ArrayDType) and isinstance(b.dtype, ArrayDType):
        if a.dtype.is_blank or b.dtype.is_blank:
            is_alike = innermost(a.dtype) is innermost(b.dtype)
            return (b if a.dtype.is_blank else a) if is_alike else None
        element = joined(element_of(a), element_of(b))
        return element and array_of(element)
    if a.dtype is not b.dtype or len(a.shape) != len(b.shape):
        return None
    dims = (m if m == n else OPEN for m, n in zip(a.shape, b.shape, strict=True))
    return TensorType(a.dtype, tuple(dims))


class Disagreement(TypeError):
    def __init__(self, message: str, position: int, inner: TensorType) -> None:
        super().__init__(message)
        self.position, self.inner = position, inner
        """What the body, or the true branch, gives."""


def all_joined(
    first: list[TensorType], second: list[TensorType], is_loop: bool
) -> list[TensorType]:
    what, here, there = (
        ("loop variable", "before the body", "after it")
        if is_loop
        else ("result", "in the true branch", "in the false one")
    )
    if len(first) != len(second):
        raise ValueError(f"there are {len(first)} {what}(s) {here}, but {len(second)} {there}")
    types = []
    for position, (a, b) in enumerate(zip(first, second, strict=True)):
        if (both := joined(a, b)) is None:
            message = f"{what} {position} is {a} {here}, but {b} {there}; only sizes may differ"
            raise Disagreement(message, position, b if is_loop else a)
        types.append(both)
    return types
