import numpy as np
from parameterized import parameterized_class

import minigraph as paddle
from legacy_tests.samples import array_of, cases
from minigraph.testing import OpTest

VALUES = {
    "bool": ("bool", [False, True]),
    "integers_with_no_bit_in_common": ("int32", [0, 1, 2]),
    "floats": ("float64", [0, -0.0, 0.25, np.nan]),
    "bfloat16": ("bfloat16", [0, -0.25]),
    "complex": ("complex64", [0, 1j]),
}


def truths(function, *arrays):
    return np.vectorize(lambda *values: function(*map(bool, values)), [bool])(*arrays)


@parameterized_class(
    ("op_type", "python_api", "reference"),
    [
        ("logical_and", paddle.logical_and, lambda a, b: a and b),
        ("logical_or", paddle.logical_or, lambda a, b: a or b),
        ("logical_xor", paddle.logical_xor, lambda a, b: a != b),
    ],
)
class TestConnective(OpTest):
    def check(self, x, y):
        self.inputs, self.outputs = {"X": x, "Y": y}, {"Out": truths(type(self).reference, x, y)}
        self.check_output()

    @cases(**VALUES)
    def test_every_pair(self, dtype, values):
        self.check(array_of(values, dtype)[:, None], array_of(values, dtype))

    def test_0d_and_zero_size(self):
        self.check(np.array(True), np.array(False))
        self.check(np.ones((2, 0), bool), np.ones((1,), bool))


class TestLogicalNot(OpTest):
    op_type = "logical_not"
    python_api = paddle.logical_not

    @cases(**VALUES, zero_d=("bool", True), zero_size=("bool", [[], []]))
    def test_values(self, dtype, values):
        x = array_of(values, dtype)
        self.inputs, self.outputs = {"X": x}, {"Out": truths(lambda a: not a, x)}
        self.check_output()


@parameterized_class(
    ("op_type", "function", "reference"),
    [("reduce_all", paddle.all, np.all), ("reduce_any", paddle.any, np.any)],
)
class TestQuantifier(OpTest):
    def python_api(self, x, axis, keepdim, reduce_all):
        return type(self).function(x, None if reduce_all else axis, keepdim)

    def check(self, x, axis, **attrs):
        out = type(self).reference(x, axis, keepdims=attrs.get("keep_dim", False))
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": np.asarray(out)}
        self.check_output()

    @cases(
        first_by_default=(0, {}),
        negative=(2, {"dim": [-1], "in_dtype": -1, "out_dtype": -1}),
        two_kept=((0, 2), {"dim": [2, 0], "keep_dim": True}),
        none_means_all=(None, {"dim": []}),
        reduce_all=(None, {"dim": [1], "reduce_all": True}),
    )
    def test_axes(self, axis, attrs):
        self.check(
            np.array([[[1, 1], [0, 0], [1, 0]], [[1, 1], [0, 0], [0, 1]]], bool), axis, **attrs
        )

    def test_numbers(self):
        self.check(np.array([[0, 0, np.nan, 0.25], [-0.0, 2, -1, 1]]), 0)

    def test_0d_and_zero_size(self):
        self.check(np.array(True), None, dim=[-1])
        self.check(np.ones((0, 2, 3), bool), 0)
        self.check(np.ones((0, 2, 3), bool), 1, dim=[1])
