"""Activations and elementary functions, against Python's own, one element at a time."""

import cmath
import math

import numpy as np
from parameterized import parameterized, parameterized_class

import minigraph as paddle
from legacy_tests.samples import HALVES, array_of, cases, each, precise, sample
from minigraph.testing import OpTest

F = paddle.nn.functional
inf, nan = np.inf, np.nan
# On both sides of every kink, and exact in every dtype.
SPREAD = np.array([[-6.5, -3.5, -2.75, -1.25], [-0.375, 0.125, 0.875, 2.25], [3.25, 4.5, 5.5, 7]])


def logistic(x):
    return 1 / (1 + math.e**-x)


def exact_gelu(x):
    return x * math.erfc(-x / math.sqrt(2)) / 2


def tanh_gelu(x):
    return x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2


class PointwiseCase:
    def check(self, x, reference, **attrs):
        out = np.array([reference(v) for v in precise(x).ravel().tolist()]).reshape(x.shape)
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": out}
        self.check_output()
        self.check_grad(["X"], "Out")

    def check_points(self, *points, **attrs):
        """Each point is an argument, its result and its slope."""
        x, out, slopes = np.array(points, "float64").T
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": out}
        self.check_output(equal_nan=True)
        self.check_grad(
            ["X"],
            "Out",
            user_defined_grads=[3 * slopes],
            user_defined_grad_outputs=[np.full(len(x), 3.0)],
        )


@parameterized_class(
    ("op_type", "python_api", "reference", "points"),
    [
        ("abs", paddle.abs, abs, [(0, 0, 0), (nan, nan, nan)]),
        ("exp", paddle.exp, math.exp, [(-inf, 0, 0), (800, inf, inf), (nan, nan, nan)]),
        ("sqrt", paddle.sqrt, math.sqrt, [(0, 0, inf), (-1, nan, nan), (nan, nan, nan)]),
        ("tanh", F.tanh, math.tanh, [(-inf, -1, 0), (800, 1, 0), (nan, nan, nan)]),
        ("sigmoid", F.sigmoid, logistic, [(-800, 0, 0), (inf, 1, 0), (nan, nan, nan)]),
        ("silu", F.silu, lambda x: x * logistic(x), [(-800, 0, 0), (800, 800, 1), (0, 0, 0.5)]),
        ("swish", F.swish, lambda x: x * logistic(x), [(-800, 0, 0), (800, 800, 1), (0, 0, 0.5)]),
        ("gelu", F.gelu, exact_gelu, [(-inf, 0, 0), (inf, inf, 1), (0, 0, 0.5), (nan, nan, nan)]),
        ("relu6", F.relu6, lambda x: min(max(x, 0), 6), [(0, 0, 0), (6, 6, 0), (nan, nan, 0)]),
        (
            "hard_swish",
            F.hardswish,
            lambda x: 0.0 if x < -3 else x if x > 3 else x * (x + 3) / 6,
            [(-3, 0, 0), (3, 3, 1), (inf, inf, 1), (nan, nan, nan)],
        ),
        (
            "hard_sigmoid",
            F.hardsigmoid,
            lambda x: min(max(x / 5 + 0.5, 0), 1),
            [(-2.5, 0, 0), (2.5, 1, 0), (nan, nan, 0)],
        ),
    ],
    class_name_func=lambda cls, _, fields: f"{cls.__name__}_{fields['op_type']}",
)
class TestFunction(PointwiseCase, OpTest):
    @each(("float16", "float32", "float64"))
    def test_dtype(self, dtype):
        x = np.abs(SPREAD) if self.op_type == "sqrt" else SPREAD
        self.check(array_of(x, dtype), type(self).reference)

    def test_0d_and_zero_size(self):
        self.check(np.array(1.5), type(self).reference)
        self.check(np.ones((2, 0)), type(self).reference)

    def test_kinks_and_extremes(self):
        self.check_points(*self.points)


class TestComplex(PointwiseCase, OpTest):
    @parameterized.expand(
        [
            ("abs", paddle.abs, abs),
            ("exp", paddle.exp, cmath.exp),
            ("sqrt", paddle.sqrt, cmath.sqrt),
            ("tanh", F.tanh, cmath.tanh),
            ("sigmoid", F.sigmoid, logistic),
            ("silu", F.silu, lambda x: x * logistic(x)),
        ]
    )
    def test_function(self, op_type, python_api, reference):
        self.op_type, self.python_api = op_type, python_api
        self.check(sample((2, 3), "complex128"), reference)


class TestAbs(PointwiseCase, OpTest):
    op_type = "abs"
    python_api = paddle.abs

    def test_int64_stays_exact(self):
        self.inputs = {"X": np.array([-(2**53) - 1, 0, 7])}
        self.outputs = {"Out": np.array([2**53 + 1, 0, 7])}
        self.check_output()


class TestHardSwish(PointwiseCase, OpTest):
    op_type = "hard_swish"
    python_api = F.hardswish

    def test_a_large_half_does_not_overflow(self):
        self.check(np.array([40000], "float16"), lambda x: x)

    def test_the_real_part_of_a_complex_number_chooses_the_piece(self):
        x = np.array([-4 + 1j, -1 + 5j, 2 - 1j, 4 + 2j])
        self.inputs, self.outputs = {"X": x}, {"Out": x * np.array([0, *(x[1:3] + 3) / 6, 1])}
        self.check_output()
        self.check_grad(["X"], "Out")


class TestHardSigmoid(PointwiseCase, OpTest):
    op_type = "hard_sigmoid"
    python_api = F.hardsigmoid

    @cases(rising=(0.3, 0.1, "float64"), falling=(-0.15, 0.7, "bfloat16"))
    def test_line(self, slope, offset, dtype):
        x = array_of(SPREAD, dtype)
        self.check(x, lambda v: min(max(slope * v + offset, 0), 1), slope=slope, offset=offset)


class TestTanhGelu(PointwiseCase, OpTest):
    op_type = "gelu"
    python_api = F.gelu

    @each((*HALVES, "float64"))
    def test_dtype(self, dtype):
        self.check(array_of(SPREAD, dtype), tanh_gelu, approximate=True)

    def test_0d_and_zero_size(self):
        self.check(np.array(1.5), tanh_gelu, approximate=True)
        self.check(np.ones((2, 0)), tanh_gelu, approximate=True)

    def test_extremes(self):
        self.check_points((-800, 0, 0), (800, 800, 1), (nan, nan, nan), approximate=True)
