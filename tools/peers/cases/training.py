"""A small network, trained for 50 steps: every loss, a held-out loss, and the last parameters."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from tools.peers.case import Case, fresh_programs, last_result, sample

STEPS = 50
WIDTHS = (4, 8, 6, 1)
# Rounding errors pile up over the steps, and count for most in a parameter that ends near zero.
ULPS = 2000


def cases() -> Iterator[Case]:
    for dtype in ("float32", "float64"):
        # float32 holds these numbers exactly, so a float64 run shows the arithmetic alone.
        adam = {"learning_rate": 2**-6, "beta1": 0.875, "beta2": 1 - 2**-8, "epsilon": 2**-20}
        for optimizer, options in (("SGD", {"learning_rate": 2**-4}), ("Adam", adam)):
            for label, decay in (("", None), (" with weight decay", 2**-5)):
                script = partial(train, dtype, optimizer, options | {"weight_decay": decay})
                yield Case(f"train {dtype} {optimizer}{label}", script, ulps=ULPS)
    yield Case("train float32 default Adam", partial(train, "float32", "Adam", {}), ulps=ULPS)
    for name, optimizer, options, right in (
        ("learning rate", "SGD", {"learning_rate": 0.1}, 0.9),
        ("weight decay", "SGD", {"learning_rate": 1.0, "weight_decay": 0.1}, 1 - 1.1),
        ("Adam betas", "Adam", {"learning_rate": 1.0, "epsilon": 1.0}, 0.5),
    ):
        arguments = ", ".join(f"{key}={value}" for key, value in options.items())
        source = f"a float64 1 with gradient 1, after a step of `{optimizer}({arguments})`"
        yield Case(f"float64 {name}", partial(_one_step, optimizer, options), source).gives([right])


def train(dtype: str, optimizer: str, options: dict[str, Any], paddle: Any) -> list[Any]:
    functional, assign = paddle.nn.functional, paddle.nn.initializer.Assign
    inputs = sample((STEPS + 1, 16, WIDTHS[0]), dtype) / 2
    labels = np.abs(inputs[..., :1]) - inputs[..., 1:2] * inputs[..., 2:3]

    def layer(x: Any, index: int, activation: str | None = None) -> Any:
        weight = sample(WIDTHS[index : index + 2], dtype, seed=index + 1) / 4
        bias = sample(weight.shape[1:], dtype, seed=index + 10) / 16 + 2**-12
        attrs = [paddle.ParamAttr(initializer=assign(start)) for start in (weight, bias)]
        return paddle.static.nn.fc(x, len(bias), 1, *attrs, activation)

    with fresh_programs(paddle) as run:
        hidden = layer(paddle.static.data("x", [-1, WIDTHS[0]], dtype), 0, "relu")
        hidden = functional.leaky_relu(layer(hidden, 1), 0.125)
        error = layer(hidden, 2) - paddle.static.data("y", [-1, 1], dtype)
        loss = paddle.mean(error * error)
        main = paddle.static.default_main_program()
        test_program, parameters = _clone_for_test(main), main.global_block().all_parameters()
        getattr(paddle.optimizer, optimizer)(**options).minimize(loss)

        losses = [run([loss], x=inputs[step], y=labels[step])[0] for step in range(STEPS)]
        [held_out] = run(
            [last_result(paddle, test_program)], test_program, x=inputs[-1], y=labels[-1]
        )
        stored = [_stored(paddle, parameter) for parameter in parameters]
    return [losses, held_out, *sorted(stored, key=lambda array: array.shape)]


def _clone_for_test(program: Any) -> Any:
    if not hasattr(program, "set_is_test_attr"):
        return program.clone(for_test=True)
    clone = program.clone()  # Paddle's PIR takes two calls
    clone.set_is_test_attr()
    return clone


def _one_step(optimizer: str, options: dict[str, Any], paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        start = paddle.nn.initializer.Constant(1.0)
        weight = paddle.static.create_parameter([1], "float64", default_initializer=start)
        loss = paddle.sum(weight)
        getattr(paddle.optimizer, optimizer)(**options).minimize(loss)
        run([loss])
        return [_stored(paddle, weight)]


def _stored(paddle: Any, parameter: Any) -> Any:
    return np.array(paddle.static.global_scope().find_var(parameter.name).get_tensor())
