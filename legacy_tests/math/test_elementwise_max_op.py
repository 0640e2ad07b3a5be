import numpy as np

import minigraph as paddle
from legacy_tests.math import elementwise_cases as shared
from legacy_tests.math.elementwise_cases import HALF, NANS, TIES, points
from legacy_tests.samples import FLOATS, inf, nan, sample
from minigraph.peers.expressions import counting
from minigraph.testing import Call, Case, OpTest, convert_float_to_uint16, op_cases

MAXIMUM = "paddle.maximum(x, y)"
ABOVE_1, LOWEST, HIGHEST = np.nextafter(1.0, 2.0), -(2**63), 2**63 - 1


def won(x, y):
    """For each element of x, the total weight of the places where it is larger than y."""
    weights = counting(*(x > y).shape) * (x > y)
    source = np.broadcast_to(np.arange(x.size).reshape(x.shape), weights.shape)
    return np.reshape([float(weights[source == i].sum()) for i in range(x.size)], x.shape)


def exactly(case):
    """The call on a case's shapes, with no tolerance for the result or the gradients."""
    x, y = shared.eighths(*case.arguments["X"]), shared.powers_of_two(*case.arguments["Y"])
    known = [shared.ZERO_SIZE] if x.shape != y.shape and 0 in x.shape + y.shape else []
    call = Call(MAXIMUM, x=x, y=y).gives(np.maximum(x, y)).differs(*known).open_sizes()
    return call.and_gradient(won(x, y), won(y, x), differs=known)


TestMaximum = op_cases(
    "elementwise_max",
    paddle.maximum,
    shared.EACH_DTYPE,
    *shared.SHAPES,
    *shared.ONE_GRADIENT,
    # A point is x, y, the maximum, and its derivatives in x and in y.
    points("ties share", (2, 2, 2, 0.5, 0.5), (0.0, -0.0, 0, 0.5, 0.5)).on(FLOATS),
    points("inf", (inf, inf, inf, 0.5, 0.5), (inf, 1, inf, 1, 0), (-inf, 1, 1, 0, 1)).on(FLOATS),
    points("a near tie is none", (ABOVE_1, 1, ABOVE_1, 1, 0), (1, ABOVE_1, ABOVE_1, 0, 1)),
    points("exact", (2**53, 2**53 + 1, 2**53 + 1), (LOWEST, HIGHEST, HIGHEST)).on("int64"),
    points("ends", (LOWEST, LOWEST + 1, LOWEST + 1), (HIGHEST, HIGHEST - 1, HIGHEST)).on("int64"),
    Case("nan wins and stops the gradient", X=[nan, 1, nan, nan], Y=[1, nan, nan, inf])
    .gradients(X=[0] * 4, Y=[0] * 4)
    .on(FLOATS),
    Case("a nan in the longer operand", X=1, Y=[nan, 2]).gradients(X=0, Y=[0, 1]),
    Case("ties add up under a broadcast", X=[[1, 2, 3], [2, 2, 5]], Y=[2, 5], axis=0)
    .gives([[2, 2, 3], [5, 5, 5]])
    .gradients(weights=[[1, 2, 4], [8, 16, 32]], X=[[0, 1, 4], [0, 0, 16]], Y=[2, 40]),
    Case("an infinite gradient does not reach the loser", X=[1, 4], Y=[2, 3])
    .gives([2, 4])
    .gradients(weights=[inf, nan], X=[0, nan], Y=[inf, 0]),
    # Calls go to real Paddle too. A gradient weighs the result's elements 1, 2, 3 and so on.
    *map(exactly, shared.BROADCASTS),
    Call(f"grad({MAXIMUM})", x=[1], y=[1]).gives([0.5], [0.5]).differs(TIES),
    Call(MAXIMUM, x=[nan, 1], y=[1, nan]).differs(NANS).and_gradient([0, 0], [0, 0]),
    Call(MAXIMUM, x=[inf, -inf], y=[1, 1]).gives([inf, 1]).and_gradient([1, 0], [0, 2]),
    Call(MAXIMUM, x=[2, -inf, 3, inf, nan, 1], y=[1, 1, 3, inf, 1, nan])
    .gives([2, 1, 3, inf, nan, nan])
    .and_gradient([1, 0, 1.5, 2, 0, 0], [0, 2, 1.5, 2, 0, 0], differs=[TIES, HALF])
    .on(FLOATS)
    .differs(NANS, HALF),
    Call("grad(paddle.maximum(x, x))", x=(3,)).gives([1, 2, 3]),
    Call(MAXIMUM, x=(2, 3), y=(2, 2)).raises(ValueError, "not (be )?broadcast").open_sizes(),
    Call("paddle.maximum(1, 2)").raises(TypeError, "must be a tensor"),
    Call("paddle.maximum(data([2]), [1])").raises(TypeError, "must be a tensor"),
    Call("paddle.maximum(data([2]), data([2]))").on("bool").raises(TypeError, "is bool, but must"),
    reference=shared.aligned(np.maximum),
)


class TestMaximumInPaddlesForm(OpTest):
    op_type = "elementwise_max"
    python_api = paddle.maximum

    def test_bfloat16_given_as_uint16(self):
        x, y = sample((13, 17)), sample((13, 17))
        self.inputs = {"X": convert_float_to_uint16(x), "Y": convert_float_to_uint16(y)}
        self.outputs = {"Out": convert_float_to_uint16(np.maximum(x, y))}
        self.check_output()
        self.check_grad(["X", "Y"], "Out")
