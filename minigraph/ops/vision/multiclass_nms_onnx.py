"""multiclass_nms3 in ONNX.

Each class's candidates are ranked first, in tensors of [image, class, rank]. The rest only strikes
some of them off, so that those which remain are already in the order of the rows.
"""

import math

from minigraph.core.dtypes import float16, float32, int32, int64
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ops.vision.multiclass_nms import multiclass_nms3_op


def _struck(onnx: OnnxBuilder) -> Wire:
    """The score of a box that is out of the running."""
    return onnx.constant(-math.inf, float32)


def _scores_if(onnx: OnnxBuilder, condition: Wire, scores: Wire) -> Wire:
    return onnx("Where", condition, scores, _struck(onnx))


def _best(onnx: OnnxBuilder, scores: Wire, top_k: int) -> list[Wire]:
    """Along the last axis, with their places. Of equal scores the earlier comes first."""
    size = onnx("Shape", scores, start=-1)
    return onnx("TopK", scores, size if top_k < 0 else onnx("Min", size, [top_k]), outputs=2)


def _all_struck(onnx: OnnxBuilder, scores: Wire) -> Wire:
    return onnx("Expand", _struck(onnx), onnx("Shape", scores))


def _candidates(onnx: OnnxBuilder, op: Pir.multiclass_nms3) -> Wire:
    scores = onnx.cast(op.scores, float32)
    zero, one = (onnx.constant(n, int64) for n in (0, 1))
    labels = onnx("Range", zero, onnx("Gather", onnx("Shape", scores), one), one)
    is_object = onnx("Not", onnx("Equal", onnx("Unsqueeze", labels, [1]), [op.background_label]))
    is_likely = onnx("Greater", scores, onnx.constant(op.score_threshold, float32))
    return _scores_if(onnx, onnx("And", is_object, is_likely), scores)


def _suppressed(
    onnx: OnnxBuilder, boxes: Wire, places: Wire, scores: Wire, threshold: float
) -> Wire:
    """To ONNX, each class is an image of its own, since it has its own order of the boxes."""
    ranked = onnx("GatherND", boxes, onnx("Unsqueeze", places, [3]), batch_dims=1)
    rivals = onnx("Unsqueeze", onnx("Flatten", scores, axis=2), [1])
    shape = onnx("Concat", onnx("Shape", rivals, end=1), onnx("Shape", ranked, start=2), axis=0)
    limits = onnx("Shape", scores, start=2), onnx.constant(threshold, float32), _struck(onnx)
    kept = onnx("NonMaxSuppression", onnx("Reshape", ranked, shape), rivals, *limits)
    left = onnx("ScatterND", _all_struck(onnx, rivals), kept, onnx("GatherND", rivals, kept))
    return onnx("Reshape", left, onnx("Shape", scores))


def _survivors(
    onnx: OnnxBuilder, boxes: Wire, places: Wire, scores: Wire, threshold: float
) -> Wire:
    """ONNX keeps every box that has no area, where of two that touch we keep only the better.

    So those get a round of their own. Their coordinates become ranks, and grow by half a step,
    after which two overlap just if they touched. A box that is inside out competes in neither.
    """
    zero = onnx.constant(0, float32)
    low, high = onnx("Split", boxes, [2, 2], axis=2, outputs=2)
    thinness = onnx("ReduceMin", onnx("Sub", high, low), [2])
    flat = onnx("Where", onnx("Equal", thinness, zero), boxes, zero)
    ranks = onnx("Reshape", onnx("Unique", flat, outputs=3)[2], onnx("Shape", boxes))
    grown = onnx("Add", onnx.cast(ranks, float32), onnx.constant([0, 0, 0.5, 0.5], float32))

    own = onnx(
        "Squeeze", onnx("GatherND", thinness, onnx("Unsqueeze", places, [3]), batch_dims=1), [3]
    )
    solid, thin, inverted = (
        _scores_if(onnx, onnx(sign, own, zero), scores) for sign in ("Greater", "Equal", "Less")
    )
    rounds = (
        _suppressed(onnx, boxes, places, solid, threshold),
        _suppressed(onnx, grown, places, thin, 0),
    )
    return onnx("Max", *rounds, inverted)


def _best_of_each_image(onnx: OnnxBuilder, scores: Wire, top_k: int) -> Wire:
    together = onnx("Flatten", scores)
    best, places = _best(onnx, together, top_k)
    left = onnx("ScatterElements", _all_struck(onnx, together), places, best, axis=1)
    return onnx("Reshape", left, onnx("Shape", scores))


@to_onnx(multiclass_nms3_op, (float16, float32))
def _(onnx: OnnxBuilder, op: Pir.multiclass_nms3) -> tuple[Wire, Wire, Wire]:
    onnx.require(op.scores.ndim == 3, "each of its classes has its own boxes")
    onnx.require(op.bboxes.shape[2] == 4, "its boxes may be polygons")
    onnx.require(op.normalized, "its boxes include their last pixel")
    onnx.require(0 <= op.nms_threshold <= 1, "its threshold is no overlap")
    onnx.require(op.nms_eta >= 1 or op.nms_threshold <= 0.5, "its threshold shrinks")
    onnx.require(op.nms_top_k and op.keep_top_k, "it keeps nothing")

    boxes = onnx.cast(op.bboxes, float32)
    scores, places = _best(onnx, _candidates(onnx, op), op.nms_top_k)
    scores = _survivors(onnx, boxes, places, scores, op.nms_threshold)
    if op.keep_top_k > 0:
        scores = _best_of_each_image(onnx, scores, op.keep_top_k)

    remains = onnx("Greater", scores, _struck(onnx))
    found = onnx("Transpose", onnx("NonZero", remains))
    image, label, _ = onnx("Split", found, [1, 1, 1], axis=1, outputs=3)
    score, place = (onnx("Unsqueeze", onnx("GatherND", x, found), [1]) for x in (scores, places))
    box = onnx("GatherND", boxes, onnx("Concat", image, place, axis=1))
    rows = onnx("Concat", onnx.cast(label, float32), score, box, axis=1)
    index = onnx("Add", onnx("Mul", image, onnx("Shape", boxes, start=1, end=2)), place)
    counts = onnx("ReduceSum", onnx.cast(remains, int32), [1, 2], keepdims=0)
    return onnx.cast(rows, op.bboxes.dtype), onnx.cast(index, int32), counts
