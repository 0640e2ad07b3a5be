"""Activations that are straight between thresholds."""

import numpy as np

from legacy_tests.math.pointwise_cases import at, piecewise, pointwise, spread
from legacy_tests.samples import inf, nan
from minigraph.nn import functional as F
from minigraph.testing import Call, Case

PAST = 0.100000001
"""Beyond 0.1, but not beyond the float32 for it."""


def soft_shrunk(x, **attrs):
    threshold = attrs.get("lambda", 0.5)
    return x - threshold if x > threshold else x + threshold if x < -threshold else 0


TestHardTanh = pointwise(
    "brelu",
    F.hardtanh,
    lambda x, t_min=0, t_max=24: min(max(x, t_min), t_max),
    at((0, 0, 0), (23.5, 23.5, 1), (24, 24, 0), (inf, 24, 0), (nan, nan, 0)),
    Case(X=spread, t_min=-3.0, t_max=2.5).onnx(),
    at((PAST, PAST, 1), (0.699999999, 0.699999999, 1), t_min=0.1, t_max=0.7),
    Case("the upper bound wins", X=spread, t_min=1.0, t_max=-1.0),
    *piecewise("F.hardtanh(x)", -1, 1),
    Call("F.hardtanh(x, 1.5, 2.5)", x=(3,)).gives([1.5, 2, 2.5]),
)
TestHardShrink = pointwise(
    "hard_shrink",
    F.hardshrink,
    lambda x, threshold=0.5: x if abs(x) >= threshold else 0,
    at((-0.5, -0.5, 1), (0.5, 0.5, 1), (0.375, 0, 0), (-inf, -inf, 1), (nan, nan, 0)),
    Case(X=spread, threshold=3.0).onnx(),
    at((PAST, PAST, 1), (0, 0, 0), threshold=0.1),
    Case("a negative threshold", X=spread, threshold=-1.0),
    *piecewise("F.hardshrink(x)", 0),
    Call("F.hardshrink(x, 2.0)", x=(3,)).gives([0, 2, 3]).differs("is at its threshold"),
    Case(
        "either side of a float32 threshold",
        X=np.nextafter(np.float32(0.5), np.float32([0, 0.5, 1])),
    )
    .on("float32")
    .gradients(X=[0, 1, 1]),
)
TestSoftShrink = pointwise(
    "softshrink",
    F.softshrink,
    soft_shrunk,
    at((-0.5, 0, 0), (0.5, 0, 0), (0.625, 0.125, 1), (-inf, -inf, 1), (nan, nan, 0)),
    Case(X=spread, **{"lambda": 3.0}).onnx(),
    at((PAST, PAST - 0.1, 1), (2, 1.9, 1), **{"lambda": 0.1}),
    at((0, 0, 0), (2, 2, 1), **{"lambda": 0.0}),
    *piecewise("F.softshrink(x)", -0.5, 0.5),
    Call("F.softshrink(x, 0.0)", x=(3,)).gives([1, 2, 3]),
    Call("F.softshrink(x, -1.0)", x=(3,)).raises(ValueError, "cannot be negative"),
)
TestThresholdedRelu = pointwise(
    "thresholded_relu",
    F.thresholded_relu,
    lambda x, threshold=1, value=0: x if x > threshold else value,
    at((1, 0, 0), (1.125, 1.125, 1), (-inf, 0, 0), (nan, nan, 0)),
    Case(X=spread, threshold=-3.0),
    Case("a value", X=spread, threshold=2.5, value=-1.5).onnx(),
    at((0, 5, 0), (0.5, 0.5, 1), (nan, nan, 0), threshold=0.0, value=5.0),
    at((PAST, PAST, 1), (0, 0.3, 0), threshold=0.1, value=0.3),
    *piecewise("F.thresholded_relu(x)", 1),
)
