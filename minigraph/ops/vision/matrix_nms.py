"""matrix_nms."""

import numpy as np

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import CaseView, Checkpoint, Departure, Fault, NewOutput, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.kernels.vision import matrix_nms as kernels
from minigraph.kernels.vision.matrix_nms import Decay
from minigraph.ops.vision.thresholds import narrowing_matters
from minigraph.tracing import Symbol


@op(
    "matrix_nms",
    "out index roisnum",
    legacy=LegacyForm(outputs="Out Index RoisNum"),
    dtypes=FLOATS,
    differentiable=False,
    bboxes="BBoxes",
)
def matrix_nms_op(bboxes: Symbol, scores: Symbol, *, how: Decay) -> tuple[Symbol, ...]:
    return kernels.matrix_nms(bboxes, scores, how)


def _has_ties(op: CaseView) -> bool:
    """In an image: among the scores that compete in a class, or among the decayed ones."""
    how = Decay._make(getattr(op, name) for name in Decay._fields)._replace(keep_top_k=-1)
    with np.errstate(all="ignore"):
        rows, _, counts = kernels.matrix_nms.compute(np, op.BBoxes, op.Scores, how)
    groups = [own[own > how.score_threshold] for image in op.Scores for own in image]
    groups += np.split(rows[:, 1], counts.cumsum())
    return any(len(np.unique(scores)) < len(scores) for scores in groups)


matrix_nms_op.record(
    Checkpoint("each image's rows are counted", NewOutput("RoisNum")),
    Departure(
        "`matrix_nms` keeps equal scores in order, where Paddle leaves them to a heap",
        "paddle.vision.ops.matrix_nms(float32(counting(1, 6, 4)), float32(np.ones((1, 1, 6))), "
        "0.5, 0.5, -1, -1, background_label=-1, return_index=True)[2]",
        paddle2="int32 6x1 [0, 2, 4, 3, 1, 5]",
        paddle3="int32 6x1 [0, 2, 4, 3, 1, 5]",
        minigraph="int32 6x1 [0, 1, 2, 3, 4, 5]",
        shows=(Symptom("differs", _has_ties),),
    ),
    Departure(
        "`matrix_nms` of float64 has float64 thresholds",
        "paddle.vision.ops.matrix_nms(float64([[[0, 0, 1, 1]]]), float64([[[0], [1]]]), "
        "1 - 1e-12, 0.0, -1, -1)[1]",
        paddle2="int32 [0]",
        paddle3="int32 [0]",
        minigraph="int32 [1]",
        shows=(
            narrowing_matters(
                kernels.matrix_nms,
                lambda op: (op.BBoxes, op.Scores),
                Decay,
                "score_threshold post_threshold",
            ),
        ),
    ),
    Fault(
        "`matrix_nms` may detect a box whose score is nan",
        "paddle.vision.ops.matrix_nms(float32(counting(1, 3, 4)), float32([[[nan, 1, nan]]]), "
        "0.5, 0.5, -1, -1, background_label=-1)[1]",
        paddle2="int32 [2]",
        paddle3="int32 [2]",
        minigraph="int32 [1]",
        shows=(Symptom("differs", lambda op: np.isnan(op.Scores).any()),),
    ),
)


@export("vision.ops")
def matrix_nms(
    bboxes: Operand,
    scores: Operand,
    score_threshold: float,
    post_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
    return_index: bool = False,
    return_rois_num: bool = True,
    name: str | None = None,
) -> tuple[Operand, Operand | None, Operand | None]:
    """Rows of (class, score, left, top, right, bottom), rows per image, and their boxes' indices.

    Takes boxes [N, M, 4] and scores [N, classes, M]. A score decays as better boxes of its class
    overlap it, and must then exceed `post_threshold`. A `top_k` of -1 sets no limit.
    """
    limits = score_threshold, nms_top_k, keep_top_k, post_threshold
    how = Decay(*limits, use_gaussian, gaussian_sigma, background_label, normalized)
    rows, indices, counts = emit(matrix_nms_op, bboxes, scores, *how, name=name)
    return rows, counts if return_rois_num else None, indices if return_index else None
