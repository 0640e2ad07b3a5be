import numpy as np

from legacy_tests.nn.window_samples import fixed
from legacy_tests.samples import inf, nan
from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases

HALF = -np.log(2)

TestLogSoftmax = op_cases(
    "log_softmax",
    F.log_softmax,
    Case(X=(2, 3, 4), axis=1).onnx(),
    Case("the last axis by default", X=(2, 3, 3)),
    Case(X=(3, 3), axis=-2),
    Case("0-D", X=(), axis=0).onnx(False),
    Case("no classes", X=(2, 0)),
    Case("each row has its own scale", X=[[1000, 1000], [-1000, -1000], [0, -800], [nan, 3]])
    .gives([[HALF, HALF], [HALF, HALF], [0, -800], [nan, nan]])
    .gradients_of(),
    Case("sums in float32", X=[[0, 0]] * 4096, axis=0).on("float16").gradients_of(),
    Case("nan", X=[nan, 3]).gradients(X=[nan, nan]),
    Case("a mask", X=[-inf, 3]).gives([-inf, 0]).gradients(X=[1, -1]),
    Call("F.log_softmax(x)", x=fixed(2, 3)).and_gradient().within(64),
    Call("F.log_softmax(x, 0, 'float64')", x=fixed(2, 3)).within(64),
    Call("F.log_softmax(data([2, 3]), 2)").raises(ValueError, "axis 2 is out of range"),
    reference=lambda X, axis=-1: np.log(np.exp(X) / np.exp(X).sum(axis, keepdims=True)),
)
