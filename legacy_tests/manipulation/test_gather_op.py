import numpy as np

import minigraph as paddle
from legacy_tests.samples import INEXACT, cases, index_tensor, sample
from minigraph.testing import OpTest


def gathered(x, index, axis):
    before = (slice(None),) * (axis % x.ndim)
    if index.ndim == 0:
        return x[*before, int(index)]
    return np.concatenate([x[*before, :0], *(x[*before, i, None] for i in index.ravel())], axis)


class TestGather(OpTest):
    op_type = "gather"
    python_api = paddle.gather

    @cases(
        repeats_of_many_lengths=((5, 2), "float64", [3, 0, 3, 1, 3, 0, 3, 1, 3, 0, 4], 0),
        middle_axis=((2, 3, 4), "float64", [2, 0, 2], 1),
        negative_axis_and_index=((2, 3, 4), "bfloat16", [-1, 3, -4], -1),
        column=((3, 2), "complex64", [[2], [0]], 0),
        zero_d_index=((2, 3), "bool", 1, 1),
        zero_d_result=((3,), "float64", 2, 0),
        no_indices=((3, 2), "float32", [], 0),
        zero_size=((0, 2), "float32", [], 0),
    )
    def test_index(self, shape, dtype, index, axis):
        x, index = sample(shape, dtype), index_tensor(index, "int64")
        self.inputs, self.attrs = {"X": x, "Index": index}, {"axis": axis, "overwrite": False}
        self.outputs = {"Out": gathered(x, index, axis)}
        self.check_output()
        if dtype in INEXACT:
            self.check_grad(["X"], "Out")

    def test_tensor_overrides_the_axis(self):
        x, index = sample((3, 3)), index_tensor([2, 1])
        self.inputs = {"X": x, "Index": index, "Axis": index_tensor([1])}
        self.outputs = {"Out": gathered(x, index, 1)}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_gradient_adds_in_float32(self):
        x, index = sample((1,), "float16"), index_tensor([0] * 4)
        weights = np.array([4096, 1, -4096, 1], "float16")
        self.inputs, self.outputs = {"X": x, "Index": index}, {"Out": x.repeat(4)}
        expected = np.array([2], "float16")
        self.check_grad(
            ["X"], "Out", user_defined_grads=[expected], user_defined_grad_outputs=[weights]
        )
