"""Parameters: how they start, the layers that own them, and the steps that change them."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from tools.peers.programs.program import (
    Paddle,
    Program,
    Results,
    Run,
    Tensor,
    declare,
    float32,
    last_result,
    parameter,
    sample,
    stored,
)

Options = Mapping[str, float | None]

STEPS = 50
WIDTHS = (4, 8, 6, 1)
# Rounding errors pile up over the steps, and count for most in a parameter that ends near zero.
ULPS = 2000
# float32 holds these numbers exactly, so a float64 run shows the arithmetic alone.
SGD = {"learning_rate": 2**-4}
ADAM = {"learning_rate": 2**-6, "beta1": 0.875, "beta2": 1 - 2**-8, "epsilon": 2**-20}


def programs() -> Iterator[Program]:
    yield Program("the default initializers", default_initializers)
    yield Program("`fc` with each `num_flatten_dims`", fc_flattens)
    yield Program("`fc` with relu", partial(fc_activates, "relu"))
    leaky = partial(fc_activates, "leaky_relu")
    yield Program("`fc` with leaky_relu", leaky, [float32([[-0.02]])], "`fc` with the activation")
    yield Program("the statistics of `batch_norm` after two batches", running_statistics)
    yield Program("a parameter that is fetched after a step", fetched_parameter)
    for optimizer, options, right, differs in (
        ("SGD", {"learning_rate": 0.1}, 0.9, ""),
        ("SGD", {"learning_rate": 1.0, "weight_decay": 0.1}, 1 - 1.1, "Adam's betas"),
        ("Adam", {"learning_rate": 1.0, "epsilon": 1.0}, 0.5, ""),
    ):
        what = f"a float64 1 with gradient 1, after a step of {_call(optimizer, options)}"
        yield Program(what, partial(one_step, optimizer, options), [[right]], differs)
    yield _training("float32", "Adam", {})
    for dtype in ("float32", "float64"):
        for optimizer, options in (("SGD", SGD), ("Adam", ADAM)):
            for decay in (None, 2**-5):
                yield _training(dtype, optimizer, {**options, "weight_decay": decay})


def _call(optimizer: str, options: Options) -> str:
    return f"`{optimizer}({', '.join(f'{key}={value}' for key, value in options.items())})`"


def _training(dtype: str, optimizer: str, options: Options) -> Program:
    what = f"a {dtype} network, trained by {_call(optimizer, options)}"
    return Program(what, partial(train, dtype, optimizer, options), ulps=ULPS)


def default_initializers(paddle: Paddle, run: Run) -> Results:
    weight = paddle.static.create_parameter([200, 400], "float32")
    bias = paddle.static.create_parameter([2], "float32", is_bias=True)
    drawn, zeros = run([weight * 1, bias * 1])
    return [np.round([drawn.min(), drawn.max()], 3), zeros]


def fc_flattens(paddle: Paddle, run: Run) -> Results:
    batch, half = sample((2, 3, 2)), paddle.nn.initializer.Constant(0.5)
    x = declare(paddle, "x", batch)
    return run([paddle.static.nn.fc(x, 2, dims, half, half) for dims in (1, 2, -1)], x=batch)


def fc_activates(activation: str, paddle: Paddle, run: Run) -> Results:
    batch, one = float32([[-1]]), paddle.nn.initializer.Constant(1)
    x = declare(paddle, "x", batch)
    return run([paddle.static.nn.fc(x, 1, 1, one, None, activation)], x=batch)


def running_statistics(paddle: Paddle, run: Run) -> Results:
    mean, variance, scale, bias = (parameter(paddle, 2, 1.0) for _ in range(4))
    x = paddle.static.data("x", [4, 2], "float32")
    y = paddle.nn.functional.batch_norm(x, mean, variance, scale, bias, True, momentum=0.75)
    for seed in range(2):
        run([y], x=sample((4, 2), seed=seed))
    return [stored(paddle, mean), stored(paddle, variance)]


def fetched_parameter(paddle: Paddle, run: Run) -> Results:
    weight = parameter(paddle, 1, 1.0)
    loss = paddle.sum(weight)
    paddle.optimizer.SGD(0.25).minimize(loss)
    return run([loss, weight])


def one_step(optimizer: str, options: Options, paddle: Paddle, run: Run) -> Results:
    weight = parameter(paddle, 1, 1.0, "float64")
    loss = paddle.sum(weight)
    getattr(paddle.optimizer, optimizer)(**options).minimize(loss)
    run([loss])
    return [stored(paddle, weight)]


def train(dtype: str, optimizer: str, options: Options, paddle: Paddle, run: Run) -> Results:
    """The loss at every step, a held-out loss, and the last parameters."""
    inputs = sample((STEPS + 1, 16, WIDTHS[0]), dtype) / 2
    labels = np.abs(inputs[..., :1]) - inputs[..., 1:2] * inputs[..., 2:3]

    def layer(x: Tensor, index: int, activation: str | None = None) -> Tensor:
        weight = sample(WIDTHS[index : index + 2], dtype, seed=index + 1) / 4
        bias = sample(weight.shape[1:], dtype, seed=index + 10) / 16 + 2**-12
        starts = map(paddle.nn.initializer.Assign, (weight, bias))
        attrs = [paddle.ParamAttr(initializer=start) for start in starts]
        return paddle.static.nn.fc(x, len(bias), 1, *attrs, activation)

    hidden = layer(paddle.static.data("x", [-1, WIDTHS[0]], dtype), 0, "relu")
    hidden = paddle.nn.functional.leaky_relu(layer(hidden, 1), 0.125)
    error = layer(hidden, 2) - paddle.static.data("y", [-1, 1], dtype)
    loss = paddle.mean(error * error)
    main = paddle.static.default_main_program()
    if hasattr(main, "set_is_test_attr"):  # Paddle's PIR takes two calls
        for_test = main.clone()
        for_test.set_is_test_attr()
    else:
        for_test = main.clone(for_test=True)
    parameters = main.global_block().all_parameters()
    getattr(paddle.optimizer, optimizer)(**options).minimize(loss)

    losses = [run([loss], x=inputs[step], y=labels[step])[0] for step in range(STEPS)]
    [held_out] = run([last_result(paddle, for_test)], for_test, x=inputs[-1], y=labels[-1])
    trained = sorted((stored(paddle, each) for each in parameters), key=np.shape)
    return [losses, held_out, *trained]
