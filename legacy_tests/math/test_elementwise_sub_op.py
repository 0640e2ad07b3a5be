import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.math.elementwise_cases import DifferentiableCases, inf, nan
from legacy_tests.samples import INEXACT, INTEGERS
from minigraph.testing import OpTest


class TestElementwiseSub(DifferentiableCases, OpTest):
    op_type = "elementwise_sub"
    python_api = paddle.subtract
    reference = np.subtract

    @parameterized.expand(INTEGERS + INEXACT)
    def test_dtype(self, dtype):
        self.check_dtype(dtype)

    def test_int64_is_exact_beyond_a_double(self):
        self.check_table("int64", [(2**53 + 1, 2**53, 1), (2**63 - 1, 1, 2**63 - 2)])

    def test_inf_and_nan(self):
        self.check_table(
            "float32", [(1, inf, -inf, 1, -1), (inf, inf, nan, 1, -1), (nan, 1, nan, 1, -1)]
        )
