import numpy as np

import minigraph as paddle
from legacy_tests.samples import INEXACT, cases, sample, view_outputs
from minigraph.testing import OpTest


class TestTranspose2(OpTest):
    op_type = "transpose2"
    python_api = paddle.transpose

    @cases(
        cycle=((2, 3, 4), [1, 2, 0], "...ijk->...jki", "float64"),
        equal_sizes_and_negative_axes=((2, 2, 2), [-1, 0, -2], "ijk->kij", "float32"),
        zero_d=((), [], "...->...", "float64"),
        zero_size=((0, 3), [1, 0], "ij->ji", "int32"),
    )
    def test_permutation(self, shape, perm, formula, dtype):
        x = sample(shape, dtype)
        self.inputs, self.attrs = {"X": x}, {"axis": perm, "data_format": "AnyLayout"}
        self.outputs = view_outputs(x, shape) | {"Out": np.einsum(formula, x)}
        self.check_output()
        if dtype in INEXACT:
            self.check_grad(["X"], "Out")
