import numpy as np

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, cases, each, sample
from minigraph.testing import OpTest


def listed(name, numbers):
    return [(f"{name}{n}", np.array([number], "int32")) for n, number in enumerate(numbers)]


class TestSetValue(OpTest):
    op_type = "set_value"

    def check(self, key, value, x=None, tensors=False, **attrs):
        x = sample((4, 3, 5)) if x is None else x
        out = x.copy()
        out[key] = value
        self.inputs, self.outputs, self.attrs = {"Input": x}, {"Out": out}, attrs
        if isinstance(value, np.ndarray):
            self.inputs["ValueTensor"] = value
            self.python_api = paddle._C_ops.set_value_with_tensor
        else:
            numbers = {"shape": list(np.shape(value)), "values": np.ravel(value).tolist()}
            self.attrs |= numbers
            self.python_api = lambda x, _, *rest: paddle._C_ops.set_value(x, *rest, **numbers)
        differentiable = list(self.inputs) * (x.dtype.kind == "f")
        for name in ("starts", "ends", "steps") if tensors else ():
            self.inputs[f"{name.title()}TensorList"] = listed(name, attrs.pop(name))
        self.check_output()
        if differentiable:
            self.check_grad(differentiable, "Out")

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        x, value = sample((3, 2), dtype), sample(2, dtype)
        self.check(slice(1, 3), value, x, axes=[0], starts=[1], ends=[3], steps=[1])

    @cases(
        tensor=(False, sample((2, 1, 1))),
        numbers=(False, [[[0.1]], [[-0.7]]]),
        tensor_in_tensor_bounds=(True, sample((2, 3, 2))),
        number_in_tensor_bounds=(True, 0.3),
    )
    def test_strides(self, tensors, value):
        where = {"axes": [2, 0], "starts": [1, -4], "ends": [-1, 4], "steps": [2, 3]}
        self.check(np.s_[-4:4:3, :, 1:-1:2], value, tensors=tensors, **where)

    @cases(tensor=(sample((4, 1, 1)),), numbers=([[[0.1]], [[0.2]], [[0.3]], [[0.4]]],))
    def test_an_axis_goes_and_another_comes(self, value):
        where = {"axes": [1], "starts": [-1], "ends": [0], "steps": [1]}
        self.check(np.s_[:, -1, :, None], value, **where, decrease_axes=[1], none_axes=[3])

    @cases(tensor=(sample((4, 1)),), numbers=([[0.1], [0.2], [0.3], [0.4]],))
    def test_an_axis_goes(self, value):
        where = {"axes": [1], "starts": [1], "ends": [2], "steps": [1]}
        self.check(np.s_[:, 1], value, **where, decrease_axes=[1])

    def test_zero_d(self):
        self.check((), sample(()), sample(()), axes=[], starts=[], ends=[], steps=[])

    def test_zero_size(self):
        self.check(
            slice(0, 1), sample(3), sample((0, 3)), axes=[0], starts=[0], ends=[1], steps=[1]
        )

    def test_empty_value(self):
        where = {"axes": [1], "starts": [0], "ends": [2], "steps": [1]}
        self.check(np.s_[:, :2], sample((0, 2)), sample((0, 3)), **where)

    def test_no_numbers_keep_their_shape(self):
        x, numbers = sample((0, 3)), {"shape": [0, 2], "values": []}
        self.python_api = lambda x, _, *rest: paddle._C_ops.set_value(x, *rest, **numbers)
        self.inputs, self.outputs = {"Input": x}, {"Out": x}
        self.attrs = {"axes": [1], "starts": [0], "ends": [2], "steps": [1]} | numbers
        self.check_output()

    def test_a_large_integer_stays_exact(self):
        self.check(0, 2**53 + 1, np.zeros(2, "int64"), axes=[0], starts=[0], ends=[1], steps=[1])


class TestIncrement(OpTest):
    op_type = "increment"
    python_api = paddle._C_ops.increment

    @cases(
        int32=(np.int32([2**24]), 3),
        int64=(np.array(0), 2**53 + 1),
        float32=(np.float32([0.5]), -2.0),
        float64=(np.array([0.5]), 0.1),
    )
    def test_step(self, x, step):
        self.inputs, self.attrs, self.outputs = (
            {"X": x},
            {"step": step},
            {"Out": np.array(x + step)},
        )
        self.check_output()
