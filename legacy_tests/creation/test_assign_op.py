"""assign, share_data and assign_value."""

import unittest

import numpy as np
import pytest

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, COMPLEXES, INDICES, inf, nan
from minigraph.pir_utils import test_with_pir_api
from minigraph.testing import DTYPE, Call, Case, op_cases

BIG, KEEPS, MORE_DTYPES = 2**53 + 1, "`assign` keeps float64", "Ops take more dtypes"
COPIES = [
    Case(X=(3, 4)).onnx(),
    Case(X=()),
    Case(X=(2, 0)),
    Case(X=(2, 3)).on("bool").onnx(),
    Case(X=(1, 2)).on("complex64").onnx(False),
]

TestAssign = op_cases(
    "assign",
    paddle.assign,
    *COPIES,
    Call("paddle.assign(x, paddle.zeros_like(x))", x=[5, 7])
    .gives([5, 7])
    .and_gradient([1, 2], differs="passes through `assign`"),
    Call("paddle.assign('abc')").raises(TypeError, "array or list of numbers"),
    Call("paddle.assign(x, np.ones(2))", x=(2,)).raises(TypeError, "output must be a tensor"),
    Call("paddle.assign(float64([1]), paddle.zeros([1]))").raises(TypeError, "write a float64"),
    reference=lambda X: X,
)

TestShareData = op_cases(
    "share_data",
    lambda x: x.detach(),
    *COPIES,
    Call("grad(x * paddle.full_like(x, 3) + x.detach())", x=[5, 7]).gives([3, 6]),
    reference=lambda X: X,
)


def listed(attribute, dtype, values):
    return Case(shape=[2], dtype=DTYPE, **{attribute: values}).gives(values).on(dtype)


def assigns(source, *expected):
    return Call(f"paddle.assign({source})").gives(*expected)


TestAssignValue = op_cases(
    "assign_value",
    paddle._C_ops.assign_value,
    Case(shape=[2, 3], dtype=DTYPE, values=[0.9, 0.0, 1.1, 2.5, 3.0, 7.3]),
    Case(shape=[2], dtype=DTYPE, values=[1 - 0.3j, -2.5]).on(COMPLEXES),
    Case(shape=[2], dtype=DTYPE, values=[15, -2]).on("int32").onnx(),
    Case(shape=[], dtype=DTYPE, values=[-0.9]),
    Case(shape=[2, 0], dtype=DTYPE, values=[]),
    Case("too large to fold", shape=[9, 11], dtype=DTYPE, values=[n / 7 for n in range(-9, 90)]),
    listed("bool_values", "bool", [False, True]),
    listed("int32_values", "int32", [-(2**31), 2**24 + 1]),
    listed("values", "int64", [BIG, -(2**63)]),
    listed("int64_values", "int64", [BIG, 2**63 - 1]),
    listed("fp32_values", "float32", [0.9, -inf]),
    listed("fp64_values", "float64", [0.9, nan]),
    assigns("np.float32([[1.5, 2]])", [[1.5, 2]]),
    assigns("np.array([True, False])", [True, False]),
    assigns("np.float64([0.1])", np.float64([0.1])).differs(KEEPS),
    assigns("2.1", np.float64([2.1])).differs(KEEPS),
    assigns("[1, 2]", np.int64([1, 2])),
    assigns(f"[[1, {BIG}]]", np.int64([[1, BIG]])).differs("An int64 in `full`"),
    assigns(f"np.int64([{BIG}])", np.int64([BIG])).differs("An int64 in `full`"),
    assigns("np.array(1 - 2j)", np.array(1 - 2j)).differs(MORE_DTYPES),
    assigns("np.ones((0, 2))", np.ones((0, 2))).differs(KEEPS),
    assigns("counting(9, 10).T", np.arange(1, 91).reshape(9, 10).T.tolist()),
    assigns("np.array([1.1, 2.2]).astype(dtype)", [1.1, 2.2])
    .on(ALL_DTYPES)
    .differs(KEEPS, MORE_DTYPES, "an array of any dtype"),
    reference=lambda values, dtype, shape: np.reshape(values, shape).astype(dtype),
)

TestOnlyTheListOfTheDtypeCounts = op_cases(
    "assign_value",
    None,
    Case(shape=[1], dtype=DTYPE, values=[2.0], int32_values=[3], fp32_values=[0.5])
    .gives([0.5])
    .on("float32"),
    Case(shape=[1], dtype="float64", fp32_values=[0.5]).raises(ValueError, "0 values do not fill"),
    Case(shape=[1], dtype="int32", int32_values=[0.5]).raises(ValueError, "whole numbers"),
)


@pytest.mark.usefixtures("programs_of_its_own")
class TestPirOpsThatBecomeAssignValue(unittest.TestCase):
    """They have no legacy op of their own, and so no table."""

    def check(self, tensor, expected):
        [result] = paddle.static.Executor().run(fetch_list=[tensor])
        np.testing.assert_array_equal(result, expected, strict=True)

    @test_with_pir_api
    def test_in_place_only_the_attributes_count(self):
        old, assign = paddle.zeros([3], "int32"), paddle._C_ops.assign_value_
        self.check(assign(old, [1, 2], "float64", [0.1, -2.5]), np.array([[0.1, -2.5]]))
        self.check(assign(old, [1], "int64", [BIG]), np.array([BIG]))

    @test_with_pir_api
    def test_full_int_array(self):
        for dtype in INDICES:
            self.check(paddle._C_ops.full_int_array([3, -1], dtype), np.array([3, -1], dtype))
