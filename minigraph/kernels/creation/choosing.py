"""Whole numbers drawn at random: evenly, or by the weights in a tensor."""

import math

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import DType
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.deferred_checks import any_fault
from minigraph.kernels.inference import like_first
from minigraph.kernels.math.unary import convert
from minigraph.kernels.philox import random_bits
from minigraph.kernels.precision import widen
from minigraph.tracing import Array, Backend, Ints, Symbol, kernel

_WORDS = 2**32


def _words(xp: Backend, stream: Ints, shape: Shape) -> Array:
    return random_bits(xp, stream, math.prod(shape)).reshape(shape)


def _fractions(xp: Backend, stream: Ints, shape: Shape) -> Array:
    """In (0, 1)."""
    return (_words(xp, stream, shape).astype(np.float64) + 0.5) / _WORDS


def _infer_integers(shape: MaybeInts, dtype: DType, low: int, high: int, *_: object) -> TensorType:
    if low >= high:
        raise ValueError(f"low must be less than high, but they are {low} and {high}")
    for bound in (low, high - 1):
        dtypes.convert_number(bound, dtype)
    return TensorType(dtype, shapes.declared(shape))


@kernel(_infer_integers, dtypes=dtypes.INDICES)
def integers(xp: Backend, shape: Ints, dtype: DType, low: int, high: int, stream: Ints) -> Array:
    """From two words each. The remainder of one would favour the lower part of a long range."""
    draws = random_bits(xp, stream, 2 * math.prod(shapes.declared(shape))).view(np.uint64)
    offsets = draws % np.uint64(high - low) if high - low < 2**64 else draws
    return (offsets.astype(np.int64) + np.int64(low)).astype(dtype.numpy).reshape(shape)


@kernel(like_first(dtypes.FLOATS))
def bernoulli(xp: Backend, x: Array, stream: Ints) -> Array:
    chances = widen(x)
    if any_fault(xp, ~((chances >= 0) & (chances <= 1))):
        raise ValueError("each probability must be in [0, 1]")
    return convert(_fractions(xp, stream, x.shape) < chances, dtypes.as_dtype(x.dtype))


def _drawn(shape: Shape, count: int | None, replaces: bool) -> Shape:
    if len(shape) not in (1, 2):
        raise ValueError(f"the weights must be 1-D or 2-D, but their shape is {list(shape)}")
    if count is None:
        return (*shape[:-1], OPEN)
    if count < 1:
        raise ValueError(f"num_samples must be positive, but is {count}")
    if not replaces and 0 <= shape[-1] < count:
        raise ValueError(f"cannot draw {count} of {shape[-1]} categories without replacement")
    return (*shape[:-1], count)


def _with_replacement(xp: Backend, weights: Array, count: int, stream: Ints) -> Array:
    """Each category owns its share of the words. The rows lie end to end, for one search."""
    rows, categories = weights.shape
    row = xp.arange(rows, dtype=np.int64)[:, None]
    sums = xp.cumsum(weights, axis=1)
    ends = (sums / sums[:, -1:] * _WORDS).astype(np.int64) + row * _WORDS
    draws = _words(xp, stream, (rows, count)).astype(np.int64) + row * _WORDS
    return xp.searchsorted(ends.reshape(-1), draws, side="right") - row * categories


def _without_replacement(xp: Backend, weights: Array, count: int, stream: Ints) -> Array:
    """A race, in which each category takes an exponential time whose rate is its weight."""
    slowness = weights / xp.log(_fractions(xp, stream, weights.shape))
    return xp.argsort(slowness, axis=1, kind="stable")[:, :count]


def _infer_multinomial(x: Symbol, count: int | None, replaces: bool, *_: object) -> TensorType:
    return TensorType(dtypes.int64, _drawn(x.shape, count, replaces))


@kernel(_infer_multinomial, dtypes=dtypes.FLOATS)
def multinomial(xp: Backend, x: Array, count: int, replaces: bool, stream: Ints) -> Array:
    shape = _drawn(x.shape, count, replaces)
    weights = widen(x).astype(np.float64).reshape(math.prod(x.shape[:-1]), x.shape[-1])
    if any_fault(xp, ~((weights >= 0) & (weights < math.inf))):
        raise ValueError("each weight must be finite, and cannot be negative")
    needed = 1 if replaces else count
    if any_fault(xp, xp.sum(weights > 0, axis=1) < needed):
        raise ValueError(f"each distribution needs {needed} positive weight(s)")
    draw = _with_replacement if replaces else _without_replacement
    return draw(xp, weights, count, stream).astype(np.int64).reshape(shape)
