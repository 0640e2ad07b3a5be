import numpy as np

import minigraph as paddle
from legacy_tests.samples import array_of, cases, each
from minigraph.testing import OpTest

X = np.array([[1.0, 5, 2], [4, 3, 6]])


def argmax(x, axis, keepdims, flatten, dtype):
    return paddle.argmax(x, None if flatten else axis, keepdims, dtype or "int64")


class TestArgMax(OpTest):
    op_type = "arg_max"
    python_api = argmax

    def check(self, x, out, out_dtype="int64", **attrs):
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": np.array(out, out_dtype)}
        self.check_output()

    @each(("uint8", "bfloat16", "float32"))
    def test_dtype(self, dtype):
        self.check(array_of(X, dtype), [1, 2], axis=1)

    @cases(
        first=(X, [1, 0, 1], {"axis": 0}),
        negative_kept=(X, [[1], [2]], {"axis": -1, "keepdims": True}),
        tensor=(X, [1, 2], {"axis": np.array([1])}),
        flattened=(X, 5, {"axis": 1, "flatten": True}),
        flattened_and_kept=(X, [[5]], {"axis": 0, "flatten": True, "keepdims": True}),
        zero_d=(np.array(2.0), 0, {"axis": -1}),
        beside_an_empty_axis=(np.ones((0, 3, 2)), np.ones((0, 2)), {"axis": 1}),
        no_dtype_means_int64=(X, [1, 2], {"axis": 1, "dtype": -1}),
        int64_stays_exact=(np.array([2**53, 2**53 + 1]), 1, {"axis": 0}),
    )
    def test_form(self, x, out, attrs):
        self.check(x, out, **attrs)

    def test_int32_result(self):
        self.check(X, [1, 2], "int32", axis=1, dtype=2)

    def test_the_first_of_a_tie_wins_and_nan_never(self):
        x = [[1, 3, 3], [-1, -0.0, 0], [np.nan, -2, -1], [2, np.nan, 1], [np.nan] * 3]
        self.check(np.array(x), [1, 1, 2, 0, 0], axis=1)
