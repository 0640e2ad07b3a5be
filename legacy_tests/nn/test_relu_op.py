import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise, sample
from minigraph.testing import OpTest


class TestRelu(OpTest):
    op_type = "relu"
    python_api = paddle.nn.functional.relu

    def check(self, x, expected, **gradients):
        self.inputs, self.outputs = {"X": x}, {"Out": expected}
        self.check_output()
        self.check_grad(["X"], "Out", **gradients)

    @each(FLOATS)
    def test_dtype(self, dtype):
        x = sample((3, 4), dtype)
        self.check(x, precise(x).clip(min=0))

    @cases(zero_d=(np.array(1.5),), negative_zero_d=(np.array(-1.5),), zero_size=(np.ones((2, 0)),))
    def test_shape(self, x):
        self.check(x, x.clip(min=0))

    @each(FLOATS)
    def test_kink_nan_and_infinities(self, dtype):
        self.check(
            np.array([0.0, -0.0, np.nan, np.inf, -np.inf], dtype),
            np.array([0, 0, 0, np.inf, 0]),
            user_defined_grads=[np.array([0.0, 0.0, 0.0, 3.0, 0.0])],
            user_defined_grad_outputs=[np.full(5, 3.0)],
        )

    def test_negative_side_blocks_an_infinite_gradient(self):
        self.check(
            np.array([-1.0, -1.0, 1.0]),
            np.array([0.0, 0.0, 1.0]),
            user_defined_grads=[np.array([0.0, 0.0, np.inf])],
            user_defined_grad_outputs=[np.array([np.inf, np.nan, np.inf])],
        )
