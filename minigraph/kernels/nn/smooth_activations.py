"""Activations that are made of exponentials, each with its gradient."""

from minigraph.core.dtypes import FLOATS, INEXACT
from minigraph.core.types import TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.formulas import chained, function_of, gradient_of
from minigraph.kernels.inference import like_first
from minigraph.kernels.precision import conjugate, is_complex, narrow, scalar, select, widen
from minigraph.tracing import Array, Backend, Symbol, kernel


@kernel(like_first(FLOATS))
def exponential_unit(xp: Backend, x: Array, alpha: float, width: float, gain: float) -> Array:
    """gain * x above 0, and gain * alpha * (exp(x / width) - 1) below: `elu`, `celu` or `selu`."""
    wide = canonical(xp, x)
    curve = xp.expm1(wide / scalar(width, x)) * scalar(alpha, x)
    return narrow(xp.where(wide < 0, curve, wide) * scalar(gain, x), x)


@kernel(like_first(FLOATS))
def exponential_unit_grad(
    xp: Backend, x: Array, out_grad: Array, alpha: float, width: float, gain: float
) -> Array:
    wide = canonical(xp, x)
    curve = xp.exp(wide / scalar(width, x)) * (scalar(alpha, x) / scalar(width, x))
    return narrow(xp.where(wide > 0, scalar(1, x), curve) * scalar(gain, x) * widen(out_grad), x)


def _softplus(xp: Backend, x: Array) -> Array:
    """log(1 + exp(x)), which neither overflows nor rounds a small result to 0."""
    if is_complex(x):
        return xp.log(xp.exp(x) + 1)
    return xp.maximum(x, 0) + xp.log1p(xp.exp(-xp.abs(x)))


def _infer_softplus(x: Symbol, beta: float, threshold: float) -> TensorType:
    if not beta:
        raise ValueError("beta cannot be 0")
    return x.type


@kernel(_infer_softplus, dtypes=INEXACT)
def softplus(xp: Backend, x: Array, beta: float, threshold: float) -> Array:
    wide, steepness = canonical(xp, x), scalar(beta, x).real
    steep = wide * steepness
    is_straight = steep.real > scalar(threshold, x).real
    return narrow(xp.where(is_straight, wide, _softplus(xp, steep) / steepness), x)


@kernel(like_first(INEXACT))
def softplus_grad(xp: Backend, x: Array, out_grad: Array, beta: float, threshold: float) -> Array:
    steep, gradient = canonical(xp, x) * scalar(beta, x).real, widen(out_grad)
    curved = gradient / conjugate(xp.exp(-steep) + 1)
    return narrow(xp.where(steep.real > scalar(threshold, x).real, gradient, curved), x)


def _mish_gate(xp: Backend, x: Array, threshold: float) -> Array:
    return xp.tanh(xp.where(x > scalar(threshold, x), x, _softplus(xp, x)))


@kernel(like_first(FLOATS))
def mish(xp: Backend, x: Array, threshold: float) -> Array:
    wide = canonical(xp, x)
    return narrow(wide * _mish_gate(xp, wide, threshold), x)


@kernel(like_first(FLOATS))
def mish_grad(xp: Backend, x: Array, out_grad: Array, threshold: float) -> Array:
    wide = canonical(xp, x)
    gate = _mish_gate(xp, wide, threshold)
    inner_slope = xp.where(wide > scalar(threshold, x), scalar(1, x), 1 / (xp.exp(-wide) + 1))
    turning = (1 - gate * gate) * inner_slope
    return narrow((gate + select(xp, turning != 0, wide * turning)) * widen(out_grad), x)


log_sigmoid = function_of(INEXACT, lambda xp, x: -_softplus(xp, -x))
log_sigmoid_grad = chained(lambda xp, x: 1 / (xp.exp(x) + 1))

tanh_shrink = function_of(FLOATS, lambda xp, x: x - xp.tanh(x))
tanh_shrink_grad = chained(lambda xp, x: xp.square(xp.tanh(x)))


def _softsign_grad(xp: Backend, x: Array, grad: Array) -> Array:
    size = xp.abs(x)
    if not is_complex(x):
        return grad / xp.square(size + 1)
    # Only along x does the divisor change.
    direction = select(xp, size != 0, x / size)
    return (grad - (grad * direction.conj()).real * x / (size + 1)) / (size + 1)


softsign = function_of(INEXACT, lambda xp, x: x / (xp.abs(x) + 1))
softsign_grad = gradient_of(_softsign_grad)


@kernel(like_first(INEXACT))
def scaled_tanh(xp: Backend, x: Array, inner: float, outer: float) -> Array:
    return narrow(xp.tanh(canonical(xp, x) * scalar(inner, x)) * scalar(outer, x), x)


@kernel(like_first(INEXACT))
def scaled_tanh_grad(xp: Backend, x: Array, out_grad: Array, inner: float, outer: float) -> Array:
    curve = xp.tanh(canonical(xp, x) * scalar(inner, x))
    slope = (1 - curve * curve) * (scalar(inner, x) * scalar(outer, x))
    return narrow(canonical(xp, out_grad) * conjugate(slope), x)
