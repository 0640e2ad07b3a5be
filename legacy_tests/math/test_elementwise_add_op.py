import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.math.elementwise_cases import DifferentiableCases, inf, nan
from legacy_tests.samples import ALL_DTYPES, HALVES, array_of
from minigraph.testing import OpTest


class TestElementwiseAdd(DifferentiableCases, OpTest):
    op_type = "elementwise_add"
    python_api = paddle.add
    reference = np.add

    @parameterized.expand(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check_dtype(dtype)

    def test_int64_is_exact_beyond_a_double(self):
        self.check_table("int64", [(2**53, 1, 2**53 + 1), (2**63 - 2, 1, 2**63 - 1)])

    def test_integers_wrap(self):
        self.check_table("int8", [(127, 1, -128), (-128, -1, 127)])

    def test_inf_and_nan(self):
        self.check_table(
            "float32", [(inf, 1, inf, 1, 1), (inf, -inf, nan, 1, 1), (1, nan, nan, 1, 1)]
        )

    @parameterized.expand(HALVES)
    def test_broadcast_gradient_accumulates_in_float32(self, dtype):
        # A running total in either half would stall at 2048 or before.
        x, y = array_of(np.ones((4096, 2)), dtype), array_of([1, 2], dtype)
        self.inputs, self.outputs = {"X": x, "Y": y}, {"Out": self.expected(x, y)}
        self.check_grad(
            ["Y"], "Out", user_defined_grads=[np.full(2, 4096.0)], user_defined_grad_outputs=[x]
        )
