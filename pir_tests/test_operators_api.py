"""Python's operators, and the methods, on the values of both IRs."""

import operator

import numpy as np
import pytest
from api_calls import cases, counting, differentiate, evaluate
from helpers import assert_same, data, run

import minigraph as paddle
from minigraph import static
from minigraph.pir_utils import test_with_pir_api

X, Y = np.array([[7.0, -7.0, 2.0], [-0.5, 3.0, 4.0]]), np.array([2.0, -4.0, 2.0])

METHODS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less_than",
    "le": "less_equal",
    "gt": "greater_than",
    "ge": "greater_equal",
    "matmul": "matmul",
}


@pytest.mark.parametrize(("name", "method"), METHODS.items(), ids=list(METHODS))
@test_with_pir_api
def test_operator_dunder_method_and_function_all_match_numpy(name, method):
    apply, x, y = getattr(operator, name), data("x", X), data("y", Y)
    forms = [
        apply(x, y),
        getattr(x, f"__{name}__")(y),
        getattr(x, method)(y),
        getattr(paddle, method)(x, y),
        apply(x, Y),
        apply(X, y),
    ]
    for out in run(forms, x=X, y=Y):
        assert_same(out, apply(X, Y))


@pytest.mark.parametrize("name", [name for name in METHODS if name != "matmul"])
@test_with_pir_api
def test_a_number_on_either_side_keeps_float64_precision(name):
    apply = getattr(operator, name)
    for array in (X, np.array(0.3), np.ones((0, 2))):
        with static.program_guard(static.Program(), static.Program()):
            x = data("x", array)
            right, left = run([apply(x, 0.3), apply(0.3, x)], x=array)
        assert_same(right, apply(array, 0.3))
        assert_same(left, apply(0.3, array))


@test_with_pir_api
def test_dividing_by_a_number_is_not_multiplying_by_its_reciprocal():
    assert_same(evaluate(lambda x: x / 7, 168.0), 24.0)
    assert_same(evaluate(lambda x: x / 49, 49.0), 1.0)


@test_with_pir_api
def test_power_in_every_form():
    base, exponent = counting(3), np.array([0.1, -2.0, 3.0])
    x, y = data("x", base), data("y", exponent)
    powers = run([x**y, x.pow(y), x.__pow__(y), base**y, x**0.1, 0.1**x], x=base, y=exponent)
    # A GPU's pow may round its last bit differently.
    np.testing.assert_allclose(powers, [*[base**exponent] * 4, base**0.1, 0.1**base], rtol=1e-15)


@cases(
    "function, gradient",
    negative=(operator.neg, -1),
    plus=(lambda x: 3 + x, 1),
    minus=(lambda x: x - 3, 1),
    from_a_number=(lambda x: 3 - x, -1),
    times=(lambda x: 0.1 * x, 0.1),
    over=(lambda x: x / 4, 0.25),
    reciprocal=(lambda x: 3 / x, -0.75),
    cube=(lambda x: x**3, 12),
    exponential=(lambda x: 3**x, 9 * np.log(3)),
    modulo=(lambda x: 7 % x, -3),
)
@test_with_pir_api
def test_the_gradient_at_2_with_a_number(function, gradient):
    out, grad = differentiate(function, 2.0)
    np.testing.assert_allclose([out, grad], [function(2.0), gradient], rtol=1e-15)


@cases(
    "function, x, expected",
    int_keeps_int32=(lambda x: 2 - x, np.int32([7]), np.int32([-5])),
    float_lifts_int32=(lambda x: x * 0.5, np.int32([7]), np.float32([3.5])),
    float_keeps_float16=(lambda x: x + 0.5, np.float16([7]), np.float16([7.5])),
    numpy_scalar_is_a_number=(lambda x: np.float64(2) * x, np.float32([7]), np.float32([14])),
    int_lifts_bool=(lambda x: x + 1, [True, False], np.int64([2, 1])),
    true_division_of_ints=(lambda x: x / 2, np.int32([7]), np.float32([3.5])),
    reflected_true_division=(lambda x: 7 / x, np.int64([2]), np.float32([3.5])),
    floor_division_of_ints=(lambda x: x // 2, np.int32([-7]), np.int32([-4])),
    modulo_of_ints=(lambda x: x % -2, np.int32([7]), np.int32([-1])),
    power_of_ints=(lambda x: 2**x, np.int64([62]), np.int64([2**62])),
    int64_stays_exact=(lambda x: x * 3 + 1, [2**53 + 1], [3 * 2**53 + 4]),
    ints_compare_with_a_fraction=(lambda x: x < 2.5, [2, 3], [True, False]),
    uint8_wraps=(lambda x: x - 2, np.uint8([1]), np.uint8([255])),
    complex_number=(lambda x: x * 1j, np.complex64([1 + 2j]), np.complex64([-2 + 1j])),
)
@test_with_pir_api
def test_the_dtype_that_a_number_gives(function, x, expected):
    assert_same(evaluate(function, x), expected)


@test_with_pir_api
def test_negation_flips_the_sign_of_zero():
    assert np.signbit(evaluate(operator.neg, [0.0, -0.0])).tolist() == [True, False]


@test_with_pir_api
def test_nan_is_unequal_and_unordered():
    x = data("x", np.nan)
    results = run([x == x, x != x, x < x, x <= x, x > x, x >= x], x=np.array(np.nan))
    assert_same(np.stack(results), [False, True, False, False, False, False])


@test_with_pir_api
def test_augmented_assignment_leaves_the_old_value_alone():
    total = x = data("x", X)
    total += 1
    assert_same(np.stack(run([x, total], x=X)), np.stack([X, X + 1]))


@test_with_pir_api
def test_methods_match_numpy():
    x, y = data("x", X), data("y", Y)
    pairs = [
        (x.maximum(y), np.maximum(X, Y)),
        (x.minimum(y), np.minimum(X, Y)),
        (x.mod(y), X % Y),
        (x.floor_mod(y), X % Y),
        (x.mean(0, keepdim=True), X.mean(0, keepdims=True)),
        (x.sum(axis=1), X.sum(1)),
        (x.scale(2, 1), 2 * X + 1),
        (x.astype("int32"), X.astype("int32")),
        (x.cast(paddle.float16), X.astype("float16")),
        (x.clone(), X),
        (x.detach(), X),
    ]
    tensors, expected = zip(*pairs, strict=True)
    for out, array in zip(run(list(tensors), x=X, y=Y), expected, strict=True):
        assert_same(out, array)


@cases("shape", zero_d=[], open=[-1, 2, 3])
@test_with_pir_api
def test_three_spellings_of_the_rank(shape):
    x = static.data("x", shape)
    assert x.ndim == x.dim() == x.ndimension() == len(shape)


@test_with_pir_api
def test_item_takes_at_most_one_dimension():
    assert_same(evaluate(lambda x: x.item(), 2.5), 2.5)
    assert_same(evaluate(lambda x: x.item(), [2.5]), [2.5])
    with pytest.raises(TypeError, match="must be 0-D or 1-D"):
        static.data("x", [1, 1, 1]).item()


@test_with_pir_api
def test_other_types_are_left_to_python():
    x = static.data("x", [2])
    assert operator.eq(x, None) is False
    assert operator.ne(x, "x") is True
    for other in ("a", None, [1, 2]):
        with pytest.raises(TypeError, match="unsupported operand"):
            x - other


@test_with_pir_api
def test_values_are_keys_by_identity():
    x, y = static.data("x", [2]), static.data("y", [2])
    assert {x: "x", y: "y"}[y] == "y"


@test_with_pir_api
def test_a_number_that_the_dtype_cannot_hold_is_refused():
    with pytest.raises(ValueError, match="300 does not fit in int8"):
        static.data("x", [2], "int8") + 300


@test_with_pir_api
def test_a_zero_result_has_numpy_s_sign():
    zeros = np.array([0.0, -0.0])
    x = data("x", zeros)
    for apply in (operator.add, operator.sub, operator.mul):
        for got, expected in zip(
            run([apply(x, 0), apply(0, x)], x=zeros),
            [apply(zeros, 0), apply(0, zeros)],
            strict=True,
        ):
            assert_same(np.signbit(got), np.signbit(expected))


@test_with_pir_api
def test_asking_for_a_place_warns():
    with pytest.warns(UserWarning, match="no place before its program runs"):
        assert static.data("x", [1]).place is None
