import cmath
import math

import numpy as np

from legacy_tests.math.pointwise_cases import INTEGERS_SINCE_3, at, elementary, of_integers
from legacy_tests.samples import inf, nan
from minigraph.testing import Call, Case

TestSquare = elementary(
    "square",
    lambda x: x * x,
    (-4, 4),
    at((0, 0, 0), (-inf, inf, -inf), (-3, 9, -6)),
    Case("stays exact", X=[2**31 + 1, -3]).gives([2**62 + 2**32 + 1, 9]).on("int64"),
    of_integers("square"),
)
TestReciprocal = elementary(
    "reciprocal",
    lambda x: 1 / x,
    (-4, 4),
    at((0, inf, -inf), (-0.0, -inf, -inf), (inf, 0, 0), (2, 0.5, -0.25)),
    of_integers("reciprocal", *INTEGERS_SINCE_3),
)
TestRsqrt = elementary(
    "rsqrt",
    lambda x: x**-0.5,
    (0, 4),
    at((0, inf, -inf), (-1, nan, nan), (inf, 0, 0), (4, 0.5, -0.0625)),
    of_integers("rsqrt", *INTEGERS_SINCE_3),
)
TestExpm1 = elementary(
    "expm1",
    lambda x: cmath.exp(x) - 1 if isinstance(x, complex) else math.expm1(x),
    (-4, 4),
    at((-inf, -1, 0), (800, inf, inf), (0, 0, 1)),
    Case("near 0", X=[1e-9, -3e-9]).gradients(X=[1, 1]).on("float32"),
    of_integers("expm1"),
)
TestErf = elementary(
    "erf",
    math.erf,
    (-2, 2),
    at((-inf, -1, 0), (800, 1, 0), (0, 0, 2 / math.sqrt(math.pi))),
    Case("near 0", X=[1e-9, -3e-9]).on("float32", "float64"),
    Case("where its two series meet", X=np.linspace(0.25, 0.75, 9).tolist()),
    Case("far out", X=[2.5, -3.25, 4, 5.5]).gradients_of(),
    of_integers("erf", *INTEGERS_SINCE_3),
    Call("paddle.erf(data([2], 'complex64'))").raises(TypeError, "complex64"),
)
