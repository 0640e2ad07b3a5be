import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise, sample
from minigraph.testing import OpTest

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


def decoded(x, sizes, attrs):
    anchors = np.reshape(attrs["anchors"], (-1, 2))
    (batch, _, rows, columns), classes = x.shape, attrs["class_num"]
    boxes = np.zeros((batch, len(anchors), rows, columns, 4))
    scores = np.zeros((batch, len(anchors), rows, columns, classes))
    for cell in np.ndindex(boxes.shape[:4]):
        n, a, row, column = cell
        start = len(anchors) * attrs["iou_aware"] + a * (5 + classes)
        raw = x[n, start : start + 5 + classes, row, column]
        confidence = sigmoid(raw[4])
        if attrs["iou_aware"]:
            share = attrs["iou_aware_factor"]
            confidence = confidence ** (1 - share) * sigmoid(x[n, a, row, column]) ** share
        if confidence < attrs["conf_thresh"]:
            continue
        scores[cell] = confidence * sigmoid(raw[5:])
        for axis, (at, cells) in enumerate([(column, columns), (row, rows)]):
            pixels = sizes[n, 1 - axis]
            centre = (at + 0.5 + (sigmoid(raw[axis]) - 0.5) * attrs["scale_x_y"]) / cells
            extent = np.exp(raw[2 + axis]) * anchors[a, axis] / (cells * attrs["downsample_ratio"])
            low, high = (centre - extent / 2) * pixels, (centre + extent / 2) * pixels
            if attrs["clip_bbox"]:
                low, high = max(0, low), min(pixels - 1, high)
            boxes[cell][axis::2] = low, high
    count = len(anchors) * rows * columns
    return {
        "Boxes": boxes.reshape(batch, count, 4),
        "Scores": scores.reshape(batch, count, classes),
    }


class TestYoloBox(OpTest):
    op_type = "yolo_box"
    python_api = paddle.vision.ops.yolo_box

    def check(self, x, equal_nan=False, **attrs):
        sizes = np.array([[6, 9], [8, 5]], "int32")[: len(x)]
        self.inputs, self.attrs = {"X": x, "ImgSize": sizes}, DEFAULTS | attrs
        self.outputs = decoded(precise(x), sizes, self.attrs)
        self.check_output(equal_nan=equal_nan)

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(sample((2, 16, 2, 3), dtype))

    @cases(
        unclipped=(16, {"clip_bbox": False, "scale_x_y": 1.2}),
        iou_aware=(18, {"iou_aware": True, "iou_aware_factor": 0.4}),
    )
    def test_attributes(self, channels, attrs):
        self.check(sample((2, channels, 3, 2)), **attrs)

    @cases(at=(0.5,), just_above=(0.5 + 1e-12,))
    def test_threshold_beside_the_confidence(self, threshold):
        self.check(np.zeros((1, 16, 1, 1)), conf_thresh=threshold)

    def test_nan_is_not_below_the_threshold(self):
        x = sample((1, 16, 1, 2))
        x[0, 4] = np.nan
        self.check(x, equal_nan=True)

    def test_empty_batch(self):
        self.check(sample((0, 16, 2, 3)))
