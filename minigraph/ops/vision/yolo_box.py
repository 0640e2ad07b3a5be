"""yolo_box."""

from typing import Any

from minigraph.kernels.vision import boxes
from minigraph.kernels.vision.boxes import YoloHead
from minigraph.ops.toolkit import (
    Ints,
    NewAttr,
    Operand,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
)


@legacy_op("yolo_box", "Boxes Scores", differentiable=False)
def legacy_yolo_box(
    X: Symbol,
    ImgSize: Symbol,
    *,
    anchors: Ints = (),
    class_num: int = 1,
    conf_thresh: float = 0.01,
    downsample_ratio: int = 32,
    clip_bbox: bool = True,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> Any:
    decoding = (conf_thresh, downsample_ratio, clip_bbox, scale_x_y, iou_aware, iou_aware_factor)
    return boxes.yolo_box(X, ImgSize, YoloHead(anchors, class_num, *decoding))


@pir_op("pd_op.yolo_box", "boxes scores", differentiable=False)
def pir_yolo_box(
    x: Symbol,
    img_size: Symbol,
    *,
    anchors: Ints = (),
    class_num: int = 1,
    conf_thresh: float = 0.01,
    downsample_ratio: int = 32,
    clip_bbox: bool = True,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> Any:
    decoding = (conf_thresh, downsample_ratio, clip_bbox, scale_x_y, iou_aware, iou_aware_factor)
    return boxes.yolo_box(x, img_size, YoloHead(anchors, class_num, *decoding))


correspond(
    legacy_yolo_box,
    pir_yolo_box,
    x="X",
    img_size="ImgSize",
    **{name: name for name in YoloHead._fields},
)
legacy_yolo_box.checkpoint(
    "scores may weigh in the IoU", NewAttr("iou_aware", False), NewAttr("iou_aware_factor", 0.5)
)


@api
def yolo_box(
    x: Operand,
    img_size: Operand,
    anchors: object,
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> Any:
    """Decode a YOLO head into boxes [N, M, 4] and scores [N, M, class_num].

    `img_size` holds each image's height and width, and `anchors` each anchor's width and height.
    """
    decoding = (conf_thresh, downsample_ratio, clip_bbox, scale_x_y, iou_aware, iou_aware_factor)
    return emit(pir_yolo_box, x, img_size, anchors, class_num, *decoding, name=name)
