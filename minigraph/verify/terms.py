"""What a value is computed from, in a normal form. Equal terms are one object, and equal values.

Constants go by their bits, a chain of reshapes by its last shape, and a short vector of integers
by its elements, since that is where two spellings of one model mostly differ.
"""

import hashlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.types import OPEN, HostArray, TensorType
from minigraph.tracing import AnyKernel

Head = (
    AnyKernel
    | Literal["input", "constant", "view", "size", "element", "integers", "result"]
    | Literal["slice", "resize", "if", "loop", "carried", "after", "iteration"]
)
_INTEGER = TensorType(dtypes.int64, ())
_MOST_ELEMENTS = 64


@dataclass(eq=False, repr=False, slots=True)  # spelt out, a shared graph is endless
class Term:
    head: Head
    parts: tuple[Hashable, ...]
    """Terms, plain values, and tuples of both."""
    type: TensorType
    number: int
    """In the order of making."""
    array: HostArray | None = None
    """Of a constant."""
    is_size: bool = False
    """Whether it is an integer made of sizes alone, which int32 holds as well as int64."""
    as_size: "Term | None" = None
    """A product of sizes may overflow. This is the same without a dtype, for use in a shape."""

    @property
    def operand(self) -> "Term":
        return cast(Term, self.parts[0])

    def children(self) -> Iterator["Term"]:
        return (leaf for leaf in leaves(self.parts) if isinstance(leaf, Term))


Integer = int | Term
Dims = tuple[Integer, ...]
"""One may be OPEN, for whatever the others leave."""


def leaves(part: object) -> Iterator[object]:
    if isinstance(part, tuple):
        for item in part:
            yield from leaves(item)
    else:
        yield part


def has_elements(type: TensorType) -> bool:
    is_short = len(type.shape) <= 1 and 0 <= shapes.size(type.shape) <= _MOST_ELEMENTS
    return is_short and type.dtype in dtypes.INDICES


def as_size(element: Integer) -> Integer:
    return element.as_size or element if isinstance(element, Term) else element


def root(term: Term) -> Term:
    return term.operand if term.head == "view" else term


class Terms:
    """The table that makes equal terms one."""

    def __init__(self) -> None:
        self._all: dict[Hashable, Term] = {}

    def term(self, head: Head, type: TensorType, *parts: Hashable) -> Term:
        if (found := self._all.get((head, parts))) is None:
            found = self._all[head, parts] = Term(head, parts, type, len(self._all))
        return found

    def constant(self, values: object) -> Term:
        array = np.asarray(values, order="C")
        type = TensorType(dtypes.as_dtype(array.dtype), array.shape)
        digest = hashlib.sha256(array.reshape(-1).view(np.uint8).data).digest()
        term = self.term("constant", type, type, digest)
        term.array = array
        return term

    def integer(self, head: Head, *parts: Hashable, is_size: bool = False) -> Term:
        term = self.term(head, _INTEGER, *parts)
        term.is_size = is_size
        return term

    def dims(self, x: Term) -> Dims:
        """With a term for each size that is open."""
        named = x.parts[1] if x.head == "view" else x.type.shape
        assert isinstance(named, tuple)
        return tuple(
            self.integer("size", x, axis, is_size=True) if dim == OPEN else dim
            for axis, dim in enumerate(named)
        )

    def view(self, x: Term, dims: Dims) -> Term:
        """The elements of `x`, in order, in this shape."""
        shape = tuple(dim if isinstance(dim, int) else OPEN for dim in dims)
        type, x = x.type._replace(shape=shape), root(x)
        if x.array is not None:
            return self.constant(x.array.reshape(shape))
        if has_elements(x.type) and has_elements(type):
            return self.integers(self.elements(x), type)
        dims = shape if shape.count(OPEN) <= 1 else dims
        is_same = dims == (x.type.shape if shape.count(OPEN) <= 1 else self.dims(x))
        return x if is_same else self.term("view", type, x, dims)

    def elements(self, x: Term) -> Dims:
        if x.array is not None:
            return tuple(x.array.reshape(-1).tolist())
        if x.head == "integers":
            return cast(Dims, x.parts[0])
        count = shapes.size(x.type.shape)
        return tuple(self.integer("element", root(x), index) for index in range(count))

    def integers(self, elements: Sequence[Integer], type: TensorType) -> Term:
        if all(isinstance(element, int) for element in elements):
            return self.constant(np.array(elements).astype(type.dtype.numpy).reshape(type.shape))
        if isinstance(first := elements[0], Term) and first.head == "element":
            whole = first.operand
            if whole.type == type and self.elements(whole) == tuple(elements):
                return whole
        return self.term("integers", type, tuple(elements), type)
