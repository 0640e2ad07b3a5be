"""Small models with loops and branches, which any release of Paddle can build, and minigraph too.

`python -m tools.models.small_flow paddle FOLDER` saves each, and its outputs as NAME.npz.
"""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

FEED: dict[str, NDArray[np.generic]] = {
    "x": np.sin(np.arange(1, 7, dtype=np.float32)).reshape(2, 3),
    "steps": np.array([4], np.int64),
}


def branch_in_a_loop(paddle: ModuleType, x: Any, steps: Any) -> Any:
    values = paddle.nn.initializer.Assign(np.cos(np.arange(9, dtype=np.float32)).reshape(3, 3))
    weight = paddle.create_parameter([3, 3], "float32", attr=paddle.ParamAttr("w", values))

    def body(i: Any, y: Any) -> Any:
        y = paddle.static.nn.cond(
            paddle.mean(y) > 0, lambda: paddle.matmul(y, weight) - 0.5, lambda: paddle.tanh(y) + 1
        )
        return i + 1, y

    start = [paddle.full([1], 0, "int64"), x]
    return paddle.static.nn.while_loop(lambda i, y: i < steps, body, start)


def rows_and_lists(paddle: ModuleType, x: Any, steps: Any) -> Any:
    def body(i: Any, table: Any, seen: Any) -> Any:
        row = x[0] * paddle.cast(i, "float32")
        table = paddle.static.setitem(table, (slice(i, i + 1), slice(0, 3)), row)
        paddle.tensor.array_write(row + 1, i, seen)
        return paddle.increment(i), table, seen

    start = [
        paddle.full([1], 0, "int64"),
        paddle.zeros([5, 4]),
        paddle.tensor.create_array("float32"),
    ]
    _, table, seen = paddle.static.nn.while_loop(lambda i, *_: i < steps, body, start)
    last = paddle.tensor.array_read(seen, paddle.tensor.array_length(seen) - 1)
    return [paddle.static.setitem(table, (slice(None), 3), 2.5), last]


def growing(paddle: ModuleType, x: Any, steps: Any) -> Any:
    def body(i: Any, rows: Any) -> Any:
        return i + 1, paddle.concat([rows, rows[-1:] * 0.5])

    start = [paddle.full([1], 0, "int64"), x]
    return paddle.static.nn.while_loop(lambda i, _: i < steps, body, start)


MODELS: dict[str, Callable[[ModuleType, Any, Any], Any]] = {
    f.__name__: f for f in (branch_in_a_loop, rows_and_lists, growing)
}


def save(paddle: ModuleType, name: str, prefix: str) -> list[NDArray[np.generic]]:
    """Returns the outputs for `FEED`, from the files."""
    static, executor = paddle.static, paddle.static.Executor(paddle.CPUPlace())
    main, startup = static.Program(), static.Program()
    with static.program_guard(main, startup):
        inputs = [static.data("x", [-1, 3]), static.data("steps", [1], "int64")]
        outputs = list(MODELS[name](paddle, *inputs))
    executor.run(startup)
    static.save_inference_model(prefix, inputs, outputs, executor, program=main)
    program, _, fetches = static.load_inference_model(prefix, executor)
    return list(executor.run(program, feed=FEED, fetch_list=fetches))


def save_in_paddle(name: str, prefix: Path) -> list[NDArray[np.generic]]:
    """A peer's job."""
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    return save(paddle, name, str(prefix))


if __name__ == "__main__":
    framework = importlib.import_module(sys.argv[1])
    framework.enable_static()
    for model in MODELS:
        np.savez(f"{sys.argv[2]}/{model}.npz", *save(framework, model, f"{sys.argv[2]}/{model}"))
