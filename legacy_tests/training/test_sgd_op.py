import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise, sample
from minigraph.testing import OpTest


class TestSgd(OpTest):
    op_type = "sgd"
    python_api = paddle._C_ops.sgd_

    def check(self, param, grad, rate):
        self.inputs = {"Param": param, "Grad": grad, "LearningRate": rate}
        self.outputs = {"ParamOut": precise(param) - precise(rate).item() * precise(grad)}
        self.check_output()

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(sample((3, 4), dtype), sample((3, 4), dtype), np.array([0.3], dtype))

    @cases(
        float32_for_float64=("float64", "float32"),
        float64_for_float32=("float32", "float64"),
        float32_for_bfloat16=("bfloat16", "float32"),
    )
    def test_learning_rate_of_another_dtype(self, dtype, rate_dtype):
        self.check(sample(5, dtype), sample(5, dtype), np.array(0.3, rate_dtype))

    def test_float16_does_not_overflow_between_its_steps(self):
        self.check(np.array([6e4], "float16"), np.array([4e4], "float16"), np.array([2.0], "f4"))

    @cases(zero_d=((),), zero_size=((2, 0),))
    def test_shape(self, shape):
        self.check(sample(shape), sample(shape), np.array([0.3]))
