import minigraph as paddle
from legacy_tests.samples import (
    ALL_DTYPES,
    INEXACT,
    cases,
    each,
    index_tensor,
    sample,
    view_outputs,
)
from minigraph.testing import OpTest


class TestSqueeze2(OpTest):
    op_type = "squeeze2"
    python_api = paddle.squeeze

    def check(self, x, expected, **attrs):
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, view_outputs(x, expected)
        self.check_output()
        if x.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check(sample((1, 3, 1, 4), dtype), (1, 3, 4), axes=[2])

    def test_default_is_every_axis_of_size_one(self):
        self.check(sample((1, 3, 1, 4, 1)), (3, 4))

    @cases(
        empty=([], (3, 4)),
        negative=([-1], (1, 3, 1, 4)),
        unordered=([4, 0], (3, 1, 4)),
        repeated=([2, -3], (1, 3, 4, 1)),
        larger_axis_stays=([0, 1], (3, 1, 4, 1)),
        tensor=(index_tensor([-1, 0]), (3, 1, 4)),
        zero_d_tensor=(index_tensor(2, "int64"), (1, 3, 4, 1)),
        list_with_a_tensor=([index_tensor([2]), 0], (3, 4, 1)),
    )
    def test_axes(self, axes, expected):
        self.check(sample((1, 3, 1, 4, 1)), expected, axes=axes)

    @cases(
        zero_d=((), [], ()),
        zero_d_last_axis=((), [-1], ()),
        to_zero_d=((1, 1), [], ()),
        zero_size=((1, 0, 1), [0, 1], (0, 1)),
    )
    def test_shape(self, shape, axes, expected):
        self.check(sample(shape), expected, axes=axes)
