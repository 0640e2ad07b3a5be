"""yolo_box."""

from collections.abc import Sequence

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import Changed, Checkpoint, Departure, NewAttr, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.kernels.vision import boxes
from minigraph.kernels.vision.boxes import YoloHead
from minigraph.ops.vision.thresholds import narrowing_matters
from minigraph.tracing import Symbol


@op("yolo_box", "boxes scores", dtypes=FLOATS, differentiable=False)
def yolo_box_op(x: Symbol, img_size: Symbol, *, head: YoloHead) -> tuple[Symbol, ...]:
    return boxes.yolo_box(x, img_size, head)


yolo_box_op.record(
    Checkpoint(
        "scores may weigh in the IoU", NewAttr("iou_aware", False), NewAttr("iou_aware_factor", 0.5)
    ),
    Departure(
        "`yolo_box` of float64 has a float64 threshold",
        "paddle.vision.ops.yolo_box(float64(np.zeros((1, 6, 1, 1))), int32([[1, 1]]), [1, 1], 1, "
        "0.5 + 1e-12, 1)[1]",
        paddle2="float64 1x1x1 [0.25]",
        paddle3="float64 1x1x1 [0.25]",
        minigraph="float64 1x1x1 [0]",
        shows=(
            narrowing_matters(
                boxes.yolo_box, lambda op: (op.X, op.ImgSize), YoloHead, "conf_thresh"
            ),
        ),
    ),
    Departure(
        "`yolo_box` takes an open number of channels",
        "paddle.vision.ops.yolo_box(float32(np.zeros((1, 6, 1, 1)), is_open=True), "
        "int32([[1, 1]]), [1, 1], 1, 0.25, 1)[1]",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x1 [0.25]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says=r"dim\[1\]\(-1\)"),),
    ),
    Changed(
        (3, 1),
        "`yolo_box` clips to an image's size less 1 without overflowing an int32",
        "paddle.vision.ops.yolo_box(float32(np.zeros((1, 6, 1, 1))), int32([[1, -2**31]]), [1, 1], "
        "1, 0.25, 2)[0]",
        before="float32 1x1x4 [0, 0.25, -1.6106127e+09, 0]",
        after="float32 1x1x4 [0, 0.25, -2.1474836e+09, 0]",
        shows=(
            Symptom("differs", lambda op: op.clip_bbox and -(2**31) in op.ImgSize, results="Boxes"),
        ),
    ),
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
