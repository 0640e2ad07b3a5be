import numpy as np

import minigraph as paddle
from legacy_tests.samples import (
    HALVES,
    INEXACT,
    cases,
    each,
    index_tensor,
    index_tensors,
    sample,
    swamped_ones,
)
from minigraph.testing import OpTest


class TestExpandV2(OpTest):
    op_type = "expand_v2"
    python_api = paddle.expand

    def check(self, x, target, repeats, **inputs):
        self.inputs, self.attrs = {"X": x, **inputs}, {"shape": target}
        self.outputs = {"Out": np.tile(x, repeats)}
        self.check_output()
        if x.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @cases(
        added_kept_and_stretched=((3, 1), "float64", [2, -1, 4], (2, 1, 4)),
        unchanged=((2, 3), "bool", [2, 3], (1, 1)),
        from_zero_d=((), "complex128", [3], (3,)),
        zero_d=((), "float32", [], ()),
        from_nothing=((0, 1), "float64", [-1, 2], (1, 2)),
        to_nothing=((1, 2), "float32", [0, 2], (0, 1)),
    )
    def test_shape(self, shape, dtype, target, repeats):
        self.check(sample(shape, dtype), target, repeats)

    @cases(
        list=({"expand_shapes_tensor": index_tensors(3, -1)},),
        tensor_before_list=(
            {"Shape": index_tensor([3, 2]), "expand_shapes_tensor": index_tensors(4, 2)},
        ),
    )
    def test_inputs_override_the_attribute(self, inputs):
        self.check(sample((1, 2)), [-2, 2], (3, 1), **inputs)

    @each(HALVES)
    def test_gradient_adds_in_float32(self, dtype):
        x, weights = sample((1, 2), dtype), np.stack([swamped_ones(4, dtype)] * 2, 1)
        self.inputs, self.attrs = {"X": x}, {"shape": [6, 2]}
        self.outputs = {"Out": np.tile(x, (6, 1))}
        expected = np.full((1, 2), 4, dtype)
        self.check_grad(
            ["X"], "Out", user_defined_grads=[expected], user_defined_grad_outputs=[weights]
        )
