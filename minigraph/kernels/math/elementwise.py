"""Arithmetic and comparisons between two broadcast tensors, with their gradients.

A complex gradient is the conjugate derivative times the incoming gradient, as in Paddle.
"""

import operator
from collections.abc import Callable

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import ALL, COMPLEXES, FLOATS, INDICES, INEXACT, INTEGERS, DType
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.canonical import dense
from minigraph.kernels.deferred_checks import any_fault
from minigraph.kernels.inference import broadcasting, same_dtype
from minigraph.kernels.precision import conjugate, is_complex, is_integer, narrow, select, widen
from minigraph.tracing import Array, Backend, BinaryKernel, Kernel, Rule, Symbol, TernaryKernel

Formula = Callable[..., Array]


def _binary(supported: tuple[DType, ...], formula: Formula) -> BinaryKernel:
    def compute(xp: Backend, x: Array, y: Array) -> Array:
        if x.dtype.itemsize != 2:
            return formula(xp, x, y)
        return narrow(formula(xp, widen(x), widen(y)), x)

    return Kernel(compute, broadcasting(supported))


def _comparison(function: str) -> BinaryKernel:
    def compute(xp: Backend, x: Array, y: Array) -> Array:
        return getattr(xp, function)(widen(x), widen(y))

    return Kernel(compute, broadcasting(ALL, result=dtypes.bool_))


def _gradients(
    for_x: Formula, for_y: Formula, supported: tuple[DType, ...] = INEXACT
) -> tuple[TernaryKernel, TernaryKernel]:
    """A kernel for each operand's gradient, so that a plan can leave either out."""

    def with_respect_to(operand: int, formula: Formula) -> TernaryKernel:
        def infer(x: Symbol, y: Symbol, out_grad: Symbol) -> TensorType:
            return TensorType(same_dtype((x, y, out_grad), supported), (x, y)[operand].shape)

        def compute(xp: Backend, x: Array, y: Array, out_grad: Array) -> Array:
            if x.dtype.itemsize == 2:
                wide = map(widen, (x, y, out_grad))
                return narrow(unbroadcast(xp, formula(xp, *wide), (x, y)[operand].shape), x)
            return unbroadcast(xp, formula(xp, x, y, out_grad), (x, y)[operand].shape)

        return Kernel(compute, Rule(infer, supported))

    return with_respect_to(0, for_x), with_respect_to(1, for_y)


def unbroadcast(xp: Backend, gradient: Array, shape: Shape) -> Array:
    """Sum `gradient` down to `shape` in one reduction, so that its order is always the same."""
    if gradient.shape == shape:
        return gradient
    padded = (1,) * (gradient.ndim - len(shape)) + shape
    axes = tuple(axis for axis, dim in enumerate(padded) if dim != gradient.shape[axis])
    return xp.sum(dense(xp, gradient), axis=axes).reshape(shape)


def _refuse_zero_divisor(xp: Backend, y: Array) -> None:
    if any_fault(xp, y == 0):
        raise ValueError("integer division by zero")


def _floor_divide(xp: Backend, x: Array, y: Array) -> Array:
    if is_integer(x):
        _refuse_zero_divisor(xp, y)
        return xp.floor_divide(x, y)
    # Not floor(x / y), which CuPy computes: that makes 1.0 // 0.1 ten, with a remainder of 0.1.
    rest = xp.fmod(x, y)
    quotient = xp.rint((x - rest) / y) - _overshoots(rest, y).astype(x.dtype)
    return xp.where(y == 0, x / y, quotient)


def _remainder(xp: Backend, x: Array, y: Array) -> Array:
    if is_integer(x):
        _refuse_zero_divisor(xp, y)
        return xp.remainder(x, y)
    if is_complex(x):
        return x - xp.rint(x / y) * y
    rest = xp.fmod(x, y)
    return xp.where(_overshoots(rest, y), rest + y, rest)


def _overshoots(rest: Array, y: Array) -> Array:
    """Where a division that rounded towards zero rounded up."""
    return (rest != 0) & ((rest < 0) != (y < 0))


def _divide(xp: Backend, x: Array, y: Array) -> Array:
    if x.dtype.kind == "b":
        _refuse_zero_divisor(xp, y)
        return x & y
    if is_integer(x):
        floored = _floor_divide(xp, x, y)
        return floored + ((floored < 0) & (floored * y != x)).astype(x.dtype)  # truncates
    return x / y


def power(xp: Backend, x: Array, y: Array) -> Array:
    if not is_integer(x):
        return xp.power(x, y)
    # A negative power truncates to 0, except of 1 and -1, where only its parity counts.
    return select(xp, (y >= 0) | (xp.abs(x) == 1), xp.power(x, xp.where(y < 0, y & 1, y)))


def power_base_gradient(xp: Backend, x: Array, y: Array, grad: Array) -> Array:
    return select(xp, y != 0, grad * conjugate(y * xp.power(x, y - 1)))


def _power_exponent_gradient(xp: Backend, x: Array, y: Array, grad: Array) -> Array:
    return select(xp, (x != 0) | (y.real < 0), grad * conjugate(xp.log(x) * xp.power(x, y)))


def _if_greater(xp: Backend, a: Array, b: Array, grad: Array) -> Array:
    """All of the gradient where `a` wins, half at a tie, and none where either is nan."""
    wins, ties = select(xp, a > b, grad), a == b
    if xp is np and not np.count_nonzero(ties):  # a GPU would have to be waited for
        return wins
    return xp.where(ties, grad / 2, wins)


def _where_x_is_greater(xp: Backend, x: Array, y: Array, grad: Array) -> Array:
    return _if_greater(xp, x, y, grad)


def _where_y_is_greater(xp: Backend, x: Array, y: Array, grad: Array) -> Array:
    return _if_greater(xp, y, x, grad)


def _choice(prefers: Formula) -> tuple[BinaryKernel, tuple[TernaryKernel, TernaryKernel]]:
    """x where it is preferred or y is nan, and otherwise y. The chosen one gets the gradient."""

    def takes_x(x: Array, y: Array) -> Array:
        return prefers(x, y) | (y != y)

    return _binary(INDICES + FLOATS, lambda xp, x, y: xp.where(takes_x(x, y), x, y)), _gradients(
        lambda xp, x, y, grad: select(xp, takes_x(x, y), grad),
        lambda xp, x, y, grad: select(xp, ~takes_x(x, y), grad),
    )


add = _binary(ALL, lambda xp, x, y: x + y)
add_grads = _gradients(lambda xp, x, y, grad: grad, lambda xp, x, y, grad: grad)

subtract = _binary(INTEGERS + INEXACT, lambda xp, x, y: x - y)
subtract_grads = _gradients(lambda xp, x, y, grad: grad, lambda xp, x, y, grad: -grad)

multiply = _binary(ALL, lambda xp, x, y: x * y)
multiply_grads = _gradients(
    lambda xp, x, y, grad: grad * conjugate(y), lambda xp, x, y, grad: grad * conjugate(x)
)

divide = _binary(ALL, _divide)
divide_grads = _gradients(
    lambda xp, x, y, grad: grad / conjugate(y), lambda xp, x, y, grad: -grad * conjugate(x / y / y)
)

maximum = _binary(INDICES + FLOATS, lambda xp, x, y: xp.maximum(x, y))
maximum_grads = _gradients(_where_x_is_greater, _where_y_is_greater)

minimum = _binary(INDICES + FLOATS, lambda xp, x, y: xp.minimum(x, y))
minimum_grads = _gradients(_where_y_is_greater, _where_x_is_greater)

fmax, fmax_grads = _choice(operator.ge)
fmin, fmin_grads = _choice(operator.le)

elementwise_pow = _binary(INDICES + INEXACT, power)
elementwise_pow_grads = _gradients(power_base_gradient, _power_exponent_gradient)

floor_divide = _binary(INTEGERS + FLOATS, _floor_divide)

remainder = _binary(INDICES + FLOATS + COMPLEXES, _remainder)
remainder_grads = _gradients(
    lambda xp, x, y, grad: grad, lambda xp, x, y, grad: -grad * _floor_divide(xp, x, y), FLOATS
)

equal = _comparison("equal")
not_equal = _comparison("not_equal")
less_than = _comparison("less")
less_equal = _comparison("less_equal")
greater_than = _comparison("greater")
greater_equal = _comparison("greater_equal")
