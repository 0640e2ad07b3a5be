import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.math.elementwise_cases import DifferentiableCases, inf, nan
from legacy_tests.samples import COMPLEXES, FLOATS, INDICES
from minigraph.testing import OpTest


class TestElementwiseMod(DifferentiableCases, OpTest):
    op_type = "elementwise_mod"
    python_api = paddle.remainder
    reference = np.remainder
    differentiable = FLOATS

    @parameterized.expand(INDICES + FLOATS)
    def test_dtype(self, dtype):
        self.check_dtype(dtype)

    @parameterized.expand(COMPLEXES)
    def test_complex_takes_away_the_nearest_multiple(self, dtype):
        self.check_table(dtype, [(7 + 3j, 2 + 1j, 1), (5 + 7j, 4, 1 - 1j), (4 + 2j, 2 + 1j, 0)])

    def test_integers_take_the_sign_of_y(self):
        self.check_table("int32", [(7, 3, 1), (-7, 3, 2), (7, -3, -2), (-7, -3, -1), (-6, 3, 0)])

    def test_int64_is_exact_beyond_a_double(self):
        self.check_table("int64", [(2**62 + 3, 4, 3), (-1, 2**62, 2**62 - 1)])

    def test_gradients_at_and_beside_a_jump(self):
        self.check_table(
            "float64",
            [(6, 3, 0, 1, -2), (6, -3, 0, 1, 2), (-7, 3, 2, 1, 3), (1.0, 0.1, 1.0 % 0.1, 1, -9)],
        )

    def test_gradients_at_zero_and_nan(self):
        self.check_table("float64", [(0, 3, 0, 1, 0), (1, nan, nan, 1, nan)])

    def test_inf_and_nan(self):
        self.check_table(
            "float32", [(1, 0, nan), (inf, 2, nan), (1, inf, 1), (-1, inf, inf), (nan, 1, nan)]
        )
