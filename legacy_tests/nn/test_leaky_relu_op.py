import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise, sample
from minigraph.testing import OpTest


class TestLeakyRelu(OpTest):
    op_type = "leaky_relu"
    python_api = paddle.nn.functional.leaky_relu

    def check(self, x, **attrs):
        exact, slope = precise(x), attrs.get("alpha", 0.02)
        self.inputs, self.attrs = {"X": x}, attrs
        self.outputs = {"Out": exact.clip(min=0) + slope * exact.clip(max=0)}
        self.check_output()
        self.check_grad(["X"], "Out")

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(sample((3, 4), dtype), alpha=0.3)

    @cases(
        default=({},), zero=({"alpha": 0.0},), negative=({"alpha": -0.7},), steep=({"alpha": 2.3},)
    )
    def test_slope(self, attrs):
        self.check(sample((3, 4)), **attrs)

    @cases(zero_d=(np.array(-1.5),), zero_size=(np.ones((2, 0)),))
    def test_shape(self, x):
        self.check(x, alpha=0.3)

    @each(FLOATS)
    def test_kink_nan_and_infinities(self, dtype):
        x = np.array([0.0, -0.0, np.nan, np.inf, -np.inf], dtype)
        self.inputs, self.attrs, self.outputs = {"X": x}, {"alpha": 0.25}, {"Out": x}
        self.check_output(equal_nan=True)
        self.check_grad(
            ["X"],
            "Out",
            user_defined_grads=[np.array([3.0, 3.0, 0.0, 3.0, 0.75])],
            user_defined_grad_outputs=[np.full(5, 3.0)],
        )
