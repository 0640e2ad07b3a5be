"""Non-maximum suppression. Each choice depends on those before it, so the host makes them."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS, DType, int32
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.devices import download
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.precision import compute_dtype, narrow, scalar, widen
from minigraph.kernels.vision import overlaps, regions
from minigraph.kernels.vision.overlaps import HostArray
from minigraph.tracing import Array, Arrays, Backend, Rule, Shaped, Symbol, kernel

Row = tuple[int, tuple[float | np.floating, ...]]
"""A box's flat index, and its (class, score, *corners)."""

_POLYGONS = (8, 16, 24, 32)
"""How many coordinates one may have."""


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


def limit(top_k: int, most: int) -> int:
    return most if top_k < 0 else min(top_k, most)


def unsuppressed(boxes: HostArray, normalized: bool, threshold: float, eta: float) -> Iterator[int]:
    """Of boxes or polygons in order of merit, those that no kept one overlaps too much."""
    with_later = overlaps.among(boxes, normalized)
    allowed, shrinkage = scalar(threshold, boxes), scalar(eta, boxes)
    worst = np.full(len(boxes), -np.inf, boxes.dtype)  # the overlap with any box kept so far
    best = 0
    while best < len(boxes):
        yield best
        if shrinkage < 1 and allowed > 0.5:
            allowed *= shrinkage
        later = worst[best + 1 :]
        np.maximum(later, with_later(best), out=later)
        best += 1 + int(np.append(later <= allowed, True).argmax())


def _survivors(
    boxes: HostArray, scores: HostArray, label: int, rules: Suppression
) -> Iterator[_Detection]:
    """The boxes of one class that no better one overlaps too much, best first."""
    [candidates] = np.nonzero(scores > scalar(rules.score_threshold, scores))
    keys = -scores[candidates].astype(np.float32)  # as Paddle ranks them, so that ties agree
    order = np.argsort(keys, kind="stable")[: limit(rules.nms_top_k, len(keys))]
    candidates, keys = candidates[order], keys[order]
    for n in unsuppressed(boxes[candidates], rules.normalized, rules.nms_threshold, rules.nms_eta):
        yield _Detection(float(keys[n]), label, int(candidates[n]))


def _detect(boxes: HostArray, scores: HostArray, rules: Suppression) -> list[_Detection]:
    """The best of one image, from [class, box] scores. The merge stops as soon as it has enough."""
    classes = [
        _survivors(boxes[label], scores[label], label, rules)
        for label in range(len(scores))
        if label != rules.background_label
    ]
    return list(islice(heapq.merge(*classes), limit(rules.keep_top_k, scores.size)))


def require_matching(boxes: Shape, scores: Shape, coordinates: int) -> None:
    if not shapes.compatible(boxes, expected := (scores[0], scores[-1], coordinates)):
        raise ValueError(
            f"for scores of shape {list(scores)}, bboxes must have the shape {list(expected)}, "
            f"but has {list(boxes)}"
        )


def _coordinates(boxes: Shape, scores: Shape) -> int:
    """Only what all the classes share may be a polygon."""
    if len(scores) not in (2, 3):
        raise ValueError(f"scores must be 2-D or 3-D, but has the shape {list(scores)}")
    may_be_polygons = len(scores) == len(boxes) == 3 and boxes[2] in (OPEN, *_POLYGONS)
    require_matching(boxes, scores, count := boxes[2] if may_be_polygons else 4)
    return count


def listed_types(dtype: DType, coordinates: int, images: int) -> list[TensorType]:
    rows = TensorType(dtype, (OPEN, OPEN if coordinates == OPEN else 2 + coordinates))
    return [rows, TensorType(int32, (OPEN, 1)), TensorType(int32, (images,))]


def listed(xp: Backend, images: list[list[Row]], boxes: Shaped) -> tuple[Array, Array, Array]:
    """The rows of all the images, their indices, and each image's count."""
    rows = np.array([row for image in images for _, row in image], compute_dtype(boxes.dtype))
    indices = np.array([index for image in images for index, _ in image], np.int32)
    return (
        xp.asarray(narrow(rows.reshape(-1, 2 + boxes.shape[2]), boxes)),
        xp.asarray(indices.reshape(-1, 1)),
        xp.asarray(np.array([len(image) for image in images], np.int32)),
    )


def _infer(boxes: Symbol, scores: Symbol, counts: list[Symbol], _: Suppression) -> list[TensorType]:
    dtype, coordinates = (
        same_dtype((boxes, scores), FLOATS),
        _coordinates(boxes.shape, scores.shape),
    )
    images = scores.shape[0]
    if counts or scores.ndim == 2:
        given = regions.require_counts(next(iter(counts), None), "rois_num")
        images = images if scores.ndim == 3 else shapes.size(given.shape)
    return listed_types(dtype, coordinates, images)


def _shared_boxes(boxes: HostArray, scores: HostArray, rules: Suppression) -> Iterator[list[Row]]:
    """For scores [image, class, box]. Yields each image's rows."""
    _, classes, count = scores.shape
    for n, (own_boxes, own_scores) in enumerate(zip(boxes, scores, strict=True)):
        found = _detect(np.broadcast_to(own_boxes, (classes, *own_boxes.shape)), own_scores, rules)
        yield [
            (n * count + box, (label, own_scores[label, box], *own_boxes[box]))
            for _, label, box in sorted(found, key=lambda detection: detection.label)
        ]


def _class_boxes(
    boxes: HostArray, scores: HostArray, counts: NDArray[np.integer], rules: Suppression
) -> Iterator[list[Row]]:
    """The same for scores [region, class], where each class has its own box for each region."""
    for own in regions.spans(counts, len(scores)):
        found = _detect(boxes[own].swapaxes(0, 1), scores[own].T, rules)
        yield [
            (
                region * scores.shape[1] + label,
                (label, scores[region, label], *boxes[region, label]),
            )
            for label, region in sorted((label, own.start + box) for _, label, box in found)
        ]


@kernel(Rule(_infer, FLOATS))
def multiclass_nms(
    xp: Backend, boxes: Array, scores: Array, counts: Arrays, rules: Suppression
) -> tuple[Array, Array, Array]:
    """Rows of (class, score, box) by image and class, their indices, and each image's count."""
    _coordinates(boxes.shape, scores.shape)
    given = widen(download(xp, boxes)), widen(download(xp, scores))
    if scores.ndim == 3:
        return listed(xp, list(_shared_boxes(*given, rules)), boxes)
    return listed(xp, list(_class_boxes(*given, download(xp, counts[0]), rules)), boxes)
