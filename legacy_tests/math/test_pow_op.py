import numpy as np

import minigraph as paddle
from legacy_tests.samples import COMPLEXES, HALVES, INDICES, INEXACT, cases, each, precise, sample
from minigraph.testing import OpTest


def base(shape, dtype="float64"):
    x = sample(shape, dtype)
    return x if dtype in COMPLEXES else np.abs(x)


class TestPow(OpTest):
    op_type = "pow"
    python_api = paddle.pow

    def prepare(self, x, factor, expected):
        self.inputs, self.attrs, self.outputs = {"X": x}, {"factor": factor}, {"Out": expected}

    def check(self, x, factor):
        self.prepare(x, factor, precise(x) ** factor)
        self.check_output()
        self.check_grad(["X"], "Out")

    @each(INEXACT)
    def test_dtype(self, dtype):
        self.check(base((3, 4), dtype), 2.3)

    @cases(odd=(3.0,), negative=(-2.0,), one=(1.0,), zero=(0.0,))
    def test_negative_bases_with_a_whole_factor(self, factor):
        self.check(sample((3, 4)), factor)

    @cases(zero_d=((),), zero_size=((0, 3),))
    def test_shape(self, shape):
        self.check(base(shape), -0.7)

    @each(INDICES)
    def test_integers(self, dtype):
        x = sample((3, 4), dtype)
        self.prepare(x, 3, x * x * x)
        self.check_output()

    @cases(odd=(-3, [0, -1, 1, 0]), even=(-2, [0, 1, 1, 0]))
    def test_negative_power_of_an_integer_truncates(self, factor, expected):
        self.prepare(np.array([-2, -1, 1, 2]), factor, np.array(expected))
        self.check_output()

    def test_int64_is_exact_beyond_a_double(self):
        self.prepare(np.array([3]), 39, np.array([3**39]))
        self.check_output()

    def test_odd_factor_beyond_a_double(self):
        self.prepare(np.array([-1, 3]), 2**53 + 1, np.array([-1, pow(3, 2**53 + 1, 2**64)]))
        self.check_output()

    def test_nan_is_no_infinity(self):
        nans = np.full(1, np.nan)
        self.prepare(nans, -1.0, nans)
        self.check_output(equal_nan=True)
        self.check_grad(["X"], "Out", user_defined_grads=[nans])

    @cases(
        zeroth_power=(0.0, [1.0, 1.0], [0.0, 0.0]),
        first_power=(1.0, [0.0, -4.0], [1.0, 1.0]),
        square=(2.0, [0.0, 16.0], [0.0, -8.0]),
        root=(0.5, [0.0, np.nan], [np.inf, np.nan]),
    )
    def test_at_and_below_zero(self, factor, expected, gradient):
        self.prepare(np.array([0.0, -4.0]), factor, np.array(expected))
        self.check_output(equal_nan=True)
        self.check_grad(
            ["X"],
            "Out",
            user_defined_grads=[np.array(gradient)],
            user_defined_grad_outputs=[np.ones(2)],
        )


class TestPowDefaultsAndComplexFactor(OpTest):
    op_type = "pow"
    python_api = paddle._C_ops.pow

    @cases(default=({}, 1), complex=({"factor": 1.3 - 0.7j}, 1.3 - 0.7j))
    def test_factor(self, attrs, factor):
        x = sample((3, 4), "complex128")
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": x**factor}
        self.check_output()
        self.check_grad(["X"], "Out")


def pow_by_tensor(x, factor):
    """The legacy op neither broadcasts its factor nor rounds it to 16 bits."""
    wide = "float32" if x.dtype.name in HALVES else x.dtype
    return paddle.pow(x.astype(wide), factor.astype(wide).reshape([])).astype(x.dtype)


class TestPowWithFactorTensor(OpTest):
    op_type = "pow"
    python_api = pow_by_tensor

    def check(self, x, factor):
        self.inputs, self.attrs = {"X": x, "FactorTensor": factor}, {"factor": 5.0}
        self.outputs = {"Out": precise(x) ** factor.item()}
        self.check_output()
        if x.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @each(INEXACT)
    def test_dtype(self, dtype):
        self.check(base((3, 4), dtype), np.array([2.3], "float32"))

    @cases(zero_d=((),), zero_size=((0, 3),))
    def test_shape(self, shape):
        self.check(base(shape), np.array([2.3]))

    def test_integers(self):
        self.check(sample((3, 4), "int64"), np.array(3, "int32"))
