"""What API functions and lowerings take, and the checks that several of them make."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from minigraph.core.dtypes import COMPLEXES, DType
from minigraph.core.errors import unsupported
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand
from minigraph.tracing import Symbol, by_value

T = TypeVar("T")

DTypeLike = DType | str | np.dtype[np.generic] | type
ScalarLike = complex | np.generic | Operand
TensorLike = ScalarLike | NDArray[np.generic]
IntsLike = int | Operand | Sequence[int | Operand] | NDArray[np.integer]


def overridden(attribute: T, *slots: Symbol | Sequence[Symbol] | None) -> T:
    """The first of a legacy op's `slots` that is given, or else its attribute."""
    given: T = next(map(by_value, filter(None, slots)), attribute)
    return given


def require_real(**scalars: complex | Symbol) -> None:
    """For an op whose `Scalar` arguments, be they numbers or tensors, cannot be complex."""
    for name, value in scalars.items():
        if isinstance(value, complex) or (isinstance(value, Symbol) and value.dtype in COMPLEXES):
            raise TypeError(f"{name} must be a real number, but is complex")


def require_one_shape(shape: object, next_argument: object) -> None:
    """Or the 3 of `ones(2, 3)` would be taken for a dtype's number."""
    if type(shape) is int and type(next_argument) is int:
        raise unsupported("a shape as separate arguments", "put the sizes in a list")


def require_tensor(x: object, what: str = "x") -> Operand:
    """For an API function that must look at its argument before it emits anything."""
    return kinds.accept(what, kinds.tensor, x)
