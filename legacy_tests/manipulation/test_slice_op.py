import numpy as np

import minigraph as paddle
from legacy_tests.samples import INEXACT, cases, index_tensor, index_tensors, sample
from minigraph.testing import OpTest


def slice_and_decrease(x, axes, starts, ends, infer_flags, decrease_axis):
    if not decrease_axis:
        return paddle.slice(x, axes, starts, ends)
    return paddle._C_ops.slice(x, axes, starts, ends, infer_flags, decrease_axis)


class TestSlice(OpTest):
    op_type = "slice"
    python_api = slice_and_decrease

    def check(self, key, attrs, dtype="float64", **inputs):
        x = sample((3, 4, 5), dtype)
        self.inputs, self.attrs, self.outputs = {"Input": x, **inputs}, attrs, {"Out": x[key]}
        self.check_output()
        if dtype in INEXACT:
            self.check_grad(["Input"], "Out")

    @cases(
        two_axes=(np.s_[1:2, :, 2:4], [2, 0], [2, 1], [4, 2], [], "float64"),
        negative=(np.s_[:, -3:-1], [1], [-3], [-1], [], "bfloat16"),
        clamped=(np.s_[:], [0], [-9], [2**63 - 1], [], "int32"),
        nothing=(np.s_[:, :0], [1], [3], [1], [], "float32"),
        decreased=(np.s_[1:2, 2], [0, 1], [1, 2], [2, 3], [1], "float64"),
        last_element=(np.s_[:, -1], [1], [-1], [0], [1], "float64"),
        last_to_zero_is_empty_otherwise=(np.s_[:, :0], [1], [-1], [0], [], "bool"),
        to_zero_d=(np.s_[0, 1, 2], [0, 1, 2], [0, 1, 2], [1, 2, 3], [0, 1, 2], "float64"),
    )
    def test_attributes(self, key, axes, starts, ends, decrease_axis, dtype):
        attrs = {"axes": axes, "starts": starts, "ends": ends, "decrease_axis": decrease_axis}
        self.check(key, attrs | {"infer_flags": [1] * len(axes)}, dtype)

    @cases(
        tensors=({"StartsTensor": index_tensor([1, -3]), "EndsTensor": index_tensor([2, 4])},),
        lists=({"StartsTensorList": index_tensors(1, -3), "EndsTensorList": index_tensors(2, 4)},),
        tensor_before_list=(
            {
                "StartsTensor": index_tensor([1, 2], "int64"),
                "StartsTensorList": index_tensors(0, 0),
                "EndsTensor": index_tensor([2, 4]),
            },
        ),
    )
    def test_inputs_override_the_attributes(self, inputs):
        inputs = {
            slot: [(slot + name, array) for name, array in given] if "List" in slot else given
            for slot, given in inputs.items()
        }
        attrs = {"axes": [0, 2], "starts": [0, 0], "ends": [3, 3], "decrease_axis": [0]}
        self.check(np.s_[1, :, 2:4], attrs, **inputs)

    def test_zero_size(self):
        x = sample((3, 0))
        self.inputs, self.outputs = {"Input": x}, {"Out": x[1:2]}
        self.attrs = {"axes": [0], "starts": [1], "ends": [2]}
        self.check_output()
        self.check_grad(["Input"], "Out")
