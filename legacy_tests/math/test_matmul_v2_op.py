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

X, Y = {"trans_x": True}, {"trans_y": True}


class TestMatmulV2(OpTest):
    op_type = "matmul_v2"
    python_api = paddle.matmul

    def prepare(self, x, y, formula, **attrs):
        self.inputs, self.attrs = {"X": x, "Y": y}, attrs
        self.outputs = {"Out": np.einsum(formula, precise(x), precise(y))}

    def check(self):
        self.check_output()
        self.check_grad(["X", "Y"], "Out")

    @each(INEXACT)
    def test_dtype(self, dtype):
        self.prepare(sample((2, 3, 4), dtype), sample((4, 5), dtype), "bik,kj->bij")
        self.check()

    @each(INDICES)
    def test_integers(self, dtype):
        self.prepare(sample((2, 3, 4), dtype), sample((5, 4), dtype), "bik,jk->bij", **Y)
        self.check_output()

    def test_int64_is_exact_beyond_a_double(self):
        self.prepare(np.array([2**53, 1]), np.array([1, 1]), "k,k->")
        self.check_output()

    @cases(
        vectors=((4,), (4,), {}, "k,k->"),
        vectors_ignore_transposition=((4,), (4,), X | Y, "k,k->"),
        vector_by_matrix=((4,), (4, 3), {}, "k,kj->j"),
        vector_by_transposed_batch=((4,), (2, 3, 4), X | Y, "k,bjk->bj"),
        batch_by_vector=((2, 3, 4), (4,), {}, "bik,k->bi"),
        transposed_batch_by_vector=((2, 4, 3), (4,), X | Y, "bki,k->bi"),
        square=((3, 3), (3, 3), {}, "ik,kj->ij"),
        square_x_transposed=((3, 3), (3, 3), X, "ki,kj->ij"),
        square_y_transposed=((3, 3), (3, 3), Y, "ik,jk->ij"),
        both_transposed=((4, 2), (3, 4), X | Y, "ki,jk->ij"),
        outer_product=((3, 1), (1, 4), {}, "ik,kj->ij"),
        matrix_by_batch=((3, 4), (2, 4, 5), {}, "ik,bkj->bij"),
        two_sided_broadcast=((2, 1, 3, 4), (1, 3, 4, 2), {}, "...ik,...kj->...ij"),
        transposed_broadcast=((2, 1, 4, 3), (3, 2, 4), X | Y, "...ki,...jk->...ij"),
        no_rows=((0, 4), (4, 3), {}, "ik,kj->ij"),
        no_inner_size=((2, 0), (0, 3), {}, "ik,kj->ij"),
        empty_vectors=((0,), (0,), {}, "k,k->"),
        empty_batch=((0, 2, 4), (1, 3, 4), Y, "...ik,...jk->...ij"),
    )
    def test_shapes(self, x_shape, y_shape, attrs, formula):
        self.prepare(sample(x_shape), sample(y_shape), formula, **attrs)
        self.check()

    def test_transposing_does_not_conjugate(self):
        x, y = sample((4, 2), "complex128"), sample((3, 4), "complex128")
        self.prepare(x, y, "ki,jk->ij", **X, **Y)
        self.check()

    @cases(x=("X", "Y"), y=("Y", "X"))
    def test_gradient_of_only(self, wanted, ignored):
        self.prepare(sample((2, 4)), sample((4, 3)), "ik,kj->ij")
        self.check_grad([wanted], "Out", no_grad_set={ignored})

    @each(HALVES)
    def test_accumulates_in_float32(self, dtype):
        self.prepare(swamped_ones(30, dtype), np.ones((32, 2), dtype), "k,kj->j")
        self.check_output()

    @each(HALVES)
    def test_gradient_accumulates_over_the_batch_in_float32(self, dtype):
        x = swamped_ones(30, dtype).reshape(32, 1, 1)
        self.prepare(x, np.ones((1, 2), dtype), "bik,kj->bij")
        self.check_grad(
            ["Y"],
            "Out",
            user_defined_grads=[np.full((1, 2), 30.0)],
            user_defined_grad_outputs=[np.ones((32, 1, 2))],
        )
