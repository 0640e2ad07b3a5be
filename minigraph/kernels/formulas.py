"""Kernels from formulas in each element alone, which get widened arrays.

A complex gradient is the conjugate derivative times the incoming gradient, as in Paddle.
"""

from collections.abc import Callable

from minigraph.core.dtypes import INEXACT, DType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.inference import like_first
from minigraph.kernels.precision import conjugate, narrow
from minigraph.tracing import Array, Backend, BinaryKernel, Kernel, UnaryKernel

Formula = Callable[..., Array]


def function_of(supported: tuple[DType, ...], formula: Formula) -> UnaryKernel:
    def compute(xp: Backend, x: Array) -> Array:
        return narrow(formula(xp, canonical(xp, x)), x)

    return Kernel(compute, like_first(supported))


def gradient_of(formula: Formula) -> BinaryKernel:
    """`at` is the function's argument or its result, whichever the formula is written in."""

    def compute(xp: Backend, at: Array, out_grad: Array) -> Array:
        return narrow(formula(xp, canonical(xp, at), canonical(xp, out_grad)), at)

    return Kernel(compute, like_first(INEXACT))


def chained(derivative: Formula) -> BinaryKernel:
    return gradient_of(lambda xp, at, grad: grad * conjugate(derivative(xp, at)))
