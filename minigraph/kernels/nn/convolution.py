"""Convolution along any number of axes, its transpose, and their gradients.

A convolution ties together three arrays: an image, a filter and their response. Any two give the
third, or its gradient, by a matrix product over the image's patches. The transposed convolution
only swaps the roles of image and response.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.shapes import MaybeInts
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.inference import like_first, same_dtype, type_of_second
from minigraph.kernels.nn.patches import Patches, Tile
from minigraph.kernels.nn.windows import (
    Sweep,
    contacts,
    from_nchw,
    nchw_shape,
    require_sizes,
    shape_in,
    sweeps,
    to_nchw,
)
from minigraph.kernels.precision import narrow
from minigraph.tracing import Array, Backend, Ints, Rule, Shaped, Symbol, kernel

TILE = 2**18
"""The most elements of patches that exist at a time, unless one row of them has more."""
_TILES_AT_ONCE_ON_A_GPU = 128


class Settings(NamedTuple):
    strides: Ints = (1, 1)
    paddings: Ints = (0, 0)
    padding_algorithm: str = "EXPLICIT"
    dilations: Ints = (1, 1)
    groups: int = 1
    data_format: str = "NCHW"


@dataclass(frozen=True)
class _Convolution:
    """All of one convolution's sizes. Its methods take and give NCHW arrays."""

    batch: int
    groups: int
    filter_shape: Shape
    axes: tuple[Sweep, ...]

    @property
    def rows(self) -> Sweep:
        """The axis along which tiles are cut."""
        return self.axes[0]

    @cached_property
    def image_shape(self) -> Shape:
        channels = shapes.size((self.groups, self.filter_shape[1]))
        return self.batch, channels, *(axis.length for axis in self.axes)

    @cached_property
    def response_shape(self) -> Shape:
        return self.batch, self.filter_shape[0], *(axis.stops for axis in self.axes)

    def response(
        self, xp: Backend, image: Array, filter: Array, finish: Callable[..., None] | None = None
    ) -> Array:
        """`finish` gets each tile, to change in place, and its index in the grouped response."""
        weights = self._as_matrices(xp, filter)
        response = xp.empty(self.response_shape, weights.dtype)
        grouped = self.grouped(response)
        tiles = self._tiles(xp)
        patches = self._patches.matrices(xp, self.grouped(image), tiles)
        for images, groups, rows in tiles:
            tile = grouped[images, groups, :, rows]
            xp.matmul(weights[groups], next(patches), out=_flat(tile))
            if finish:
                finish(tile, (images, groups, slice(None), rows))
        return response

    def image(self, xp: Backend, response: Array, filter: Array) -> Array:
        """Adds a tap at a time, since no two stops put the same tap on one pixel."""
        weights = self._as_matrices(xp, filter).swapaxes(1, 2)
        image = xp.zeros(self.image_shape, weights.dtype)
        for images, groups, rows in self._tiles(xp):
            source = self.grouped(response)[images, groups, :, rows]
            target = self.grouped(image)[images, groups]
            patches = xp.matmul(weights[groups], _flat(source)).reshape(
                *source.shape[:2], *self.filter_shape[1:], *source.shape[3:]
            )
            for taps, stops, pixels in contacts((self.rows.part(rows), *self.axes[1:])):
                target[..., *pixels] += patches[..., *taps, *stops]
        return image

    def filter(self, xp: Backend, image: Array, response: Array) -> Array:
        grouped, filter = self.grouped(response), xp.zeros(self.filter_shape, image.dtype)
        weights = self._as_matrices(xp, filter)
        tiles = self._tiles(xp)
        patches = self._patches.matrices(xp, self.grouped(image), tiles)
        for images, groups, rows in tiles:
            tile = _flat(grouped[images, groups, :, rows])
            weights[groups] += xp.sum(xp.matmul(tile, next(patches).swapaxes(2, 3)), 0)
        return filter

    def grouped(self, x: Array) -> Array:
        return x.reshape(self.batch, self.groups, x.shape[1] // self.groups, *x.shape[2:])

    def _as_matrices(self, xp: Backend, filter: Array) -> Array:
        """One for each group, with a row for each channel of the response."""
        shape = self.groups, filter.shape[0] // self.groups, math.prod(filter.shape[1:])
        return canonical(xp, filter).reshape(shape)

    @cached_property
    def _patches(self) -> Patches:
        return Patches(self.axes)

    def _tiles(self, xp: Backend) -> Sequence[Tile]:
        row_size = math.prod(self.filter_shape[1:] + self.response_shape[3:])
        tile = TILE if xp is np else TILE * _TILES_AT_ONCE_ON_A_GPU
        return _tiles(self.batch, self.groups, self.rows.stops, tile // max(row_size, 1))


@lru_cache(maxsize=1024)
def _tiles(images: int, groups: int, rows: int, room: int) -> Sequence[Tile]:
    """Each of `room` rows at most. Many small groups, as in depthwise, share a tile."""
    cuts = []
    for count in (rows, groups, images):
        step = max(room, 1)
        cuts.append([slice(start, start + step) for start in range(0, count, step)])
        room //= max(count, 1)
    return tuple(itertools.product(*reversed(cuts)))


def _flat(tile: Array) -> Array:
    """A view in which the stops are one axis."""
    return tile.reshape(*tile.shape[:3], math.prod(tile.shape[3:]))


def _sweeps(lengths: Shape, filter: Shape, how: Settings) -> list[Sweep]:
    if len(filter) != (rank := len(lengths) + 2) or 0 in filter[2:]:
        raise ValueError(f"the filter must be {rank}-D with a window, but is {list(filter)}")
    if how.groups < 1 or (filter[0] != OPEN and filter[0] % how.groups):
        raise ValueError(
            f"groups must be positive and divide the first size of the filter {list(filter)}, "
            f"but is {how.groups}"
        )
    return sweeps(
        lengths, filter[2:], how.strides, how.dilations, how.paddings, how.padding_algorithm
    )


def _require_channels(actual: int, expected: int, filter: Shape, how: Settings) -> None:
    if not shapes.compatible((actual,), (expected,)):
        raise ValueError(
            f"the filter {list(filter)} in {how.groups} group(s) takes {expected} channel(s), "
            f"but the {how.data_format} input has {actual}"
        )


@lru_cache(maxsize=1024)
def from_image(x: Shape, filter: Shape, how: Settings) -> _Convolution:
    batch, channels, *lengths = nchw_shape(x, how.data_format)
    axes = tuple(sweep.counted() for sweep in _sweeps(tuple(lengths), filter, how))
    convolution = _Convolution(batch, how.groups, filter, axes)
    _require_channels(channels, convolution.image_shape[1], filter, how)
    return convolution


def result_type(x: Symbol, filter: Symbol, how: Settings) -> TensorType:
    shape = from_image(x.shape, filter.shape, how).response_shape
    return TensorType(same_dtype((x, filter), FLOATS), shape_in(how.data_format, shape))


@kernel(Rule(result_type, FLOATS))
def convolve(xp: Backend, x: Array, filter: Array, how: Settings) -> Array:
    convolution = from_image(x.shape, filter.shape, how)
    response = convolution.response(xp, to_nchw(xp, x, how.data_format), filter)
    return from_nchw(response, x, how.data_format)


@kernel(like_first(FLOATS))
def convolve_x_grad(xp: Backend, x: Shaped, filter: Array, out_grad: Array, how: Settings) -> Array:
    convolution = from_image(x.shape, filter.shape, how)
    image = convolution.image(xp, to_nchw(xp, out_grad, how.data_format), filter)
    return from_nchw(image, x, how.data_format)


@kernel(type_of_second)
def convolve_filter_grad(
    xp: Backend, x: Array, filter: Shaped, out_grad: Array, how: Settings
) -> Array:
    image, response = (to_nchw(xp, array, how.data_format) for array in (x, out_grad))
    return narrow(from_image(x.shape, filter.shape, how).filter(xp, image, response), filter)


def _from_response(x: Shape, filter: Shape, how: Settings, image_size: Shape) -> _Convolution:
    batch, channels, *stops = nchw_shape(x, how.data_format)
    # Paddle works out "SAME" paddings from the input's size here too, not from the output's.
    axes = tuple(
        sweep._replace(length=length, stops=sweep.length)
        for sweep, length in zip(_sweeps(tuple(stops), filter, how), image_size, strict=True)
    )
    _require_channels(channels, filter[0], filter, how)
    return _Convolution(batch, how.groups, filter, axes)


def _image_size(
    x: Shape, filter: Shape, how: Settings, output_size: MaybeInts, output_padding: Ints
) -> Shape:
    """With a stride, several sizes have the same response. The last two arguments choose one."""
    axes = _sweeps(nchw_shape(x, how.data_format)[2:], filter, how)
    if len(output_padding) not in (0, len(axes)):
        raise ValueError(
            f"output_padding must be {len(axes)} sizes or none, but is {list(output_padding)}"
        )
    if output_size:
        require_sizes("output_size", output_size, len(axes))
        return tuple(map(_chosen_length, axes, output_size))
    return tuple(map(_extended_length, axes, output_padding or itertools.repeat(0)))


def _least_length(sweep: Sweep) -> int:
    return (sweep.length - 1) * sweep.stride + sweep.span - sweep.before - sweep.after


def _chosen_length(sweep: Sweep, length: int | None) -> int:
    if length is None or sweep.is_open:
        return length or OPEN
    least = _least_length(sweep)
    if not least <= length < least + sweep.stride:
        raise ValueError(
            f"output_size has {length}, which must be in [{least}, {least + sweep.stride - 1}]"
        )
    return length


def _extended_length(sweep: Sweep, extra: int) -> int:
    if not 0 <= extra < (limit := max(sweep.stride, sweep.dilation)):
        raise ValueError(f"output_padding has {extra}, which must be in [0, {limit - 1}]")
    if sweep.is_open:
        return OPEN
    if (length := _least_length(sweep) + extra) < 0:
        raise ValueError(f"the paddings leave the output a size of {length}")
    return length


def _infer_transpose(
    x: Symbol, filter: Symbol, how: Settings, output_size: MaybeInts, output_padding: Ints
) -> TensorType:
    size = _image_size(x.shape, filter.shape, how, output_size, output_padding)
    shape = _from_response(x.shape, filter.shape, how, size).image_shape
    return TensorType(same_dtype((x, filter), FLOATS), shape_in(how.data_format, shape))


@kernel(Rule(_infer_transpose, FLOATS))
def transposed(
    xp: Backend, x: Array, filter: Array, how: Settings, output_size: Ints, output_padding: Ints
) -> Array:
    size = _image_size(x.shape, filter.shape, how, output_size, output_padding)
    convolution = _from_response(x.shape, filter.shape, how, size)
    image = convolution.image(xp, to_nchw(xp, x, how.data_format), filter)
    return from_nchw(image, x, how.data_format)


@kernel(like_first(FLOATS))
def transposed_x_grad(
    xp: Backend, x: Shaped, filter: Array, out_grad: Array, how: Settings
) -> Array:
    image = to_nchw(xp, out_grad, how.data_format)
    convolution = _from_response(x.shape, filter.shape, how, image.shape[2:])
    return from_nchw(convolution.response(xp, image, filter), x, how.data_format)


@kernel(type_of_second)
def transposed_filter_grad(
    xp: Backend, x: Array, filter: Shaped, out_grad: Array, how: Settings
) -> Array:
    image, response = (to_nchw(xp, array, how.data_format) for array in (out_grad, x))
    convolution = _from_response(x.shape, filter.shape, how, image.shape[2:])
    return narrow(convolution.filter(xp, image, response), filter)
