"""Dropout, in training and at inference."""

from functools import lru_cache

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import TensorType
from minigraph.kernels import cuda
from minigraph.kernels.philox import as_words, block_count, random_bits
from minigraph.kernels.precision import compute_dtype, narrow, scalar, select, widen
from minigraph.tracing import Array, Backend, Ints, Symbol, kernel


def _check_probability(p: float | None) -> None:
    if p is not None and not 0 <= p <= 1:
        raise ValueError(f"p must be between 0 and 1, but is {p}")


def _infer(x: Symbol, p: float | None, *_: object) -> TensorType:
    _check_probability(p)
    return x.type


@lru_cache
def threshold_for(p: float) -> int:
    """From float32's p whatever the dtype, so that a mask does not depend on the precision."""
    _check_probability(p)
    return int(float(np.float32(p)) * 2**32)


def survivor_scale(x: Array, p: float, upscale: bool) -> np.floating:
    return _scale_in(compute_dtype(x.dtype), p if upscale else 0)


@lru_cache
def _scale_in(dtype: np.dtype[np.floating], p: float) -> np.floating:
    one, rounded = dtype.type(1), dtype.type(p)
    return one / (one - rounded) if rounded != 1 else one


def _apply_mask(xp: Backend, x: Array, keep: Array, scale: np.floating) -> Array:
    return narrow(select(xp, keep, widen(x) * scale), x)


@kernel(
    lambda x, *rest: (_infer(x, *rest), TensorType(dtypes.uint8, x.shape)), dtypes=dtypes.FLOATS
)
def dropout(xp: Backend, x: Array, p: float, upscale: bool, stream: Ints) -> tuple[Array, Array]:
    """The output and the mask. An element survives if its random word reaches the threshold."""
    threshold, scale = threshold_for(p), survivor_scale(x, p, upscale)
    if xp is np:
        keep = (random_bits(xp, stream, x.size) >= threshold).reshape(x.shape)
        return _apply_mask(xp, x, keep, scale), keep.view(np.uint8)
    out, mask = xp.empty(x.shape, dtype=x.dtype), xp.empty(x.shape, dtype=np.uint8)
    arrays = xp.asarray(x, order="C"), out, mask
    numbers = np.uint64(x.size), np.uint64(threshold), scale, *as_words(stream)
    cuda.PLAIN.launch(xp, f"dropout_{x.dtype.name}", block_count(x.size), *arrays, *numbers)
    return out, mask


@kernel(_infer, dtypes=dtypes.FLOATS)
def dropout_grad(xp: Backend, out_grad: Array, p: float, upscale: bool, mask: Array) -> Array:
    return _apply_mask(xp, out_grad, mask != 0, survivor_scale(out_grad, p, upscale))


@kernel(_infer, dtypes=dtypes.FLOATS)
def dropout_inference(xp: Backend, x: Array, p: float, upscale: bool) -> Array:
    """Linear in `x`, and so its own gradient."""
    _check_probability(p)
    return x if upscale else narrow(widen(x) * (scalar(1, x) - scalar(p, x)), x)
