import operator

import numpy as np
from parameterized import parameterized, parameterized_class

import minigraph as paddle
from legacy_tests.math.elementwise_cases import ElementwiseCase, inf, nan
from legacy_tests.samples import ALL_DTYPES, COMPLEXES, array_of
from minigraph.testing import OpTest


@parameterized_class(
    ("op_type", "python_api", "reference"),
    [
        ("equal", paddle.equal, operator.eq),
        ("not_equal", paddle.not_equal, operator.ne),
        ("less_than", paddle.less_than, operator.lt),
        ("less_equal", paddle.less_equal, operator.le),
        ("greater_than", paddle.greater_than, operator.gt),
        ("greater_equal", paddle.greater_equal, operator.ge),
    ],
)
class TestCompare(ElementwiseCase, OpTest):
    differentiable = ()
    result_dtype = "bool"

    def operands(self, x_shape, y_shape, dtype="float64"):
        """From so few values that less, equal and greater all occur."""
        return [array_of(np.random.randint(-1, 2, shape), dtype) for shape in (x_shape, y_shape)]

    def check_every_pair(self, values):
        self.check(values[:, None], values)

    @parameterized.expand(ALL_DTYPES)
    def test_dtype(self, dtype):
        # Complex numbers are ordered by their real parts, and then by their imaginary ones.
        values = [-1 + 5j, 2 - 1j, 2 + 1j] if dtype in COMPLEXES else [-1, 0, 2]
        self.check_every_pair(array_of(values, dtype))

    @parameterized.expand(
        [
            ("inf_nan_and_signed_zeros", [-inf, -0.0, 0.0, inf, nan]),
            ("adjacent_doubles", [1.0, np.nextafter(1.0, 2.0)]),
            ("int64_beyond_a_double", [2**53, 2**53 + 1]),
        ]
    )
    def test_values(self, _, values):
        self.check_every_pair(np.array(values))

    @parameterized.expand([("both_0d", (), ()), ("zero_size", (2, 0, 3), (1, 3))])
    def test_shape(self, _, x_shape, y_shape):
        self.check(*self.operands(x_shape, y_shape))

    @parameterized.expand([("y_shorter", False), ("x_shorter", True)])
    def test_axis(self, _, swapped):
        cube, row = self.operands((3, 3, 3), ())[0], np.array([-1.0, 0.0, 1.0])
        order = -1 if swapped else 1
        self.check(*(cube, row)[::order], self.expected(*(cube, row[:, None])[::order]), axis=1)

    @parameterized.expand([("doubles", [0.1, 0.7]), ("zero_size", [])])
    def test_axis_leaves_y_as_it_is(self, _, values):
        """As float32s, 0.1 is a little more and 0.7 a little less."""
        y = np.array(values)
        x = np.stack([y, y], 1)
        self.check(x, y, self.expected(x, y[:, None]), axis=0)
