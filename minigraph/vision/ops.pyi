# Written by `make generated`.
from minigraph.ops.vision.box_coder import box_coder
from minigraph.ops.vision.deformable_conv import deform_conv2d
from minigraph.ops.vision.matrix_nms import matrix_nms
from minigraph.ops.vision.multiclass_nms import multiclass_nms
from minigraph.ops.vision.prior_box import prior_box
from minigraph.ops.vision.proposals import distribute_fpn_proposals, generate_proposals
from minigraph.ops.vision.roi_align import roi_align
from minigraph.ops.vision.yolo_box import yolo_box

__all__ = [
    "box_coder",
    "deform_conv2d",
    "distribute_fpn_proposals",
    "generate_proposals",
    "matrix_nms",
    "multiclass_nms",
    "prior_box",
    "roi_align",
    "yolo_box",
]
