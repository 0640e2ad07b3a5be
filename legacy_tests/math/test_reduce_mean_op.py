import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.samples import HALVES, INEXACT, array_of, precise, sample
from minigraph.testing import OpTest

SHAPE = (2, 3, 4, 5)


def mean_or_mean_of_all(x, axis, keepdim, reduce_all):
    return paddle.mean(x, None if reduce_all else axis, keepdim)


class TestReduceMean(OpTest):
    op_type = "reduce_mean"
    python_api = paddle.mean

    def check(self, x, axis, **attrs):
        """`axis` is what NumPy calls the axes that `attrs` choose."""
        out = precise(x).mean(axis, keepdims=attrs.get("keep_dim", False))
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": np.array(out, x.dtype)}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_default_is_the_first_axis(self):
        self.check(sample(SHAPE), 0)

    @parameterized.expand(INEXACT)
    def test_dtype(self, dtype):
        self.check(sample(SHAPE, dtype), (1, 3), dim=[1, 3])

    @parameterized.expand(
        [
            ("1d", (7,), [0]),
            ("one", SHAPE, [1]),
            ("negative", SHAPE, [-1]),
            ("most_negative", SHAPE, [-4]),
            ("unordered_tuple", SHAPE, (3, -3)),
            ("all", SHAPE, [0, 1, 2, 3]),
            ("equal_sizes", (3, 3, 3), [1]),
            ("of_size_1", (3, 1), [1]),
            ("6d", (2, 3, 1, 2, 4, 3), [1, 3, 4]),
            ("beside_an_empty_one", (0, 3), [1]),
            ("leaving_an_empty_matrix", (0, 3, 2), [1]),
        ]
    )
    def test_axes(self, _, shape, dim):
        self.check(sample(shape), tuple(dim), dim=dim)

    @parameterized.expand([("one", [1], 1), ("two", [-1, 1], (1, 3)), ("empty", [], None)])
    def test_keep_dim(self, _, dim, axis):
        self.check(sample(SHAPE), axis, dim=dim, keep_dim=True)

    def test_no_axes_means_all(self):
        self.check(sample(SHAPE), None, dim=[])

    @parameterized.expand(
        [
            ("alone", {}),
            ("overrides_dim", {"dim": [1]}),
            ("overrides_a_tensor", {"dim": np.array([1])}),
            ("with_keep_dim", {"dim": [1], "keep_dim": True}),
        ]
    )
    def test_reduce_all(self, _, attrs):
        self.python_api = mean_or_mean_of_all
        self.check(sample(SHAPE), None, reduce_all=True, **attrs)

    @parameterized.expand(
        [("first", [0], False), ("last", [-1], False), ("none", [], False), ("kept", [0], True)]
    )
    def test_0d(self, _, dim, keep_dim):
        self.check(sample(()), None, dim=dim, keep_dim=keep_dim)

    @parameterized.expand(
        [
            ("int64", np.array([1, -1]), (1, 3), False),
            ("int32_kept", np.array([2, 0], "int32"), (0, 2), True),
            ("0d", np.array(2), 2, False),
            ("empty", np.array([], "int64"), None, False),
            ("list", [np.array([3], "int32"), np.array(1)], (1, 3), False),
            ("list_with_an_int", [2, np.array([-4])], (0, 2), True),
        ]
    )
    def test_tensor_axes(self, _, dim, axis, keep_dim):
        self.check(sample(SHAPE), axis, dim=dim, keep_dim=keep_dim)

    def test_mean_of_nothing_is_nan(self):
        self.inputs, self.attrs = {"X": sample((3, 0))}, {"dim": [1]}
        self.outputs = {"Out": np.full(3, np.nan)}
        self.check_output(equal_nan=True)
        self.check_grad(["X"], "Out", user_defined_grads=[np.empty((3, 0))])

    def test_inf_and_nan_stay_in_their_rows(self):
        x = np.array([[np.inf, 1], [np.inf, -np.inf], [np.nan, 1], [1, 2]])
        self.inputs, self.attrs = {"X": x}, {"dim": [1]}
        self.outputs = {"Out": np.array([np.inf, np.nan, np.nan, 1.5])}
        self.check_output(equal_nan=True)
        self.check_grad(["X"], "Out", user_defined_grads=[np.full((4, 2), 1 / 8)])

    @parameterized.expand(HALVES)
    def test_halves_accumulate_in_float32(self, dtype):
        # Along the first axis, where NumPy keeps running totals: a half's would stall.
        self.check(array_of(np.ones((4096, 2)), dtype), 0, dim=[0])
