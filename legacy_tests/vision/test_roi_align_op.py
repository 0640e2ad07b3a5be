import math

import numpy as np

import minigraph as paddle
from legacy_tests.samples import index_tensor, nan
from legacy_tests.vision.detections import crowd
from minigraph.testing import Call, Case, op_cases


def shares(start, stop, bins, size, sampling_ratio, aligned):
    """[bin, pixel]: how much of each pixel along an axis goes into each bin."""
    step = (stop - start if aligned else max(stop - start, 1)) / bins
    samples = sampling_ratio if sampling_ratio > 0 else math.ceil(step)
    out = np.full((bins, size), 0.0 if samples > 0 else nan)
    for n in range(bins):
        for at in (start + step * (n + (k + 0.5) / samples) for k in range(samples)):
            if -1 <= at <= size:
                out[n] += [np.interp(at, range(size), pixel) / samples for pixel in np.eye(size)]
    return out


def pooled(
    X, ROIs, RoisNum, pooled_height, pooled_width, spatial_scale=1, sampling_ratio=-1, aligned=False
):
    out = np.zeros((len(ROIs), X.shape[1], pooled_height, pooled_width))
    for n, image in enumerate(np.repeat(X, RoisNum, 0)):
        left, top, right, bottom = ROIs[n] * spatial_scale - (0.5 if aligned else 0)
        down = shares(top, bottom, pooled_height, X.shape[2], sampling_ratio, aligned)
        across = shares(left, right, pooled_width, X.shape[3], sampling_ratio, aligned)
        out[n] = down @ image @ across.T
    return out


def case(label, boxes, counts, dtype="int32", **attrs):
    given = {"X": (len(counts), 2, 5, 6), "ROIs": boxes, "RoisNum": index_tensor(counts, dtype)}
    return Case(label, **given | {"pooled_height": 2, "pooled_width": 3} | attrs).gradients_of("X")


def call(x=(1, 1, 2, 2), boxes=(1, 4), counts="int32([1])", more="1"):
    return Call(f"paddle.vision.ops.roi_align(x, b, {counts}, {more})", x=x, b=boxes)


SIZES = [[0, 0, 5.5, 4.5], [1, 1, 2.5, 2.25], [0.5, 0, 5, 1.5], [2, 0.5, 4, 2]]
SMALL = [[1.25, 1.25, 1.75, 2]]

TestRoiAlign = op_cases(
    "roi_align",
    paddle._C_ops.roi_align,
    case("a sample for each pixel", SIZES, [1, 0, 3], aligned=True).onnx(),
    case("scaled", crowd(3, zoom=4), [2, 1], spatial_scale=0.3, sampling_ratio=3, aligned=False),
    case("a ratio of 0 is none", SIZES, [4], "int64", sampling_ratio=0, aligned=True),
    case("beyond the map", [[-4, -3.5, 9.5, 8.5]], [1], aligned=False),
    # The samples are at -1 and at the size.
    case("a pixel beyond", [[-2.75, -4, 7.75, 8]], [1], sampling_ratio=1, aligned=False),
    case("widened to a pixel", SMALL, [1], aligned=False),
    case("under a pixel", SMALL, [1], aligned=True),
    case("no samples", [[1, 1, 1, 3], [1, 1, 3, 3]], [2], aligned=True).gradients_of(),
    case("inside out", [[5, 1, 0, 3]], [1], aligned=True).gradients_of(),
    case("no channels", SMALL, [1], X=(1, 0, 5, 6), aligned=False),
    case("no boxes", (0, 4), [0], aligned=True),
    call(boxes=[[0, 0, 2, 1]], more="(1, 2)").gives([[[[1, 2]]]]),
    Call("paddle.vision.ops.roi_align(data([-1, 3, -1, -1]), data([-1, 4]), int32([1]), 7)").infers(
        [-1, 3, 7, 7]
    ),
    call(x=(1, 2, 2)).raises(ValueError, "x must be 4-D"),
    call(boxes=(1, 5)).raises(ValueError, r"boxes must have the shape \[boxes, 4\]").open_sizes(),
    call(boxes=[[0, 0, 1e9, 1e9]]).raises(ValueError, "a box is too large"),
    call(counts="int32([1, 0])").raises(ValueError, r"must have the shape \[1\]").open_sizes(),
    call(counts="int32([2])").raises(ValueError, "there are 1 boxes"),
    call((2, 1, 2, 2), counts="int32([2, -1])").raises(ValueError, "there are 1 boxes"),
    call(counts="float32([1])").raises(TypeError, "boxes_num"),
    call(counts="None").raises(NotImplementedError, "LoD"),
    call(more="0").raises(ValueError, "pooled_height must be positive"),
    call(more="(1, 2, 3)").raises(ValueError, "a height and a width"),
    reference=pooled,
)
