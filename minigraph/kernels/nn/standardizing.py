"""The steps that every norm takes. A scale or a bias comes as a list of one array or none."""

from collections.abc import Sequence

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import DType
from minigraph.core.types import Shape
from minigraph.kernels.canonical import canonical
from minigraph.kernels.precision import compute_dtype, scalar, widen
from minigraph.tracing import Array, Arrays, Backend, Ints, Shaped, Symbol

# The input is seen in three dimensions, with an element of the scale for each index of the middle.
ACROSS, ALONG = (0, 2), (1, 2)


def seen_as(xp: Backend, x: Array, shape: Shape) -> Array:
    return canonical(xp, x).reshape(shape)


def column(vector: Array) -> Array:
    return widen(vector)[:, None]


def _mean(xp: Backend, x: Array, axes: Ints) -> Array:
    count = shapes.size([x.shape[axis] for axis in axes])
    return xp.sum(x, axes, keepdims=True) / scalar(count, x)


def moments(xp: Backend, x: Array, axes: Ints) -> tuple[Array, Array, Array]:
    """The mean, the deviations from it, and the variance, without Bessel's correction."""
    mean = _mean(xp, x, axes)
    deviations = x - mean
    return mean, deviations, _mean(xp, deviations * deviations, axes)


def inverse_root(xp: Backend, variance: Array, epsilon: float) -> Array:
    return 1 / xp.sqrt(variance + scalar(epsilon, variance))


def scaled(x: Array, scale: Arrays) -> Array:
    return x * column(scale[0]) if scale else x


def through_moments(xp: Backend, gradient: Array, standard: Array, axes: Ints) -> Array:
    """`gradient` without what only moves the mean and the variance, which standardising undoes."""
    return gradient - _mean(xp, gradient, axes) - standard * _mean(xp, gradient * standard, axes)


def statistics_dtype(x: Symbol) -> DType:
    return dtypes.as_dtype(compute_dtype(x.dtype.numpy))


def require_vectors(size: int, **vectors: Sequence[Shaped]) -> None:
    for name, given in vectors.items():
        for vector in given:
            if vector.shape != (size,) and not shapes.compatible(vector.shape, (size,)):
                raise ValueError(f"{name} must have the shape {[size]}, not {list(vector.shape)}")


def require_dtypes(allowed: tuple[DType, ...], **vectors: Sequence[Symbol]) -> None:
    for name, given in vectors.items():
        for vector in given:
            dtypes.require(vector.dtype, allowed, name)
