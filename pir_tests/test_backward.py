"""Gradients through graphs: accumulation, what stops them, and rewritten variables."""

import numpy as np
import pytest
from helpers import assert_same, data, run, start

import minigraph as paddle
from minigraph import static
from minigraph.nn.initializer import Constant
from minigraph.pir_utils import test_with_pir_api

X, Y = np.array([1.0, -2.0, 3.0]), np.array([4.0, 5.0, -6.0])


def gradients_at(targets, inputs, *args, **kwargs):
    found = static.gradients(targets, inputs, *args, **kwargs)
    feed = {
        name: value
        for name, value in {"x": X, "y": Y}.items()
        if name in static.default_main_program().names
    }
    return [None if gradient is None else run(gradient, **feed).tolist() for gradient in found]


@test_with_pir_api
def test_contributions_add_from_the_last_use_to_the_first():
    x = data("x", np.float32([1]))
    uses = [x * 1.0, x * 1e8, x * -1e8]
    [gradient] = static.gradients(paddle.add_n(uses), x)
    assert run(gradient, x=np.float32([1])).tolist() == [1.0]  # the other order rounds the 1 away


@test_with_pir_api
def test_several_targets_each_with_its_own_weights():
    x, y = data("x", X), data("y", Y)
    square = x * x
    assert gradients_at([square, square * 3, x], x, [y, None, y]) == [
        (2 * X * Y + 6 * X + Y).tolist()
    ]


@test_with_pir_api
def test_an_intermediate_and_an_unrelated_input():
    x, y = data("x", X), data("y", Y)
    middle = x * 2
    assert gradients_at(middle * middle, [middle, x, y]) == [
        (4 * X).tolist(),
        (8 * X).tolist(),
        None,
    ]


@pytest.mark.parametrize("how", ["stop_gradient", "detach", "no_grad_set", "no_grad_set by name"])
@test_with_pir_api
def test_a_stopped_value_is_a_constant(how):
    x = data("x", X)
    factor = x * 3
    factor = factor.detach() if how == "detach" else factor
    out = x * factor
    if how == "stop_gradient":
        factor.stop_gradient = True
    frozen = {"no_grad_set": {factor}, "no_grad_set by name": [factor.name]}.get(how)
    assert gradients_at(out, [x, factor], no_grad_set=frozen) == [(3 * X).tolist(), None]


@test_with_pir_api
def test_stop_gradient_follows_from_the_inputs():
    x, constant = data("x", X), static.data("y", [3], "float64")
    flags = [v.stop_gradient for v in (constant, constant * 2, x * constant, x.detach(), x > 0)]
    assert flags == [True, True, False, True, True]
    assert gradients_at(x * constant, [constant, x]) == [None, Y.tolist()]
    assert gradients_at(constant * 2, x) == [None]


@test_with_pir_api
def test_no_gradient_passes_an_integer_or_reaches_an_attribute():
    x, factor = data("x", X), data("y", Y).mean()
    out = paddle.scale(x, factor) + x.astype("int64").astype("float64")
    assert gradients_at(out, [x, factor]) == [[Y.mean()] * 3, None]


@test_with_pir_api
def test_asking_twice_gives_two_gradients():
    x = data("x", X)
    assert gradients_at(x * 2, x) == [[2, 2, 2]]
    assert gradients_at(x * 5, x) == [[5, 5, 5]]
    assert run("x@GRAD", x=X).tolist() == [2, 2, 2]


@test_with_pir_api
def test_a_gradient_reads_each_value_as_it_was_before_it_was_rewritten():
    x = data("x", X)
    total = paddle.zeros([3], "float64")
    paddle.assign(x * x, total)
    paddle.assign(total * total, total)
    paddle.assign(x + 100, x)
    assert not total.stop_gradient
    assert gradients_at(total, [x, total]) == [(4 * X**3).tolist(), (2 * X**2).tolist()]


@test_with_pir_api
def test_a_value_that_is_overwritten_passes_no_gradient_on():
    x, y = data("x", X), data("y", Y)
    out = x * 2
    paddle.assign(y * 3, out)
    assert gradients_at(out, [x, y]) == [None, [3, 3, 3]]


@test_with_pir_api
def test_append_backward_pairs_trainable_parameters_with_gradients():
    def parameter(name, **attr):
        return static.create_parameter(
            [3], "float64", attr=paddle.ParamAttr(name, Constant(2), **attr)
        )

    a, b, frozen, _ = (
        parameter("a"),
        parameter("b"),
        parameter("c", trainable=False),
        parameter("d"),
    )
    loss = (data("x", X) * a * b * frozen).sum()
    pairs = static.append_backward(loss)
    assert [(p.name, g.name) for p, g in pairs] == [("a", "a@GRAD"), ("b", "b@GRAD")]
    assert [p.name for p, _ in static.append_backward(loss, ["b", b])] == ["b"]
    assert [p.name for p, _ in static.append_backward(loss, no_grad_set={"b"})] == ["a"]
    start()
    assert_same(run("a@GRAD", x=X), 4 * X)
    assert_same(run("x@GRAD", x=X), np.full(3, 8.0))


@pytest.mark.parametrize(
    ("ask", "error", "message"),
    [
        (lambda x, v: static.gradients([], x), ValueError, "at least one target"),
        (lambda x, v: static.gradients(X, x), TypeError, "a target must be a tensor"),
        (lambda x, v: static.gradients(v["int"], x), TypeError, "is int32, but must be one of"),
        (lambda x, v: static.gradients(x, x, [x, x]), ValueError, "2 target gradients for 1"),
        (lambda x, v: static.gradients(x, x, v["int"]), TypeError, "another dtype"),
        (lambda x, v: static.gradients(x, x, v["sum"]), ValueError, "another shape"),
        (lambda x, v: static.gradients(x, x, no_grad_set=["z"]), ValueError, "has no 'z'"),
        (lambda x, v: static.gradients(v["slope"], x), NotImplementedError, "double gradients"),
    ],
)
@test_with_pir_api
def test_a_refused_request_adds_no_op(ask, error, message):
    x = data("x", X)
    values = {"int": x.astype("int32"), "sum": x.sum(), "slope": static.gradients(x * x, x)[0] * x}
    before = str(static.default_main_program())
    with pytest.raises(error, match=message):
        ask(x, values)
    assert str(static.default_main_program()) == before
