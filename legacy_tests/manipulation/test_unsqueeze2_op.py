import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, INEXACT, sample
from minigraph.testing import OpTest

AXES = [
    ("front", (3, 4), [0], (1, 3, 4)),
    ("middle", (3, 4), [1, 2], (3, 1, 1, 4)),
    ("back", (3, 4), [2], (3, 4, 1)),
    ("last", (3, 4), [-1], (3, 4, 1)),
    ("most_negative", (3, 4), [-3], (1, 3, 4)),
    ("mixed_signs", (3, 4), [0, -2], (1, 3, 1, 4)),
    ("repeated", (3, 4), [0, 3, 3], (1, 3, 4, 1, 1)),
    ("one_after_another", (3, 4), [2, 0], (1, 3, 4, 1)),
    ("unordered_and_repeated", (10, 2, 5), [3, 1, 1], (10, 1, 1, 2, 5, 1)),
    ("0d", (), [-1], (1,)),
    ("0d_twice", (), [0, 1], (1, 1)),
    ("zero_size", (2, 0), [1, -1], (2, 1, 0, 1)),
]
TENSOR_AXES = [
    ("int32", (10, 2, 5), [3, 1, 1], (10, 1, 1, 2, 5, 1)),
    ("int64", (3, 4), [-1, 0], (1, 3, 4, 1)),
    ("int32", (), [0], (1,)),
    ("int64", (2, 0), [1], (2, 1, 0)),
]


def one_tensor_each(axes, dtype="int32", shape=(1,)):
    return [(f"axis{i}", np.full(shape, axis, dtype)) for i, axis in enumerate(axes)]


class TestUnsqueeze2(OpTest):
    op_type = "unsqueeze2"
    python_api = paddle.unsqueeze

    def check(self, x, new_shape, inputs=None, **attrs):
        self.inputs, self.attrs = {"X": x, **(inputs or {})}, attrs
        self.outputs = {"Out": x.reshape(new_shape), "XShape": np.empty((0, *x.shape), x.dtype)}
        self.check_output()
        if x.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @parameterized.expand([*AXES, ("none", (3, 4), [], (3, 4)), ("none_of_0d", (), [], ())])
    def test_axes(self, _, shape, axes, new_shape):
        self.check(sample(shape), new_shape, axes=axes)

    @parameterized.expand(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check(sample((3, 4), dtype), (3, 1, 4), axes=[1])

    @parameterized.expand(TENSOR_AXES)
    def test_axes_tensor(self, dtype, shape, axes, new_shape):
        self.check(sample(shape), new_shape, {"AxesTensor": np.array(axes, dtype)})

    def test_0d_axes_tensor(self):
        self.check(sample((3, 4)), (3, 1, 4), {"AxesTensor": np.array(1)})

    @parameterized.expand(TENSOR_AXES)
    def test_axes_tensor_list(self, dtype, shape, axes, new_shape):
        self.check(sample(shape), new_shape, {"AxesTensorList": one_tensor_each(axes, dtype)})

    def test_list_of_0d_tensors(self):
        axes = one_tensor_each([2, 0], shape=())
        self.check(sample((3, 4)), (1, 3, 4, 1), {"AxesTensorList": axes})

    def test_list_overrides_the_attribute(self):
        self.check(sample((3, 4)), (3, 1, 4), {"AxesTensorList": one_tensor_each([1])}, axes=[0])

    def test_tensor_overrides_the_list_and_the_attribute(self):
        inputs = {"AxesTensor": np.array([2]), "AxesTensorList": one_tensor_each([1])}
        self.check(sample((3, 4)), (3, 4, 1), inputs, axes=[0])

    def test_xshape_may_go_unchecked(self):
        x = sample((3, 4))
        self.inputs, self.attrs = {"X": x}, {"axes": [1]}
        self.outputs = {"Out": x[:, None], "XShape": x}
        self.check_output(no_check_set=["XShape"])
