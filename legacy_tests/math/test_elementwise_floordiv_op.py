import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.math.elementwise_cases import ShapeCases, inf, nan
from legacy_tests.samples import FLOATS, INTEGERS
from minigraph.testing import OpTest


class TestElementwiseFloorDiv(ShapeCases, OpTest):
    op_type = "elementwise_floordiv"
    python_api = paddle.floor_divide
    reference = np.floor_divide
    differentiable = ()

    @parameterized.expand(INTEGERS + FLOATS)
    def test_dtype(self, dtype):
        self.check_dtype(dtype)

    @parameterized.expand(["int32", "float32"])
    def test_rounds_down(self, dtype):
        self.check_table(dtype, [(7, 2, 3), (-7, 2, -4), (7, -2, -4), (-7, -2, 3), (-6, 2, -3)])

    def test_equal_operands_give_one(self):
        self.check_table("float64", [(0.1, 0.1, 1)])

    def test_axis_with_integers(self):
        x, y = np.arange(100, 109).reshape(3, 3), np.array([2, 3, 5])
        self.check(x, y, x // y[:, None], axis=0)

    def test_axis_keeps_a_double(self):
        y = np.array([0.1, 0.3])
        self.check(np.stack([y, y], 1), y, np.ones((2, 2)), axis=0)

    def test_int64_is_exact_beyond_a_double(self):
        self.check_table("int64", [(2**62 + 3, 2, 2**61 + 1), (-(2**62) - 3, 2, -(2**61) - 2)])

    def test_quotient_that_rounds_up_to_a_whole_number(self):
        self.check_table("float64", [(1.0, 0.1, 9), (-1.0, 0.1, -10)])

    def test_inf_and_nan(self):
        self.check_table(
            "float32",
            [(1, 0, inf), (-1, 0, -inf), (0, 0, nan), (1, inf, 0), (-1, inf, -1), (nan, 1, nan)],
        )

    def test_nan_divisor(self):
        self.check_table("float64", [(1, nan, nan)])
