import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.math.elementwise_cases import DifferentiableCases, inf, nan
from legacy_tests.samples import FLOATS, INDICES, INEXACT, sample
from minigraph.testing import OpTest


class TestElementwisePow(DifferentiableCases, OpTest):
    op_type = "elementwise_pow"
    python_api = paddle.pow
    reference = np.power

    def operands(self, x_shape, y_shape, dtype="float64"):
        x, y = sample(x_shape, dtype), sample(y_shape, dtype)
        return np.asarray(abs(x)) if dtype in FLOATS else x, y

    @parameterized.expand(INEXACT)
    def test_dtype(self, dtype):
        self.check_dtype(dtype)

    @parameterized.expand(INDICES)
    def test_integers(self, dtype):
        self.check_table(dtype, [(2, 10, 1024), (-3, 3, -27), (-3, 2, 9), (0, 0, 1), (0, 3, 0)])

    @parameterized.expand(INDICES)
    def test_negative_power_of_an_integer_truncates(self, dtype):
        self.check_table(dtype, [(2, -1, 0), (-2, -2, 0), (1, -5, 1), (-1, -3, -1), (-1, -4, 1)])

    def test_int64_is_exact_beyond_a_double(self):
        self.check_table("int64", [(3, 39, 3**39)])

    def test_zero_base_or_exponent_has_finite_gradients(self):
        self.check_table(
            "float64",
            [(0, 0, 1, 0, 0), (0, 1, 0, 1, 0), (0, 2, 0, 0, 0), (2, 0, 1, 0, np.log(2))],
        )

    def test_pole_and_negative_base(self):
        self.check_table(
            "float64",
            [
                (0, -1, inf, -inf, -inf),
                (0, 0.5, 0, inf, 0),
                (-2, 3, -8, 12, nan),
                (-2, 0.5, nan, nan, nan),
            ],
        )

    def test_nan_is_no_infinity(self):
        self.check_table("float64", [(0.5, nan, nan, nan, nan), (nan, -1, nan, nan, nan)])
