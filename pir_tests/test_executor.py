"""Feeds, fetches, scopes, and who owns which array."""

import numpy as np
import pytest
from helpers import assert_same, data, run, start

import minigraph as paddle
from minigraph import static
from minigraph.nn.initializer import Constant
from minigraph.pir_utils import test_with_pir_api
from minigraph.testing import convert_float_to_uint16

X = np.arange(6, dtype="float32").reshape(2, 3)
VIEWS = {
    "itself": lambda t: t,
    "assign": paddle.assign,
    "reshape": lambda t: t.reshape([-1]),
    "cast": lambda t: t.astype("float32"),
    "scale": lambda t: t * 1,
    "dropout": lambda t: paddle.nn.functional.dropout(t, training=False),
}


def stored(name):
    return np.array(static.global_scope().find_var(name).get_tensor())


@pytest.mark.parametrize("view", VIEWS)
@test_with_pir_api
def test_changing_a_fetched_array_changes_nothing_else(view):
    weight = static.create_parameter([2, 3], "float32", default_initializer=Constant(5))
    of_weight, of_x = VIEWS[view](weight), VIEWS[view](data("x", X))
    start()
    fed = X.copy()
    *changed, twin = run([of_weight, of_x, of_x], x=fed)
    for array in changed:
        array[...] = -1
    assert_same(stored(weight.name), np.full((2, 3), 5, "float32"))
    assert_same(fed, X)
    assert_same(twin.reshape(2, 3), X)


@pytest.mark.parametrize("view", VIEWS)
@test_with_pir_api
def test_the_scope_shares_no_memory_with_a_feed_or_a_fetch(view):
    state = static.create_global_var([6], 0, "float32")
    paddle.assign(VIEWS[view](data("x", X.ravel())), state)
    start()
    fed = X.flatten()
    fetched = run(state, x=fed)
    fed[...] = fetched[...] = -1
    assert_same(stored(state.name), X.ravel())


@test_with_pir_api
def test_rewriting_data_leaves_the_fed_array_alone():
    x = data("x", X)
    paddle.assign(x + 1, x)
    fed = X.copy()
    fed.flags.writeable = False
    assert_same(run(x, x=fed), X + 1)


@test_with_pir_api
def test_open_dimensions_take_any_size_in_each_run():
    total = static.data("x", [-1, 3]).sum(0)
    for rows in (2, 0, 1):
        assert_same(run(total, x=X[:rows]), X[:rows].sum(0))


@test_with_pir_api
def test_the_layout_of_a_feed_changes_no_bit():
    values = np.random.rand(300, 200).astype("float32")
    x = data("x", values)
    fetches = [x.sum(0), x.mean(), paddle.matmul(x, x, True)]
    expected = run(fetches, x=values)
    for variant in (
        np.asfortranarray(values),
        np.repeat(values, 2, 1)[:, ::2],
        values.astype(">f4"),
    ):
        for got, want in zip(run(fetches, x=variant), expected, strict=True):
            assert_same(got, want)


@pytest.mark.parametrize(
    ("dtype", "fed", "expected"),
    [
        ("float32", [1, 2.5], np.float32([1, 2.5])),
        ("int8", [[3]], np.int8([[3]])),
        ("float64", 2, np.float64(2)),
        ("int32", [], np.int32([])),
        ("float32", np.float32(3), np.float32(3)),
    ],
)
@test_with_pir_api
def test_python_numbers_take_the_declared_dtype(dtype, fed, expected):
    assert_same(run(static.data("x", expected.shape, dtype), x=fed), expected)


@test_with_pir_api
def test_bfloat16_is_fed_as_itself_or_as_its_bits():
    doubled = static.data("x", [2, 3], "bfloat16") * 2
    once = run(doubled, x=convert_float_to_uint16(X))
    assert once.dtype.name == "bfloat16"
    assert_same(run(doubled, x=once).astype("float32"), X * 4)


@test_with_pir_api
def test_only_the_feeds_that_the_fetches_need_are_required():
    x, y = data("x", X), data("y", X)
    _ = x + y
    assert_same(run(x * 2, x=X), X * 2)


@test_with_pir_api
def test_a_feed_that_the_program_lacks_gets_a_warning():
    out = data("image", X) + 1
    with pytest.warns(UserWarning, match="'images' is not an input.*did you mean 'image'"):
        assert_same(run(out, image=X, images=X), X + 1)


@test_with_pir_api
def test_a_program_that_grows_is_planned_again():
    x = data("x", X)
    assert_same(run(x, x=X), X)
    paddle.assign(x * 3, x)
    assert_same(run(x, x=X), X * 3)


@test_with_pir_api
def test_a_list_of_gradients_can_stand_in_the_fetch_list():
    x = data("x", X)
    square = x * x
    executor = static.Executor()
    value, gradient = executor.run(feed={"x": X}, fetch_list=[square, static.gradients(square, x)])
    executor.close()
    assert_same(value, X * X)
    assert_same(gradient, 2 * X)


@test_with_pir_api
def test_scopes_hold_their_own_parameters():
    weight = static.create_parameter([1], "float32", default_initializer=Constant(1))
    outer, inner = static.global_scope(), static.Scope()
    start()
    with static.scope_guard(inner):
        assert static.global_scope() is inner and inner.find_var(weight.name) is None
        given = np.float32([7])
        inner.var(weight.name).get_tensor().set(given, paddle.CPUPlace())
        given[0] = 8
        assert run(weight).tolist() == [7]
    assert static.global_scope() is outer and run(weight).tolist() == [1]
    assert static.Executor().run(fetch_list=[weight], scope=inner)[0].tolist() == [7]
    assert inner.local_var_names() == [weight.name]
    assert inner.find_var(weight.name).get_tensor().shape() == [1]
