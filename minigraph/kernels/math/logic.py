"""Truth values, element by element and over axes. Whatever is not 0 is true, even nan."""

import operator
from collections.abc import Callable

from minigraph.core import shapes
from minigraph.core.dtypes import ALL, bool_
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import TensorType
from minigraph.kernels.inference import broadcasting
from minigraph.kernels.math.unary import convert
from minigraph.tracing import Array, Backend, BinaryKernel, Ints, Kernel, Symbol, kernel


def _connective(combine: Callable[[Array, Array], Array]) -> BinaryKernel:
    def compute(xp: Backend, x: Array, y: Array) -> Array:
        return combine(convert(x, bool_), convert(y, bool_))

    return Kernel(compute, broadcasting(ALL, result=bool_))


def _quantifier(function: str) -> Kernel[[Symbol, Ints, bool], Symbol]:
    def infer(x: Symbol, axes: MaybeInts, keepdim: bool) -> TensorType:
        return TensorType(bool_, shapes.reduced(x.shape, axes, keepdim))

    def compute(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
        chosen = shapes.reduction_axes(axes, x.ndim)
        return getattr(xp, function)(convert(x, bool_), axis=chosen, keepdims=keepdim)

    return Kernel(compute, infer)


logical_and = _connective(operator.and_)
logical_or = _connective(operator.or_)
logical_xor = _connective(operator.xor)
all_over = _quantifier("all")
any_over = _quantifier("any")


@kernel(lambda x: TensorType(bool_, x.shape))
def logical_not(xp: Backend, x: Array) -> Array:
    return ~convert(x, bool_)
