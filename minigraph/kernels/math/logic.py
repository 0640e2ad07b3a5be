"""Truth values and bits, element by element and over axes. Whatever is not 0 is true, even nan."""

import operator
from collections.abc import Callable

from minigraph.core import shapes
from minigraph.core.dtypes import ALL, INDICES, INEXACT, INTEGERS, bool_
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import TensorType
from minigraph.kernels.inference import broadcasting, like_first
from minigraph.kernels.math.unary import convert
from minigraph.kernels.precision import widen
from minigraph.tracing import (
    Array,
    Backend,
    BinaryKernel,
    Ints,
    Kernel,
    Symbol,
    UnaryKernel,
    kernel,
)

BITS = (bool_, *INTEGERS)


def _connective(combine: Callable[[Array, Array], Array]) -> BinaryKernel:
    def compute(xp: Backend, x: Array, y: Array) -> Array:
        return combine(convert(x, bool_), convert(y, bool_))

    return Kernel(compute, broadcasting(ALL, result=bool_))


def _bit_by_bit(combine: Callable[[Array, Array], Array]) -> BinaryKernel:
    def compute(xp: Backend, x: Array, y: Array) -> Array:
        return combine(x, y)

    return Kernel(compute, broadcasting(BITS))


def _truths(x: Symbol) -> TensorType:
    return TensorType(bool_, x.shape)


def _predicate(function: str) -> UnaryKernel:
    def compute(xp: Backend, x: Array) -> Array:
        return getattr(xp, function)(widen(x))

    return Kernel(compute, _truths, dtypes=INDICES + INEXACT)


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
bitwise_and = _bit_by_bit(operator.and_)
bitwise_or = _bit_by_bit(operator.or_)
bitwise_xor = _bit_by_bit(operator.xor)
isnan = _predicate("isnan")
isinf = _predicate("isinf")
isfinite = _predicate("isfinite")
all_over = _quantifier("all")
any_over = _quantifier("any")


@kernel(like_first(BITS))
def bitwise_not(xp: Backend, x: Array) -> Array:
    return ~x


@kernel(_truths)
def logical_not(xp: Backend, x: Array) -> Array:
    return ~convert(x, bool_)
