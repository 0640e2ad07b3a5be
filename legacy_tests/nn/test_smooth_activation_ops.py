"""Activations that are made of exponentials, against Python's own, one element at a time."""

import cmath
import math

import minigraph as paddle
from legacy_tests.math.pointwise_cases import ULPS, at, pointwise, smooth, spread
from legacy_tests.samples import inf, nan
from minigraph import _C_ops
from minigraph.nn import functional as F
from minigraph.testing import Call, Case

SCALE, ALPHA = 1.0507009873554805, 1.6732632423543772
PAST = 0.100000001
"""Beyond 0.1, but not beyond the float32 for it."""


def elu(x, alpha=1):
    return x if x > 0 else alpha * (math.exp(x) - 1)


def softplus(x, beta=1, threshold=20):
    return x if beta * x.real > threshold else cmath.log(1 + cmath.exp(beta * x)) / beta


TestElu = pointwise(
    "elu",
    F.elu,
    elu,
    at((0, 0, 0.5), (-inf, -0.5, 0), (800, 800, 1), (nan, nan, nan), alpha=0.5),
    Case("a negative alpha", X=spread, alpha=-1.5).onnx(),
    Case(X=spread, alpha=0.3),
    Case("keeps its digits", X=[-(2**-70), -(2**-71)]).gives([-(2**-70), -(2**-71)]),
    *smooth("F.elu(x, 0.5)"),
    Call("F.elu(x)", x=[-1, 2]).within(ULPS),
)
TestCelu = pointwise(
    "celu",
    F.celu,
    lambda x, alpha=1: x if x > 0 else alpha * (math.exp(x / alpha) - 1),
    at((0, 0, 1), (-inf, -0.5, 0), (800, 800, 1), (nan, nan, nan), alpha=0.5),
    Case(X=spread, alpha=1.3).on("float32", "float64"),
    Case("a negative alpha", X=spread, alpha=-4.0).on("float32", "float64"),
    Case(X=(2,), alpha=0.0).via(_C_ops.celu).raises(ValueError, "alpha cannot be 0"),
    *smooth("F.celu(x, 0.5)"),
    Call("F.celu(x)", x=[-1, 2]).within(ULPS),
    Call("F.celu(x, 0)", x=(2,)).raises(ZeroDivisionError),
)
TestSelu = pointwise(
    "selu",
    F.selu,
    lambda x, scale=SCALE, alpha=ALPHA: scale * elu(x, alpha),
    at((0, 0, 0.75), (-inf, -0.75, 0), (800, 1200, 1.5), (nan, nan, nan), scale=1.5, alpha=0.5),
    Case(X=spread, scale=1.25, alpha=2.5).onnx(),
    Call("F.selu(x, 1.5, 0.5)", x=[-1.5, 0, 0.5]).and_gradient().within(ULPS),
    Call("F.selu(x)", x=[-1, 2]).within(ULPS),
    Call("F.selu(x, 1.0)", x=(2,)).raises(ValueError, "scale must exceed 1"),
    Call("F.selu(x, 2.0, -1.0)", x=(2,)).raises(ValueError, "alpha be at least 0"),
)
TestSoftplus = pointwise(
    "softplus",
    F.softplus,
    softplus,
    at((-inf, 0, 0), (inf, inf, 1), (20.5, 20.5, 1), (nan, nan, nan)),
    at((0, math.log(2), 0.5), (0.5, 0.5, 1), threshold=0.0),
    Case(X=spread, beta=0.5, threshold=2.0).onnx(),
    Case("falling", X=spread, beta=-0.75, threshold=1.5).on("float64", "complex128"),
    Case(X=spread, beta=0.3),
    at((PAST, PAST, 1), (2, 2, 1), threshold=0.1),
    Case("keeps its digits", X=[-50, -60]).gives([math.exp(-50), math.exp(-60)]),
    Case("a far threshold", X=[800, 1], threshold=1000.0).gives([800, math.log(1 + math.e)]),
    Case(X=(2,), beta=0.0).raises(ValueError, "beta cannot be 0"),
    *smooth("F.softplus(x, 2, 3)"),
    Call("F.softplus(x)", x=[0.5, 19, 21]).within(ULPS),
)
TestMish = pointwise(
    "mish",
    _C_ops.mish,
    lambda x, threshold=20: x * cmath.tanh(softplus(x, 1, threshold)),
    at((-800, 0, 0), (inf, inf, 1), (0, 0, 0.6), (nan, nan, nan)),
    at((0, 0, 0.6), threshold=0.0),
    at(
        (PAST, PAST * math.tanh(PAST), math.tanh(PAST) + PAST / math.cosh(PAST) ** 2), threshold=0.1
    ),
    Case(X=spread, threshold=0.5).onnx(),
    *smooth("F.mish(x)"),
)
TestLogSigmoid = pointwise(
    "logsigmoid",
    F.log_sigmoid,
    lambda x: -cmath.log(1 + cmath.exp(-x)),
    at((-800, -800, 1), (inf, 0, 0), (nan, nan, nan)),
    Case("keeps its digits", X=[50, 60]).gives([-math.exp(-50), -math.exp(-60)]),
    *smooth("F.log_sigmoid(x)"),
)
TestSoftsign = pointwise(
    "softsign",
    F.softsign,
    lambda x: x / (1 + abs(x)),
    at((0, 0, 1), (-3, -0.75, 1 / 16), (nan, nan, nan)),
    Case("a complex 0", X=[0, 3 + 4j]).on("complex128"),
    *smooth("F.softsign(x)"),
)
TestTanhShrink = pointwise(
    "tanh_shrink",
    F.tanhshrink,
    lambda x: x - math.tanh(x),
    at((0, 0, 0), (-inf, -inf, 1), (nan, nan, nan)),
    Call("F.tanhshrink(x)", x=[-1.5, 0, 2.25]).and_gradient().within(ULPS),
)
TestStanh = pointwise(
    "stanh",
    paddle.stanh,
    lambda x, scale_a=0.67, scale_b=1.7159: scale_b * cmath.tanh(scale_a * x),
    at((0, 0, 0.75), (-inf, -1.5, 0), (nan, nan, nan), scale_a=0.5, scale_b=1.5),
    Case(X=spread, scale_a=-0.25, scale_b=3.0).onnx(),
    Case("nearly flat", X=1.5, scale_a=2.0).on("float32"),
    *smooth("x.stanh(0.5, 1.5)"),
    Call("paddle.stanh(x)", x=[-1, 2]).within(ULPS),
)
