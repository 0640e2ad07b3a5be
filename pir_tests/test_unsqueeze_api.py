"""unsqueeze, the other views, and stack."""

import numpy as np
import pytest
from api_calls import ALL_DTYPES, cases, counting, differentiate, evaluate
from helpers import assert_same

import minigraph as paddle
from minigraph import static
from minigraph.pir_utils import test_with_pir_api


def check_view(function, shape, expected, *arguments):
    """The elements keep their order, and the gradient goes back to the input's shape."""
    x = counting(*shape)
    view = x.reshape(expected)
    out, grad, *_ = differentiate(function, x, *arguments, weights=-view)
    assert_same(out, view)
    assert_same(grad, -x)


def inferred(function, shape):
    with static.program_guard(static.Program(), static.Program()):
        return function(static.data("x", shape)).shape


@cases(
    "shape, axis, expected",
    int=((3, 4), 1, (3, 1, 4)),
    numpy_int=((3, 4), np.int64(2), (3, 4, 1)),
    negative=((3, 4), -1, (3, 4, 1)),
    most_negative=((3, 4), -3, (1, 3, 4)),
    one_after_another=((3, 4), [2, 0], (1, 3, 4, 1)),
    in_range_only_after_the_first=((3, 4), [0, 3], (1, 3, 4, 1)),
    repeated_and_unordered=((10, 2, 5), (3, 1, 1), (10, 1, 1, 2, 5, 1)),
    no_axes=((3, 4), [], (3, 4)),
    zero_d=((), [-1, 1], (1, 1)),
    zero_size=((0, 3), 1, (0, 1, 3)),
)
@test_with_pir_api
def test_unsqueeze(shape, axis, expected):
    check_view(lambda x: paddle.unsqueeze(x, axis), shape, expected)
    assert inferred(lambda x: paddle.unsqueeze(x, axis), shape) == expected


@cases("axes", int32=np.int32([2, 0]), int64=np.int64([-1, 0]))
@test_with_pir_api
def test_unsqueeze_by_a_tensor(axes):
    check_view(paddle.unsqueeze, (3, 4), (1, 3, 4, 1), axes)


@test_with_pir_api
def test_unsqueeze_by_a_0d_tensor():
    check_view(paddle.unsqueeze, (3, 4), (3, 1, 4), np.array(1))


@test_with_pir_api
def test_unsqueeze_by_a_list_of_ints_and_tensors_of_either_dtype():
    def function(x, first, last):
        return paddle.unsqueeze(x, [first, 1, last])

    check_view(function, (10, 2, 5), (10, 1, 1, 2, 5, 1), np.int32([3]), np.int64(1))


@test_with_pir_api
def test_views_keep_every_dtype():
    for dtype in ALL_DTYPES:
        x = counting(2, 3, dtype=dtype)
        out = evaluate(lambda x: x.unsqueeze([0, 2]).squeeze(0).flatten(1).reshape([3, -1]), x)
        assert_same(out, x.reshape(3, 2))


@cases(
    "shape, axis, expected",
    every_axis=((1, 3, 1, 2), None, (3, 2)),
    negative=((1, 3, 1, 2), -2, (1, 3, 2)),
    a_longer_axis_stays=((1, 3, 1), [0, 1], (3, 1)),
    to_0d=((1, 1), [], ()),
    zero_d=((), 0, ()),
    zero_size=((1, 0), None, (0,)),
)
@test_with_pir_api
def test_squeeze(shape, axis, expected):
    check_view(lambda x: paddle.squeeze(x, axis), shape, expected)


@test_with_pir_api
def test_squeeze_by_tensors():
    check_view(paddle.squeeze, (1, 3, 1), (3,), [0, -1])
    check_view(lambda x, axis: paddle.squeeze(x, [0, axis]), (1, 1, 3, 1), (1, 3), [3])


@cases(
    "shape, target, expected",
    inferred_size=((2, 3, 4), [4, -1], (4, 6)),
    zero_copies=((2, 3, 4), [-1, 0, 2], (4, 3, 2)),
    to_0d=((1, 1), [], ()),
    from_0d=((), [1, -1], (1, 1)),
    zero_is_a_size_if_the_input_is_empty=((2, 0), [0, 5], (0, 5)),
    inferred_to_be_empty=((0, 3), [3, -1], (3, 0)),
    inferred_beside_a_zero=((0, 6), [0, 2, -1], (0, 2, 3)),
)
@test_with_pir_api
def test_reshape(shape, target, expected):
    check_view(lambda x: paddle.reshape(x, target), shape, expected)


@test_with_pir_api
def test_reshape_by_tensors():
    check_view(paddle.reshape, (2, 3, 4), (2, 12), np.int32([0, -1]))
    check_view(lambda x, size: paddle.reshape(x, [-1, size, 2]), (2, 3, 4), (3, 4, 2), [4])
    check_view(lambda x, y: paddle.reshape(x, paddle.shape(y)), (6,), (3, 2), np.ones((3, 2)))


@cases(
    "shape, axes, expected",
    everything=((2, 3, 4), (), (24,)),
    the_middle=((2, 3, 4, 5), (1, -2), (2, 12, 5)),
    one_axis=((2, 3), (1, 1), (2, 3)),
    zero_d=((), (), (1,)),
    zero_size=((2, 0, 3), (1,), (2, 0)),
)
@test_with_pir_api
def test_flatten(shape, axes, expected):
    check_view(lambda x: paddle.flatten(x, *axes), shape, expected)


@cases(
    "function, expected",
    unsqueeze=(lambda x: x.unsqueeze(1), (-1, 1, 3, 4)),
    constant_axis=(lambda x: x.unsqueeze(paddle.full([1], 1, "int32")), (-1, 1, 3, 4)),
    fed_axis=(lambda x: x.unsqueeze(static.data("axis", [1], "int32")), (-1, -1, -1, -1)),
    squeeze_of_the_open_axis=(lambda x: x.squeeze(0), (3, 4)),
    reshape_that_copies_the_open_size=(lambda x: x.reshape([0, -1]), (-1, 12)),
    reshape_that_cannot_infer=(lambda x: x.reshape([2, -1]), (2, -1)),
    flatten=(lambda x: x.flatten(0, 1), (-1, 4)),
)
@test_with_pir_api
def test_what_is_inferred_from_an_open_batch_size(function, expected):
    assert inferred(function, [-1, 3, 4]) == expected


@cases("shape, axis", first=((2, 3), 0), last=((2, 3), -1), zero_d=((), 0), zero_size=((0, 2), 1))
@test_with_pir_api
def test_stack(shape, axis):
    x, y = counting(*shape), -counting(*shape)
    out, x_grad, y_grad = differentiate(
        lambda *parts: paddle.stack(parts, axis), x, y, weights=np.stack([2 * y, 3 * x], axis)
    )
    assert_same(out, np.stack([x, y], axis))
    assert_same(x_grad, 2 * y)
    assert_same(y_grad, 3 * x)


@cases(
    "call, error, message",
    float_axis=(lambda x: x.unsqueeze(2.1), TypeError, "must be an int, a tensor, or a list"),
    no_axis=(lambda x: x.unsqueeze(None), TypeError, "must be an int, a tensor, or a list"),
    array_input=(lambda x: paddle.unsqueeze(np.ones(2), 0), TypeError, "must be a tensor"),
    float_tensor=(lambda x: x.unsqueeze(static.data("a", [1])), TypeError, "float32"),
    axis_too_large=(lambda x: x.unsqueeze(3), ValueError, r"must be in \[-3, 2\]"),
    axis_too_small=(lambda x: x.unsqueeze([0, -5]), ValueError, r"must be in \[-4, 3\]"),
    unknown_number_of_axes=(
        lambda x: x.unsqueeze(static.data("a", [-1], "int64")),
        ValueError,
        "1-D with a fixed length",
    ),
    two_axes_in_one_list_entry=(
        lambda x: x.unsqueeze([static.data("a", [2], "int64")]),
        ValueError,
        "must have one element",
    ),
    squeeze_out_of_range=(lambda x: x.squeeze(2), ValueError, "out of range"),
    reshape_to_another_size=(lambda x: x.reshape([4, 2]), ValueError, "cannot reshape"),
    reshape_with_a_remainder=(lambda x: x.reshape([4, -1]), ValueError, "cannot reshape"),
    two_inferred_sizes=(lambda x: x.reshape([-1, -1]), ValueError, "only one size"),
    negative_size=(lambda x: x.reshape([-2, 3]), ValueError, "it must be -1"),
    nothing_to_copy=(lambda x: x.reshape([2, 3, 0]), ValueError, "no dimension to copy"),
    flatten_backwards=(lambda x: x.flatten(1, 0), ValueError, "comes after"),
    stack_of_two_shapes=(lambda x: paddle.stack([x, x.flatten()]), ValueError, "must be equal"),
)
@test_with_pir_api
def test_a_bad_argument(call, error, message):
    with pytest.raises(error, match=message):
        call(static.data("x", [2, 3]))


@test_with_pir_api
def test_fed_axes_and_sizes_are_checked_when_they_run():
    with pytest.raises(ValueError, match="axis 5 is out of range"):
        evaluate(paddle.unsqueeze, counting(2, 3), [5])
    with pytest.raises(ValueError, match=r"cannot reshape \[2, 3\] to \[4, 2\]"):
        evaluate(paddle.reshape, counting(2, 3), [4, 2])
