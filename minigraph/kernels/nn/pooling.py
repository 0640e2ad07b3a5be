"""The maximum or the mean of each window of an image, taken along one axis after another."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

from minigraph.core import dtypes, shapes
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.indices import scatter_add
from minigraph.kernels.inference import like_first
from minigraph.kernels.nn.windows import (
    Sweep,
    from_nchw,
    margins,
    nchw_shape,
    require_sizes,
    shape_in,
    sweeps,
    to_nchw,
)
from minigraph.kernels.precision import narrow, scalar, select, widen
from minigraph.tracing import Array, Backend, Ints, Shaped, Symbol, kernel


class Settings(NamedTuple):
    strides: Ints
    paddings: Ints
    padding_algorithm: str = "EXPLICIT"
    ceil_mode: bool = False
    exclusive: bool = True
    global_pooling: bool = False
    adaptive: bool = False
    data_format: str = "NCHW"


def with_ceiling(paddings: Ints, strides: Ints) -> Ints:
    """The paddings of each side that give as many windows without `ceil_mode` as with it."""
    axes = zip(margins(paddings, len(strides)), strides, strict=True)
    return tuple(n for (before, after), stride in axes for n in (before, after + stride - 1))


class _Bins(NamedTuple):
    """Adaptive pooling's windows along an axis that they do not divide evenly."""

    length: int
    stops: int

    def bounds(self, stop: Array) -> tuple[Array, Array]:
        return stop * self.length // self.stops, -(-(stop + 1) * self.length // self.stops)

    def contacts(self) -> Iterator[tuple[int, slice, slice]]:
        for stop in range(self.stops):
            for tap, pixel in enumerate(range(*self.bounds(stop))):
                yield tap, slice(stop, stop + 1), slice(pixel, pixel + 1)


_Windows = Sweep | _Bins


def _adapted(length: int, stops: int) -> _Windows:
    if min(length, stops) < 1 or length % stops:
        return _Bins(length, stops)
    return Sweep(length, length // stops, length // stops, stops=stops)


def _windows(x: Shape, kernel_size: MaybeInts, how: Settings) -> list[tuple[int, _Windows]]:
    """Each axis that is pooled, with its windows. When adaptive, `kernel_size` is the output's."""
    lengths = nchw_shape(x, how.data_format)[2:]
    ones = (1,) * len(lengths)
    if len(how.strides) != len(lengths):
        raise ValueError(f"strides must be {len(ones)} sizes, but is {list(how.strides)}")
    if how.global_pooling:
        if len(kernel_size) != len(lengths):
            raise ValueError(f"kernel_size must be {len(ones)} sizes, but is {list(kernel_size)}")
        return list(enumerate(map(_adapted, lengths, lengths if how.adaptive else ones), 2))
    require_sizes("kernel_size", kernel_size, len(lengths))
    sizes = tuple(size or OPEN for size in kernel_size)
    if how.adaptive:
        return list(enumerate(map(_adapted, lengths, sizes), 2))
    axes = sweeps(lengths, sizes, how.strides, ones, how.paddings, how.padding_algorithm)
    return list(enumerate((sweep.counted(how.ceil_mode) for sweep in axes), 2))


def rounded_axes(x: Shape, kernel_size: Ints, how: Settings) -> list[int]:
    """Those along which `ceil_mode` may add a window."""
    if not how.ceil_mode or how.adaptive or how.global_pooling:
        return []
    lengths = nchw_shape(x, how.data_format)[2:]
    ones = (1,) * len(lengths)
    require_sizes("kernel_size", kernel_size, len(lengths))
    axes = sweeps(lengths, kernel_size, how.strides, ones, how.paddings, how.padding_algorithm)
    return [axis for axis, sweep in enumerate(axes, 2) if sweep.may_round_up]


def _contacts(windows: _Windows, axis: int) -> Iterator[tuple[tuple[slice, ...], ...]]:
    """Indices of some windows and of a pixel in each. A window meets its pixels in order."""
    leading = (slice(None),) * axis
    return (((*leading, stops), (*leading, pixels)) for _, stops, pixels in windows.contacts())


def _resized(x: Array, axis: int, size: int) -> Shape:
    return (*x.shape[:axis], size, *x.shape[axis + 1 :])


def _reduced(
    xp: Backend, combine: Callable[..., Array], start: float, x: Array, windows: _Windows, axis: int
) -> Array:
    result = xp.full(_resized(x, axis, windows.stops), start, x.dtype)
    for stops, pixels in _contacts(windows, axis):
        result[stops] = combine(result[stops], x[pixels])
    return result


def _maxima(xp: Backend, x: Array, windows: _Windows, axis: int) -> Array:
    return _reduced(xp, xp.maximum, float("-inf"), x, windows, axis)


def _sums(xp: Backend, x: Array, windows: _Windows, axis: int) -> Array:
    return _reduced(xp, xp.add, 0, x, windows, axis)


def _to_first_maxima(
    xp: Backend, gradient: Array, x: Array, maxima: Array, windows: _Windows, axis: int
) -> Array:
    result, is_waiting = xp.zeros(x.shape, x.dtype), xp.full(maxima.shape, True, bool)
    for stops, pixels in _contacts(windows, axis):
        is_first = is_waiting[stops] & (x[pixels] == maxima[stops])
        is_waiting[stops] &= ~is_first
        result[pixels] += select(xp, is_first, gradient[stops])
    return result


def _located_maxima(
    xp: Backend, x: Array, positions: Array, windows: _Windows, axis: int
) -> tuple[Array, Array]:
    """With the position of each window's first maximum or nan, and -1 if that is -inf."""
    maxima = _maxima(xp, x, windows, axis)
    found, is_waiting = xp.full(maxima.shape, -1, positions.dtype), maxima != float("-inf")
    for stops, pixels in _contacts(windows, axis):
        is_first = is_waiting[stops] & ((x[pixels] == maxima[stops]) | xp.isnan(x[pixels]))
        is_waiting[stops] &= ~is_first
        found[stops] = xp.where(is_first, positions[pixels], found[stops])
    return maxima, found


def _to_every_pixel(xp: Backend, gradient: Array, windows: _Windows, axis: int) -> Array:
    result = xp.zeros(_resized(gradient, axis, windows.length), gradient.dtype)
    for stops, pixels in _contacts(windows, axis):
        result[pixels] += gradient[stops]
    return result


def _extents(xp: Backend, windows: _Windows, exclusive: bool) -> Array:
    stops = xp.arange(windows.stops, dtype="int64")
    if isinstance(windows, _Bins):
        starts, ends = windows.bounds(stops)
        return ends - starts
    # Where padding counts, Paddle takes that after the image to be as wide as that before it.
    margin = 0 if exclusive else windows.before
    starts = stops * windows.stride - windows.before
    return xp.minimum(starts + windows.taps, windows.length + margin) - xp.maximum(starts, -margin)


def _over_areas(xp: Backend, x: Array, axes: list[tuple[int, _Windows]], exclusive: bool) -> Array:
    extents = (_extents(xp, windows, exclusive) for _, windows in axes)
    areas = reduce(lambda outer, inner: outer[..., None] * inner, extents)
    return x / areas.astype(x.dtype)


def _infer(x: Symbol, kernel_size: MaybeInts, how: Settings) -> TensorType:
    stops = (windows.stops for _, windows in _windows(x.shape, kernel_size, how))
    shape = *nchw_shape(x.shape, how.data_format)[:2], *stops
    return TensorType(x.dtype, shape_in(how.data_format, shape))


@kernel(_infer, dtypes=dtypes.FLOATS)
def max_pool(xp: Backend, x: Array, kernel_size: Ints, how: Settings) -> Array:
    maxima = to_nchw(xp, x, how.data_format)
    for axis, windows in _windows(x.shape, kernel_size, how):
        maxima = _maxima(xp, maxima, windows, axis)
    return from_nchw(maxima, x, how.data_format)


@kernel(like_first(dtypes.FLOATS))
def max_pool_grad(
    xp: Backend, x: Array, out_grad: Array, kernel_size: Ints, how: Settings
) -> Array:
    """At a tie, all goes to the first maximum in reading order."""
    axes = _windows(x.shape, kernel_size, how)
    image, gradient = (to_nchw(xp, array, how.data_format) for array in (x, out_grad))
    stages = [image]
    for axis, windows in reversed(axes):
        stages.append(_maxima(xp, stages[-1], windows, axis))
    for axis, windows in axes:
        maxima = stages.pop()
        gradient = _to_first_maxima(xp, gradient, stages[-1], maxima, windows, axis)
    return from_nchw(gradient, x, how.data_format)


def _infer_with_index(
    x: Symbol, kernel_size: MaybeInts, how: Settings
) -> tuple[TensorType, TensorType]:
    maxima = _infer(x, kernel_size, how)
    return maxima, maxima._replace(dtype=dtypes.int32)


@kernel(_infer_with_index, dtypes=dtypes.FLOATS)
def max_pool_with_index(
    xp: Backend, x: Array, kernel_size: Ints, how: Settings
) -> tuple[Array, Array]:
    """An index counts the pixels of one channel in reading order. The channels come first."""
    in_order = xp.arange(shapes.size(x.shape[2:]), dtype="int32").reshape(x.shape[2:])
    maxima, indices = widen(x), xp.broadcast_to(in_order, x.shape)
    for axis, windows in reversed(_windows(x.shape, kernel_size, how)):
        maxima, indices = _located_maxima(xp, maxima, indices, windows, axis)
    return narrow(maxima, x), indices


def across_planes(xp: Backend, indices: Array, image: Shape) -> Array:
    """Indices within each channel of an image as one vector of indices into all of it."""
    planes, area = shapes.size(image[:2]), shapes.size(image[2:])
    rows = indices.reshape(planes, shapes.size(indices.shape[2:])).astype("int64")
    firsts = xp.arange(planes, dtype="int64")[:, None] * area
    return xp.where(rows < 0, rows, rows + firsts).reshape(-1)


@kernel(like_first(dtypes.FLOATS))
def max_pool_with_index_grad(xp: Backend, x: Shaped, indices: Array, out_grad: Array) -> Array:
    shares = widen(out_grad).reshape(out_grad.size, 1)
    sums = scatter_add(xp, shares, across_planes(xp, indices, x.shape), shapes.size(x.shape))
    return narrow(sums.reshape(x.shape), x)


@kernel(_infer, dtypes=dtypes.FLOATS)
def average_pool(xp: Backend, x: Array, kernel_size: Ints, how: Settings) -> Array:
    axes, totals = _windows(x.shape, kernel_size, how), to_nchw(xp, x, how.data_format)
    if (how.global_pooling or how.adaptive) and all(windows.stops == 1 for _, windows in axes):
        area = scalar(shapes.size(totals.shape[2:]), x)
        means = xp.sum(totals, tuple(range(2, x.ndim)), keepdims=True) / area
    else:
        for axis, windows in axes:
            totals = _sums(xp, totals, windows, axis)
        means = _over_areas(xp, totals, axes, how.exclusive)
    return from_nchw(means, x, how.data_format)


@kernel(like_first(dtypes.FLOATS))
def average_pool_grad(
    xp: Backend, x: Shaped, out_grad: Array, kernel_size: Ints, how: Settings
) -> Array:
    axes = _windows(x.shape, kernel_size, how)
    gradient = _over_areas(xp, to_nchw(xp, out_grad, how.data_format), axes, how.exclusive)
    for axis, windows in reversed(axes):
        gradient = _to_every_pixel(xp, gradient, windows, axis)
    return from_nchw(gradient, x, how.data_format)
