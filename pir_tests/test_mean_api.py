"""mean and sum."""

import numpy as np
import pytest
from api_calls import COMPLEXES, FLOATS, HALVES, cases, counting, differentiate, evaluate
from helpers import assert_same

import minigraph as paddle
from minigraph import static
from minigraph.pir_utils import test_with_pir_api

X = counting(2, 3, 4)


def check_reductions(x, axis, numpy_axis, *arrays):
    """mean and sum, with and without keepdim. `axis` makes their argument from the fed `arrays`."""
    kept = x.sum(numpy_axis, keepdims=True)
    count = x.size // kept.size
    for function, divisor in ((paddle.mean, count), (paddle.sum, 1)):
        for keepdim in (False, True):
            total = x.sum(numpy_axis, keepdims=keepdim)

            def reduce(x, *tensors, function=function, keepdim=keepdim):
                return function(x, axis(*tensors), keepdim=keepdim)

            out, grad, *_ = differentiate(reduce, x, *arrays, weights=total)
            assert_same(out, total / divisor)
            assert_same(grad, np.broadcast_to(kept / divisor, x.shape))


@cases(
    "shape, axis, numpy_axis",
    everything=((2, 3, 4), None, None),
    empty_list_is_everything=((2, 3, 4), [], None),
    int=((2, 3, 4), 1, 1),
    negative=((2, 3, 4), -1, 2),
    unordered_tuple=((2, 3, 4), (-1, 0), (0, 2)),
    one_d=((5,), 0, 0),
    six_d=((2, 1, 3, 2, 2, 3), [1, 2, 4], (1, 2, 4)),
    zero_d=((), None, None),
    zero_d_axis_0=((), 0, None),
    zero_d_axis_minus_1=((), [-1], None),
)
@test_with_pir_api
def test_axes(shape, axis, numpy_axis):
    check_reductions(counting(*shape), lambda: axis, numpy_axis)


@cases(
    "axis, numpy_axis, array",
    tensor=(lambda axes: axes, (0, 2), np.int64([-1, 0])),
    zero_d_tensor=(lambda axis: axis, 1, np.int32(1)),
    list_with_a_tensor=(lambda axis: [0, axis], (0, 1), np.int32([1])),
    empty_tensor_is_everything=(lambda axes: axes, None, np.int64([])),
)
@test_with_pir_api
def test_axes_that_are_fed(axis, numpy_axis, array):
    check_reductions(X, axis, numpy_axis, array)


@test_with_pir_api
def test_the_count_comes_from_the_fed_size():
    assert_same(evaluate(lambda x: paddle.mean(x, [0, 2]), X, open_sizes=True), X.mean((0, 2)))


@test_with_pir_api
def test_inferred_shapes():
    x, axis = static.data("x", [-1, 3, 4]), static.data("axis", [1], "int64")
    assert paddle.mean(x).shape == ()
    assert paddle.mean(x, 0).shape == (3, 4)
    assert paddle.sum(x, 1, keepdim=True).shape == (-1, 1, 4)
    assert paddle.mean(x, axis).shape == (-1, -1)
    assert paddle.mean(x, axis, keepdim=True).shape == (-1, -1, -1)


@cases("axis, shape", everything=(None, ()), the_empty_axis=(0, (3,)), another_axis=(1, (0,)))
@test_with_pir_api
def test_the_mean_of_nothing_is_nan_and_the_sum_is_0(axis, shape):
    x = np.ones((0, 3))
    for function, value in ((lambda x: x.mean(axis), np.nan), (lambda x: x.sum(axis), 0.0)):
        out, grad = differentiate(function, x)
        assert_same(out, np.full(shape, value))
        assert_same(grad, x)


@pytest.mark.parametrize("dtype", FLOATS + COMPLEXES)
@test_with_pir_api
def test_mean_keeps_the_dtype(dtype):
    x = X * (1 - 2j if dtype in COMPLEXES else 1)
    out, grad = differentiate(lambda x: paddle.mean(x, 2), x.astype(dtype))
    assert_same(out, x.mean(2).astype(dtype))
    assert_same(grad, np.full(X.shape, 0.25, dtype))


@pytest.mark.parametrize("dtype", HALVES)
@test_with_pir_api
def test_halves_accumulate_in_float32(dtype):
    # In 16 bits a running sum of ones stalls by 2048, and float16 cannot hold 2**17.
    ones = np.ones((4096, 2), dtype)
    assert_same(evaluate(lambda x: paddle.sum(x, 0), ones), np.full(2, 4096, dtype))
    assert_same(evaluate(lambda x: paddle.mean(x * 32, 0), ones), np.full(2, 32, dtype))


@test_with_pir_api
def test_inf_and_nan_reach_only_their_own_slice():
    x = [[1, np.inf], [np.inf, -np.inf], [np.nan, 1], [1, 2]]
    assert_same(evaluate(lambda x: paddle.mean(x, 1), x), [np.inf, np.nan, np.nan, 1.5])


@cases(
    "x, expected",
    bool_counts=(np.array([True, False, True]), np.int64(2)),
    int32_widens=(np.int32([2**31 - 1, 1]), np.int64(2**31)),
    int64_is_exact=(np.int64([2**53, 1]), np.int64(2**53 + 1)),
    uint8_wraps_as_in_paddle=(np.uint8([200, 100]), np.uint8(44)),
)
@test_with_pir_api
def test_sum_of_integers(x, expected):
    assert_same(evaluate(paddle.sum, x), expected)


@test_with_pir_api
def test_dtype_casts_before_reducing():
    assert_same(evaluate(lambda x: paddle.sum(x, dtype="int32"), [1.9, 1.9]), np.int32(2))
    assert_same(evaluate(lambda x: paddle.mean(x, dtype="float32"), [1, 2]), np.float32(1.5))
    out, grad = differentiate(lambda x: paddle.sum(x, dtype="float64"), np.float32([2**24, 1]))
    assert_same(out, 2.0**24 + 1)
    assert_same(grad, np.float32([1, 1]))


@test_with_pir_api
def test_mean_refuses_integers_rather_than_truncate():
    for dtype in ("bool", "int32", "int64"):
        with pytest.raises(TypeError, match=f"is {dtype}, but must be one of float16"):
            paddle.mean(static.data(dtype, [2], dtype))


@cases(
    "arguments, error, message",
    python_int=({"x": 12}, TypeError, "must be a tensor"),
    float_axis=({"axis": 1.0}, TypeError, "must be an int, a tensor, or a list"),
    unknown_dtype=({"dtype": "real"}, TypeError, "not a supported dtype"),
    string_keepdim=({"keepdim": "yes"}, TypeError, "must be a bool"),
    axis_too_large=({"axis": 2}, ValueError, "axis 2 is out of range"),
    axis_too_small=({"axis": [0, -3]}, ValueError, "axis -3 is out of range"),
    repeated_axis=({"axis": [0, -2]}, ValueError, "name an axis twice"),
)
@test_with_pir_api
def test_a_bad_argument(arguments, error, message):
    x = static.data("x", [2, 3])
    for function in (paddle.mean, paddle.sum):
        with pytest.raises(error, match=message):
            function(**{"x": x, **arguments})


@cases(
    "x, axes, message",
    out_of_range=(X, [3], "axis 3 is out of range"),
    repeated=(X, [1, -2], "name an axis twice"),
    too_many=(X, [0, 1, 2, 3], "got 4 axes"),
    beyond_0d=(1.0, [1], r"must be in \[-1, 0\]"),
)
@test_with_pir_api
def test_bad_axes_in_a_tensor(x, axes, message):
    with pytest.raises(ValueError, match=message):
        evaluate(paddle.mean, x, axes)
