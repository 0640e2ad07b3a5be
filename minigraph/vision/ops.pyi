# Written by `make generated`.
from minigraph.ops.vision.multiclass_nms import multiclass_nms
from minigraph.ops.vision.prior_box import prior_box
from minigraph.ops.vision.yolo_box import yolo_box

__all__ = ["multiclass_nms", "prior_box", "yolo_box"]
