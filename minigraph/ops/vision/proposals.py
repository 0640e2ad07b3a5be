"""generate_proposals, and distribute_fpn_proposals, which sorts them by size."""

from typing import cast

import numpy as np

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import (
    CaseView,
    Changed,
    Checkpoint,
    Departure,
    Fault,
    NewAttr,
    NewInput,
    NewOutput,
    Symptom,
)
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit, named
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.kernels.vision import proposals, regions
from minigraph.kernels.vision.proposals import Proposing
from minigraph.kernels.vision.regions import Pyramid, require_counts
from minigraph.ops.provenance import maker_of, may_be_empty
from minigraph.ops.vision.box_counts import counts_boxes_by
from minigraph.ops.vision.thresholds import narrowing_matters
from minigraph.tracing import Symbol

_PIXEL_OFFSET = Checkpoint("a box need not include its last pixel", NewAttr("pixel_offset", True))


@op(
    "generate_proposals",
    "rpn_rois rpn_roi_probs rpn_rois_num",
    legacy="generate_proposals_v2",
    dtypes=FLOATS,
    differentiable=False,
    pre_nms_top_n="pre_nms_topN",
    post_nms_top_n="post_nms_topN",
)
def generate_proposals_op(
    scores: Symbol,
    bbox_deltas: Symbol,
    im_shape: Symbol,
    anchors: Symbol,
    variances: Symbol,
    *,
    how: Proposing,
) -> tuple[Symbol, ...]:
    return proposals.generate_proposals(scores, bbox_deltas, im_shape, anchors, variances, how)


def _order_is_unspecified(op: CaseView) -> bool:
    """C++ sorts up to 16 numbers stably, and Paddle does not sort those that it cuts short."""
    count = op.Scores[:1].size
    is_cut = 0 < op.pre_nms_topN < count
    has_ties = any(len(np.unique(scores)) < count for scores in op.Scores)
    return bool((is_cut and op.nms_thresh <= 0) or (has_ties and (is_cut or count > 16)))


generate_proposals_op.record(
    _PIXEL_OFFSET,
    Departure(
        "`generate_proposals` takes the best anchors in order, and the first of equal ones",
        "paddle.vision.ops.generate_proposals(float32(np.ones((1, 6, 1, 1))), "
        "float32(np.zeros((1, 24, 1, 1))), float32([[99, 99]]), float32(counting(6, 4)), "
        "float32(counting(6, 4)), 4, 1, return_rois_num=True)[0]",
        paddle2="float32 1x4 [1, 2, 3, 4]",
        paddle3="float32 1x4 [1, 2, 3, 4]",
        minigraph="float32 1x4 [13, 14, 15, 16]",
        shows=(Symptom("differs", _order_is_unspecified),),
    ),
    Fault(
        "Without scores, `generate_proposals` gives one int64 in place of each image's count",
        "paddle.vision.ops.generate_proposals(float32(counting(0, 1, 1, 1)), "
        "float32(counting(0, 4, 1, 1)), float32(counting(0, 2)), float32(counting(1, 4)), "
        "float32(counting(1, 4)), return_rois_num=True)[2]",
        paddle2="int32 []",
        paddle3="int64 0",
        minigraph="int32 []",
        shows=(
            Symptom("differs", lambda op: not op.Scores.size, results="RpnRoisNum", since=(3, 1)),
        ),
    ),
    Departure(
        "`generate_proposals` of float64 has float64 thresholds",
        "legacy_op('shape', Input=legacy_op('generate_proposals_v2', 'RpnRois RpnRoiProbs "
        "RpnRoisNum', "
        "Scores=float64([[[[2]], [[1]]]]), BboxDeltas=float64(np.zeros((1, 8, 1, 1))), "
        "ImShape=float64([[9, 9]]), Anchors=float64([[0, 0, 3, 3], [0, 0, 3, 1]]), "
        "Variances=float64(counting(2, 4)), pre_nms_topN=2, post_nms_topN=2, "
        "nms_thresh=0.5 - 1e-12, min_size=1.0, eta=1.0)[0])",
        paddle2="int32 [2, 4]",
        paddle3="int32 [2, 4]",
        minigraph="int32 [1, 4]",
        shows=(
            narrowing_matters(
                proposals.generate_proposals,
                lambda op: (op.Scores, op.BboxDeltas, op.ImShape, op.Anchors, op.Variances),
                Proposing,
                "nms_thresh min_size eta",
            ),
        ),
    ),
)


@export("vision.ops")
def generate_proposals(
    scores: Operand,
    bbox_deltas: Operand,
    img_size: Operand,
    anchors: Operand,
    variances: Operand,
    pre_nms_top_n: int = 6000,
    post_nms_top_n: int = 1000,
    nms_thresh: float = 0.5,
    min_size: float = 0.1,
    eta: float = 1.0,
    pixel_offset: bool = False,
    return_rois_num: bool = False,
    name: str | None = None,
) -> tuple[Operand, Operand, Operand | None]:
    """The best anchors, moved, clipped and suppressed; their scores; and each image's count.

    `scores` is [N, A, H, W], `bbox_deltas` [N, 4 * A, H, W], and `anchors` and `variances` are
    [H, W, A, 4]. An image in which no box reaches `min_size`, or 1, gets one box of zeros.
    """
    how = Proposing(pre_nms_top_n, post_nms_top_n, nms_thresh, min_size, eta, pixel_offset)
    given = scores, bbox_deltas, img_size, anchors, variances
    boxes, ratings, counts = emit(generate_proposals_op, *given, *how, name=name)
    return boxes, ratings, counts if return_rois_num else None


@op(
    "distribute_fpn_proposals",
    "multi_fpn_rois multi_level_rois_num restore_index",
    legacy=LegacyForm(outputs="MultiFpnRois MultiLevelRoIsNum RestoreIndex"),
    dtypes=FLOATS,
    differentiable=False,
)
def distribute_fpn_proposals_op(
    fpn_rois: Symbol, rois_num: Symbol | None = None, *, pyramid: Pyramid
) -> tuple[list[Symbol], list[Symbol], Symbol]:
    *lists, places = regions.distribute(fpn_rois, require_counts(rois_num, "rois_num"), pyramid)
    return lists[: pyramid.levels], lists[pyramid.levels :], places


_NO_BOXES = Changed(
    (3, 1),
    "`distribute_fpn_proposals` takes an image without boxes",
    "paddle.vision.ops.distribute_fpn_proposals(float32([[0, 0, 1, 1]]), 1, 2, 1, 1, "
    "rois_num=int32([0, 1]))[1]",
    before="ValueError",
    after="int32 1x1 [0]",
    shows=(Symptom("refuses", lambda op: 0 in op.RoisNum, says="start row index must be less"),),
)
counts_boxes_by(distribute_fpn_proposals_op, "rois_num")
distribute_fpn_proposals_op.record(
    Checkpoint(
        "tensors may count each image's boxes", NewInput("RoisNum"), NewOutput("MultiLevelRoIsNum")
    ),
    _PIXEL_OFFSET,
    _NO_BOXES,
)


def _may_lack_boxes(boxes: Operand) -> bool:
    """`generate_proposals` gives each image at least one."""
    return maker_of(boxes) is None or may_be_empty(boxes)


distribute_fpn_proposals_op.warns(_NO_BOXES)(lambda op: _may_lack_boxes(op.fpn_rois))
distribute_fpn_proposals_op.legacy.warns(_NO_BOXES)(lambda op: _may_lack_boxes(op.FpnRois))


@export("vision.ops")
def distribute_fpn_proposals(
    fpn_rois: Operand,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = False,
    rois_num: Operand | None = None,
    name: str | None = None,
) -> tuple[list[Operand], Operand, list[Operand]]:
    """Each level's boxes, where each box is if those are joined, and each level's `rois_num`.

    A box of side `refer_scale` goes to `refer_level`, and one twice as large to the next.
    """
    pyramid = Pyramid(min_level, max_level, refer_level, refer_scale, pixel_offset)
    boxes, counts, places = emit(distribute_fpn_proposals_op, fpn_rois, rois_num, *pyramid)
    return cast(list[Operand], boxes), named(places, name), cast(list[Operand], counts)
