"""Non-maximum suppression. Each choice depends on those before it, so the host makes them."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import FLOATS, INDICES, int32
from minigraph.core.errors import lacking
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.devices import download
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.precision import narrow, scalar, widen
from minigraph.tracing import Array, Arrays, Backend, Rule, Symbol, kernel

HostArray = NDArray[np.floating]
_Row = tuple[int, tuple[float | np.floating, ...]]
"""A box's flat index, and its (class, score, *corners)."""


class Suppression(NamedTuple):
    """Which boxes are kept. A negative `top_k` sets no limit."""

    score_threshold: float
    nms_top_k: int
    keep_top_k: int
    nms_threshold: float = 0.3
    normalized: bool = True
    nms_eta: float = 1.0
    background_label: int = 0


class _Detection(NamedTuple):
    """Sorts best first; of equal scores the lower class, and then the earlier box."""

    minus_score: float
    label: int
    box: int


def _limit(top_k: int, most: int) -> int:
    return most if top_k < 0 else min(top_k, most)


def _area(low: HostArray, high: HostArray, normalized: bool) -> HostArray:
    """0 for a box that is inside out. One in pixels includes its last row and column."""
    width, height = high - low + (not normalized)
    return np.where((high < low).any(0), 0, width * height)


def _survivors(
    boxes: HostArray, scores: HostArray, label: int, rules: Suppression
) -> Iterator[_Detection]:
    """The boxes of one class that no better one overlaps too much, best first."""
    [candidates] = np.nonzero(scores > scalar(rules.score_threshold, scores))
    keys = -scores[candidates].astype(np.float32)  # as Paddle ranks them, so that ties agree
    order = np.argsort(keys, kind="stable")[: _limit(rules.nms_top_k, len(keys))]
    candidates, keys = candidates[order], keys[order]
    if not len(candidates):
        return
    low, high = np.ascontiguousarray(boxes[candidates].T).reshape(2, 2, -1)
    areas = _area(low, high, rules.normalized)
    threshold, eta = scalar(rules.nms_threshold, scores), scalar(rules.nms_eta, scores)
    overlaps = np.full(len(candidates), -np.inf, scores.dtype)  # the most with any box kept so far
    best = 0
    while True:
        yield _Detection(float(keys[best]), label, int(candidates[best]))
        if eta < 1 and threshold > 0.5:
            threshold *= eta
        own_low, own_high = low[:, best, None], high[:, best, None]
        apart = ((low > own_high) | (high < own_low)).any(0)
        width, height = (
            np.minimum(high, own_high) - np.maximum(low, own_low) + (not rules.normalized)
        )
        shared = width * height
        overlaps = np.maximum(overlaps, np.where(apart, 0, shared / (areas + areas[best] - shared)))
        [later] = np.nonzero(overlaps[best + 1 :] <= threshold)
        if not len(later):
            return
        best += 1 + later[0]


def _detect(boxes: HostArray, scores: HostArray, rules: Suppression) -> list[_Detection]:
    """The best of one image, from [class, box] scores. The merge stops as soon as it has enough."""
    classes = [
        _survivors(boxes[label], scores[label], label, rules)
        for label in range(len(scores))
        if label != rules.background_label
    ]
    return list(islice(heapq.merge(*classes), _limit(rules.keep_top_k, scores.size)))


def _check_shapes(boxes: Shape, scores: Shape, has_counts: bool) -> None:
    if len(boxes) == 3 and boxes[2] in (8, 16, 24, 32):
        raise lacking(
            "polygons", NotImplementedError(f"polygons of {boxes[2]} coordinates are not supported")
        )
    if len(scores) not in (2, 3):
        raise ValueError(f"scores must be 2-D or 3-D, but has the shape {list(scores)}")
    if len(scores) == 2 and not has_counts:
        message = "2-D scores need rois_num: there are no ragged (LoD) tensors to part the images"
        raise lacking("LoD", NotImplementedError(message))
    if not shapes.compatible(boxes, expected := (scores[0], scores[-1], 4)):
        raise ValueError(
            f"for scores of shape {list(scores)}, bboxes must have the shape {list(expected)}, "
            f"but has {list(boxes)}"
        )


def _infer(boxes: Symbol, scores: Symbol, counts: list[Symbol], _: Suppression) -> list[TensorType]:
    dtype = same_dtype((boxes, scores), FLOATS)
    _check_shapes(boxes.shape, scores.shape, bool(counts))
    for given in counts:
        dtypes.require(given.dtype, INDICES, "rois_num")
    images = scores.shape[0] if scores.ndim == 3 else shapes.size(counts[0].shape)
    return [
        TensorType(dtype, (OPEN, 6)),
        TensorType(int32, (OPEN, 1)),
        TensorType(int32, (images,)),
    ]


def _shared_boxes(boxes: HostArray, scores: HostArray, rules: Suppression) -> Iterator[list[_Row]]:
    """For scores [image, class, box]. Yields each image's rows."""
    _, classes, count = scores.shape
    for n, (own_boxes, own_scores) in enumerate(zip(boxes, scores, strict=True)):
        found = _detect(np.broadcast_to(own_boxes, (classes, count, 4)), own_scores, rules)
        yield [
            (n * count + box, (label, own_scores[label, box], *own_boxes[box]))
            for _, label, box in sorted(found, key=lambda detection: detection.label)
        ]


def _class_boxes(
    boxes: HostArray, scores: HostArray, counts: NDArray[np.integer], rules: Suppression
) -> Iterator[list[_Row]]:
    """The same for scores [region, class], where each class has its own box for each region."""
    if (counts < 0).any() or counts.sum() > len(scores):
        raise ValueError(f"rois_num is {counts.tolist()}, but there are {len(scores)} regions")
    for start, stop in zip(counts.cumsum() - counts, counts.cumsum(), strict=True):
        found = _detect(boxes[start:stop].swapaxes(0, 1), scores[start:stop].T, rules)
        yield [
            (
                region * scores.shape[1] + label,
                (label, scores[region, label], *boxes[region, label]),
            )
            for label, region in sorted((label, start + box) for _, label, box in found)
        ]


@kernel(Rule(_infer, FLOATS))
def multiclass_nms(
    xp: Backend, boxes: Array, scores: Array, counts: Arrays, rules: Suppression
) -> tuple[Array, Array, Array]:
    """Rows of (class, score, box) by image and class, their indices, and each image's count."""
    _check_shapes(boxes.shape, scores.shape, bool(counts))
    given = widen(download(xp, boxes)), widen(download(xp, scores))
    if scores.ndim == 3:
        images = list(_shared_boxes(*given, rules))
    else:
        images = list(_class_boxes(*given, download(xp, counts[0]).reshape(-1), rules))
    rows = np.array([row for image in images for _, row in image], given[0].dtype)
    indices = np.array([index for image in images for index, _ in image], np.int32)
    return (
        xp.asarray(narrow(rows.reshape(-1, 6), boxes)),
        xp.asarray(indices.reshape(-1, 1)),
        xp.asarray(np.array([len(image) for image in images], np.int32)),
    )
