"""What a program is, and the pieces that several of them use."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Paddle = Any
"""The module `paddle` or `minigraph`."""
Tensor = Any
"""A `Variable` or a `Value`, of either framework."""
Array = NDArray[Any]
Run = Callable[..., list[Array]]
"""`run(fetches, **feed)`, or `run(fetches, program, **feed)`."""
Results = Sequence[object]


class Program(NamedTuple):
    what: str
    """A history's entry may give this as its example, and then states the answers itself."""
    script: Callable[[Paddle, Run], Results]
    """A top-level function, or a partial of one. It builds in the default programs."""
    gives: Results | type[Exception] | None = None
    differs: str = ""
    """Some words of the history's entry that says why Paddle answers otherwise."""
    ulps: int | None = None


def float32(values: object) -> Array:
    return np.array(values, np.float32)


def sample(shape: Sequence[int], dtype: str = "float32", seed: int = 0) -> Array:
    """Odd eighths of either sign: no zeros, and sums and products that are exact in any order."""
    return ((2 * np.random.RandomState(seed).randint(-12, 12, shape) + 1) / 8).astype(dtype)


def declare(paddle: Paddle, name: str, like: Array) -> Tensor:
    tensor = paddle.static.data(name, like.shape, like.dtype.name)
    tensor.stop_gradient = like.dtype.kind != "f"
    return tensor


def parameter(paddle: Paddle, size: int, value: float, dtype: str = "float32") -> Tensor:
    start = paddle.nn.initializer.Constant(value)
    return paddle.static.create_parameter([size], dtype, default_initializer=start)


def stored(paddle: Paddle, parameter: Tensor) -> Array:
    return np.array(paddle.static.global_scope().find_var(parameter.name).get_tensor())


def last_result(paddle: Paddle, program: Any) -> Tensor:
    """What to fetch from a clone, since Paddle's PIR values have no names to find them by."""
    op = program.global_block().ops[-1]
    return op.result(0) if isinstance(program, paddle.pir.Program) else op.output("Out")[0]
