import minigraph as paddle
from legacy_tests.samples import (
    ALL_DTYPES,
    INEXACT,
    cases,
    each,
    index_tensor,
    index_tensors,
    sample,
    view_outputs,
)
from minigraph.testing import OpTest


class TestReshape2(OpTest):
    op_type = "reshape2"
    python_api = paddle.reshape

    def check(self, x, target, expected, **inputs):
        self.inputs, self.attrs = {"X": x, **inputs}, {"shape": target}
        self.outputs = view_outputs(x, expected)
        self.check_output()
        if x.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check(sample((2, 6), dtype), [4, 3], (4, 3))

    @cases(
        inferred=((2, 6), [3, -1, 2], (3, 2, 2)),
        copied=((2, 3, 4), [4, 0, 2], (4, 3, 2)),
        copied_and_inferred=((2, 3, 4), [-1, 0], (8, 3)),
        from_zero_d=((), [1, -1], (1, 1)),
        to_zero_d=((1, 1), [], ()),
        zero_d_to_zero_d=((), [], ()),
        empty_takes_zero_as_a_size=((0, 3), [3, 0], (3, 0)),
        empty_inferred=((0, 3), [-1, 3], (0, 3)),
        empty_inferred_beside_a_zero=((2, 0, 3), [-1, 0], (6, 0)),
        empty_with_more_zeros_copies=((2, 0, 3), [0, 0, -1], (2, 0, 3)),
    )
    def test_shape(self, shape, target, expected):
        self.check(sample(shape), target, expected)

    @cases(
        tensor=({"Shape": index_tensor([3, 4])}, (3, 4)),
        tensor_that_copies_and_infers=({"Shape": index_tensor([0, -1, 2], "int64")}, (2, 3, 2)),
        list=({"ShapeTensor": index_tensors(4, -1)}, (4, 3)),
        list_before_tensor=(
            {"ShapeTensor": index_tensors(4, 3), "Shape": index_tensor([3, 4])},
            (4, 3),
        ),
    )
    def test_shape_input_overrides_the_attribute(self, inputs, expected):
        self.check(sample((2, 6)), [12], expected, **inputs)
