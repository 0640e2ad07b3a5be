"""Vector norms over axes."""

import math

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.inference import like_first
from minigraph.kernels.math.reduction import infer_reduced, total
from minigraph.kernels.precision import narrow, scalar, select, widen
from minigraph.tracing import Array, Backend, Ints, Symbol, kernel


@kernel(lambda x, order, axes, keepdim: infer_reduced(x, axes, keepdim), dtypes=FLOATS)
def norm(xp: Backend, x: Array, order: float, axes: Ints, keepdim: bool) -> Array:
    """Of order 0, it counts what is not 0. An infinite order picks a magnitude."""
    sizes = xp.abs(canonical(xp, x))
    if not x.size:
        return xp.zeros(shapes.reduced(x.shape, axes, keepdim), x.dtype)
    if order == 0:
        return narrow(total(xp, (sizes != 0).astype(sizes.dtype), axes, keepdim), x)
    if math.isinf(order):
        pick = xp.max if order > 0 else xp.min
        return narrow(pick(sizes, shapes.reduction_axes(axes, x.ndim), keepdims=keepdim), x)
    if order == 2:
        return narrow(xp.sqrt(total(xp, sizes * sizes, axes, keepdim)), x)
    power = scalar(order, x)
    return narrow(total(xp, sizes**power, axes, keepdim) ** (1 / power), x)


@kernel(like_first(FLOATS))
def norm_grad(
    xp: Backend, x: Array, out: Array, out_grad: Array, order: float, axes: Ints, epsilon: float
) -> Array:
    """It is 0 for an element that is 0. Under an infinite order, each of a tie gets it all."""
    if order == 0:
        return xp.zeros(x.shape, x.dtype)
    kept, wide = shapes.reduced(x.shape, axes, True), canonical(xp, x)
    sizes, length = xp.abs(wide), canonical(xp, out).reshape(kept)
    signed = xp.sign(wide) * widen(out_grad).reshape(kept)
    if math.isinf(order):
        return narrow(select(xp, sizes == length, signed), x)
    power = scalar(order, x) - 1
    slopes = sizes**power / (length**power + scalar(epsilon, x))
    return narrow(select(xp, sizes != 0, slopes * signed), x)


def _lengths(xp: Backend, x: Array, axis: int, epsilon: float) -> Array:
    return xp.sqrt(total(xp, widen(x) * widen(x), (axis,), True) + scalar(epsilon, x))


def _infer_unit(x: Symbol, axis: int, epsilon: float) -> tuple[TensorType, TensorType]:
    if not x.ndim:
        raise ValueError("a 0-D tensor has no vectors to scale")
    return x.type, TensorType(x.dtype, shapes.reduced(x.shape, (axis,), True))


@kernel(_infer_unit, dtypes=FLOATS)
def unit_vectors(xp: Backend, x: Array, axis: int, epsilon: float) -> tuple[Array, Array]:
    """And the lengths that they had, with `epsilon` under the root."""
    lengths = _lengths(xp, x, axis, epsilon)
    return narrow(widen(x) / lengths, x), narrow(lengths, x)


@kernel(like_first(FLOATS))
def unit_vectors_grad(xp: Backend, x: Array, out_grad: Array, axis: int, epsilon: float) -> Array:
    lengths, grad = _lengths(xp, x, axis, epsilon), widen(out_grad)
    units = widen(x) / lengths
    return narrow((grad - units * total(xp, units * grad, (axis,), True)) / lengths, x)
