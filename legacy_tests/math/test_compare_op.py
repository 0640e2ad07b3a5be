import numpy as np

import minigraph as paddle
from legacy_tests.math.elementwise_cases import aligned, broadcast_calls
from legacy_tests.samples import COMPLEXES, inf, nan
from minigraph.testing import Call, Case, op_cases


def few_values(shape, dtype):
    """So few that less, equal and greater all occur."""
    return np.asarray(np.random.randint(-1, 2, shape)).astype(dtype)


def three_values(dtype):
    """Complex numbers are ordered by their real parts, and then by their imaginary ones."""
    return np.array([-1 + 5j, 2 - 1j, 2 + 1j] if dtype in COMPLEXES else [-1, 0, 2]).astype(dtype)


def every_pair(label, values):
    return Case(label, X=[[value] for value in values], Y=values)


def table(name, symbol, function, *rows):
    x, y = np.float32([[1, 2, 3, nan, inf], [2, 2, 2, nan, inf]])
    forms = f"paddle.{name}(x, y), x {symbol} y, x.{name}(y), x {symbol} 2"
    return op_cases(
        name,
        getattr(paddle, name),
        Case("every pair", X=lambda dtype: three_values(dtype)[:, None], Y=three_values).onnx(),
        every_pair("inf, nan and signed zeros", [-inf, -0.0, 0.0, inf, nan]),
        every_pair("adjacent doubles", [1.0, np.nextafter(1.0, 2.0)]),
        every_pair("a billionth apart", [0, 1e-9]).on("float32"),
        every_pair("beyond a double", [2**53, 2**53 + 1]).on("int64"),
        Case(X=[1, 2, 3], Y=[2]).on("int32").onnx(),
        Case("both 0-D", X=(), Y=()),
        Case("zero size", X=(2, 0, 3), Y=(1, 3)),
        Case("y in the middle", X=(3, 3, 3), Y=[-1, 0, 1], axis=1),
        Case("x in the middle", X=[-1, 0, 1], Y=(3, 3, 3), axis=1),
        Case("axis decides the shape", X=[[0]], Y=[0, 1], axis=0),
        Case("only axis lets them broadcast", X=[[-1, 0, 1]], Y=[0, 1], axis=0),
        # As float32s, 0.1 is a little more and 0.7 a little less.
        Case("axis keeps a double", X=[[0.1, 0.1], [0.7, 0.7]], Y=[0.1, 0.7], axis=0),
        Case("axis with zero size", X=(0, 2), Y=(0,), axis=0),
        Call(forms, x=x, y=y).gives(*[function(x, y)] * 3, function(x, 2)),
        *rows,
        reference=aligned(function),
        sampler=few_values,
    )


TestEqual = table("equal", "==", np.equal)
TestNotEqual = table("not_equal", "!=", np.not_equal)
TestLess = table("less_than", "<", np.less, *broadcast_calls("less_than", has_gradient=False))
TestLessEqual = table("less_equal", "<=", np.less_equal)
TestGreater = table("greater_than", ">", np.greater)
TestGreaterEqual = table("greater_equal", ">=", np.greater_equal)
