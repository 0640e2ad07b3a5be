"""One step of each optimizer. They return the new state and leave the old one as it was."""

from collections.abc import Sequence

from minigraph.core import dtypes, shapes
from minigraph.core.types import TensorType
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.precision import compute_dtype, narrow, scalar, widen
from minigraph.tracing import Array, Arrays, Backend, Rule, Symbol, kernel


def _one_element(x: Array, like: Array) -> Array:
    """A one-element array as a 0-D operand for `like`, without leaving the device."""
    return widen(x).astype(compute_dtype(like.dtype), copy=False).reshape(())


def _infer_step(param: Symbol, grad: Symbol, learning_rate: Symbol) -> TensorType:
    same_dtype((param, grad), dtypes.FLOATS)
    shapes.common([param.shape, grad.shape])
    if shapes.size(learning_rate.shape) != 1:
        raise ValueError(f"the learning rate must have one element, but is {learning_rate.type}")
    return param.type


@kernel(Rule(_infer_step, dtypes.FLOATS))
def sgd(xp: Backend, param: Array, grad: Array, learning_rate: Array) -> Array:
    return narrow(widen(param) - _one_element(learning_rate, param) * widen(grad), param)


def _infer_adam(
    param: Symbol,
    grad: Symbol,
    learning_rate: Symbol,
    moment1: Symbol,
    moment2: Symbol,
    peak: Sequence[Symbol],
    beta1_pow: Symbol,
    beta2_pow: Symbol,
    *numbers: float | None,
) -> list[TensorType]:
    shapes.common([tensor.shape for tensor in (param, moment1, moment2, *peak)])
    state = moment1, moment2, beta1_pow, beta2_pow, *peak
    return [_infer_step(param, grad, learning_rate), *(tensor.type for tensor in state)]


@kernel(Rule(_infer_adam, dtypes.FLOATS))
def adam(
    xp: Backend,
    param: Array,
    grad: Array,
    learning_rate: Array,
    moment1: Array,
    moment2: Array,
    peak: Arrays,
    beta1_pow: Array,
    beta2_pow: Array,
    beta1: float,
    beta2: float,
    epsilon: float,
) -> tuple[Array, ...]:
    """`peak` holds AMSGrad's largest second moment so far, or nothing. Its update comes last."""
    beta1, beta2, epsilon = (scalar(number, param) for number in (beta1, beta2, epsilon))
    gradient = widen(grad)
    mean = beta1 * widen(moment1) + (1 - beta1) * gradient
    square = beta2 * widen(moment2) + (1 - beta2) * gradient * gradient
    divisor = xp.maximum(square, widen(peak[0])) if peak else square
    correction = xp.sqrt(1 - _one_element(beta2_pow, param))
    rate = _one_element(learning_rate, param) * correction / (1 - _one_element(beta1_pow, param))
    return (
        narrow(widen(param) - rate * (mean / (xp.sqrt(divisor) + epsilon * correction)), param),
        narrow(mean, moment1),
        narrow(square, moment2),
        narrow(widen(beta1_pow) * beta1, beta1_pow),
        narrow(widen(beta2_pow) * beta2, beta2_pow),
        *(narrow(divisor, old) for old in peak),
    )


def _infer_unless(is_skipped: Symbol, old: Symbol, new: Symbol) -> TensorType:
    if is_skipped.dtype is not dtypes.bool_ or shapes.size(is_skipped.shape) != 1:
        raise ValueError(f"skip_update must be one bool, but is {is_skipped.type}")
    return new.type


@kernel(Rule(_infer_unless, (dtypes.bool_,)))
def unless(xp: Backend, is_skipped: Array, old: Array, new: Array) -> Array:
    return xp.where(is_skipped.reshape(()), old, new)
