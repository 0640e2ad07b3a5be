"""The kinds of argument that an op can take, and how each is checked.

An op's definition names them by annotation. After checking, a sequence that holds operands is
a list and any other is a tuple.
"""

import reprlib
from collections.abc import Callable, Sequence
from numbers import Complex, Integral, Real
from typing import Annotated, Any, TypeVar

import numpy as np

from minigraph.core.dtypes import DType, as_dtype
from minigraph.core.types import OPEN
from minigraph.ir.common.operand import Operand
from minigraph.kernels.engines import Subgraph
from minigraph.runtime.control import Body
from minigraph.tracing import Ints, Symbol

T = TypeVar("T")
Kind = Callable[[Any], Any]
"""Returns its argument in canonical form, or raises `WrongKind` with what was expected."""


_NUMBERS = {bool, int, float, complex}


class WrongArgument(TypeError, ValueError):
    """Paddle raises the one or the other, as the IR and the release have it."""


class WrongKind(TypeError):
    def of(self, name: str, arg: object) -> TypeError:
        is_operand = isinstance(arg, Operand)
        given = repr(arg) if is_operand else f"{type(arg).__name__} {reprlib.repr(arg)}"
        return WrongArgument(f"{name} must be {self}, but got {given}")


def accept(name: str, kind: Callable[[object], T], arg: object) -> T:
    try:
        return kind(arg)
    except WrongKind as expected:
        raise expected.of(name, arg) from None


def tensor(arg: object) -> Operand:
    if not isinstance(arg, Operand) or arg.is_vector:
        raise WrongKind("a tensor of the program, such as one from static.data")
    return arg


def predicate(arg: object) -> Operand:
    return tensor(arg)


def optional_tensor(arg: object) -> Operand | None:
    return None if arg is None else tensor(arg)


def tensors(arg: object) -> Operand | list[Operand]:
    if isinstance(arg, Operand):
        return arg if arg.is_vector else [arg]
    if arg is None:  # an optional vector in PIR
        return []
    if not isinstance(arg, list | tuple):
        raise WrongKind("a list of tensors")
    return [tensor(item) for item in arg]


def boolean(arg: object) -> bool:
    if not isinstance(arg, (int, np.bool_)) or arg not in (0, 1):
        raise WrongKind("a bool")
    return bool(arg)


def integer(arg: object) -> int:
    if type(arg) is not int and (not isinstance(arg, Integral) or isinstance(arg, bool)):
        raise WrongKind("an int")
    return int(arg)


def number(arg: object) -> complex:
    """An int stays an int, since a double cannot hold every int64."""
    if type(arg) in _NUMBERS:
        return arg  # type: ignore[return-value]
    if isinstance(arg, np.generic | np.ndarray) and arg.shape == ():
        return number(arg.item())
    if not isinstance(arg, Complex):
        raise WrongKind("a number")
    return float(arg) if isinstance(arg, Real) else complex(arg)


def real(arg: object) -> float:
    value = number(arg)
    if isinstance(value, complex):
        raise WrongKind("a real number")
    return value


def string(arg: object) -> str:
    if not isinstance(arg, str):
        raise WrongKind("a str")
    return arg


def _items(arg: object, expected: str) -> Sequence[object]:
    if isinstance(arg, np.ndarray):
        arg = arg.reshape(-1).tolist() if arg.ndim <= 1 else None
    if not isinstance(arg, (list, tuple, range)):
        raise WrongKind(expected)
    return arg


def ints(arg: object) -> tuple[int, ...]:
    try:
        return tuple(map(integer, _items(arg, "")))
    except WrongKind:
        raise WrongKind("a list of ints") from None


def open_shape(arg: object) -> tuple[int, ...]:
    """A declared shape, in which None or -1 leaves a dimension open."""
    try:
        dims = ints([OPEN if dim is None else dim for dim in _items(arg, "")])
    except WrongKind:
        raise TypeError(f"a shape is a list of ints, but got {arg!r}") from None
    if any(dim < OPEN for dim in dims):
        raise ValueError(
            f"a dimension is a size, or -1 if it is open, but the shape is {list(dims)}"
        )
    return dims


def numbers(arg: object) -> tuple[complex, ...]:
    return tuple(map(number, _items(arg, "a list of numbers")))


def scalar(arg: object) -> Operand | complex:
    try:
        return tensor(arg) if isinstance(arg, Operand) else number(arg)
    except WrongKind:
        raise WrongKind("a number or a tensor") from None


def int_array(arg: object) -> Operand | tuple[int, ...] | list[int | Operand]:
    if isinstance(arg, Operand):
        return tensor(arg)
    try:
        given = [arg] if isinstance(arg, (int, np.integer)) else _items(arg, "")
        items = [tensor(item) if isinstance(item, Operand) else integer(item) for item in given]
    except WrongKind:
        raise WrongKind("an int, a tensor, or a list of ints and tensors") from None
    return items if set(map(type, items)) - {int} else tuple(items)  # type: ignore[arg-type]


def optional_dtype(arg: object) -> DType | None:
    """A legacy attribute says "no dtype" with -1."""
    return None if arg is None or (type(arg) is int and arg == -1) else as_dtype(arg)


def subgraph(arg: object) -> Subgraph:
    if not isinstance(arg, Subgraph):
        raise WrongKind("what minigraph.offload has compiled")
    return arg


class Region:
    """A block of either IR."""


def region(arg: object) -> Region:
    if not isinstance(arg, Region):
        raise WrongKind("a block")
    return arg


IntsOrTensors = Sequence[int | Operand] | Operand
"""An `IntArray` as a rule sees it."""

Symbols = Sequence[Symbol]
Numbers = tuple[complex, ...]
Predicate = Annotated[Symbol, predicate]
"""A tensor that chooses between others, and so has no gradient."""

# These two are typed as a kernel gets them: as numbers, even if a tensor supplies them.
Scalar = Annotated[float, scalar]
"""A number, or a tensor of one element."""
IntArray = Annotated[Ints, int_array]
"""Ints, as a tensor or as a list in which any may be a tensor."""

BY_ANNOTATION: dict[object, Kind] = {
    Symbol: tensor,
    Symbol | None: optional_tensor,
    Symbols: tensors,
    bool: boolean,
    int: integer,
    float: real,
    complex: number,
    str: string,
    Ints: ints,
    Numbers: numbers,
    Subgraph: subgraph,
    Body: region,
    DType: as_dtype,
    DType | None: optional_dtype,
}

DIFFERENTIABLE = (tensor, optional_tensor, tensors)
"""A gradient never flows into a shape, an axis or a scalar, even one given as a tensor."""
SLOTS = (*DIFFERENTIABLE, predicate)
"""What only a tensor can give."""
