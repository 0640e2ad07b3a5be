import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from minigraph.testing import Call, Case, api_cases, op_cases

FLAGS = np.array([False, True])
PAIRS = {"x": FLAGS[:, None], "y": FLAGS}
# 1 and 2 have no bit in common, and the others are true though they truncate or cast to 0.
INTEGERS = [0, 1, 2]
OTHERS = {"float64": [0, -0.0, 0.25, nan], "bfloat16": [0, -0.25], "complex64": [0, 1j]}
FOR_PADDLE = {"bool": [0, 1], "int32": INTEGERS, "float32": [0, 0.5, nan]}


def truths(function):
    each = np.vectorize(lambda *values: function(*map(bool, values)), [bool])
    return lambda **slots: each(*slots.values())


def column(values):
    return [[value] for value in values]


def connective(name, function):
    return op_cases(
        name,
        getattr(paddle, name),
        Case("every pair", X=column(INTEGERS), Y=INTEGERS).onnx(False),
        Case("flags", X=FLAGS[:, None], Y=FLAGS).onnx(),
        *(Case("every pair", X=column(x), Y=x).on(dtype) for dtype, x in OTHERS.items()),
        Case("0-D", X=True, Y=False),
        Case("zero size", X=(2, 0), Y=[True]).on("bool"),
        *(Call(f"paddle.{name}(x, y)", x=column(x), y=x).on(t) for t, x in FOR_PADDLE.items()),
        reference=truths(function),
    )


TestAnd = connective("logical_and", lambda a, b: a and b)
TestOr = connective("logical_or", lambda a, b: a or b)
TestXor = connective("logical_xor", lambda a, b: a != b)
TestNot = op_cases(
    "logical_not",
    paddle.logical_not,
    Case(X=INTEGERS).onnx(False),
    Case(X=FLAGS).onnx(),
    *(Case(X=x).on(dtype) for dtype, x in OTHERS.items()),
    *(Case(X=x).on("bool") for x in (True, (2, 0))),
    *(Call("paddle.logical_not(x)", x=x).on(dtype) for dtype, x in FOR_PADDLE.items()),
    reference=truths(lambda a: not a),
)
TestOperators = api_cases(
    Call("x & y, x | y, ~x", **PAIRS),
    Call("(x & ~y) | y.logical_and(~x)", **PAIRS).gives(lambda x, y: x != y).open_sizes(),
    Call("paddle.logical_or(float64([0, 0]), float32([0.5]))")
    .gives([True, True])
    .open_sizes()
    .differs("Functions promote two floats"),
)
