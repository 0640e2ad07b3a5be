"""multiclass_nms3, and the retired multiclass_nms and multiclass_nms2, which have fewer outputs."""

from collections.abc import Sequence

import numpy as np

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy
from minigraph.ir.legacy import legacy_op
from minigraph.ir.rules import to_pir
from minigraph.kernels.vision import suppression
from minigraph.kernels.vision.suppression import Suppression
from minigraph.ops.vision.box_counts import counts_boxes_by
from minigraph.ops.vision.thresholds import narrowing_matters
from minigraph.tracing import Symbol, tensors_in


@op(
    "multiclass_nms3",
    "out index nms_rois_num",
    dtypes=FLOATS,
    differentiable=False,
    bboxes="BBoxes",
)
def multiclass_nms3_op(
    bboxes: Symbol, scores: Symbol, rois_num: Symbol | None = None, *, rules: Suppression
) -> tuple[Symbol, ...]:
    return suppression.multiclass_nms(bboxes, scores, tensors_in(rois_num), rules)


@export("vision.ops")
def multiclass_nms(
    bboxes: Operand,
    scores: Operand,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
    rois_num: Operand | None = None,
    name: str | None = None,
) -> tuple[Operand, ...]:
    """Rows of (class, score, left, top, right, bottom), their boxes' indices, and rows per image.

    Takes boxes [N, M, 4] with scores [N, classes, M]; or boxes [M, classes, 4] with scores
    [M, classes], where `rois_num` says how many of the M each image has. Of each class the best
    `nms_top_k` compete, and of each image the best `keep_top_k` remain; -1 sets no limit. In the
    first form a box may be a polygon of 8, 16, 24 or 32 coordinates.
    """
    rules = Suppression(
        score_threshold, nms_top_k, keep_top_k, nms_threshold, normalized, nms_eta, background_label
    )
    return emit(multiclass_nms3_op, bboxes, scores, rois_num, *rules, name=name)


@legacy_op("multiclass_nms", dtypes=FLOATS, differentiable=False, retired=True)
def legacy_multiclass_nms(BBoxes: Symbol, Scores: Symbol, *, rules: Suppression) -> Symbol:
    """The images' rows follow one another, without the LoD by which Paddle tells them apart."""
    return suppression.multiclass_nms(BBoxes, Scores, [], rules)[0]


@legacy_op("multiclass_nms2", "Out Index", dtypes=FLOATS, differentiable=False, retired=True)
def legacy_multiclass_nms2(
    BBoxes: Symbol, Scores: Symbol, *, rules: Suppression
) -> tuple[Symbol, ...]:
    return suppression.multiclass_nms(BBoxes, Scores, [], rules)[:2]


def _tensors(op: CaseView) -> tuple[object, ...]:
    counts = op.arguments.get("RoisNum")
    return op.BBoxes, op.Scores, [] if counts is None else [counts]


def _detects_nothing(op: CaseView) -> bool:
    rules = Suppression._make(getattr(op, name) for name in Suppression._fields)
    with np.errstate(all="ignore"):
        return not len(suppression.multiclass_nms.compute(np, op.BBoxes, op.Scores, [], rules)[0])


_THRESHOLDS = Departure(
    "Non-maximum suppression of float64 has float64 thresholds",
    "legacy_op('multiclass_nms3', 'Out Index NmsRoisNum', BBoxes=float64([[[0, 0, 1, 1]]]), "
    "Scores=float64([[[1]]]), score_threshold=1 - 1e-12, nms_top_k=1, keep_top_k=1, "
    "background_label=-1)[2]",
    paddle2="int32 [0]",
    paddle3="int32 [0]",
    minigraph="int32 [1]",
    shows=(
        narrowing_matters(
            suppression.multiclass_nms,
            _tensors,
            Suppression,
            "score_threshold nms_threshold nms_eta",
        ),
    ),
)
multiclass_nms3_op.record(_THRESHOLDS)
counts_boxes_by(multiclass_nms3_op, "rois_num")
legacy_multiclass_nms2.record(
    _THRESHOLDS,
    Departure(
        "The retired `multiclass_nms2` still runs",
        "legacy_op('shape', Input=legacy_op('multiclass_nms2', 'Out Index', "
        "BBoxes=float32([[[0, 0, 1, 1]]]), Scores=float32([[[1], [1]]]), score_threshold=0.5, "
        "nms_top_k=1, keep_top_k=1)[0])",
        paddle2="int32 [1, 6]",
        paddle3="ValueError",
        minigraph="int32 [1, 6]",
        shows=(Symptom("refuses", routes="pir_translated", says="has not been registered"),),
    ),
)
_NO_ROWS = Changed(
    (3, 0),
    "When nothing is detected there are no rows; the retired `multiclass_nms` gave -1",
    "the op `multiclass_nms` where no score passes the threshold",
    before="float32 1x1 [-1]",
    after="float32 0x6 []",
    shows=(Symptom("differs", _detects_nothing, routes="legacy"),),
)
legacy_multiclass_nms.record(
    _THRESHOLDS,
    Fault(
        "The translator has no PIR op for the retired `multiclass_nms`",
        "legacy_op('shape', Input=legacy_op('multiclass_nms', BBoxes=float32([[[0, 0, 1, 1]]]), "
        "Scores=float32([[[1], [1]]]), score_threshold=0.5, nms_top_k=1, keep_top_k=1))",
        paddle2="int32 [1, 6]",
        paddle3="SystemError",
        minigraph="int32 [1, 6]",
        shows=(Symptom("refuses", routes="pir_translated", says="have corresponding OpInfo"),),
    ),
    _NO_ROWS,
)
legacy_multiclass_nms.warns(_NO_ROWS)(lambda op: True)


def _as_nms3(build: Build, op: Legacy.multiclass_nms | Legacy.multiclass_nms2) -> Sequence[Operand]:
    rules = {name: getattr(op, name) for name in Suppression._fields}
    return build(multiclass_nms3_op, op.BBoxes, op.Scores, **rules)


to_pir(legacy_multiclass_nms, multiclass_nms3_op)(lambda build, op: _as_nms3(build, op)[0])
to_pir(legacy_multiclass_nms2, multiclass_nms3_op)(lambda build, op: _as_nms3(build, op)[:2])
