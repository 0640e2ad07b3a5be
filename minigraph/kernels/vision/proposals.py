"""The boxes of a region proposal network. The host chooses them, as it does in suppression."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS, int32
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.devices import download
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.precision import narrow, scalar, widen
from minigraph.kernels.vision.box_coding import decoded, extents
from minigraph.kernels.vision.overlaps import HostArray
from minigraph.kernels.vision.suppression import unsuppressed
from minigraph.tracing import Array, Backend, Rule, Symbol, kernel

_MOST_ZOOM = 1000 / 16


class Proposing(NamedTuple):
    """A `top_n` that is not positive sets no limit."""

    pre_nms_top_n: int
    post_nms_top_n: int
    nms_thresh: float
    min_size: float
    eta: float
    pixel_offset: bool = True


def _check_shapes(scores: Shape, deltas: Shape, images: Shape, *per_anchor: Shape) -> None:
    if len(scores) != 4:
        raise ValueError(f"scores must be 4-D, but has the shape {list(scores)}")
    batch, count, *cells = scores
    if not shapes.compatible(deltas, wanted := (batch, shapes.size((4, count)), *cells)):
        raise ValueError(f"bbox_deltas must have the shape {list(wanted)}, but has {list(deltas)}")
    if not shapes.compatible(images, (batch, OPEN)) or images[1] in (0, 1):
        raise ValueError(f"im_shape must have the shape {[batch, 2]}, but has {list(images)}")
    numbers = shapes.size((4, count, *cells))
    for name, shape in zip(("anchors", "variances"), per_anchor, strict=True):
        if not shapes.compatible((shapes.size(shape),), (numbers,)):
            raise ValueError(f"{name} must hold {numbers} numbers, but has the shape {list(shape)}")


def _infer(*arguments: Symbol) -> list[TensorType]:
    tensors = arguments[:-1]
    dtype = same_dtype(tensors, FLOATS)
    _check_shapes(*(each.shape for each in tensors))
    counts = TensorType(int32, tensors[0].shape[:1])
    return [TensorType(dtype, (OPEN, 4)), TensorType(dtype, (OPEN, 1)), counts]


def _of_one_image(
    scores: HostArray, offsets: HostArray, anchors: HostArray, size: HostArray, how: Proposing
) -> HostArray:
    """Rows of a box and its score. If no box is large enough, there is one row of zeros."""
    normalized = not how.pixel_offset
    best = np.argsort(-scores, kind="stable")[: max(how.pre_nms_top_n, 0) or None]
    boxes = decoded(np, anchors[best], offsets[best], normalized, _MOST_ZOOM)
    boxes = np.maximum(np.minimum(boxes, np.tile(size - how.pixel_offset, 2)), 0)
    sides = extents(boxes, normalized)
    fits = sides >= max(scalar(how.min_size, boxes), 1)
    if how.pixel_offset:
        fits &= boxes[:, :2] + sides / 2 <= size
    rows: HostArray = np.column_stack([boxes, scores[best]])[fits.all(1)]
    if not len(rows):
        return np.zeros((1, 5), rows.dtype)
    if how.nms_thresh <= 0:  # Paddle then ignores `post_nms_top_n` too
        return rows
    rows = rows[np.argsort(rows[:, 4], kind="stable")[::-1]]  # the later of equal scores wins
    kept = unsuppressed(rows[:, :4], normalized, how.nms_thresh, how.eta)
    return rows[list(islice(kept, max(how.post_nms_top_n, 0) or None))]


@kernel(Rule(_infer, FLOATS))
def generate_proposals(
    xp: Backend,
    scores: Array,
    deltas: Array,
    im_shape: Array,
    anchors: Array,
    variances: Array,
    how: Proposing,
) -> tuple[Array, Array, Array]:
    """The boxes of all the images, their scores, and each image's count."""
    given = scores, deltas, im_shape, anchors, variances
    _check_shapes(*(each.shape for each in given))
    ratings, moves, sizes, priors, units = (widen(download(xp, each)) for each in given)
    images = [
        _of_one_image(
            np.moveaxis(own_ratings, 0, 2).reshape(-1),
            np.moveaxis(own_moves, 0, 2).reshape(-1, 4) * units.reshape(-1, 4),
            priors.reshape(-1, 4),
            size[1::-1],
            how,
        )
        for own_ratings, own_moves, size in zip(ratings, moves, sizes, strict=True)
    ]
    rows = narrow(np.concatenate([np.zeros((0, 5), ratings.dtype), *images]), scores)
    counts = np.array([len(image) for image in images], np.int32)
    return xp.asarray(rows[:, :4]), xp.asarray(rows[:, 4:]), xp.asarray(counts)
