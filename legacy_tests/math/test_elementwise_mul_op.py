import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.math.elementwise_cases import DifferentiableCases, inf, nan
from legacy_tests.samples import ALL_DTYPES
from minigraph.testing import OpTest


class TestElementwiseMul(DifferentiableCases, OpTest):
    op_type = "elementwise_mul"
    python_api = paddle.multiply
    reference = np.multiply

    @parameterized.expand(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check_dtype(dtype)

    def test_int64_is_exact_beyond_a_double(self):
        self.check_table("int64", [(2**31 + 1, 2**31 - 1, 2**62 - 1)])

    def test_complex_gradient_is_the_conjugate(self):
        self.check_table("complex128", [(1 + 2j, 3 - 4j, 11 + 2j, 3 + 4j, 1 - 2j)])

    def test_inf_and_nan(self):
        self.check_table(
            "float32", [(inf, -2, -inf, -2, inf), (inf, 0, nan, 0, inf), (3, nan, nan, nan, 3)]
        )
