"""Sums and means, over axes or over a list of tensors."""

import math
import operator
from functools import reduce

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import INDICES, INEXACT, DType
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import TensorType
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.kernels.precision import narrow, scalar, widen
from minigraph.kernels.tracing import Array, Arrays, Backend, Ints, Shaped, Tensor, kernel
from minigraph.kernels.unary import convert


def _total(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
    # The order of a summation follows the memory layout, so the layout must not vary.
    wide = xp.asarray(widen(x), order="C")
    chosen = shapes.reduction_axes(axes, x.ndim)
    return xp.sum(wide, axis=chosen, dtype=wide.dtype, keepdims=keepdim)


def _count(x: Shaped, axes: Ints) -> int:
    return math.prod(x.shape[axis] for axis in shapes.reduction_axes(axes, x.ndim))


def _spread(xp: Backend, gradient: Array, x: Shaped, axes: Ints) -> Array:
    kept = convert(gradient, dtypes.as_dtype(x.dtype)).reshape(shapes.reduced(x.shape, axes, True))
    return xp.broadcast_to(kept, x.shape).copy()


def _sum_dtype(source: DType, requested: DType | None) -> DType:
    return requested or (dtypes.int64 if source in (dtypes.bool_, dtypes.int32) else source)


def _infer_sum(x: Tensor, axes: MaybeInts, keepdim: bool, dtype: DType | None) -> TensorType:
    return TensorType(_sum_dtype(x.dtype, dtype), shapes.reduced(x.shape, axes, keepdim))


@kernel(_infer_sum)
def sum_over(xp: Backend, x: Array, axes: Ints, keepdim: bool, dtype: DType | None) -> Array:
    x = convert(x, _sum_dtype(dtypes.as_dtype(x.dtype), dtype))
    return narrow(_total(xp, x, axes, keepdim), x)


@kernel(like_first(INEXACT))
def sum_grad(xp: Backend, x: Shaped, out_grad: Array, axes: Ints) -> Array:
    return _spread(xp, out_grad, x, axes)


def _infer_mean(x: Tensor, axes: MaybeInts, keepdim: bool) -> TensorType:
    dtypes.require(x.dtype, INEXACT)
    return TensorType(x.dtype, shapes.reduced(x.shape, axes, keepdim))


@kernel(_infer_mean)
def mean(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
    return narrow(_total(xp, x, axes, keepdim) / scalar(_count(x, axes), x), x)


@kernel(like_first(INEXACT))
def mean_grad(xp: Backend, x: Shaped, out_grad: Array, axes: Ints) -> Array:
    return _spread(xp, widen(out_grad) / scalar(_count(x, axes), x), x, axes)


def _infer_add_n(terms: list[Tensor]) -> TensorType:
    dtype = same_dtype(terms, INDICES + INEXACT)
    return TensorType(dtype, shapes.common([term.shape for term in terms]))


@kernel(_infer_add_n)
def add_n(xp: Backend, terms: Arrays) -> Array:
    """Adds from left to right, which fixes the order in which gradients accumulate."""
    shapes.common([term.shape for term in terms])
    return narrow(reduce(operator.add, map(widen, terms)), terms[0])
