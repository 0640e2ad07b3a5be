import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.math.elementwise_cases import DifferentiableCases, inf, nan
from legacy_tests.samples import FLOATS, INDICES
from minigraph.testing import OpTest


class TestElementwiseMin(DifferentiableCases, OpTest):
    op_type = "elementwise_min"
    python_api = paddle.minimum
    reference = np.minimum

    @parameterized.expand(INDICES + FLOATS)
    def test_dtype(self, dtype):
        self.check_dtype(dtype)

    def test_int64_is_exact_beyond_a_double(self):
        self.check_table("int64", [(2**53 + 2, 2**53 + 1, 2**53 + 1)])

    @parameterized.expand(FLOATS)
    def test_ties_inf_and_nan(self, dtype):
        self.check_table(
            dtype,
            [
                (2, 2, 2, 0.5, 0.5),
                (-inf, -inf, -inf, 0.5, 0.5),
                (-inf, 1, -inf, 1, 0),
                (inf, 1, 1, 0, 1),
                (nan, 1, nan, 0, 0),
                (1, nan, nan, 0, 0),
            ],
        )
