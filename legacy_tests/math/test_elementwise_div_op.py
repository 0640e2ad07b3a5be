import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.math.elementwise_cases import DifferentiableCases, inf, nan
from legacy_tests.samples import INEXACT, INTEGERS
from minigraph.testing import OpTest


class TestElementwiseDiv(DifferentiableCases, OpTest):
    op_type = "elementwise_div"
    python_api = paddle.divide
    reference = np.divide

    @parameterized.expand(INEXACT)
    def test_dtype(self, dtype):
        self.check_dtype(dtype)

    @parameterized.expand(INTEGERS)
    def test_integers_truncate(self, dtype):
        self.python_api = paddle._C_ops.divide  # the public function would give floats
        rows = [(7, 2, 3), (6, 2, 3), (1, 2, 0), (0, 5, 0)]
        negative = [(-7, 2, -3), (7, -2, -3), (-7, -2, 3), (-6, 2, -3), (-1, 2, 0)]
        self.check_table(dtype, rows if dtype == "uint8" else rows + negative)

    def test_int64_is_exact_beyond_a_double(self):
        self.python_api = paddle._C_ops.divide
        self.check_table("int64", [(2**62 + 3, 2, 2**61 + 1), (-(2**62) - 3, 2, -(2**61) - 1)])

    def test_bool(self):
        self.python_api = paddle._C_ops.divide
        self.check_table("bool", [(True, True, True), (False, True, False)])

    def test_gradients_by_hand(self):
        self.check_table("float64", [(6, 2, 3, 0.5, -1.5), (-1, 4, -0.25, 0.25, 0.0625)])

    def test_gradient_does_not_square_the_divisor(self):
        self.check_table("float32", [(2.0**100, 2.0**80, 2.0**20, 2.0**-80, -(2.0**-60))])

    def test_float16_gradient_passes_through_a_quotient_that_would_overflow(self):
        x, y, weight = (np.array([value], "float16") for value in (2.0**10, 2.0**-4, 2.0**-6))
        self.inputs, self.outputs = {"X": x, "Y": y}, {"Out": x / y}
        expected = np.array([-(2.0**12)], "float16")
        self.check_grad(
            ["Y"], "Out", user_defined_grads=[expected], user_defined_grad_outputs=[weight]
        )

    def test_inf_and_nan(self):
        self.check_table(
            "float32",
            [
                (1, 0.0, inf, inf, -inf),
                (1, -0.0, -inf, -inf, -inf),
                (0, 0, nan, inf, nan),
                (1, inf, 0, 0, 0),
                (inf, 2, inf, 0.5, -inf),
                (inf, inf, nan, 0, nan),
                (nan, 2, nan, 0.5, nan),
                (2, nan, nan, nan, nan),
            ],
        )
