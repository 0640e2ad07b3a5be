import unittest

import numpy as np

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, INDICES, cases, each, precise, sample
from minigraph.pir_utils import test_with_pir_api
from minigraph.testing import OpTest


class TestAssignValue(OpTest):
    op_type = "assign_value"
    python_api = paddle._C_ops.assign_value

    def check(self, array, attribute="values"):
        values = precise(array).ravel().tolist()
        self.attrs = {"shape": list(array.shape), "dtype": array.dtype.name, attribute: values}
        self.outputs = {"Out": array}
        self.check_output(equal_nan=True)

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check(sample((2, 3), dtype))

    @cases(
        bool=("bool_values", np.array([False, True])),
        int32=("int32_values", np.array([-(2**31), 2**24 + 1], "int32")),
        any=("values", np.array([2**53 + 1, -(2**63)])),
        int64=("int64_values", np.array([2**53 + 1, 2**63 - 1])),
        float32=("fp32_values", np.array([0.9, -np.inf], "float32")),
        float64=("fp64_values", np.array([0.9, np.nan])),
    )
    def test_list_for_one_dtype(self, attribute, array):
        self.check(array, attribute)

    @cases(zero_d=((),), zero_size=((2, 0),), too_large_to_fold=((9, 11),))
    def test_shape(self, shape):
        self.check(sample(shape))


class TestAssignValueInPlace(unittest.TestCase):
    """Only Paddle's PIR files have this op. It becomes assign_value."""

    @test_with_pir_api
    def test_only_its_attributes_count(self):
        old = paddle.zeros([3], "int32")
        values = paddle._C_ops.assign_value_(old, [1, 2], "float64", [0.1, -2.5])
        [result] = paddle.static.Executor().run(fetch_list=[values])
        np.testing.assert_array_equal(result, np.array([[0.1, -2.5]]), strict=True)

    @test_with_pir_api
    def test_a_large_integer_stays_exact(self):
        values = paddle._C_ops.assign_value_(paddle.zeros([1]), [1], "int64", [2**53 + 1])
        [result] = paddle.static.Executor().run(fetch_list=[values])
        np.testing.assert_array_equal(result, np.array([2**53 + 1]), strict=True)


class TestFullIntArray(unittest.TestCase):
    """Only PIR has this op. It becomes assign_value."""

    @each(INDICES)
    @test_with_pir_api
    def test_dtype(self, dtype):
        values = paddle._C_ops.full_int_array([3, -1], dtype)
        [result] = paddle.static.Executor().run(fetch_list=[values])
        np.testing.assert_array_equal(result, np.array([3, -1], dtype), strict=True)
