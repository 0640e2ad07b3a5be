"""The mean of everything. `paddle.mean` builds `reduce_mean`, which is in test_reduce_ops.py."""

import numpy as np

import minigraph as paddle
from legacy_tests.samples import HALVES, nan
from minigraph.testing import Case, op_cases

TestMean = op_cases(
    "mean",
    paddle._C_ops.mean_all,
    Case(X=(10, 11)).onnx(),
    Case("0-D", X=()),
    Case("1-D", X=(7,)),
    Case("6-D", X=(2, 3, 1, 2, 2, 3)),
    Case("the public function without an axis", X=(3, 4)).via(paddle.mean),
    Case("the mean of nothing", X=(2, 0)).gives(nan).gradients(X=np.empty((2, 0))),
    Case("a total and a count beyond float16", X=[3] * 2**16)
    .gives(3)
    .gradients(X=[2**-6] * 2**16, weights=2**10)
    .on(HALVES),
    reference=lambda X: X.sum() / X.size,
)
