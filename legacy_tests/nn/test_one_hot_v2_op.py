import numpy as np

import minigraph as paddle
from legacy_tests.samples import cases, index_tensor
from minigraph.testing import OpTest


class TestOneHotV2(OpTest):
    op_type = "one_hot_v2"
    python_api = paddle.nn.functional.one_hot

    @cases(
        column=(index_tensor([[3], [0]], "int64"), 4, {}),
        zero_d=(index_tensor(1), 4, {}),
        no_ids=(index_tensor([]), 4, {}),
        tensor_overrides_depth=(index_tensor([1, 3]), 5, {"depth_tensor": index_tensor([4])}),
    )
    def test_ids(self, ids, depth, inputs):
        self.inputs = {"X": ids, **inputs}
        self.attrs = {"depth": depth, "dtype": 5, "allow_out_of_range": False}
        self.outputs = {"Out": np.eye(4, dtype="float32")[ids]}
        self.check_output()

    def test_depth_beyond_what_a_float32_counts(self):
        depth = 2**24 + 1
        self.inputs, self.attrs = {"X": index_tensor([])}, {"depth": depth}
        self.outputs = {"Out": np.zeros((0, depth), "float32")}
        self.check_output()
