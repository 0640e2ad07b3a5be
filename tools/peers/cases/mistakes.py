"""Calls that must fail."""

from collections.abc import Iterator
from typing import Any

from tools.peers.case import Array, Case, counting, forward, fresh_programs, tensor
from tools.peers.outcome import Outcome, describe

BAD_VALUES = {
    "shapes that do not broadcast": "x + paddle.ones([2])",
    "maximum that does not broadcast": "paddle.maximum(x, paddle.ones([2]))",
    "matmul inner sizes": "paddle.matmul(x, x)",
    "matmul 0-D": "paddle.matmul(x, paddle.ones([]))",
    "add_n shapes": "paddle.add_n([x, paddle.ones([3, 2])])",
    "mean axis too high": "paddle.mean(x, 2)",
    "mean axis too low": "paddle.mean(x, -3)",
    "mean axis twice": "paddle.mean(x, [1, 1])",
    "sum axis too high": "paddle.sum(x, 2)",
    "sum axis twice": "paddle.sum(x, [1, -1])",
    "unsqueeze axis": "paddle.unsqueeze(x, 3)",
    "squeeze axis": "paddle.squeeze(x, 2)",
    "flatten backwards": "paddle.flatten(x, 1, 0)",
    "reshape size": "paddle.reshape(x, [4])",
    "reshape two unknowns": "paddle.reshape(x, [-1, -1])",
    "full negative size": "paddle.full([-2], 1.0)",
    "dropout p above 1": "F.dropout(x, 1.5)",
    "dropout p below 0": "F.dropout(x, -0.5)",
    "dropout mode": "F.dropout(x, mode='other')",
    "dropout axis": "F.dropout(x, axis=2)",
    "dropout negative axis": "F.dropout(x, axis=-1)",
    "Adam beta": "paddle.optimizer.Adam(beta1=1.5)",
}
BAD_TYPES = {
    "mean of a number": "paddle.mean(1.0)",
    "relu of an array": "F.relu(np.ones(2))",
    "maximum of a string": "paddle.maximum(x, 'y')",
    "plus a string": "x + 'y'",
    "unsqueeze by a float": "paddle.unsqueeze(x, 1.5)",
    "dropout p a string": "F.dropout(x, '0.5')",
    "dropout axis a float": "F.dropout(x, axis=1.5)",
    "cast to no dtype": "paddle.cast(x, 'other')",
    "cast to float128": "paddle.cast(x, 'float128')",
    "add_n dtypes": "paddle.add_n([x, x.astype('float64')])",
}


def cases() -> Iterator[Case]:
    for error, calls in ((ValueError, BAD_VALUES), (TypeError, BAD_TYPES)):
        for name, call in calls.items():
            yield forward(f"mistake: {name}", call, x=counting((2, 3))).raises(error)
    yield _fed("mistake: missing feed").raises(ValueError)
    yield _fed("mistake: feed dtype", x=tensor([1, 2], "float64")).raises(ValueError)
    yield _fed("mistake: feed rank", x=tensor([[1, 2]])).raises(ValueError)
    yield _fed("mistake: feed size", x=tensor([1, 2, 3])).raises(ValueError)
    yield Case("mistake: unknown fetch", _unknown_fetch).raises(ValueError)


def _fed(name: str, **feed: Array) -> Case:
    def script(paddle: Any) -> list[Any]:
        with fresh_programs(paddle) as run:
            return run([paddle.static.data("x", [2], "float32") * 2], **feed)

    given = describe(Outcome.of(*feed.values()))
    return Case(name, script, f"`2 * x`, where x is declared as two float32s and fed {given}")


def _unknown_fetch(paddle: Any) -> list[Any]:
    with fresh_programs(paddle) as run:
        paddle.ones([1])
        return run(["nothing"])
