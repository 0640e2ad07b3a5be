"""Activations and elementary functions, against Python's own, one element at a time."""

import cmath
import math

import numpy as np

import minigraph as paddle
from legacy_tests.math.pointwise_cases import (
    COMPLEXES_SINCE_3,
    EVERY_DTYPE,
    INTEGERS_SINCE_3,
    SPREAD,
    ULPS,
    at,
    not_floats,
    piecewise,
    pointwise,
    smooth,
    spread,
    spread_with_roots,
)
from legacy_tests.samples import FLOATS, INDICES, inf, nan
from minigraph.nn import functional as F
from minigraph.testing import Call, Case


def logistic(x):
    return 1 / (1 + math.e**-x)


def gelu(x, approximate=False):
    if approximate:
        return x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2
    return x * math.erfc(-x / math.sqrt(2)) / 2


TestAbs = pointwise(
    "abs",
    paddle.abs,
    abs,
    at((0, 0, 0), (nan, nan, nan)),
    Case("stays exact", X=[-(2**53) - 1, 0, 7]).gives([2**53 + 1, 0, 7]).on("int64"),
    Case("is real", X=[3 + 4j, -1j]).gives(np.float32([5, 1])).on("complex64"),
    *piecewise("paddle.abs(x)", 0),
    *not_floats("paddle.abs"),
    Call("abs(complex64([3 + 4j]))").gives([5]).open_sizes().differs("Python's `abs`"),
    first=EVERY_DTYPE.on(INDICES, FLOATS, "complex128"),
)
TestExp = pointwise(
    "exp",
    paddle.exp,
    cmath.exp,
    at((-inf, 0, 0), (800, inf, inf), (nan, nan, nan)),
    Case("underflows side by side", X=[-4096] * 8).gradients(X=[0] * 8).on("float32"),
    *smooth("paddle.exp(x)"),
    *not_floats("paddle.exp"),
    Call("paddle.exp(complex128([1j]))").gives(np.exp([1j])).differs("A complex128 `exp`"),
    Call("paddle.exp(x, out=x)", x=(2,)).raises(NotImplementedError, "out="),
)
TestSqrt = pointwise(
    "sqrt",
    paddle.sqrt,
    cmath.sqrt,
    at((0, 0, inf), (-1, nan, nan), (nan, nan, nan)),
    Case("extremes side by side", X=[inf, 2.0**-140, -0.0, 4] * 2)
    .gradients(X=[0, 2.0**69, -inf, 0.25] * 2)
    .on("float32"),
    Case(X=[[1j, 2]]).on("complex64").onnx(False),
    *smooth("paddle.sqrt(x)"),
    *not_floats("paddle.sqrt", INTEGERS_SINCE_3, COMPLEXES_SINCE_3),
    first=Case(X=spread_with_roots),
)
TestTanh = pointwise(
    "tanh",
    F.tanh,
    cmath.tanh,
    at((-inf, -1, 0), (800, 1, 0), (nan, nan, nan)),
    Case("where its slope is steep", X=(3, 4)).on("float32"),
    *smooth("paddle.tanh(x)"),
    *not_floats("paddle.tanh", INTEGERS_SINCE_3, COMPLEXES_SINCE_3),
    Call("paddle.scale(x, act='tanh')", x=SPREAD.tolist()).within(ULPS),
)
TestSigmoid = pointwise(
    "sigmoid",
    F.sigmoid,
    logistic,
    at((-800, 0, 0), (inf, 1, 0), (nan, nan, nan)),
    *smooth("F.sigmoid(x)"),
    *not_floats("F.sigmoid", INTEGERS_SINCE_3),
    Call("paddle.scale(x, act='sigmoid')", x=SPREAD.tolist()).within(ULPS),
)
SILU = (
    lambda x: x * logistic(x),
    at((-800, 0, 0), (800, 800, 1), (0, 0, 0.5), (nan, nan, nan)),
    Case("x - 1 is x", X=[2**60, 0]).gradients(X=[1, 0.5]),
    Case("infinity", X=[inf, 0]).gradients(X=[1, 0.5]),
)
TestSwish = pointwise("swish", F.swish, *SILU, *smooth("F.swish(x)"))
TestSilu = pointwise(
    "silu",
    F.silu,
    *SILU,
    *smooth("F.silu(x)"),
    Call("F.silu(data([2]), True)").raises(NotImplementedError, "inplace=True"),
)
TestGelu = pointwise(
    "gelu",
    F.gelu,
    gelu,
    at((-inf, 0, 0), (inf, inf, 1), (0, 0, 0.5), (nan, nan, nan)),
    at((-800, 0, 0), (800, 800, 1), (nan, nan, nan), approximate=True),
    Case("infinity", X=[inf, 0], approximate=True).gradients(X=[1, 0.5]),
    Case("well below 0", X=-3, approximate=True).on("float32"),
    Case(X=spread, approximate=True).on(FLOATS).onnx(),
    *(Case(X=x, approximate=True) for x in (1.5, (2, 0))),
    *smooth("F.gelu(x)"),
    *smooth("F.gelu(x, True)"),
    Call("F.gelu(x)", x=[-inf]).gives([0]).differs("`gelu` of -inf"),
    Call("F.gelu(data([2]), 'erf')").raises(ValueError, "must be a bool, 'tanh' or 'none'"),
)
TestRelu6 = pointwise(
    "relu6",
    F.relu6,
    lambda x: min(max(x, 0), 6),
    at((0, 0, 0), (6, 6, 0), (nan, nan, 0)),
    *piecewise("F.relu6(x)", 0, 6),
    Call("F.relu6(data([2], 'int64'))").raises(TypeError, "int64"),
)
TestHardSwish = pointwise(
    "hard_swish",
    F.hardswish,
    lambda x: 0 if x.real < -3 else x if x.real > 3 else x * (x + 3) / 6,
    at((-3, 0, 0), (3, 3, 1), (inf, inf, 1), (nan, nan, nan)),
    Case("does not overflow", X=[40000]).on("float16"),
    Case("the real part picks the piece", X=[-4 + 1j, -1 + 5j, 2 - 1j, 4 + 2j]).on("complex128"),
    *piecewise("F.hardswish(x)", -3, 3),
)
TestHardSigmoid = pointwise(
    "hard_sigmoid",
    F.hardsigmoid,
    lambda x, slope=0.2, offset=0.5: min(max(slope * x + offset, 0), 1),
    at((-2.5, 0, 0), (2.5, 1, 0), (nan, nan, 0)),
    Case("rising", X=spread, slope=0.3, offset=0.1).onnx(),
    Case("falling", X=spread, slope=-0.15, offset=0.7).on("bfloat16"),
    *piecewise("F.hardsigmoid(x, 0.25, 0.5)", -2, 2),
    Call("F.hardsigmoid(x)", x=[-2.875, -0.625, 0.125, 1.375]).and_gradient().within(ULPS),
    *(
        Call(source, x=[1]).gives([y]).on("float64").open_sizes().differs("`hardsigmoid`")
        for source, y in [
            ("F.hardsigmoid(x)", 0.1666667 + 0.5),
            ("F.hardsigmoid(x, 0.1, 0.0)", 0.1),
        ]
    ),
)
