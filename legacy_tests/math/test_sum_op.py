import numpy as np

import minigraph as paddle
from legacy_tests.samples import (
    HALVES,
    INDICES,
    INEXACT,
    cases,
    each,
    precise,
    sample,
    swamped_ones,
)
from minigraph.testing import OpTest


class TestSum(OpTest):
    op_type = "sum"
    python_api = paddle.add_n

    def prepare(self, terms, expected=None):
        self.inputs = {"X": [(f"x{i}", term) for i, term in enumerate(terms)]}
        self.outputs = {"Out": sum(map(precise, terms)) if expected is None else expected}

    @each(INDICES + INEXACT)
    def test_dtype(self, dtype):
        self.prepare([sample((3, 4), dtype) for _ in range(3)])
        self.check_output()
        if dtype in INEXACT:
            self.check_grad(["X"], "Out")

    @cases(one_term=((3,), 1), zero_d=((), 2), zero_size=((2, 0), 2))
    def test_shape(self, shape, count):
        self.prepare([sample(shape) for _ in range(count)])
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_gradient_of_one_term(self):
        self.prepare([sample(3) for _ in range(3)])
        self.check_grad(["x1"], "Out", no_grad_set={"x0", "x2"})

    @each(HALVES)
    def test_accumulates_in_float32(self, dtype):
        self.prepare(swamped_ones(3, dtype)[:, None], np.array([3], dtype))
        self.check_output()

    def test_adds_from_left_to_right(self):
        # The 1 is lost in 1e30, and the 2 is added after that has cancelled.
        self.prepare(np.array([[1.0], [1e30], [-1e30], [2.0]]), np.array([2.0]))
        self.check_output()
