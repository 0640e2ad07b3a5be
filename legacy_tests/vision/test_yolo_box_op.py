import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from minigraph.testing import Call, Case, op_cases

DEFAULTS = {
    "anchors": [10, 13, 40, 30],
    "class_num": 3,
    "conf_thresh": 0.3,
    "downsample_ratio": 16,
    "clip_bbox": True,
    "scale_x_y": 1.0,
    "iou_aware": False,
    "iou_aware_factor": 0.5,
}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def decoded(X, ImgSize, **attrs):
    anchors = np.reshape(attrs["anchors"], (-1, 2))
    (batch, _, rows, columns), classes = X.shape, attrs["class_num"]
    boxes = np.zeros((batch, len(anchors), rows, columns, 4))
    scores = np.zeros((batch, len(anchors), rows, columns, classes))
    for cell in np.ndindex(boxes.shape[:4]):
        n, a, row, column = cell
        start = len(anchors) * attrs["iou_aware"] + a * (5 + classes)
        raw = X[n, start : start + 5 + classes, row, column]
        confidence = sigmoid(raw[4])
        if attrs["iou_aware"]:
            share = attrs["iou_aware_factor"]
            confidence = confidence ** (1 - share) * sigmoid(X[n, a, row, column]) ** share
        if confidence < attrs["conf_thresh"]:
            continue
        scores[cell] = confidence * sigmoid(raw[5:])
        for axis, (at, cells) in enumerate([(column, columns), (row, rows)]):
            pixels = int(ImgSize[n, 1 - axis])
            centre = (at + 0.5 + (sigmoid(raw[axis]) - 0.5) * attrs["scale_x_y"]) / cells
            extent = np.exp(raw[2 + axis]) * anchors[a, axis] / (cells * attrs["downsample_ratio"])
            low, high = (centre - extent / 2) * pixels, (centre + extent / 2) * pixels
            if attrs["clip_bbox"]:
                low, high = max(0, low), min(pixels - 1, high)
            boxes[cell][axis::2] = low, high
    count = len(anchors) * rows * columns
    return boxes.reshape(batch, count, 4), scores.reshape(batch, count, classes)


def case(label, X, images=2, **attrs):
    return Case(label, X=X, ImgSize=np.int32([[6, 9], [8, 5]])[:images], **DEFAULTS | attrs)


def call(more="", channels=16):
    """On odd multiples of 1/32, the same in every run."""
    x = (2 * np.random.RandomState(0).randint(-12, 12, (2, channels, 2, 3)) + 1) / 32
    arguments = f"int32([[60, 90], [80, 50]]), [2, 3, 5, 4], 3, 0.375, 32, {more}"
    return Call(f"paddle.vision.ops.yolo_box(x, {arguments})", x=x.tolist())


def built(x=(1, 6, 2, 2), sizes="[1, 2], 'int32'", head="[1, 1], 1, 0.1, 8"):
    return Call(f"paddle.vision.ops.yolo_box(data({x}), data({sizes}), {head})")


ZEROS = np.zeros((1, 16, 1, 1))
SMALL_BOXES = DEFAULTS | {"downsample_ratio": 64}
NAN_CONFIDENCE = np.linspace(-2, 2, 32).reshape(1, 16, 1, 2)
NAN_CONFIDENCE[0, 4] = nan

TestYoloBox = op_cases(
    "yolo_box",
    paddle.vision.ops.yolo_box,
    case("clipped", (2, 16, 2, 3)),
    case("unclipped", (2, 16, 3, 2), clip_bbox=False, scale_x_y=1.2),
    case("iou aware", (2, 18, 3, 2), iou_aware=True, iou_aware_factor=0.4),
    case("threshold at the confidence", ZEROS, 1, conf_thresh=0.5),
    case("threshold just above it", ZEROS, 1, conf_thresh=0.5 + 1e-12),
    case("nan is not below the threshold", NAN_CONFIDENCE, 1),
    case("open channels", (1, 16, 1, 1), 1).open_sizes(),
    Case("the least int32 as a width", X=ZEROS, ImgSize=np.int32([[6, -(2**31)]]), **SMALL_BOXES),
    case("empty batch", (0, 16, 2, 3), 0),
    call().on("float32", "float64"),
    call("clip_bbox=False, scale_x_y=1.25"),
    call("iou_aware=True, iou_aware_factor=0.25", channels=18),
    call("iou_aware=True, iou_aware_factor=2").raises(ValueError, "iou_aware_factor must be in"),
    call(channels=6).raises(ValueError, r"x must have the shape \[N, 16, H, W\]").open_sizes(),
    built(head="[1, 2, 3], 1, 0.1, 8").raises(ValueError, "anchors must be pairs"),
    built(head="[1, 1], 1, 0.1, 0").raises(ValueError, "downsample_ratio must be positive"),
    built(sizes="[2, 2], 'int32'").raises(ValueError, r"img_size must have the shape \[1, 2\]"),
    built(sizes="[1, 2], 'float32'").raises(TypeError, "img_size"),
    built([-1, -1, 2, 3], "[-1, 2], 'int32'").infers([-1, 6, 4], [-1, 6, 1]),
    built([1, 6, -1, 3]).infers([1, -1, 4], [1, -1, 1]),
    reference=decoded,
)
