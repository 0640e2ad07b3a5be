import numpy as np

import minigraph as paddle
from legacy_tests.samples import cases, sample
from minigraph.testing import OpTest


def full_batch_size_like(x, shape, value, dtype, input_dim_idx, output_dim_idx):
    number = int(value) if isinstance(value, str) else value
    return paddle._C_ops.full_batch_size_like(
        x, shape, dtype, number, input_dim_idx, output_dim_idx
    )


class TestFillConstantBatchSizeLike(OpTest):
    op_type = "fill_constant_batch_size_like"
    python_api = full_batch_size_like

    def check(self, like, expected, **attrs):
        self.inputs, self.attrs = {"Input": sample(like, "float32")}, attrs
        self.outputs = {"Out": expected}
        self.check_output()

    @cases(
        defaults=((5, 2), (5, 3), {"shape": [-1, 3]}),
        other_axes=(
            (5, 2),
            (4, 3, 2),
            {"shape": [4, 3, 7], "input_dim_idx": 1, "output_dim_idx": 2},
        ),
        empty_batch=((0, 2), (0, 3), {"shape": [1, 3]}),
    )
    def test_shape(self, like, shape, attrs):
        self.check(like, np.zeros(shape, "float32"), **attrs)

    @cases(
        bool=("bool", 1),
        int64=("int64", -(2**53) - 1),
        bfloat16=("bfloat16", 1.5),
        float64=("float64", 0.1),
    )
    def test_value(self, dtype, value):
        self.check((2,), np.full((2, 3), value, dtype), shape=[-1, 3], dtype=dtype, value=value)

    def test_str_value_is_exact(self):
        number = 2**53 + 1
        attrs = {"shape": [-1], "dtype": "int64", "value": 1.0, "str_value": str(number)}
        self.check((2,), np.full(2, number), **attrs)
