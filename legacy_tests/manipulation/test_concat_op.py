import numpy as np

import minigraph as paddle
from legacy_tests.samples import INEXACT, cases, index_tensor, sample
from minigraph.testing import OpTest


class TestConcat(OpTest):
    op_type = "concat"
    python_api = paddle.concat

    def check(self, shapes, along, dtype, attrs, **inputs):
        parts = {f"x{i}": sample(shape, dtype) for i, shape in enumerate(shapes)}
        self.inputs, self.attrs = {"X": list(parts.items()), **inputs}, attrs
        self.outputs = {"Out": np.concatenate(list(parts.values()), along)}
        self.check_output()
        if dtype in INEXACT:
            self.check_grad(["X"], "Out")

    @cases(
        middle_axis=([(2, 1, 3), (2, 3, 3), (2, 2, 3)], 1, "float64"),
        negative_axis=([(2, 2, 1), (2, 2, 2)], -1, "bfloat16"),
        one_part=([(2, 3)], 0, "complex64"),
        eight_parts=([(1,)] * 8, 0, "float64"),
        zero_size=([(0, 2), (0, 1)], 1, "float32"),
        an_empty_part=([(0,), (3,)], 0, "bool"),
    )
    def test_axis(self, shapes, axis, dtype):
        self.check(shapes, axis, dtype, {"axis": axis})

    def test_tensor_overrides_the_axis(self):
        self.check([(2, 1), (2, 3)], 1, "float64", {"axis": 0}, AxisTensor=index_tensor([-1]))
