import numpy as np

from legacy_tests.samples import inf, nan
from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases

CUBE = np.array([[[1, 7], [19, -23], [-17, -17]], [[-9, -5], [15, 19], [13, -15]]]) / 32
EXTREMES = [[1000, 1000], [-1000, -1000], [-inf, 3], [nan, 3], [-inf, -inf]]
EVEN, METHOD = [0.5, 0.5], "a `softmax` method"
ULPS = 64  # Paddle's exp is a few from NumPy's, and the gradient subtracts its results


def exactly(label, x, out, **attrs):
    return Case(label, X=x, **attrs).gives(out).within("no slack at 0", atol=0).gradients_of()


TestSoftmax = op_cases(
    "softmax",
    F.softmax,
    Case(X=(2, 3, 4), axis=1).onnx(),
    Case("the last axis by default", X=(2, 3, 3)).onnx(),
    Case(X=(3, 3), axis=-2),
    Case("0-D", X=(), axis=0).onnx(False),
    Case("no classes", X=(2, 0)),
    exactly("each row has its own scale", EXTREMES, [EVEN, EVEN, [0, 1], [nan] * 2, [nan] * 2]),
    exactly("sums in float32", [[0, 0]] * 4096, [[2**-12] * 2] * 4096, axis=0).on("float16"),
    *(Call(f"F.softmax(x{axis})", x=CUBE).and_gradient().within(ULPS) for axis in ("", ", 1")),
    Call("F.softmax(x)", x=3).and_gradient(),
    Call("F.softmax(x, 0, 'float32')", x=CUBE).within(ULPS),
    Call("int64([3, 3]).softmax(0, dtype)").gives(EVEN).on("float64").open_sizes().differs(METHOD),
    Call("F.softmax(x)", x=[1000, 1001]).within(ULPS),
    Call("F.softmax(x)", x=[0, -inf]).gives([1, 0]).differs("within 64 of the largest"),
    Call("paddle.scale(x, act='softmax')", x=[[0.125, 0.875], [-2.875, 1.5]]).within(ULPS),
    Call("data([2, 3]).softmax(2)").raises(ValueError, "axis 2 is out of range"),
    reference=lambda X, axis=-1: np.exp(X) / np.exp(X).sum(axis, keepdims=True),
)
