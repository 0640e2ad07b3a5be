import numpy as np

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, cases, each, index_tensor, index_tensors
from minigraph.testing import OpTest


class TestFillConstant(OpTest):
    op_type = "fill_constant"
    python_api = paddle.full

    def check(self, expected, inputs=None, **attrs):
        self.inputs, self.attrs, self.outputs = inputs, attrs, {"Out": expected}
        self.check_output(equal_nan=True)

    def test_default_is_a_float32_zero(self):
        self.check(np.zeros((2, 3), "float32"), shape=[2, 3])

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check(np.full((2, 3), 3.8).astype(dtype), shape=[2, 3], value=3.8, dtype=dtype)

    def test_dtype_by_its_legacy_code(self):
        self.check(np.full(2, 3, "int64"), shape=[2], value=3, dtype=3)

    @cases(zero_d=([],), zero_size=([2, 0],), too_large_to_fold=([9, 11],))
    def test_shape(self, shape):
        self.check(np.full(shape, -1.5, "float32"), shape=shape, value=-1.5)

    @cases(
        ten_billion=(1e10, "int64", 10**10),
        beyond_a_double=(2**53 + 1, "int64", 2**53 + 1),
        largest_int64=(2**63 - 1, "int64", 2**63 - 1),
        smallest_int64=(-(2**63), "int64", -(2**63)),
        negative_fraction=(-3.8, "int32", -3),
        beyond_a_float=(1e300, "float64", 1e300),
        beyond_float16=(1e10, "float16", np.inf),
        nan=(np.nan, "float32", np.nan),
        inf=(np.inf, "float32", np.inf),
        minus_inf=(-np.inf, "bfloat16", -np.inf),
        complex=(0.1 - 0.3j, "complex128", 0.1 - 0.3j),
        false=(False, "bool", False),
    )
    def test_value(self, value, dtype, expected):
        self.check(np.full(2, expected, dtype), shape=[2], value=value, dtype=dtype)

    @cases(
        double=("0.9", "float64", 0.9),
        beyond_a_float=("16777217", "int64", 16777217),
        beyond_a_double=("9007199254740993", "int64", 2**53 + 1),
        zero=("0", "float32", 0),
        nan=("nan", "float32", np.nan),
        minus_inf=("-inf", "float64", -np.inf),
        complex=("(0.1+2j)", "complex128", 0.1 + 2j),
    )
    def test_str_value_overrides_value(self, text, dtype, expected):
        self.check(np.full(2, expected, dtype), shape=[2], value=7.0, str_value=text, dtype=dtype)

    @cases(
        double=(np.array([0.9]), "float64"),
        zero_d=(np.array(3.8, "float32"), "float32"),
        zero=(np.array([0.0]), "float64"),
        beyond_a_double=(np.array([2**53 + 1]), "int64"),
        of_another_dtype=(np.array([3.8], "float32"), "int32"),
        bfloat16=(np.array([3.8], "bfloat16"), "bfloat16"),
    )
    def test_value_tensor_overrides_both_attributes(self, value, dtype):
        expected, inputs = np.full((2, 3), value.astype(dtype)), {"ValueTensor": value}
        self.check(expected, inputs, shape=[2, 3], value=7.0, str_value="8", dtype=dtype)

    @cases(
        int32_tensor=({"ShapeTensor": index_tensor([2, 3])}, (2, 3)),
        int64_tensor=({"ShapeTensor": index_tensor([2, 0], "int64")}, (2, 0)),
        empty_tensor=({"ShapeTensor": index_tensor([])}, ()),
        list=({"ShapeTensorList": index_tensors(2, 3)}, (2, 3)),
        tensor_before_list=(
            {"ShapeTensor": index_tensor([2, 3]), "ShapeTensorList": index_tensors(4, 5)},
            (2, 3),
        ),
    )
    def test_shape_input_overrides_the_attribute(self, inputs, shape):
        self.check(np.full(shape, 0.9), inputs, shape=[7], value=0.9, dtype="float64")

    def test_shape_tensor_with_str_value(self):
        inputs = {"ShapeTensor": index_tensor([2])}
        self.check(np.full(2, 2**53 + 1), inputs, str_value=str(2**53 + 1), dtype="int64")

    def test_shape_and_value_both_from_tensors(self):
        inputs = {"ShapeTensorList": index_tensors(2, 3), "ValueTensor": np.array([0.9])}
        self.check(np.full((2, 3), 0.9), inputs, dtype="float64")
