import numpy as np

import minigraph as paddle
from legacy_tests.samples import cases, index_tensor, index_tensors, sample
from minigraph.testing import OpTest


def as_attributes(**bounds):
    return {}, bounds


def as_tensors(**bounds):
    inputs = {f"{name.title()}Tensor": index_tensor(values) for name, values in bounds.items()}
    return inputs, dict.fromkeys(bounds, (1, 1))


def as_lists(**bounds):
    inputs = {
        f"{name.title()}TensorList": [(name + n, array) for n, array in index_tensors(*values)]
        for name, values in bounds.items()
    }
    return inputs, dict.fromkeys(bounds, (1, 1))


def check(test, key, form, starts, ends, strides, shape=(4, 2, 5), **attrs):
    x = sample(shape)
    inputs, bounds = form(starts=starts, ends=ends, strides=strides)
    test.inputs, test.attrs = {"Input": x, **inputs}, {"axes": [2, 0], **bounds, **attrs}
    test.outputs = {"Out": x[key]}
    test.check_output()
    test.check_grad(["Input"], "Out")


class TestStridedSlice(OpTest):
    op_type = "strided_slice"
    python_api = paddle.strided_slice

    @cases(
        forwards=(np.s_[1:-1, :, 1::2], as_attributes, [1, 1], [9, -1], [2, 1]),
        backwards=(np.s_[3:0:-2, :, 3:1:-1], as_attributes, [-2, 9], [1, 0], [-1, -2]),
        back_past_the_front=(np.s_[2::-1, :, ::-2], as_attributes, [4, 2], [-6, -9], [-2, -1]),
        back_to_the_front=(np.s_[2:0:-1, :, 4:0:-2], as_attributes, [4, 2], [-5, -4], [-2, -1]),
        nothing=(np.s_[:0, :, :0], as_attributes, [3, 1], [1, 3], [1, -1]),
        tensors=(np.s_[0:-1:2, :, 4:1:-2], as_tensors, [4, 0], [1, -1], [-2, 2]),
        lists=(np.s_[0:-1:2, :, 4:1:-2], as_lists, [4, 0], [1, -1], [-2, 2]),
    )
    def test_bounds(self, *case):
        check(self, *case)

    def test_zero_size(self):
        check(self, np.s_[1:3, :, ::2], as_attributes, [0, 1], [5, 3], [2, 1], shape=(4, 0, 5))


class TestStridedSliceInPaddle2(OpTest):
    """What the legacy op says in its own way, and `paddle.strided_slice` otherwise."""

    op_type = "strided_slice"

    @cases(attributes=(as_attributes,), tensors=(as_tensors,), lists=(as_lists,))
    def test_going_back_to_minus_one_takes_in_the_first_element(self, form):
        check(self, np.s_[1:-1, :, ::-2], form, [4, 1], [-1, -1], [-2, 1])

    @cases(
        attributes=(np.s_[1::2, :, 2], as_attributes, [2, 1], [3, 4], [1, 2]),
        last_element=(np.s_[1::2, :, -1], as_attributes, [-1, 1], [0, 4], [1, 2]),
        last_element_by_tensor=(np.s_[1::2, :, -1], as_lists, [-1, 1], [0, 4], [1, 2]),
        backwards=(np.s_[1::2, :, 1], as_tensors, [1, 1], [0, 4], [-1, 2]),
    )
    def test_decrease_axis(self, *case):
        check(self, *case, decrease_axis=[2], infer_flags=[-1, 1])

    def test_decrease_to_zero_d(self):
        bounds, axes = ([2, 1], [3, 2], [1, 1]), {"axes": [1, 0], "decrease_axis": [0, 1]}
        check(self, np.s_[1, 2], as_attributes, *bounds, shape=(4, 5), **axes)
