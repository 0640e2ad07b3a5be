import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, HALVES, cases, each, precise, sample, swamped_ones
from minigraph.testing import OpTest


class TestMul(OpTest):
    op_type = "mul"
    python_api = paddle._C_ops.matmul_with_flatten

    def prepare(self, x, y, **attrs):
        rows = x.shape[: attrs.get("x_num_col_dims", 1)]
        inner = y.shape[: attrs.get("y_num_col_dims", 1)]
        product = np.tensordot(precise(x).reshape(rows + inner), precise(y), len(inner))
        self.inputs, self.attrs, self.outputs = {"X": x, "Y": y}, attrs, {"Out": product}

    def check(self):
        self.check_output()
        self.check_grad(["X", "Y"], "Out")

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.prepare(sample((3, 2, 2), dtype), sample((4, 5), dtype))
        self.check()

    @cases(
        square=((3, 3), (3, 3), {}),
        y_keeps_its_columns=((2, 3), (3, 2, 4), {}),
        x_split_later=((2, 3, 4), (4, 5), {"x_num_col_dims": 2}),
        y_split_later=((2, 6), (2, 3, 4), {"y_num_col_dims": 2}),
        both_split_later=((2, 1, 3, 4, 3), (2, 6, 5), {"x_num_col_dims": 3, "y_num_col_dims": 2}),
        no_rows=((0, 2, 2), (4, 3), {}),
        no_inner_size=((2, 0, 2), (0, 3), {}),
    )
    def test_shapes(self, x_shape, y_shape, attrs):
        self.prepare(sample(x_shape), sample(y_shape), **attrs)
        self.check()

    @cases(x=("X", "Y"), y=("Y", "X"))
    def test_gradient_of_only(self, wanted, ignored):
        self.prepare(sample((3, 2, 2)), sample((4, 5)))
        self.check_grad([wanted], "Out", no_grad_set={ignored})

    @each(HALVES)
    def test_accumulates_in_float32(self, dtype):
        self.prepare(swamped_ones(30, dtype)[None], np.ones((32, 2), dtype))
        self.check_output()
