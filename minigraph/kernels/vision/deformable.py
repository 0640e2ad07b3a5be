"""Convolution in which each tap of each window reads the image at an offset of its own.

The channels fall into deformable groups, which share their offsets. Here each such group of each
image counts as an image, so points are [images, taps, rows, columns].
"""

from collections.abc import Sequence
from typing import NamedTuple

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.canonical import canonical, dense
from minigraph.kernels.inference import same_dtype, type_of_first
from minigraph.kernels.nn.windows import nchw_shape, sweeps
from minigraph.kernels.precision import narrow, widen
from minigraph.kernels.vision import pixels
from minigraph.tracing import Array, Arrays, Backend, Ints, Shaped, Symbol, kernel

_OUTSIDE = -2
"""A coordinate at which no pixel is read."""


class Windows(NamedTuple):
    strides: Ints = (1, 1)
    paddings: Ints = (0, 0)
    dilations: Ints = (1, 1)
    deformable_groups: int = 1
    groups: int = 1


def _check_groups(channels: int, filter: Shape, how: Windows) -> None:
    for name in ("groups", "deformable_groups"):
        count = getattr(how, name)
        if count < 1 or any(size != OPEN and size % count for size in (channels, filter[0])):
            raise ValueError(
                f"{name} must divide the {channels} channels and the {filter[0]} filters, "
                f"but is {count}"
            )
    if OPEN not in (channels, filter[1]) and channels != filter[1] * how.groups:
        raise ValueError(
            f"{how.groups} group(s) of {filter[1]} channel(s) cannot take an input with {channels}"
        )


def _result_shape(
    x: Shaped, offset: Shaped, filter: Shaped, masks: Sequence[Shaped], how: Windows
) -> Shape:
    batch, channels, *sizes = nchw_shape(x.shape, "NCHW")
    if len(filter.shape) != 4:
        raise ValueError(f"the filter must be 4-D, but has the shape {list(filter.shape)}")
    if len(how.paddings) != 2:
        raise ValueError(f"paddings must be 2 sizes, but is {list(how.paddings)}")
    _check_groups(channels, filter.shape, how)
    both = sweeps(
        tuple(sizes), filter.shape[2:], how.strides, how.dilations, how.paddings, "EXPLICIT"
    )
    stops = [sweep.counted().stops for sweep in both]
    for name, given, each in [("offset", offset, 2), *(("mask", mask, 1) for mask in masks)]:
        wanted = batch, shapes.size((how.deformable_groups, *filter.shape[2:], each)), *stops
        if not shapes.compatible(given.shape, wanted):
            raise ValueError(
                f"{name} must have the shape {list(wanted)}, but has {list(given.shape)}"
            )
        batch, _, *stops = shapes.common([wanted, given.shape])
    return (batch, filter.shape[0], *stops)


def _infer(
    x: Symbol, offset: Symbol, filter: Symbol, masks: Sequence[Symbol], how: Windows
) -> TensorType:
    dtype = same_dtype([x, offset, filter, *masks], FLOATS)
    return TensorType(dtype, _result_shape(x, offset, filter, masks, how))


class _Sampler:
    """Where the windows read. Samples are [images, taps, rows, columns, an image's channels]."""

    def __init__(
        self, xp: Backend, x: Array, offset: Array, filter: Array, masks: Arrays, how: Windows
    ) -> None:
        batch, filters, *stops = _result_shape(x, offset, filter, masks, how)
        images, taps = batch * how.deformable_groups, shapes.size(filter.shape[2:])
        self._xp, self._shape = xp, (images, taps, *stops)
        self.images = x.reshape(images, x.shape[1] // how.deformable_groups, *x.shape[2:])
        self.taps = self._taps(
            widen(offset).reshape(images, taps, 2, *stops), filter.shape[2:], how
        )
        self.mask = widen(masks[0]).reshape(*self._shape, 1) if masks else 1
        depth = filter.shape[1] * taps
        self.filter = canonical(xp, filter).reshape(how.groups, filters // how.groups, depth)
        self._columns = (batch, how.groups, depth, shapes.size(stops))

    def _taps(self, offset: Array, window: Shape, how: Windows) -> list[pixels.Tap]:
        xp, (images, taps, rows, columns) = self._xp, self._shape
        numbers = xp.arange(taps)[:, None, None]
        in_window = numbers // window[1], numbers % window[1]
        stops = xp.arange(rows)[:, None], xp.arange(columns)
        points = []
        for axis, size in enumerate(self.images.shape[2:]):
            start = stops[axis] * how.strides[axis] - how.paddings[axis]
            regular = start + in_window[axis] * how.dilations[axis]
            moved = regular.astype(offset.dtype) + offset[:, :, axis]
            points.append(xp.where((moved > -1) & (moved < size), moved, _OUTSIDE))
        numbered = xp.arange(images).reshape(images, 1, 1, 1)
        return list(pixels.taps_around(xp, self.images.shape, numbered, points))

    def columns(self) -> Array:
        """What the filter multiplies: [batch, groups, a group's channels and taps, windows]."""
        samples = pixels.blended(self._xp, pixels.table_of(self._xp, self.images), self.taps)
        return dense(self._xp, self._xp.moveaxis(samples * self.mask, -1, 1)).reshape(self._columns)

    def by_group(self, out_grad: Array) -> Array:
        batch, groups, _, windows = self._columns
        return canonical(self._xp, out_grad).reshape(batch, groups, self.filter.shape[1], windows)

    def masked_grads(self, out_grad: Array) -> Array:
        """The gradient of each sample, once it is masked."""
        columns = self._xp.matmul(self.filter.swapaxes(1, 2), self.by_group(out_grad))
        return self._xp.moveaxis(columns.reshape(*self.images.shape[:2], *self._shape[1:]), 1, -1)


@kernel(_infer, dtypes=FLOATS)
def convolve(
    xp: Backend, x: Array, offset: Array, filter: Array, masks: Arrays, how: Windows
) -> Array:
    """`masks` holds one array, or none."""
    sampler = _Sampler(xp, x, offset, filter, masks, how)
    out = xp.matmul(sampler.filter, sampler.columns())
    return narrow(out.reshape(x.shape[0], filter.shape[0], *offset.shape[2:]), x)


@kernel(type_of_first)
def x_grad(
    xp: Backend, x: Array, offset: Array, filter: Array, masks: Arrays, how: Windows, grad: Array
) -> Array:
    sampler = _Sampler(xp, x, offset, filter, masks, how)
    grads = sampler.masked_grads(grad) * sampler.mask
    return pixels.spread(xp, sampler.images, ((tap, grads) for tap in sampler.taps)).reshape(
        x.shape
    )


@kernel(lambda x, offset, filter, *_: filter.type)
def filter_grad(
    xp: Backend, x: Array, offset: Array, filter: Array, masks: Arrays, how: Windows, grad: Array
) -> Array:
    sampler = _Sampler(xp, x, offset, filter, masks, how)
    of_each_image = xp.matmul(sampler.by_group(grad), sampler.columns().swapaxes(2, 3))
    return narrow(xp.sum(of_each_image, axis=0).reshape(filter.shape), x)


def _infer_placement(
    x: Symbol, offset: Symbol, filter: Symbol, masks: Sequence[Symbol], *_: object
) -> tuple[TensorType, TensorType]:
    return offset.type, masks[0].type if masks else TensorType(x.dtype, ())


@kernel(_infer_placement)
def offset_and_mask_grads(
    xp: Backend, x: Array, offset: Array, filter: Array, masks: Arrays, how: Windows, grad: Array
) -> tuple[Array, Array]:
    """Without a mask, the second is a 0-D zero."""
    sampler = _Sampler(xp, x, offset, filter, masks, how)
    table, grads = pixels.table_of(xp, sampler.images), sampler.masked_grads(grad)
    pulls = [
        (tap, dense(xp, xp.take(table, tap.rows, axis=0) * grads).sum(-1)[..., None])
        for tap in sampler.taps
    ]
    slopes = [
        sum((pull if tap.sides[n] else -pull) * tap.shares[1 - n][..., None] for tap, pull in pulls)
        for n in (0, 1)
    ]
    offset_grad = xp.stack([slope * sampler.mask for slope in slopes], 2).reshape(offset.shape)
    if not masks:
        return narrow(offset_grad, x), xp.zeros((), x.dtype)
    mask_grad: Array = sum(pull * tap.weights for tap, pull in pulls)
    return narrow(offset_grad, x), narrow(mask_grad.reshape(masks[0].shape), x)
