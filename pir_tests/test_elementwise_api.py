"""maximum and its companions, and the dtype in which two operands meet."""

import numpy as np
import pytest
from api_calls import FLOATS, HALVES, cases, counting, differentiate, evaluate
from helpers import assert_same

import minigraph as paddle
from minigraph import static
from minigraph.nn import functional as F
from minigraph.pir_utils import test_with_pir_api

inf, nan = np.inf, np.nan


@cases(
    "x_shape, y_shape",
    same_shape=((13, 17), (13, 17)),
    both_0d=((), ()),
    x_0d=((), (3, 4)),
    y_0d=((3, 4), ()),
    one_element=((3, 4), (1,)),
    x_shorter=((4,), (2, 3, 4)),
    both_stretch=((2, 1, 4), (3, 1)),
    zero_size=((2, 0, 3), (1, 3)),
)
@test_with_pir_api
def test_maximum_broadcasts_and_each_operand_gets_the_gradient_where_it_wins(x_shape, y_shape):
    x, y = np.random.uniform(size=x_shape), np.random.uniform(size=y_shape)
    weights = counting(*np.broadcast_shapes(x_shape, y_shape))
    out, *grads = differentiate(paddle.maximum, x, y, weights=weights)
    assert_same(out, np.maximum(x, y))
    for operand, wins, grad in zip((x, y), (x > y, y > x), grads, strict=True):
        source = np.broadcast_to(np.arange(operand.size).reshape(operand.shape), out.shape)
        totals = [weights[wins & (source == i)].sum() for i in range(operand.size)]
        assert_same(grad, np.reshape(totals, operand.shape))
    assert_same(evaluate(paddle.maximum, x, y, open_sizes=True), out)


@pytest.mark.parametrize("dtype", FLOATS)
@cases("function, sign", maximum=(paddle.maximum, 1), minimum=(paddle.minimum, -1))
@test_with_pir_api
def test_a_tie_shares_the_gradient_and_nan_spreads_but_gets_none(function, sign, dtype):
    rows = [  # x, y, the maximum, and its derivatives
        (2, 1, 2, 1, 0),
        (-inf, 1, 1, 0, 1),
        (3, 3, 3, 0.5, 0.5),
        (inf, inf, inf, 0.5, 0.5),
        (nan, 1, nan, 0, 0),
        (1, nan, nan, 0, 0),
    ]
    x, y, *expected = (np.array(rows) * [sign, sign, sign, 1, 1]).T.astype(dtype)
    assert_same(np.stack(differentiate(function, x, y)), np.stack(expected))


@test_with_pir_api
def test_maximum_of_a_value_and_itself_passes_the_whole_gradient():
    _, grad = differentiate(lambda x: paddle.maximum(x, x), counting(3))
    assert_same(grad, np.ones(3))


@test_with_pir_api
def test_maximum_of_int64_is_exact_at_the_ends_of_the_range():
    x, y = [-(2**63), 2**63 - 1, 2**53], [1 - 2**63, 2**63 - 2, 2**53 + 1]
    assert_same(evaluate(paddle.maximum, x, y), [1 - 2**63, 2**63 - 1, 2**53 + 1])


@test_with_pir_api
def test_maximum_of_nan_and_inf_cast_to_int64_compares_whatever_the_cast_gave():
    x, y = [nan, inf, -inf, 4.0], np.array([2, -1, 5, 3])
    cast = evaluate(lambda x: x.astype("int64"), x)  # the device chooses these integers
    out = evaluate(lambda x, y: paddle.maximum(x.astype("int64"), y), x, y)
    assert_same(out, np.maximum(cast, y))


@test_with_pir_api
def test_mixed_precisions_give_each_gradient_in_its_input_s_dtype():
    out, x_grad, y_grad = differentiate(paddle.maximum, np.float32([1, -1]), [0.1, 0.1])
    assert_same(out, [1, 0.1])
    assert_same(x_grad, np.float32([1, 0]))
    assert_same(y_grad, [0.0, 1.0])


@cases(
    "function, expected",  # the result and its two gradients, at x = [7, -7] and y = 2
    add=(paddle.add, ([9, -5], [1, 1], 2)),
    subtract=(paddle.subtract, ([5, -9], [1, 1], -2)),
    multiply=(paddle.multiply, ([14, -14], [2, 2], 0)),
    divide=(paddle.divide, ([3.5, -3.5], [0.5, 0.5], 0)),
    remainder=(paddle.remainder, ([1, 1], [1, 1], 1)),
    minimum=(paddle.minimum, ([2, -7], [0, 1], 1)),
)
@test_with_pir_api
def test_a_companion_and_its_gradients(function, expected):
    for actual, values in zip(differentiate(function, [7.0, -7.0], 2.0), expected, strict=True):
        assert_same(actual, np.array(values, "float64"))
    out, x_grad, y_grad = differentiate(function, np.ones((0, 2)), [1.0, 2.0])
    assert (out.shape, x_grad.shape) == ((0, 2), (0, 2))
    assert_same(y_grad, np.zeros(2))


@test_with_pir_api
def test_the_gradients_of_a_quotient_real_and_complex():
    assert_same(np.array(differentiate(paddle.divide, 3.0, 2.0)), [1.5, 0.5, -0.75])
    # Complex gradients are the conjugates of 1 / y and -x / y**2.
    assert_same(np.array(differentiate(paddle.divide, 4 + 4j, 2j)), [2 - 2j, 0.5j, 1 - 1j])


@test_with_pir_api
def test_divide_makes_floats_of_integers_but_the_op_truncates():
    x, y = np.int32([7, -7]), np.int32([2, 2])
    assert_same(evaluate(paddle.divide, x, y), np.float32([3.5, -3.5]))
    assert_same(evaluate(paddle._C_ops.divide, x, y), np.int32([3, -3]))


@test_with_pir_api
def test_floats_divide_by_zero_as_ieee_says():
    out = evaluate(paddle.divide, [1, -1, 0, inf, 1, nan], [0, 0, 0, inf, inf, 1])
    assert_same(out, [inf, -inf, nan, nan, 0, nan])


@pytest.mark.parametrize("dtype", ["int32", "int64", "float16", "float64"])
@test_with_pir_api
def test_floor_divide_and_remainder_round_down(dtype):
    x, y = np.array([[7, -7, 7, -7, 6], [2, 2, -2, -2, -3]], dtype)
    assert_same(evaluate(paddle.floor_divide, x, y), np.array([3, -4, -4, 3, -2], dtype))
    assert_same(evaluate(paddle.remainder, x, y), np.array([1, 1, -1, -1, 0], dtype))


@cases("function", floor_divide=paddle.floor_divide, remainder=paddle.remainder)
@test_with_pir_api
def test_integer_division_by_zero_is_an_error(function):
    with pytest.raises(ValueError, match="integer division by zero"):
        evaluate(function, [1, 2], [1, 0])


@test_with_pir_api
def test_pow_by_a_tensor_has_finite_gradients_at_a_base_of_0():
    out, x_grad, y_grad = differentiate(paddle.pow, [2.0, 0.0, 0.0], [3.0, 2.0, 0.0])
    np.testing.assert_allclose(out, [8, 0, 1], rtol=1e-15)
    np.testing.assert_allclose(x_grad, [12, 0, 0], rtol=1e-15)
    np.testing.assert_allclose(y_grad, [8 * np.log(2), 0, 0], rtol=1e-15)


@test_with_pir_api
def test_a_negative_power_of_an_integer_truncates():
    assert_same(evaluate(lambda x: paddle.pow(x, -3), [2, 1, -1]), [0, 1, -1])


@cases(
    "x, y, expected",  # a dtype in a list stands for a vector, and one alone for a 0-D tensor
    two_halves=(["float16"], ["bfloat16"], "float32"),
    half_and_single=(["float16"], ["float32"], "float32"),
    half_and_double=(["bfloat16"], ["float64"], "float64"),
    single_and_complex=(["float32"], ["complex64"], "complex64"),
    double_and_complex=(["float64"], ["complex64"], "complex128"),
    integer_and_complex=(["int64"], ["complex64"], "complex64"),
    a_0d_double_does_not_widen=(["float32"], "float64", "float32"),
    a_0d_integer_does_not_widen=(["int32"], "int64", "int32"),
    a_0d_float_lifts_integers=(["int32"], "float64", "float64"),
    two_0d_floats=("float32", "float64", "float64"),
    two_0d_integers=("int32", "int64", "int64"),
    two_0d_bytes=("uint8", "int8", "int16"),
)
@test_with_pir_api
def test_promotion_in_either_order(x, y, expected):
    x, y = (np.array([3], t[0]) if isinstance(t, list) else np.array(3, t) for t in (x, y))
    nine = np.full(np.broadcast_shapes(x.shape, y.shape), 9, expected)
    assert_same(evaluate(paddle.multiply, x, y), nine)
    assert_same(evaluate(paddle.multiply, y, x), nine)


@cases(
    "call, x, y, message",
    integer_and_float=(paddle.add, "int32", "float32", "no common dtype"),
    two_integers=(paddle.maximum, "int32", "int64", "no common dtype"),
    maximum_of_bool=(paddle.maximum, "bool", "bool", "is bool, but must be"),
    minimum_of_complex=(paddle.minimum, "complex64", "float32", "is complex64, but must be"),
    subtract_of_bool=(paddle.subtract, "bool", "bool", "is bool, but must be"),
    the_op_does_not_promote=(paddle._C_ops.add, "float32", "float64", "must have one dtype"),
    add_n_does_not_promote=(lambda *xs: paddle.add_n(xs), "float32", "float64", "one dtype"),
    no_tensor=(lambda x, y: paddle.maximum(1, 2), "int32", "int32", "must be a tensor"),
    a_list=(lambda x, y: paddle.maximum(x, [1]), "int32", "int32", "must be a tensor"),
)
@test_with_pir_api
def test_operands_of_the_wrong_type(call, x, y, message):
    with pytest.raises(TypeError, match=message):
        call(static.data("x", [2], x), static.data("y", [2], y))


@pytest.mark.parametrize("open_sizes", [False, True])
@test_with_pir_api
def test_shapes_that_do_not_fit_are_refused_when_built_or_run(open_sizes):
    for function, message in (
        (paddle.maximum, "not (be )?broadcast"),
        (lambda *terms: paddle.add_n(terms), "shapes must be equal"),
        (paddle.matmul, "inner sizes differ"),
    ):
        with pytest.raises(ValueError, match=message):
            evaluate(function, counting(2, 3), counting(2, 2), open_sizes=open_sizes)


@test_with_pir_api
def test_add_n_gives_a_repeated_term_each_of_its_gradients():
    results = differentiate(lambda x, y: paddle.add_n([x, y, x]), 1.0, 10.0)
    assert_same(np.array(results), [12.0, 2.0, 1.0])
    with pytest.raises(ValueError, match="at least one input"):
        paddle.add_n([])


@pytest.mark.parametrize("dtype", HALVES)
@test_with_pir_api
def test_add_n_accumulates_halves_in_float32(dtype):
    big, one = np.array([[4096], [1]], dtype)
    assert_same(evaluate(lambda big, one: paddle.add_n([big, one, -big]), big, one), one)


@cases(
    "arguments, expected, gradient",
    bias_last=({}, [7, -5], [3, 3]),
    bias_first=({"bias_after_scale": False}, [9, -3], [3, 3]),
    activated=({"act": "relu"}, [7, 0], [3, 0]),
)
@test_with_pir_api
def test_scale_by_a_number_and_by_a_tensor(arguments, expected, gradient):
    for function in (
        lambda x, factor: paddle.scale(x, 3, 1, **arguments),
        lambda x, factor: paddle.scale(x, factor, 1, **arguments),
    ):
        out, grad, factor_grad = differentiate(function, [2.0, -2.0], [3.0])
        assert_same(np.stack([out, grad]), np.array([expected, gradient], "float64"))
        assert factor_grad is None


@test_with_pir_api
def test_scale_takes_only_a_real_factor_even_for_a_complex_input():
    x = static.data("x", [2], "complex64")
    for factor in (1j, static.data("factor", [1], "complex64")):
        with pytest.raises(TypeError, match="must be a real number"):
            paddle.scale(x, factor)


@test_with_pir_api
def test_relu_has_gradient_0_at_0():
    assert_same(np.stack(differentiate(F.relu, [-2.0, 0.0, 3.0])), [[0.0, 0, 3], [0, 0, 1]])


@pytest.mark.parametrize("slope", [None, 0.1, -0.3, 1.7])
@test_with_pir_api
def test_leaky_relu_has_gradient_1_at_0_and_keeps_its_slope_in_float64(slope):
    given, slope = ([], 0.01) if slope is None else ([slope], slope)
    out, grad = differentiate(lambda x: F.leaky_relu(x, *given), [-3.0, 0.0, 3.0])
    assert_same(out, [-3 * slope, 0, 3])
    assert_same(grad, [slope, 1, 1])


@test_with_pir_api
def test_matmul_broadcasts_batches_with_both_operands_transposed():
    x, y, weights = counting(2, 1, 4, 3), counting(3, 2, 4), counting(2, 3, 3, 2)
    out, x_grad, y_grad = differentiate(
        lambda x, y: paddle.matmul(x, y, True, True), x, y, weights=weights
    )
    assert_same(out, np.einsum("aki,bjk->abij", x[:, 0], y))
    assert_same(x_grad, np.einsum("abij,bjk->aki", weights, y)[:, None])
    assert_same(y_grad, np.einsum("abij,aki->bjk", weights, x[:, 0]))


@test_with_pir_api
def test_matmul_takes_an_empty_inner_size_but_no_0d_operand():
    assert_same(evaluate(paddle.matmul, np.ones((2, 0)), np.ones((0, 3))), np.zeros((2, 3)))
    with pytest.raises(ValueError, match="operands need a dimension"):
        evaluate(paddle.matmul, 1.0, [1.0])


@test_with_pir_api
def test_the_pow_op_refuses_a_complex_exponent_for_a_real_base():
    with pytest.raises(TypeError, match="complex number cannot be applied to a float32"):
        paddle._C_ops.pow(static.data("x", [2]), 1j)
