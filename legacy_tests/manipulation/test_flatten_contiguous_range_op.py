import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, INEXACT, cases, each, sample, view_outputs
from minigraph.testing import OpTest


class TestFlattenContiguousRange(OpTest):
    op_type = "flatten_contiguous_range"
    python_api = paddle.flatten

    def check(self, x, expected, **attrs):
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, view_outputs(x, expected)
        self.check_output()
        if x.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check(sample((2, 3, 4), dtype), (2, 12), start_axis=1, stop_axis=2)

    @cases(
        defaults=({}, (2, 3, 4, 5)),
        start_alone=({"start_axis": 0}, (6, 4, 5)),
        stop_alone=({"stop_axis": 2}, (2, 12, 5)),
        negative=({"start_axis": -2, "stop_axis": -1}, (2, 3, 20)),
        everything=({"start_axis": 0, "stop_axis": -1}, (120,)),
    )
    def test_axes(self, attrs, expected):
        self.check(sample((2, 3, 4, 5)), expected, **attrs)

    @cases(
        zero_d=((), 0, (1,)),
        vector=((3,), 0, (3,)),
        empty_axis_merged=((2, 0, 3), 1, (2, 0)),
        empty_axis_kept=((0, 2, 3), 1, (0, 6)),
    )
    def test_shape(self, shape, start_axis, expected):
        self.check(sample(shape), expected, start_axis=start_axis, stop_axis=-1)
