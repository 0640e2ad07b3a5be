"""yolo_box."""

from collections.abc import Sequence

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import Checkpoint, NewAttr
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.kernels.vision import boxes
from minigraph.kernels.vision.boxes import YoloHead
from minigraph.tracing import Symbol


@op("yolo_box", "boxes scores", dtypes=FLOATS, differentiable=False)
def yolo_box_op(x: Symbol, img_size: Symbol, *, head: YoloHead) -> tuple[Symbol, ...]:
    return boxes.yolo_box(x, img_size, head)


yolo_box_op.record(
    Checkpoint(
        "scores may weigh in the IoU", NewAttr("iou_aware", False), NewAttr("iou_aware_factor", 0.5)
    )
)


@export("vision.ops")
def yolo_box(
    x: Operand,
    img_size: Operand,
    anchors: Sequence[int],
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> tuple[Operand, ...]:
    """Decode a YOLO head into boxes [N, M, 4] and scores [N, M, class_num].

    `img_size` holds each image's height and width, and `anchors` each anchor's width and height.
    """
    decoding = (conf_thresh, downsample_ratio, clip_bbox, scale_x_y, iou_aware, iou_aware_factor)
    return emit(yolo_box_op, x, img_size, anchors, class_num, *decoding, name=name)
