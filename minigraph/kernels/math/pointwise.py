"""Activations and elementary functions, each with its gradient."""

import math

from minigraph.core import dtypes
from minigraph.core.dtypes import FLOATS, INDICES, INEXACT
from minigraph.core.types import TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.formulas import chained, function_of, gradient_of
from minigraph.kernels.inference import like_first
from minigraph.kernels.math import gaussian
from minigraph.kernels.precision import conjugate, is_complex, narrow, scalar, select, widen
from minigraph.tracing import Array, Backend, Symbol, kernel


def logistic(xp: Backend, x: Array) -> Array:
    return 1 / (xp.exp(-x) + 1)


def _hard_swish(xp: Backend, x: Array) -> Array:
    if is_complex(x):  # as in Paddle, the real part chooses the piece
        return xp.where(x.real >= 3, x, select(xp, ~(x.real <= -3), x * (x + 3) / 6))
    gate = xp.asarray(x + 3)  # one array serves every step
    return xp.divide(xp.multiply(xp.clip(gate, 0, 6, out=gate), x, out=gate), 6, out=gate)


def _hard_swish_grad(xp: Backend, x: Array, grad: Array) -> Array:
    curved = select(xp, ~(x.real <= -3), grad * conjugate(x / 3 + 0.5))
    return xp.where(x.real >= 3, grad, curved)


def _gated_slope(xp: Backend, x: Array, gate: Array, gate_slope: Array) -> Array:
    """The derivative of x * sigmoid(gate)."""
    opening = logistic(xp, gate)
    is_turning = (opening != 0) & (opening != 1)  # elsewhere an infinity would meet a 0
    return opening * (1 + select(xp, is_turning, x * gate_slope * (1 - opening)))


exp = function_of(INEXACT, lambda xp, x: xp.exp(x))
exp_grad = chained(lambda xp, out: out)

expm1 = function_of(INEXACT, lambda xp, x: xp.expm1(x))
expm1_grad = chained(lambda xp, x: xp.exp(x))  # the result plus 1 would cancel far below 0

log = function_of(INEXACT, lambda xp, x: xp.log(x))
log_grad = gradient_of(lambda xp, x, grad: grad / conjugate(x))

log1p = function_of(INEXACT, lambda xp, x: xp.log1p(x))
log1p_grad = gradient_of(lambda xp, x, grad: grad / conjugate(x + 1))

log2 = function_of(INEXACT, lambda xp, x: xp.log2(x))
log2_grad = gradient_of(lambda xp, x, grad: grad / conjugate(x * math.log(2)))

log10 = function_of(INEXACT, lambda xp, x: xp.log10(x))
log10_grad = gradient_of(lambda xp, x, grad: grad / conjugate(x * math.log(10)))

square = function_of(INDICES + INEXACT, lambda xp, x: x * x)
square_grad = chained(lambda xp, x: 2 * x)

reciprocal = function_of(INEXACT, lambda xp, x: 1 / x)
reciprocal_grad = chained(lambda xp, out: -out * out)

rsqrt = function_of(FLOATS, lambda xp, x: 1 / xp.sqrt(x))
rsqrt_grad = chained(lambda xp, out: -0.5 * out * out * out)

erf = function_of(FLOATS, gaussian.erf)
erf_grad = chained(lambda xp, x: xp.exp(-x * x) * (2 / math.sqrt(math.pi)))

sqrt = function_of(INEXACT, lambda xp, x: xp.sqrt(x))
sqrt_grad = chained(lambda xp, out: 0.5 / out)

tanh = function_of(INEXACT, lambda xp, x: xp.tanh(x))
tanh_grad = chained(lambda xp, out: 1 - out * out)

sigmoid = function_of(INEXACT, logistic)
sigmoid_grad = chained(lambda xp, out: out * (1 - out))

silu = function_of(INEXACT, lambda xp, x: x / (xp.exp(-x) + 1))
silu_grad = chained(lambda xp, x: _gated_slope(xp, x, x, 1))

relu6 = function_of(FLOATS, lambda xp, x: xp.clip(x, 0, 6))
relu6_grad = gradient_of(lambda xp, out, grad: select(xp, (out > 0) & (out < 6), grad))

hard_swish = function_of(INEXACT, _hard_swish)
hard_swish_grad = gradient_of(_hard_swish_grad)


@kernel(like_first(FLOATS))
def hard_sigmoid(xp: Backend, x: Array, slope: float, offset: float) -> Array:
    return narrow(xp.clip(widen(x) * scalar(slope, x) + scalar(offset, x), 0, 1), x)


@kernel(like_first(FLOATS))
def hard_sigmoid_grad(xp: Backend, out: Array, out_grad: Array, slope: float) -> Array:
    wide = widen(out)
    return narrow(select(xp, (wide > 0) & (wide < 1), widen(out_grad) * scalar(slope, out)), out)


def _within(xp: Backend, x: Array, eps: float) -> Array:
    """`x` kept `eps` away from 0 and 1. If those bounds cross, the lower one wins."""
    low = scalar(eps, x)
    return xp.maximum(xp.minimum(x, 1 - low), low) if low else x


@kernel(like_first(FLOATS))
def logit(xp: Backend, x: Array, eps: float) -> Array:
    p = _within(xp, canonical(xp, x), eps)
    return narrow(xp.log(p / (1 - p)), x)


@kernel(like_first(FLOATS))
def logit_grad(xp: Backend, x: Array, out_grad: Array, eps: float) -> Array:
    p, low = widen(x), scalar(eps, x)
    outside = scalar(0 if low else math.nan, x)
    return narrow(xp.where((p < low) | (p > 1 - low), outside, widen(out_grad) / (p * (1 - p))), x)


def _infer_magnitude(x: Symbol) -> TensorType:
    reals = {dtypes.complex64: dtypes.float32, dtypes.complex128: dtypes.float64}
    return TensorType(reals.get(x.dtype, x.dtype), x.shape)


@kernel(_infer_magnitude, dtypes=INDICES + INEXACT)
def magnitude(xp: Backend, x: Array) -> Array:
    return narrow(xp.abs(canonical(xp, x)), x.real)


magnitude_grad = gradient_of(lambda xp, x, grad: select(xp, x != 0, grad * (x / xp.abs(x))))


def _gelu(xp: Backend, x: Array) -> Array:
    distance = xp.clip(xp.abs(x), 0, gaussian.FAR)
    shortfall = gaussian.tail(xp, distance) * distance
    return xp.clip(x, 0, math.inf) - shortfall


def _gelu_slope(xp: Backend, x: Array) -> Array:
    x = xp.clip(x, -gaussian.FAR, gaussian.FAR)
    tail = gaussian.tail(xp, xp.abs(x))
    return xp.where(x < 0, tail, 1 - tail) + x * gaussian.density(xp, x)


gelu = function_of(FLOATS, _gelu)
gelu_grad = chained(_gelu_slope)

# (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel for a negative u.
_LINEAR = 2 * math.sqrt(2 / math.pi)
_CUBIC = 0.044715 * _LINEAR


def _gelu_gate(x: Array) -> Array:
    return (x * x * _CUBIC + _LINEAR) * x


tanh_gelu = function_of(FLOATS, lambda xp, x: x / (xp.exp(-_gelu_gate(x)) + 1))
tanh_gelu_grad = chained(
    lambda xp, x: _gated_slope(xp, x, _gelu_gate(x), x * x * (3 * _CUBIC) + _LINEAR)
)
