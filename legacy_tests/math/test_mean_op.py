import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.samples import HALVES, INEXACT, array_of, precise, sample
from minigraph.testing import OpTest


class TestMean(OpTest):
    op_type = "mean"
    python_api = paddle._C_ops.mean_all

    def check(self, x):
        self.inputs, self.outputs = {"X": x}, {"Out": np.array(precise(x).mean(), x.dtype)}
        self.check_output()
        self.check_grad(["X"], "Out")

    @parameterized.expand(INEXACT)
    def test_dtype(self, dtype):
        self.check(sample((10, 11), dtype))

    @parameterized.expand([("0d", ()), ("1d", (7,)), ("6d", (2, 3, 1, 2, 2, 3))])
    def test_shape(self, _, shape):
        self.check(sample(shape))

    def test_public_function_without_an_axis(self):
        self.python_api = paddle.mean
        self.check(sample((3, 4)))

    def test_mean_of_nothing_is_nan(self):
        self.inputs, self.outputs = {"X": sample((2, 0))}, {"Out": np.array(np.nan)}
        self.check_output(equal_nan=True)
        self.check_grad(["X"], "Out", user_defined_grads=[np.empty((2, 0))])

    @parameterized.expand(HALVES)
    def test_total_and_count_may_exceed_float16(self, dtype):
        x = array_of(np.full(2**16, 3.0), dtype)
        self.inputs, self.outputs = {"X": x}, {"Out": array_of(3.0, dtype)}
        self.check_output()
        self.check_grad(
            ["X"],
            "Out",
            user_defined_grads=[np.full(x.shape, 2.0**-6)],
            user_defined_grad_outputs=[np.array(2.0**10)],
        )
