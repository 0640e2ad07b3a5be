import numpy as np

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, cases, each, sample
from minigraph.testing import OpTest


class TestFillAnyLike(OpTest):
    op_type = "fill_any_like"
    python_api = paddle.full_like

    def check(self, x, expected, **attrs):
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": expected}
        self.check_output(equal_nan=True)

    def test_default_is_zero_whatever_x_holds(self):
        self.check(np.array([np.nan, np.inf, 1.0]), np.zeros(3))

    @each(ALL_DTYPES)
    def test_keeps_dtype(self, dtype):
        self.check(sample((2, 3), dtype), np.full((2, 3), 3.8).astype(dtype), value=3.8)

    @cases(
        wider=("float64", "float64"),
        integer=("int32", "int32"),
        bool_whose_code_is_zero=(0, "bool"),
        unset=(-1, "float32"),
    )
    def test_dtype_attribute(self, attribute, dtype):
        self.check(sample(2, "float32"), np.full(2, 3.8).astype(dtype), value=3.8, dtype=attribute)

    @cases(
        beyond_a_double=(2**53 + 1,),
        nan=(np.nan,),
        minus_inf=(-np.inf,),
        complex=(0.1 - 0.3j,),
        tensor=(np.array([0.9]),),
        zero_d_tensor=(np.array(2**53 + 1),),
    )
    def test_value(self, value):
        expected = np.full((2, 3), value)
        self.check(np.ones_like(expected), expected, value=value)

    @cases(zero_d=((),), zero_size=((2, 0),))
    def test_shape(self, shape):
        self.check(sample(shape), np.full(shape, 0.9), value=0.9)
