import numpy as np

import minigraph as paddle
from legacy_tests.samples import INEXACT, cases, index_tensor, index_tensors, sample
from minigraph.testing import OpTest


class TestSplit(OpTest):
    op_type = "split"
    python_api = paddle.split

    def check(self, x, cuts, along, attrs, **inputs):
        self.inputs, self.attrs = {"X": x, **inputs}, attrs
        self.outputs = {"Out": [(f"y{i}", y) for i, y in enumerate(np.split(x, cuts, along))]}
        self.check_output()
        if x.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @cases(
        by_number=((2, 6, 3), "float64", [2, 4], {"num": 3, "axis": 1}),
        into_one=((2, 3), "int64", [], {"num": 1, "axis": 0}),
        into_eight=((8,), "float64", 8, {"num": 8, "axis": 0}),
        by_sections=((2, 6, 6), "float64", [1, 4], {"sections": [1, 3, 2], "axis": 1}),
        inferred_section=((2, 2, 6), "float16", [1, 4], {"sections": [1, -1, 2], "axis": -1}),
        empty_section=((3, 2), "float32", [0], {"sections": [0, 3], "axis": 0}),
    )
    def test_attributes(self, shape, dtype, cuts, attrs):
        self.check(sample(shape, dtype), cuts, attrs["axis"], attrs)

    def test_tensors_override_sections_and_axis(self):
        tensors = {"SectionsTensorList": index_tensors(-1, 1), "AxisTensor": index_tensor([1])}
        self.check(sample((4, 4)), [3], 1, {"sections": [2, 2]}, **tensors)

    def test_number_with_a_tensor_axis(self):
        self.check(sample((2, 4)), [2], 1, {"num": 2}, AxisTensor=index_tensor(1, "int64"))

    def test_gradient_from_one_part(self):
        x = sample((2, 3))
        self.inputs, self.attrs = {"X": x}, {"sections": [1, 2], "axis": 1}
        self.outputs = {"Out": [("y0", x[:, :1]), ("y1", x[:, 1:])]}
        self.check_grad(["X"], "y1")
