import cmath
import math

import numpy as np

import minigraph as paddle
from legacy_tests.math.pointwise_cases import INTEGERS_SINCE_3, ULPS, at, elementary, of_integers
from legacy_tests.samples import inf, nan
from minigraph.testing import Call, Case, op_cases

QUARTER = math.pi / 2


def table(name, domain, *rows):
    integers = of_integers(name, *INTEGERS_SINCE_3)
    return elementary(name, getattr(cmath, name), domain, *rows, integers)


TestSin = table("sin", (-4, 4), at((0, 0, 1), (inf, nan, nan)))
TestCos = table("cos", (-4, 4), at((0, 1, 0), (inf, nan, nan)))
TestTan = table("tan", (-2, 2), at((0, 0, 1), (inf, nan, nan)))
TestAsin = table("asin", (-1, 1), at((0, 0, 1), (1, QUARTER, inf), (2, nan, nan)))
TestAcos = table("acos", (-1, 1), at((0, QUARTER, -1), (1, 0, -inf), (-2, nan, nan)))
TestAtan = table("atan", (-4, 4), at((0, 0, 1), (inf, QUARTER, 0)))
TestSinh = table("sinh", (-4, 4), at((0, 0, 1), (-800, -inf, inf)))
TestCosh = table("cosh", (-4, 4), at((0, 1, 0), (-800, inf, -inf)))
TestAsinh = table("asinh", (-4, 4), at((0, 0, 1), (-inf, -inf, 0)))
TestAcosh = table(
    "acosh",
    (1, 5),
    at((1, 0, inf), (0.5, nan, nan), (inf, inf, 0)),
    Case("left of the imaginary axis", X=[-2 + 1j, -0.5 - 1j]).on("complex128"),
)
TestAtanh = table("atanh", (-1, 1), at((0, 0, 1), (1, inf, inf), (3, nan, -0.125)))

TestAtan2 = op_cases(
    "atan2",
    paddle.atan2,
    Case("every quadrant", X1=[[1, 2], [-3, -1]], X2=[[2, -1], [-2, 3]]).onnx(),
    Case("the axes", X1=[0, 0, -0.0, 2, -2], X2=[2, -2, -2, 0, -0.0]).gradients_of().onnx(),
    Case("the origin", X1=[0, -0.0, 0, 1], X2=[0, -0.0, -0.0, 0])
    .gradients(X1=[nan, nan, nan, 0], X2=[nan, nan, nan, -1])
    .on("float32"),
    Case("nan", X1=[nan, 1], X2=[1, nan]).gradients(X1=[nan, nan], X2=[nan, nan]),
    Case("squares beyond 16 bits", X1=[300, -400], X2=[400, 300]).on("float16"),
    Case(X1=(), X2=()),
    Case(X1=(2, 0), X2=(2, 0)),
    Case(X1=(2,), X2=(1,)).via(paddle._C_ops.atan2).raises(ValueError, "must have one shape"),
    Call("x.atan2(y)", x=[1, -2], y=[3, -1]).and_gradient().within(ULPS),
    Call("paddle.atan2(x, y)", x=[[1], [-0.0]], y=[3, -1])
    .gives(lambda x, y: np.arctan2(x, y))
    .within(ULPS)
    .open_sizes()
    .differs("`atan2` broadcasts"),
    Call("paddle.atan2(data([-1, 3]), data([2, 1]))").infers([2, 3]),
    reference=lambda X1, X2: np.vectorize(math.atan2, ["float64"])(X1, X2),
)
