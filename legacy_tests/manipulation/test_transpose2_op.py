import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

TestTranspose2 = op_cases(
    "transpose2",
    paddle.transpose,
    Case(X=(2, 3, 4), axis=[1, 2, 0], data_format="AnyLayout").means(formula="ijk->jki").onnx(),
    Case(X=(2, 2, 2), axis=[-1, 0, -2]).means(formula="ijk->kij").onnx(),
    Case("0-D", X=(), axis=[]).means(formula="->"),
    Case("zero size", X=(0, 3), axis=[1, 0]).means(formula="ij->ji"),
    Call("paddle.transpose(x, [1, 2, 0])", x=(2, 3, 2)).and_gradient(),
    Call("paddle.transpose(x, [-1, 0])", x=(2, 3)).and_gradient(),
    Call("paddle.transpose(x, [])", x=()).and_gradient(),
    Call("data([-1, 8, -1, 6]).transpose([3, 2, 1, 0])").infers([6, -1, 8, -1]),
    Call("data([3, 4]).transpose([0, -2])").raises(ValueError, "each axis"),
    reference=lambda X, formula: (np.einsum(formula, X), np.empty((0, *X.shape), X.dtype)),
)
