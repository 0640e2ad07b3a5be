"""multiclass_nms3, and the retired multiclass_nms, which has only its first output."""

from typing import Any

from minigraph.kernels.vision import suppression
from minigraph.kernels.vision.suppression import Suppression
from minigraph.ops.toolkit import (
    Build,
    Change,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    to_pir,
)


@legacy_op("multiclass_nms3", "Out Index NmsRoisNum", differentiable=False)
def legacy_multiclass_nms3(
    BBoxes: Symbol,
    Scores: Symbol,
    RoisNum: Symbol | None = None,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
) -> Any:
    rules = Suppression(
        score_threshold, nms_top_k, keep_top_k, nms_threshold, normalized, nms_eta, background_label
    )
    return suppression.multiclass_nms(BBoxes, Scores, [RoisNum] if RoisNum else [], rules)


@pir_op("pd_op.multiclass_nms3", "out index nms_rois_num", differentiable=False)
def pir_multiclass_nms3(
    bboxes: Symbol,
    scores: Symbol,
    rois_num: Symbol | None = None,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
) -> Any:
    rules = Suppression(
        score_threshold, nms_top_k, keep_top_k, nms_threshold, normalized, nms_eta, background_label
    )
    return suppression.multiclass_nms(bboxes, scores, [rois_num] if rois_num else [], rules)


correspond(
    legacy_multiclass_nms3,
    pir_multiclass_nms3,
    bboxes="BBoxes",
    scores="Scores",
    rois_num="RoisNum",
    **{name: name for name in Suppression._fields},
)


@api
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
) -> Any:
    """Rows of (class, score, left, top, right, bottom), their boxes' indices, and rows per image.

    Takes boxes [N, M, 4] with scores [N, classes, M]; or boxes [M, classes, 4] with scores
    [M, classes], where `rois_num` says how many of the M each image has. Of each class the best
    `nms_top_k` compete, and of each image the best `keep_top_k` remain; -1 sets no limit.
    """
    rules = Suppression(
        score_threshold, nms_top_k, keep_top_k, nms_threshold, normalized, nms_eta, background_label
    )
    return emit(pir_multiclass_nms3, bboxes, scores, rois_num, *rules, name=name)


@legacy_op("multiclass_nms", differentiable=False, retired=True)
def legacy_multiclass_nms(
    BBoxes: Symbol,
    Scores: Symbol,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
) -> Any:
    """The images' rows follow one another, without the LoD by which Paddle tells them apart."""
    rules = Suppression(
        score_threshold, nms_top_k, keep_top_k, nms_threshold, normalized, nms_eta, background_label
    )
    return suppression.multiclass_nms(BBoxes, Scores, [], rules)[0]


legacy_multiclass_nms.stored(
    changes=[Change((3, 0), "its successor gives no rows, not [[-1]], when nothing is detected")]
)


@to_pir(legacy_multiclass_nms)
def _(build: Build, op: OpView) -> Any:
    rules = {name: getattr(op, name) for name in Suppression._fields}
    return build(pir_multiclass_nms3, op.BBoxes, op.Scores, **rules)[0]
