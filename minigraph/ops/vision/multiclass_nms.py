"""multiclass_nms3, and the retired multiclass_nms, which has only its first output."""

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy
from minigraph.ir.legacy import legacy_op
from minigraph.ir.rules import to_pir
from minigraph.kernels.vision import suppression
from minigraph.kernels.vision.suppression import Suppression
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
    `nms_top_k` compete, and of each image the best `keep_top_k` remain; -1 sets no limit.
    """
    rules = Suppression(
        score_threshold, nms_top_k, keep_top_k, nms_threshold, normalized, nms_eta, background_label
    )
    return emit(multiclass_nms3_op, bboxes, scores, rois_num, *rules, name=name)


@legacy_op("multiclass_nms", dtypes=FLOATS, differentiable=False, retired=True)
def legacy_multiclass_nms(BBoxes: Symbol, Scores: Symbol, *, rules: Suppression) -> Symbol:
    """The images' rows follow one another, without the LoD by which Paddle tells them apart."""
    return suppression.multiclass_nms(BBoxes, Scores, [], rules)[0]


legacy_multiclass_nms.record(
    Changed(
        (3, 0),
        "When nothing is detected there are no rows; the retired `multiclass_nms` gave -1",
        "the op `multiclass_nms` where no score passes the threshold",
        before="float32 1x1 [-1]",
        after="float32 0x6 []",
        legacy=True,
    )
)


@to_pir(legacy_multiclass_nms, multiclass_nms3_op)
def _(build: Build, op: Legacy.multiclass_nms) -> Operand:
    rules = {name: getattr(op, name) for name in Suppression._fields}
    return build(multiclass_nms3_op, op.BBoxes, op.Scores, **rules)[0]
