from legacy_tests.samples import cases, sample, view_outputs
from minigraph.testing import OpTest


class TestFlatten2(OpTest):
    op_type = "flatten2"

    @cases(
        default_axis=((2, 3, 4), {}, (2, 12)),
        middle=((2, 3, 2, 2), {"axis": 2}, (6, 4)),
        one_row=((2, 3), {"axis": 0}, (1, 6)),
        one_column=((2, 3), {"axis": 2}, (6, 1)),
        zero_d=((), {"axis": 0}, (1,)),
        zero_size=((2, 0, 3), {"axis": 2}, (0, 3)),
    )
    def test_axis(self, shape, attrs, expected):
        x = sample(shape)
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, view_outputs(x, expected)
        self.check_output()
        self.check_grad(["X"], "Out")
