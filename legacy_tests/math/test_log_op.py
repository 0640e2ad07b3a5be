import numpy as np

import minigraph as paddle
from legacy_tests.samples import inf, nan, sample
from minigraph.testing import Call, Case, op_cases

TestLog = op_cases(
    "log",
    paddle.log,
    Case(X=(3, 4)).onnx(),
    Case(X=()),
    Case(X=(2, 0)),
    Case("the ends of its domain", X=[0, -2, inf, nan])
    .gives([-inf, nan, inf, nan])
    .gradients(X=[inf, -0.5, 0, nan]),
    Call("x.log()", x=[0.5, 1, 8]).and_gradient(),
    Call("paddle.log(x)", x=[1, 4]).on("int32"),
    Call("paddle.log(x)", x=[1j]).on("complex64").differs("Ops take more dtypes"),
    reference=np.log,
    sampler=lambda shape, dtype: sample(shape, dtype) + np.array(2.25, dtype),
)
