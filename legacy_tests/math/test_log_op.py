import cmath
import math

import numpy as np

import minigraph as paddle
from legacy_tests.math.pointwise_cases import (
    INTEGERS_SINCE_3,
    ULPS,
    at,
    between,
    elementary,
    of_integers,
    one_by_one,
)
from legacy_tests.samples import inf, nan, sample
from minigraph.testing import Call, Case, op_cases

TestLog = op_cases(
    "log",
    paddle.log,
    Case(X=(3, 4)).onnx(),
    Case(X=()),
    Case(X=(2, 0)),
    Case("the ends of its domain", X=[0, -2, inf, nan])
    .gives([-inf, nan, inf, nan])
    .gradients(X=[inf, -0.5, 0, nan]),
    Call("x.log()", x=[0.5, 1, 8]).and_gradient(),
    Call("paddle.log(x)", x=[1, 4]).on("int32"),
    Call("paddle.log(x)", x=[1j]).on("complex64").differs("Ops take more dtypes"),
    reference=np.log,
    sampler=lambda shape, dtype: sample(shape, dtype) + np.array(2.25, dtype),
)
TestLog1p = elementary(
    "log1p",
    lambda x: cmath.log(1 + x) if isinstance(x, complex) else math.log1p(x),
    (-1, 3),
    at((-1, -inf, inf), (-3, nan, -0.5), (inf, inf, 0), (0, 0, 1)),
    Case("near 0", X=[1e-9, -3e-9]).gradients(X=[1, 1]).on("float32"),
    of_integers("log1p"),
)
TestLog2 = elementary(
    "log2",
    lambda x: cmath.log(x, 2),
    (0, 8),
    at((0, -inf, inf), (inf, inf, 0), (1, 0, 1 / math.log(2))),
    Call("paddle.log2(x)", x=[8, 2**29]).gives([3, 29]).on("float64"),
    of_integers("log2"),
)
TestLog10 = elementary(
    "log10",
    cmath.log10,
    (0, 8),
    at((0, -inf, inf), (inf, inf, 0), (1, 0, 1 / math.log(10))),
    Call("paddle.log10(x)", x=[1000, 1e15]).gives([3, 15]).on("float64"),
    Case("x log 10 is beyond 16 bits", X=[40000])
    .gradients(X=[0.0434294], weights=[4000])
    .on("float16"),
    of_integers("log10"),
)


def logit(x, eps=1e-6):
    p = max(min(x, 1 - eps), eps)
    return math.log(p) - math.log1p(-p)


LOG_3 = math.log(3)

TestLogit = op_cases(
    "logit",
    paddle.logit,
    Case(X=between(0, 1), eps=0.0).onnx(),
    Case("clipped", X=between(-0.5, 1.5), eps=0.125).onnx("single"),
    Case("the default eps", X=[0, 0.25]).on("float32"),
    Case("an eps that needs a double", X=[0.05, 0.1, 0.5], eps=0.1).gradients(X=[0, 1 / 0.09, 4]),
    Case("1 - eps is beyond 16 bits", X=[1], eps=2**-14).on("float16"),
    Case("0-D", X=0.25, eps=0.0),
    Case("zero size", X=(2, 0), eps=0.0),
    Case("twice on a bound", X=[0.75, 0.75], eps=0.25).gradients(X=[16 / 3, 16 / 3]),
    Case("the bounds cross", X=[0.125, 0.5, 0.875], eps=0.75),
    at((0, -inf, inf), (1, inf, inf), (-1, nan, nan), (2, nan, nan), (0.5, 0, 4), eps=0.0),
    at((0.25, -LOG_3, 16 / 3), (0.75, LOG_3, 16 / 3), (2, LOG_3, 0), (nan, nan, nan), eps=0.25),
    Call("x.logit(0.25) + x.logit()", x=[0.125, 0.625]).and_gradient().within(ULPS),
    of_integers("logit", *INTEGERS_SINCE_3),
    reference=one_by_one(logit),
)
