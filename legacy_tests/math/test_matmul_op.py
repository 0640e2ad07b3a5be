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

X, Y = {"transpose_X": True}, {"transpose_Y": True}


def scaled_matmul(x, y, transpose_x, transpose_y, alpha):
    return paddle.scale(paddle.matmul(x, y, transpose_x, transpose_y), alpha)


class TestMatmul(OpTest):
    op_type = "matmul"
    python_api = scaled_matmul

    def prepare(self, x, y, formula, **attrs):
        self.inputs, self.attrs = {"X": x, "Y": y}, attrs
        self.outputs = {"Out": np.einsum(formula, precise(x), precise(y)) * attrs.get("alpha", 1)}

    @each(INDICES + INEXACT)
    def test_dtype(self, dtype):
        self.prepare(sample((2, 3, 4), dtype), sample((4, 5), dtype), "bik,kj->bij", alpha=-2)
        self.check_output()
        if dtype in INEXACT:
            self.check_grad(["X", "Y"], "Out")

    @cases(
        defaults=((3, 3), (3, 3), {}, "ik,kj->ij"),
        alpha=((3, 3), (3, 3), {"alpha": 0.3}, "ik,kj->ij"),
        x_transposed=((3, 3), (3, 3), X, "ki,kj->ij"),
        y_transposed=((3, 3), (3, 3), Y, "ik,jk->ij"),
        everything=((2, 1, 4, 3), (3, 2, 4), X | Y | {"alpha": -1.7}, "...ki,...jk->...ij"),
        vectors=((4,), (4,), {"alpha": 0.3}, "k,k->"),
        batch_by_vector=((2, 3, 4), (4,), {}, "bik,k->bi"),
        no_rows=((0, 4), (4, 3), {"alpha": 0.3}, "ik,kj->ij"),
        no_inner_size=((2, 0), (0, 3), {}, "ik,kj->ij"),
    )
    def test_attributes_and_shapes(self, x_shape, y_shape, attrs, formula):
        self.prepare(sample(x_shape), sample(y_shape), formula, **attrs)
        self.check_output()
        self.check_grad(["X", "Y"], "Out")

    def test_integer_alpha_beyond_a_double(self):
        self.prepare(np.array([1, 2]), np.array([3, -1]), "k,k->", alpha=2**53 + 1)
        self.check_output()

    @cases(x=("X", "Y"), y=("Y", "X"))
    def test_gradient_of_only(self, wanted, ignored):
        self.prepare(sample((2, 4)), sample((4, 3)), "ik,kj->ij", alpha=0.3)
        self.check_grad([wanted], "Out", no_grad_set={ignored})

    @each(HALVES)
    def test_accumulates_in_float32(self, dtype):
        self.prepare(swamped_ones(30, dtype), np.ones((32, 2), dtype), "k,kj->j", alpha=0.5)
        self.check_output()
