"""Activations that are straight between thresholds."""

from minigraph.core.dtypes import FLOATS
from minigraph.kernels.inference import like_first
from minigraph.kernels.precision import narrow, scalar, select, widen
from minigraph.tracing import Array, Backend, kernel


@kernel(like_first(FLOATS))
def hard_tanh(xp: Backend, x: Array, low: float, high: float) -> Array:
    return narrow(xp.minimum(xp.maximum(widen(x), scalar(low, x)), scalar(high, x)), x)


@kernel(like_first(FLOATS))
def hard_tanh_grad(xp: Backend, x: Array, out_grad: Array, low: float, high: float) -> Array:
    wide = widen(x)
    is_between = (wide > scalar(low, x)) & (wide < scalar(high, x))
    return narrow(select(xp, is_between, widen(out_grad)), x)


@kernel(like_first(FLOATS))
def hard_shrink(xp: Backend, x: Array, threshold: float) -> Array:
    wide = widen(x)
    return narrow(select(xp, ~(xp.abs(wide) < scalar(threshold, x)), wide), x)  # keeps a nan


@kernel(like_first(FLOATS))
def hard_shrink_grad(xp: Backend, x: Array, out_grad: Array, threshold: float) -> Array:
    return narrow(select(xp, xp.abs(widen(x)) >= scalar(threshold, x), widen(out_grad)), x)


@kernel(like_first(FLOATS))
def soft_shrink(xp: Backend, x: Array, threshold: float) -> Array:
    wide, bound = widen(x), scalar(threshold, x)
    return narrow(wide - xp.clip(wide, -bound, bound), x)


@kernel(like_first(FLOATS))
def soft_shrink_grad(xp: Backend, x: Array, out_grad: Array, threshold: float) -> Array:
    return narrow(select(xp, xp.abs(widen(x)) > scalar(threshold, x), widen(out_grad)), x)


@kernel(like_first(FLOATS))
def thresholded_relu(xp: Backend, x: Array, threshold: float, value: float) -> Array:
    wide = widen(x)
    return narrow(xp.where(wide <= scalar(threshold, x), scalar(value, x), wide), x)


@kernel(like_first(FLOATS))
def thresholded_relu_grad(xp: Backend, x: Array, out_grad: Array, threshold: float) -> Array:
    return narrow(select(xp, widen(x) > scalar(threshold, x), widen(out_grad)), x)
