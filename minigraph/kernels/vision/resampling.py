"""Resizing images, one spatial axis after another.

Along an axis, each output position is a weighted sum of input positions. The host works out which,
and the device only gathers. So does the gradient, which therefore needs no atomic additions.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minigraph.core import dtypes
from minigraph.core.dtypes import FLOATS, INDICES
from minigraph.core.errors import unsupported_value
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.devices import download
from minigraph.kernels.manipulation.taking import sum_by_source
from minigraph.kernels.precision import compute_dtype, narrow, widen
from minigraph.tracing import Array, Arrays, Backend, Ints, Known, Rule, Shaped, Symbol, kernel

Scale = tuple[float, ...]
Factor = float | np.floating

_LARGEST_SIZE = 2**31 - 1
DTYPES = {
    "nearest": (dtypes.uint8, *INDICES, *FLOATS),
    **dict.fromkeys(["linear", "bilinear", "trilinear"], (dtypes.uint8, *FLOATS)),
    "bicubic": FLOATS,
}
_RANKS = {"nearest": (4, 5), "linear": (3,), "bilinear": (4,), "bicubic": (4,), "trilinear": (5,)}
SHARPNESS = -0.75
"""The slope of the cubic weight at a distance of one pixel."""


def spatial_axes(rank: int, layout: str) -> range:
    if layout not in ("NCHW", "NHWC"):
        raise ValueError(f"the layout must be 'NCHW' or 'NHWC', but is {layout!r}")
    if rank not in (3, 4, 5):
        raise ValueError(f"x must be 3-D, 4-D or 5-D, but is {rank}-D")
    return range(2, rank) if layout == "NCHW" else range(1, rank - 1)


def as_float32(scale: Scale) -> Scale:
    with np.errstate(over="ignore"):
        return tuple(np.array(scale, np.float32).tolist())


def _checked_scale(scale: Sequence[Factor], count: int) -> Sequence[Factor]:
    if len(scale) != count or not all(math.isfinite(factor) and factor > 0 for factor in scale):
        given = list(map(float, scale))
        raise ValueError(f"the scale must be {count} positive numbers, but is {given}")
    return scale


def _factors(xp: Backend, tensor: Arrays, scale: Scale, count: int) -> Sequence[Factor]:
    """One for each axis, from the tensor if there is one, in the precision that they came in."""
    if tensor:
        given = list(download(xp, tensor[0]).reshape(-1))
        return _checked_scale(given * count if len(given) == 1 else given, count)
    # Most files hold a float32, whose 0.7 is a little less, and must still make 7 of 10.
    is_single = _checked_scale(scale, count) == as_float32(scale)
    return list(map(np.float32, scale)) if is_single else scale


def _scaled(xp: Backend, shape: Shape, tensor: Arrays, scale: Scale, layout: str) -> Known:
    sizes = [shape[axis] for axis in spatial_axes(len(shape), layout)]
    factors = _factors(xp, tensor, scale, len(sizes))
    if any(size * float(f) > _LARGEST_SIZE for size, f in zip(sizes, factors, strict=True)):
        raise ValueError(f"the scale {list(map(float, factors))} is too large for {list(shape)}")
    return tuple(None if n == OPEN else int(n * f) for n, f in zip(sizes, factors, strict=True))


def _infer_scaled_size(x: Symbol, tensor: list[Symbol], scale: Scale, layout: str) -> TensorType:
    for given in tensor:
        dtypes.require(given.dtype, (dtypes.float32, dtypes.float64), "the tensor for the scale")
    return TensorType(dtypes.int32, (len(spatial_axes(x.ndim, layout)),))


def _fold_scaled_size(x: Symbol, tensor: list[Symbol], scale: Scale, layout: str) -> Known | None:
    return None if tensor else _scaled(np, x.shape, (), scale, layout)


@kernel(_infer_scaled_size, fold=_fold_scaled_size)
def scaled_size(xp: Backend, x: Shaped, tensor: Arrays, scale: Scale, layout: str) -> Array:
    """The spatial sizes of `x` times a scale, rounded down."""
    return xp.asarray(_scaled(xp, x.shape, tensor, scale, layout), dtype=np.int32)


def _resized(shape: Shape, size: MaybeInts, layout: str) -> Shape:
    axes = spatial_axes(len(shape), layout)
    if len(size) != len(axes) or not all(n is None or 0 < n <= _LARGEST_SIZE for n in size):
        raise ValueError(f"the new size must be {len(axes)} positive ints, but is {list(size)}")
    if 0 in shape[axes.start : axes.stop]:
        raise ValueError(f"x has no pixels to resize: its shape is {list(shape)}")
    return (*shape[: axes.start], *(n or OPEN for n in size), *shape[axes.stop :])


class Sampling(NamedTuple):
    """Where in the input each output pixel is taken from."""

    layout: str
    method: str
    align_corners: bool
    align_mode: int

    @property
    def is_by_centres(self) -> bool:
        """Whether the images' outer edges line up, and not their first or corner pixels."""
        if self.align_corners or self.method == "nearest":
            return False
        return self.method == "bicubic" or self.align_mode == 0

    @property
    def centres_a_lone_pixel(self) -> bool:
        """Otherwise, an axis that is resized to 1 has a spacing of 0."""
        return self.is_by_centres and self.method in ("linear", "trilinear")

    def check(self, x: Symbol) -> None:
        if self.method not in DTYPES:
            raise unsupported_value("interp_method", self.method, f"it must be in {list(DTYPES)}")
        if x.ndim not in _RANKS[self.method]:
            ranks = " or ".join(f"{rank}-D" for rank in _RANKS[self.method])
            raise ValueError(
                f"{self.method} interpolation takes a {ranks} tensor, but x is {x.type}"
            )
        if self.align_mode not in (0, 1):
            raise ValueError(f"align_mode must be 0 or 1, but is {self.align_mode}")
        dtypes.require(x.dtype, DTYPES[self.method])

    def spacing(self, dtype: np.dtype[Any], old: int, new: int, factor: Factor | None) -> Any:
        """How far apart, in an axis of `old` pixels, the `new` ones are taken."""
        # Nearest counts in float32 for every dtype, since that rounding decides Paddle's pixel.
        is_single = self.method == "nearest" or dtype == np.uint8
        real = np.float32 if is_single else compute_dtype(dtype).type
        if new == 1 and not self.centres_a_lone_pixel:
            return real(0)
        if self.align_corners:
            return real((old - 1) / (new - 1))
        if factor is None:
            return real(old / new)
        # No rounding moves a blend to another pixel, so it can do with what any file holds.
        return real(1 / float(factor if self.method == "nearest" else real(factor)))


def repeats(ratios: Sequence[float], how: Sampling) -> list[int] | None:
    """How often each pixel is taken along each axis, if that is all that these scales do."""
    # A spacing that float32 rounds down may fall short of a pixel's edge.
    is_whole = all(k == int(k) and float(np.float32(1 / k)) >= 1 / k for k in ratios)
    is_plain = how.method == "nearest" and not how.align_corners
    return list(map(int, ratios)) if ratios and is_whole and is_plain else None


def narrowest_scale(x: Symbol, size: Known, scale: Scale, how: Sampling) -> Scale:
    """No scale, or else float32s, if that gives `size` and the same pixels; otherwise `scale`."""
    old = [x.shape[axis] for axis in spatial_axes(x.ndim, how.layout)]

    def spacings(factors: Sequence[float | None]) -> list[np.floating]:
        return [how.spacing(x.dtype.numpy, *axis) for axis in zip(old, size, factors, strict=True)]

    if spacings([None] * len(size)) == spacings(scale):
        return ()
    singles = as_float32(scale)
    has_size = _scaled(np, x.shape, (), singles, how.layout) == size
    return singles if has_size and spacings(singles) == spacings(scale) else scale


class Tap(NamedTuple):
    """For each output position along an axis, an input position and its weight, if not 1."""

    sources: NDArray[np.int64]
    weights: NDArray[np.floating] | None = None

    def weigh(self, xp: Backend, values: Array, axis: int) -> Array:
        if self.weights is None:
            return values
        return values * xp.asarray(self.weights.reshape(-1, *[1] * (values.ndim - axis - 1)))


def _cubic(distance: NDArray[np.floating]) -> NDArray[np.floating]:
    """The weight of a pixel that is at most 2 away, by Keys's cubic convolution."""
    near = (distance - 1) * ((SHARPNESS + 2) * distance**2 - distance - 1)
    far = SHARPNESS * (distance - 1) * (distance - 2) ** 2
    return np.asarray(np.where(distance <= 1, near, far))


@lru_cache(maxsize=128, typed=True)  # a factor's precision counts
def _taps(
    dtype: np.dtype[Any], old: int, new: int, factor: Factor | None, how: Sampling
) -> list[Tap]:
    def inside(positions: NDArray[np.floating]) -> NDArray[np.int64]:
        return np.asarray(np.clip(positions.astype(np.int64), 0, old - 1))

    spacing = how.spacing(dtype, old, new, factor)
    steps = np.arange(new, dtype=spacing.dtype)
    if how.method == "nearest":
        return [Tap(inside((steps * spacing).astype(np.float64) + 0.5 * how.align_corners))]
    positions = (steps + 0.5) * spacing - 0.5 if how.is_by_centres else steps * spacing
    if how.method == "bicubic":
        before, beyond = np.divmod(positions, 1)
        return [Tap(inside(before + k), _cubic(abs(beyond - k))) for k in range(-1, 3)]
    before, beyond = np.divmod(np.maximum(positions, 0), 1)
    return [Tap(inside(before), 1 - beyond), Tap(inside(before + 1), beyond)]


def _passes(
    xp: Backend, x: Shaped, shape: Shape, tensor: Arrays, scale: Scale, how: Sampling
) -> list[tuple[int, list[Tap]]]:
    """Each spatial axis with its taps. To resize to the same shape is to copy, at any scale."""
    axes = spatial_axes(x.ndim, how.layout)
    factors = _factors(xp, tensor, scale, len(axes)) if tensor or scale else [None] * len(axes)
    return [
        (axis, _taps(x.dtype, x.shape[axis], shape[axis], factor, how))
        for axis, factor in zip(axes, factors, strict=True)
        if shape != x.shape
    ]


def passes(x: Symbol, shape: Shape, scale: Scale, how: Sampling) -> list[tuple[int, list[Tap]]]:
    """Those of `resize`, where the spatial sizes are known before a run."""
    old, new = (tuple(1 if n == OPEN else n for n in sizes) for sizes in (x.shape, shape))
    return _passes(np, np.broadcast_to(np.zeros((), x.dtype.numpy), old), new, (), scale, how)


def _infer_resize(
    x: Symbol, size: MaybeInts, tensor: list[Symbol], scale: Scale, how: Sampling
) -> TensorType:
    how.check(x)
    if scale:
        _checked_scale(scale, x.ndim - 2)
    return TensorType(x.dtype, _resized(x.shape, size, how.layout))


@kernel(Rule(_infer_resize, DTYPES["nearest"]))
def resize(xp: Backend, x: Array, size: Ints, tensor: Arrays, scale: Scale, how: Sampling) -> Array:
    """Pixels are 1 / scale apart in `x`; without a scale, as far as the two sizes make them."""
    passes = _passes(xp, x, _resized(x.shape, size, how.layout), tensor, scale, how)
    result = widen(x)
    # The last axis is the slowest to gather along, so it goes first, before an image has grown.
    for axis, taps in reversed(passes):
        result, *others = [
            tap.weigh(xp, xp.take(result, xp.asarray(tap.sources), axis), axis) for tap in taps
        ]
        for other in others:
            result += other
    return narrow(result, x)


def _infer_resize_grad(
    x: Symbol, out_grad: Symbol, tensor: list[Symbol], scale: Scale, how: Sampling
) -> TensorType:
    how.check(x)
    return x.type


@kernel(Rule(_infer_resize_grad, DTYPES["nearest"]))
def resize_grad(
    xp: Backend, x: Shaped, out_grad: Array, tensor: Arrays, scale: Scale, how: Sampling
) -> Array:
    grad = widen(out_grad)
    for axis, taps in _passes(xp, x, out_grad.shape, tensor, scale, how):
        shares = [tap.weigh(xp, grad, axis) for tap in taps]
        sources = np.concatenate([tap.sources for tap in taps])
        grad = sum_by_source(xp, shares, sources, x.shape[axis], axis)
    return narrow(grad, x)
