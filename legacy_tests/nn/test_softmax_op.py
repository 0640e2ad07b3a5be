import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise, sample
from minigraph.testing import OpTest


class TestSoftmax(OpTest):
    op_type = "softmax"
    python_api = paddle.nn.functional.softmax

    def check(self, x, **attrs):
        weights = np.exp(precise(x))
        out = weights / weights.sum(attrs.get("axis", -1), keepdims=True)
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": np.asarray(out)}
        self.check_output()
        self.check_grad(["X"], "Out")

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(sample((2, 3, 4), dtype), axis=1)

    @cases(
        last_by_default=((3, 3), {}),
        most_negative=((3, 3), {"axis": -2}),
        zero_d=((), {"axis": 0}),
        no_classes=((2, 0), {}),
    )
    def test_axis(self, shape, attrs):
        self.check(sample(shape), **attrs)

    def test_each_row_has_its_own_scale(self):
        x = [[1000, 1000], [-1000, -1000], [-np.inf, 3], [np.nan, 3], [-np.inf, -np.inf]]
        out = [[0.5, 0.5], [0.5, 0.5], [0, 1], [np.nan, np.nan], [np.nan, np.nan]]
        self.inputs, self.outputs = {"X": np.array(x)}, {"Out": np.array(out)}
        self.check_output(atol=0, equal_nan=True)

    def test_halves_accumulate_in_float32(self):
        self.inputs, self.attrs = {"X": np.zeros((4096, 2), "float16")}, {"axis": 0}
        self.outputs = {"Out": np.full((4096, 2), 1 / 4096)}
        self.check_output(atol=0)
