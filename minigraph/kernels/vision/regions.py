"""Regions of interest: the boxes of a batch in one list, with a count for each image."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import FLOATS, INDICES, int32
from minigraph.core.errors import lacking
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.canonical import dense
from minigraph.kernels.deferred_checks import any_fault
from minigraph.kernels.devices import download
from minigraph.kernels.inference import same_dtype, type_of_first
from minigraph.kernels.precision import narrow, scalar, widen
from minigraph.kernels.vision import pixels
from minigraph.kernels.vision.overlaps import box_areas
from minigraph.kernels.vision.pixels import Tap
from minigraph.tracing import Array, Backend, Rule, Shaped, Symbol, kernel

_ELEMENTS_AT_ONCE = 2**20
_MOST_SAMPLES = 2**26
_MOST_LEVELS = 99
_OUTSIDE = -2


def require_counts(counts: Symbol | None, name: str) -> Symbol:
    if counts is None:
        message = f"{name} must be given: there are no ragged (LoD) tensors to part the images"
        raise lacking("LoD", NotImplementedError(message))
    dtypes.require(counts.dtype, INDICES, name)
    return counts


def require_boxes(shape: Shape, name: str) -> None:
    if not shapes.compatible(shape, (OPEN, 4)):
        raise ValueError(f"{name} must have the shape [boxes, 4], but has {list(shape)}")


def spans(counts: NDArray[np.integer], regions: int) -> list[slice]:
    """Each image's regions. Any that are left over belong to none."""
    if (counts < 0).any() or counts.sum() > regions:
        raise ValueError(f"rois_num is {counts.tolist()}, but there are {regions} regions")
    return [slice(stop - n, stop) for n, stop in zip(counts.flat, counts.cumsum(), strict=True)]


class Bins(NamedTuple):
    """How a box is cut up. Without a `sampling_ratio`, a bin has a sample for each pixel."""

    pooled_height: int = 1
    pooled_width: int = 1
    spatial_scale: float = 1.0
    sampling_ratio: int = -1
    aligned: bool = False

    def result_shape(self, x: Shape, boxes: Shape, counts: Shape) -> Shape:
        for name in ("pooled_height", "pooled_width", "spatial_scale"):
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} must be positive, but is {getattr(self, name)}")
        if len(x) != 4:
            raise ValueError(f"x must be 4-D, but has the shape {list(x)}")
        require_boxes(boxes, "boxes")
        if not shapes.compatible(counts, x[:1]):
            raise ValueError(f"boxes_num must have the shape [{x[0]}], but has {list(counts)}")
        return boxes[0], x[1], self.pooled_height, self.pooled_width

    def axes(self, xp: Backend, boxes: Array) -> list["_Axis"]:
        """Down and across."""
        corners = widen(boxes) * scalar(self.spatial_scale, boxes) - 0.5 * self.aligned
        axes = []
        for column, bins in ((1, self.pooled_height), (0, self.pooled_width)):
            length = corners[:, column + 2] - corners[:, column]
            step = (length if self.aligned else xp.maximum(length, 1)) / bins
            axes.append(_Axis(corners[:, column], step, bins))
        return axes


class _Axis(NamedTuple):
    """Where each box starts along an axis of the feature map, and how long its bins are."""

    starts: Array
    steps: Array
    bins: int

    def points(self, xp: Backend, chosen: Array, samples: int, size: int) -> Array:
        """[box, bin, sample]. Up to a pixel beyond the map, a point moves onto its edge."""
        real = self.starts.dtype
        within = (xp.arange(samples, dtype=real) + 0.5) / samples
        starts, steps = (xp.take(each, chosen)[:, None, None] for each in self[:2])
        points = starts + steps * (xp.arange(self.bins, dtype=real)[:, None] + within)
        return xp.where((points < -1) | (points > size), _OUTSIDE, xp.clip(points, 0, size - 1))


class _Batch(NamedTuple):
    """Boxes that have equally many samples, with taps of [box, row, column, sample, sample]."""

    chosen: Array
    samples: int
    taps: Iterator[Tap]


def _alike(
    xp: Backend, axes: Sequence[_Axis], bins: Bins
) -> Iterator[tuple[Array, tuple[int, int]]]:
    """Groups of boxes, with their samples to a bin. The host must learn how many those are."""
    if bins.sampling_ratio > 0:
        yield xp.arange(len(axes[0].steps)), (bins.sampling_ratio, bins.sampling_ratio)
        return
    samples = np.fmax(np.ceil(download(xp, xp.stack([axis.steps for axis in axes], 1))), 0)
    for down, across in np.unique(samples, axis=0):
        if not max(down, 1) * max(across, 1) <= _MOST_SAMPLES:
            raise ValueError(f"a box is too large: each bin has {down:g} by {across:g} samples")
        [members] = np.nonzero((samples == (down, across)).all(1))
        yield xp.asarray(members), (int(down), int(across))


def _batches(xp: Backend, x: Shaped, boxes: Array, counts: Array, bins: Bins) -> Iterator[_Batch]:
    _, channels, *pooled = bins.result_shape(x.shape, boxes.shape, counts.shape)
    if any_fault(xp, xp.any(counts < 0) | (xp.sum(counts) != len(boxes))):
        given = download(xp, counts).tolist()
        raise ValueError(f"boxes_num is {given}, but there are {len(boxes)} boxes")
    images = xp.searchsorted(xp.cumsum(counts, dtype=xp.int64), xp.arange(len(boxes)), side="right")
    vertical, horizontal = axes = bins.axes(xp, boxes)
    for members, (down, across) in _alike(xp, axes, bins):
        at_once = 1 + _ELEMENTS_AT_ONCE // max(shapes.size((channels, *pooled, down, across)), 1)
        for first in range(0, len(members), at_once):
            chosen = members[first : first + at_once]
            points = (
                vertical.points(xp, chosen, down, x.shape[2])[:, :, None, :, None],
                horizontal.points(xp, chosen, across, x.shape[3])[:, None, :, None, :],
            )
            own = xp.take(images, chosen).reshape(-1, 1, 1, 1, 1)
            yield _Batch(chosen, down * across, pixels.taps_around(xp, x.shape, own, points))


def _infer_roi_align(x: Symbol, boxes: Symbol, counts: Symbol, bins: Bins) -> TensorType:
    shape = bins.result_shape(x.shape, boxes.shape, counts.shape)
    return TensorType(same_dtype((x, boxes), FLOATS), shape)


@kernel(Rule(_infer_roi_align, FLOATS))
def roi_align(xp: Backend, x: Array, boxes: Array, counts: Array, bins: Bins) -> Array:
    """The mean of each bin's samples, which is nan if it has none."""
    shape = bins.result_shape(x.shape, boxes.shape, counts.shape)
    table, order, means = pixels.table_of(xp, x), [], []
    for chosen, samples, taps in _batches(xp, x, boxes, counts, bins):
        order.append(chosen)
        means.append(dense(xp, pixels.blended(xp, table, taps)).sum((3, 4)) / samples)
    if not order:
        return xp.zeros(shape, x.dtype)
    pooled = xp.take(xp.concatenate(means), xp.argsort(xp.concatenate(order)), axis=0)
    return narrow(xp.moveaxis(pooled, 3, 1), x)


@kernel(type_of_first)
def roi_align_grad(
    xp: Backend, x: Shaped, boxes: Array, counts: Array, grad: Array, bins: Bins
) -> Array:
    grads = xp.moveaxis(widen(grad), 1, 3)[:, :, :, None, None]

    def reads() -> Iterator[tuple[Tap, Array]]:
        for chosen, samples, taps in _batches(xp, x, boxes, counts, bins):
            of_a_sample = xp.take(grads, chosen, axis=0) / samples
            yield from ((tap, of_a_sample) for tap in taps)

    return pixels.spread(xp, x, reads())


class Pyramid(NamedTuple):
    """A box of side `refer_scale` is at `refer_level`, and one twice as large a level higher."""

    min_level: int
    max_level: int
    refer_level: int
    refer_scale: int
    pixel_offset: bool = True

    @property
    def levels(self) -> int:
        return self.max_level - self.min_level + 1


def _infer_distribute(rois: Symbol, counts: Symbol, pyramid: Pyramid) -> list[TensorType]:
    require_boxes(rois.shape, "fpn_rois")
    if not 1 <= pyramid.levels <= _MOST_LEVELS:
        raise ValueError(f"there must be 1 to {_MOST_LEVELS} levels, not {pyramid.levels}")
    if pyramid.refer_scale <= 0:
        raise ValueError(f"refer_scale must be positive, but is {pyramid.refer_scale}")
    each = TensorType(rois.dtype, (OPEN, 4)), TensorType(int32, (shapes.size(counts.shape),))
    return [*(kind for kind in each for _ in range(pyramid.levels)), TensorType(int32, (OPEN, 1))]


@kernel(_infer_distribute, dtypes=FLOATS)
def distribute(xp: Backend, rois: Array, counts: Array, pyramid: Pyramid) -> tuple[Array, ...]:
    """Each level's boxes, then each level's counts, and last where each box has gone."""
    require_boxes(rois.shape, "fpn_rois")
    images = spans(download(xp, counts), len(rois))
    boxes = widen(download(xp, rois))[: images[-1].stop if images else 0]
    sides = np.sqrt(box_areas(boxes.T, normalized=not pyramid.pixel_offset))
    levels = np.floor(np.log2(sides / pyramid.refer_scale + 1e-6) + pyramid.refer_level)
    levels = np.fmin(np.fmax(levels, pyramid.min_level), pyramid.max_level)
    members = [levels == pyramid.min_level + n for n in range(pyramid.levels)]
    results = (
        *(narrow(boxes[own], rois) for own in members),
        *(np.array([own[image].sum() for image in images], np.int32) for own in members),
        levels.argsort(kind="stable").argsort().astype(np.int32)[:, None],
    )
    return tuple(map(xp.asarray, results))
