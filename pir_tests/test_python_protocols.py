"""How the values of both IRs behave as Python objects, and results that only their bits show."""

import operator

import numpy as np
import pytest
from helpers import assert_same, data, run

import minigraph as paddle
from minigraph import static
from minigraph.pir_utils import test_with_pir_api

X = np.array([7.0, -7.0, 2.0])


@test_with_pir_api
def test_negation_flips_the_sign_of_zero():
    zeros = np.array([0.0, -0.0])
    assert np.signbit(run(-data("x", zeros), x=zeros)).tolist() == [True, False]


@test_with_pir_api
def test_augmented_assignment_leaves_the_old_value_alone():
    total = x = data("x", X)
    total += 1
    assert_same(np.stack(run([x, total], x=X)), np.stack([X, X + 1]))


@pytest.mark.parametrize("shape", [[], [-1, 2, 3]], ids=["zero_d", "open"])
@test_with_pir_api
def test_three_spellings_of_the_rank(shape):
    x = static.data("x", shape)
    assert x.ndim == x.dim() == x.ndimension() == len(shape)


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


@test_with_pir_api
def test_maximum_of_nan_and_inf_cast_to_int64_compares_whatever_the_cast_gave():
    x, y = np.array([np.nan, np.inf, -np.inf, 4.0]), np.array([2, -1, 5, 3])
    cast = data("x", x).astype("int64")  # the device chooses these integers
    chosen, out = run([cast, paddle.maximum(cast, static.data("y", [4], "int64"))], x=x, y=y)
    assert_same(out, np.maximum(chosen, y))
