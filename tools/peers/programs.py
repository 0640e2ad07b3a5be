"""Whole programs, which no op's table can hold. Paddle's interpreter imports this too."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

Paddle = Any
Run = Callable[..., list[Any]]
"""`run(fetches, **feed)`, or `run(fetches, program, **feed)`."""


class Program(NamedTuple):
    what: str
    """A history's entry may give this as its example."""
    script: Callable[[Paddle, Run], Sequence[object]]
    """A top-level function, or a partial of one. It builds in the default programs."""
    gives: Sequence[object] | type[Exception] | None = None
    differs: str = ""
    ulps: int | None = None


def programs() -> Iterator[Program]:
    yield Program("a parameter that is fetched after a step", fetched_parameter)


def fetched_parameter(paddle: Paddle, run: Run) -> Sequence[object]:
    start = paddle.nn.initializer.Constant(1.0)
    weight = paddle.static.create_parameter([1], "float32", default_initializer=start)
    loss = paddle.sum(weight)
    paddle.optimizer.SGD(0.25).minimize(loss)
    return run([loss, weight])
