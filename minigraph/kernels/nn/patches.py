"""Unfolding an image's windows into the matrices that a convolution multiplies.

For a depthwise filter this copy takes longer than the product. NumPy pays more to start a row of it
than to move that row, so the host copies whole rows as single elements, and as few as it can.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from minigraph.core.types import Shape
from minigraph.kernels.nn.windows import Sweep
from minigraph.tracing import Array, Backend, Ints

Tile = tuple[slice, ...]
"""Some images, some groups, and some stops along the first axis."""

_LONG_ROW = 32
"""From this many stops on, a row is as quick to copy from the image as from its strips."""


class Patches:
    """Of images with the axes (image, group, channel, *pixels), in C order."""

    def __init__(self, axes: Sequence[Sweep]) -> None:
        self._axes = axes
        self._taps = tuple(axis.taps for axis in axes)
        self._stops = tuple(axis.stops for axis in axes)
        self._padded = tuple(map(_padded_length, axes))
        self._inside = tuple(slice(axis.before, axis.before + axis.length) for axis in axes)
        self._every_tap = (slice(None),) * (1 + len(axes))
        self._needs_copy = _has_scattered_taps(axes)
        self._suits_strips = self._needs_copy and len(axes) == 2 and _suits_strips(*axes)

    def matrices(self, xp: Backend, image: Array, tiles: Sequence[Tile]) -> Iterator[Array]:
        """For each tile, a matrix for each image and group, with a column for each stop."""
        if not tiles:
            return iter(())
        if xp is np and self._suits_strips and tiles[0][2].stop >= self._stops[0]:
            return self._from_strips(image, tiles)
        return (self._unfolded(xp, windows) for windows in self._tiled_windows(xp, image, tiles))

    def _tiled_windows(self, xp: Backend, image: Array, tiles: Sequence[Tile]) -> Iterator[Array]:
        """Each is valid until the next, since a padded copy holds only one tile's planes."""
        if self._padded == image.shape[3:]:
            windows = self._windows(xp, image)
            for images, groups, stops in tiles:
                yield windows[images, groups, *self._every_tap, stops]
            return
        frame = xp.zeros(image[tiles[0][:2]].shape[:3] + self._padded, image.dtype)
        windows, inside = self._windows(xp, frame), frame[..., *self._inside]
        for images, groups, stops in tiles:
            planes = image[images, groups]
            used = slice(planes.shape[0]), slice(planes.shape[1])
            if stops.start == 0:
                _as_rows(xp, inside[used])[...] = _as_rows(xp, planes)
            yield windows[*used, *self._every_tap, stops]

    def _windows(self, xp: Backend, padded: Array) -> Array:
        """A view by image, group, channel, the tap along each axis, and the stop along each."""
        steps = list(zip(self._axes, padded.strides[3:], strict=True))
        taps = [step * axis.dilation for axis, step in steps]
        stops = [step * axis.stride for axis, step in steps]
        shape = padded.shape[:3] + self._taps + self._stops
        return _strided(xp, padded, shape, (*padded.strides[:3], *taps, *stops))

    def _unfolded(self, xp: Backend, windows: Array) -> Array:
        """This is the copy, which a plain 1x1 filter does not need."""
        shape, first_stop = windows.shape, 3 + len(self._axes)
        if xp is np and self._needs_copy and self._axes[-1].stride == 1:
            windows = _as_rows(np, windows).copy().view(windows.dtype)
        return windows.reshape(
            *shape[:2], math.prod(shape[2:first_stop]), math.prod(shape[first_stop:])
        )

    def _from_strips(self, image: Array, tiles: Sequence[Tile]) -> Iterator[Array]:
        """Unfolds along the width first, into a *strip* of all the rows for each tap.

        The taps down a column then share a strip, and each finds all its pixels in one piece of it.
        """
        (down, across), (height, width) = self._axes, self._padded
        planes = image[tiles[0][:2]].shape[:3]
        frame = np.zeros((*planes, down.length, width), image.dtype)
        strips = np.zeros((*planes, across.taps, height, across.stops), image.dtype)
        inside, filled = frame[..., self._inside[1]], strips[..., self._inside[0], :]

        *outer, row, pixel = frame.strides
        steps = *outer, pixel * across.dilation, row, pixel * across.stride
        shifted = _strided(np, frame, filled.shape, steps)
        if across.stride == 1:
            filled, shifted = _as_rows(np, filled), _as_rows(np, shifted)

        *outer, strip, row, pixel = strips.strides
        steps = *outer, row * down.dilation, strip, row * down.stride, pixel
        windows = _strided(np, strips, planes + self._taps + self._stops, steps)
        area, depth = math.prod(self._stops), planes[2] * math.prod(self._taps)
        if down.stride == 1:
            windows = windows.reshape(*windows.shape[:5], area)  # still a view
        pieces = _as_rows(np, windows)

        inside, rows = _as_rows(np, inside), _as_rows(np, image)
        for images, groups, _ in tiles:
            count, size = (source := rows[images, groups]).shape[:2]
            used = slice(count), slice(size)
            inside[used] = source
            filled[used] = shifted[used]
            yield pieces[used].copy().view(image.dtype).reshape(count, size, depth, area)


def _padded_length(sweep: Sweep) -> int:
    return max(sweep.before + sweep.length, max(sweep.stops - 1, 0) * sweep.stride + sweep.span)


def _has_scattered_taps(axes: Sequence[Sweep]) -> bool:
    """Then no view is a matrix. Where one is, it must be used: BLAS orders a sum by the layout."""
    if len(axes) < 2:
        return False
    down, across = axes[-2:]
    is_even = down.dilation * _padded_length(across) == across.taps * across.dilation
    return min(down.taps, across.taps) > 1 and not is_even


def _suits_strips(down: Sweep, across: Sweep) -> bool:
    """Windows must share rows, and those must be slow to copy: short, or not of neighbours."""
    is_slow = across.stride > 1 or (down.stride == 1 and across.stops < _LONG_ROW)
    return is_slow and down.taps > down.stride and down.stops > 1


def _strided(xp: Backend, x: Array, shape: Shape, strides: Ints) -> Array:
    if xp is np and x.size:
        return np.ndarray(shape, x.dtype, x, 0, strides)  # as_strided only wraps it, slowly
    # Not sliding_window_view, which in CuPy waits for the device.
    return xp.lib.stride_tricks.as_strided(x, shape, strides)


def _as_rows(xp: Backend, x: Array) -> Array:
    """A view to copy from or to. On the host, each row of neighbours is one opaque element."""
    return x.view(_opaque(x.shape[-1] * x.itemsize)) if xp is np and x.size else x


@cache
def _opaque(size: int) -> np.dtype[np.void]:
    return np.dtype((np.void, size))
