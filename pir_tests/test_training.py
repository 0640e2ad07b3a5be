"""Parameters, layers and optimizers, against the same steps written out in NumPy."""

import numpy as np
import pytest
from helpers import assert_same, run, start

import minigraph as paddle
from minigraph import pir, static
from minigraph.nn import initializer
from minigraph.pir_utils import test_with_pir_api

RNG = np.random.default_rng(1)
X, TARGET, W = RNG.normal(size=(8, 3)), RNG.normal(size=(8, 2)), RNG.normal(size=(3, 2))


def regression(**weight_attr):
    attr = paddle.ParamAttr("w", initializer.Assign(W), **weight_attr)
    out = static.nn.fc(static.data("x", [-1, 3], "float64"), 2, weight_attr=attr, bias_attr=False)
    return ((out - TARGET) ** 2).mean()


def slope(w):
    return X.T @ (2 * (X @ w - TARGET) / TARGET.size)


@test_with_pir_api
def test_sgd_with_weight_decay_and_a_rate_of_the_parameter_s_own():
    loss = regression(learning_rate=0.5)
    optimizer = paddle.optimizer.SGD(0.2, weight_decay=0.01)
    optimizer.minimize(loss)
    assert optimizer.get_lr() == 0.2
    start()
    w = W
    for _ in range(5):
        got_loss, got_w = run([loss, "w"], x=X)
        np.testing.assert_allclose(got_loss, ((X @ w - TARGET) ** 2).mean(), rtol=1e-12)
        w = w - 0.1 * (slope(w) + 0.01 * w)
        np.testing.assert_allclose(got_w, w, rtol=1e-12)


@test_with_pir_api
def test_adam_updates_whether_or_not_anything_is_fetched():
    paddle.optimizer.Adam(0.1, beta1=0.8, beta2=0.9, epsilon=1e-3).minimize(regression())
    start()
    w, m, v = W, 0, 0
    for step in range(1, 6):
        run([], x=X)
        m, v = 0.8 * m + 0.2 * slope(w), 0.9 * v + 0.1 * slope(w) ** 2
        w = w - 0.1 * (m / (1 - 0.8**step)) / (np.sqrt(v / (1 - 0.9**step)) + 1e-3)
    np.testing.assert_allclose(np.array(static.global_scope().var("w")), w, rtol=1e-12)


@test_with_pir_api
def test_a_second_optimizer_uses_the_gradient_from_before_the_first_one_s_step():
    loss = regression()
    paddle.optimizer.SGD(0.1).minimize(loss)
    paddle.optimizer.SGD(0.01).minimize(loss)
    start()
    np.testing.assert_allclose(run("w", x=X), W - 0.11 * slope(W), rtol=1e-12)


@test_with_pir_api
def test_minimize_outside_the_guard_finds_the_startup_program():
    main, startup = static.Program(), static.Program()
    with static.program_guard(main, startup):
        loss = regression()
    paddle.optimizer.SGD(0.1, parameters=main.all_parameters()).minimize(loss)
    static.Executor().run(startup)
    [w] = static.Executor().run(main, {"x": X}, ["w"])
    np.testing.assert_allclose(w, W - 0.1 * slope(W), rtol=1e-12)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
@pytest.mark.parametrize("optimizer", [paddle.optimizer.SGD, paddle.optimizer.Adam])
@test_with_pir_api
def test_training_with_dropout_is_identical_after_each_translation(optimizer, dtype):
    hidden = static.nn.fc(static.data("x", [-1, 3], "float64").astype(dtype), 16, activation="relu")
    out = static.nn.fc(paddle.nn.functional.dropout(hidden, 0.2), 2)
    loss = ((out.astype("float64") - TARGET) ** 2).mean()
    undropped = loss.program.clone(for_test=True)
    optimizer(0.05).minimize(loss)
    names = [loss.name] + [p.name for p in loss.program.all_parameters()]

    def train(main, startup):
        with static.scope_guard(static.Scope()):
            exe = static.Executor()
            exe.run(startup)
            [before] = exe.run(undropped, {"x": X}, loss)
            history = [exe.run(main, {"x": X}, names) for _ in range(40)]
            assert exe.run(undropped, {"x": X}, loss)[0] < before * 0.8
            return history

    programs = [static.default_main_program(), static.default_startup_program()]
    history = train(*programs)
    for _ in ("there", "back"):
        programs = [pir.translate(program).program for program in programs]
        for got, expected in zip(train(*programs)[-1], history[-1], strict=True):
            assert_same(got, expected)


@test_with_pir_api
def test_fc_flattens_adds_its_inputs_and_shares_a_named_weight():
    a, b = RNG.normal(size=(2, 4, 3)), RNG.normal(size=(2, 4, 3))
    inputs = [static.data(name, [-1, 4, 3], "float64") for name in "ab"]
    shared = paddle.ParamAttr("w", initializer.Assign(W))
    out = static.nn.fc(inputs, 2, -1, shared, initializer.Constant(0.5), "relu")
    flat = static.nn.fc(inputs[0], 5, bias_attr=True)
    assert (out.shape, flat.shape) == ((-1, 4, 2), (-1, 5))
    assert [p.shape for p in out.program.all_parameters()] == [(3, 2), (2,), (12, 5), (5,)]
    start()
    np.testing.assert_allclose(run(out, a=a, b=b), np.maximum(a @ W + b @ W + 0.5, 0), rtol=1e-12)


@test_with_pir_api
def test_a_model_built_twice_under_a_name_guard_shares_its_parameters():
    outputs = []
    for size in (2, 2, 3):
        with static.program_guard(static.Program()), paddle.utils.unique_name.guard():
            x = static.data("x", [-1, 3], "float64")
            if size == 3:
                with pytest.raises(ValueError, match="the startup program already has"):
                    static.nn.fc(x, size)
            else:
                outputs.append(static.nn.fc(x, size))
    start()
    assert_same(*(static.Executor().run(out.program, {"x": X}, out)[0] for out in outputs))


@pytest.mark.parametrize(
    ("chosen", "shape", "mean", "std", "limit"),
    [
        (None, [100, 200], 0, (2 / 300) ** 0.5, (6 / 300) ** 0.5),
        (
            initializer.XavierUniform(gain=2),
            [40, 20, 5, 5],
            0,
            2 * (2 / 1500) ** 0.5,
            2 * (6 / 1500) ** 0.5,
        ),
        (initializer.XavierNormal(fan_in=3, fan_out=5), [20000], 0, 0.5, np.inf),
        (initializer.Uniform(2, 8), [20000], 5, 3**0.5, 3),
        (initializer.Normal(-3, 2), [20000], -3, 2, np.inf),
    ],
)
@test_with_pir_api
def test_random_initializers(chosen, shape, mean, std, limit):
    weight = paddle.create_parameter(shape, "float32", default_initializer=chosen)
    start()
    values = run(weight)
    assert values.mean() == pytest.approx(mean, abs=0.03 * std)
    assert values.std() == pytest.approx(std, rel=0.03)
    assert np.abs(values - mean).max() <= limit * (1 + 1e-6)


@test_with_pir_api
def test_a_bias_and_an_integer_parameter_start_at_zero():
    bias = static.create_parameter([2], "float32", is_bias=True)
    count = static.create_parameter([], "int32")
    start()
    assert [array.tolist() for array in run([bias, count])] == [[0, 0], 0]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"beta1": 1}, ValueError),
        ({"epsilon": -1}, ValueError),
        ({"learning_rate": "x"}, TypeError),
    ],
)
def test_adam_refuses_a_bad_setting(arguments, error):
    with pytest.raises(error, match=next(iter(arguments))):
        paddle.optimizer.Adam(**arguments)
