"""Calls that Paddle's own tests make, each with the answer that Paddle 3.3.1 gives."""

import numpy as np
import pytest
from api_calls import cases, counting, evaluate
from helpers import assert_same, data, run, start

import minigraph as paddle
from minigraph import static
from minigraph.pir_utils import test_with_pir_api

X = counting(2, 3)


@cases("name, dtype", float=("float", "float64"), int=("int", "int64"))
@test_with_pir_api
def test_python_s_names_for_dtypes(name, dtype):
    assert static.data("x", [2], name).dtype.name == dtype


@test_with_pir_api
def test_a_whole_exponent_keeps_the_function_s_integers_but_not_the_operator_s():
    x = np.array([1, 3])
    assert_same(evaluate(lambda x: paddle.pow(x, 2.0), x), [1, 9])
    assert_same(evaluate(lambda x: x**2.0, x), np.float32([1, 9]))
    assert_same(evaluate(lambda x: paddle.pow(x + 1, -1.0), x), np.float32([0.5, 0.25]))


@test_with_pir_api
def test_a_float_tensor_in_a_shape():
    assert_same(evaluate(lambda x: x.reshape([paddle.full([], 3), 2]), X), X.reshape(3, 2))
    assert_same(evaluate(lambda x: x.expand([paddle.full([], 1), 2, 3]), X), X[None])


@test_with_pir_api
def test_a_tensor_array_is_joined_and_may_persist():
    array = paddle.tensor.create_array("float64", [data("x", X)] * 2)
    array.persistable = True
    joined, stacked = run([paddle.concat(array, 1), paddle.stack(array, 1)], x=X)
    assert_same(joined, np.concatenate([X, X], 1))
    assert_same(stacked, np.stack([X, X], 1))


@test_with_pir_api
def test_append_backward_reaches_a_computed_tensor():
    x = paddle.full([2], 3.0, name="x")
    x.stop_gradient = False
    static.append_backward((x * x).sum())
    assert_same(run(f"{x.name}@GRAD"), np.float32([6, 6]))


@test_with_pir_api
def test_c_ops_take_paddle_s_arguments_in_its_order():
    assert_same(evaluate(lambda x: paddle._C_ops.slice(x, [1], [1], [2], [1], [1]), X), X[:, 1])
    image, weight = counting(1, 1, 2, 2), counting(1, 1, 1, 1) * 2
    how = [1, 1], [0, 0], "EXPLICIT", [1, 1], 1, "NCDHW"
    assert_same(evaluate(lambda x, w: paddle._C_ops.conv2d(x, w, *how), image, weight), 2 * image)


@test_with_pir_api
def test_amsgrad_keeps_the_largest_second_moment():
    weight = paddle.create_parameter([1], "float64", "w", is_bias=True)
    paddle.optimizer.Adam(1.0, 0.0, 0.0, 0.0, amsgrad=True).minimize(weight * data("x", [1.0]))
    start()
    assert_same(run(weight, x=np.array([4.0])), [-1.0])
    assert_same(run(weight, x=np.array([1.0])), [-1.25])


@test_with_pir_api
def test_a_python_float_feeds_an_integer_only_if_it_is_whole():
    x = static.data("x", [], "int64")
    assert_same(run(x + 1, x=1.0), np.int64(2))
    with pytest.raises(ValueError, match="must have dtype int64"):
        run(x + 1, x=1.5)
