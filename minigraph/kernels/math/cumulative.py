"""Running sums and products along an axis."""

from collections.abc import Callable

from minigraph.core import shapes
from minigraph.core.dtypes import INDICES, INEXACT, INTEGERS
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.inference import like_first
from minigraph.kernels.precision import conjugate, narrow
from minigraph.tracing import Array, Backend, Shaped, Symbol, kernel


def _as_lanes(xp: Backend, x: Array, axis: int, reverse: bool) -> Array:
    """A view of `x`, widened, in which each scan runs forwards along the last axis."""
    lanes = canonical(xp, x).reshape(x.shape or (1,))
    lanes = lanes.swapaxes(shapes.normalize_axis(axis, x.ndim), -1)
    return lanes[..., ::-1] if reverse else lanes


def _from_lanes(lanes: Array, like: Shaped, axis: int, reverse: bool) -> Array:
    forwards = lanes[..., ::-1] if reverse else lanes
    return narrow(forwards.swapaxes(axis, -1).reshape(like.shape), like)


def _delayed(xp: Backend, lanes: Array, first: int) -> Array:
    later = xp.full(lanes.shape, first, lanes.dtype)
    later[..., 1:] = lanes[..., :-1]
    return later


def products_before(xp: Backend, lanes: Array) -> Array:
    return xp.cumprod(_delayed(xp, lanes, 1), -1, lanes.dtype)


def _scan(
    xp: Backend,
    accumulate: Callable[..., Array],
    neutral: int,
    x: Array,
    axis: int,
    exclusive: bool,
    reverse: bool,
) -> Array:
    lanes = _as_lanes(xp, x, axis, reverse)
    terms = _delayed(xp, lanes, neutral) if exclusive else lanes
    return _from_lanes(accumulate(terms, -1, terms.dtype), x, axis, reverse)


def _scanned(shape: Shape, axis: int | None, flatten: bool) -> Shape:
    scanned = (shapes.size(shape),) if flatten else shape
    if axis is not None:
        shapes.normalize_axis(axis, len(scanned))
    return scanned


def _infer_sums(x: Symbol, axis: int | None, flatten: bool, *_: bool) -> TensorType:
    return TensorType(x.dtype, _scanned(x.shape, axis, flatten))


@kernel(_infer_sums, dtypes=INTEGERS + INEXACT)
def sums(xp: Backend, x: Array, axis: int, flatten: bool, exclusive: bool, reverse: bool) -> Array:
    terms = x.reshape(_scanned(x.shape, axis, flatten))
    return _scan(xp, xp.cumsum, 0, terms, axis, exclusive, reverse)


@kernel(like_first(INEXACT))
def sums_grad(
    xp: Backend, x: Shaped, out_grad: Array, axis: int, exclusive: bool, reverse: bool
) -> Array:
    return _scan(xp, xp.cumsum, 0, out_grad, axis, exclusive, not reverse).reshape(x.shape)


@kernel(lambda x, axis, *_: _infer_sums(x, axis, False), dtypes=INDICES + INEXACT)
def products(xp: Backend, x: Array, axis: int, exclusive: bool, reverse: bool) -> Array:
    return _scan(xp, xp.cumprod, 1, x, axis, exclusive, reverse)


@kernel(like_first(INEXACT))
def products_grad(
    xp: Backend, x: Array, out_grad: Array, axis: int, exclusive: bool, reverse: bool
) -> Array:
    """Divides by nothing, so a factor may be 0.

    A factor's gradient is the product before it, times what solves the recurrence
    `after[i] = grad[i] + x[i + 1] * after[i + 1]`. That is found over spans that double in length.
    """
    factors = conjugate(_as_lanes(xp, x, axis, reverse))
    after = _as_lanes(xp, out_grad, axis, reverse)
    after = _delayed(xp, after[..., ::-1], 0)[..., ::-1] if exclusive else after.copy()
    links, span = factors[..., 1:], 1
    while span < factors.shape[-1] - exclusive:
        after[..., :-span] = after[..., :-span] + links * after[..., span:]
        links, span = links[..., :-span] * links[..., span:], 2 * span
    return _from_lanes(products_before(xp, factors) * after, x, axis, reverse)
