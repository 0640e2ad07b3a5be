import cmath
import math

import numpy as np

import minigraph as paddle
from legacy_tests.math.elementwise_cases import EACH_DTYPE, points
from legacy_tests.samples import FLOATS, inf, nan
from minigraph.testing import Call, Case, op_cases

KINDS = [0, -2.5, 60000, inf, -inf, nan]


def predicate(op_type):
    name = op_type.removesuffix("_v2")
    return op_cases(
        op_type,
        getattr(paddle, name),
        Case(X=lambda dtype: np.array(KINDS if dtype in FLOATS else [0, 7]).astype(dtype)).onnx(),
        Case("either part", X=[complex(1, inf), complex(nan, 1), 1j]).on("complex64"),
        Case("0-D", X=nan),
        Case("zero size", X=(2, 0)),
        Call(f"x.{name}()", x=KINDS),
        reference=lambda X: np.vectorize(getattr(cmath, name), [bool])(X),
    )


TestIsnan = predicate("isnan_v2")
TestIsinf = predicate("isinf_v2")
TestIsfinite = predicate("isfinite_v2")


def choice(op_type, best):
    name = op_type.removeprefix("elementwise_")

    def chosen(*pair):
        return best((each for each in pair if not math.isnan(each)), default=nan)

    return op_cases(
        op_type,
        getattr(paddle, name),
        EACH_DTYPE.onnx(),
        points(
            "ties and nan",
            (1, 1, 1, 1, 0),
            (nan, 2, 2, 0, 1),
            (3, nan, 3, 1, 0),
            (nan, nan, nan, 1, 0),
        ).onnx(),
        Case("y is 0-D", X=(3, 4), Y=()),
        Case("0-D", X=(), Y=()),
        Case("zero size", X=(2, 0), Y=(2, 0)),
        Case("stays exact", X=[2**53 + 1, 1], Y=[2**53 + 3, 2]).on("int64"),
        Call(f"x.{name}(y)", x=[1, nan, 4], y=[2, 3, -1]).and_gradient(),
        reference=lambda X, Y: np.vectorize(chosen, [X.dtype])(X, Y),
    )


TestFmax = choice("elementwise_fmax", max)
TestFmin = choice("elementwise_fmin", min)
