"""The binary arithmetic ops but maximum, whose own file explains the rows."""

import numpy as np

import minigraph as paddle
from legacy_tests.math import elementwise_cases as shared
from legacy_tests.math.elementwise_cases import EACH_DTYPE, HALF, NANS, TIES, eighths, points
from legacy_tests.samples import (
    COMPLEXES,
    FLOATS,
    HALVES,
    INDICES,
    INEXACT,
    INTEGERS,
    inf,
    nan,
    sample,
)
from minigraph.testing import Call, Case, op_cases

BY_ZERO, MOD_GRADIENT = "by zero is a ValueError", "`remainder` has a gradient"
SIGNS = {"x": [7, -7, 7, -7, 6], "y": [2, 2, -2, -2, -3]}
COMPLEX = {"x": eighths(3) + 1j * eighths(6)[3:], "y": eighths(9)[6:] - 1j * eighths(3)}
truncating_divide = paddle._C_ops.divide  # paddle.divide would make floats of integers


def table(op_type, python_api, function, first, *rows, shapes=shared.SHAPES, **options):
    reference = shared.aligned(function)
    return op_cases(op_type, python_api, first, *shapes, *rows, reference=reference, **options)


def differentiable(function, out, x_grad, y_grad, differs=()):
    """The shared rows, given the result and the gradients at x = [7, -7] and y = 2."""
    source = f"paddle.{function}(x, y)"
    yield from shared.ONE_GRADIENT
    yield from shared.broadcast_calls(function, gradient_differs=differs)
    at_7 = Call(source, x=[7, -7], y=2).on("float64").gives(out)
    yield at_7.and_gradient(x_grad, y_grad, differs=differs)
    empty = Call(source, x=(0, 2), y=[1, 2]).on("float64").differs(shared.ZERO_SIZE)
    yield empty.gives(np.ones((0, 2))).and_gradient(
        np.ones((0, 2)), [0, 0], differs=shared.ZERO_SIZE
    )


TestAdd = table(
    "elementwise_add",
    paddle.add,
    np.add,
    EACH_DTYPE,
    *differentiable("add", [9, -5], [1, 2], 3),
    points("exact", (2**53, 1, 2**53 + 1), (2**63 - 2, 1, 2**63 - 1)).on("int64"),
    points("wraps", (127, 1, -128), (-128, -1, 127)).on("int8"),
    points("inf", (inf, 1, inf, 1, 1), (inf, -inf, nan, 1, 1), (1, nan, nan, 1, 1)).on("float32"),
    # A running total in either half would stall at 2048 or before.
    Case("a broadcast gradient accumulates in float32", X=[[1, 1]] * 4096, Y=[1, 2])
    .gradients(Y=[4096, 4096])
    .on(HALVES),
    *(
        Call(f"legacy_op('elementwise_add', X=x, Y=y, axis={axis})", x=(2,), y=1).raises(
            ValueError, "axis must be -1, or 0 to 0"
        )
        for axis in (-2, 1)
    ),
    Call("grad(paddle.add(x, y))", **COMPLEX),
    Call("x + x", x=[2**30]).on("int32").gives([-(2**31)]),
)

TestSubtract = table(
    "elementwise_sub",
    paddle.subtract,
    np.subtract,
    EACH_DTYPE,
    *differentiable("subtract", [5, -9], [1, 2], -3),
    points("exact", (2**53 + 1, 2**53, 1), (2**63 - 1, 1, 2**63 - 2)).on("int64"),
    Case("inf and nan", X=[1, inf, nan], Y=[inf, inf, 1])
    .gradients(X=[1] * 3, Y=[-1] * 3)
    .on("float32"),
    Call("grad(paddle.subtract(x, y))", **COMPLEX),
    Call("paddle.subtract(data([2]), data([2]))").on("bool").raises(TypeError, "is bool, but must"),
)

TestMultiply = table(
    "elementwise_mul",
    paddle.multiply,
    np.multiply,
    EACH_DTYPE,
    *differentiable("multiply", [14, -14], [2, 4], -7),
    points("exact", (2**31 + 1, 2**31 - 1, 2**62 - 1)).on("int64"),
    points("conjugate gradients", (1 + 2j, 3 - 4j, 11 + 2j, 3 + 4j, 1 - 2j)).on("complex128"),
    points("inf", (inf, -2, -inf, -2, inf), (inf, 0, nan, 0, inf)).on("float32"),
    points("nan", (3, nan, nan, nan, 3)).on("float32"),
    Call("grad(paddle.multiply(x, y))", **COMPLEX),
)

TestDivide = table(
    "elementwise_div",
    paddle.divide,
    np.divide,
    EACH_DTYPE.on(INEXACT),
    *differentiable("divide", [3.5, -3.5], [0.5, 1], 1.75),
    *(
        row.via(truncating_divide).onnx("int64" in row.dtypes)
        for row in [
            Case("truncates", X=[7, 6, 1, 0], Y=[2, 2, 2, 5]).gives([3, 3, 0, 0]).on("uint8"),
            Case("truncates", X=[7, 6, 1, 0, -7, 7, -7, -6, -1], Y=[2, 2, 2, 5, 2, -2, -2, 2, 2])
            .gives([3, 3, 0, 0, -3, -3, 3, -3, 0])
            .on(INTEGERS[1:]),
            points("exact", (2**62 + 3, 2, 2**61 + 1), (-(2**62) - 3, 2, -(2**61) - 1)).on("int64"),
            points("wraps", (-(2**63), -1, -(2**63))).on("int64"),
            points("by true", (True, True, True), (False, True, False)).on("bool"),
        ]
    ),
    points("by hand", (6, 2, 3, 0.5, -1.5), (-1, 4, -0.25, 0.25, 0.0625)),
    points("y is not squared", (2.0**100, 2.0**80, 2.0**20, 2.0**-80, -(2.0**-60))).on("float32"),
    Case("the gradient passes through a quotient that would overflow", X=[2**10], Y=[2**-4])
    .gradients(weights=[2**-6], Y=[-(2**12)])
    .on("float16"),
    Case("inf and nan", X=[1, 1, 0, 1, inf, inf, nan, 2], Y=[0.0, -0.0, 0, inf, 2, inf, 2, nan])
    .gives([inf, -inf, nan, 0, inf, nan, nan, nan])
    .gradients(X=[inf, -inf, inf, 0, 0.5, 0, 0.5, nan], Y=[-inf, -inf, nan, 0, -inf, nan, nan, nan])
    .on("float32"),
    Call("paddle.divide(x, y)", x=[1, -1, 0, inf, 1, nan], y=[0, 0, 0, inf, inf, 1])
    .gives([inf, -inf, nan, nan, 0, nan])
    .on("float32", "float64"),
    Call("paddle.divide(x, y)", x=3, y=2).on("float64").gives(1.5).and_gradient(0.5, -0.75),
    # Complex gradients are the conjugates of 1 / y and -x / y**2.
    Call("x / y", x=4 + 4j, y=2j).on("complex128").gives(2 - 2j).and_gradient(0.5j, 1 - 1j),
    Call("grad(paddle.divide(x, y))", **COMPLEX),
    Call("paddle.divide(int32([7, -7]), int32([2, 2]))").gives([3.5, -3.5]).differs("makes floats"),
    Call("paddle.divide(int32([1]), int32([0]))").gives([inf]).differs("an integer zero"),
)

TestFloorDivide = table(
    "elementwise_floordiv",
    paddle.floor_divide,
    np.floor_divide,
    EACH_DTYPE,
    Case("rounds down", X=[7, -7, 7, -7, -6], Y=[2, 2, -2, -2, 2])
    .gives([3, -4, -4, 3, -3])
    .on("int32", "float32")
    .onnx(),
    points("by 1 and -1", (7, 1, 7), (7, -1, -7), (0, -1, 0)).on("int64").onnx(),
    points("near a whole number", (0.1, 0.1, 1), (1.0, 0.1, 9), (-1.0, 0.1, -10)).onnx(),
    points("exact", (2**62 + 3, 2, 2**61 + 1), (-(2**62) - 3, 2, -(2**61) - 2)).on("int64").onnx(),
    points("by 0", (1, 0, inf), (-1, 0, -inf), (0, 0, nan)).on("float32"),
    points("inf and nan", (1, inf, 0), (-1, inf, -1), (nan, 1, nan)).on("float32"),
    points("by nan", (1, nan, nan)),
    Case("axis", X=np.arange(100, 109).reshape(3, 3), Y=[2, 3, 5], axis=0).on("int64"),
    Case("axis keeps a double", X=[[0.1] * 2, [0.3] * 2], Y=[0.1, 0.3], axis=0).gives([[1, 1]] * 2),
    *shared.broadcast_calls("floor_divide", has_gradient=False),
    Call("paddle.floor_divide(x, y)", **SIGNS)
    .gives([3, -4, -4, 3, -2])
    .on(INDICES, "float16", "float32", "float64"),
    Call("paddle.floor_divide(x, y)", x=[1, -1, 0], y=[0, 0, 0]).gives([inf, -inf, nan]),
    Call("x // y", x=[1], y=[0.1]).on("float64").gives([9]),
    Call("paddle.floor_divide(int32([1]), int32([0]))").raises(ValueError).differs(BY_ZERO),
    Case(X=[1, 2], Y=[1, 0]).on("int64").raises(ValueError, "integer division by zero"),
)

TestRemainder = table(
    "elementwise_mod",
    paddle.remainder,
    np.remainder,
    EACH_DTYPE.on(INDICES, FLOATS),
    *differentiable("remainder", [1, 1], [1, 2], 5, differs=MOD_GRADIENT),
    Case("takes away the nearest multiple", X=[7 + 3j, 5 + 7j, 4 + 2j], Y=[2 + 1j, 4, 2 + 1j])
    .gives([1, 1 - 1j, 0])
    .gradients_of()
    .on(COMPLEXES),
    points("y's sign", (7, 3, 1), (-7, 3, 2), (7, -3, -2), (-7, -3, -1), (-6, 3, 0), (7, -1, 0))
    .on("int32", "float32")
    .onnx(),
    points("exact", (2**62 + 3, 4, 3), (-1, 2**62, 2**62 - 1)).on("int64").onnx(),
    points("at a jump", (6, 3, 0, 1, -2), (6, -3, 0, 1, 2), (0, 3, 0, 1, 0)),
    points("elsewhere", (-7, 3, 2, 1, 3), (1.0, 0.1, 1.0 % 0.1, 1, -9), (1, nan, nan, 1, nan)),
    points("of an infinity", (-inf, 1, nan, 1, nan)),
    Case("inf and nan", X=[1, inf, 1, -1, nan], Y=[0, 2, inf, inf, 1])
    .gives([nan, nan, 1, inf, nan])
    .gradients_of()
    .on("float32"),
    Call("paddle.remainder(x, y)", **SIGNS)
    .gives([1, 1, -1, -1, 0])
    .on(INDICES, "float16", "float32", "float64")
    .differs(HALF),
    Call("paddle.remainder(x, y)", x=[1, -1, 0], y=[0, 0, 0]).gives([nan] * 3),
    Call("paddle.remainder(int32([1]), int32([0]))").raises(ValueError).differs(BY_ZERO),
    Case(X=[1, 2], Y=[1, 0]).on("int64").raises(ValueError, "integer division by zero"),
)

TestMinimum = table(
    "elementwise_min",
    paddle.minimum,
    np.minimum,
    EACH_DTYPE,
    *differentiable("minimum", [2, -7], [0, 2], 1),
    points("exact", (2**53 + 2, 2**53 + 1, 2**53 + 1)).on("int64"),
    Case("ties, inf and nan", X=[2, -inf, -inf, inf, nan, 1], Y=[2, -inf, 1, 1, 1, nan])
    .gradients(X=[0.5, 0.5, 1, 0, 0, 0], Y=[0.5, 0.5, 0, 1, 0, 0])
    .on(FLOATS),
    Call("grad(paddle.minimum(x, y))", x=[1], y=[1]).gives([0.5], [0.5]).differs(TIES),
    Call("paddle.minimum(x, y)", x=[nan, 1], y=[1, nan]).differs(NANS).and_gradient(),
    Call("paddle.minimum(x, y)", x=[inf, -inf], y=[1, 1]).and_gradient(),
    Call("paddle.minimum(x, y)", x=[-2, inf, -3, -inf, nan, -1], y=[-1, -1, -3, -inf, -1, nan])
    .gives([-2, -1, -3, -inf, nan, nan])
    .and_gradient([1, 0, 1.5, 2, 0, 0], [0, 2, 1.5, 2, 0, 0], differs=[TIES, HALF])
    .on(FLOATS)
    .differs(NANS, HALF),
    Call("data([2], 'complex64').minimum(data([2]))").raises(TypeError, "is complex64, but must"),
)

TestPow = table(
    "elementwise_pow",
    paddle.pow,
    np.power,
    Case("any exponent", X=(4, 1, 6), Y=lambda dtype: sample((5, 6), dtype)).on(INEXACT),
    *shared.ONE_GRADIENT,
    points("whole", (2, 10, 1024), (-3, 3, -27), (-3, 2, 9), (0, 0, 1), (0, 3, 0)).on(INDICES),
    points("truncates", (2, -1, 0), (-2, -2, 0), (1, -5, 1), (-1, -3, -1), (-1, -4, 1)).on(INDICES),
    points("exact", (3, 39, 3**39)).on("int64").onnx(False),
    points("zeros", (0, 0, 1, 0, 0), (0, 1, 0, 1, 0), (0, 2, 0, 0, 0), (2, 0, 1, 0, np.log(2))),
    points("poles", (0, -1, inf, -inf, -inf), (0, 0.5, 0, inf, 0)),
    points("a negative base", (-2, 3, -8, 12, nan), (-2, 0.5, nan, nan, nan)),
    points("nan is no infinity", (0.5, nan, nan, nan, nan), (nan, -1, nan, nan, nan)),
    *shared.broadcast_calls("pow", lambda *shape: abs(eighths(*shape)) + 1),
    Call("paddle.pow(x, y)", x=[2, 0, 0], y=[3, 2, 0])
    .gives([8, 0, 1])
    .and_gradient([12, 0, 0], [8 * np.log(2), 0, 0], differs="at a base of 0")
    .on("float32", "float64")
    .within(ulps=4),
    Call("x ** y", x=[3], y=[39]).on("int64").gives([3**39]).differs("An integer power passes"),
    sampler=shared.bases,
)
