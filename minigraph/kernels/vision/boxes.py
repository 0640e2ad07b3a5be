"""The boxes that detectors propose, as rows of (left, top, right, bottom)."""

import math
from typing import NamedTuple

import numpy as np

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.precision import compute_dtype, narrow, scalar, select, widen
from minigraph.tracing import Array, Backend, Ints, Shaped, Symbol, kernel

Reals = tuple[float, ...]


class YoloHead(NamedTuple):
    """What the channels of a YOLO feature map mean, and how they become boxes."""

    anchors: Ints = ()
    class_num: int = 1
    conf_thresh: float = 0.01
    downsample_ratio: int = 32
    clip_bbox: bool = True
    scale_x_y: float = 1.0
    iou_aware: bool = False
    iou_aware_factor: float = 0.5

    def box_count(self, x: Shape, img_size: Shape) -> int:
        count, is_odd = divmod(len(self.anchors), 2)
        if is_odd or not count:
            raise ValueError(f"anchors must be pairs of sizes, but has {len(self.anchors)} entries")
        for name in ("class_num", "downsample_ratio"):
            if getattr(self, name) <= 0:
                raise ValueError(f"{name} must be positive, but is {getattr(self, name)}")
        if self.iou_aware and not 0 <= self.iou_aware_factor <= 1:
            raise ValueError(f"iou_aware_factor must be in [0, 1], but is {self.iou_aware_factor}")
        channels = count * (self.iou_aware + 5 + self.class_num)
        if not shapes.compatible(x, (OPEN, channels, OPEN, OPEN)):
            raise ValueError(
                f"x must have the shape [N, {channels}, H, W] for {count} anchor(s) and "
                f"{self.class_num} class(es), but has {list(x)}"
            )
        if not shapes.compatible(img_size, (x[0], 2)):
            raise ValueError(f"img_size must have the shape {[x[0], 2]}, but has {list(img_size)}")
        return shapes.size((count, *x[2:]))


def _infer_yolo_box(x: Symbol, img_size: Symbol, head: YoloHead) -> list[TensorType]:
    dtypes.require(img_size.dtype, (dtypes.int32,), "img_size")
    count = head.box_count(x.shape, img_size.shape)
    return [TensorType(x.dtype, (x.shape[0], count, last)) for last in (4, head.class_num)]


def _sigmoid(xp: Backend, x: Array) -> Array:
    return 1 / (1 + xp.exp(-x))


@kernel(_infer_yolo_box, dtypes=FLOATS)
def yolo_box(xp: Backend, x: Array, img_size: Array, head: YoloHead) -> tuple[Array, Array]:
    """Boxes in pixels and scores for each class, both 0 where the confidence is too low."""
    count = head.box_count(x.shape, img_size.shape)
    wide, (batch, _, rows, columns) = xp.asarray(widen(x), order="C"), x.shape
    anchors = np.array(head.anchors, wide.dtype).reshape(-1, 2, 1, 1)
    ious = len(anchors) if head.iou_aware else 0
    # For each anchor and cell: x, y, width, height, confidence, and then the classes.
    cells = wide[:, ious:].reshape(batch, len(anchors), 5 + head.class_num, rows, columns)

    confidence = _sigmoid(xp, cells[:, :, 4:5])
    if head.iou_aware:
        factor = scalar(head.iou_aware_factor, x)
        confidence = confidence ** (1 - factor) * _sigmoid(xp, wide[:, :ious, None]) ** factor

    def pairs(values: object) -> Array:
        return xp.asarray(values, dtype=wide.dtype).reshape(2, 1, 1)

    image = img_size[:, ::-1].astype(wide.dtype).reshape(batch, 1, 2, 1, 1)
    corner = xp.asarray(np.indices((rows, columns))[::-1].astype(wide.dtype))
    grid, reach = pairs([columns, rows]), scalar(head.scale_x_y, x)
    centre = (corner + _sigmoid(xp, cells[:, :, :2]) * reach - (reach - 1) / 2) * image / grid
    extent = xp.exp(cells[:, :, 2:4]) * xp.asarray(anchors) * image
    half = extent / (grid * scalar(head.downsample_ratio, x)) / 2
    low, high = centre - half, centre + half
    if head.clip_bbox:
        low, high = xp.fmax(low, scalar(0, x)), xp.fmin(high, image - 1)

    counts = ~(confidence < scalar(head.conf_thresh, x))

    def listed(values: Array) -> Array:
        kept = narrow(select(xp, counts, values), x)
        return xp.moveaxis(kept, 2, 4).reshape(batch, count, values.shape[2])

    return listed(xp.concatenate([low, high], 2)), listed(
        confidence * _sigmoid(xp, cells[:, :, 5:])
    )


class Priors(NamedTuple):
    """The boxes that SSD centres on every cell of a feature map."""

    min_sizes: Reals
    max_sizes: Reals
    aspect_ratios: Reals
    variances: Reals
    flip: bool
    clip: bool
    step_w: float
    step_h: float
    offset: float
    min_max_aspect_ratios_order: bool

    def check(self) -> None:
        for name in ("min_sizes", "max_sizes", "aspect_ratios", "variances"):
            if not all(math.isfinite(number) and number > 0 for number in getattr(self, name)):
                raise ValueError(f"{name} must be positive, but is {list(getattr(self, name))}")
        if not self.min_sizes:
            raise ValueError("min_sizes must not be empty")
        if len(self.max_sizes) not in (0, len(self.min_sizes)):
            raise ValueError("max_sizes must be empty, or as long as min_sizes")
        for least, most in zip(self.min_sizes, self.max_sizes, strict=False):
            if most <= least:
                raise ValueError(f"a max size must exceed its min size, but {most} <= {least}")
        if len(self.variances) != 4:
            raise ValueError(f"there must be 4 variances, but there are {len(self.variances)}")
        if not (self.step_w >= 0 and self.step_h >= 0):
            raise ValueError(f"steps must not be negative, but are {[self.step_w, self.step_h]}")

    def ratios(self) -> list[float]:
        """1, and then each new aspect ratio, with its inverse if `flip`."""
        ratios = [1.0]
        for ratio in self.aspect_ratios:
            if all(abs(ratio - seen) >= 1e-6 for seen in ratios):
                ratios += [ratio, 1 / ratio] if self.flip else [ratio]
        return ratios

    def extents(self, real: np.dtype[np.floating]) -> Array:
        """Each box's width and height."""
        least = np.array(self.min_sizes, real)[:, None, None]
        roots = np.sqrt(np.array(self.ratios(), real))[:, None]
        extents = np.concatenate([least * roots, least / roots], 2)
        if self.max_sizes:
            square = np.sqrt(least * np.array(self.max_sizes, real)[:, None, None])
            place = 1 if self.min_max_aspect_ratios_order else len(roots)
            extents = np.insert(extents, [place], square, axis=1)
        return extents.reshape(-1, 2)


def _infer_prior_box(features: Symbol, image: Symbol, priors: Priors) -> list[TensorType]:
    if features.ndim != 4 or image.ndim != 4:
        raise ValueError(f"input and image must be 4-D, but are {features.type} and {image.type}")
    priors.check()
    count = len(priors.min_sizes) * len(priors.ratios()) + len(priors.max_sizes)
    return [TensorType(features.dtype, (*features.shape[2:], count, 4))] * 2


@kernel(_infer_prior_box, dtypes=FLOATS)
def prior_box(xp: Backend, features: Shaped, image: Shaped, priors: Priors) -> tuple[Array, Array]:
    """Boxes as fractions of the image, and their variances. The host works them out."""
    real = compute_dtype(features.dtype)
    grid, whole = (np.array(x.shape[:1:-1], real) for x in (features, image))
    steps = np.array([priors.step_w, priors.step_h], real)
    corners = np.moveaxis(np.indices(features.shape[2:], real)[::-1], 0, 2)[:, :, None]
    centres = (corners + real.type(priors.offset)) * (steps if steps.all() else whole / grid)
    half = priors.extents(real) / 2
    boxes = np.concatenate([(centres - half) / whole, (centres + half) / whole], 3)
    if priors.clip:
        boxes = boxes.clip(0, 1)
    variances = np.full(boxes.shape, priors.variances, real)
    return xp.asarray(narrow(boxes, features)), xp.asarray(narrow(variances, features))
