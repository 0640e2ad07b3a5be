"""The maximum or the mean of each window of an image, taken along one axis and then the other."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from minigraph.core import dtypes
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.inference import like_first
from minigraph.kernels.nn.windows import (
    Sweep,
    from_nchw,
    nchw_shape,
    require_pair,
    shape_in,
    sweeps,
    to_nchw,
)
from minigraph.kernels.precision import scalar, select
from minigraph.tracing import Array, Backend, Ints, Shaped, Symbol, kernel

_ROWS, _COLUMNS = 2, 3


class Settings(NamedTuple):
    strides: Ints
    paddings: Ints
    padding_algorithm: str
    ceil_mode: bool
    exclusive: bool
    global_pooling: bool
    adaptive: bool
    data_format: str


def with_ceiling(paddings: Ints, strides: Ints) -> Ints:
    """The paddings of each side that give as many windows without `ceil_mode` as with it."""
    top, bottom, left, right = (width for width in paddings for _ in range(4 // len(paddings)))
    return top, bottom + strides[0] - 1, left, right + strides[1] - 1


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


def _windows(x: Shape, kernel_size: MaybeInts, how: Settings) -> list[_Windows]:
    """For the rows and for the columns. When adaptive, the kernel's size is the output's."""
    lengths = nchw_shape(x, how.data_format)[2:]
    if how.global_pooling:
        if len(kernel_size) != 2:
            raise ValueError(f"kernel_size must be 2 sizes, but is {list(kernel_size)}")
        return list(map(_adapted, lengths, lengths if how.adaptive else (1, 1)))
    require_pair("kernel_size", kernel_size)
    sizes = tuple(size or OPEN for size in kernel_size)
    if how.adaptive:
        return list(map(_adapted, lengths, sizes))
    axes = sweeps(lengths, sizes, how.strides, (1, 1), how.paddings, how.padding_algorithm)
    return [sweep.counted(how.ceil_mode) for sweep in axes]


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


def _over_areas(xp: Backend, x: Array, rows: _Windows, columns: _Windows, exclusive: bool) -> Array:
    areas = _extents(xp, rows, exclusive)[:, None] * _extents(xp, columns, exclusive)
    return x / areas.astype(x.dtype)


def _infer(x: Symbol, kernel_size: MaybeInts, how: Settings) -> TensorType:
    rows, columns = _windows(x.shape, kernel_size, how)
    shape = *nchw_shape(x.shape, how.data_format)[:2], rows.stops, columns.stops
    return TensorType(x.dtype, shape_in(how.data_format, shape))


@kernel(_infer, dtypes=dtypes.FLOATS)
def max_pool(xp: Backend, x: Array, kernel_size: Ints, how: Settings) -> Array:
    rows, columns = _windows(x.shape, kernel_size, how)
    strips = _maxima(xp, to_nchw(xp, x, how.data_format), rows, _ROWS)
    return from_nchw(_maxima(xp, strips, columns, _COLUMNS), x, how.data_format)


@kernel(like_first(dtypes.FLOATS))
def max_pool_grad(
    xp: Backend, x: Array, out_grad: Array, kernel_size: Ints, how: Settings
) -> Array:
    """At a tie, all goes to the first maximum in reading order."""
    rows, columns = _windows(x.shape, kernel_size, how)
    image, gradient = (to_nchw(xp, array, how.data_format) for array in (x, out_grad))
    strips = _maxima(xp, image, columns, _COLUMNS)
    gradient = _to_first_maxima(xp, gradient, strips, _maxima(xp, strips, rows, _ROWS), rows, _ROWS)
    gradient = _to_first_maxima(xp, gradient, image, strips, columns, _COLUMNS)
    return from_nchw(gradient, x, how.data_format)


@kernel(_infer, dtypes=dtypes.FLOATS)
def average_pool(xp: Backend, x: Array, kernel_size: Ints, how: Settings) -> Array:
    rows, columns = _windows(x.shape, kernel_size, how)
    image = to_nchw(xp, x, how.data_format)
    if (how.global_pooling or how.adaptive) and rows.stops == columns.stops == 1:
        total = xp.sum(image, (_ROWS, _COLUMNS), keepdims=True)
        means = total / scalar(rows.length * columns.length, x)
    else:
        totals = _sums(xp, _sums(xp, image, rows, _ROWS), columns, _COLUMNS)
        means = _over_areas(xp, totals, rows, columns, how.exclusive)
    return from_nchw(means, x, how.data_format)


@kernel(like_first(dtypes.FLOATS))
def average_pool_grad(
    xp: Backend, x: Shaped, out_grad: Array, kernel_size: Ints, how: Settings
) -> Array:
    rows, columns = _windows(x.shape, kernel_size, how)
    shares = _over_areas(xp, to_nchw(xp, out_grad, how.data_format), rows, columns, how.exclusive)
    gradient = _to_every_pixel(xp, _to_every_pixel(xp, shares, columns, _COLUMNS), rows, _ROWS)
    return from_nchw(gradient, x, how.data_format)
