import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.math.elementwise_cases import DifferentiableCases, inf, nan
from legacy_tests.samples import FLOATS, INDICES, sample
from minigraph.testing import OpTest, convert_float_to_uint16


class TestElementwiseMax(DifferentiableCases, OpTest):
    op_type = "elementwise_max"
    python_api = paddle.maximum
    reference = np.maximum

    @parameterized.expand(INDICES + FLOATS)
    def test_dtype(self, dtype):
        self.check_dtype(dtype)

    def test_bfloat16_given_as_uint16(self):
        x, y = sample((13, 17)), sample((13, 17))
        self.inputs = {"X": convert_float_to_uint16(x), "Y": convert_float_to_uint16(y)}
        self.outputs = {"Out": convert_float_to_uint16(np.maximum(x, y))}
        self.check_output()
        self.check_grad(["X", "Y"], "Out")

    def test_int64_is_exact_beyond_a_double(self):
        self.check_table("int64", [(2**53, 2**53 + 1, 2**53 + 1), (-(2**63), 2**63 - 1, 2**63 - 1)])

    @parameterized.expand(FLOATS)
    def test_tie_shares_the_gradient(self, dtype):
        self.check_table(
            dtype,
            [
                (2, 2, 2, 0.5, 0.5),
                (0.0, -0.0, 0, 0.5, 0.5),
                (inf, inf, inf, 0.5, 0.5),
                (inf, 1, inf, 1, 0),
                (-inf, 1, 1, 0, 1),
            ],
        )

    def test_near_tie_is_not_a_tie(self):
        above = np.nextafter(1.0, 2.0)
        self.check_table("float64", [(above, 1, above, 1, 0), (1, above, above, 0, 1)])

    def test_ties_add_up_under_a_broadcast(self):
        x, y = np.array([[1.0, 2.0, 3.0], [2.0, 2.0, 5.0]]), np.array([2.0, 5.0])
        self.inputs, self.attrs = {"X": x, "Y": y}, {"axis": 0}
        self.outputs = {"Out": np.array([[2.0, 2.0, 3.0], [5.0, 5.0, 5.0]])}
        self.check_output()
        self.check_grad(
            ["X", "Y"],
            "Out",
            user_defined_grads=[np.array([[0, 1, 4], [0, 0, 16]]), np.array([2, 40])],
            user_defined_grad_outputs=[np.array([[1, 2, 4], [8, 16, 32]])],
        )

    @parameterized.expand(FLOATS)
    def test_nan_wins_and_stops_the_gradient(self, dtype):
        pairs = [(nan, 1), (1, nan), (nan, nan), (nan, inf)]
        self.check_table(dtype, [(x, y, nan, 0, 0) for x, y in pairs])

    def test_infinite_gradient_does_not_reach_the_loser(self):
        self.inputs = {"X": np.array([1.0, 4.0]), "Y": np.array([2.0, 3.0])}
        self.outputs = {"Out": np.array([2.0, 4.0])}
        self.check_grad(
            ["X", "Y"],
            "Out",
            user_defined_grads=[np.array([0, nan]), np.array([inf, 0])],
            user_defined_grad_outputs=[np.array([inf, nan])],
        )
