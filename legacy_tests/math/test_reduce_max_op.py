import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each
from minigraph.testing import OpTest


def distinct(shape, dtype="float64"):
    count = int(np.prod(shape))
    return ((np.random.permutation(count) - count + 3) / 3).reshape(shape).astype(dtype)


def max_or_max_of_all(x, axis, keepdim, reduce_all):
    return paddle.max(x, None if reduce_all else axis, keepdim)


class TestReduceMax(OpTest):
    op_type = "reduce_max"
    python_api = max_or_max_of_all

    def check(self, x, axis, **attrs):
        out = x.max(axis, keepdims=attrs.get("keep_dim", False))
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": np.asarray(out)}
        self.check_output()
        self.check_grad(["X"], "Out")

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(distinct((2, 3, 4), dtype), 1, dim=[1])

    @cases(
        first_by_default=((3, 3), 0, {}),
        two_kept=((2, 3, 4), (0, 2), {"dim": [-1, 0], "keep_dim": True}),
        none_means_all=((2, 3), None, {"dim": []}),
        reduce_all=((2, 3), None, {"dim": [1], "reduce_all": True}),
        tensor=((2, 3, 4), (1, 2), {"dim": np.array([1, -1])}),
        list_with_a_tensor=((2, 3, 4), (0, 2), {"dim": [2, np.array([0], "int32")]}),
        zero_d=((), None, {"dim": [-1]}),
        beside_an_empty_axis=((0, 3, 2), 1, {"dim": [1]}),
    )
    def test_axes(self, shape, axis, attrs):
        self.check(distinct(shape), axis, **attrs)

    def test_int64_stays_exact(self):
        self.inputs = {"X": np.array([[2**53, -7], [2**53 + 1, -9]])}
        self.outputs = {"Out": np.array([2**53 + 1, -7])}
        self.check_output()

    def test_ties_share_the_gradient_and_nan_spreads(self):
        x = np.array([[2, 1, 2], [0, -0.0, 0], [1, np.nan, 2], [np.inf, 1, -np.inf]])
        self.inputs, self.attrs = {"X": x}, {"dim": [1]}
        self.outputs = {"Out": np.array([2, 0, np.nan, np.inf])}
        self.check_output(equal_nan=True)
        self.check_grad(
            ["X"],
            "Out",
            user_defined_grads=[np.array([[3, 0, 3], [2, 2, 2], [np.nan] * 3, [6, 0, 0]])],
            user_defined_grad_outputs=[np.full(4, 6.0)],
        )

    def test_more_ties_than_a_float16_can_count(self):
        x = np.ones((4096, 2), "float16")
        self.inputs, self.outputs = {"X": x}, {"Out": x[0]}
        self.check_grad(
            ["X"], "Out", user_defined_grads=[x], user_defined_grad_outputs=[x[0] * 4096]
        )
