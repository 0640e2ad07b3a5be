import math
from fractions import Fraction

import numpy as np

import minigraph as paddle
from legacy_tests.math.pointwise_cases import INTEGERS_SINCE_3, one_by_one, spread
from legacy_tests.samples import FLOATS, INTEGERS, inf, nan
from minigraph.testing import Call, Case, op_cases

LARGE = 2**53 + 1
NOT_FINITE = Case("not finite", X=[inf, -inf, nan]).gradients(X=[0, 0, 0])
TIES = [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 2**22 + 0.5, 2**23 + 1]


def signed(dtype):
    return (abs(spread("float64")) if dtype == "uint8" else spread(dtype)).astype(dtype)


EVERY_DTYPE = Case(X=signed)


def steps(name, function, *rows, first=EVERY_DTYPE):
    return op_cases(
        name,
        getattr(paddle, name),
        first.onnx(),
        Case("on a step", X=[-2, 0, 3]).gradients(X=[0, 0, 0], weights=[1, inf, nan]),
        Case("0-D", X=-1.25),
        Case("zero size", X=(2, 0)),
        *rows,
        Call(f"x.{name}()", x=[-1.75, 0.25, 3]).and_gradient(np.float32([0, 0, 0])),
        reference=one_by_one(function),
    )


def to_whole(name, function, *differs):
    return steps(
        name,
        function,
        NOT_FINITE.gives([inf, -inf, nan]),
        Case("stays exact", X=np.int64([LARGE, -3])),
        Call(f"paddle.{name}(int64([-3]))").differs(*differs),
    )


def nearest(x, decimals=0):
    if isinstance(x, complex):
        return complex(nearest(x.real, decimals), nearest(x.imag, decimals))
    return x if isinstance(x, int) else float(round(Fraction(x), decimals))


TestFloor = to_whole("floor", math.floor, *INTEGERS_SINCE_3)
TestCeil = to_whole("ceil", math.ceil, *INTEGERS_SINCE_3)
TestTrunc = to_whole("trunc", math.trunc)
TestSign = steps(
    "sign",
    lambda x: x / abs(x) if x else 0,
    NOT_FINITE.gives([1, -1, nan]),
    Case("a direction", X=[0, 3 - 4j]).gradients(X=[0, 0]).on("complex64"),
    Case("along an axis", X=[2j, -3]).gradients(X=[0, 0]).on("complex128"),
    first=EVERY_DTYPE.on(INTEGERS, FLOATS),
)
TestRound = steps(
    "round",
    nearest,
    NOT_FINITE.gives([inf, -inf, nan]),
    Case("ties", X=TIES).gradients_of().on("float32", "float64"),
    Case("just short of a tie", X=np.float32([0.49999997, -0.49999997])).gradients_of(),
    Case("tenths", X=[0.14, -2.37, 0.25, 0.75], decimals=1).gradients_of().onnx("single"),
    Case("hundreds", X=[140, -2370, 250, 752], decimals=-2).gradients_of().on("float32", "float16"),
    Case("hundredths beyond 16 bits", X=[1000.5], decimals=2).gradients_of().on("float16"),
    Case("an integer", X=np.int32([14, 27]), decimals=-1),
    Call("paddle.round(x)", x=[0.5, 1.5]).gives([0, 2]).differs("`round` takes a tie"),
    Call("paddle.round(x, 1)", x=[0.14, -2.37]).differs("`round` takes `decimals`"),
    Call("paddle.round(x, -1)", x=[14 + 27j])
    .on("complex64")
    .gives([10 + 30j])
    .differs("`round` takes integers"),
)
