import numpy as np

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, INEXACT, cases, each, sample
from minigraph.testing import OpTest


class TestStack(OpTest):
    op_type = "stack"
    python_api = paddle.stack

    def prepare(self, shape, count, dtype="float64", **attrs):
        parts = {f"x{i}": sample(shape, dtype) for i in range(count)}
        self.inputs, self.attrs = {"X": list(parts.items())}, attrs
        self.outputs = {"Y": np.stack(list(parts.values()), **attrs)}

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.prepare((3, 4), 2, dtype, axis=1)
        self.check_output()
        if dtype in INEXACT:
            self.check_grad(["X"], "Y")

    @cases(
        default_axis=((3, 4), 2, {}),
        last_axis=((3, 4), 2, {"axis": 2}),
        negative_axis=((3, 4), 2, {"axis": -1}),
        lowest_axis=((3, 4), 2, {"axis": -3}),
        equal_dimensions=((3, 3), 3, {"axis": 1}),
        one_part=((3,), 1, {"axis": 1}),
        zero_d=((), 3, {"axis": -1}),
        zero_size=((3, 0), 2, {"axis": 1}),
    )
    def test_shape(self, shape, count, attrs):
        self.prepare(shape, count, **attrs)
        self.check_output()
        self.check_grad(["X"], "Y")

    def test_gradient_of_one_part(self):
        self.prepare((4,), 3, axis=1)
        self.check_grad(["x1"], "Y", no_grad_set={"x0", "x2"})
