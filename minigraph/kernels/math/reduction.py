"""Sums, means, products and extremes, over axes or over a list of tensors."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple, cast

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.array_types import is_array
from minigraph.core.dtypes import FLOATS, INDICES, INEXACT, INTEGERS, DType
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.control import tensor_arrays
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.kernels.math.cumulative import products_before
from minigraph.kernels.math.unary import convert
from minigraph.kernels.precision import conjugate, is_integer, narrow, scalar, widen
from minigraph.tracing import Array, Arrays, Backend, Ints, Rule, Shaped, Symbol, kernel


def total(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
    wide = canonical(xp, x)
    add_up: Callable[..., Array] = (
        np.add.reduce if xp is np else xp.sum
    )  # np.sum only wraps it, slowly
    return add_up(wide, _sizes(x.shape, axes).axes, wide.dtype, keepdims=keepdim)


class _Sizes(NamedTuple):
    axes: Ints
    terms: int
    kept: Shape


@lru_cache(maxsize=1024)
def _sizes(shape: Shape, axes: Ints) -> _Sizes:
    chosen = shapes.reduction_axes(axes, len(shape))
    return _Sizes(chosen, math.prod(shape[a] for a in chosen), shapes.reduced(shape, axes, True))


def _count(x: Shaped, axes: Ints) -> int:
    return _sizes(x.shape, axes).terms


def _spread(xp: Backend, gradient: Array, x: Shaped, axes: Ints) -> Array:
    if gradient.dtype is not x.dtype:
        gradient = convert(gradient, dtypes.as_dtype(x.dtype))
    spread = xp.empty(x.shape, x.dtype)
    spread[...] = gradient.reshape(_sizes(x.shape, axes).kept)
    return spread


def _sum_dtype(source: DType, requested: DType | None) -> DType:
    return requested or (dtypes.int64 if source in (dtypes.bool_, dtypes.int32) else source)


def _infer_sum(x: Symbol, axes: MaybeInts, keepdim: bool, dtype: DType | None) -> TensorType:
    return TensorType(_sum_dtype(x.dtype, dtype), shapes.reduced(x.shape, axes, keepdim))


@kernel(_infer_sum)
def sum_over(xp: Backend, x: Array, axes: Ints, keepdim: bool, dtype: DType | None) -> Array:
    x = convert(x, _sum_dtype(dtypes.as_dtype(x.dtype), dtype))
    return narrow(total(xp, x, axes, keepdim), x)


@kernel(like_first(INEXACT))
def sum_grad(xp: Backend, x: Shaped, out_grad: Array, axes: Ints) -> Array:
    return _spread(xp, out_grad, x, axes)


def infer_reduced(x: Symbol, axes: MaybeInts, keepdim: bool) -> TensorType:
    return TensorType(x.dtype, shapes.reduced(x.shape, axes, keepdim))


@kernel(infer_reduced, dtypes=INEXACT)
def mean(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
    return narrow(total(xp, x, axes, keepdim) / scalar(_count(x, axes), x), x)


@kernel(like_first(INEXACT))
def mean_grad(xp: Backend, x: Shaped, out_grad: Array, axes: Ints) -> Array:
    return _spread(xp, widen(out_grad) / scalar(_count(x, axes), x), x, axes)


@kernel(infer_reduced, dtypes=(dtypes.bool_, *INDICES, *INEXACT))
def product(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
    wide = canonical(xp, x)
    return narrow(xp.prod(wide, _sizes(x.shape, axes).axes, wide.dtype, keepdims=keepdim), x)


@kernel(like_first(INEXACT))
def product_grad(xp: Backend, x: Array, out_grad: Array, axes: Ints) -> Array:
    """The product of the other factors, found without dividing, since one may be 0."""
    chosen, terms, kept = _sizes(x.shape, axes)
    last = tuple(range(x.ndim - len(chosen), x.ndim))
    moved = xp.moveaxis(conjugate(widen(x)), chosen, last)
    lanes = moved.reshape(math.prod(kept), terms)
    others = products_before(xp, lanes) * products_before(xp, lanes[:, ::-1])[:, ::-1]
    others = xp.moveaxis(others.reshape(moved.shape), last, chosen)
    return narrow(others * widen(out_grad).reshape(kept), x)


def _exponentials(xp: Backend, x: Array, axes: Ints) -> tuple[Array, Array]:
    """Those of `x` less a shift that keeps them from overflowing, and that shift."""
    wide, shift = canonical(xp, x), scalar(0, x)
    if x.size:
        peak = xp.max(wide, _sizes(x.shape, axes).axes, keepdims=True)
        shift = xp.where(xp.isfinite(peak), peak, shift)
    return xp.exp(wide - shift), shift


@kernel(infer_reduced, dtypes=FLOATS)
def log_sum_exp(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
    terms, shift = _exponentials(xp, x, axes)
    result = xp.log(total(xp, terms, axes, True)) + shift
    return narrow(result.reshape(shapes.reduced(x.shape, axes, keepdim)), x)


@kernel(like_first(FLOATS))
def log_sum_exp_grad(xp: Backend, x: Array, out_grad: Array, axes: Ints) -> Array:
    terms, _ = _exponentials(xp, x, axes)
    grad = widen(out_grad).reshape(_sizes(x.shape, axes).kept)
    return narrow(terms * (grad / total(xp, terms, axes, True)), x)


def _axes_with_an_extreme(shape: Shape, axes: Ints, what: str) -> Ints:
    chosen = shapes.reduction_axes(axes, len(shape))
    if any(shape[axis] == 0 for axis in chosen):
        raise ValueError(f"the shape {list(shape)} has no {what} over the axes {list(chosen)}")
    return chosen


def _shape_of_extremes(shape: Shape, axes: MaybeInts, keepdim: bool, what: str) -> Shape:
    if None not in axes:
        _axes_with_an_extreme(shape, cast(Ints, axes), what)
    return shapes.reduced(shape, axes, keepdim)


def _infer_extreme(x: Symbol, axes: MaybeInts, keepdim: bool, what: str) -> TensorType:
    return TensorType(x.dtype, _shape_of_extremes(x.shape, axes, keepdim, what))


@kernel(partial(_infer_extreme, what="maximum"), dtypes=INDICES + FLOATS)
def max_over(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
    chosen = _axes_with_an_extreme(x.shape, axes, "maximum")
    return narrow(xp.max(canonical(xp, x), axis=chosen, keepdims=keepdim), x)


@kernel(partial(_infer_extreme, what="minimum"), dtypes=INDICES + FLOATS)
def min_over(xp: Backend, x: Array, axes: Ints, keepdim: bool) -> Array:
    chosen = _axes_with_an_extreme(x.shape, axes, "minimum")
    return narrow(xp.min(canonical(xp, x), axis=chosen, keepdims=keepdim), x)


@kernel(like_first(FLOATS))
def extreme_grad(xp: Backend, x: Array, out: Array, out_grad: Array, axes: Ints) -> Array:
    """Ties share the gradient. Nothing equals an extreme of nan, which makes each share nan."""
    kept = shapes.reduced(x.shape, axes, True)
    peak, grad = widen(out).reshape(kept), widen(out_grad).reshape(kept)
    winners = (widen(x) == peak).astype(grad.dtype)
    return narrow(winners * (grad / total(xp, winners, axes, True)), x)


def _searched(shape: Shape, axes: MaybeInts, keepdim: bool) -> Shape:
    """As in Paddle, keeping the axis of a 0-D tensor leaves a size of 1."""
    return (1,) if keepdim and axes and not shape else shape


def _infer_index(x: Symbol, axes: MaybeInts, keepdim: bool, dtype: DType, what: str) -> TensorType:
    dtypes.require(dtype, INDICES, "the result")
    searched = _searched(x.shape, axes, keepdim)
    return TensorType(dtype, _shape_of_extremes(searched, axes, keepdim, what))


def _index_of(
    find: Callable[..., Array], x: Array, axes: Ints, keepdim: bool, dtype: DType, what: str
) -> Array:
    """Along one axis or, given none, in the flattened tensor."""
    chosen = _axes_with_an_extreme(x.shape, axes, what)
    dtypes.convert_number(_count(x, axes) - 1, dtype)  # raises if the last index does not fit
    indices = find(x, axis=chosen[0] if len(chosen) == 1 else None)
    shape = shapes.reduced(_searched(x.shape, axes, keepdim), axes, keepdim)
    return convert(indices, dtype).reshape(shape)


@kernel(partial(_infer_index, what="maximum"), dtypes=INTEGERS + FLOATS)
def argmax(xp: Backend, x: Array, axes: Ints, keepdim: bool, dtype: DType) -> Array:
    """As in Paddle, a nan never wins."""
    scores = x if is_integer(x) else xp.fmax(widen(x), scalar(-math.inf, x))
    return _index_of(xp.argmax, scores, axes, keepdim, dtype, "maximum")


@kernel(partial(_infer_index, what="minimum"), dtypes=INTEGERS + FLOATS)
def argmin(xp: Backend, x: Array, axes: Ints, keepdim: bool, dtype: DType) -> Array:
    scores = x if is_integer(x) else xp.fmin(widen(x), scalar(math.inf, x))
    return _index_of(xp.argmin, scores, axes, keepdim, dtype, "minimum")


def _infer_add_n(terms: list[Symbol]) -> TensorType:
    if terms and is_array(terms[0].dtype):
        return tensor_arrays.common_type([term.type for term in terms])
    dtype = same_dtype(terms, INDICES + INEXACT)
    return TensorType(dtype, shapes.common([term.shape for term in terms]))


@kernel(Rule(_infer_add_n, INDICES + INEXACT))
def add_n(xp: Backend, terms: Arrays) -> Array:
    """Adds from left to right, which fixes the order in which gradients accumulate."""
    if not isinstance(terms[0], tensor_arrays.TensorArray):
        shapes.common([term.shape for term in terms])
    return tensor_arrays.total(terms)
