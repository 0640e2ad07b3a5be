import numpy as np

import minigraph as paddle
from legacy_tests.samples import (
    HALVES,
    INEXACT,
    INTEGERS,
    cases,
    each,
    index_tensor,
    precise,
    sample,
    swamped_ones,
)
from minigraph.testing import OpTest


def reduce_sum(x, dim, out_dtype, keep_dim, reduce_all):
    return paddle.sum(x, None if reduce_all else dim, out_dtype, keep_dim)


class TestReduceSum(OpTest):
    op_type = "reduce_sum"
    python_api = reduce_sum

    def check(self, x, expected, **attrs):
        self.inputs, self.attrs, self.outputs = {"X": x}, attrs, {"Out": expected}
        self.check_output()
        if x.dtype.name in INEXACT and expected.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @each(INEXACT)
    def test_dtype(self, dtype):
        x = sample((2, 3, 4), dtype)
        self.check(x, precise(x).sum(1), dim=[1])

    @each(("bool", *INTEGERS))
    def test_only_bool_and_int32_widen(self, dtype):
        x = sample((2, 3, 4), dtype)
        self.check(x, x.sum(1).astype("int64" if dtype in ("bool", "int32") else dtype), dim=[1])

    @cases(
        int32_does_not_overflow=(np.array([2**31 - 1, 2], "int32"), 2**31 + 1),
        int64_is_exact=(np.array([2**53, 1]), 2**53 + 1),
    )
    def test_large_integers(self, x, total):
        self.check(x, np.array(total))

    @cases(
        default=({}, 0),
        negative=({"dim": [-1]}, 2),
        unordered=({"dim": [2, 0]}, (0, 2)),
        all_named=({"dim": [0, 1, 2]}, None),
        empty_means_all=({"dim": []}, None),
        reduce_all_overrides_dim=({"dim": [1], "reduce_all": True}, None),
        kept=({"dim": [1], "keep_dim": True}, 1),
        all_kept=({"reduce_all": True, "keep_dim": True}, None),
        tensor=({"dim": index_tensor([2, -3])}, (0, 2)),
        zero_d_tensor_kept=({"dim": index_tensor(1, "int64"), "keep_dim": True}, 1),
        list_with_a_tensor=({"dim": [index_tensor([-1]), 1]}, (1, 2)),
        reduce_all_overrides_tensor=({"dim": index_tensor([1]), "reduce_all": True}, None),
    )
    def test_axes(self, attrs, axis):
        # With equal sizes a gradient spread along the wrong axis would still have the right shape.
        x = sample((3, 3, 3))
        self.check(x, x.sum(axis, keepdims=attrs.get("keep_dim", False)), **attrs)

    @cases(
        zero_d=((), [], None),
        zero_d_axis_zero=((), [0], None),
        zero_d_last_axis=((), [-1], None),
        six_d=((2, 1, 3, 2, 1, 2), [2, 4, -1], (2, 4, 5)),
        over_an_empty_axis=((2, 0, 3), [1], 1),
        beside_an_empty_axis=((2, 0, 3), [2], 2),
    )
    def test_shape(self, shape, dim, axis):
        x = sample(shape)
        self.check(x, x.sum(axis), dim=dim)

    @cases(
        wider=([2.0**24, 1.0], "float32", 2.0**24 + 1, "float64"),
        beyond_float16=([60000, 60000], "float16", 120000, "float32"),
        narrower=([0.1, 0.2], "float64", 0.3, "float32"),
        complex=([1.5, 2.0], "float32", 3.5, "complex64"),
        truncated_before_adding=([1.9, 1.9], "float64", 2, "int32"),
        beyond_int8=([100, 100], "int8", 200, "int64"),
        bool=([1, -1], "int32", True, "bool"),
        bool_of_zeros=([0.0, 0.0], "float64", False, "bool"),
    )
    def test_out_dtype(self, values, source, total, target):
        x, expected = np.array(values, source), np.array(total, target)
        self.check(x, expected, in_dtype=source, out_dtype=target)

    def test_dtypes_left_unset_by_their_code(self):
        x = sample((2, 3), "float32")
        self.check(x, x.sum(0), in_dtype=-1, out_dtype=-1)

    @each(HALVES)
    def test_accumulates_in_float32(self, dtype):
        columns = np.stack([swamped_ones(30, dtype)] * 2, axis=1)
        self.check(columns, np.full(2, 30, dtype), dim=[0])
